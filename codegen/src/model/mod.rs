//! The third stage: typify, lowering, union rules and names give the model that the emitters see.
//! It uses `input` and `normalise`.

mod blanks;
mod dispatch;
mod extension;
mod facts;
mod flattened;
mod helpers;
mod lints;
mod lower;
mod meanings;
mod methods;
mod names;
mod renames;
mod rounds;
mod tolerances;
mod types;
mod typify_input;

pub use extension::{Extension, Member, Outcome};
pub use facts::{error_codes, meta_keys};
pub use helpers::Helper;
pub use lints::{LintedMember, lints};
pub use meanings::{Handling, Meaning, Meanings, Template};
pub use methods::{Method, Respelling, capabilities_of, fields_along, methods};
pub use renames::{MemberName, Names, trace_names};
pub use rounds::{Rounds, rounds};
pub use types::*;

pub use crate::input::methods::{Capability, Mirror};
pub use crate::normalise::{Sender, Side};

use crate::Error;
use crate::error::Place;
use crate::input::config::Config;
use crate::input::extension::ExtensionEntry;
use crate::normalise::Flat;

pub fn build(flat: &Flat, config: &Config, name: &str) -> Result<Revision, Error> {
    let mut revision = complete(lower::lower(flat, config, name)?, config)?;
    revision.meanings = meanings::find(&revision, config)?;
    Ok(revision)
}

/// The base with the extension whose definitions stand at `own`.
pub fn build_extension(
    flat: &Flat,
    config: &Config,
    entry: &ExtensionEntry,
    own: &Place,
) -> Result<Revision, Error> {
    let mut revision = lower::lower(flat, config, &entry.base)?;
    revision.extension = Some(extension::describe(&revision, own, entry)?);
    let mut revision = complete(revision, config)?;
    // Whole messages are the base's.
    revision.sides.clear();
    Ok(revision)
}

fn complete(mut revision: Revision, config: &Config) -> Result<Revision, Error> {
    flattened::check(&revision)?;
    dispatch::add_rules(&mut revision, config)?;
    tolerances::add(&mut revision, &config.reading);
    blanks::settle(&mut revision)?;
    names::check(&revision)?;
    revision.helpers = helpers::fitting(&revision, config);
    Ok(revision)
}
