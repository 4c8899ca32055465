//! A payload inside its envelope, for each kind of message.

use super::RequestId;
use crate::json::JsonObject;

/// The four kinds of JSON-RPC message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MessageKind {
    /// A method with an id.
    Request,
    /// A method without an id.
    Notification,
    /// A response with a result.
    Response,
    /// A response with an error.
    Error,
}

/// A request with its id.
#[derive(Clone, Debug, PartialEq)]
pub struct RequestMessage<T> {
    /// The id that the response will carry.
    pub id: RequestId,
    /// The method and its params.
    pub request: T,
    /// Members of the envelope that JSON-RPC does not declare.
    pub extra: JsonObject,
}

/// A notification as a whole message.
#[derive(Clone, Debug, PartialEq)]
pub struct NotificationMessage<T> {
    /// The method and its params.
    pub notification: T,
    /// Members of the envelope that JSON-RPC does not declare.
    pub extra: JsonObject,
}

/// A result with the id of its request.
#[derive(Clone, Debug, PartialEq)]
pub struct ResultMessage<T> {
    /// The id of the request.
    pub id: RequestId,
    /// The result.
    pub result: T,
    /// Members of the envelope that JSON-RPC does not declare.
    pub extra: JsonObject,
}

impl<T> RequestMessage<T> {
    /// Puts `request` in an envelope.
    pub fn new(id: impl Into<RequestId>, request: impl Into<T>) -> Self {
        Self {
            id: id.into(),
            request: request.into(),
            extra: JsonObject::new(),
        }
    }
}

impl<T> NotificationMessage<T> {
    /// Puts `notification` in an envelope.
    pub fn new(notification: impl Into<T>) -> Self {
        Self {
            notification: notification.into(),
            extra: JsonObject::new(),
        }
    }
}

impl<T> ResultMessage<T> {
    /// Puts `result` in an envelope.
    pub fn new(id: impl Into<RequestId>, result: impl Into<T>) -> Self {
        Self {
            id: id.into(),
            result: result.into(),
            extra: JsonObject::new(),
        }
    }
}

macro_rules! with_extra {
    ($($message:ident),*) => {$(
        impl<T> $message<T> {
            /// Sets [`Self::extra`].
            #[must_use]
            pub fn with_extra(mut self, extra: impl Into<JsonObject>) -> Self {
                self.extra = extra.into();
                self
            }
        }
    )*};
}

with_extra!(RequestMessage, NotificationMessage, ResultMessage);
