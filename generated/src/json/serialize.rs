//! Hands a view to a serializer: as text where that can be done, else value by value.

use serde::ser::{Error, Serialize, SerializeMap, Serializer};

use super::{JsonObject, Node};
use crate::syntax::read::{Step, Stop, excerpt, unquote};
use crate::syntax::write::{Sink, View, json_of, raw, require_finite};

impl View<'_> {
    /// Not the trait's method: a user's bound can reach a view, which must be of no use there.
    pub(crate) fn serialize<S: Serializer>(self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_parts = matches!(self, Self::List(_) | Self::Map(_) | Self::Object(_));
        match (has_parts && raw::may_take_text::<S>()).then(|| json_of(self)) {
            Some(Ok(json)) => raw::text_or(&json, &ByValue(self), serializer),
            // One that our writer refuses goes this way too, so that the serializer sees where it fails.
            _ => ByValue(self).serialize(serializer),
        }
    }
}

pub struct Serializable<'a>(pub View<'a>);

impl Serialize for Serializable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

struct ByValue<'a>(View<'a>);

impl Serialize for ByValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            View::Absent | View::Null => serializer.serialize_none(),
            View::Boolean(value) => serializer.serialize_bool(value),
            View::Signed(number) => serializer.serialize_i64(number),
            View::Unsigned(number) => serializer.serialize_u64(number),
            View::Number(number) => {
                require_finite(number).and_then(|()| serializer.serialize_f64(number))
            }
            View::String(text) => serializer.serialize_str(text),
            View::Json(json) => raw::text_or(json, &Pieces(json), serializer),
            View::JsonObject(json) => raw::text_or(json, &Members(json), serializer),
            View::List(list) => serializer
                .collect_seq((0..list.count()).map(|index| Serializable(list.element(index)))),
            View::Map(map) => {
                let members = (0..map.count()).map(|index| map.member(index));
                serializer.collect_map(members.map(|(key, value)| (key, Serializable(value))))
            }
            View::Object(object) => {
                let map = serializer.serialize_map(None)?;
                let mut sink = MapSink { map, fault: None };
                _ = object.json_members(&mut sink);
                sink.fault.map_or_else(|| sink.map.end(), Err)
            }
            View::Unwritable(reason) => Err(S::Error::custom(reason)),
        }
    }
}

struct MapSink<M: SerializeMap> {
    map: M,
    fault: Option<M::Error>,
}

impl<M: SerializeMap> Sink for MapSink<M> {
    fn member(&mut self, key: &str, value: View<'_>) -> Step {
        let written = self.map.serialize_entry(key, &Serializable(value));
        written.map_err(|fault| {
            self.fault = Some(fault);
            Stop
        })
    }

    fn refuse(&mut self, reason: &str) -> Stop {
        self.fault = Some(M::Error::custom(reason));
        Stop
    }
}

struct Members<'a>(&'a str);

impl Serialize for Members<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        JsonObject::index(self.0).serialize(serializer)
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
