//! The traits that tie payloads to messages.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DecodeError, Decoder, McpResponse, RequestId, ResultMessage, RpcError};
use crate::json::{JsonObject, split};
use crate::syntax::read::Read;
use crate::syntax::write::{self, View, Write};

/// Ties a request to its method and to the type of its result.
///
/// Implement it for an extension's method, with [`ExtensionRequest`](crate::ExtensionRequest) if
/// the type holds the params too:
///
/// ```
/// use mcp_wire::McpRequest;
/// use std::collections::HashMap;
///
/// struct CountRequest;
///
/// impl McpRequest for CountRequest {
///     const METHOD: &'static str = "com.example/count";
///     type Result = HashMap<String, u32>;
/// }
///
/// let response = CountRequest::parse_response(r#"{"jsonrpc":"2.0","id":1,"result":{"rows":3}}"#)?;
/// assert_eq!(response.into_result()?["rows"], 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait McpRequest {
    /// The method on the wire.
    const METHOD: &'static str;

    /// Every kind of result that the method allows. A type of your own must check `resultType`
    /// itself, if the method has more than one.
    type Result: Serialize + DeserializeOwned;

    /// Reads the whole response to this request.
    ///
    /// # Errors
    ///
    /// If `text` is no response, or its result is not one that this method allows. An error that
    /// the peer sent is not one of these: it is [`McpResponse::Error`].
    fn parse_response(text: &str) -> Result<McpResponse<Self::Result>, DecodeError> {
        Self::parse_response_with(&Decoder::new(), text)
    }

    /// [`Self::parse_response`] from bytes.
    ///
    /// # Errors
    ///
    /// If they are not UTF-8, or as for [`Self::parse_response`].
    fn parse_response_slice(bytes: &[u8]) -> Result<McpResponse<Self::Result>, DecodeError> {
        Self::parse_response(Decoder::new().text(bytes)?)
    }

    /// [`Self::parse_response`] with limits of your choice.
    ///
    /// # Errors
    ///
    /// As for [`Self::parse_response`].
    fn parse_response_with(
        decoder: &Decoder,
        text: &str,
    ) -> Result<McpResponse<Self::Result>, DecodeError> {
        let ResultMessage { id, result, extra } = match decoder.decode(text)? {
            McpResponse::<JsonObject>::Result(message) => message,
            McpResponse::Error(message) => return Ok(McpResponse::Error(message)),
        };
        let admitted = decoder.admit_items("/result", || split::members(&result.to_json()).count());
        let parsed = admitted.and_then(|()| {
            super::payload::parse_result(&result)
                .map_err(|it| it.with_code(RpcError::INTERNAL_ERROR))
        });
        match parsed {
            Ok(result) => Ok(McpResponse::Result(ResultMessage { id, result, extra })),
            Err(error) => Err(error.in_message(Some(id), false)),
        }
    }

    /// Types a response that was read before its id told which request it answers.
    ///
    /// This reads the result a second time. To read it once, get the id from an
    /// [`Envelope`](crate::Envelope) and then call [`Self::parse_response`].
    ///
    /// # Errors
    ///
    /// As for [`Self::parse_response`].
    fn parse_result(response: &ResultMessage<impl Serialize>) -> Result<Self::Result, RpcError> {
        let text = write::to_json(response).map_err(|fault| fault.cause)?;
        Self::parse_response_with(&Decoder::UNLIMITED, &text)?.into_result()
    }
}

/// Makes a whole message from a payload `T`.
pub trait FromMessage<T>: Sized {
    /// Puts `message` in an envelope with `request_id`.
    ///
    /// # Errors
    ///
    /// If a request or a result has no id, or a notification has one.
    fn from_message(message: T, request_id: Option<RequestId>) -> Result<Self, RpcError>;
}

/// Makes a payload into a whole message `T`.
pub trait ToMessage<T> {
    /// Puts the payload in an envelope with `request_id`.
    ///
    /// # Errors
    ///
    /// If a request or a result has no id, or a notification has one.
    fn to_message(self, request_id: Option<RequestId>) -> Result<T, RpcError>;
}

pub fn require_id(id: Option<RequestId>, payload: &str) -> Result<RequestId, RpcError> {
    id.ok_or_else(|| {
        RpcError::internal_error().with_message(format!("{payload} needs a request id"))
    })
}

pub fn forbid_id(id: Option<&RequestId>) -> Result<(), RpcError> {
    match id {
        None => Ok(()),
        Some(_) => {
            Err(RpcError::internal_error().with_message("a notification takes no request id"))
        }
    }
}

/// Reads a generic result as the type that the caller expects.
pub fn retype<T: Read>(result: &impl Write) -> Result<T, RpcError> {
    let json = write::json_of(result.json_view()).map_err(|fault| fault.cause)?;
    let typed = Decoder::UNLIMITED.decode(&json);
    typed.map_err(|error| error.with_code(RpcError::INTERNAL_ERROR).into())
}

/// One sender's requests, or its notifications.
pub trait Call: Sized {
    /// The blank variant for `method`, if the revision defines it.
    fn known(method: &str) -> Option<Self>;

    fn custom(method: String, params: Option<JsonObject>) -> Self;

    fn params_mut(&mut self) -> &mut dyn Read;

    /// The method, the params and the members that are left.
    fn parts(&self) -> (&str, View<'_>, &JsonObject);
}
