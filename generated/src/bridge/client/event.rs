use std::fmt;
use std::time::Duration;

use super::Reply;
use crate::bridge::CallId;
use crate::bridge::limits::{internal, timed_out};
use crate::message::RpcError;
use crate::v2026_07_28::NotificationFromServer;

/// What a [`ClientSession`](super::ClientSession) tells you.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant)] // A box would keep `match` from looking inside.
pub enum ClientEvent {
    /// The end of a call. Each has exactly one, unless you cancel it.
    Response {
        /// What [`request`](super::ClientSession::request) gave.
        call: CallId,
        /// The result, or why there is none.
        outcome: Result<Reply, CallError>,
    },
    /// A notification, in its 2026-07-28 form.
    Notification {
        /// The call or subscription that it belongs to. On stdio a log message names none, and
        /// goes to the oldest call that asked for its level.
        call: Option<CallId>,
        /// The notification.
        notification: NotificationFromServer,
    },
    /// Input that was of no use, such as a banner, or an error that names no request. If it was
    /// a broken response, the call that it names has failed.
    Ignored {
        /// The start of the input.
        excerpt: String,
        /// What is wrong with it, or the error that it holds.
        error: RpcError,
    },
    /// A message lost something between the revisions, or got a stand-in for it.
    Lost {
        /// The method of the message, or of the request that it answers.
        method: String,
        /// A JSON Pointer to each such member. An empty one means the whole message.
        paths: Vec<String>,
    },
}

/// Why a call has no result. Only [`Self::Server`] comes from the server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallError {
    /// The server's error, with the code that 2026-07-28 has for it.
    Server(RpcError),
    /// The session stopped the call: it is past a limit, has the state of another call, or cannot
    /// be said in any revision that the server speaks.
    Refused(RpcError),
    /// The server's response cannot be read.
    Unreadable(RpcError),
    /// No response came within this time. The server has been told to stop.
    TimedOut(Duration),
    /// The server is gone, or ended the call's stream without a response.
    Closed,
}

impl fmt::Display for CallError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server(error) | Self::Refused(error) => error.fmt(formatter),
            other => formatter.write_str(&RpcError::from(other.clone()).message),
        }
    }
}

impl std::error::Error for CallError {}

/// For a gateway to pass on. What has no code of its own is an internal error.
impl From<CallError> for RpcError {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Server(error) | CallError::Refused(error) => error,
            CallError::Unreadable(cause) => internal(format!(
                "The server's response is unusable: {}",
                cause.message
            )),
            CallError::TimedOut(timeout) => timed_out("response from the server", timeout),
            CallError::Closed => internal("The server went away without a response"),
        }
    }
}
