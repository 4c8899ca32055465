//! The side that stands behind a client.

mod calls;
mod event;
mod input;
mod lifetime;
mod notifications;
mod opening;
mod questions;
mod queue;
mod reply;
mod retry;
mod state;
mod tokens;
mod watches;

use std::time::Instant;

pub use event::{CallError, ClientEvent};
pub use reply::Reply;

use super::dialect::Dialect;
use super::fingerprint::Fingerprints;
use super::ids::Counter;
use super::limits::{internal, timed_out};
use super::outbox::Outbox;
use super::{Limits, Transmit};
use crate::message::{MessageKind, ProtocolVersion};
use crate::v2026_07_28::{PROTOCOL_VERSION, RequestMetaObject};
use calls::{CallState, Calls, QuestionKey};
use queue::Queue;
use state::State;
use tokens::Tokens;
use watches::Watches;

/// A client's side of one connection, whatever revision the server speaks.
///
/// Send it 2026-07-28 requests, and give it what the server sends. With the first request it
/// finds the server's era, and holds the requests until it knows.
///
/// A legacy server's own request reaches you as an `InputRequiredResult`. On stdio it names no
/// call, so it goes to the oldest call in flight that can take it, and is refused if there is
/// none. So never share one session between users.
#[derive(Debug)]
pub struct ClientSession {
    meta: RequestMetaObject,
    versions: Vec<ProtocolVersion>,
    limits: Limits,
    state: State,
    calls: Calls,
    /// For calls and the session's own requests, so that a call is sent under its number.
    ids: Counter,
    /// For a server's lines, under which the responses to a batch are collected.
    line_ids: Counter,
    last_question: QuestionKey,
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
            state: State::Opening(Box::default()),
            calls: Calls::default(),
            ids: Counter::default(),
            line_ids: Counter::default(),
            last_question: QuestionKey::default(),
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

    /// A `_meta` for your next request.
    pub fn meta(&self) -> RequestMetaObject {
        self.meta.clone()
    }

    /// The revision that the server is spoken to in, once it is known.
    pub fn version(&self) -> Option<ProtocolVersion> {
        self.state.dialect().map(|it| it.version().clone())
    }

    /// Whether nothing waits for the server or for you. Acknowledged subscriptions do not count.
    pub fn is_idle(&self) -> bool {
        self.calls.in_flight() == 0
    }

    /// Fails all that has waited too long by `now`.
    pub fn handle_timeout(&mut self, now: Instant) {
        let (for_server, for_user) = (self.limits.response_timeout, self.limits.input_timeout);
        while let Some(id) = self.calls.timers().expired(now) {
            let reason = match self.calls.state(id) {
                Some(CallState::AwaitingInput(..)) => timed_out("answer from the client", for_user),
                _ => internal("The request timed out"),
            };
            if let Some(call) = self.give_up(id, &reason) {
                self.tell(call, Err(CallError::TimedOut(for_server)));
            }
        }
        while let Some(id) = self.watches.timers().expired(now) {
            self.give_up_subscribing(id);
        }
        if self.state.deadline().is_some_and(|it| it <= now) {
            self.opening_timed_out(now);
        }
    }

    /// The server is gone: every call fails, now and from now on.
    pub fn handle_close(&mut self) {
        self.fail_all(&CallError::Closed);
        self.state = State::Closed;
        (self.watches, self.outbox) = Default::default();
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
        let deadlines = [
            self.state.deadline(),
            self.calls.timers().next(),
            self.watches.timers().next(),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// For the crate's own tests: the number of calls and watched resources that it holds, or what
    /// is unsound.
    #[cfg(feature = "_invariants")]
    #[doc(hidden)]
    pub fn check_invariants(&self) -> Result<usize, &'static str> {
        let (calls, mut streams) = (self.calls.check()?, Vec::new());
        for call in calls.values() {
            let fits_state = match (&call.state, &self.state) {
                (CallState::Held(..), state) => state.is_being_opened(),
                (CallState::AwaitingInput(_, round), State::Legacy(_)) => {
                    let origins = round.questions.values().filter_map(|it| it.origin.as_ref());
                    streams.extend(origins.map(|origin| origin.stream));
                    true
                }
                (CallState::Sent(_, rounds), State::Modern(_)) => rounds.is_none(),
                (CallState::Sent(..), State::Legacy(_)) => true,
                (CallState::Subscribing(_, it) | CallState::Listening(_, it), State::Modern(_)) => {
                    it.is_none()
                }
                (CallState::Subscribing(_, it) | CallState::Listening(_, it), State::Legacy(_)) => {
                    it.is_some()
                }
                _ => false,
            };
            super::require(fits_state, "a call does not fit the session's state")?;
        }
        self.outbox.check(streams.into_iter())?;
        Ok(calls.len() + self.watches.check(calls)?)
    }

    fn note_losses(&mut self, method: &str, paths: Vec<String>) {
        if !paths.is_empty() {
            let method = method.to_owned();
            self.events.offer(ClientEvent::Lost { method, paths });
        }
    }
}
