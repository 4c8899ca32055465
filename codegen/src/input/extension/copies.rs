//! Turns the copies of types in a schema, such as zod writes, into references.

use serde_json::{Value, json};

use super::ExtensionEntry;
use crate::Error;
use crate::input::document::{
    Document, entries, for_each_schema, list, referent, take, types, without_descriptions,
};

/// Replaces each copy that the entry lists, and all that equal it. `core` starts a reference.
pub fn refer_to_core(
    own: &mut Document,
    base: &Document,
    core: &str,
    entry: &ExtensionEntry,
) -> Result<(), Error> {
    let mut copies = Vec::new();
    for (name, pointer) in &entry.inlined {
        let place = entry.place().join("inlined").join(name);
        let Some(original) = base.definitions.get(name) else {
            return place.fail(format!("stale entry: {} has no `{name}`", entry.base));
        };
        let Some(copy) = own.definitions.pointer(pointer) else {
            return place.fail(format!("stale entry: there is nothing at {pointer}"));
        };
        if outline(copy, own) != outline(original, base) {
            return place.fail(format!(
                "stale entry: {pointer} is no copy of `{name}`, as they require other things"
            ));
        }
        copies.push((bare(copy), format!("{core}{name}")));
    }
    replace(own, &copies);
    Ok(())
}

/// Replaces each copy of one of the document's own definitions.
pub fn refer_to_own(own: &mut Document) {
    let named = entries(&own.definitions).into_iter();
    let named = named.filter(|(_, schema)| is_distinctive(schema));
    let all: Vec<_> = named
        .map(|(name, schema)| (bare(schema), own.reference(name)))
        .collect();
    // A copy of two equal definitions could be either.
    let is_single = |shape: &Value| all.iter().filter(|(other, _)| other == shape).count() == 1;
    let copies: Vec<_> = all
        .iter()
        .filter(|(shape, _)| is_single(shape))
        .cloned()
        .collect();
    replace(own, &copies);
}

/// Every string or free-form object is alike, so one of those is no copy of another.
fn is_distinctive(schema: &Value) -> bool {
    let is_listed = |schema: &Value| schema.get("enum").is_some() || schema.get("anyOf").is_some();
    !entries(&schema["properties"]).is_empty()
        || is_listed(schema)
        || is_listed(&schema["propertyNames"])
}

fn bare(schema: &Value) -> Value {
    let mut bare = without_descriptions(schema);
    if let Some(keys) = bare.get_mut("propertyNames") {
        *keys = without_descriptions(keys);
    }
    for_each_schema(&mut bare, &mut |schema| drop(take(schema, "default")));
    bare
}

/// The outermost copy wins, and a definition is no copy of itself.
fn replace(own: &mut Document, copies: &[(Value, String)]) {
    for (_, definition) in own.definitions.as_object_mut().into_iter().flatten() {
        let mut is_root = true;
        for_each_schema(definition, &mut |schema| {
            if std::mem::take(&mut is_root) {
                return;
            }
            let shape = bare(schema);
            if let Some((_, reference)) = copies.iter().find(|(copy, _)| *copy == shape) {
                let description = take(schema, "description");
                *schema = json!({ "$ref": reference });
                if let Some(description) = description {
                    schema["description"] = description;
                }
            }
        });
    }
}

/// For each alternative of `schema`, its JSON type and the members that it requires.
fn outline(schema: &Value, document: &Document) -> Vec<String> {
    let resolved = |schema| referent(schema).map_or(schema, |name| &document.definitions[name]);
    let options = match list(&schema["anyOf"]) {
        [] => std::slice::from_ref(schema),
        options => options,
    };
    let mut outline = Vec::new();
    for option in options.iter().map(resolved) {
        let required = list(&option["required"]).iter();
        let mut required: Vec<&str> = required.filter_map(Value::as_str).collect();
        required.sort_unstable();
        outline.extend((types(option).iter()).map(|kind| format!("{kind} {required:?}")));
    }
    outline.sort();
    outline
}
