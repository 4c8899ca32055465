//! Turns the MCP JSON schemas into the source of `mcp-wire`. It does no I/O.
//!
//! Four stages, each of which uses only those before it: `input`, `normalise`, `model` (typify)
//! and `emit` (quote, syn, prettyplease).

mod emit;
mod error;
mod input;
mod model;
mod normalise;

use std::collections::BTreeMap;

pub use emit::HEADER;
pub use error::Error;

use input::config::{Config, RevisionEntry};
use input::document::Document;
use input::extension::{self, ExtensionEntry, Tables};
use input::files::{NAMING, READING};
use input::{corrected, keywords};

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
    let entries = extension::entries(inputs)?;
    let extensions = entries.iter().map(|entry| extended(inputs, &config, entry));
    let extensions = extensions.collect::<Result<Vec<_>, _>>()?;
    let methods = model::methods(&revisions, &extensions, &config.methods)?;
    let lints = model::lints(&revisions, &config.lints)?;
    emit::all(&revisions, &extensions, &methods, &lints)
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

/// An extension's schema as the generator takes it.
pub struct JoinedSchema {
    /// Its base's corrected schema, with the extension's definitions in it.
    pub schema: serde_json::Value,
    /// The names of those.
    pub own: Vec<String>,
}

/// Each extension's schema, by the extension's name.
///
/// # Errors
///
/// If a schema is not JSON, or a reference, an erratum or an entry is stale.
pub fn joined_schemas(inputs: &Files) -> Result<BTreeMap<String, JoinedSchema>, Error> {
    let config = Config::parse(inputs)?;
    let schemas = extension::entries(inputs)?.into_iter().map(|entry| {
        let document = extension::joined(inputs, &config, &entry)?;
        let names = input::document::entries(&document.definitions).into_iter();
        let own = names
            .map(|(name, _)| name.clone())
            .filter(|name| document.is_added(name))
            .collect();
        let schema = document.into_json();
        Ok((entry.name, JoinedSchema { schema, own }))
    });
    schemas.collect()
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
    model::build(&flat, config, name)
}

/// The model of an extension's base with the extension in it.
fn extended(
    inputs: &Files,
    config: &Config,
    entry: &ExtensionEntry,
) -> Result<model::Revision, Error> {
    let document = extension::joined(inputs, config, entry)?;
    let stages = || {
        let tables = Tables::of(inputs, entry, &|name| document.is_added(name))?;
        let (config, own) = (&tables.config, document.own_place());
        keywords::check(&document)?;
        let mut flat = normalise::normalise(&document, config)?;
        normalise::extend(&mut flat, own, entry, &config.naming)?;
        let revision = model::build_extension(&flat, config, entry, own)?;
        tables.check_all_used().map(|()| revision)
    };
    stages().map_err(|error| {
        let text = inputs.get(&entry.file("schema.json"));
        let json = text.and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
        let exists = |pointer: &str| json.iter().all(|json| json.pointer(pointer).is_some());
        // The project's tables have passed with the base alone, so a fault is in the extension's.
        (error.within(document.own_place(), exists))
            .redirected(NAMING, &entry.file(NAMING))
            .redirected(READING, &entry.file(READING))
    })
}
