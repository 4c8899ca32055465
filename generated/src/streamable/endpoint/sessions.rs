//! A legacy session's life: its id, its GET stream and its DELETE.

use http::{HeaderMap, StatusCode};

use super::events::EventId;
use super::incoming::Request;
use super::peers::{Kept, PeerId};
use super::refusals::{admit, empty, refusal, unknown_session};
use super::replay::{Replay, Rest};
use super::session_id::SessionKey;
use super::{Caller, Endpoint};
use crate::bridge::{Carrier, Instant};
use crate::http::{Post, Refusal};
use crate::json::{JsonObject, JsonValue};
use crate::message::{Era, ProtocolVersion};
use crate::streamable::ExchangeId;
use crate::streamable::headers::{self, LAST_EVENT_ID, PROTOCOL_VERSION, SESSION_ID};

/// A session keeps what its client said of itself, which may be as long as any body.
const SESSION_BYTES: usize = 16 << 10;

impl<C> Endpoint<C> {
    pub(super) fn has_sessions(&self) -> bool {
        let mut versions = self.template.versions().iter();
        self.keeps_sessions && versions.any(|it| it.era() == Some(Era::Legacy))
    }

    pub(super) fn admit_session(&self) -> Result<(), Refusal> {
        self.admit_work()?;
        admit(
            self.peers.sessions(),
            self.shared.limits.max_sessions,
            "sessions",
        )
    }

    /// Gives the id of the session that has just read an `initialize` of so many `bytes`, unless it
    /// refused that.
    pub(super) fn keep_new_session(
        &mut self,
        peer: PeerId,
        bytes: usize,
        caller: &Caller<C>,
        now: Instant,
    ) -> Option<String> {
        let session = &self.peers.get(peer)?.session;
        session.legacy_version()?;
        let lifetime = self.shared.limits.sealed_lifetime;
        let (id, end) =
            (self.session_ids).issue(|| session.brief_hello(), caller.name(), lifetime, now);
        self.keep(
            peer,
            self.session_ids.key_of(&id, caller.name()),
            bytes,
            end,
        );
        Some(id)
    }

    fn keep(&mut self, peer: PeerId, key: SessionKey, bytes: usize, end: Option<Instant>) {
        let kept = Kept {
            key,
            weight: 1 + bytes / SESSION_BYTES,
            end,
            idle_since: None,
            replay: Replay::new(self.session_ids.draw() as u64),
        };
        self.peers.keep(peer, kept);
    }

    pub(super) fn live_session_of(
        &self,
        headers: &HeaderMap,
        caller: &Caller<C>,
    ) -> Option<PeerId> {
        let id = headers::text(headers, SESSION_ID)?;
        self.peers
            .with_key(&self.session_ids.key_of(id, caller.name()))
    }

    /// The session that a request names, which is taken up from its id if it is not here.
    /// [`Self::settle`] must follow.
    pub(super) fn session_of(
        &mut self,
        headers: &HeaderMap,
        caller: &Caller<C>,
        now: Instant,
    ) -> Result<PeerId, Refusal> {
        let id = headers::text(headers, SESSION_ID).unwrap_or_default();
        let key = self.session_ids.key_of(id, caller.name());
        if let Some(peer) = self
            .peers
            .with_key(&key)
            .and_then(|it| self.peers.get_mut(it))
        {
            peer.caller = caller.clone();
            peer.kept.iter_mut().for_each(|it| it.idle_since = None);
            return Ok(peer.id);
        }
        let opened = self.session_ids.open(id, caller.name(), now);
        let opened = opened
            .filter(|(hello, _)| self.speaks_version_of(hello) && !self.peers.was_deleted(&key));
        let (hello, end) = opened.ok_or_else(unknown_session)?;
        self.admit_session()?;
        let peer = self.spawn(Carrier::Streams, caller);
        self.keep(peer, key, id.len(), end);
        // Some clients hold an id in 32 bits with a sign.
        let last_question = self.session_ids.draw() as u32 >> 2;
        self.drive(peer, now, |it, _| {
            it.session.take_up(hello, last_question, now)
        });
        Ok(peer)
    }

