use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::frame::{self, Head, Payload};
use super::{Decode, JsonrpcErrorResponse, RequestId, ResultMessage, RpcError, rules};
use crate::json::JsonObject;
use crate::syntax::read::{Framing, Read, Reader, Step};
use crate::syntax::write::{View, Write};

/// The whole response to a request whose result is a `T`. `Display` gives its one line of JSON.
///
/// A client gets one from [`McpRequest::parse_response`](crate::McpRequest::parse_response). A
/// server makes one from what its handler returned:
///
/// ```
/// use mcp_wire::{JsonObject, McpResponse, RpcError};
///
/// let response = McpResponse::<JsonObject>::new(7, Err(RpcError::method_not_found()));
/// assert_eq!(
///     response.to_string(),
///     r#"{"jsonrpc":"2.0","id":7,"error":{"code":-32601,"message":"Method not found"}}"#
/// );
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum McpResponse<T> {
    /// The request succeeded.
    Result(ResultMessage<T>),
    /// The request failed.
    Error(JsonrpcErrorResponse),
}

impl<T> McpResponse<T> {
    /// The response to request `id`.
    pub fn new(id: impl Into<RequestId>, outcome: Result<T, RpcError>) -> Self {
        match outcome {
            Ok(result) => Self::Result(ResultMessage::new(id, result)),
            Err(error) => Self::Error(JsonrpcErrorResponse::new(error).with_id(id)),
        }
    }

    /// The id of the request. Only an error can lack it.
    pub fn request_id(&self) -> Option<&RequestId> {
        match self {
            Self::Result(message) => Some(&message.id),
            Self::Error(message) => message.id.as_ref(),
        }
    }

    /// The result.
    ///
    /// # Errors
    ///
    /// The peer's error, if it sent one.
    pub fn into_result(self) -> Result<T, RpcError> {
        match self {
            Self::Result(message) => Ok(message.result),
            Self::Error(message) => Err(message.error),
        }
    }
}

struct Answer<'r>(&'r mut dyn Read);

impl Payload<'_> for Answer<'_> {
    fn params(&mut self, _: &str, reader: &mut Reader<'_>) -> Step {
        reader.skip().map(drop)
    }

    fn result(&mut self, reader: &mut Reader<'_>) -> Step {
        self.0.read(reader)
    }
}

impl<T: Read> ResultMessage<T> {
    /// Fills a blank one from a response, or gives the error that stands in its place.
    #[inline]
    pub(super) fn fill(&mut self, reader: &mut Reader<'_>) -> Step<Option<JsonrpcErrorResponse>> {
        read_response(reader, &mut self.id, &mut self.result, &mut self.extra)
    }
}

/// Fills the parts of a result, or gives the error that stands in its place.
pub fn read_response(
    reader: &mut Reader<'_>,
    id: &mut RequestId,
    result: &mut dyn Read,
    extra: &mut JsonObject,
) -> Step<Option<JsonrpcErrorResponse>> {
    let start = reader.mark().at;
    let frame = frame::read(reader, &mut Answer(result))?;
    match frame.head {
        Head::Result(found) => (*id, *extra) = (found, frame.extra),
        Head::Error(id, error) => {
            let (error, extra) = (*error, frame.extra);
            return Ok(Some(JsonrpcErrorResponse { error, id, extra }));
        }
        _ => return reader.fail_at(start, rules::NOT_A_RESPONSE),
    }
    Ok(None)
}

impl<T: Read> Read for McpResponse<T> {
    fn blank() -> Self {
        Self::Error(Read::blank())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        let mut message = ResultMessage::blank();
        *self = match message.fill(reader)? {
            None => Self::Result(message),
            Some(error) => Self::Error(error),
        };
        Ok(())
    }

    fn framing() -> Framing {
        Framing::Unanswered
    }
}

impl<'de, T: Decode> Deserialize<'de> for McpResponse<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}

impl<T: Write> Write for McpResponse<T> {
    #[inline]
    fn json_view(&self) -> View<'_> {
        match self {
            Self::Result(message) => message.json_view(),
            Self::Error(message) => message.json_view(),
        }
    }
}

impl<T: Serialize> Serialize for McpResponse<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Result(message) => message.serialize(serializer),
            Self::Error(message) => message.serialize(serializer),
        }
    }
}

impl<T: Serialize> fmt::Display for McpResponse<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Result(message) => message.fmt(formatter),
            Self::Error(message) => message.fmt(formatter),
        }
    }
}
