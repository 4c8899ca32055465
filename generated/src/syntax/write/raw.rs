//! Hands JSON text as it is to the serializers that can take it.
//!
//! serde has no way to ask a serializer what it is. Ours answers when it is called with a newtype
//! of a certain name, also from behind a wrapper that erases its type. serde_json's is known by its
//! type's name, which is only a short cut: one that is not recognised gets the value piece by
//! piece, like any other.

use std::any::type_name;
use std::cell::Cell;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::syntax::RAW_MARKER;

/// The newtype in which our serializer takes compact JSON.
pub(super) const TEXT: &str = "$mcp_wire::Text";

const JSON_WRITER: &str = "&mut serde_json::ser::Serializer<";
const JSON_TREE: &str = "serde_json::value::ser::Serializer";

/// What our serializer does on this thread.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Other formats never see its newtype.
    Idle,
    Running,
    /// It has just opened a [`TEXT`]. A wrapper, such as `flatten`'s, never does that.
    WantsText,
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Idle) };
}

/// While this lives our serializer is at work on this thread.
pub(super) struct Running(State);

impl Running {
    #[inline]
    pub fn start() -> Self {
        Self(STATE.replace(State::Running))
    }
}

impl Drop for Running {
    #[inline]
    fn drop(&mut self) {
        STATE.set(self.0);
    }
}

#[inline]
pub(super) fn ask_for_text() {
    STATE.set(State::WantsText);
}

/// Whether `S` is serde_json's compact writer.
#[inline]
fn takes_text<S: Serializer>() -> bool {
    let name = type_name::<S>();
    // A second type argument is a formatter, which must see each token.
    name.starts_with(JSON_WRITER) && (!name.contains(',') || name.ends_with("::CompactFormatter>"))
}

/// Whether [`text_or`] is likely to write its text, and so the text is worth making.
#[inline]
pub fn may_take_text<S: Serializer>() -> bool {
    takes_text::<S>() || STATE.get() != State::Idle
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
    } else if STATE.get() != State::Idle {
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
        if STATE.get() != State::WantsText {
            return self.pieces.serialize(serializer);
        }
        STATE.set(State::Running);
        serializer.serialize_str(self.json)
    }
}
