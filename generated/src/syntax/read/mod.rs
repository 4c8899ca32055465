//! The one reading path: a cursor over JSON text that the generated `Read` impls drive.
//!
//! serde's data model cannot look ahead for a late tag, keep a number's digits or bound the depth
//! of a raw value, so `Deserialize` only fetches the text and then comes here.

mod choice;
mod fault;
mod heap;
mod number;
mod object;
mod pointer;
mod reader;
pub(crate) mod scan;
mod spelling;
mod text;
mod tolerances;
mod values;

pub(crate) use super::{Layout, key};
pub(crate) use choice::{Choice, Clue};
pub(crate) use fault::{Fault, Problem, Rule, Step, Stop, describe_value, excerpt};
pub(crate) use heap::{Heap, INDEXED_MEMBER};
pub(crate) use number::{Decimal, whole};
pub(crate) use object::{Members, Object};
pub(crate) use pointer::{located, pointer_at, push_segment};
pub(crate) use reader::{MAX_DEPTH, Mark, Reader};
pub(crate) use spelling::{is_respelling, respelling_hint};
pub(crate) use text::{compact, mend_surrogates, unquote};

/// What a type is to the conversation, which decides how a refusal of it is explained.
#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    Value,
    /// A whole message, whose reader may owe an answer.
    Message,
    /// A whole message, whose reader never answers.
    Unanswered,
}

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

    fn framing() -> Framing
    where
        Self: Sized,
    {
        Framing::Value
    }
}
