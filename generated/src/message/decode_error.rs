use std::fmt;
use std::sync::Arc;

use super::{JsonrpcErrorResponse, RequestId, RpcError};
use crate::syntax::read::{Fault, Framing, Problem, Reader, located, pointer_at, push_segment};

/// Why input was refused, with all that the error response needs.
///
/// ```
/// # #[cfg(feature = "2026_07_28")] {
/// use mcp_wire::v2026_07_28::*;
///
/// let text = r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":5},"id":7}"#;
/// let error = text.parse::<ClientMessage>().unwrap_err();
/// assert_eq!(error.code(), RpcError::INVALID_PARAMS);
/// assert_eq!(error.request_id(), Some(&7.into()));
/// assert_eq!(error.to_string(), "/params/name: expected a string, found the number 5");
/// println!("{}", error.to_response());
/// # }
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct DecodeError(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    code: i64,
    /// A peer chooses its length, and a list has an error for each bad item.
    request_id: Option<Arc<RequestId>>,
    path: String,
    message: String,
    needs_response: bool,
}

impl DecodeError {
    /// The JSON-RPC error code.
    ///
    /// | code | fault |
    /// |---|---|
    /// | -32700 | not JSON, not UTF-8, cut short, or text after the end |
    /// | -32600 | not a JSON-RPC message, or past a limit |
    /// | -32602 | in `params`, or in a value that was read on its own |
    /// | -32603 | in the `result` of a response |
    pub fn code(&self) -> i64 {
        self.0.code
    }

    /// The message's id, if the text is JSON and has exactly one usable id.
    pub fn request_id(&self) -> Option<&RequestId> {
        self.0.request_id.as_deref()
    }

    /// A JSON Pointer to the wrong or missing member. It is empty for the input as a whole.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// The place, what was expected and what was found, quoting only a short piece of the input.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether to send [`Self::to_response`]. JSON-RPC answers neither notifications nor responses.
    ///
    /// It is never set for what was read as a response, or as a `ServerMessage` of 2026-07-28,
    /// whose client answers nothing. An [`Envelope`](crate::Envelope) does not know who reads it.
    pub fn needs_response(&self) -> bool {
        self.0.needs_response
    }

    /// The error response for the refused message.
    pub fn to_response(&self) -> JsonrpcErrorResponse {
        let mut response = JsonrpcErrorResponse::new(self.clone());
        response.id = self.request_id().cloned();
        response
    }

    pub(crate) fn new(code: i64, path: String, reason: &str) -> Self {
        Self(Box::new(Details {
            code,
            request_id: None,
            message: located(&path, reason),
            path,
            needs_response: true,
        }))
    }

    pub(crate) fn from_fault(text: &str, fault: Fault, code: i64) -> Self {
        let reason = fault.describe(text);
        let mut path = pointer_at(text, fault.at);
        match fault.problem {
            Problem::Syntax(_) => Self::new(RpcError::PARSE_ERROR, String::new(), &reason),
            Problem::TooDeep | Problem::TooLarge(_) => {
                Self::new(RpcError::INVALID_REQUEST, path, &reason)
            }
            Problem::Missing(key) => {
                push_segment(&mut path, key);
                Self::new(code, path, &reason)
            }
            Problem::Broken(rule) => {
                rule.member.inspect(|key| push_segment(&mut path, key));
                Self::new(RpcError::INVALID_REQUEST, path, &reason)
            }
            _ => Self::new(code, path, &reason),
        }
    }

    /// For a heap that is spent outside the reader.
    pub(crate) fn too_large(path: &str, problem: Problem) -> Self {
        let reason = Fault { at: 0, problem }.describe("");
        Self::new(RpcError::INVALID_REQUEST, path.to_owned(), &reason)
    }

    /// Explains a fault in a value that is no whole message. Broken JSON outranks it.
    pub(crate) fn in_value(text: &str, fault: Fault) -> Self {
        let fault = Reader::check(text).err().unwrap_or(fault);
        Self::from_fault(text, fault, RpcError::INVALID_PARAMS)
    }

    /// The same fault, in a value that stands at `root`.
    pub(crate) fn below(self, root: &str) -> Self {
        let place = located(self.path(), "");
        let reason = self.message().strip_prefix(&place);
        let path = format!("{root}{}", self.path());
        Self::new(self.code(), path, reason.unwrap_or(self.message()))
    }

    /// What it takes to keep it.
    pub(crate) fn heap(&self) -> usize {
        size_of::<Details>() + self.0.message.capacity() + self.0.path.capacity()
    }

    pub(crate) fn with_code(mut self, code: i64) -> Self {
        self.0.code = code;
        self
    }

    pub(crate) fn framed(mut self, framing: Framing) -> Self {
        self.0.needs_response &= framing != Framing::Unanswered;
        self
    }

    pub(crate) fn in_message(mut self, id: Option<RequestId>, needs_response: bool) -> Self {
        (self.0.request_id, self.0.needs_response) = (id.map(Arc::new), needs_response);
        self
    }

    /// Makes it a fault in the same response as `other`.
    pub(crate) fn beside(mut self, other: &Self) -> Self {
        (self.0.request_id, self.0.needs_response) = (other.0.request_id.clone(), false);
        self
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.message())
    }
}

impl fmt::Debug for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("DecodeError")
            .field("code", &self.code())
            .field("request_id", &self.request_id())
            .field("message", &self.message())
            .finish()
    }
}

impl std::error::Error for DecodeError {}

impl From<DecodeError> for RpcError {
    fn from(error: DecodeError) -> Self {
        Self::new(error.0.code, error.0.message)
    }
}
