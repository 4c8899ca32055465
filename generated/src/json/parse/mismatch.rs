//! Why JSON does not fit a user's type, and where.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::de::{self, Expected, Unexpected};

use super::untagged;
use crate::json::{JsonValue, Site};
use crate::syntax::read::{Reader, Step, excerpt, pointer_at, push_segment, respelling_hint};

/// No integer, and unlikely to be refused for its size.
pub const DISGUISED_NUMBER: f64 = 1.0 + f64::EPSILON;

#[derive(Debug)]
pub struct Mismatch(Box<Details>);

#[derive(Debug, Default)]
pub struct Details {
    pub reason: String,
    pub fault: Fault,
    /// The offset of the value that the parser was in. serde refuses what it has buffered only
    /// after the whole object around it has been read.
    pub at: Option<usize>,
    /// The offset of the very value or key, where that is known.
    pub culprit: Option<usize>,
    /// Whether it is about the key of the value at `at`.
    pub is_in_key: bool,
    /// The path from that value on.
    below: String,
    /// The value that the type refused, if it is a scalar.
    pub refused: Option<JsonValue>,
    /// Where the refused string was in memory.
    pub address: Option<usize>,
    pub is_disguised: bool,
    /// The members that an untagged enum's variants have missed.
    pub missed: Vec<&'static str>,
}

/// Which of serde's errors it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fault {
    Type,
    Value,
    Length,
    Variant,
    UnknownField,
    Missing(&'static str),
    #[default]
    Other,
}

#[derive(Default)]
pub struct Explanation {
    pub path: String,
    pub reason: String,
    pub(super) was_buffered: bool,
}

impl Mismatch {
    fn new(fault: Fault, cause: serde_json::Error) -> Self {
        let mut mismatch = Self::from(cause);
        mismatch.fault = fault;
        mismatch
    }

    fn refusing(mut self, found: Unexpected<'_>) -> Self {
        self.is_disguised =
            [Unexpected::Option, Unexpected::Float(DISGUISED_NUMBER)].contains(&found);
        self.refused = match found {
            Unexpected::Str(text) => {
                self.address = Some(text.as_ptr().addr());
                Some(text.into())
            }
            Unexpected::Unit => Some(JsonValue::NULL),
            Unexpected::Bool(value) => Some(value.into()),
            Unexpected::Unsigned(number) => Some(number.into()),
            Unexpected::Signed(number) => Some(number.into()),
            Unexpected::Float(number) => number.try_into().ok(),
            _ => None,
        };
        self
    }

    /// Sets the place, unless an inner value has.
    pub fn at(mut self, offset: usize) -> Self {
        self.at.get_or_insert(offset);
        self
    }

    pub fn in_key_before(mut self, value: usize) -> Self {
        self.is_in_key = true;
        self.at(value)
    }

    /// For an enum that was read from the object that starts `json`, whose one key is its variant.
    pub fn of_enum(self, json: &str, variants: &[&str]) -> Self {
        let keys = || Site::root(json).children().filter_map(|it| it.name());
        if self.at.is_some() || keys().count() == 1 {
            return self;
        }
        let wanted = untagged::names(variants, ", ").unwrap_or_default();
        let found = untagged::names(keys(), ", ");
        let found = found.as_deref().unwrap_or("none");
        let reason = format!("expected exactly one of {wanted}, found {found}");
        Self::new(Fault::Value, de::Error::custom(reason))
    }

    pub fn missing(&self) -> Option<&'static str> {
        match self.fault {
            Fault::Missing(key) => Some(key),
            _ => None,
        }
    }

    pub fn place(&self) -> usize {
        self.culprit.or(self.at).unwrap_or_default()
    }

    pub fn explain(&self, json: &str) -> Explanation {
        let value = json.get(self.at.unwrap_or_default()..).unwrap_or_default();
        let at = self.at.unwrap_or_default();
        let inner = || Some(at + only_place(value, self.refused.as_ref()?)?);
        let is_at_key = self.is_in_key || self.fault == Fault::UnknownField;
        let place = match self.culprit.filter(|_| !is_at_key) {
            Some(culprit) => culprit,
            None if is_at_key => at,
            None => inner().unwrap_or(at),
        };
        let mut path = pointer_at(json, place) + &self.below;
        // serde quotes the whole of a wrong string, ahead of what it expected.
        let mut reason = match self.reason.rsplit_once(", expected ") {
            Some((found, wanted)) => {
                format!("{}, expected {}", excerpt(found, 64), excerpt(wanted, 160))
            }
            None => excerpt(&self.reason, 160),
        };
        reason += &untagged::hint(&self.reason, &self.missed, value);
        if let Some(key) = self.missing() {
            push_segment(&mut path, key);
            reason += &respelling_hint(value, key);
        }
        let was_buffered = place != at;
        Explanation {
            path,
            reason,
            was_buffered,
        }
    }
}

impl Deref for Mismatch {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Mismatch {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// Where `wanted` stands in the value that starts `json`, if it does so once.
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
        Self::new(Fault::Type, de::Error::invalid_type(found, expected)).refusing(found)
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(Fault::Value, de::Error::invalid_value(found, expected)).refusing(found)
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::new(Fault::Length, de::Error::invalid_length(length, expected))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        let cause = de::Error::unknown_variant(name, known);
        Self::new(Fault::Variant, cause).refusing(Unexpected::Str(name))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self::new(Fault::UnknownField, de::Error::unknown_field(name, known))
    }

    fn missing_field(key: &'static str) -> Self {
        untagged::note_missed(key);
        Self::new(Fault::Missing(key), de::Error::missing_field(key))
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
