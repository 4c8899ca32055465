//! Why JSON does not fit a user's type, and where.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::de::{self, Expected, Unexpected};

use super::swallowed::{self, shortened};
use crate::json::{JsonValue, Site};
use crate::syntax::read::{Reader, Step, excerpt, pointer_at, push_segment, respelling_hint};

/// No integer, and unlikely to be refused for its size.
pub const DISGUISED_NUMBER: f64 = 1.0 + f64::EPSILON;

/// How serde's errors for an untagged and for a flattened enum begin.
const NO_VARIANT: [&str; 2] = ["data did not match any variant", "no variant of enum"];

const MAX_NAMES: usize = 12;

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
    /// Why each variant of an untagged enum has failed.
    pub causes: Vec<String>,
}

/// Which of serde's errors it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fault {
    Type,
    Value,
    Length,
    Variant,
    /// A variant in another letter case, which so is no word for "nothing".
    Misspelt,
    /// An enum's object has not exactly one key.
    Keys,
    /// Of an untagged or a flattened enum.
    NoVariant,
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
        if keys().count() == 1 {
            return self;
        }
        let wanted = names(variants).unwrap_or_default();
        let found = names(keys());
        let found = found.as_deref().unwrap_or("none");
        let reason = format!("expected exactly one of {wanted}, found {found}");
        Self::new(Fault::Keys, de::Error::custom(reason))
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
        let mut reason = shortened(&self.reason);
        if self.fault == Fault::NoVariant && !self.causes.is_empty() {
            reason += &format!(": {}", self.causes.join("; or "));
        } else if self.fault == Fault::NoVariant {
            let found = names(Site::root(value).children().filter_map(|it| it.name()));
            reason += &format!(": found {}", found.as_deref().unwrap_or("no member"));
        }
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

/// `None` if there are none.
fn names(all: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let mut all = all.into_iter();
    let quoted = all.by_ref().take(MAX_NAMES);
    let mut quoted = Vec::from_iter(quoted.map(|it| format!("`{}`", excerpt(it.as_ref(), 40))));
    quoted.extend(all.next().map(|_| "…".to_owned()));
    (!quoted.is_empty()).then(|| quoted.join(", "))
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
        swallowed::note(&reason);
        let is_no_variant = NO_VARIANT.iter().any(|start| reason.starts_with(start));
        Self(Box::new(Details {
            reason,
            fault: if is_no_variant {
                Fault::NoVariant
            } else {
                Fault::Other
            },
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
        let is_misspelt = known.iter().any(|it| it.eq_ignore_ascii_case(name));
        Self::new(
            if is_misspelt {
                Fault::Misspelt
            } else {
                Fault::Variant
            },
            cause,
        )
        .refusing(Unexpected::Str(name))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        swallowed::note_unknown_field();
        Self::new(Fault::UnknownField, de::Error::unknown_field(name, known))
    }

    fn missing_field(key: &'static str) -> Self {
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
