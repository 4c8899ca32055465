//! The writing path: our own serializer, and what the generated `Serialize` impls share.

mod compound;
mod numbers;
mod object;
pub(crate) mod raw;
mod text;
mod writer;

pub(crate) use numbers::{HoldsNumbers, Numbers};
pub(crate) use object::{Object, object};
pub(crate) use text::Text;

use serde::Serialize;

use super::read::pointer_at;
use writer::{Fractions, Writer};

/// Why a value has no JSON form, and where in it.
pub(crate) struct Unwritable {
    pub path: String,
    pub cause: serde_json::Error,
}

/// One line of compact JSON, in which whole numbers have no `.0`.
pub(crate) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String, Unwritable> {
    write(value, Fractions::Dropped)
}

/// The same for a free-form value, whose numbers keep the spelling that serde_json gives them.
pub(crate) fn foreign_to_json<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<String> {
    write(value, Fractions::Kept).map_err(|fault| fault.cause)
}

fn write<T: Serialize + ?Sized>(value: &T, fractions: Fractions) -> Result<String, Unwritable> {
    let _running = raw::Running::start();
    let mut writer = Writer::new(fractions);
    match value.serialize(&mut writer) {
        Ok(()) => Ok(writer.json),
        // What was written before the failure tells its place.
        Err(cause) => Err(Unwritable {
            path: pointer_at(&writer.json, writer.json.len()),
            cause,
        }),
    }
}
