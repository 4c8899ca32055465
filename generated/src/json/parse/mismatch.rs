//! Why JSON does not fit a user's type, and where.

use std::fmt;

use serde::de::{self, Expected, Unexpected};

use crate::syntax::read::{excerpt, pointer_at, push_segment, respelling_hint};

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
    refused_string: Option<String>,
}

impl Mismatch {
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
    pub fn refused_string(&self) -> Option<&str> {
        self.0.refused_string.as_deref()
    }

    /// The path in `json`, and the reason.
    pub fn explain(self, json: &str) -> (String, String) {
        let Details {
            reason,
            at,
            below,
            missing,
            ..
        } = *self.0;
        let at = at.unwrap_or_default();
        let mut path = pointer_at(json, at) + &below;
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
        let mut mismatch = Self::from(serde_json::Error::invalid_type(found, expected));
        if let Unexpected::Str(text) = found {
            mismatch.0.refused_string = Some(text.to_owned());
        }
        mismatch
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
