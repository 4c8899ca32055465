//! Hands JSON text as it is to the serializers that can take it.
//!
//! serde has no way to ask a serializer what it is. Ours answers when it is called with a newtype
//! of a certain name. serde_json's is known by its type's name, which is only a short cut: one that
//! is not recognised gets the value piece by piece, like any other.

use std::any::type_name;
use std::cell::Cell;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::syntax::RAW_MARKER;

/// The newtype in which our writer takes compact JSON.
pub(super) const TEXT: &str = "$mcp_wire::Text";

/// The newtype in which our writer takes nothing but an object.
pub const OBJECT: &str = "$mcp_wire::Object";

const JSON_WRITER: &str = "&mut serde_json::ser::Serializer<";
const JSON_TREE: &str = "serde_json::value::ser::Serializer";

thread_local! {
    static RUNNING: Cell<bool> = const { Cell::new(false) };
    /// Set by our writer as it opens a [`TEXT`]. A wrapper, such as `flatten`'s, never does that.
    pub(super) static WANTS_TEXT: Cell<bool> = const { Cell::new(false) };
}

/// While this lives our writer is at work on this thread. Other formats never see its newtypes.
pub(super) struct Running(bool);

impl Running {
    #[inline]
    pub fn start() -> Self {
        Self(RUNNING.replace(true))
    }
}

impl Drop for Running {
    #[inline]
    fn drop(&mut self) {
        RUNNING.set(self.0);
    }
}

#[inline]
pub fn writer_is_running() -> bool {
    RUNNING.get()
}

/// Whether `S` is serde_json's compact writer.
#[inline]
pub(super) fn takes_text<S: Serializer>() -> bool {
    let name = type_name::<S>();
    // A second type argument is a formatter, which must see each token.
    name.starts_with(JSON_WRITER) && (!name.contains(',') || name.ends_with("::CompactFormatter>"))
}

/// Whether `S` is one of serde_json's serializers, or wraps one.
pub fn takes_digits<S: Serializer>() -> bool {
    let name = type_name::<S>();
    name.contains(JSON_WRITER) || name.contains(JSON_TREE)
}

/// The very calls that serde_json's `RawValue` makes.
pub fn as_raw_value<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let mut raw = serializer.serialize_struct(RAW_MARKER, 1)?;
    raw.serialize_field(RAW_MARKER, json)?;
    raw.end()
}

/// Writes compact `json` as it is where the serializer can take that, and else `pieces`.
#[inline]
pub fn text_or<S: Serializer>(
    json: &str,
    pieces: &impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if takes_text::<S>() {
        as_raw_value(json, serializer)
    } else if writer_is_running() {
        serializer.serialize_newtype_struct(TEXT, &Offer { json, pieces })
    } else {
        pieces.serialize(serializer)
    }
}

struct Offer<'a, P> {
    json: &'a str,
    pieces: &'a P,
}

impl<P: Serialize> Serialize for Offer<'_, P> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match WANTS_TEXT.replace(false) {
            true => serializer.serialize_str(self.json),
            false => self.pieces.serialize(serializer),
        }
    }
}
