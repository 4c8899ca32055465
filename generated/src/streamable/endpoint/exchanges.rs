//! The table of responses. One is an entry until the user has taken all of it, or its client is gone.
//!
//! ```text
//!                    silence, or a message ahead of the response
//!   request ──> Waiting ───────────────────────────────────────> Streaming
//!                  │ the response                                    │ the response, or too much unread
//!                  └──────────────────> Ended <──────────────────────┘
//! ```

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderName};
use http::{HeaderValue, Response};

use super::EndpointLimits;
use super::accept::Accept;
use super::events::{Channel, KEEP_ALIVE};
use super::peers::PeerId;
use crate::bridge::Instant;
use crate::bridge::indexes::Timers;
use crate::streamable::ExchangeId;
use crate::streamable::headers::{EVENT_STREAM, SESSION_ID};

const STREAM_HEADERS: [(HeaderName, &str); 3] = [
    (CONTENT_TYPE, EVENT_STREAM),
    // A proxy that compresses holds events back too.
    (CACHE_CONTROL, "no-store, no-transform"),
    (HeaderName::from_static("x-accel-buffering"), "no"),
];

/// Keeps a `keep_alive` of zero from making a timer that is always due.
const MIN_KEEP_ALIVE: Duration = Duration::from_millis(1);

/// The next thing to send for an exchange: one `Whole`, or else a `Head`, any `Chunk`s and an `End`.
///
/// It will get no more variants, as you must act on each.
#[derive(Debug)]
pub enum ResponsePart {
    /// All of the response.
    Whole(Response<Bytes>),
    /// The start of an event stream.
    Head(Response<()>),
    /// More of that stream, to be sent at once.
    Chunk(Bytes),
    /// The stream is over.
    End,
}

#[derive(Debug)]
enum State {
    /// With the id of the session that it opens.
    Waiting(Accept, Option<HeaderValue>),
    Streaming,
    Ended,
}

#[derive(Debug)]
struct Exchange {
    state: State,
    /// What feeds it, until it ends.
    source: Option<(PeerId, Channel)>,
    unread: VecDeque<ResponsePart>,
    unread_bytes: usize,
    deadline: Option<Instant>,
}

#[derive(Debug)]
pub(super) struct Exchanges {
    entries: BTreeMap<ExchangeId, Exchange>,
    last: ExchangeId,
    /// Those with news that the user has not been told of.
    readable: BTreeSet<ExchangeId>,
    timers: Timers<ExchangeId>,
}

