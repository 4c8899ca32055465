//! The server's side: many sessions behind one path.

mod accept;
mod caller;
mod commands;
mod delivery;
mod events;
mod exchanges;
mod incoming;
mod limits;
mod peers;
mod post;
mod refusals;
mod replay;
mod session_id;
mod sessions;
mod shutdown;
mod sites;

pub use caller::Caller;
pub use exchanges::ResponsePart;
pub use incoming::Incoming;
pub use limits::EndpointLimits;

use std::collections::BTreeMap;
use std::fmt;
use std::time::SystemTime;

use super::ExchangeId;
use crate::bridge::events::Events;
use crate::bridge::ids::Counter;
use crate::bridge::time::earlier;
use crate::bridge::{CallId, Carrier, Instant, ServerEvent, ServerSession};
use crate::http::{ParamHeaders, Refusal};
use crate::message::Decoder;
use crate::shape::Violation;
use crate::toolkit::StateKey;
use crate::v2026_07_28::Tool;
use exchanges::Exchanges;
use incoming::Verb;
use peers::{Peer, PeerId, Peers};
use refusals::{response_to, unknown_session};
use session_id::{Sealing, SessionIds};
use shutdown::Closing;
use sites::Sites;

/// Serves every POST, GET and DELETE of one path, for clients of every revision.
///
/// It holds all sessions and streams, and hands you 2026-07-28 requests as one [`ServerSession`] would,
/// each with its [`Caller`]. `C` is your own context in that. [The module](super) has an example.
///
/// | when | call |
/// |---|---|
/// | a request arrives | [`read_head`](Self::read_head), then [`handle_request`](Self::handle_request) |
/// | a connection can take more | [`poll_response`](Self::poll_response), until it gives `None` |
/// | a connection is gone before its response has ended | [`handle_hangup`](Self::handle_hangup) |
/// | the time of [`poll_timeout`](Self::poll_timeout) has come | [`handle_timeout`](Self::handle_timeout) |
/// | you have called any method that takes `now` | [`poll_event`](Self::poll_event) and [`poll_readable`](Self::poll_readable), until they give `None` |
pub struct Endpoint<C = ()> {
    template: ServerSession,
    keeps_sessions: bool,
    sites: Sites,
    /// Those with arguments that are mirrored in headers.
    tools: BTreeMap<String, ParamHeaders>,
    session_ids: SessionIds,
    call_ids: Counter,
    peers: Peers<C>,
    shared: Shared<C>,
    closing: Option<Closing>,
}

/// Shows nothing that a client has sent.
impl<C> fmt::Debug for Endpoint<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Endpoint"))
            .field("sessions", &self.peers.sessions())
            .field("exchanges", &self.shared.exchanges.count())
            .field("calls", &self.shared.calls.len())
            .finish_non_exhaustive()
    }
}

/// What every session works on.
struct Shared<C> {
    limits: EndpointLimits,
    exchanges: Exchanges,
    /// Whose each call is, while the handler has it.
    calls: BTreeMap<CallId, PeerId>,
    events: Events<(ServerEvent, Caller<C>)>,
}

impl<C> Endpoint<C> {
    /// An endpoint whose sessions have the identity, capabilities, versions and limits of `template`.
    /// If its decoder has no heap limit, they get [the recommended one](Decoder::RECOMMENDED_MAX_HEAP_BYTES).
    ///
    /// Draw the `random` bytes anew for each endpoint, from a secure source: session ids come from them.
    pub fn new(template: ServerSession, random: &[u8; 32]) -> Self {
        let mut limits = *template.limits();
        let heap = limits.decoder.max_heap_bytes();
        let heap = heap.unwrap_or(Decoder::RECOMMENDED_MAX_HEAP_BYTES);
        limits.decoder = limits.decoder.with_max_heap_bytes(heap);
        Self {
            template: template.with_limits(limits),
            keeps_sessions: true,
            sites: Sites::default(),
            tools: BTreeMap::new(),
            session_ids: SessionIds::new(random),
            call_ids: Counter::default(),
            peers: Peers::new(),
            shared: Shared {
                limits: EndpointLimits::new(),
                exchanges: Exchanges::new(),
                calls: BTreeMap::new(),
                events: Events::new(),
            },
            closing: None,
        }
    }

    /// Sets the limits.
    #[must_use]
    pub fn with_limits(mut self, limits: EndpointLimits) -> Self {
        self.shared.limits = limits;
        self
    }

