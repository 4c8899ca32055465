//! The slow path: works out the code, id and path of a message that was refused.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::frame::{self, Head, Payload};
use super::{Decode, DecodeError, RequestId, RpcError, rules};
use crate::syntax::read::{Fault, Framing, Problem, Reader, Step};

struct Skip;

impl Payload<'_> for Skip {
    fn params(&mut self, _: &str, reader: &mut Reader<'_>) -> Step {
        reader.skip().map(drop)
    }

    fn result(&mut self, reader: &mut Reader<'_>) -> Step {
        reader.skip().map(drop)
    }
}

#[cold]
pub fn explain(text: &str, fault: Fault, framing: Framing) -> DecodeError {
    match framing {
        // The rest of an overlong batch is not worth a look.
        _ if fault.problem == rules::LONG_BATCH => {
            DecodeError::from_fault(text, fault, RpcError::INVALID_REQUEST)
        }
        _ if fault.problem == rules::EMPTY_BATCH => DecodeError::in_value(text, fault),
        Framing::Value => DecodeError::in_value(text, fault),
        Framing::Message | Framing::Unanswered => in_message(text, fault).framed(framing),
    }
}

/// Broken JSON outranks a broken envelope, which outranks `fault`, wherever each one stands.
fn in_message(text: &str, fault: Fault) -> DecodeError {
    let invalid = |fault| DecodeError::from_fault(text, fault, RpcError::INVALID_REQUEST);
    match Reader::check(text) {
        Err(fault) if fault.problem == Problem::TooDeep => {
            return Remains::of_deep(text).attach(invalid(fault));
        }
        Err(fault) => return invalid(fault),
        Ok(()) => {}
    }
    let (mut code, mut needs_response) = (RpcError::INVALID_PARAMS, false);
    let envelope = Reader::run(text, |reader| {
        match frame::read(reader, &mut Skip)?.head {
            Head::Request(..) => needs_response = true,
            Head::Notification(_) => {}
            Head::Result(_) | Head::Error(..) => code = RpcError::INTERNAL_ERROR,
        }
        Ok(())
    });
    let remains = Remains::of(text);
    match envelope {
        Ok(()) => {
            DecodeError::from_fault(text, fault, code).in_message(remains.id(), needs_response)
        }
        Err(fault) => remains.attach(invalid(fault)),
    }
}

/// What can still be told of a message whose envelope is not to be trusted.
#[derive(Default)]
struct Remains {
    ids: Vec<Option<RequestId>>,
    has_method: bool,
    has_outcome: bool,
}

impl Remains {
    fn of(text: &str) -> Self {
        let mut remains = Self::default();
        let _ = Reader::run(text, |reader| {
            reader.members(|reader, key| {
                let span = reader.skip()?;
                remains.note(&key, reader.since(span.start));
                Ok(())
            })
        });
        remains
    }

    /// serde_json skips raw values without recursion or a depth limit.
    fn of_deep(text: &str) -> Self {
        let mut remains = Self::default();
        let text = text.trim_start_matches('\u{feff}');
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
        for (key, value) in members {
            remains.note(&key, value.get());
        }
        remains
    }

    fn note(&mut self, key: &str, json: &str) {
        match key {
            "id" if self.ids.len() < 2 => self.ids.push(RequestId::from_json(json).ok()),
            "method" => self.has_method |= json != "null",
            "result" | "error" => self.has_outcome = true,
            _ => {}
        }
    }

    fn id(&self) -> Option<RequestId> {
        match self.ids.as_slice() {
            [only] => only.clone(),
            _ => None,
        }
    }

    fn attach(&self, error: DecodeError) -> DecodeError {
        error.in_message(self.id(), self.has_method || !self.has_outcome)
    }
}
