//! What the generated `Serialize` impls share.

mod finite;
mod numbers;
mod object;
pub(crate) mod raw;
mod text;

pub(crate) use numbers::{HoldsNumbers, Numbers};
pub(crate) use object::{Object, object};
pub(crate) use text::Text;

use serde::Serialize;

use crate::syntax::read::pointer_at;

/// Why a value has no JSON form, and where in it.
pub(crate) struct Unwritable {
    pub path: String,
    pub cause: serde_json::Error,
}

/// Compact JSON. What was written before a failure tells its place.
pub(crate) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String, Unwritable> {
    serde_json::to_string(value).map_err(|cause| {
        let mut written = Vec::new();
        let _ = serde_json::to_writer(&mut written, value);
        let written = String::from_utf8_lossy(&written);
        let path = pointer_at(&written, written.len());
        Unwritable { path, cause }
    })
}

/// Compact JSON for a type that is not ours, whose NaN serde_json would write as `null`.
pub(crate) fn foreign_to_json<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    if json.contains("null") {
        value.serialize(finite::FiniteCheck)?;
    }
    Ok(json)
}
