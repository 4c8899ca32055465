//! Hands a tree to a serializer value by value.

use serde::ser::{Error, Serialize, Serializer};

use super::Node;
use crate::syntax::read::{excerpt, unquote};
use crate::syntax::write::raw::{takes_digits, text};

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
