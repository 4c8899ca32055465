//! The lines that wait to be sent, and the replies that a batch collects.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use crate::message::{MessageKind, RequestId};

/// One HTTP request with its response. A stdio transport has no use for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamId(pub(super) u64);

/// A message for the peer. `Display` gives its line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transmit {
    /// One line of JSON, without the line break.
    pub line: String,
    /// The kind of message. The reply to a batch counts as a response.
    pub kind: MessageKind,
    /// The id of the request that it is, answers or belongs to.
    pub request_id: Option<RequestId>,
    /// The stream of that request. A server sends what has none on a legacy client's GET stream.
    pub stream: Option<StreamId>,
    /// Whether the stream is done with: this is a server's response, or a client's cancellation.
    pub ends_stream: bool,
    #[cfg_attr(not(feature = "http"), allow(dead_code))]
    verdict: Verdict,
}

/// What decides the HTTP status of a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// A result, or an error for a legacy client, to whom a 404 would say that its session is gone.
    Served,
    Malformed,
    ModernError(i64),
}

impl Transmit {
    pub(super) fn new(kind: MessageKind, line: String) -> Self {
        Self {
            line,
            kind,
            request_id: None,
            stream: None,
            ends_stream: false,
            verdict: Verdict::Served,
        }
    }

    pub(super) fn belonging_to(mut self, origin: Option<&Origin>) -> Self {
        self.request_id = origin.and_then(|origin| origin.id.clone());
        self.stream = origin.map(|origin| origin.stream);
        self
    }

    pub(super) fn with_verdict(mut self, verdict: Verdict) -> Self {
        self.verdict = verdict;
        self
    }

    /// The status of the HTTP response, if this is the first message on its stream.
    #[cfg(feature = "http")]
    pub fn http_status(&self) -> u16 {
        use crate::{http, message::RpcError};
        match self.verdict {
            Verdict::Served => 200,
            Verdict::Malformed => http::DECODE_ERROR_STATUS,
            Verdict::ModernError(code) => http::error_status(&RpcError::new(code, "")),
        }
    }
}

impl fmt::Display for Transmit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.line)
    }
}

/// A request that is owed exactly one [`Outbox::respond`] or [`Outbox::release`].
#[derive(Debug)]
pub(super) struct Origin {
    /// Only malformed input has none.
    pub id: Option<RequestId>,
    pub stream: StreamId,
}

#[derive(Debug)]
struct Batch {
    /// The responses to come, and one more while the batch is being read.
    open: usize,
    is_owed_reply: bool,
    responses: Vec<String>,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    queue: VecDeque<Transmit>,
    batches: BTreeMap<StreamId, Batch>,
}

impl Outbox {
    #[inline]
    pub fn push(&mut self, transmit: Transmit) {
        self.queue.push_back(transmit);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Transmit> {
        self.queue.pop_front()
    }

    pub fn has_open_batch(&self) -> bool {
        !self.batches.is_empty()
    }

    pub fn begin_batch(&mut self, stream: StreamId) {
        let batch = Batch {
            open: 1,
            is_owed_reply: false,
            responses: Vec::new(),
        };
        self.batches.insert(stream, batch);
    }

    /// Whether the batch held a request. If so, [`Self::release`] says the rest.
    pub fn is_owed_reply(&self, stream: StreamId) -> bool {
        let batch = self.batches.get(&stream);
        batch.is_some_and(|batch| batch.is_owed_reply)
    }

    #[inline]
    pub fn owe(&mut self, id: Option<RequestId>, stream: StreamId) -> Origin {
        if let Some(batch) = self.batches.get_mut(&stream) {
            batch.open += 1;
            batch.is_owed_reply = true;
        }
        Origin { id, stream }
    }

    #[inline]
    pub fn respond(&mut self, origin: Origin, mut response: Transmit) {
        if let Some(batch) = self.batches.get_mut(&origin.stream) {
            batch.responses.push(response.line);
            self.release(origin.stream);
            return;
        }
        (response.request_id, response.stream) = (origin.id, Some(origin.stream));
        response.ends_stream = true;
        self.push(response);
    }

    /// Gives up one response on `stream`, and says whether that ends it without a message.
    pub fn release(&mut self, stream: StreamId) -> bool {
        let Some(batch) = self.batches.get_mut(&stream) else {
            return true;
        };
        batch.open -= 1;
        if batch.open > 0 {
            return false;
        }
        let responses = std::mem::take(&mut batch.responses);
        self.batches.remove(&stream);
        if !responses.is_empty() {
            let reply = Transmit::new(MessageKind::Response, format!("[{}]", responses.join(",")));
            self.respond(Origin { id: None, stream }, reply);
        }
        responses.is_empty()
    }

    /// Nothing can be sent to a peer that is gone.
    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
