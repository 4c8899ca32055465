//! Parses free-form JSON into a user's type.
//!
//! serde_json would read its private keys as commands, refuse `7.0` for an integer and half a
//! surrogate pair in a string, and give a column where we want a path.

mod access;
mod buffered;
mod deserializer;
mod mismatch;
mod scalar;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use crate::syntax::read::scan::trusted_string_end;
use crate::syntax::read::{Reader, unquote};
use buffered::Mends;
use deserializer::Parser;
use mismatch::Mismatch;

/// What a string may stand for where the type wants something else.
#[derive(Clone, Copy, PartialEq)]
pub enum Coercion {
    None,
    /// A number, a boolean, a list or an object.
    Strings,
}

/// The lists and objects that are written in strings, by the offset of each string.
type Embedded = BTreeMap<usize, String>;

/// `json` is compact and was checked earlier.
pub fn parse<T: DeserializeOwned>(json: &str, coercion: Coercion) -> Result<T, Mismatch> {
    let embedded = (coercion == Coercion::Strings).then(|| embedded(json));
    let mut parsed = None;
    buffered::search(json.len(), &mut |mends| {
        parsed = Some(T::deserialize(&mut Parser::new(
            json,
            embedded.as_ref(),
            mends,
        ))?);
        Ok(())
    })?;
    parsed.ok_or_else(|| serde::de::Error::custom("nothing was parsed"))
}

/// They are found ahead of parsing so that a type can borrow from them as from any other text.
fn embedded(json: &str) -> Embedded {
    let (mut found, mut end) = (Embedded::new(), 0);
    while let Some(distance) = json.get(end..).and_then(|rest| rest.find('"')) {
        let start = end + distance;
        end = trusted_string_end(json.as_bytes(), start);
        let text = unquote(json.get(start..end).unwrap_or_default());
        if text.trim_ascii_start().starts_with(['[', '{']) && Reader::check(&text).is_ok() {
            found.insert(start, text.into_owned());
        }
    }
    found
}
