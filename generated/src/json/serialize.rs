//! Hands compact JSON to a serializer: as it is where that can be done, else value by value.

use serde::ser::{Error, Serialize, Serializer};

use super::Node;
use crate::syntax::read::{excerpt, unquote};
use crate::syntax::write::raw;

pub struct Compact<'a>(pub &'a str);

impl Serialize for Compact<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        raw::text_or(self.0, &Pieces(self.0), serializer)
    }
}

struct Pieces<'a>(&'a str);

impl Serialize for Pieces<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Node::new(self.0).serialize(serializer)
    }
}

fn number<S: Serializer>(digits: &str, serializer: S) -> Result<S::Ok, S::Error> {
    if let Ok(value) = digits.parse() {
        serializer.serialize_u64(value)
    } else if let Ok(value @ ..0) = digits.parse() {
        serializer.serialize_i64(value)
    } else if raw::takes_digits::<S>() {
        raw::as_raw_value(digits, serializer)
    } else {
        raw::text_or(digits, &Nearest(digits), serializer)
    }
}

/// A number for a serializer that cannot take digits.
struct Nearest<'a>(&'a str);

impl Serialize for Nearest<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(digits) = *self;
        if let Ok(value) = digits.parse() {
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
