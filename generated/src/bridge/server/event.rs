use crate::bridge::{CallId, StreamId};
use crate::message::{CustomNotification, RpcError};
use crate::v2026_07_28::RequestFromClient;

/// What a [`ServerSession`](super::ServerSession) tells you. Only a request needs anything done.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant)] // The large one is the usual one.
pub enum ServerEvent {
    /// A request to answer with [`respond`](super::ServerSession::respond).
    Request {
        /// Names it from now on.
        call: CallId,
        /// The request, with a whole 2026-07-28 `_meta` also if the client is a legacy one.
        request: RequestFromClient,
    },
    /// Nobody waits for this call any more: the client cancelled it, unsubscribed or left, or its
    /// time ran out. What you still send for it is dropped.
    Cancelled {
        /// The call to stop working on.
        call: CallId,
    },
    /// A legacy client's round of input ended without answers, so no retry will come.
    Abandoned {
        /// The state of your `InputRequiredResult`, if it had one.
        request_state: Option<String>,
        /// Why the call failed, such as a form that the client's revision cannot show. `None` if
        /// the client cancelled it or left.
        error: Option<RpcError>,
    },
    /// A notification of an extension.
    Notification(CustomNotification),
    /// No response will come on this stream, as its requests were cancelled. Close it: nothing
    /// more is sent on it.
    StreamEnded(StreamId),
    /// More than [`max_unsent_bytes`](crate::bridge::Limits::max_unsent_bytes) wait to be sent, and
    /// the client will miss something: a notification that it asked for, or the response to a
    /// request that there was no room to refuse. If the client must miss nothing, close the connection.
    /// The event does not come again until you have drained `poll_transmit`.
    #[non_exhaustive]
    Overflowed,
    /// A message lost something between the revisions, or got a stand-in for it.
    Lost {
        /// The method of the message, or of the request that it answers.
        method: String,
        /// A JSON Pointer to each such member. An empty one means the whole message.
        paths: Vec<String>,
    },
}
