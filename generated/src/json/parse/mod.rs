//! Parses free-form JSON into a user's type.
//!
//! serde_json would read its private keys as commands, refuse `7.0` for an integer and half a
//! surrogate pair in a string, and give a column where we want a path.

mod access;
mod deserializer;
mod mend;
mod mismatch;
mod scalar;
mod swallowed;

use serde::de::DeserializeOwned;

use mismatch::{Explanation, Mismatch};
pub use scalar::exact_number;

/// What a string may stand for where the type wants something else.
#[derive(Clone, Copy, PartialEq)]
pub enum Coercion {
    None,
    /// A number, a boolean, a list, an object, or nothing.
    Strings,
    /// The same for a form that has only strings, so that a blank one is absent from a map too.
    Form,
}

/// `json` is compact and was checked earlier.
pub fn parse<T: DeserializeOwned>(json: &str, coercion: Coercion) -> Result<T, Explanation> {
    let mut parsed = None;
    mend::until_parsed(json, coercion, &mut |parser| {
        parsed = Some(T::deserialize(parser)?);
        Ok(())
    })?;
    parsed.ok_or_else(Explanation::default)
}
