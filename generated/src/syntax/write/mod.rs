//! The writing path. Our own types go to the writer as views, and a user's through a serializer.

mod compound;
pub(crate) mod raw;
mod serializer;
mod view;
mod writer;

pub(crate) use super::read::Step;
pub(crate) use view::{Map, Sink, View, Write, object, optional};
pub(crate) use writer::require_finite;

use serde::Serialize;

use super::read::{located, pointer_at};
use serializer::{Fractions, Serializer};
use writer::Writer;

/// Room for most messages.
const CAPACITY: usize = 512;

/// Why a value has no JSON form, and where in it.
pub(crate) struct Unwritable {
    pub path: String,
    pub cause: serde_json::Error,
}

impl Unwritable {
    /// The cause, behind its path.
    pub fn describe(&self) -> String {
        located(&self.path, &self.cause.to_string())
    }
}

/// One of our own values as a line of compact JSON, in which whole numbers have no `.0`.
pub(crate) fn json_of(view: View<'_>) -> Result<String, Unwritable> {
    let mut writer = Writer::new(String::with_capacity(CAPACITY));
    _ = writer.value(view);
    finish(writer)
}

/// The same for a value that may be of a user's type.
pub(crate) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String, Unwritable> {
    append_json(String::with_capacity(CAPACITY), value)
}

/// [`to_json`] behind the JSON that `begun` opens, where a fault's path starts too.
pub(crate) fn append_json<T: Serialize + ?Sized>(
    begun: String,
    value: &T,
) -> Result<String, Unwritable> {
    serialize(Serializer::new(begun, Fractions::Dropped), value)
}

/// The same for a free-form value, whose numbers keep the spelling that serde_json gives them.
pub(crate) fn foreign_to_json<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<String> {
    let serializer = Serializer::new(String::with_capacity(CAPACITY), Fractions::Kept);
    serialize(serializer, value).map_err(|fault| fault.cause)
}

fn serialize<T: Serialize + ?Sized>(
    mut serializer: Serializer,
    value: &T,
) -> Result<String, Unwritable> {
    let _running = raw::Running::start();
    serializer.writer.fault = value.serialize(&mut serializer).err();
    finish(serializer.writer)
}

fn finish(Writer { json, fault }: Writer) -> Result<String, Unwritable> {
    match fault {
        None => Ok(json),
        // What was written before the failure tells its place.
        Some(cause) => Err(Unwritable {
            path: pointer_at(&json, json.len()),
            cause,
        }),
    }
}
