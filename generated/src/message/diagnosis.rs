//! The slow path: works out the code, id and path of a message that was refused.

use super::frame::{self, Head, Payload};
use super::{BrokenMessage, DecodeError, Role, RpcError, rules};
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
    let broken = || BrokenMessage::of(text.as_bytes());
    let in_envelope = |fault| {
        let BrokenMessage { id, role, .. } = broken();
        invalid(fault).in_message(id, role != Role::Response)
    };
    match Reader::check(text) {
        Err(fault) if fault.problem == Problem::TooDeep => return in_envelope(fault),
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
    match envelope {
        Ok(()) => {
            DecodeError::from_fault(text, fault, code).in_message(broken().id, needs_response)
        }
        // That may be a batch.
        Err(_) if matches!(fault.problem, Problem::TooLarge(_)) => in_envelope(fault),
        Err(fault) => in_envelope(fault),
    }
}
