//! The files under `schema/`, as text.

use serde::de::DeserializeOwned;

use crate::error::Place;
use crate::{Error, Files};

pub const REVISIONS: &str = "revisions.toml";
pub const EXTENSIONS: &str = "extensions.toml";
pub const ERRATA: &str = "errata.toml";
pub const LINTS: &str = "lints.toml";
pub const METHODS: &str = "methods.toml";
pub const NAMING: &str = "naming.toml";
pub const READING: &str = "reading.toml";
pub const CONVERSIONS: &str = "conversions.toml";
pub const HELPERS: &str = "helpers.toml";

/// `text` less the byte order mark that some editors add.
pub fn unmarked(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

pub fn text<'a>(inputs: &'a Files, file: &str) -> Result<&'a str, Error> {
    match inputs.get(file) {
        Some(text) => Ok(unmarked(text)),
        None => Place::root(file).fail("the file is missing"),
    }
}

pub fn table<T: DeserializeOwned>(inputs: &Files, file: &str) -> Result<T, Error> {
    // A multi-line string would keep its CRLF.
    let text = text(inputs, file)?.replace("\r\n", "\n");
    toml::from_str(&text).map_err(|cause| Place::root(file).error(cause.to_string()))
}

/// A table that a small set of schemas can do without.
pub fn optional_table<T: DeserializeOwned + Default>(
    inputs: &Files,
    file: &str,
) -> Result<T, Error> {
    match inputs.contains_key(file) {
        true => table(inputs, file),
        false => Ok(T::default()),
    }
}