    /// A replica with other versions would else negotiate one that the client never hears of.
    fn speaks_version_of(&self, hello: &JsonObject) -> bool {
        let named = hello.get("protocolVersion").and_then(JsonValue::as_str);
        named.is_some_and(|it| {
            self.template
                .versions()
                .contains(&ProtocolVersion::from(&*it))
        })
    }

    /// GET and DELETE exist only within a session.
    fn check_session_headers(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        if !self.has_sessions() || !headers.contains_key(SESSION_ID) {
            let message = "Use POST: GET and DELETE need the Mcp-Session-Id of a legacy session";
            return Err(refusal(StatusCode::METHOD_NOT_ALLOWED, message));
        }
        let name = PROTOCOL_VERSION;
        let versions = headers.get_all(&name).into_iter();
        let versions = Vec::from_iter(versions.map(|it| (name.as_str(), it.as_bytes())));
        Post::new(&versions, self.template.versions()).check_session_version()
    }

    /// Opens the GET stream or resumes any. A connection that it had so far is ended.
    pub(super) fn get(
        &mut self,
        request: &Request,
        caller: &Caller<C>,
        now: Instant,
    ) -> Result<ExchangeId, Refusal> {
        self.check_session_headers(&request.headers)?;
        if !request.accept.stream {
            let message = "The Accept header of a GET must allow text/event-stream";
            return Err(refusal(StatusCode::NOT_ACCEPTABLE, message));
        }
        let foreign = || {
            refusal(
                StatusCode::BAD_REQUEST,
                "The Last-Event-ID is none of this server's",
            )
        };
        let last = headers::text(&request.headers, LAST_EVENT_ID).filter(|it| !it.is_empty());
        let last = last
            .map(|it| EventId::parse(it).ok_or_else(foreign))
            .transpose()?;
        let channel = last.and_then(|it| it.channel);
        match channel {
            Some(_) => self.admit_exchange()?,
            None => self.admit_work()?,
        }
        let peer = self.session_of(&request.headers, caller, now)?;
        let resumed = self.drive(peer, now, |peer, shared| {
            let number = match peer.kept.as_ref()?.replay.rest_after(last) {
                Rest::After(number) => number,
                // This tells a client to stop trying.
                Rest::Nothing => {
                    return Some(shared.exchanges.answered(empty(StatusCode::NO_CONTENT)));
                }
                Rest::Lost => return None,
            };
            peer.disconnect(channel, shared, now);
            let exchange = shared.exchanges.waiting((peer.id, channel), request.accept);
            peer.attached.insert(channel, exchange);
            peer.begin_stream(channel, number, shared, now);
            let replay = &mut peer.kept.as_mut()?.replay;
            for event in replay.events_after(channel, number) {
                shared.exchanges.write(exchange, event.clone());
            }
            replay.note_sent(channel);
            // Some servers send no head until there is a byte of the body.
            shared.exchanges.keep_alive(exchange, &shared.limits, now);
            if channel.is_some_and(|stream| !peer.callers.contains_key(&stream)) {
                peer.disconnect(channel, shared, now);
            }
            Some(exchange)
        });
        let gone = "The events after this Last-Event-ID are no longer kept";
        (resumed.ok_or_else(unknown_session)?).ok_or_else(|| refusal(StatusCode::GONE, gone))
    }

    pub(super) fn delete(
        &mut self,
        request: &Request,
        caller: &Caller<C>,
        now: Instant,
    ) -> Result<ExchangeId, Refusal> {
        self.check_session_headers(&request.headers)?;
        let id = headers::text(&request.headers, SESSION_ID).unwrap_or_default();
        let key = self.session_ids.key_of(id, caller.name());
        let is_sealed = self.session_ids.open(id, caller.name(), now).is_some();
        match self.peers.with_key(&key) {
            Some(peer) => self.end_peer(peer, now),
            None if is_sealed && !self.peers.was_deleted(&key) => {}
            None => return Err(unknown_session()),
        }
        if is_sealed {
            self.peers.note_deleted(key, &self.shared.limits);
        }
        Ok(self
            .shared
            .exchanges
            .answered(empty(StatusCode::NO_CONTENT)))
    }
}
