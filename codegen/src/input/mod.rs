//! The first stage: files in, checked and corrected documents out.
//! It uses no other stage.

pub mod config;
pub mod conversions;
pub mod document;
mod duplicates;
mod errata;
pub mod extension;
pub mod files;
pub mod helpers;
pub mod keywords;
pub mod methods;
pub mod renames;
mod table;

use config::{Config, RevisionEntry};
use document::Document;

use crate::error::Place;
use crate::{Error, Files};

/// A schema from elsewhere, with those errata of the revision `like` that fit it.
pub fn corrected_like(
    path: &str,
    text: &str,
    config: &Config,
    like: &RevisionEntry,
) -> Result<Document, Error> {
    let mut document = Document::from_text(files::unmarked(text), Place::outside(path))?;
    let lineage = config.lineage(&like.name);
    for erratum in config.errata.iter().filter(|it| it.is_for_any(&lineage)) {
        erratum.apply_if_it_fits(&mut document);
    }
    Ok(document)
}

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
        &config.lineage(&entry.name),
    )?;
    Ok(document)
}
