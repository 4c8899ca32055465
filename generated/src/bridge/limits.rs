use std::time::Duration;

use crate::message::{Decoder, RpcError};
use crate::syntax::read::{MAX_DEPTH, scan};

/// What a session holds at most, and how long it waits. `Duration::MAX` waits for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Requests in flight, with the calls that wait for input. The default is 1,024.
    pub max_requests: usize,
    /// Rounds of input in one call. The default is 32.
    ///
    /// A modern round that you or the client retries is a call of its own, and is not counted.
    pub max_rounds: usize,
    /// Pages of one [whole list](super::ClientSession::list). The default is 1,000.
    pub max_pages: usize,
    /// Open subscriptions, and resources watched on a legacy peer. The default is 1,024.
    pub max_subscriptions: usize,
    /// How long a request waits for the handler or the server. The default is 10 minutes.
    ///
    /// Each round starts it anew, and a subscription's acknowledgement ends it.
    pub response_timeout: Duration,
    /// The longest that a call may take. Until then, progress starts [`Self::response_timeout`] anew.
    ///
    /// The default is `None`: progress extends nothing, and a task is followed however long it takes.
    pub hard_limit: Option<Duration>,
    /// How long a call waits for a legacy client's answers, or a server's question for your answer
    /// or retry. The default is 10 minutes.
    pub input_timeout: Duration,
    /// How long a client waits for `server/discover` before it takes the server for a legacy one.
    /// The default is 5 seconds.
    pub probe_timeout: Duration,
    /// How long a server's calls may go on after [`shut_down`](super::ServerSession::shut_down).
    /// The default is 10 seconds.
    pub shutdown_grace: Duration,
    /// The bytes that wait for `poll_transmit`, with 256 more for each message. The default is 64 MiB.
    ///
    /// Past it, notifications and new requests are refused. Responses to calls in flight are still queued.
    pub max_unsent_bytes: usize,
    /// The size limit of one input, and the heap limit of decoding it, which the messages of a batch
    /// share by their lengths. The default is [`Decoder::new`], which has no heap limit.
    pub decoder: Decoder,
}

macro_rules! setters {
    ($($setter:ident($field:ident: $type:ty),)*) => {$(
        #[doc = concat!("Sets [`Self::", stringify!($field), "`].")]
        #[must_use]
        pub const fn $setter(mut self, $field: $type) -> Self {
            self.$field = $field;
            self
        }
    )*};
}
pub(crate) use setters;

impl Limits {
    /// The default limits.
    pub const fn new() -> Self {
        Self {
            max_requests: 1024,
            max_rounds: 32,
            max_pages: 1000,
            max_subscriptions: 1024,
            response_timeout: Duration::from_secs(600),
            hard_limit: None,
            input_timeout: Duration::from_secs(600),
            probe_timeout: Duration::from_secs(5),
            shutdown_grace: Duration::from_secs(10),
            max_unsent_bytes: 64 << 20,
            decoder: Decoder::new(),
        }
    }

    setters! {
        with_max_requests(max_requests: usize),
        with_max_rounds(max_rounds: usize),
        with_max_pages(max_pages: usize),
        with_max_subscriptions(max_subscriptions: usize),
        with_response_timeout(response_timeout: Duration),
        with_input_timeout(input_timeout: Duration),
        with_probe_timeout(probe_timeout: Duration),
        with_shutdown_grace(shutdown_grace: Duration),
        with_max_unsent_bytes(max_unsent_bytes: usize),
        with_decoder(decoder: Decoder),
    }

    /// Sets [`Self::hard_limit`].
    #[must_use]
    pub const fn with_hard_limit(mut self, hard_limit: Duration) -> Self {
        self.hard_limit = Some(hard_limit);
        self
    }

    #[inline]
    pub(super) fn admit_request(&self, in_flight: usize) -> Result<(), RpcError> {
        admit(in_flight, self.max_requests, "requests in flight")
    }

    pub(super) fn admit_round(&self, played: usize) -> Result<(), RpcError> {
        admit(played, self.max_rounds, "rounds of input in one call")
    }

    pub(super) fn admit_page(&self, read: usize) -> Result<(), RpcError> {
        admit(read, self.max_pages, "pages in one list")
    }

    pub(super) fn admit_subscription(&self, open: usize) -> Result<(), RpcError> {
        admit(open, self.max_subscriptions, "subscriptions")
    }

    #[inline]
    pub(super) fn admit_unsent(&self, bytes: usize) -> Result<(), RpcError> {
        admit(bytes, self.max_unsent_bytes, "bytes that wait to be sent")
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

#[inline]
fn admit(count: usize, limit: usize, things: &str) -> Result<(), RpcError> {
    match count < limit {
        true => Ok(()),
        false => Err(internal(format!("Too many {things}: the limit is {limit}"))),
    }
}

/// Refuses a question or an answer that would nest too deep as an entry of `inputRequests` or
/// `inputResponses`.
pub(super) fn admit_to_round(json: &str) -> Result<(), RpcError> {
    const ROOM: usize = MAX_DEPTH - 3;
    scan::value(json.as_bytes(), 0, ROOM)
        .map(drop)
        .map_err(|_| {
            let message =
                format!("nesting is deeper than the limit of {ROOM} levels for a round of input");
            RpcError::invalid_request().with_message(message)
        })
}

pub(super) fn id_in_flight() -> RpcError {
    let message = "Invalid request: a request with this id is still in flight";
    RpcError::invalid_request().with_message(message)
}

pub(super) fn timed_out(awaited: &str, timeout: Duration) -> RpcError {
    internal(format!("Timed out: no {awaited} within {timeout:?}"))
}

pub(crate) fn internal(message: impl Into<String>) -> RpcError {
    RpcError::new(RpcError::INTERNAL_ERROR, message)
}
