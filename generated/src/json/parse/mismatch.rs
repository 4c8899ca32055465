//! Why JSON does not fit a user's type, and where.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Expected, Unexpected};

use crate::json::JsonValue;
use crate::syntax::read::{Reader, Step, excerpt, pointer_at, push_segment, respelling_hint};

#[derive(Debug)]
pub struct Mismatch(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    reason: String,
    /// The offset of the value, once the parser has seen the error.
    at: Option<usize>,
    /// The path from that value on.
    below: String,
    missing: Option<&'static str>,
    /// The value that the type refused, if it is a string, a number or a boolean.
    refused: Option<JsonValue>,
}

impl Mismatch {
    fn refusing(found: Unexpected<'_>, cause: serde_json::Error) -> Self {
        let mut mismatch = Self::from(cause);
        mismatch.0.refused = match found {
            Unexpected::Str(text) => Some(text.into()),
            Unexpected::Bool(value) => Some(value.into()),
            Unexpected::Unsigned(number) => Some(number.into()),
            Unexpected::Signed(number) => Some(number.into()),
            Unexpected::Float(number) => number.try_into().ok(),
            _ => None,
        };
        mismatch
    }

    /// Sets the place, unless an inner value has.
    pub fn at(mut self, offset: usize) -> Self {
        self.0.at.get_or_insert(offset);
        self
    }

    /// For an error in `json` that stood inside a string, whose own place is yet to be set.
    pub fn inside(self, json: &str) -> Self {
        let (below, reason) = self.explain(json);
        Self(Box::new(Details {
            reason,
            below,
            ..Details::default()
        }))
    }

    /// The string that was found where the type wants another kind of value.
    pub fn refused_string(&self) -> Option<Cow<'_, str>> {
        self.0.refused.as_ref()?.as_str()
    }

    /// The path in `json`, and the reason.
    pub fn explain(self, json: &str) -> (String, String) {
        let Details {
            reason,
            at,
            below,
            missing,
            refused,
        } = *self.0;
        let at = at.unwrap_or_default();
        let inner = refused.and_then(|value| only_place(json.get(at..)?, &value));
        let mut path = pointer_at(json, at + inner.unwrap_or_default()) + &below;
        // serde quotes the whole of a wrong string, ahead of what it expected.
        let mut reason = match reason.rsplit_once(", expected ") {
            Some((found, wanted)) => {
                format!("{}, expected {}", excerpt(found, 64), excerpt(wanted, 160))
            }
            None => excerpt(&reason, 160),
        };
        if let Some(key) = missing {
            push_segment(&mut path, key);
            reason += &respelling_hint(json.get(at..).unwrap_or_default(), key);
        }
        (path, reason)
    }
}

/// Where `wanted` stands in the value that starts `json`, if it does so once. serde refuses a
/// buffered value only after the whole object around it has been read.
fn only_place(json: &str, wanted: &JsonValue) -> Option<usize> {
    fn search(reader: &mut Reader<'_>, wanted: &JsonValue, found: &mut Vec<usize>) -> Step {
        match reader.peek() {
            b'{' => reader.members(|reader, _| search(reader, wanted, found)),
            b'[' => {
                reader.enter(b'[')?;
                let mut first = true;
                while reader.has_item(b']', std::mem::take(&mut first))? {
                    search(reader, wanted, found)?;
                }
                Ok(())
            }
            _ => {
                let start = reader.skip()?.start;
                // Equality by value reads both sides, and `wanted` may be long.
                let token = reader.since(start);
                let is_comparable = wanted.as_json().len() <= token.len() + 32;
                found.extend(
                    (is_comparable && JsonValue::from_compact(token) == *wanted).then_some(start),
                );
                Ok(())
            }
        }
    }
    let mut found = Vec::new();
    search(&mut Reader::new(json), wanted, &mut found).ok()?;
    found.first().copied().filter(|_| found.len() == 1)
}

/// Without the line and column, which mean nothing in a part of a message.
impl From<serde_json::Error> for Mismatch {
    fn from(cause: serde_json::Error) -> Self {
        let position = format!(" at line {} column {}", cause.line(), cause.column());
        let full = cause.to_string();
        de::Error::custom(full.strip_suffix(&position).unwrap_or(&full))
    }
}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        let reason = reason.to_string();
        Self(Box::new(Details {
            reason,
            ..Details::default()
        }))
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::refusing(found, serde_json::Error::invalid_type(found, expected))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::refusing(found, serde_json::Error::invalid_value(found, expected))
    }

    fn missing_field(key: &'static str) -> Self {
        let mut mismatch = Self::from(serde_json::Error::missing_field(key));
        mismatch.0.missing = Some(key);
        mismatch
    }

    fn duplicate_field(key: &'static str) -> Self {
        let mut mismatch = Self::from(serde_json::Error::duplicate_field(key));
        push_segment(&mut mismatch.0.below, key);
        mismatch
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.reason)
    }
}

impl std::error::Error for Mismatch {}
