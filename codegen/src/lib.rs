//! Turns the MCP JSON schemas into the source of `mcp-wire`. It does no I/O.
//!
//! errata → keywords → normalise → lower (typify) → dispatch → blanks → names → emit (quote, syn, prettyplease)

mod blanks;
mod config;
mod dispatch;
mod docs;
mod document;
mod duplicates;
mod emit;
mod errata;
mod error;
mod keywords;
mod lower;
mod model;
mod names;
mod normalise;
mod table;
mod typify_input;

use std::collections::BTreeMap;

pub use emit::HEADER;
pub use error::Error;

use config::{Config, RevisionEntry};
use document::Document;

/// Text by path. Paths use `/` on every system.
pub type Files = BTreeMap<String, String>;

/// Generates every machine-owned file, by its path from the workspace's root.
///
/// `inputs` holds the files under `schema/`, by their path from there.
///
/// # Errors
///
/// The first thing in a schema or a table that cannot be honoured.
pub fn generate(inputs: &Files) -> Result<Files, Error> {
    let config = Config::parse(inputs)?;
    let revisions = config
        .revisions
        .iter()
        .map(|entry| model(inputs, &config, entry));
    let revisions = revisions.collect::<Result<Vec<_>, _>>()?;
    config.check_all_used()?;
    emit::all(&revisions)
}

/// Each revision's schema with its errata applied, by the revision's name.
///
/// # Errors
///
/// If a schema is not JSON or an erratum is stale.
pub fn corrected_schemas(inputs: &Files) -> Result<BTreeMap<String, serde_json::Value>, Error> {
    let config = Config::parse(inputs)?;
    let schemas = config.revisions.iter().map(|entry| {
        let document = corrected(inputs, &config, entry)?;
        Ok((entry.name.clone(), document.into_json()))
    });
    schemas.collect()
}

fn corrected(inputs: &Files, config: &Config, entry: &RevisionEntry) -> Result<Document, Error> {
    let mut document = Document::parse(inputs, &entry.schema)?;
    errata::apply(&mut document, &config.errata, entry)?;
    Ok(document)
}

fn model(inputs: &Files, config: &Config, entry: &RevisionEntry) -> Result<model::Revision, Error> {
    let document = corrected(inputs, config, entry)?;
    stages(&document, config, &entry.name).map_err(|error| {
        let (file, json) = (document.place.clone(), document.into_json());
        error.within(&file, |pointer| json.pointer(pointer).is_some())
    })
}

fn stages(document: &Document, config: &Config, name: &str) -> Result<model::Revision, Error> {
    keywords::check(document)?;
    let flat = normalise::normalise(document, config)?;
    let mut revision = lower::lower(&flat, config, name)?;
    dispatch::add_rules(&mut revision, config)?;
    blanks::settle(&mut revision)?;
    names::check(&revision)?;
    Ok(revision)
}
