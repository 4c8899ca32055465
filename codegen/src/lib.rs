//! Turns the MCP JSON schemas into the source of `mcp-wire`. It does no I/O.
//!
//! Four stages, each of which uses only those before it: `input`, `normalise`, `model` (typify)
//! and `emit` (quote, syn, prettyplease). `diff` compares two models.

mod diff;
mod emit;
mod error;
mod input;
mod model;
mod normalise;

use std::collections::BTreeMap;

pub use emit::{HEADER, PASSAGES};
pub use error::Error;

use error::Place;
use input::config::Config;
use input::document::Document;
use input::extension::{self, ExtensionEntry, Tables};
use input::files::{NAMING, READING, REVISIONS};
use input::{corrected, corrected_like, keywords};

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
    let revisions = models(inputs, &config)?;
    config.check_all_used()?;
    let entries = extension::entries(inputs)?;
    let extensions = entries.iter().map(|entry| extended(inputs, &config, entry));
    let extensions = extensions.collect::<Result<Vec<_>, _>>()?;
    let methods = model::methods(&revisions, &extensions, &config)?;
    let lints = model::lints(&revisions, &extensions, &config.lints)?;
    emit::all(&revisions, &extensions, &methods, &lints)
}

/// `text`, which is that of one of the [`PASSAGES`], with its list of features written anew.
///
/// # Errors
///
/// If a table cannot be read, or the comments that mark the passage are missing.
pub fn with_passage(inputs: &Files, path: &str, text: &str) -> Result<String, Error> {
    let (config, extensions) = (Config::parse(inputs)?, extension::entries(inputs)?);
    emit::fill_passage(path, text, &config.revisions, &extensions)
}

/// One side of a [`diff`].
#[derive(Clone, Copy)]
pub enum Schema<'a> {
    /// The name of one in `revisions.toml`.
    Revision(&'a str),
    /// It is read with the errata and the tables of the other side.
    File {
        /// Names it in the report and in errors.
        path: &'a str,
        /// Its content.
        text: &'a str,
    },
}

/// What differs from `a` to `b` and what a conversion does about it, as Markdown. If one is a file,
/// it also marks what would break the API of the other.
///
/// # Errors
///
/// If neither is a revision, or one cannot be honoured.
pub fn diff(inputs: &Files, a: Schema<'_>, b: Schema<'_>) -> Result<String, Error> {
    let config = Config::parse(inputs)?;
    let revisions = models(inputs, &config)?;
    let listed = |name: &str| {
        let mut all = config.revisions.iter().zip(&revisions);
        let names = Vec::from_iter(config.revisions.iter().map(|entry| &*entry.name));
        let reason = || format!("there is no revision {name}, only {}", names.join(", "));
        all.find(|(entry, _)| entry.name == name)
            .ok_or_else(|| Place::root(REVISIONS).error(reason()))
    };
    let with_file = |name, path, text| {
        let (entry, revision) = listed(name)?;
        let mut file = model(corrected_like(path, text, &config, entry)?, &config, name)?;
        file.names = revision.names.clone();
        Ok::<_, Error>((revision, file))
    };
    match (a, b) {
        (Schema::Revision(a), Schema::Revision(b)) => {
            Ok(diff::report(listed(a)?.1, listed(b)?.1, [a, b], false))
        }
        (Schema::Revision(name), Schema::File { path, text }) => {
            let (revision, file) = with_file(name, path, text)?;
            Ok(diff::report(revision, &file, [name, path], true))
        }
        (Schema::File { path, text }, Schema::Revision(name)) => {
            let (revision, file) = with_file(name, path, text)?;
            Ok(diff::report(&file, revision, [path, name], true))
        }
        (Schema::File { path, .. }, Schema::File { .. }) => Place::outside(path)
            .fail("a file is compared with a revision, whose tables it is read with"),
    }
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

fn models(inputs: &Files, config: &Config) -> Result<Vec<model::Revision>, Error> {
    let entries = config.revisions.iter();
    let revisions = entries.map(|it| model(corrected(inputs, config, it)?, config, &it.name));
    let mut revisions = revisions.collect::<Result<Vec<_>, _>>()?;
    model::trace_names(&mut revisions, config)?;
    Ok(revisions)
}

fn model(document: Document, config: &Config, name: &str) -> Result<model::Revision, Error> {
    stages(&document, config, name).map_err(|error| {
        let (file, json) = (document.place.clone(), document.into_json());
        error.within(&file, |pointer| json.pointer(pointer).is_some())
    })
}

fn stages(document: &Document, config: &Config, name: &str) -> Result<model::Revision, Error> {
    keywords::check(document)?;
    let flat = normalise::normalise(document, config, name)?;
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
        let mut flat = normalise::normalise(&document, config, &entry.base)?;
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
