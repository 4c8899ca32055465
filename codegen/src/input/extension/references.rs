//! Makes every reference of an extension one to a definition of the joined document.

use std::collections::BTreeMap;

use heck::ToUpperCamelCase;
use serde_json::Value;

use crate::Error;
use crate::input::document::{Document, entries, for_each_schema, take};

/// The `$defs` that each definition had within it.
pub struct Nested(BTreeMap<String, Value>);

/// zod writes each definition as a schema that stands alone.
pub fn take_nested(own: &mut Document) -> Nested {
    let mut nested = BTreeMap::new();
    for (name, definition) in own.definitions.as_object_mut().into_iter().flatten() {
        take(definition, "$schema");
        nested.extend(take(definition, "$defs").map(|inner| (name.clone(), inner)));
    }
    Nested(nested)
}

/// Makes a definition of each nested one that is still referred to, named after both.
pub fn lift_nested(own: &mut Document, Nested(nested): Nested) -> Result<(), Error> {
    for (owner, mut inner) in nested {
        let mut left = vec![owner.clone()];
        let keys: Vec<String> = (entries(&inner).into_iter())
            .map(|(key, _)| key.clone())
            .collect();
        // zod counts from the definition, and JSON Schema from the file.
        let starts = [
            "#/$defs/".to_owned(),
            own.reference(&format!("{owner}/$defs/")),
        ];
        let lifted = |key: &str| format!("{owner}{}", key.to_upper_camel_case());
        let reference = own.reference("");
        while let Some(name) = left.pop() {
            let mut used = Vec::new();
            for_each_schema(&mut own.definitions[&name], &mut |schema| {
                let is_target = |key: &&String| {
                    (starts.iter()).any(|start| schema["$ref"] == format!("{start}{key}"))
                };
                if let Some(key) = keys.iter().find(is_target) {
                    schema["$ref"] = format!("{reference}{}", lifted(key)).into();
                    used.push(key);
                }
            });
            for (key, schema) in used
                .into_iter()
                .filter_map(|key| Some((key, take(&mut inner, key)?)))
            {
                let name = lifted(key);
                if own.definitions.get(&name).is_some() {
                    let place = own.place.join(&owner).join("$defs").join(key);
                    return place.fail(format!(
                        "name clash: this would be `{name}`, which is taken"
                    ));
                }
                own.definitions[&name] = schema;
                left.push(name);
            }
        }
    }
    Ok(())
}

/// Spells each reference as the base does. `core` starts one to the base.
pub fn resolve(own: &mut Document, base: &Document, core: &str) -> Result<(), Error> {
    let (before, local) = (own.definitions.clone(), own.reference(""));
    for (name, definition) in own.definitions.as_object_mut().into_iter().flatten() {
        let mut dangling = None;
        for_each_schema(definition, &mut |schema| {
            let Some(reference) = schema.get("$ref") else {
                return;
            };
            let within = |start: &str, all: &Value| {
                let name = reference.as_str()?.strip_prefix(start)?;
                all.get(name).map(|_| base.reference(name))
            };
            match within(&local, &before).or_else(|| within(core, &base.definitions)) {
                Some(target) => schema["$ref"] = target.into(),
                None => drop(dangling.get_or_insert(reference.clone())),
            }
        });
        if let Some(reference) = dangling {
            return own.place.join(name).fail(format!(
                "dangling reference: {reference} is no definition of this file, nor \"{core}\" and one of the base"
            ));
        }
    }
    Ok(())
}
