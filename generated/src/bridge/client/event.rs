use std::fmt;
use std::time::Duration;

use super::Reply;
use crate::bridge::limits::{internal, timed_out};
use crate::bridge::{CallId, QuestionId};
use crate::message::RpcError;
use crate::v2026_07_28::{InputRequest, NotificationFromServer};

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
    /// A message lost something between the revisions, or got a stand-in for it. Or an item of a
    /// [whole list](super::ClientSession::list) could not be read, and was left out.
    Lost {
        /// The method of the message, or of the request that it answers.
        method: String,
        /// A JSON Pointer to each such member. An empty one means the whole message.
        paths: Vec<String>,
    },
    /// The server asks for input: [`answer`](super::ClientSession::answer) or
    /// [`refuse`](super::ClientSession::refuse) it. It comes only with
    /// [questions as events](super::ClientSession::with_questions_as_events).
    #[non_exhaustive]
    Question {
        /// Names it from now on.
        question: QuestionId,
        /// The call that waits for the answer. A legacy server on stdio mostly does not say.
        call: Option<CallId>,
        /// What it asks, which is of a kind that you declared.
        request: InputRequest,
    },
    /// Nobody waits for this answer any more, so stop asking your user: the server took the
    /// question back or left, its call ended, or its time ran out.
    #[non_exhaustive]
    Withdrawn {
        /// A question that you have neither answered nor refused.
        question: QuestionId,
    },
    /// A call has become a task that the session [follows](super::ClientSession::with_tasks_followed),
    /// or that task has a new message.
    #[non_exhaustive]
    TaskStatus {
        /// The call, which still ends with a `Response`.
        call: CallId,
        /// The server's name for the task.
        task_id: String,
        /// What the server says that it is doing.
        message: Option<String>,
    },
    /// An HTTP server wants credentials, or wider ones. What it has refused waits until you give the
    /// [`Client`](crate::streamable::Client) [new ones](crate::streamable::Client::set_bearer_token) or
    /// [give up](crate::streamable::Client::refuse_challenge).
    #[cfg(feature = "streamable")]
    Challenged(crate::http::challenge::Challenge),
}

/// Why a call has no result. Only [`Self::Server`] is an error that the server has sent in the protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallError {
    /// The server's error, with the code that 2026-07-28 has for it.
    Server(RpcError),
    /// The session stopped the call: it is past a limit, has the state of another call, cannot be
    /// said in any revision that the server speaks, or needs an answer that it did not get.
    Refused(RpcError),
    /// The server's response cannot be read.
    Unreadable(RpcError),
    /// No final response came within this time. If the server has the call, it has been told to stop.
    TimedOut(Duration),
    /// The server is gone, or ended the call's stream without a response. The call may have run.
    Closed,
    /// The call never reached the server: that was gone, as when the session is
    /// [reopened](super::ClientSession::reopen), or the client was closed. It is safe to send again.
    NotSent,
    /// HTTP gave no response of the protocol: there was no connection, or a status that refuses.
    #[non_exhaustive]
    Http {
        /// The status, if there was a response.
        status: Option<u16>,
        /// If this is false, the call is safe to send again.
        may_have_run: bool,
        /// How long the server wants to be left alone, if it said so.
        retry_after: Option<Duration>,
        /// What went wrong, with no credentials in it.
        reason: String,
    },
}

impl CallError {
    /// Whether the server may have done what the call asked. If not, it is safe to send again.
    ///
    /// It is true wherever that is not known, also for the server's own errors.
    pub fn may_have_run(&self) -> bool {
        !matches!(
            self,
            Self::NotSent
                | Self::Http {
                    may_have_run: false,
                    ..
                }
        )
    }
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
            CallError::NotSent => internal("The server went away before the request was sent"),
            CallError::Http {
                status: Some(status),
                reason,
                ..
            } => internal(format!("HTTP {status}: {reason}")),
            CallError::Http { reason, .. } => {
                internal(format!("The HTTP request failed: {reason}"))
            }
        }
    }
}