    /// Allows these values of `Host` beside loopback: `mcp.example.com` on any port,
    /// `mcp.example.com:8443` on that one, or `*` for all. There is no other wildcard, and no scheme.
    ///
    /// A second call adds to the first.
    #[must_use]
    pub fn with_allowed_hosts(
        mut self,
        hosts: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.sites.hosts.extend(hosts.into_iter().map(Into::into));
        self
    }

    /// Allows the web pages of these origins beside loopback, such as `https://app.example.com`, or
    /// `*` for all. Each needs its scheme, and there is no other wildcard.
    ///
    /// A second call adds to the first. A client that is no browser sends no `Origin`, and needs none.
    #[must_use]
    pub fn with_allowed_origins(
        mut self,
        origins: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.sites
            .origins
            .extend(origins.into_iter().map(Into::into));
        self
    }

    /// Seals each legacy session into its id, so that any endpoint with this key can take it up, also
    /// after a restart. `wall_time` and `now` are the same moment.
    #[must_use]
    pub fn with_sealed_sessions(
        mut self,
        key: StateKey,
        wall_time: SystemTime,
        now: Instant,
    ) -> Self {
        self.session_ids.sealing = Some(Sealing {
            key,
            wall_time,
            instant: now,
        });
        self
    }

    /// Serves each legacy request on its own, for a platform that keeps nothing between requests.
    ///
    /// A legacy client then gets no session id, has no capabilities and so no forms, and is not
    /// promised logs, list changes or subscriptions. It cancels by hanging up.
    #[must_use]
    pub fn without_sessions(mut self) -> Self {
        self.keeps_sessions = false;
        self
    }

