use serde::{Serialize, Serializer, ser};

use crate::bridge::CallId;
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::results::ResultLine;
use crate::json::JsonObject;
use crate::message::{Decoder, McpRequest, McpResponse, RpcError};

/// A server's result in its 2026-07-28 form, still as text.
///
/// It serialises as that result, so a gateway passes it to
/// [`ServerSession::respond`](crate::bridge::ServerSession::respond) as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    method: String,
    response: String,
    decoder: Decoder,
}

impl Reply {
    pub(super) fn new(method: impl Into<String>, response: impl Into<String>) -> Self {
        Self {
            method: method.into(),
            response: response.into(),
            decoder: Decoder::UNLIMITED,
        }
    }

    /// What a server has sent is parsed within the session's heap limit.
    pub(super) fn within(self, decoder: &Decoder) -> Self {
        let decoder = decoder.of_any_size();
        Self { decoder, ..self }
    }

    pub(super) fn decoder(&self) -> &Decoder {
        &self.decoder
    }

    /// A result that the session gives in the server's name.
    pub(super) fn of(
        method: &str,
        call: CallId,
        result: &impl Serialize,
    ) -> Result<Self, RpcError> {
        let id = OurId::of_call(call).on_wire();
        let (_, line) = ResultLine::write(&id, result)?.finish();
        Ok(Self::new(method, line))
    }

    /// The method of the request.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The result of the request `R`, which may be an extension's or your own.
    ///
    /// # Errors
    ///
    /// If this answers another method, or is not a result that `R` allows, with the member's path.
    /// Also if it passes the heap limit of the session's [`decoder`](crate::bridge::Limits::decoder).
    pub fn parse<R: McpRequest>(&self) -> Result<R::Result, RpcError> {
        if self.method != R::METHOD {
            let (found, expected) = (&self.method, R::METHOD);
            return Err(internal(format!(
                "this answers `{found}`, not `{expected}`"
            )));
        }
        R::parse_response_with(&self.decoder, &self.response)?.into_result()
    }

    /// The whole response, for another way to read it. It is not for forwarding: it has
    /// this connection's id, and the line breaks that the server put in it.
    pub fn as_json(&self) -> &str {
        &self.response
    }
}

impl Serialize for Reply {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let response = Decoder::UNLIMITED.decode::<McpResponse<JsonObject>>(&self.response);
        let result = response
            .map_err(RpcError::from)
            .and_then(McpResponse::into_result);
        result.map_err(ser::Error::custom)?.serialize(serializer)
    }
}
