//! A legacy server's own requests, which 2026-07-28 puts inside a result, and their answers.

use super::{CONVERTER, Dialect, Outcome, READ_AS, lines};
use crate::convert::Convertible;
use crate::convert::tables::Sender;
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
pub fn visits_up(error: &RpcError, decoder: &Decoder) -> Option<Vec<InputRequest>> {
    let data = error.data.as_ref();
    let data = data.filter(|_| error.code == RpcError::URL_ELICITATION_REQUIRED)?;
    let visits = data.get("elicitations")?;
    let visits: Vec<old::ElicitRequestUrlParams> = decoder.decode(visits.as_json()).ok()?;
    let up = |visit: old::ElicitRequestUrlParams| {
        let request: ElicitRequest = old::ElicitRequest::new(visit).convert().ok()?.value;
        Some(request.into())
    };
    visits.into_iter().map(up).collect()
}

/// `response` answers a question with this `method`.
pub fn answer_up(response: &Envelope<'_>, method: &str) -> Result<InputResponse, RpcError> {
    fn read<R>(response: &Envelope<'_>) -> Result<InputResponse, RpcError>
    where
        R: McpRequest<Result: Into<InputResponse>> + Convertible,
    {
        let lines = lines(Sender::Client, CONVERTER, response.decoder());
        let response = lines.decode_response::<R>(response.as_json(), READ_AS)?;
        Ok(response.value.into_result()?.into())
    }

    match method {
        CreateMessageRequest::METHOD => read::<CreateMessageRequest>(response),
        ElicitRequest::METHOD => read::<ElicitRequest>(response),
        ListRootsRequest::METHOD => read::<ListRootsRequest>(response),
        _ => Err(RpcError::method_not_found()),
    }
}
