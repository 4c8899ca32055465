//! The `jsonschema` crate as an independent judge.

use std::collections::HashMap;

use jsonschema::Validator;
use serde_json::{Value, json};

use super::catalogue::Revision;

/// Builds one validator for each revision, which takes `{definition: value}`.
#[derive(Default)]
pub struct Oracle(HashMap<&'static str, Validator>);

impl Oracle {
    /// Why the definition rejects `value`, if it does.
    pub fn rejection(
        &mut self,
        revision: &Revision,
        definition: &str,
        value: &Value,
    ) -> Option<String> {
        let validator = self.0.entry(revision.name).or_insert_with(|| {
            let mut schema = revision.schema.clone();
            for name in revision.types.keys() {
                schema["properties"][name] =
                    json!({"$ref": format!("#/{}/{name}", revision.container())});
            }
            jsonschema::options()
                .should_validate_formats(false)
                .build(&schema)
                .unwrap()
        });
        let instance = json!({definition: value});
        validator
            .validate(&instance)
            .err()
            .map(|error| format!("{} at {}", error, error.instance_path()))
    }
}
