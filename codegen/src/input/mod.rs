//! The first stage: files in, checked and corrected documents out.
//! It uses no other stage.

pub mod config;
pub mod conversions;
pub mod document;
mod duplicates;
mod errata;
pub mod extension;
pub mod files;
pub mod keywords;
pub mod methods;
mod table;

use config::{Config, RevisionEntry};
use document::Document;

use crate::{Error, Files};

/// A revision's schema with its errata applied.
pub fn corrected(
    inputs: &Files,
    config: &Config,
    entry: &RevisionEntry,
) -> Result<Document, Error> {
    let mut document = Document::parse(inputs, &entry.schema)?;
    errata::apply(
        &mut document,
        &config.errata,
        &entry.name,
        entry.errata_from.as_ref(),
    )?;
    Ok(document)
}
