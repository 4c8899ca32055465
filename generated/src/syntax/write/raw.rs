//! Hands JSON text as it is to the serializers that can take it.

use std::any::type_name;

use serde::ser::{SerializeStruct, Serializer};

/// Asks serde_json for a value's own text. Any other format sees an ordinary newtype's name.
pub const RAW_MARKER: &str = "$serde_json::private::RawValue";

/// How serde_json's `arbitrary_precision` passes a number through serde's buffers.
pub const NUMBER_MARKER: &str = "$serde_json::private::Number";

const JSON_WRITER: &str = "&mut serde_json::ser::Serializer<";
const JSON_TREE: &str = "serde_json::value::ser::Serializer";

/// Whether `S` is serde_json's compact writer.
///
/// serde has no way to ask, and `TypeId` needs `'static`. A name that is not recognised only
/// means the slower way, which every serializer understands.
#[inline]
pub fn takes_text<S: Serializer>() -> bool {
    let name = type_name::<S>();
    // A second type argument is a formatter, which must see each token.
    name.starts_with(JSON_WRITER) && (!name.contains(',') || name.ends_with("::CompactFormatter>"))
}

/// Whether `S` is one of serde_json's serializers, or wraps one.
pub fn takes_digits<S: Serializer>() -> bool {
    let name = type_name::<S>();
    name.contains(JSON_WRITER) || name.contains(JSON_TREE)
}

pub fn text<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let mut raw = serializer.serialize_struct(RAW_MARKER, 1)?;
    raw.serialize_field(RAW_MARKER, json)?;
    raw.end()
}

/// A string that needs no escapes. Only where [`takes_text`]: that writer appends each piece.
pub fn plain_string<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let mut raw = serializer.serialize_struct(RAW_MARKER, 3)?;
    for piece in ["\"", text, "\""] {
        raw.serialize_field(RAW_MARKER, piece)?;
    }
    raw.end()
}
