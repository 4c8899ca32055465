//! Ordering, parsing and negotiation of [`ProtocolVersion`], whose variants are generated.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ProtocolVersion, RpcError};
use crate::syntax::read::{Read, Reader, Step};
use crate::syntax::write::{View, Write};

/// How a revision agrees on version and capabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Era {
    /// A session opens with `initialize`: 2025-11-25 and earlier.
    Legacy,
    /// Every request carries them in `_meta`: 2026-07-28 and later.
    Modern,
}

/// What the schema and the tables say of one revision.
pub struct Facts {
    pub era: Era,
    pub has_batches: bool,
    /// Of the errors that its schema defines.
    pub codes: &'static [i64],
    /// Error codes that it must not send, each with the one that took its place.
    pub retired_codes: &'static [(i64, Option<i64>)],
}

impl ProtocolVersion {
    /// The era of a known revision.
    #[inline]
    pub fn era(&self) -> Option<Era> {
        self.facts().map(|facts| facts.era)
    }

    #[inline]
    pub(crate) fn has_batches(&self) -> bool {
        self.facts().is_some_and(|facts| facts.has_batches)
    }

    pub(crate) fn defines_code(&self, code: i64) -> bool {
        (self.facts()).is_some_and(|facts| facts.codes.contains(&code))
    }

    /// What it sends for `code`, or `None` if that is retired with nothing in its place. An unknown
    /// revision is taken for the latest.
    pub(crate) fn code_for(&self, code: i64) -> Option<i64> {
        let facts = self.facts().or_else(|| Self::KNOWN.last()?.facts());
        let mut retired = facts.into_iter().flat_map(|facts| facts.retired_codes);
        retired
            .find(|(old, _)| *old == code)
            .map_or(Some(code), |(_, now)| *now)
    }

    /// A server's check of the version in a modern request's `_meta`.
    ///
    /// # Errors
    ///
    /// -32022 with the `supported` list, unless this version is in it.
    pub fn check_supported(&self, supported: &[Self]) -> Result<(), RpcError> {
        match supported.contains(self) {
            true => Ok(()),
            false => Err(RpcError::unsupported_protocol_version(self, supported)),
        }
    }

    /// A server's answer to an `initialize` that asks for this version: the same one if it is
    /// supported, or else the latest supported legacy version.
    ///
    /// ```
    /// use mcp_wire::ProtocolVersion;
    ///
    /// let answer = ProtocolVersion::from("2031-02-03").negotiate_legacy(ProtocolVersion::KNOWN);
    /// assert_eq!(answer, Ok(ProtocolVersion::V2025_11_25));
    /// ```
    ///
    /// # Errors
    ///
    /// -32022 with the `supported` list, if none of it is legacy.
    pub fn negotiate_legacy(&self, supported: &[Self]) -> Result<Self, RpcError> {
        let legacy = supported
            .iter()
            .filter(|ours| ours.era() == Some(Era::Legacy));
        let answer = legacy.max_by_key(|&ours| (ours == self, ours)).cloned();
        answer.ok_or_else(|| RpcError::unsupported_protocol_version(self, supported))
    }

    /// A client's choice from a server's list: the latest version that both support.
    pub fn latest_common(ours: &[Self], theirs: &[Self]) -> Option<Self> {
        let common = ours.iter().filter(|version| theirs.contains(version));
        common.max().cloned()
    }
}

impl From<&str> for ProtocolVersion {
    fn from(text: &str) -> Self {
        let known = Self::KNOWN.iter().rfind(|known| known.as_str() == text);
        known.map_or_else(|| Self::Unknown(text.to_owned()), Self::clone)
    }
}

impl From<String> for ProtocolVersion {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// Never fails: a server must be able to answer a version that it does not know.
impl FromStr for ProtocolVersion {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.into())
    }
}

impl fmt::Display for ProtocolVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl PartialEq for ProtocolVersion {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown(_), _) | (_, Self::Unknown(_)) => self.as_str() == other.as_str(),
            _ => mem::discriminant(self) == mem::discriminant(other),
        }
    }
}

impl PartialEq<&str> for ProtocolVersion {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Eq for ProtocolVersion {}

impl Hash for ProtocolVersion {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

/// By text, which for dates is by date.
impl Ord for ProtocolVersion {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for ProtocolVersion {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Read for ProtocolVersion {
    fn blank() -> Self {
        Self::Unknown(String::new())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        *self = Self::from(&*reader.string()?);
        Ok(())
    }
}

impl<'de> Deserialize<'de> for ProtocolVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}

impl Write for ProtocolVersion {
    #[inline]
    fn json_view(&self) -> View<'_> {
        View::String(self.as_str())
    }
}

impl Serialize for ProtocolVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
