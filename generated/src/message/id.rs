//! The two identifiers that are a string or an integer.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::syntax::read::{self, Problem, Read, Reader, Step};
use crate::syntax::write::{View, Write};

const EXPECTED: &str = "a string or an integer of at most 64 bits";

macro_rules! identifier {
    ($(#[$docs:meta])* $name:ident) => {
        $(#[$docs])*
        ///
        /// `"7"` and `7` differ. Integers are exact from `i64::MIN` to `u64::MAX`.
        #[derive(Clone, Debug)]
        pub enum $name {
            /// A string.
            String(String),
            /// An integer.
            Integer(i64),
            /// An integer above `i64::MAX`.
            LargeInteger(u64),
        }

        impl $name {
            fn key(&self) -> (Option<&str>, i128) {
                match self {
                    Self::String(text) => (Some(text), 0),
                    Self::Integer(number) => (None, (*number).into()),
                    Self::LargeInteger(number) => (None, (*number).into()),
                }
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.key() == other.key()
            }
        }

        impl Eq for $name {}

        /// Integers come before strings.
        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                self.key().cmp(&other.key())
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.key().hash(state);
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.key() {
                    (Some(text), _) => text.fmt(formatter),
                    (None, number) => number.fmt(formatter),
                }
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self::String(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self::String(text.to_owned())
            }
        }

        impl From<&Self> for $name {
            fn from(other: &Self) -> Self {
                other.clone()
            }
        }

        impl From<i32> for $name {
            fn from(number: i32) -> Self {
                Self::Integer(number.into())
            }
        }

        impl From<i64> for $name {
            fn from(number: i64) -> Self {
                Self::Integer(number)
            }
        }

        impl From<u64> for $name {
            fn from(number: u64) -> Self {
                i64::try_from(number).map_or(Self::LargeInteger(number), Self::Integer)
            }
        }

        impl Read for $name {
            fn blank() -> Self {
                Self::Integer(0)
            }

            fn read(&mut self, reader: &mut Reader<'_>) -> Step {
                if reader.peek() == b'"' {
                    *self = Self::String(reader.value()?);
                    return Ok(());
                }
                if let Some(small) = reader.small_integer() {
                    *self = Self::Integer(small.into());
                    return Ok(());
                }
                let at = reader.offset();
                let number = read::whole(reader.number(EXPECTED)?);
                *self = match number.map(|number| (number.try_into(), number.try_into())) {
                    Some((Ok(signed), _)) => Self::Integer(signed),
                    Some((_, Ok(unsigned))) => Self::LargeInteger(unsigned),
                    _ => return reader.fail_at(at, Problem::Expected(EXPECTED)),
                };
                Ok(())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                super::deserialize(deserializer)
            }
        }

        impl Write for $name {
            #[inline]
            fn json_view(&self) -> View<'_> {
                match self {
                    Self::String(text) => View::String(text),
                    Self::Integer(number) => View::Signed(*number),
                    Self::LargeInteger(number) => View::Unsigned(*number),
                }
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.json_view().serialize(serializer)
            }
        }
    };
}

identifier! {
    /// Ties a response to its request.
    RequestId
}

identifier! {
    /// Ties progress notifications to the request that asked for them.
    ProgressToken
}
