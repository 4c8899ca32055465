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

/// Room for most messages.
const CAPACITY: usize = 256;

/// Why a value has no JSON form, and where in it.
pub(crate) struct Unwritable {
    pub path: String,
    pub cause: serde_json::Error,
}

/// One line of compact JSON, in which whole numbers have no `.0`.
pub(crate) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String, Unwritable> {
    append_json(String::with_capacity(CAPACITY), value)
}

/// [`to_json`] behind the JSON that `begun` opens, where a fault's path starts too.
pub(crate) fn append_json<T: Serialize + ?Sized>(
    begun: String,
    value: &T,
) -> Result<String, Unwritable> {
    write(Writer::new(begun, Fractions::Dropped), value)
}

/// The same for a free-form value, whose numbers keep the spelling that serde_json gives them.
pub(crate) fn foreign_to_json<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<String> {
    let writer = Writer::new(String::with_capacity(CAPACITY), Fractions::Kept);
    write(writer, value).map_err(|fault| fault.cause)
}

fn write<T: Serialize + ?Sized>(mut writer: Writer, value: &T) -> Result<String, Unwritable> {
    let _running = raw::Running::start();
    match value.serialize(&mut writer) {
        Ok(()) => Ok(writer.json),
        // What was written before the failure tells its place.
        Err(cause) => Err(Unwritable {
            path: pointer_at(&writer.json, writer.json.len()),
            cause,
        }),
    }
}
