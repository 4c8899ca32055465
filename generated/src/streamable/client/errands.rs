//! The table of errands. One is a message to deliver or a stream to keep open, through all the HTTP
//! requests that this takes.
//!
//! ```text
//!                its turn            a head
//!   Queued ────────────────> Sent ───────────> Reading ───> done, or failed
//!                             ^  └──────┬─────────┘
//!                             │         │ refused or broken
//!                           Ready <─────┼── a redirect
//!                             ^         ├──> Resting, for a time
//!                             └─────────┴──> Parked, until something is there
//! ```

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, StatusCode, Uri};
use sse_core::SseDecoder;

use super::refused::Refused;
use crate::bridge::indexes::{Groups, Timers};
use crate::bridge::{Instant, StreamId};
use crate::streamable::ExchangeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ErrandId(u64);

crate::bridge::ids::numbered!(ErrandId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// The `server/discover` that finds the era.
    Probe,
    Initialize,
    /// A legacy request that sets something for the calls after it.
    Setting,
    /// A legacy `ping` or `resources/subscribe`.
    Upkeep,
    Subscription,
    /// A modern one, whose arguments may be mirrored.
    ToolCall,
    /// Any other request.
    Call,
    /// An answer, or a notification that means the same if it comes twice.
    Signal,
    Notification,
    /// The GET stream of a legacy session.
    Listen,
    /// The GET on which an HTTP+SSE server says everything.
    OldStream,
    Delete,
}

impl Kind {
    /// Whether to send it twice does no harm.
    pub fn is_repeatable(self) -> bool {
        !matches!(self, Self::ToolCall | Self::Call | Self::Notification)
    }

    /// How long it holds back what is queued, which could else overtake it on another connection.
    pub fn precedence(self) -> Option<Duration> {
        match self {
            Self::Setting | Self::Signal | Self::Notification => Some(Duration::from_secs(5)),
            // A server drops what it would send before the stream is open, and some send no head.
            Self::Listen => Some(Duration::from_secs(1)),
            _ => None,
        }
    }
}

pub(super) struct Errand {
    pub id: ErrandId,
    pub kind: Kind,
    /// That of a request.
    pub stream: Option<StreamId>,
    pub body: Bytes,
    /// `None` unless the message is modern.
    pub mirrored: Option<HeaderMap>,
    /// Where a redirect has sent it.
    pub location: Option<Uri>,
    /// From the first event stream that answered it.
    pub events: Option<Events>,
    pub history: History,
    pub state: State,
    pub deadline: Option<Instant>,
    /// Until when it holds back what is queued.
    pub precedes: Option<Instant>,
}

pub(super) struct Events {
    pub decoder: SseDecoder,
    /// How long the server wants the client to wait before it comes back.
    pub retry: Option<Duration>,
}

#[derive(Default)]
pub(super) struct History {
    /// Those in a row.
    pub failures: u32,
    pub redirects: u32,
    pub challenges: u32,
    pub has_listed_tools: bool,
    pub may_have_run: bool,
    /// Whether all that is left is to let its response end, so that the connection can serve again.
    pub is_done: bool,
    /// Which of the user's credentials it was last sent with.
    pub credentials: u64,
}

