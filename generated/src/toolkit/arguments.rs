//! A request's arguments, on their way in and out.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json::{Coercion, JsonMap, JsonObject, JsonValue};
use crate::message::{self, DecodeError};

/// What `with_arguments` takes: anything that converts into the map `M`, or a `serde_json::Value`.
///
/// It cannot be implemented outside this crate.
pub trait IntoArguments<M>: Arguments<M> {}

impl<M, A: Arguments<M>> IntoArguments<M> for A {}

pub trait Arguments<M> {
    /// Gives back a value that is no object.
    fn into_map(self) -> Result<M, JsonValue>;
}

impl<A: Into<JsonObject>> Arguments<JsonObject> for A {
    fn into_map(self) -> Result<JsonObject, JsonValue> {
        Ok(self.into())
    }
}

impl<A: Into<JsonMap<String>>> Arguments<JsonMap<String>> for A {
    fn into_map(self) -> Result<JsonMap<String>, JsonValue> {
        Ok(self.into())
    }
}

impl Arguments<JsonObject> for Value {
    #[inline]
    fn into_map(self) -> Result<JsonObject, JsonValue> {
        let value = JsonValue::from(self);
        value.to_object().ok_or(value)
    }
}

impl Arguments<JsonMap<String>> for Value {
    #[inline]
    fn into_map(self) -> Result<JsonMap<String>, JsonValue> {
        let Self::Object(members) = self else {
            return Err(self.into());
        };
        let texts = members.into_iter().filter_map(|(key, value)| match value {
            Self::Null => None,
            Self::String(text) => Some((key, text)),
            other => Some((key, other.to_string())),
        });
        Ok(texts.collect())
    }
}

/// The field's value. What the field cannot hold goes to `extra`, and so is still written.
pub fn place_arguments<M>(arguments: impl IntoArguments<M>, extra: &mut JsonObject) -> Option<M> {
    const KEY: &str = "arguments";
    if !extra.is_empty() {
        extra.remove(KEY);
    }
    match arguments.into_map() {
        Ok(map) => return Some(map),
        Err(other) if other.is_null() => {}
        Err(other) => drop(extra.insert(KEY, other)),
    }
    None
}

/// Parses values that can only be strings into a user's type.
///
/// A host sends `""` for a field that its user left blank. Where the type cannot take that, as an
/// `Option<u32>` cannot, the value counts as absent.
pub fn parse_strings<T: DeserializeOwned>(
    values: &JsonMap<String>,
    root: &str,
) -> Result<T, DecodeError> {
    let members = JsonObject::from_iter(values.iter().map(|(key, value)| (key, value.as_str())));
    message::parse_leniently(&members.to_json(), root, Coercion::Form)
}