impl Exchanges {
    pub fn new() -> Self {
        Self {
            entries: BTreeMap::new(),
            last: ExchangeId::BEFORE_FIRST,
            readable: BTreeSet::new(),
            timers: Timers::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn timers(&self) -> &Timers<ExchangeId> {
        &self.timers
    }

    fn insert(&mut self, state: State, source: Option<(PeerId, Channel)>) -> ExchangeId {
        let exchange = Exchange {
            state,
            source,
            unread: VecDeque::new(),
            unread_bytes: 0,
            deadline: None,
        };
        let id = self.last.advance();
        self.entries.insert(id, exchange);
        id
    }

    /// An exchange that has its whole response already.
    pub fn answered(&mut self, response: Response<Bytes>) -> ExchangeId {
        let id = self.insert(State::Ended, None);
        self.push(id, ResponsePart::Whole(response));
        id
    }

    pub fn waiting(&mut self, source: (PeerId, Channel), accept: Accept) -> ExchangeId {
        self.insert(State::Waiting(accept, None), Some(source))
    }

    pub fn name_session(&mut self, id: ExchangeId, mut name: HeaderValue) {
        name.set_sensitive(true);
        if let Some(State::Waiting(_, session)) = self.entries.get_mut(&id).map(|it| &mut it.state)
        {
            *session = Some(name);
        }
    }

    pub fn set_deadline(&mut self, id: ExchangeId, deadline: Option<Instant>) {
        if let Some(exchange) = self.entries.get_mut(&id) {
            self.timers.reset(&mut exchange.deadline, deadline, id);
        }
    }

    /// What its client accepts, if its form is still open.
    pub fn undecided(&self, id: ExchangeId) -> Option<Accept> {
        match self.entries.get(&id)?.state {
            State::Waiting(accept, _) => Some(accept),
            _ => None,
        }
    }

    pub fn source(&self, id: ExchangeId) -> Option<(PeerId, Channel)> {
        self.entries.get(&id)?.source
    }

    fn push(&mut self, id: ExchangeId, part: ResponsePart) {
        if let Some(exchange) = self.entries.get_mut(&id) {
            if let ResponsePart::Chunk(chunk) = &part {
                exchange.unread_bytes += chunk.len();
            }
            exchange.unread.push_back(part);
            self.readable.insert(id);
        }
    }

    /// Gives the id of the session that it opens, if it was waiting.
    fn enter(&mut self, id: ExchangeId, state: State) -> Option<HeaderValue> {
        let exchange = self.entries.get_mut(&id)?;
        if let State::Ended = state {
            exchange.source = None;
            self.timers.reset(&mut exchange.deadline, None, id);
        }
        match std::mem::replace(&mut exchange.state, state) {
            State::Waiting(_, session) => session,
            _ => None,
        }
    }

    /// From `Waiting` to `Ended`. An error opens no session.
    pub fn answer(&mut self, id: ExchangeId, mut response: Response<Bytes>, is_result: bool) {
        if let Some(session) = self.enter(id, State::Ended).filter(|_| is_result) {
            response.headers_mut().insert(SESSION_ID, session);
        }
        self.push(id, ResponsePart::Whole(response));
    }

    /// From `Waiting` to `Streaming`.
    pub fn begin_stream(&mut self, id: ExchangeId, limits: &EndpointLimits, now: Instant) {
        let mut head = Response::new(());
        let headers = STREAM_HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value)));
        head.headers_mut().extend(headers);
        if let Some(session) = self.enter(id, State::Streaming) {
            head.headers_mut().insert(SESSION_ID, session);
        }
        self.push(id, ResponsePart::Head(head));
        self.plan_keep_alive(id, limits, now);
    }

    fn plan_keep_alive(&mut self, id: ExchangeId, limits: &EndpointLimits, now: Instant) {
        self.set_deadline(id, now.checked_add(limits.keep_alive.max(MIN_KEEP_ALIVE)));
    }

    pub fn keep_alive(&mut self, id: ExchangeId, limits: &EndpointLimits, now: Instant) {
        if self.entries.get(&id).is_some_and(|it| it.unread_bytes == 0) {
            self.write(id, KEEP_ALIVE);
        }
        self.plan_keep_alive(id, limits, now);
    }

    /// An event of any size fits behind less than the limit.
    pub fn has_room(&self, id: ExchangeId, limits: &EndpointLimits) -> bool {
        (self.entries.get(&id)).is_some_and(|it| it.unread_bytes < limits.max_unread_bytes)
    }

    pub fn write(&mut self, id: ExchangeId, chunk: Bytes) {
        self.push(id, ResponsePart::Chunk(chunk));
    }

    /// From `Streaming` to `Ended`.
    pub fn end_stream(&mut self, id: ExchangeId) {
        self.enter(id, State::Ended);
        self.push(id, ResponsePart::End);
    }

    /// Ends a stream without what its client has yet to read, but for the id to resume from.
    pub fn cut_stream(&mut self, id: ExchangeId) {
        if let Some(exchange) = self.entries.get_mut(&id) {
            let is_untouched = matches!(exchange.unread.front(), Some(ResponsePart::Head(_)));
            exchange.unread.truncate(if is_untouched { 2 } else { 0 });
            exchange.unread.shrink_to_fit();
        }
        self.end_stream(id);
    }

    pub fn next_readable(&mut self) -> Option<ExchangeId> {
        self.readable.pop_first()
    }

    pub fn take(&mut self, id: ExchangeId) -> Option<ResponsePart> {
        let exchange = self.entries.get_mut(&id)?;
        let part = exchange.unread.pop_front()?;
        match &part {
            ResponsePart::Whole(_) | ResponsePart::End => self.remove(id),
            ResponsePart::Chunk(chunk) => exchange.unread_bytes -= chunk.len(),
            ResponsePart::Head(_) => {}
        }
        Some(part)
    }

    pub fn remove(&mut self, id: ExchangeId) {
        if let Some(exchange) = self.entries.remove(&id) {
            self.timers.remove(exchange.deadline, id);
            self.readable.remove(&id);
        }
    }

    /// The exchanges that have not ended, with what feeds each.
    #[cfg(feature = "_invariants")]
    pub fn sources(&self) -> BTreeMap<ExchangeId, (PeerId, Channel)> {
        let entries = self.entries.iter();
        entries
            .filter_map(|(&id, it)| Some((id, it.source?)))
            .collect()
    }
}