pub(super) enum State {
    Queued,
    Ready,
    Sent(ExchangeId),
    Reading(ExchangeId, Body),
    Resting,
    /// With the response that it has had, which holds if the wait is in vain.
    Parked(Wait, Box<Refused>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wait {
    Credentials,
    Tools,
    OldEndpoint,
}

pub(super) enum Body {
    Json(StatusCode, Vec<u8>),
    /// Since then.
    Events(Instant),
    Refusal(StatusCode, HeaderMap, Vec<u8>),
    Unwanted,
}

impl Errand {
    /// Its HTTP request, while that is open.
    pub fn exchange(&self) -> Option<ExchangeId> {
        match self.state {
            State::Sent(exchange) | State::Reading(exchange, _) => Some(exchange),
            _ => None,
        }
    }

    /// Whether a legacy stream has answered it, so that a GET takes the place of its POST.
    pub fn is_resuming(&self) -> bool {
        self.events.is_some() && self.stream.is_some()
    }
}

/// All of it follows from the entries.
#[derive(Default, PartialEq)]
struct Indexes {
    by_exchange: BTreeMap<ExchangeId, ErrandId>,
    by_stream: BTreeMap<StreamId, ErrandId>,
    queued: BTreeSet<ErrandId>,
    ready: BTreeSet<ErrandId>,
    parked: Groups<Wait, ErrandId>,
    timers: Timers<ErrandId>,
    precedences: Timers<ErrandId>,
}

impl Indexes {
    fn add(&mut self, errand: &Errand) {
        let id = errand.id;
        match errand.state {
            State::Queued => _ = self.queued.insert(id),
            State::Ready => _ = self.ready.insert(id),
            State::Parked(wait, _) => self.parked.insert(wait, id),
            _ => self
                .by_exchange
                .extend(errand.exchange().map(|it| (it, id))),
        }
        self.by_stream.extend(errand.stream.map(|it| (it, id)));
        self.timers.insert(errand.deadline, id);
        self.precedences.insert(errand.precedes, id);
    }

    fn remove(&mut self, errand: &Errand) {
        let id = errand.id;
        match errand.state {
            State::Queued => _ = self.queued.remove(&id),
            State::Ready => _ = self.ready.remove(&id),
            State::Parked(wait, _) => _ = self.parked.remove(&wait, &id),
            _ => _ = errand.exchange().map(|it| self.by_exchange.remove(&it)),
        }
        errand.stream.map(|it| self.by_stream.remove(&it));
        self.timers.remove(errand.deadline, id);
        self.precedences.remove(errand.precedes, id);
    }
}

/// An errand is taken out to be changed, and put back unless it is over.
#[derive(Default)]
pub(super) struct Errands {
    entries: BTreeMap<ErrandId, Box<Errand>>,
    made: u64,
    indexes: Indexes,
}

impl Errands {
    /// It is not in the table yet.
    pub fn make(&mut self, kind: Kind, state: State) -> Box<Errand> {
        self.made += 1;
        Box::new(Errand {
            id: ErrandId(self.made),
            kind,
            stream: None,
            body: Bytes::new(),
            mirrored: None,
            location: None,
            events: None,
            history: History::default(),
            state,
            deadline: None,
            precedes: None,
        })
    }

    pub fn put(&mut self, errand: Box<Errand>) {
        self.indexes.add(&errand);
        self.entries.insert(errand.id, errand);
    }

    pub fn take(&mut self, id: ErrandId) -> Option<Box<Errand>> {
        let errand = self.entries.remove(&id)?;
        self.indexes.remove(&errand);
        Some(errand)
    }

    pub fn take_by_exchange(&mut self, exchange: ExchangeId) -> Option<Box<Errand>> {
        self.take(*self.indexes.by_exchange.get(&exchange)?)
    }

    pub fn take_by_stream(&mut self, stream: StreamId) -> Option<Box<Errand>> {
        self.take(*self.indexes.by_stream.get(&stream)?)
    }

    pub fn take_parked(&mut self, wait: Wait) -> VecDeque<Box<Errand>> {
        let ids = self
            .indexes
            .parked
            .remove_group(&wait)
            .into_iter()
            .flatten();
        ids.filter_map(|id| self.take(id)).collect()
    }

    pub fn take_where(&mut self, is_wanted: impl Fn(&Errand) -> bool) -> VecDeque<Box<Errand>> {
        let ids = Vec::from_iter(self.iter().filter(|it| is_wanted(it)).map(|it| it.id));
        ids.into_iter().filter_map(|id| self.take(id)).collect()
    }

    /// The next to send.
    pub fn take_next(&mut self) -> Option<Box<Errand>> {
        let is_free = self.indexes.precedences.next().is_none();
        let queued = self.indexes.queued.first().filter(|_| is_free);
        self.take(*self.indexes.ready.first().or(queued)?)
    }

    /// The next whose deadline has come. What has held others back for long enough stops to.
    pub fn take_due(&mut self, now: Instant) -> Option<Box<Errand>> {
        while let Some(id) = self.indexes.precedences.expired(now) {
            let errand = self.entries.get_mut(&id)?;
            self.indexes
                .precedences
                .reset(&mut errand.precedes, None, id);
        }
        self.take(self.indexes.timers.expired(now)?)
    }

    pub fn get(&self, id: ErrandId) -> Option<&Errand> {
        self.entries.get(&id).map(Box::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Errand> {
        self.entries.values().map(Box::as_ref)
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn has_parked(&self, wait: Wait) -> bool {
        self.indexes.parked.contains_key(&wait)
    }

    pub fn deadlines(&self) -> [Option<Instant>; 2] {
        [self.indexes.timers.next(), self.indexes.precedences.next()]
    }

    #[cfg(feature = "_invariants")]
    pub fn check(&self) -> Result<(), &'static str> {
        let mut indexes = Indexes::default();
        self.iter().for_each(|errand| indexes.add(errand));
        crate::bridge::require(indexes == self.indexes, "an index differs from the errands")
    }
}
