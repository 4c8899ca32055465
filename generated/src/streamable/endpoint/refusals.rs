//! The responses that the endpoint gives on its own.

use bytes::Bytes;
use http::header::{ALLOW, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use http::{Response, StatusCode};

use crate::bridge::limits::internal;
use crate::http::Refusal;
use crate::message::RpcError;
use crate::streamable::headers::JSON;

pub(super) fn refusal(status: StatusCode, message: impl Into<String>) -> Refusal {
    let error = RpcError::invalid_request().with_message(message);
    Refusal::new(status.as_u16(), error)
}

/// A client takes this status and the next to mean that nothing has run.
pub(super) fn unavailable(error: RpcError) -> Refusal {
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE.as_u16(), error)
}

pub(super) fn unknown_session() -> Refusal {
    let message = "Session not found: it has ended, or is not this caller's. Send `initialize`";
    refusal(StatusCode::NOT_FOUND, message)
}

pub(super) fn admit(count: usize, limit: usize, things: &str) -> Result<(), Refusal> {
    let too_many = || unavailable(internal(format!("Too many {things}: the limit is {limit}")));
    (count < limit).then_some(()).ok_or_else(too_many)
}

pub(super) fn empty(status: StatusCode) -> Response<Bytes> {
    let mut response = Response::new(Bytes::new());
    *response.status_mut() = status;
    response
}

pub(super) fn json(status: u16, body: String) -> Response<Bytes> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status
        .try_into()
        .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (response.headers_mut()).insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
    response
}

/// `verbs` are those that the client could use instead.
pub(super) fn response_to(refusal: &Refusal, verbs: &'static str) -> Response<Bytes> {
    let mut response = json(refusal.status, refusal.to_string());
    let header = match response.status() {
        StatusCode::METHOD_NOT_ALLOWED => Some((ALLOW, verbs)),
        StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "1")),
        _ => None,
    };
    if let Some((name, value)) = header {
        (response.headers_mut()).insert(name, HeaderValue::from_static(value));
    }
    response
}
