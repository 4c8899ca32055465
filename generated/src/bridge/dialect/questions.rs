//! A legacy server's own requests, which 2026-07-28 puts inside a result, and their answers.

use super::{CONVERTER, Dialect, Outcome, READ_AS};
use crate::convert::Convertible;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

impl Dialect {
    pub fn question_up(self, envelope: &Envelope<'_>) -> Outcome<InputRequest> {
        let Some(CreateMessageRequest::METHOD | ElicitRequest::METHOD | ListRootsRequest::METHOD) =
            envelope.method()
        else {
            return Err(RpcError::method_not_found());
        };
        self.up(envelope)?.pick(|message| match message {
            ServerMessage::Request(message) => Some(message.request),
            _ => None,
        })
    }
}

/// The URL elicitations in a -32042.
pub fn visits_up(error: &RpcError) -> Option<Vec<InputRequest>> {
    let data = error.data.as_ref();
    let data = data.filter(|_| error.code == RpcError::URL_ELICITATION_REQUIRED)?;
    let visits = data.get("elicitations")?;
    let visits: Vec<old::ElicitRequestUrlParams> =
        Decoder::UNLIMITED.decode(visits.as_json()).ok()?;
    let up = |visit: old::ElicitRequestUrlParams| {
        let request: ElicitRequest = old::ElicitRequest::new(visit).convert().ok()?.value;
        Some(request.into())
    };
    visits.into_iter().map(up).collect()
}

/// `line` is a whole response to a question with this `method`.
pub fn answer_up(line: &str, method: &str) -> Result<InputResponse, RpcError> {
    fn read<R>(line: &str) -> Result<InputResponse, RpcError>
    where
        R: McpRequest<Result: Into<InputResponse>> + Convertible,
    {
        let response = CONVERTER.decode_response::<R>(line, READ_AS)?.value;
        Ok(response.into_result()?.into())
    }

    match method {
        CreateMessageRequest::METHOD => read::<CreateMessageRequest>(line),
        ElicitRequest::METHOD => read::<ElicitRequest>(line),
        ListRootsRequest::METHOD => read::<ListRootsRequest>(line),
        _ => Err(RpcError::method_not_found()),
    }
}
