//! Every revision's types behind plain functions. `build.rs` writes the list.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::LazyLock;

use mcp_wire::{Conversion, ConvertError, Converter, ProtocolVersion};
use mcp_wire::{Decode, DecodeError, McpRequest, Validate};
use serde::Serialize;
use serde_json::Value;

#[derive(Debug)]
pub struct Decoded {
    pub json: String,
    pub debug: String,
    /// The paths that `validate()` reports.
    pub violations: Vec<String>,
}

impl Decoded {
    fn of(value: &(impl Serialize + Debug), violations: Vec<String>) -> Self {
        let (json, debug) = (super::text(value), format!("{value:?}"));
        Self {
            json,
            debug,
            violations,
        }
    }

    /// Whether a struct of this name is in the value.
    pub fn holds(&self, name: &str) -> bool {
        let shown = format!("{name} {{");
        let mut places = self.debug.match_indices(&shown);
        places.any(|(at, _)| !self.debug[..at].ends_with(char::is_alphanumeric))
    }
}

pub type Decoding = fn(&str) -> Result<Decoded, DecodeError>;

/// Decodes a whole message, then encodes it for another revision.
pub type Encoding = fn(&str, Converter<'_>, &ProtocolVersion) -> Result<Encoded, DecodeError>;
pub type Encoded = Result<Conversion<String>, ConvertError>;

pub struct Revision {
    pub name: &'static str,
    /// With its errata.
    pub schema: Value,
    pub types: BTreeMap<&'static str, Decoding>,
    /// `parse_response` by method.
    pub responses: BTreeMap<&'static str, Decoding>,
    pub client: Decoding,
    pub server: Decoding,
    pub encode_client: Encoding,
    pub encode_server: Encoding,
}

impl Revision {
    pub fn container(&self) -> &'static str {
        if self.schema.get("$defs").is_some() {
            "$defs"
        } else {
            "definitions"
        }
    }

    pub fn definitions(&self) -> &Value {
        &self.schema[self.container()]
    }

    pub fn is_modern(&self) -> bool {
        self.name >= "2026"
    }
}

fn validated(value: &(impl Debug + Validate)) -> Decoded {
    Decoded::of(
        value,
        value
            .validate()
            .iter()
            .map(|violation| violation.path().to_owned())
            .collect(),
    )
}

fn decode<T: Decode + Debug + Validate>(text: &str) -> Result<Decoded, DecodeError> {
    Ok(validated(&T::from_json(text)?))
}

/// For the definitions that are only other names for `String`.
fn decode_string<T: Decode + Into<String>>(text: &str) -> Result<Decoded, DecodeError> {
    Ok(Decoded::of(&T::from_json(text)?.into(), Vec::new()))
}

fn request<R: McpRequest<Result: Debug + Validate>>() -> (&'static str, Decoding) {
    (R::METHOD, |text| Ok(validated(&R::parse_response(text)?)))
}

macro_rules! revision {
    ($name:literal, $module:ident, $schema:literal, $types:expr, $requests:expr) => {
        Revision {
            name: $name,
            schema: super::parsed($schema),
            types: $types.into(),
            responses: $requests.into(),
            client: decode::<mcp_wire::$module::ClientMessage>,
            server: decode::<mcp_wire::$module::ServerMessage>,
            encode_client: |text, converter, to| {
                Ok(converter.encode(&mcp_wire::$module::ClientMessage::from_json(text)?, to))
            },
            encode_server: |text, converter, to| {
                Ok(converter.encode(&mcp_wire::$module::ServerMessage::from_json(text)?, to))
            },
        }
    };
}

/// Oldest first.
pub static REVISIONS: LazyLock<Vec<Revision>> =
    LazyLock::new(|| include!(concat!(env!("OUT_DIR"), "/revisions.rs")));

/// The revisions that the samples and the expected values in these tests were written for. A later one
/// may have renamed what is in them, so until they are checked for it, only its own schema tests it.
pub fn sampled() -> impl Iterator<Item = &'static Revision> {
    REVISIONS
        .iter()
        .filter(|revision| is_sampled(revision.name))
}

pub fn is_sampled(revision: &str) -> bool {
    revision <= "2026-07-28"
}

/// Each as its base revision, with only the extension's own types.
#[cfg(feature = "oracle")]
pub static EXTENSIONS: LazyLock<Vec<Revision>> =
    LazyLock::new(|| include!(concat!(env!("OUT_DIR"), "/extensions.rs")));

pub fn revision(name: &str) -> &'static Revision {
    REVISIONS
        .iter()
        .find(|revision| revision.name == name)
        .unwrap()
}
