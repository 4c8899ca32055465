//! The one reading path: a cursor over JSON text that the generated `Read` impls drive.
//!
//! serde's data model cannot look ahead for a late tag, keep a number's digits or bound the depth
//! of a raw value, so `Deserialize` only fetches the text (see `bridge`) and then comes here.

mod bridge;
mod choice;
mod fault;
mod number;
mod object;
mod pointer;
mod reader;
pub(crate) mod scan;
mod text;
mod values;

pub(crate) use bridge::{RAW_MARKER, deserialize};
pub(crate) use choice::{Choice, Clue};
pub(crate) use fault::{Fault, Problem, Step, Stop, excerpt};
pub(crate) use number::{Decimal, whole};
pub(crate) use object::{Layout, Object};
pub(crate) use pointer::{pointer_at, push_segment};
pub(crate) use reader::{MAX_DEPTH, Mark, Reader};
pub(crate) use text::{compact, mend_surrogates, unquote};

use crate::DecodeError;

/// A type that is filled in place from JSON text, which spares moving large structs.
pub trait Read {
    /// The value before anything is read. It allocates nothing and holds the reading defaults.
    fn blank() -> Self
    where
        Self: Sized;

    /// Fills a blank value from the JSON value under the cursor.
    fn read(&mut self, reader: &mut Reader<'_>) -> Step;

    /// Whether the blank value stands for an absent member.
    fn may_be_absent(&self) -> bool {
        false
    }

    /// Explains why `text` was refused as this type.
    fn explain(text: &str, fault: Fault) -> DecodeError
    where
        Self: Sized,
    {
        DecodeError::in_value(text, fault)
    }
}
