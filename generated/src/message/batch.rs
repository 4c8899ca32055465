use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::diagnosis::explain;
use super::{Decode, DecodeError, Decoder, decode_part, rules};
use crate::json::split;
use crate::syntax::read::{Fault, Framing, Problem, Read, Reader, Step};
use crate::syntax::write;

/// One message or a JSON-RPC batch of at most 100,000, which only 2025-03-26 allows.
///
/// ```
/// use mcp_wire::v2025_03_26::*;
///
/// let text = r#"[{"jsonrpc":"2.0","id":1,"method":"ping"},{"id":2}]"#;
/// let messages = text.parse::<ClientMessages>()?.into_vec();
/// assert!(messages[0].is_ok());
/// assert_eq!(messages[1].as_ref().unwrap_err().request_id(), Some(&2.into()));
/// # Ok::<(), DecodeError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Messages<M> {
    /// A message on its own.
    Single(M),
    /// A batch, in which a bad element does not lose the others. An error's path starts at its
    /// element. A batch that is empty or holds an error cannot be written.
    Batch(Vec<Result<M, DecodeError>>),
}

impl<M> Messages<M> {
    /// The messages, whether one or many.
    pub fn into_vec(self) -> Vec<Result<M, DecodeError>> {
        match self {
            Self::Single(message) => vec![Ok(message)],
            Self::Batch(messages) => messages,
        }
    }
}

impl<M: Decode> Messages<M> {
    /// Reads UTF-8 bytes.
    ///
    /// # Errors
    ///
    /// If they are not JSON, are an empty or overlong batch, or are a single bad message.
    pub fn from_slice(bytes: &[u8]) -> Result<Self, DecodeError> {
        Decoder::new().decode_slice(bytes)
    }
}

/// The text of each message in the batch `json`, which starts at its bracket. One that nests too
/// deep costs no other its answer.
pub fn split_batch(json: &str) -> Result<impl Iterator<Item = &str>, DecodeError> {
    let elements = split::elements(json).map(str::trim_ascii);
    let elements = elements.filter(|element| !element.is_empty());
    let at_start = |problem| Fault { at: 0, problem };
    let count = elements.clone().take(rules::MAX_BATCH + 1).count();
    let fault = match Reader::check(json) {
        _ if count > rules::MAX_BATCH => at_start(rules::LONG_BATCH),
        Err(fault) if fault.problem != Problem::TooDeep || count == 0 => fault,
        _ if count == 0 => at_start(rules::EMPTY_BATCH),
        _ => return Ok(elements),
    };
    Err(explain(json, fault, Framing::Message))
}

/// Collects into a batch.
impl<M> FromIterator<M> for Messages<M> {
    fn from_iter<I: IntoIterator<Item = M>>(messages: I) -> Self {
        Self::Batch(messages.into_iter().map(Ok).collect())
    }
}

impl<M: Read> Read for Messages<M> {
    fn blank() -> Self {
        Self::Batch(Vec::new())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        if reader.peek() != b'[' {
            *self = Self::Single(reader.value()?);
            return Ok(());
        }
        let (start, mut messages) = (reader.offset(), Vec::new());
        reader.enter(b'[')?;
        while reader.has_item(b']', messages.is_empty())? {
            if messages.len() == rules::MAX_BATCH {
                return reader.fail_at(start, rules::LONG_BATCH);
            }
            let span = reader.skip()?;
            reader.make_room(&mut messages)?;
            let message = decode_part(reader.since(span.start), &mut reader.heap);
            reader.take_heap(message.as_ref().err().map_or(0, DecodeError::heap))?;
            messages.push(message);
        }
        if messages.is_empty() {
            return reader.fail_at(start, rules::EMPTY_BATCH);
        }
        *self = Self::Batch(messages);
        Ok(())
    }

    fn framing() -> Framing {
        Framing::Message
    }
}

impl<M: Decode> FromStr for Messages<M> {
    type Err = DecodeError;

    fn from_str(text: &str) -> Result<Self, DecodeError> {
        Self::from_json(text)
    }
}

impl<'de, M: Decode> Deserialize<'de> for Messages<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}

impl<M: Serialize> Serialize for Messages<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Single(message) => message.serialize(serializer),
            Self::Batch(batch) if batch.is_empty() => Err(ser::Error::custom("the batch is empty")),
            Self::Batch(batch) => {
                let messages: Result<Vec<&M>, _> = batch.iter().map(Result::as_ref).collect();
                messages.map_err(ser::Error::custom)?.serialize(serializer)
            }
        }
    }
}

impl<M: Serialize> fmt::Display for Messages<M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::display(write::to_json(self), None, formatter)
    }
}
