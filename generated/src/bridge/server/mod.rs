//! The side that stands before a server's handler.

mod calls;
mod event;
mod handshake;
mod hosting;
mod input;
mod lifetime;
mod notify;
mod profile;
mod respond;
mod rounds;
mod shutdown;
mod state;
mod subscriptions;

pub use event::ServerEvent;
pub(crate) use hosting::Carrier;
pub(crate) use shutdown::shutting_down;

use std::sync::Arc;

use super::dialect::Dialect;
use super::events::Events;
use super::fingerprint::Fingerprints;
use super::ids::Counter;
use super::limits::timed_out;
use super::outbox::Outbox;
use super::results::Identity;
use super::time::earlier;
use super::{Limits, Transmit};
use crate::bridge::Instant;
use crate::message::{Era, ProtocolVersion};
use crate::v2026_07_28::{
    DiscoverResult, Implementation, PROTOCOL_VERSION, ResultMetaObject, ServerCapabilities,
};
use calls::{CallState, Calls};
use shutdown::Grace;
use state::State;

/// A server's side of one client's connection, whatever revision that client speaks.
///
/// Give it what the client sends. It answers the handshake, `server/discover`, `ping`, bad input
/// and unsupported versions, and hands you every other request as a 2026-07-28 one. Answer in any
/// order, at any time, from any thread that holds the session. Each request gets exactly one
/// response, unless it is cancelled or the session has [overflowed](ServerEvent::Overflowed).
///
/// On stdio, one session serves the process. On HTTP, give one to a `streamable::Endpoint`, which
/// makes one like it for each modern POST and each `Mcp-Session-Id`. Never share one between users.
#[derive(Debug)]
pub struct ServerSession {
    /// `None` if the handler answers for it.
    discovery: Option<Arc<DiscoverResult>>,
    instructions: Option<Arc<str>>,
    /// `None` unless results are to have it.
    identity: Option<Arc<Identity>>,
    versions: Arc<[ProtocolVersion]>,
    carrier: Carrier,
    limits: Limits,
    state: State,
    /// `None` until the server shuts down, which it may in any state.
    grace: Option<Grace>,
    /// That of the last modern request, for a notification that names no version.
    modern: Dialect,
    calls: Calls,
    ids: Counter,
    stream_ids: Counter,
    question_ids: Counter,
    fingerprints: Fingerprints,
    received_bytes: usize,
    outbox: Outbox,
    events: Events<ServerEvent>,
    /// How many of those are requests.
    unread_requests: usize,
}

impl ServerSession {
    /// A session of the server `identity`, which declares `capabilities`.
    pub fn new(identity: Implementation, capabilities: ServerCapabilities) -> Self {
        let meta = ResultMetaObject::new().with_server_info(identity);
        Self::from_discovery(DiscoverResult::new(capabilities, [PROTOCOL_VERSION]).with_meta(meta))
    }

    /// Like [`Self::new`], with the whole answer to `server/discover`, such as its cache hints. The
    /// session sets `supportedVersions`.
    pub fn from_discovery(discovery: DiscoverResult) -> Self {
        Self {
            discovery: Some(Arc::new(discovery)),
            ..Self::relaying()
        }
        .with_server_info_in_results(true)
    }

    /// A session that hands you `server/discover` too, and a legacy `initialize` in that form.
    ///
    /// It is for a gateway, which learns from another server what it can do.
    pub fn relaying() -> Self {
        Self::speaking(ProtocolVersion::ENABLED.into())
    }

    fn speaking(versions: Arc<[ProtocolVersion]>) -> Self {
        Self {
            discovery: None,
            instructions: None,
            identity: None,
            versions,
            carrier: Carrier::Line,
            limits: Limits::new(),
            state: State::New,
            grace: None,
            modern: Dialect::MODERN,
            calls: Calls::default(),
            ids: Counter::default(),
            stream_ids: Counter::default(),
            question_ids: Counter::default(),
            fingerprints: Fingerprints::new(),
            received_bytes: 0,
            outbox: Outbox::default(),
            events: Events::new(),
            unread_requests: 0,
        }
    }

