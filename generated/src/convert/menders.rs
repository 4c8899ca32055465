//! A revision's typed readers, for a line that is not clean.
//!
//! They are most of its code. So they stand apart from its tables, and a program that only writes
//! in a revision does not link them.

use super::tables::Sender;
use crate::message::{
    Decode, DecodeError, Decoder, ProtocolVersion, ResultMessage, RpcError, read_response,
};
use crate::syntax::read::{Framing, Read};
use crate::syntax::write::{self, View, Write};

/// Reads a line and writes it back, which mends all that reading tolerates.
pub type Mend = fn(&Decoder, &str) -> Result<String, DecodeError>;

/// The menders of the revisions that a converter can read.
pub type FindMenders = fn(&ProtocolVersion) -> Option<&'static Menders>;

/// A revision's `MENDERS` lists all. A legacy one's `CLIENT_MENDERS` has only what a client sends.
pub struct Menders {
    pub messages: &'static [(Sender, Mend)],
    /// By the method that the response answers.
    pub answers: &'static [(&'static str, Mend)],
    pub custom_answer: Mend,
}

impl Menders {
    pub fn side(&self, sender: Sender) -> Option<Mend> {
        let known = self.messages.iter().find(|(it, _)| *it == sender);
        known.map(|(_, mend)| *mend)
    }

    pub fn answer(&self, method: &str) -> Mend {
        let known = self.answers.iter().find(|(it, _)| *it == method);
        known.map_or(self.custom_answer, |(_, mend)| *mend)
    }
}

pub fn message<T: Decode + Write>(decoder: &Decoder, line: &str) -> Result<String, DecodeError> {
    let mut message = T::blank();
    decoder.fill(&mut message, line, T::framing())?;
    rewritten(message.json_view())
}

pub fn response<T: Decode + Write>(decoder: &Decoder, line: &str) -> Result<String, DecodeError> {
    any_response(decoder, line, &mut T::blank())
}

/// All results share this, so that each costs a program little code.
#[inline(never)]
fn any_response(
    decoder: &Decoder,
    line: &str,
    result: &mut dyn AnyResult,
) -> Result<String, DecodeError> {
    let (mut id, mut extra) = (Read::blank(), Read::blank());
    let error = decoder.run(line, Framing::Unanswered, |reader| {
        read_response(reader, &mut id, result.to_fill(), &mut extra)
    })?;
    let result = result.view();
    match error {
        Some(error) => rewritten(error.json_view()),
        None => rewritten(ResultMessage { id, result, extra }.json_view()),
    }
}

trait AnyResult {
    fn to_fill(&mut self) -> &mut dyn Read;
    fn view(&self) -> View<'_>;
}

impl<T: Read + Write> AnyResult for T {
    fn to_fill(&mut self) -> &mut dyn Read {
        self
    }

    fn view(&self) -> View<'_> {
        self.json_view()
    }
}

fn rewritten(message: View<'_>) -> Result<String, DecodeError> {
    write::json_of(message).map_err(|fault| {
        let reason = fault.cause.to_string();
        DecodeError::new(RpcError::INTERNAL_ERROR, fault.path, &reason)
    })
}
