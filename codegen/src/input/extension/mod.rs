//! An extension as input: its entry, its own tables, and its schema joined to that of its base.

mod copies;
mod entry;
mod open;
mod references;
mod tables;

pub use entry::{AddedMember, AddedResult, ExtensionEntry, entries};
pub use tables::Tables;

use super::config::Config;
use super::document::Document;
use super::{corrected, errata};
use crate::{Error, Files};

/// The base's corrected schema with the extension's definitions in it.
pub fn joined(inputs: &Files, config: &Config, entry: &ExtensionEntry) -> Result<Document, Error> {
    let revision = entry.base_in(config)?;
    let base = corrected(inputs, config, revision)?;
    let mut own = Document::parse(inputs, &entry.file("schema.json"))?;
    // An extension's schema stands two folders down.
    let core = format!("../../{}{}", revision.schema, base.reference(""));

    let nested = references::take_nested(&mut own);
    copies::refer_to_core(&mut own, &base, &core, entry)?;
    copies::refer_to_own(&mut own);
    references::lift_nested(&mut own, nested)?;
    errata::apply_all(&mut own, inputs, &entry.file(super::files::ERRATA))?;
    open::open(&mut own);
    references::resolve(&mut own, &base, &core)?;
    base.joined_by(own)
}
