//! Refuses any schema that the later stages would misread, so that they need not.

use serde_json::Value;

use super::document::{Document, entries, list, referent, types};
use crate::Error;
use crate::error::Place;

/// Keywords that do not change which values are valid.
pub const ANNOTATIONS: &[&str] = &[
    "$comment",
    "default",
    "deprecated",
    "description",
    "examples",
    "format",
    "readOnly",
    "title",
    "writeOnly",
];

/// Starts the key of a made-up member that stands for a union's members.
pub const SPREAD: &str = "...";

const JSON_TYPES: &[&str] = &[
    "array", "boolean", "integer", "null", "number", "object", "string",
];

/// Each of these must be the only keyword of its schema, annotations aside.
const SOLITARY: &[&str] = &["$ref", "allOf", "anyOf", "oneOf"];

pub fn check(document: &Document) -> Result<(), Error> {
    for (name, schema) in entries(&document.definitions) {
        let place = document.place_of(name);
        let plain =
            |character: char| character.is_ascii_alphanumeric() || "_-. ".contains(character);
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.chars().all(plain)
        {
            return place.fail("a definition's name starts with a letter, and is ASCII letters, digits, `_`, `-` and `.`");
        }
        check_schema(document, schema, &place)?;
    }
    Ok(())
}

fn check_schema(document: &Document, schema: &Value, place: &Place) -> Result<(), Error> {
    match schema {
        Value::Bool(true) => return Ok(()),
        Value::Object(_) => {}
        _ => {
            return place.fail(format!(
                "expected a schema (an object or `true`), found {schema}"
            ));
        }
    }
    let solitary = SOLITARY
        .iter()
        .find(|keyword| schema.get(keyword).is_some());
    let mut keywords = entries(schema);
    // The others are checked against `type`, so a fault in it must not be blamed on them.
    keywords.sort_by_key(|(keyword, _)| *keyword != "type");
    for (keyword, value) in keywords {
        let place = place.join(keyword);
        check_keyword(document, schema, keyword, value, &place)?;
        if let Some(solitary) = solitary
            && solitary != keyword
            && !ANNOTATIONS.contains(&keyword.as_str())
        {
            return place.fail(format!(
                "cannot honour the keyword `{keyword}` beside `{solitary}`"
            ));
        }
    }
    Ok(())
}

fn check_keyword(
    document: &Document,
    schema: &Value,
    keyword: &str,
    value: &Value,
    place: &Place,
) -> Result<(), Error> {
    let expect = |holds: bool, what: &str| match holds {
        true => Ok(()),
        false => place.fail(format!("cannot honour `{keyword}`: it must be {what}")),
    };
    let types = types(schema);
    let on = |wanted: &[&str]| {
        let fits = matches!(types.as_slice(), [only] | [only, "null"] | ["null", only] if wanted.contains(only));
        expect(fits, &format!("beside a `type` of {}", wanted.join(" or ")))
    };
    let strings = value.is_array() && list(value).iter().all(Value::is_string);
    let is_count = value
        .as_u64()
        .is_some_and(|count| u32::try_from(count).is_ok());
    match keyword {
        "description" | "title" | "format" => expect(value.is_string(), "a string"),
        _ if ANNOTATIONS.contains(&keyword) => Ok(()),
        "$ref" => {
            let name = referent(schema).unwrap_or_default();
            match *value == document.reference(name) && document.definitions.get(name).is_some() {
                true => Ok(()),
                false => place.fail(format!(
                    "dangling reference: {value} is no definition of this file"
                )),
            }
        }
        "type" => {
            let known = !types.is_empty() && types.iter().all(|name| JSON_TYPES.contains(name));
            expect(
                known && (strings || value.is_string()),
                "a JSON type or a list of them",
            )
        }
        "const" => {
            let fits = match types.as_slice() {
                [] => value.is_string() || value.is_i64(),
                ["string"] => value.is_string(),
                ["integer" | "number"] => value.is_i64(),
                _ => false,
            };
            expect(fits, "a string or an integer of the schema's `type`")
        }
        "enum" => {
            expect(strings && !list(value).is_empty(), "a list of strings")?;
            expect(
                matches!(types.as_slice(), [] | ["string"]),
                "beside a `type` of string",
            )
        }
        "minimum" | "maximum" => {
            expect(value.as_f64().is_some(), "a number").and(on(&["integer", "number"]))
        }
        "minLength" | "maxLength" => expect(is_count, "a count").and(on(&["string"])),
        "minItems" | "maxItems" => expect(is_count, "a count").and(on(&["array"])),
        "required" => expect(strings, "a list of strings").and(on(&["object"])),
        "items" => on(&["array"]).and_then(|()| check_schema(document, value, place)),
        "additionalProperties" => {
            let open = *value == true || (value.is_object() && entries(value).is_empty());
            expect(
                *value != false,
                "open, since unknown members are always kept",
            )?;
            expect(
                open || entries(&schema["properties"]).is_empty(),
                "`{}` or `true` beside `properties`",
            )?;
            on(&["object"]).and_then(|()| check_schema(document, value, place))
        }
        "properties" => {
            expect(value.is_object(), "an object")?;
            on(&["object"])?;
            entries(value).into_iter().try_for_each(|(key, member)| {
                let place = place.join(key);
                if key.starts_with(SPREAD) {
                    return place.fail(format!("cannot honour a name that starts with `{SPREAD}`"));
                }
                check_schema(document, member, &place)
            })
        }
        "allOf" | "anyOf" | "oneOf" => {
            expect(!list(value).is_empty(), "a list of schemas")?;
            let mut parts = list(value).iter().enumerate();
            parts.try_for_each(|(index, part)| check_schema(document, part, &place.join(index)))
        }
        _ => place.fail(format!("cannot honour the keyword `{keyword}`")),
    }
}
