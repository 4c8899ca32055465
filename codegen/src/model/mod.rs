//! The third stage: typify, lowering, union rules and names give the model that the emitters see.
//! It uses `input` and `normalise`.

mod blanks;
mod dispatch;
mod lower;
mod names;
mod types;
mod typify_input;

pub use types::*;

pub use crate::normalise::{Sender, Side};

use crate::Error;
use crate::input::config::Config;
use crate::normalise::Flat;

pub fn build(flat: &Flat, config: &Config, name: &str) -> Result<Revision, Error> {
    let mut revision = lower::lower(flat, config, name)?;
    dispatch::add_rules(&mut revision, config)?;
    blanks::settle(&mut revision)?;
    names::check(&revision)?;
    Ok(revision)
}
