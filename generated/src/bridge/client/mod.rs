//! The side that stands behind a client.

mod asking;
mod cache;
mod call_state;
mod calls;
mod carriage;
#[cfg(feature = "streamable")]
mod carried;
mod clock;
mod ending;
mod event;
mod following;
mod input;
mod lifetime;
#[cfg(feature = "streamable")]
mod mirrors;
mod notifications;
mod opening;
mod pages;
mod polls;
mod questions;
mod queue;
mod reopening;
mod reply;
mod retry;
mod roots;
mod rounds;
mod state;
mod task_cancelling;
mod task_tools;
mod tokens;
mod waiter;
mod watches;

pub use event::{CallError, ClientEvent};
pub(crate) use reopening::GoesOn;
pub use reply::Reply;

use super::dialect::Dialect;
use super::fingerprint::Fingerprints;
use super::ids::Counter;
use super::outbox::Outbox;
use super::tasks::Tasks;
use super::{Limits, Transmit};
use crate::bridge::Instant;
use crate::message::{MessageKind, ProtocolVersion};
use crate::v2026_07_28::{
    Implementation, PROTOCOL_VERSION, RequestMetaObject, Root, ServerCapabilities,
};
use cache::Cache;
use calls::Calls;
use carriage::Carriage;
use clock::Stopwatch;
use questions::Questions;
use queue::Queue;
use reopening::Probe;
use state::State;
use task_cancelling::Forsaken;
use tokens::Tokens;
use watches::Watches;

/// What the session does that the user would have to do otherwise. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Help {
    None,
    Questions,
    Tasks,
}

/// A client's side of one connection, whatever revision the server speaks.
///
/// Send it 2026-07-28 requests, and give it what the server sends. With the first request it
/// finds the server's era, and holds the requests until it knows.
///
/// A host switches on [`Self::with_questions_as_events`] or [`Self::with_tasks_followed`], and each
/// call then ends with its final result. Without them a call can end with an `InputRequiredResult`,
/// which is what a gateway needs. A legacy server's own request takes that form too: on stdio it
/// names no call, so it goes to the oldest call in flight that can take it, and is refused if there
/// is none.
///
/// For HTTP, give it to a `streamable::Client`. Never share one session between users.
#[derive(Debug)]
pub struct ClientSession {
    meta: RequestMetaObject,
    versions: Vec<ProtocolVersion>,
    limits: Limits,
    help: Help,
    roots: Option<Vec<Root>>,
    state: State,
    probe: Probe,
    /// `None` unless an HTTP client of this crate carries it.
    carriage: Option<Box<Carriage>>,
    calls: Calls,
    /// For calls and the session's own requests, so that a call is sent under its number.
    ids: Counter,
    /// For a server's lines, under which the responses to a batch are collected.
    line_ids: Counter,
    question_ids: Counter,
    questions: Questions,
    stopwatch: Stopwatch,
    forsaken: Forsaken,
    cache: Cache,
    fingerprints: Fingerprints,
    tokens: Tokens,
    watches: Watches,
    outbox: Outbox,
    events: Queue,
}

impl ClientSession {
    /// A session of the client that `meta` describes. A legacy server learns these capabilities
    /// and this identity once, in `initialize`.
    pub fn new(meta: RequestMetaObject) -> Self {
        Self {
            meta: RequestMetaObject {
                protocol_version: PROTOCOL_VERSION,
                progress_token: None,
                ..meta
            },
            versions: ProtocolVersion::ENABLED.to_vec(),
            limits: Limits::new(),
            help: Help::None,
            roots: None,
            state: State::Opening(Box::default()),
            probe: Probe::Due,
            carriage: None,
            calls: Calls::default(),
            ids: Counter::default(),
            line_ids: Counter::default(),
            question_ids: Counter::default(),
            questions: Questions::default(),
            stopwatch: Stopwatch::default(),
            forsaken: Forsaken::default(),
            cache: Cache::default(),
            fingerprints: Fingerprints::new(),
            tokens: Tokens::default(),
            watches: Watches::default(),
            outbox: Outbox::default(),
            events: Queue::new(),
        }
    }

    /// Sets the limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Speaks only these of the revisions. The default is all. Without a modern one, the session
    /// opens with `initialize` at once.
    #[must_use]
    pub fn with_versions(mut self, versions: &[ProtocolVersion]) -> Self {
        self.versions = Dialect::all_in(versions)
            .map(|it| it.version().clone())
            .collect();
        self
    }

    /// Gives you each thing that the server asks as a [`ClientEvent::Question`], in either era, and
    /// sends the retries itself. No call ends with an `InputRequiredResult` then.
    #[must_use]
    pub fn with_questions_as_events(mut self) -> Self {
        if self.help == Help::None {
            self.help = Help::Questions;
        }
        self
    }

