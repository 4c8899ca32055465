//! The side that stands before a server's handler.

mod call;
mod event;
mod handshake;
mod input;
mod notify;
mod respond;
mod rounds;
mod subscriptions;

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

pub use event::ServerEvent;

use super::limits::timed_out;
use super::outbox::Outbox;
use super::result_line::signature;
use super::waiting::Waiting;
use super::{Limits, Transmit};
use crate::message::{ProtocolVersion, RequestId};
use crate::v2026_07_28::{
    DiscoverResult, Implementation, PROTOCOL_VERSION, ResultMetaObject, ServerCapabilities,
};
use call::Call;
use handshake::Legacy;
use rounds::Round;

/// A server's side of one client's connection, whatever revision that client speaks.
///
/// Give it what the client sends. It answers the handshake, `server/discover`, `ping`, bad input
/// and unsupported versions, and hands you every other request as a 2026-07-28 one. Answer in any
/// order, at any time, from any thread that holds the session. Each request gets exactly one
/// response unless it is cancelled.
///
/// On stdio, one session serves the process. On HTTP, one serves each modern POST, and one each
/// `Mcp-Session-Id`. Never share one between users.
#[derive(Debug)]
pub struct ServerSession {
    /// `None` if the handler answers for it.
    discovery: Option<Box<DiscoverResult>>,
    instructions: Option<String>,
    /// The member of `_meta` that names the server, as JSON, if results are to have it.
    signature: Option<String>,
    versions: Vec<ProtocolVersion>,
    is_modern: bool,
    limits: Limits,
    legacy: Option<Box<Legacy>>,
    /// The last key of a call, a round or a stream.
    last_key: u64,
    last_question: u64,
    /// The calls that the handler has yet to answer or acknowledge.
    working: Waiting<Box<Call>>,
    /// The subscriptions that it has acknowledged.
    listening: BTreeMap<u64, Box<Call>>,
    /// Those, and the ones that it has yet to acknowledge.
    subscriptions: usize,
    /// The calls that wait for a legacy client's answers.
    rounds: Waiting<Round>,
    /// The key of each request of the client's, in one of the three tables above.
    keys: BTreeMap<RequestId, u64>,
    /// The round of each request of ours.
    questions: BTreeMap<u64, u64>,
    outbox: Outbox,
    events: VecDeque<ServerEvent>,
    is_closed: bool,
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
            discovery: Some(Box::new(discovery)),
            ..Self::relaying()
        }
        .with_server_info_in_results(true)
    }

    /// A session that hands you `server/discover` too, and a legacy `initialize` in that form.
    ///
    /// It is for a gateway, which learns from another server what it can do.
    pub fn relaying() -> Self {
        Self {
            discovery: None,
            instructions: None,
            signature: None,
            versions: ProtocolVersion::ENABLED.to_vec(),
            is_modern: true,
            limits: Limits::new(),
            legacy: None,
            last_key: 0,
            last_question: 0,
            working: Waiting::new(),
            listening: BTreeMap::new(),
            subscriptions: 0,
            rounds: Waiting::new(),
            keys: BTreeMap::new(),
            questions: BTreeMap::new(),
            outbox: Outbox::default(),
            events: VecDeque::new(),
            is_closed: false,
        }
    }

    /// Sets what a client may tell its model about the server, in `server/discover` and `initialize`.
    #[must_use]
    pub fn with_instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = Some(instructions.into());
        self
    }

    /// Whether each modern result that does not name the server gets its identity in `_meta`, as
    /// the specification recommends. The default is yes. A relaying session has none to add.
    #[must_use]
    pub fn with_server_info_in_results(mut self, is_added: bool) -> Self {
        let meta = self.discovery.as_ref().and_then(|it| it.meta.as_ref());
        let identity = meta.and_then(|meta| meta.server_info.as_ref());
        self.signature = identity.filter(|_| is_added).and_then(signature);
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
        let enabled = ProtocolVersion::ENABLED.iter();
        self.versions = enabled
            .filter(|it| versions.contains(it))
            .cloned()
            .collect();
        self.is_modern = self.versions.contains(&PROTOCOL_VERSION);
        self
    }

    /// The revision that `initialize` settled on, if the client sent one.
    pub fn legacy_version(&self) -> Option<&ProtocolVersion> {
        self.legacy.as_ref().map(|legacy| &legacy.version)
    }

    /// Whether every request has had its response. Acknowledged subscriptions do not count.
    pub fn is_idle(&self) -> bool {
        self.working.is_empty()
            && self.rounds.is_empty()
            && self.questions.is_empty()
            && self
                .keys
                .values()
                .all(|key| self.listening.contains_key(key))
            && self.subscriptions == self.listening.len()
            && !self.outbox.has_open_batch()
    }

    /// Fails all that has waited too long by `now`.
    pub fn handle_timeout(&mut self, now: Instant) {
        let (for_handler, for_client) = (self.limits.response_timeout, self.limits.input_timeout);
        while let Some(key) = self.working.expired(for_handler, now) {
            self.withdraw(key, Some(timed_out("result from the server", for_handler)));
        }
        while let Some(key) = self.rounds.expired(for_client, now) {
            self.withdraw(key, Some(timed_out("answer from the client", for_client)));
        }
    }

    /// The client is gone: every call is cancelled, and nothing more is read or sent.
    pub fn handle_close(&mut self) {
        let keys = self.working.keys().chain(self.rounds.keys());
        let keys: Vec<_> = keys.chain(self.listening.keys().copied()).collect();
        keys.into_iter().for_each(|key| self.withdraw(key, None));
        self.outbox.clear();
        self.is_closed = true;
    }

    /// The next thing that happened.
    #[inline]
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        self.events.pop_front()
    }

    /// The next message to send.
    #[inline]
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.outbox.pop()
    }

    /// When to call [`Self::handle_timeout`], if anything waits.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let for_handler = self.working.deadline(self.limits.response_timeout);
        let for_client = self.rounds.deadline(self.limits.input_timeout);
        for_handler.into_iter().chain(for_client).min()
    }

    #[inline]
    fn next_key(&mut self) -> u64 {
        self.last_key += 1;
        self.last_key
    }

    fn note_losses(&mut self, method: &str, paths: Vec<String>) {
        if !paths.is_empty() {
            let method = method.to_owned();
            self.events.push_back(ServerEvent::Lost { method, paths });
        }
    }
}
