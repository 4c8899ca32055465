//! The side that stands behind a client.

mod event;
mod exchange;
mod input;
mod notifications;
mod opening;
mod questions;
mod reply;
mod retry;
mod watches;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Instant;

pub use event::{CallError, ClientEvent};
pub use reply::Reply;

use super::limits::timed_out;
use super::outbox::Outbox;
use super::payloads::{fill_meta, is_retry, refuse_tasks};
use super::waiting::Waiting;
use super::{CallId, Limits, Transmit};
use crate::message::{MessageKind, ProgressToken, ProtocolVersion, RequestId, RpcError};
use crate::v2026_07_28::{PROTOCOL_VERSION, RequestFromClient, RequestMetaObject};
use exchange::Exchange;
use opening::State;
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
    /// The last id of a call or of a request of the session's own. A call's request has its id.
    last_id: u64,
    /// The last key of a parked call, a question or a server's batch.
    last_key: u64,
    /// The calls that wait for a response or an acknowledgement, with the id of their exchange.
    calls: Waiting<u64>,
    /// Those that wait for the server's era to be known.
    held: BTreeMap<u64, RequestFromClient>,
    /// The notifications that wait with them, each with the last id before it.
    held_notifications: VecDeque<(u64, Transmit)>,
    /// The calls that are subscriptions, acknowledged or not.
    subscriptions: BTreeSet<u64>,
    /// The requests that the server has, by their id.
    exchanges: BTreeMap<u64, Exchange>,
    /// The exchange of each progress token that the server knows.
    tokens: BTreeMap<ProgressToken, u64>,
    /// The exchanges that wait for the user's retry.
    parked: Waiting<u64>,
    /// The exchange of each open request of a legacy server's.
    questions: BTreeMap<RequestId, u64>,
    watches: Watches,
    outbox: Outbox,
    events: VecDeque<ClientEvent>,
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
            state: State::New,
            last_id: 0,
            last_key: 0,
            calls: Waiting::new(),
            held: BTreeMap::new(),
            held_notifications: VecDeque::new(),
            subscriptions: BTreeSet::new(),
            exchanges: BTreeMap::new(),
            tokens: BTreeMap::new(),
            parked: Waiting::new(),
            questions: BTreeMap::new(),
            watches: Watches::new(),
            outbox: Outbox::default(),
            events: VecDeque::new(),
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
        let enabled = ProtocolVersion::ENABLED.iter();
        self.versions = enabled
            .filter(|it| versions.contains(it))
            .cloned()
            .collect();
        self
    }

    /// A `_meta` for your next request.
    pub fn meta(&self) -> RequestMetaObject {
        self.meta.clone()
    }

    /// The revision that the server is spoken to in, once it is known.
    pub fn version(&self) -> Option<ProtocolVersion> {
        match &self.state {
            State::Modern => Some(PROTOCOL_VERSION),
            State::Legacy(legacy) => Some(legacy.version.clone()),
            _ => None,
        }
    }

    /// Whether nothing waits for the server or for you. Acknowledged subscriptions do not count.
    pub fn is_idle(&self) -> bool {
        let listens = |id: &u64| self.subscriptions.contains(id);
        let is_open = |id: &u64| self.exchanges.contains_key(id) || self.watches.has_listener(*id);
        self.calls.is_empty()
            && self.held.is_empty()
            && self.parked.is_empty()
            && self.questions.is_empty()
            && self
                .exchanges
                .keys()
                .chain(self.tokens.values())
                .all(listens)
            && self.subscriptions.iter().all(is_open)
            && self.watches.is_idle()
            && !self.outbox.has_open_batch()
    }

    /// Sends a request, or the retry of one. Its end, a refusal too, comes as a
    /// [`ClientEvent::Response`].
    ///
    /// A custom request gets the members of the session's `_meta` that it lacks.
    pub fn request(&mut self, request: impl Into<RequestFromClient>, now: Instant) -> CallId {
        let call = self.next_id();
        let accepted = match self.state {
            State::Closed => Err(CallError::Closed),
            _ => self
                .accept(call, request.into(), now)
                .map_err(CallError::Refused),
        };
        if let Err(error) = accepted {
            self.finish(call, Err(error));
        }
        CallId(call)
    }

    fn accept(
        &mut self,
        call: u64,
        mut request: RequestFromClient,
        now: Instant,
    ) -> Result<(), RpcError> {
        if let RequestFromClient::CustomRequest(custom) = &mut request {
            fill_meta(custom, &self.meta)?;
        }
        if matches!(self.state, State::Legacy(_)) && is_retry(&mut request) {
            refuse_tasks(request.method())?;
            return self.resume(call, request, now);
        }
        self.limits
            .admit_request(self.calls.len() + self.parked.len())?;
        if let RequestFromClient::SubscriptionsListenRequest(_) = request {
            self.limits.admit_subscription(self.subscriptions.len())?;
            self.subscriptions.insert(call);
        }
        self.calls.insert(call, now, call);
        self.dispatch(call, request, now)
    }

    /// Gives up a call or ends a subscription, and tells the server. It will have no response.
    pub fn cancel(&mut self, call: CallId) {
        self.stop(call.0, "The client cancelled the request");
    }

    /// Fails all that has waited too long by `now`.
    pub fn handle_timeout(&mut self, now: Instant) {
        let (for_server, for_user) = (self.limits.response_timeout, self.limits.input_timeout);
        if self
            .opening_deadline()
            .is_some_and(|deadline| deadline <= now)
        {
            self.opening_failed(CallError::TimedOut(for_server), now);
        }
        while let Some(call) = self.calls.expired(for_server, now) {
            self.stop(call, "The request timed out");
            self.finish(call, Err(CallError::TimedOut(for_server)));
        }
        while let Some(id) = self.watches.expired(for_server, now) {
            self.give_up_subscribing(id);
        }
        while let Some(key) = self.parked.expired(for_user, now) {
            self.unpark(key, &timed_out("answer from the client", for_user));
        }
    }

    /// The server is gone: every call fails, now and from now on.
    pub fn handle_close(&mut self) {
        let calls: BTreeSet<_> = self
            .calls
            .keys()
            .chain(self.subscriptions.clone())
            .collect();
        for call in calls {
            self.finish(call, Err(CallError::Closed));
        }
        *self = Self {
            state: State::Closed,
            last_id: self.last_id,
            events: std::mem::take(&mut self.events),
            ..Self::new(self.meta())
        };
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.events.pop_front()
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
            self.opening_deadline(),
            self.calls.deadline(self.limits.response_timeout),
            self.watches.deadline(self.limits.response_timeout),
            self.parked.deadline(self.limits.input_timeout),
        ];
        deadlines.into_iter().flatten().min()
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn next_key(&mut self) -> u64 {
        self.last_key += 1;
        self.last_key
    }

    fn note_losses(&mut self, method: &str, paths: Vec<String>) {
        if !paths.is_empty() {
            let method = method.to_owned();
            self.events.push_back(ClientEvent::Lost { method, paths });
        }
    }
}
