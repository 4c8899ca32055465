//! A revision's typed readers, for a line that is not clean.
//!
//! They are most of its code. So they stand apart from its tables, and a program that only writes
//! in a revision does not link them.

use super::tables::Sender;
use crate::message::{Decode, DecodeError, Decoder, McpResponse, ProtocolVersion, RpcError};
use crate::syntax::write::{self, View, Write};

/// Reads a line and writes it back, which mends all that reading tolerates.
pub type Mend = fn(&Decoder, &str) -> Result<String, DecodeError>;

/// The menders of the revisions that a converter can read.
pub type FindMenders = fn(&ProtocolVersion) -> Option<&'static Menders>;

pub struct Menders {
    pub client: Mend,
    pub server: Mend,
    /// By the method that the response answers.
    pub answers: &'static [(&'static str, Mend)],
    pub custom_answer: Mend,
}

impl Menders {
    pub fn side(&self, sender: Sender) -> Mend {
        match sender {
            Sender::Client => self.client,
            Sender::Server => self.server,
        }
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

pub const fn response<T: Decode + Write>() -> Mend {
    message::<McpResponse<T>>
}

fn rewritten(message: View<'_>) -> Result<String, DecodeError> {
    write::json_of(message).map_err(|fault| {
        let reason = fault.cause.to_string();
        DecodeError::new(RpcError::INTERNAL_ERROR, fault.path, &reason)
    })
}
