//! The latest events of a legacy session's streams, for a client that comes back.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use bytes::Bytes;

use super::EndpointLimits;
use super::events::{self, Channel, EventId};
use crate::bridge::Instant;
use crate::bridge::time::earlier;

/// What a kept event takes beside its text.
const ENTRY_BYTES: usize = 64;

/// A client that resumes streams does so about once a second.
const TIME_TO_RETURN: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub(super) struct Replay {
    incarnation: u64,
    logs: BTreeMap<Channel, Log>,
    queues: Queues,
}

/// Which limit an event counts against.
#[derive(Clone, Copy, Debug)]
enum Need {
    /// Its client most likely has it, or can do without.
    Spare,
    /// It belongs to a call, and came while that had no connection.
    Awaited,
}

#[derive(Debug, Default)]
struct Queues {
    spare: Queue,
    awaited: Queue,
}

impl Queues {
    fn of(&mut self, need: Need) -> &mut Queue {
        match need {
            Need::Spare => &mut self.spare,
            Need::Awaited => &mut self.awaited,
        }
    }
}

/// What to forget, oldest first.
#[derive(Debug, Default)]
struct Queue {
    entries: VecDeque<Entry>,
    bytes: usize,
}

/// With its event go those before it in its stream, which are of no use without it.
#[derive(Debug)]
struct Entry {
    channel: Channel,
    number: u64,
    bytes: usize,
    expiry: Option<Instant>,
}

impl Queue {
    fn deadline(&self) -> Option<Instant> {
        self.entries.front()?.expiry
    }

    /// The oldest does not count, so that a large event outlives the small ones that follow it.
    fn is_over(&self, limit: usize) -> bool {
        self.entries
            .front()
            .is_some_and(|oldest| self.bytes - oldest.bytes >= limit)
    }
}

#[derive(Debug, Default)]
struct Log {
    /// The last of all that were `written`.
    events: VecDeque<Bytes>,
    written: u64,
    /// How many have been given to a connection.
    sent: u64,
    connections: u64,
    ended_at: Option<Instant>,
}

impl Log {
    fn forgotten(&self) -> u64 {
        self.written - self.events.len() as u64
    }
}

/// What a client that has come to some event can still get.
pub(super) enum Rest {
    /// The events after this many, and all that will come.
    After(u64),
    Nothing,
    Lost,
}

impl Replay {
    pub fn new(incarnation: u64) -> Self {
        Self {
            incarnation,
            logs: BTreeMap::new(),
            queues: Queues::default(),
        }
    }

    fn id(&self, channel: Channel, number: u64) -> EventId {
        EventId {
            incarnation: self.incarnation,
            channel,
            number,
        }
    }

    /// Whether the client has been given an id to resume `channel` from.
    pub fn is_resumable(&self, channel: Channel) -> bool {
        self.logs.contains_key(&channel)
    }

    /// Whether a response waits for a client that is still likely to come back.
    pub fn holds_a_response(&self, now: Instant) -> bool {
        let is_recent = |ended_at| now.saturating_duration_since(ended_at) < TIME_TO_RETURN;
        (self.logs.values())
            .any(|log| log.sent < log.written && log.ended_at.is_some_and(is_recent))
    }

    /// The first event of a connection that goes on after `number` events.
    pub fn prime(&mut self, channel: Channel, number: u64) -> Bytes {
        let id = self.id(channel, number);
        let log = self.logs.entry(channel).or_default();
        log.connections += 1;
        events::priming(id, log.connections)
    }

    /// Keeps `line` as the next event of `channel`, and gives that.
    pub fn record(
        &mut self,
        channel: Channel,
        line: String,
        is_connected: bool,
        limits: &EndpointLimits,
        now: Instant,
    ) -> Bytes {
        let before = self.id(channel, 0);
        let log = self.logs.entry(channel).or_default();
        log.written += 1;
        let number = log.written;
        let event = events::message(Some(EventId { number, ..before }), line);
        log.events.push_back(event.clone());
        let need = if is_connected || channel.is_none() {
            Need::Spare
        } else {
            Need::Awaited
        };
        self.enqueue(need, channel, event.len(), limits, now);
        event
    }