    /// Sets the tools whose `x-mcp-header` arguments a modern call must mirror in its headers. Give it
    /// all tools at the start, and whenever they change.
    ///
    /// # Errors
    ///
    /// If an annotation breaks the specification's rules, for which clients leave that tool out. The
    /// endpoint then keeps the tools that it had.
    pub fn set_tools<'t>(
        &mut self,
        tools: impl IntoIterator<Item = &'t Tool>,
    ) -> Result<(), Violation> {
        let mut mirrored = BTreeMap::new();
        for tool in tools {
            let headers = ParamHeaders::of_tool(&tool.name, &tool.input_schema)?;
            if headers != ParamHeaders::none() {
                mirrored.insert(tool.name.clone(), headers);
            }
        }
        self.tools = mirrored;
        Ok(())
    }

    /// Takes a request that has been read, from the `caller` that you have authenticated. Its response,
    /// a refusal too, comes from [`Self::poll_response`].
    pub fn handle_request(
        &mut self,
        incoming: Incoming,
        caller: Caller<C>,
        now: Instant,
    ) -> ExchangeId {
        self.handle_timeout(now);
        let verbs = match incoming.request.is_err() && self.has_sessions() {
            true => "GET, POST, DELETE",
            false => "POST",
        };
        let served = incoming.request.and_then(|request| match request.verb {
            Verb::Post => self.post(&request, &caller, now),
            Verb::Get => self.get(&request, &caller, now),
            Verb::Delete => self.delete(&request, &caller, now),
        });
        served.unwrap_or_else(|it| self.shared.exchanges.answered(response_to(&it, verbs)))
    }

    /// The connection of `exchange` is gone. That cancels a modern call, while a legacy one goes on
    /// for its client to resume. After the last part of a response, this does nothing.
    pub fn handle_hangup(&mut self, exchange: ExchangeId, now: Instant) {
        let source = self.shared.exchanges.source(exchange);
        self.shared.exchanges.remove(exchange);
        if let Some((peer, channel)) = source {
            self.drive(peer, now, |peer, _| peer.attached.remove(&channel));
        }
    }

    /// Does what is due by `now`: keep-alives, and the end of calls and sessions whose time is up.
    pub fn handle_timeout(&mut self, now: Instant) {
        while let Some(peer) = self.peers.timers().expired(now) {
            self.drive(peer, now, |peer, _| {
                peer.session.handle_timeout(now);
                peer.kept.iter_mut().for_each(|it| it.replay.expire(now));
            });
        }
        while let Some(exchange) = self.shared.exchanges.timers().expired(now) {
            if let Some((peer, channel)) = self.shared.exchanges.source(exchange) {
                _ = self.step(peer, |peer, shared| {
                    peer.begin_stream(channel, 0, shared, now)
                });
            }
            (self.shared.exchanges).keep_alive(exchange, &self.shared.limits, now);
        }
        if self.closing_deadline().is_some_and(|it| it <= now) {
            self.closing = Some(Closing::Over);
        }
    }

    /// The next thing that happened, and whom it concerns.
    ///
    /// A request has the caller of its POST, a legacy client's retry too. `StreamEnded` never comes,
    /// and `Overflowed` says that a stream was ended because its client did not read.
    pub fn poll_event(&mut self) -> Option<(ServerEvent, Caller<C>)> {
        self.shared.events.pop()
    }

    /// The next exchange that has got more for [`Self::poll_response`] since this last gave it, so
    /// that you can wake whatever writes it.
    pub fn poll_readable(&mut self) -> Option<ExchangeId> {
        self.shared.exchanges.next_readable()
    }

    /// The next part of a response, if there is one yet. Take it only when the connection has room:
    /// what you leave counts against [`EndpointLimits::max_unread_bytes`].
    pub fn poll_response(&mut self, exchange: ExchangeId) -> Option<ResponsePart> {
        self.shared.exchanges.take(exchange)
    }

    /// When to call [`Self::handle_timeout`], if anything waits.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let own = earlier(
            self.peers.timers().next(),
            self.shared.exchanges.timers().next(),
        );
        earlier(own, self.closing_deadline())
    }

    /// For the crate's own tests: the number of things that it holds, or what is unsound.
    #[cfg(feature = "_invariants")]
    #[doc(hidden)]
    pub fn check_invariants(&self) -> Result<usize, &'static str> {
        use crate::bridge::require;
        let (mut attached, mut count) = (BTreeMap::new(), self.shared.exchanges.count());
        for peer in self.peers.iter() {
            attached.extend((peer.attached.iter()).map(|(&channel, &it)| (it, (peer.id, channel))));
            count += 1 + peer.session.check_invariants()? + peer.callers.len();
            count += peer.kept.as_ref().map_or(0, |it| it.replay.count());
            let has_purpose = peer.kept.is_some() || !peer.attached.is_empty();
            require(has_purpose, "a session has outlived its POST")?;
        }
        let is_held = |(&call, &peer)| {
            self.peers
                .get(peer)
                .is_some_and(|it| it.session.is_open(call))
        };
        require(self.shared.calls.iter().all(is_held), "a call has ended")?;
        require(
            attached == self.shared.exchanges.sources(),
            "an exchange and its session differ",
        )?;
        Ok(count)
    }

    /// [`Self::settle`] must follow.
    fn spawn(&mut self, carrier: Carrier, caller: &Caller<C>) -> PeerId {
        self.peers
            .insert(self.template.spawn(carrier), caller.clone())
    }

    /// The only way to change a session, as it lends the counter of calls.
    fn step<T>(
        &mut self,
        peer: PeerId,
        step: impl FnOnce(&mut Peer<C>, &mut Shared<C>) -> T,
    ) -> Result<T, Refusal> {
        let peer = self.peers.get_mut(peer).ok_or_else(unknown_session)?;
        peer.session.swap_call_ids(&mut self.call_ids);
        let outcome = step(peer, &mut self.shared);
        peer.session.swap_call_ids(&mut self.call_ids);
        Ok(outcome)
    }

    fn drive<T>(
        &mut self,
        peer: PeerId,
        now: Instant,
        step: impl FnOnce(&mut Peer<C>, &mut Shared<C>) -> T,
    ) -> Option<T> {
        let outcome = self.step(peer, step).ok()?;
        self.settle(peer, now);
        Some(outcome)
    }

    /// Sends what the session has to say, and then sets its timer or ends it.
    fn settle(&mut self, peer: PeerId, now: Instant) {
        let is_over = self.step(peer, |peer, shared| {
            peer.flush(shared, now);
            peer.rest(&shared.limits, now)
        });
        if is_over == Ok(true) {
            return self.end_peer(peer, now);
        }
        self.wind_down(peer, now);
        self.peers.schedule(peer, &self.shared.limits);
    }

    fn end_peer(&mut self, peer: PeerId, now: Instant) {
        _ = self.step(peer, |peer, shared| peer.close(shared, now));
        self.peers.remove(peer);
        self.wind_down(peer, now);
    }
}
