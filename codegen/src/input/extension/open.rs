//! Takes away the keywords that an extension may have, and that reading does not go by.

use serde_json::{Value, json};

use crate::input::document::{Document, for_each_schema, take};

/// Unknown members are always kept, so whatever only forbids members goes. A `pattern` is like a
/// `format`, which is not checked either.
pub fn open(own: &mut Document) {
    let forbids = |schema: &Value| {
        let never = |not: &Value| *not == true || *not == json!({});
        *schema == false || schema.get("not").is_some_and(never)
    };
    for (_, definition) in own.definitions.as_object_mut().into_iter().flatten() {
        for_each_schema(definition, &mut |schema| {
            take(schema, "propertyNames");
            take(schema, "pattern");
            if schema.get("additionalProperties").is_some_and(forbids) {
                take(schema, "additionalProperties");
            }
            if let Some(Value::Object(members)) = schema.get_mut("properties") {
                members.retain(|_, member| !forbids(member));
            }
        });
    }
}
