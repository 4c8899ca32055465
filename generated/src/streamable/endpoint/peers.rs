//! The table of sessions: one for each legacy client, and one for each POST that belongs to none.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::events::Channel;
use super::replay::Replay;
use super::session_id::SessionKey;
use super::{Caller, EndpointLimits};
use crate::bridge::indexes::{Timers, free_if_empty};
use crate::bridge::time::earlier;
use crate::bridge::{Instant, ServerSession, StreamId};
use crate::streamable::ExchangeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PeerId(u64);

crate::bridge::ids::numbered!(PeerId);

#[derive(Debug)]
pub(super) struct Peer<C> {
    pub id: PeerId,
    pub session: ServerSession,
    /// That of its latest request.
    pub caller: Caller<C>,
    /// Who sent each POST that is still owed a response.
    pub callers: BTreeMap<StreamId, Caller<C>>,
    /// The connection of each stream that has one.
    pub attached: BTreeMap<Channel, ExchangeId>,
    /// `None` if it ends with its one POST.
    pub kept: Option<Kept>,
    deadline: Option<Instant>,
}

/// What a session with an id has.
#[derive(Debug)]
pub(super) struct Kept {
    pub key: SessionKey,
    /// For how many sessions it counts.
    pub weight: usize,
    /// When its id stops to hold.
    pub end: Option<Instant>,
    /// Since when it has had no call and no connection.
    pub idle_since: Option<Instant>,
    pub replay: Replay,
}

impl Kept {
    fn expiry(&self, limits: &EndpointLimits) -> Option<Instant> {
        let idle = self
            .idle_since
            .and_then(|it| it.checked_add(limits.idle_timeout));
        earlier(self.end, idle)
    }
}

impl<C> Peer<C> {
    /// Notes whether it is in use after a step, and says whether it is over.
    pub fn rest(&mut self, limits: &EndpointLimits, now: Instant) -> bool {
        let Some(kept) = &mut self.kept else {
            return self.attached.is_empty();
        };
        let is_idle = self.session.is_idle();
        kept.idle_since =
            (is_idle && self.attached.is_empty()).then(|| kept.idle_since.unwrap_or(now));
        if is_idle {
            self.session.shrink();
            free_if_empty(&mut self.callers);
            free_if_empty(&mut self.attached);
        }
        self.session.legacy_version().is_none() || kept.expiry(limits).is_some_and(|it| it <= now)
    }

    /// Whether a client still waits for a response of this session.
    pub fn is_busy(&self, now: Instant) -> bool {
        !self.session.is_idle()
            || (self.kept.as_ref()).is_some_and(|it| it.replay.holds_a_response(now))
    }
}

#[derive(Debug)]
pub(super) struct Peers<C> {
    entries: BTreeMap<PeerId, Box<Peer<C>>>,
    last: PeerId,
    by_key: BTreeMap<SessionKey, PeerId>,
    weight: usize,
    timers: Timers<PeerId>,
    /// The latest sessions that were deleted, whose sealed ids would else open them again.
    deleted: BTreeSet<SessionKey>,
    deletions: VecDeque<SessionKey>,
}

impl<C> Peers<C> {
    pub fn new() -> Self {
        Self {
            entries: BTreeMap::new(),
            last: PeerId(0),
            by_key: BTreeMap::new(),
            weight: 0,
            timers: Timers::default(),
            deleted: BTreeSet::new(),
            deletions: VecDeque::new(),
        }
    }

    pub fn insert(&mut self, session: ServerSession, caller: Caller<C>) -> PeerId {
        self.last.0 += 1;
        let peer = Peer {
            id: self.last,
            session,
            caller,
            callers: BTreeMap::new(),
            attached: BTreeMap::new(),
            kept: None,
            deadline: None,
        };
        self.entries.insert(self.last, Box::new(peer));
        self.last
    }

    /// Lets the session outlive its POST.
    pub fn keep(&mut self, id: PeerId, kept: Kept) {
        if let Some(peer) = self.entries.get_mut(&id) {
            self.by_key.insert(kept.key, id);
            self.weight += kept.weight;
            peer.kept = Some(kept);
        }
    }

    pub fn remove(&mut self, id: PeerId) {
        let Some(peer) = self.entries.remove(&id) else {
            return;
        };
        self.timers.remove(peer.deadline, id);
        if let Some(kept) = peer.kept {
            self.by_key.remove(&kept.key);
            self.weight -= kept.weight;
        }
    }

    pub fn get(&self, id: PeerId) -> Option<&Peer<C>> {
        self.entries.get(&id).map(Box::as_ref)
    }

    pub fn get_mut(&mut self, id: PeerId) -> Option<&mut Peer<C>> {
        self.entries.get_mut(&id).map(Box::as_mut)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Peer<C>> {
        self.entries.values().map(Box::as_ref)
    }

    pub fn with_key(&self, key: &SessionKey) -> Option<PeerId> {
        self.by_key.get(key).copied()
    }

    /// What counts against `max_sessions`.
    pub fn sessions(&self) -> usize {
        self.weight
    }

    pub fn timers(&self) -> &Timers<PeerId> {
        &self.timers
    }

    pub fn schedule(&mut self, id: PeerId, limits: &EndpointLimits) {
        if let Some(peer) = self.entries.get_mut(&id) {
            let own = (peer.kept.as_ref())
                .and_then(|it| earlier(it.expiry(limits), it.replay.deadline()));
            let deadline = earlier(peer.session.poll_timeout(), own);
            self.timers.reset(&mut peer.deadline, deadline, id);
        }
    }

    pub fn note_deleted(&mut self, key: SessionKey, limits: &EndpointLimits) {
        self.deleted.insert(key);
        self.deletions.push_back(key);
        if self.deletions.len() > limits.max_sessions {
            self.deletions
                .pop_front()
                .map(|it| self.deleted.remove(&it));
        }
    }

    pub fn was_deleted(&self, key: &SessionKey) -> bool {
        self.deleted.contains(key)
    }
}
