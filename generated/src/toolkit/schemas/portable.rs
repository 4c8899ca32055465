//! Says what an input schema says in the forms that model providers take. One that they refuse
//! fails the whole request, with all its tools. `shape/lint/input_schema.rs` finds the same forms.

use schemars::Schema;
use serde_json::{Value, json};

use super::choices::{join_choices, union};
use super::one_object::{self, FOR_OTHER_MEMBERS};
use super::tidy::{BRANCHES, Keywords, from_the_inside};

/// The keywords that speak of one type alone.
const OF_TYPE: [(&[&str], &[&str]); 4] = [
    (
        &["string"],
        &["format", "maxLength", "minLength", "pattern"],
    ),
    (
        &["integer", "number"],
        &[
            "exclusiveMaximum",
            "exclusiveMinimum",
            "maximum",
            "minimum",
            "multipleOf",
        ],
    ),
    (
        &["array"],
        &[
            "contains",
            "items",
            "maxItems",
            "minItems",
            "prefixItems",
            "uniqueItems",
        ],
    ),
    (
        &["object"],
        &[
            "additionalProperties",
            "maxProperties",
            "minProperties",
            "patternProperties",
            "properties",
            "propertyNames",
            "required",
        ],
    ),
];

pub fn rewrite(root: &mut Schema) {
    from_the_inside(root, &mut |schema| {
        let keywords = schema.ensure_object();
        keep_closed(keywords);
        const_as_enum(keywords);
        join_choices(keywords);
        give_items(keywords);
        split_types(keywords);
    });
    let whole = root.clone();
    one_object::merge(root.ensure_object(), &whole);
    from_the_inside(root, &mut |schema| {
        let Some(keywords) = schema.as_object_mut() else {
            return;
        };
        if has_flattened_enum(keywords) {
            one_object::merge(keywords, &whole);
        }
        type_into_branches(keywords);
    });
}

/// Only here is `false` understood, and its long form is not.
fn keep_closed(keywords: &mut Keywords) {
    for keyword in FOR_OTHER_MEMBERS {
        if let Some(others) = keywords
            .get_mut(keyword)
            .filter(|it| **it == json!({"not": {}}))
        {
            *others = false.into();
        }
    }
}

fn const_as_enum(keywords: &mut Keywords) {
    if let Some(only) = keywords.remove("const") {
        if only.is_string() {
            keywords.entry("type").or_insert("string".into());
        }
        keywords.insert("enum".to_owned(), json!([only]));
    }
}

/// Past a tuple's end there is no element, so there `items` says nothing new.
fn give_items(keywords: &mut Keywords) {
    let is_array = match keywords.get("type") {
        Some(Value::Array(kinds)) => kinds.contains(&"array".into()),
        kind => kind.is_some_and(|kind| kind == "array"),
    };
    if !is_array || keywords.contains_key("items") {
        return;
    }
    let elements = keywords.get("prefixItems").and_then(Value::as_array);
    let tuple = elements.filter(|it| keywords.get("maxItems") == Some(&it.len().into()));
    let items = tuple.map_or_else(|| json!({}), |elements| union(elements.clone()));
    keywords.insert("items".to_owned(), items);
}

/// A list of types becomes a branch for each.
fn split_types(keywords: &mut Keywords) {
    let Some(Value::Array(kinds)) = keywords.get("type").cloned() else {
        return;
    };
    if keywords.contains_key("anyOf") {
        return;
    }
    let listed = keywords.remove("enum");
    let branch = |kind: Value| {
        let own = OF_TYPE
            .iter()
            .filter(|(of, _)| of.iter().any(|it| kind == *it));
        let own = own.flat_map(|(_, names)| *names);
        let mut branch = Keywords::from_iter(
            own.filter_map(|&it| Some((it.to_owned(), keywords.get(it)?.clone()))),
        );
        if let Some(Value::Array(values)) = &listed {
            let values = values.iter().filter(|value| has_type(value, &kind));
            let values = Some(Vec::from_iter(values.cloned())).filter(|it| !it.is_empty())?;
            branch.extend((kind != "null").then(|| ("enum".to_owned(), values.into())));
        }
        branch.insert("type".to_owned(), kind);
        Some(Value::from(branch))
    };
    let branches = Value::from_iter(kinds.into_iter().filter_map(branch));
    keywords.retain(|name, _| !OF_TYPE.iter().any(|(_, names)| names.contains(&&**name)));
    keywords.remove("type");
    keywords.insert("anyOf".to_owned(), branches);
}

fn has_type(value: &Value, kind: &Value) -> bool {
    match value {
        Value::Null => kind == "null",
        Value::Bool(_) => kind == "boolean",
        Value::Number(_) => kind == "integer" || kind == "number",
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

/// Any other enum keeps its branches, which say more than one object can.
fn has_flattened_enum(keywords: &Keywords) -> bool {
    let has = |name: &&str| keywords.contains_key(*name);
    let has_members = has(&"properties") || FOR_OTHER_MEMBERS.iter().any(has);
    let is_object = keywords.get("type").is_some_and(|kind| kind == "object");
    is_object && (has(&"allOf") || (has_members && BRANCHES.iter().any(has)))
}

fn type_into_branches(keywords: &mut Keywords) {
    if !keywords.contains_key("anyOf") {
        return;
    }
    let (Some(kind), Some(Value::Array(branches))) =
        (keywords.remove("type"), keywords.get_mut("anyOf"))
    else {
        return;
    };
    for branch in branches.iter_mut().filter_map(Value::as_object_mut) {
        if !["$ref", "anyOf", "type"]
            .iter()
            .any(|it| branch.contains_key(*it))
        {
            branch.insert("type".to_owned(), kind.clone());
        }
    }
}