    /// Lets a tool's call end with its result also if the server runs it as a task: the session
    /// polls the task, asks its questions, and cancels it with the call.
    ///
    /// It declares the Tasks extension in [`Self::meta`], and switches on
    /// [`Self::with_questions_as_events`]. A 2025-11-25 tool that requires a task gets one.
    #[must_use]
    pub fn with_tasks_followed(mut self) -> Self {
        Tasks::declare(&mut self.meta.client_capabilities);
        self.help = Help::Tasks;
        self
    }

    /// A `_meta` for your next request, with all that the session declares.
    pub fn meta(&self) -> RequestMetaObject {
        self.meta.clone()
    }

    /// The revision that the server is spoken to in, once it is known.
    pub fn version(&self) -> Option<ProtocolVersion> {
        self.state.dialect().map(|it| it.version().clone())
    }

    /// Who the server says that it is, once the session is open. A modern one need not say.
    pub fn server_info(&self) -> Option<&Implementation> {
        self.state.discovery()?.meta.as_ref()?.server_info.as_ref()
    }

    /// What the server can do, once the session is open. Any request opens it, [`Self::ping`] too.
    pub fn server_capabilities(&self) -> Option<&ServerCapabilities> {
        Some(&self.state.discovery()?.capabilities)
    }

    /// What the server would have the model know of it, once the session is open.
    pub fn instructions(&self) -> Option<&str> {
        self.state.discovery()?.instructions.as_deref()
    }

    /// Whether nothing waits for the server or for you. Acknowledged subscriptions do not count.
    pub fn is_idle(&self) -> bool {
        self.calls.in_flight() == 0 && self.questions.count() == 0
    }

    /// Fails all that has waited too long by `now`, and sends what is due, such as a task's poll.
    pub fn handle_timeout(&mut self, now: Instant) {
        while let Some(question) = self.questions.timers().expired(now) {
            self.question_timed_out(question, now);
        }
        let reading = self.stopwatch.at(now);
        while let Some(id) = self.calls.timers().expired(reading) {
            self.call_is_due(id, now);
        }
        while let Some(id) = self.calls.ping_timers().expired(now) {
            self.call_is_due(id, now);
        }
        while let Some(id) = self.watches.timers().expired(reading) {
            self.give_up_subscribing(id);
        }
        if self.state.deadline().is_some_and(|it| it <= now) {
            match self.state {
                State::Legacy(_) => self.roots_settled(now),
                _ => self.opening_timed_out(now),
            }
        }
    }

    /// The server is gone: every call fails, now and until you [`Self::reopen`] the session.
    pub fn handle_close(&mut self) {
        self.forget_connection();
        self.fail_all(&CallError::Closed);
        self.state = State::Closed;
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.events.pop()
    }

    /// The next message to send.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        let mut transmit = self.outbox.pop()?;
        // A response is a POST of its own, which the server answers with 202.
        if matches!(transmit.kind, MessageKind::Response | MessageKind::Error) {
            (transmit.stream, transmit.ends_stream) = (None, false);
        }
        Some(transmit)
    }

    /// When to call [`Self::handle_timeout`], if anything waits.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let readings = [self.calls.timers().next(), self.watches.timers().next()];
        let reading = readings.into_iter().flatten().min();
        let deadlines = [
            self.state.deadline(),
            self.questions.timers().next(),
            self.calls.ping_timers().next(),
            reading.and_then(|it| self.stopwatch.reaches(it)),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// For the crate's own tests: the number of calls, questions and watched resources that it
    /// holds, or what is unsound.
    #[cfg(feature = "_invariants")]
    #[doc(hidden)]
    pub fn check_invariants(&self) -> Result<usize, &'static str> {
        use call_state::CallState;
        let (calls, mut streams) = (self.calls.check()?, self.check_questions()?);
        for call in calls.values() {
            let fits_state = match (&call.state, &self.state) {
                (CallState::Held(_, request), State::Legacy(legacy)) => legacy.holds(request),
                (CallState::Held(..), state) => state.is_being_opened(),
                (CallState::Asking(..) | CallState::Following(..), state) => {
                    state.dialect().is_some()
                }
                (CallState::AwaitingInput(_, round), State::Legacy(_)) => {
                    let origins = round.questions.values().filter_map(|it| it.origin.as_ref());
                    streams.extend(origins.map(|origin| origin.stream));
                    true
                }
                (CallState::Sent(_, rounds), State::Modern(..)) => rounds.is_none(),
                (CallState::Sent(..), State::Legacy(_)) => true,
                (
                    CallState::Subscribing(_, it) | CallState::Listening(_, it),
                    State::Modern(..),
                ) => it.is_none(),
                (CallState::Subscribing(_, it) | CallState::Listening(_, it), State::Legacy(_)) => {
                    it.is_some()
                }
                _ => false,
            };
            super::require(fits_state, "a call does not fit the session's state")?;
        }
        self.outbox.check(streams.into_iter())?;
        Ok(calls.len() + self.questions.count() + self.watches.check(calls)?)
    }

    fn note_losses(&mut self, method: &str, paths: Vec<String>) {
        if !paths.is_empty() {
            let method = method.to_owned();
            self.events.offer(ClientEvent::Lost { method, paths });
        }
    }
}
