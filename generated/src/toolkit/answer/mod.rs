//! Checks an answer against its form. It works on their JSON, which every revision spells alike.

mod formats;

use std::borrow::Cow;
use std::collections::HashSet;

use serde::Serialize;

use crate::json::{JsonObject, JsonValue};
use crate::message::{Decode, DecodeError, Decoder, RpcError};
use crate::syntax::read::{Decimal, excerpt, push_segment};
use crate::syntax::write;

/// What was expected instead.
type Checked = Result<(), String>;

pub fn check(form: &JsonObject, content: &JsonObject) -> Result<(), DecodeError> {
    let refuse = |name: &str, expected: &str, found: &str| {
        let mut path = "/content".to_owned();
        push_segment(&mut path, name);
        let reason = format!("expected {expected}, found {}", excerpt(found, 40));
        DecodeError::new(RpcError::INVALID_PARAMS, path, &reason)
    };
    for name in strings(&form["required"]) {
        if !content.contains_key(&name) {
            return Err(refuse(&name, "an answer to this field", "none"));
        }
    }
    for (name, field) in &object(&form["properties"]) {
        if let Some(value) = content.get(name) {
            let checked = check_field(&object(field), value);
            checked.map_err(|expected| refuse(name, &expected, value.as_json()))?;
        }
    }
    Ok(())
}

/// One of our typed values, whose place is `root`, as JSON.
pub fn object_of(value: &impl Serialize, root: &str) -> Result<JsonObject, DecodeError> {
    match write::to_json(value) {
        Ok(json) => Decoder::UNLIMITED.decode(&json),
        Err(fault) => {
            let (path, reason) = (root.to_owned() + &fault.path, fault.cause.to_string());
            Err(DecodeError::new(RpcError::INVALID_PARAMS, path, &reason))
        }
    }
}

/// The field's default, if it has one that an answer can hold.
pub fn default_of<T: Decode>(field: &impl Serialize) -> Option<T> {
    let field = object_of(field, "").ok()?;
    Decoder::UNLIMITED
        .decode(field.get("default")?.as_json())
        .ok()
}

fn object(value: &JsonValue) -> JsonObject {
    value.to_object().unwrap_or_default()
}

fn text(value: &JsonValue) -> Option<String> {
    value.as_str().map(Cow::into_owned)
}

fn strings(list: &JsonValue) -> Vec<String> {
    list.to_array().iter().flatten().filter_map(text).collect()
}

fn require(holds: bool, expected: &str) -> Checked {
    holds.then_some(()).ok_or_else(|| expected.to_owned())
}

fn check_field(field: &JsonObject, value: &JsonValue) -> Checked {
    match &*field["type"].as_str().unwrap_or_default() {
        "boolean" => require(value.as_bool().is_some(), "a boolean"),
        "number" => {
            let number = value.as_f64().ok_or("a number")?;
            within(field, ["minimum", "maximum"], number, "")
        }
        "integer" => {
            let number = value
                .as_f64()
                .filter(|_| Decimal::new(value.as_json()).is_whole());
            within(
                field,
                ["minimum", "maximum"],
                number.ok_or("an integer")?,
                "",
            )
        }
        "string" => {
            let text = value.as_str().ok_or("a string")?;
            let length = text.chars().count() as f64;
            within(field, ["minLength", "maxLength"], length, " characters")?;
            formats::check(&field["format"].as_str().unwrap_or_default(), &text)?;
            chosen(field, std::slice::from_ref(value), "one of")
        }
        "array" => {
            let items = value.to_array().ok_or("a list")?;
            within(
                field,
                ["minItems", "maxItems"],
                items.len() as f64,
                " items",
            )?;
            chosen(&object(&field["items"]), &items, "items among")
        }
        // A kind of field that no revision defines.
        _ => Ok(()),
    }
}

fn within(field: &JsonObject, [least, most]: [&str; 2], measure: f64, unit: &str) -> Checked {
    match (field[least].as_f64(), field[most].as_f64()) {
        (Some(least), _) if measure < least => Err(format!("at least {least}{unit}")),
        (_, Some(most)) if measure > most => Err(format!("at most {most}{unit}")),
        _ => Ok(()),
    }
}

fn chosen(schema: &JsonObject, answers: &[JsonValue], phrase: &str) -> Checked {
    let titled = || schema["oneOf"].to_array().or(schema["anyOf"].to_array());
    let values = |options: Vec<JsonValue>| {
        Vec::from_iter(options.iter().filter_map(|option| option.get("const")))
    };
    let Some(options) = schema["enum"].to_array().or_else(|| titled().map(values)) else {
        return Ok(());
    };
    let offered: HashSet<String> = options.iter().filter_map(text).collect();
    let is_offered = |answer| text(answer).is_some_and(|answer| offered.contains(&answer));
    match answers.iter().all(is_offered) {
        true => Ok(()),
        false => Err(format!(
            "{phrase} {}",
            excerpt(JsonValue::from(options).as_json(), 160)
        )),
    }
}
