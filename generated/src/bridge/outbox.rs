//! The lines that wait to be sent, and the replies that a batch collects.

use std::collections::VecDeque;
use std::fmt;

use super::{Limits, StreamId};
use crate::bridge::indexes::{IdMap, IdSet};
use crate::json::JsonObject;
use crate::message::{McpResponse, MessageKind, RequestId, RpcError};

/// What a queued message takes beside its line.
const ENTRY_BYTES: usize = 256;

/// How many requests a full outbox still refuses, before it has no room even for that.
const MAX_REFUSALS: usize = 1024;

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
    status: Status,
}

/// What decides the HTTP status of a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// A result, or an error for a legacy client, to whom a 404 would say that its session is gone.
    Served,
    Malformed,
    ModernError(i64),
}

impl Transmit {
    #[inline]
    pub(super) fn new(kind: MessageKind, line: String) -> Self {
        Self {
            line,
            kind,
            request_id: None,
            stream: None,
            ends_stream: false,
            status: Status::Served,
        }
    }

    pub(super) fn belonging_to(mut self, origin: Option<&Origin>) -> Self {
        self.request_id = origin.map(|origin| origin.id.clone());
        self.stream = origin.map(|origin| origin.stream);
        self
    }

    pub(super) fn with_status(mut self, status: Status) -> Self {
        self.status = status;
        self
    }

    /// The status of the HTTP response, if this is the first message on its stream.
    #[cfg(feature = "http")]
    pub fn http_status(&self) -> u16 {
        use crate::http;
        match self.status {
            Status::Served => 200,
            Status::Malformed => http::DECODE_ERROR_STATUS,
            Status::ModernError(code) => http::error_status(&RpcError::new(code, "")),
        }
    }
}

impl fmt::Display for Transmit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.line)
    }
}

/// A request and the stream that it came on. A peer's is owed exactly one [`Outbox::respond`] or
/// [`Outbox::release`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    pub id: RequestId,
    pub stream: StreamId,
}

/// What a request of the peer's can be given.
pub(super) enum Room {
    Free,
    /// Only this error.
    Full(RpcError),
    /// Nothing, for this reason.
    Overflowed(RpcError),
}

#[derive(Debug)]
enum Entry {
    Message(Transmit),
    /// No message behind this one is for the stream.
    End(StreamId),
}

impl Entry {
    #[inline]
    fn bytes(&self) -> usize {
        let Self::Message(transmit) = self else {
            return ENTRY_BYTES;
        };
        let id = match &transmit.request_id {
            Some(RequestId::String(id)) => id.len(),
            _ => 0,
        };
        ENTRY_BYTES + transmit.line.len() + id
    }
}

#[derive(Debug)]
struct Batch {
    /// The responses to come, and one more while the batch is being read.
    open: usize,
    /// Without its closing bracket. It is empty until there is a response.
    reply: String,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    queue: VecDeque<Entry>,
    batches: IdMap<StreamId, Batch>,
    /// The streams that ended while messages for them may be queued.
    ended: IdSet<StreamId>,
    queued_bytes: usize,
    /// Those of the batches' replies, which no draining frees.
    collected_bytes: usize,
    /// Whether something was dropped since the queue was last empty.
    has_dropped: bool,
    /// The requests that have come since there last was room.
    refusals: usize,
}

impl Outbox {
    #[inline]
    pub fn push(&mut self, transmit: Transmit) {
        self.push_entry(Entry::Message(transmit));
    }