    /// Sets what a client may tell its model about the server, in `server/discover` and `initialize`.
    #[must_use]
    pub fn with_instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = Some(instructions.into().into());
        self
    }

    /// Whether each modern result that does not name the server gets its identity in `_meta`, as
    /// the specification recommends. The default is yes. A relaying session has none to add.
    #[must_use]
    pub fn with_server_info_in_results(mut self, is_added: bool) -> Self {
        let meta = self.discovery.as_ref().and_then(|it| it.meta.as_ref());
        let identity = meta.and_then(|meta| meta.server_info.as_ref());
        self.identity = identity
            .filter(|_| is_added)
            .and_then(|it| Identity::of(it).ok().map(Arc::new));
        self
    }

    /// Sets the limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Speaks only these of the revisions. The default is all.
    #[must_use]
    pub fn with_versions(mut self, versions: &[ProtocolVersion]) -> Self {
        self.versions = Dialect::all_in(versions)
            .map(|it| it.version().clone())
            .collect();
        self
    }

    /// The revision that `initialize` settled on, if the client sent one and it was not refused.
    pub fn legacy_version(&self) -> Option<&ProtocolVersion> {
        let dialect = self.state.dialect();
        dialect.is_legacy().then_some(dialect.version())
    }

    /// Whether every request has had its response. Acknowledged subscriptions do not count.
    pub fn is_idle(&self) -> bool {
        self.calls.in_flight() == 0
    }

    /// Fails all that has waited too long by `now`.
    pub fn handle_timeout(&mut self, now: Instant) {
        while let Some(call) = self.calls.timers().expired(now) {
            let entry = self.calls.get(call).map(|it| (&it.state, it.deadline));
            let error = match (entry, self.limits.hard_limit) {
                (Some((CallState::AwaitingInput(..), _)), _) => {
                    timed_out("answer from the client", self.limits.input_timeout)
                }
                (Some((CallState::Working(work), deadline)), Some(limit))
                    if deadline == work.hard_deadline =>
                {
                    timed_out("result from the server", limit)
                }
                _ => timed_out("result from the server", self.limits.response_timeout),
            };
            self.end_with_error(call, error);
        }
        self.end_grace_if_over(now);
    }

    /// The client is gone: every call is cancelled, and nothing more is read or sent.
    pub fn handle_close(&mut self) {
        self.state.close();
        let calls: Vec<_> = self.calls.after(None).map(|(call, _)| call).collect();
        for call in calls {
            self.end_without_response(call);
        }
        self.outbox = Outbox::default();
    }

    /// The next thing that happened.
    #[inline]
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        let event = self.events.pop();
        self.unread_requests -= usize::from(matches!(event, Some(ServerEvent::Request { .. })));
        event
    }

    /// The next message to send.
    #[inline]
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.outbox.pop()
    }

    /// When to call [`Self::handle_timeout`], if anything waits.
    pub fn poll_timeout(&self) -> Option<Instant> {
        earlier(self.calls.timers().next(), self.grace_deadline())
    }

    /// For the crate's own tests: the number of calls that it holds, or what is unsound.
    #[cfg(feature = "_invariants")]
    #[doc(hidden)]
    pub fn check_invariants(&self) -> Result<usize, &'static str> {
        self.outbox.check(self.calls.check()?.into_iter())?;
        let fits_state = |call: &calls::Call| match &self.state {
            State::Closed(_) => false,
            state => !call.dialect.is_legacy() || call.dialect == state.dialect(),
        };
        let all_fit = self.calls.after(None).all(|(_, call)| fits_state(call));
        super::require(all_fit, "a call has outlived its session")?;
        if let State::Initializing(_, call) = self.state {
            super::require(self.calls.get(call).is_some(), "`initialize` waits in vain")?;
        }
        Ok(self.calls.after(None).count())
    }

    fn is_relaying(&self) -> bool {
        self.discovery.is_none()
    }

    #[inline]
    fn speaks(&self, era: Era) -> bool {
        self.versions.iter().rev().any(|it| it.era() == Some(era))
    }

    fn modern_versions(&self) -> Vec<ProtocolVersion> {
        let modern = self
            .versions
            .iter()
            .filter(|it| it.era() == Some(Era::Modern));
        modern.cloned().collect()
    }

    fn note_drop(&mut self) {
        if self.outbox.note_drop() {
            self.events.push(ServerEvent::Overflowed);
        }
    }

    #[inline]
    fn note_losses(&mut self, method: &str, paths: Vec<String>) {
        if !paths.is_empty() {
            let method = method.to_owned();
            self.events.offer(ServerEvent::Lost { method, paths });
        }
    }
}
