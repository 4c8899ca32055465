//! Hands JSON text to a serializer: as it is to serde_json, value by value to any other.

use std::any::type_name;

use serde::ser::{Error, Serialize, SerializeStruct, Serializer};

use super::Node;
use crate::read::{RAW_MARKER, excerpt, unquote};

const JSON_WRITER: &str = "&mut serde_json::ser::Serializer<";
const JSON_TREE: &str = "serde_json::value::ser::Serializer";

/// Whether `S` is serde_json's compact writer.
///
/// serde has no way to ask, and `TypeId` needs `'static`. A name that is not recognised only
/// means the slower way, which every serializer understands.
#[inline]
pub fn takes_text<S: Serializer>() -> bool {
    let name = type_name::<S>();
    // A second type argument is a formatter, which must see each token.
    name.starts_with(JSON_WRITER) && (!name.contains(',') || name.ends_with("::CompactFormatter>"))
}

/// Whether `S` is one of serde_json's serializers, or wraps one.
fn takes_digits<S: Serializer>() -> bool {
    let name = type_name::<S>();
    name.contains(JSON_WRITER) || name.contains(JSON_TREE)
}

pub fn text<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let mut raw = serializer.serialize_struct(RAW_MARKER, 1)?;
    raw.serialize_field(RAW_MARKER, json)?;
    raw.end()
}

/// A string that needs no escapes. Only where [`takes_text`]: that writer appends each piece.
pub fn plain_string<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let mut raw = serializer.serialize_struct(RAW_MARKER, 3)?;
    for piece in ["\"", text, "\""] {
        raw.serialize_field(RAW_MARKER, piece)?;
    }
    raw.end()
}

fn number<S: Serializer>(digits: &str, serializer: S) -> Result<S::Ok, S::Error> {
    if let Ok(value) = digits.parse() {
        serializer.serialize_u64(value)
    } else if let Ok(value @ ..0) = digits.parse() {
        serializer.serialize_i64(value)
    } else if takes_digits::<S>() {
        text(digits, serializer)
    } else if let Ok(value) = digits.parse() {
        serializer.serialize_u128(value)
    } else if let Ok(value @ ..0) = digits.parse() {
        serializer.serialize_i128(value)
    } else {
        match digits.parse::<f64>() {
            Ok(value) if value.is_finite() => serializer.serialize_f64(value),
            _ => Err(S::Error::custom(format_args!(
                "the number {} is beyond the range of f64",
                excerpt(digits, 40)
            ))),
        }
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Boolean(value) => serializer.serialize_bool(*value),
            Self::Number(digits) => number(digits, serializer),
            Self::String(quoted) => serializer.serialize_str(&unquote(quoted)),
            Self::Array(elements) => serializer.collect_seq(elements),
            Self::Object(members) => {
                serializer.collect_map(members.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}