    #[inline]
    fn push_entry(&mut self, entry: Entry) {
        self.queued_bytes += entry.bytes();
        self.queue.push_back(entry);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Transmit> {
        loop {
            let entry = self.queue.pop_front()?;
            self.queued_bytes -= entry.bytes();
            self.has_dropped &= !self.queue.is_empty();
            match entry {
                Entry::Message(mut transmit) => {
                    transmit.stream.take_if(|it| self.ended.contains(it));
                    return Some(transmit);
                }
                Entry::End(stream) => _ = self.ended.remove(&stream),
            }
        }
    }

    /// Frees the room of what was sent.
    pub fn shrink(&mut self) {
        self.queue.shrink_to_fit();
        self.batches.shrink_to_fit();
        self.ended.shrink_to_fit();
    }

    /// Whether there is room for what was not promised.
    #[inline]
    pub fn admit(&self, limits: &Limits) -> Result<(), RpcError> {
        limits.admit_unsent(self.queued_bytes)
    }

    #[inline]
    pub fn room_for_request(&mut self, stream: StreamId, limits: &Limits) -> Room {
        let collected = if self.is_batch(stream) {
            self.collected_bytes
        } else {
            0
        };
        let Err(error) = limits.admit_unsent(self.queued_bytes + collected) else {
            self.refusals = 0;
            return Room::Free;
        };
        if self.refusals == MAX_REFUSALS {
            return Room::Overflowed(error);
        }
        self.refusals += 1;
        Room::Full(error)
    }

    /// Says whether this is the first message to be dropped since the queue was last drained.
    pub fn note_drop(&mut self) -> bool {
        !std::mem::replace(&mut self.has_dropped, true)
    }

    /// The user is told that `stream` has ended, so what is still queued for it goes on no stream.
    pub fn end_stream(&mut self, stream: StreamId) {
        if !self.queue.is_empty() {
            self.ended.insert(stream);
            self.push_entry(Entry::End(stream));
        }
    }

    /// From here to a [`Self::release`] of its own, responses on `stream` are collected.
    pub fn begin_batch(&mut self, stream: StreamId) {
        let (open, reply) = (1, String::new());
        self.batches.insert(stream, Batch { open, reply });
    }

    #[inline]
    pub fn is_batch(&self, stream: StreamId) -> bool {
        self.batches.contains_key(&stream)
    }

    #[inline]
    pub fn owe(&mut self, id: RequestId, stream: StreamId) -> Origin {
        if let Some(batch) = self.batches.get_mut(&stream) {
            batch.open += 1;
        }
        Origin { id, stream }
    }

    #[inline]
    pub fn respond(&mut self, origin: Origin, response: Transmit) {
        self.respond_at_once(Some(origin.id), origin.stream, response);
        self.release(origin.stream);
    }

    #[inline]
    pub fn respond_with_result(&mut self, origin: Origin, line: String) {
        self.respond(origin, Transmit::new(MessageKind::Response, line));
    }

    /// With a legacy revision's empty result.
    pub fn respond_empty(&mut self, origin: Origin) {
        let line = McpResponse::new(&origin.id, Ok(JsonObject::new())).to_string();
        self.respond_with_result(origin, line);
    }

    /// For a response that was never owed, as to input that is no request.
    #[inline]
    pub fn respond_at_once(&mut self, id: Option<RequestId>, stream: StreamId, response: Transmit) {
        let Some(Batch { reply, .. }) = self.batches.get_mut(&stream) else {
            return self.push(Transmit {
                request_id: id,
                stream: Some(stream),
                ends_stream: true,
                ..response
            });
        };
        // Two bytes of a batch can get a hundred back, so to double would pass the stated heap.
        let needed = response.line.len() + ",]".len();
        if reply.capacity() - reply.len() < needed {
            reply.reserve_exact(needed + reply.len() / 8);
        }
        reply.push(if reply.is_empty() { '[' } else { ',' });
        reply.push_str(&response.line);
        self.collected_bytes += response.line.len() + 1;
    }

    /// Gives up one response on `stream`, and says whether that ends it without a message.
    #[inline]
    pub fn release(&mut self, stream: StreamId) -> bool {
        let Some(batch) = self.batches.get_mut(&stream) else {
            return true;
        };
        batch.open -= 1;
        if batch.open > 0 {
            return false;
        }
        let reply = std::mem::take(&mut batch.reply);
        self.batches.remove(&stream);
        self.collected_bytes -= reply.len();
        if reply.is_empty() {
            return true;
        }
        let reply = Transmit::new(MessageKind::Response, reply + "]");
        self.respond_at_once(None, stream, reply);
        false
    }

    /// `owed` has the stream of each request that waits for its response.
    #[cfg(feature = "_invariants")]
    pub fn check(&self, owed: impl Iterator<Item = StreamId>) -> Result<(), &'static str> {
        let mut counts = IdMap::<_, usize>::default();
        owed.for_each(|stream| *counts.entry(stream).or_default() += 1);
        let is_counted = |(stream, batch): (_, &Batch)| counts.get(stream) == Some(&batch.open);
        let collected = self.batches.values().map(|batch| batch.reply.len()).sum();
        let queued = self.queue.iter().map(Entry::bytes).sum();
        let is_summed = (queued, collected) == (self.queued_bytes, self.collected_bytes);
        let ends = self.queue.iter().filter(|it| matches!(it, Entry::End(_)));
        super::require(self.batches.iter().all(is_counted), "a batch waits in vain")?;
        super::require(is_summed, "the outbox miscounts its bytes")?;
        super::require(ends.count() == self.ended.len(), "an ended stream is kept")
    }
}