    /// Plans to forget `channel` as far as it has been written.
    fn enqueue(
        &mut self,
        need: Need,
        channel: Channel,
        bytes: usize,
        limits: &EndpointLimits,
        now: Instant,
    ) {
        let entry = Entry {
            channel,
            number: self.logs.get(&channel).map_or(0, |log| log.written),
            bytes: ENTRY_BYTES + bytes,
            expiry: now.checked_add(limits.replay_timeout),
        };
        let queue = self.queues.of(need);
        queue.bytes += entry.bytes;
        queue.entries.push_back(entry);
        let limit = match need {
            Need::Spare => limits.max_replay_bytes,
            Need::Awaited => limits.max_awaited_bytes,
        };
        while self.queues.of(need).is_over(limit) {
            self.forget_oldest(need);
        }
    }

    /// All events of `channel` so far have been given to a connection.
    pub fn note_sent(&mut self, channel: Channel) {
        if let Some(log) = self.logs.get_mut(&channel) {
            log.sent = log.written;
        }
    }

    pub fn end(&mut self, channel: Channel, limits: &EndpointLimits, now: Instant) {
        let Some(log) = self.logs.get_mut(&channel) else {
            return;
        };
        log.ended_at = Some(now);
        // Its client may still ask, and is to hear that there is no more.
        if log.events.is_empty() {
            self.enqueue(Need::Spare, channel, 0, limits, now);
        }
    }

    /// A request's stream is resumed whole or not at all, as a missed question would stall its call.
    /// The GET stream goes on with what there is, and without a `last` event with what was never sent.
    pub fn rest_after(&self, last: Option<EventId>) -> Rest {
        let log = self.logs.get(&last.and_then(|it| it.channel));
        let known = last.filter(|it| it.incarnation == self.incarnation);
        let number = known.map(|it| it.number);
        match (last.and_then(|it| it.channel), log, number) {
            (None, None, _) => Rest::After(0),
            (None, Some(log), _) => Rest::After(
                number
                    .unwrap_or(log.sent)
                    .clamp(log.forgotten(), log.written),
            ),
            (_, Some(log), Some(number)) if log.ended_at.is_some() && number == log.written => {
                Rest::Nothing
            }
            (_, Some(log), Some(number)) if (log.forgotten()..=log.written).contains(&number) => {
                Rest::After(number)
            }
            _ => Rest::Lost,
        }
    }

    pub fn events_after(&self, channel: Channel, number: u64) -> impl Iterator<Item = &Bytes> {
        let log = self.logs.get(&channel).into_iter();
        let numbered = log.flat_map(|log| (log.forgotten()..).zip(&log.events));
        numbered.filter_map(move |(before, event)| (before >= number).then_some(event))
    }

    pub fn deadline(&self) -> Option<Instant> {
        earlier(self.queues.spare.deadline(), self.queues.awaited.deadline())
    }

    pub fn expire(&mut self, now: Instant) {
        for need in [Need::Spare, Need::Awaited] {
            while self.queues.of(need).deadline().is_some_and(|it| it <= now) {
                self.forget_oldest(need);
            }
            let entries = &mut self.queues.of(need).entries;
            if entries.is_empty() {
                entries.shrink_to_fit();
            }
        }
    }

    fn forget_oldest(&mut self, need: Need) {
        let queue = self.queues.of(need);
        let Some(Entry {
            channel,
            number,
            bytes,
            ..
        }) = queue.entries.pop_front()
        else {
            return;
        };
        queue.bytes -= bytes;
        let Some(log) = self.logs.get_mut(&channel) else {
            return;
        };
        while log.forgotten() < number && log.events.pop_front().is_some() {}
        match (log.events.is_empty(), log.ended_at.is_some()) {
            (true, true) => _ = self.logs.remove(&channel),
            (true, false) => log.events.shrink_to_fit(),
            _ => {}
        }
    }

    /// The requests' streams and the events that it holds.
    #[cfg(feature = "_invariants")]
    pub fn count(&self) -> usize {
        self.logs.keys().flatten().count()
            + self.queues.spare.entries.len()
            + self.queues.awaited.entries.len()
    }
}
