//! The results that a modern server has said stay fresh.

use std::collections::BTreeMap;
use std::time::Duration;

use super::lifetime::Outgoing;
use super::waiter::Plan;
use super::{ClientSession, Reply};
use crate::bridge::Instant;
use crate::bridge::requests::{Retry, edit_meta};
use crate::bridge::results::{Method, ResultKind, TTL_MS, write};
use crate::toolkit::covers;
use crate::v2026_07_28::*;

/// Few enough to look at each for every change that a server announces.
const MAX_ENTRIES: usize = 1024;

/// They differ from call to call, and say nothing of who asks.
const TRACE_KEYS: [&str; 2] = ["traceparent", "tracestate"];

#[derive(Debug, Default)]
pub(super) struct Cache {
    max_bytes: usize,
    bytes: usize,
    entries: BTreeMap<Key, Entry>,
    /// Counts the changes, as a result that was on its way during one may be older than it.
    generation: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// With its `_meta`, on which the result may depend.
    request: String,
    is_whole_list: bool,
}

#[derive(Debug)]
struct Entry {
    topic: Topic,
    result: JsonValue,
    stale_at: Instant,
}

/// What a server says has changed when an entry is out of date.
#[derive(Debug, PartialEq)]
enum Topic {
    Server,
    Tools,
    Prompts,
    /// An extension's lists too, as those of skills are about resources.
    ResourceLists,
    Resource(String),
}

/// Where the result of a call will go.
#[derive(Debug)]
pub(super) struct Ticket {
    key: Key,
    topic: Topic,
    generation: u64,
}

fn size(key: &Key, entry: &Entry) -> usize {
    key.request.len() + entry.result.as_json().len()
}

impl Cache {
    /// Gives a fresh result, or else lets the call store its own.
    pub fn consult(&mut self, outgoing: &mut Outgoing, now: Instant) -> Option<Reply> {
        let ticket = (self.max_bytes > 0).then(|| self.ticket_for(outgoing))??;
        let Some(entry) = self.entries.get(&ticket.key).filter(|it| now < it.stale_at) else {
            outgoing.waiter.ticket = Some(Box::new(ticket));
            return None;
        };
        let mut result = entry.result.to_object()?;
        let left = (entry.stale_at - now).as_millis().to_string();
        result.edit(|members| members.set(TTL_MS, &left));
        Reply::of(outgoing.request.method(), outgoing.waiter.call, &result).ok()
    }

    fn ticket_for(
        &self,
        Outgoing {
            waiter, request, ..
        }: &Outgoing,
    ) -> Option<Ticket> {
        let is_whole_list = matches!(waiter.plan, Plan::Pages(_));
        let has_hints = is_whole_list || Method::of(request).has_cache_hints();
        if !has_hints || matches!(waiter.plan, Plan::Ping) {
            return None;
        }
        let mut request = request.clone();
        if Retry::take(&mut request).is_some() {
            return None;
        }
        edit_meta(&mut request, |meta| {
            (meta.progress_token, meta.log_level) = (None, None);
            meta.extra.retain(|key, _| !TRACE_KEYS.contains(&key));
        })
        .ok()?;
        let topic = match &request {
            RequestFromClient::DiscoverRequest(_) => Topic::Server,
            RequestFromClient::ListToolsRequest(_) => Topic::Tools,
            RequestFromClient::ListPromptsRequest(_) => Topic::Prompts,
            RequestFromClient::ReadResourceRequest(it) => Topic::Resource(it.params.uri.clone()),
            _ => Topic::ResourceLists,
        };
        let (request, generation) = (write(&request).ok()?, self.generation);
        Some(Ticket {
            key: Key {
                request,
                is_whole_list,
            },
            topic,
            generation,
        })
    }

    pub fn store(
        &mut self,
        Ticket {
            key,
            topic,
            generation,
        }: Ticket,
        reply: &Reply,
        now: Instant,
    ) {
        let is_current = generation == self.generation;
        let Some(entry) = is_current.then(|| Self::entry(topic, reply, now)).flatten() else {
            return;
        };
        let Some(room) = self.max_bytes.checked_sub(size(&key, &entry)) else {
            return;
        };
        self.remove(&key);
        while self.bytes > room || self.entries.len() >= MAX_ENTRIES {
            let Some((stalest, _)) = self.entries.iter().min_by_key(|(_, it)| it.stale_at) else {
                break;
            };
            self.remove(&stalest.clone());
        }
        self.bytes += size(&key, &entry);
        self.entries.insert(key, entry);
    }

    fn entry(topic: Topic, reply: &Reply, now: Instant) -> Option<Entry> {
        let is_complete = ResultKind::of(reply.as_json()) == ResultKind::Complete;
        let result = JsonValue::from_serialize(reply)
            .ok()
            .filter(|_| is_complete)?;
        let ttl = result.get(TTL_MS)?.as_u64().filter(|it| *it > 0)?;
        let stale_at = now.checked_add(Duration::from_millis(ttl))?;
        Some(Entry {
            topic,
            result,
            stale_at,
        })
    }

    fn remove(&mut self, key: &Key) {
        self.bytes -= self
            .entries
            .remove(key)
            .map_or(0, |entry| size(key, &entry));
    }

    pub fn invalidate(&mut self, change: &NotificationFromServer) {
        use NotificationFromServer as Notification;
        match change {
            Notification::ToolListChangedNotification(_) => self.forget(|it| *it == Topic::Tools),
            Notification::PromptListChangedNotification(_) => self.forget(|it| *it == Topic::Prompts),
            Notification::ResourceListChangedNotification(_) => {
                self.forget(|it| *it == Topic::ResourceLists);
            }
            Notification::ResourceUpdatedNotification(update) => self.forget(|topic| {
                let updated = &update.params.uri;
                matches!(topic, Topic::Resource(read) if covers(read, updated) || covers(updated, read))
            }),
            _ => {}
        }
    }

    fn forget(&mut self, is_outdated: impl Fn(&Topic) -> bool) {
        self.generation += 1;
        self.entries.retain(|_, entry| !is_outdated(&entry.topic));
        self.bytes = self
            .entries
            .iter()
            .map(|(key, entry)| size(key, entry))
            .sum();
    }
}

impl ClientSession {
    /// Keeps up to `max_bytes` of a modern server's lists and resources for as long as it says that
    /// they are fresh, and answers the same request from those.
    ///
    /// When the server announces a change, the results that it concerns are forgotten. It announces only to
    /// a subscriber, so subscribe.
    #[must_use]
    pub fn with_cache(mut self, max_bytes: usize) -> Self {
        self.cache.max_bytes = max_bytes;
        self
    }

    /// Forgets every cached result, also those that are on their way. Call it when your transport's
    /// credentials change, or to get a fresh result.
    pub fn clear_cache(&mut self) {
        self.cache.forget(|_| true);
    }
}
