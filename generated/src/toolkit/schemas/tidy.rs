//! Takes out of a schema what is Rust's own, and says what schemars leaves implied.

use schemars::Schema;
use schemars::transform::transform_subschemas;
use serde_json::{Map, Value};

pub type Keywords = Map<String, Value>;

pub const BRANCHES: [&str; 2] = ["anyOf", "oneOf"];

/// Those of JSON Schema 2020-12. A strict validator refuses any other.
const STANDARD_FORMATS: [&str; 19] = [
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "idn-email",
    "idn-hostname",
    "ipv4",
    "ipv6",
    "iri",
    "iri-reference",
    "json-pointer",
    "regex",
    "relative-json-pointer",
    "time",
    "uri",
    "uri-reference",
    "uri-template",
    "uuid",
];

/// The ranges that only a format told. Those of 64 bits are left out: JavaScript rounds them up,
/// and model providers then refuse every tool of the request.
const RANGES: [(&str, i64, i64); 2] = [
    ("int32", i32::MIN as i64, i32::MAX as i64),
    ("uint32", 0, u32::MAX as i64),
];

pub fn all(root: &mut Schema, is_input: bool) {
    from_the_inside(root, &mut |schema| subschema(schema, is_input));
    // A newtype whose inner type was not inlined.
    let reference = root.get("$ref").and_then(Value::as_str);
    let kind = reference.and_then(|target| root.pointer(target)?.get("type").cloned());
    if let Some(kind) = kind {
        root.ensure_object().entry("type").or_insert(kind);
    }
}

/// Edits each schema after those that it holds.
pub fn from_the_inside(schema: &mut Schema, edit: &mut dyn FnMut(&mut Schema)) {
    transform_subschemas(
        &mut |inner: &mut Schema| from_the_inside(inner, edit),
        schema,
    );
    // schemars' own walk leaves this one out.
    if let Some(Ok(inner)) = schema
        .get_mut("unevaluatedProperties")
        .map(TryInto::try_into)
    {
        from_the_inside(inner, edit);
    }
    edit(schema);
}

fn subschema(schema: &mut Schema, is_input: bool) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    standard_format(keywords);
    common_type(keywords);
    let required = keywords.get("required").and_then(Value::as_array).cloned();
    let properties = keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut);
    for (name, property) in properties.into_iter().flatten() {
        let Ok(property) = <&mut Schema>::try_from(property) else {
            continue;
        };
        // Revisions before 2026-07-28 need an object here, and not `true`.
        let property = property.ensure_object();
        if is_input && !required.iter().flatten().any(|other| other == name) {
            without_null(property);
        }
    }
}

fn standard_format(keywords: &mut Keywords) {
    let Some(format) = keywords.get("format").and_then(Value::as_str) else {
        return;
    };
    if STANDARD_FORMATS.contains(&format) {
        return;
    }
    if let Some(&(_, least, most)) = RANGES.iter().find(|(name, ..)| *name == format) {
        keywords.entry("minimum").or_insert(least.into());
        keywords.entry("maximum").or_insert(most.into());
    }
    keywords.remove("format");
}

/// States the type that all branches have.
fn common_type(keywords: &mut Keywords) {
    let common = BRANCHES.iter().find_map(|&keyword| {
        let branches = keywords.get(keyword)?.as_array()?;
        let mut kinds = branches.iter().map(|branch| branch.get("type"));
        let first = kinds.next()??;
        kinds.all(|kind| kind == Some(first)).then(|| first.clone())
    });
    if let Some(kind) = common {
        keywords.entry("type").or_insert(kind);
    }
}

/// Leaving a member out is how a model says `None`.
fn without_null(keywords: &mut Keywords) {
    if keywords.get("default").is_some_and(Value::is_null) {
        keywords.remove("default");
    }
    if let Some(Value::Array(values)) = keywords.get_mut("enum") {
        remove_unless_all(values, Value::is_null);
    }
    if let Some(Value::Array(kinds)) = keywords.get_mut("type") {
        remove_unless_all(kinds, |kind| kind == "null");
        if let [only] = kinds.as_mut_slice() {
            let only = only.take();
            keywords.insert("type".to_owned(), only);
        }
    }
    if let Some(Value::Array(branches)) = keywords.get_mut("anyOf") {
        remove_unless_all(branches, |branch| {
            branch.get("type").is_some_and(|kind| kind == "null")
        });
        if let [Value::Object(only)] = branches.as_mut_slice() {
            let only = std::mem::take(only);
            keywords.remove("anyOf");
            // What the field says of itself outranks what its type says.
            for (keyword, value) in only {
                keywords.entry(keyword).or_insert(value);
            }
        }
    }
    common_type(keywords);
}

fn remove_unless_all(values: &mut Vec<Value>, unwanted: fn(&Value) -> bool) {
    if !values.iter().all(unwanted) {
        values.retain(|value| !unwanted(value));
    }
}
