//! Plays `subscriptions/listen` for a legacy server, which knows only single resources.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::ClientSession;
use crate::bridge::payloads::{set_tag, supported_filter};
use crate::bridge::waiting::Waiting;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) struct Watches {
    listeners: BTreeMap<u64, Listener>,
    resources: BTreeMap<String, Watch>,
    /// The URI of each `resources/subscribe` that the server has yet to answer.
    requests: Waiting<String>,
}

#[derive(Debug)]
struct Listener {
    filter: SubscriptionFilter,
    /// How many of its resources the server has yet to agree to. At none, it is acknowledged.
    pending: usize,
}

#[derive(Debug, Default)]
struct Watch {
    listeners: BTreeSet<u64>,
    /// The `resources/subscribe`, until it is answered.
    request: Option<u64>,
}

impl Watches {
    pub const fn new() -> Self {
        Self {
            listeners: BTreeMap::new(),
            resources: BTreeMap::new(),
            requests: Waiting::new(),
        }
    }

    pub fn has_listener(&self, call: u64) -> bool {
        self.listeners.contains_key(&call)
    }

    pub fn is_idle(&self) -> bool {
        let is_wanted = |watch: &Watch| watch.listeners.iter().any(|&call| self.has_listener(call));
        self.requests.is_empty() && self.resources.values().all(is_wanted)
    }

    pub fn deadline(&self, timeout: Duration) -> Option<Instant> {
        self.requests.deadline(timeout)
    }

    pub fn expired(&self, timeout: Duration, now: Instant) -> Option<u64> {
        self.requests.expired(timeout, now)
    }
}

impl ClientSession {
    pub(super) fn listen(
        &mut self,
        call: u64,
        asked: &SubscriptionFilter,
        now: Instant,
    ) -> Result<(), RpcError> {
        let filter = supported_filter(asked, &self.legacy()?.discovery.capabilities);
        let uris: BTreeSet<_> = filter
            .resource_subscriptions
            .iter()
            .flatten()
            .cloned()
            .collect();
        let known = &self.watches.resources;
        let new = uris.iter().filter(|uri| !known.contains_key(*uri)).count();
        if new > 0 {
            self.limits.admit_subscription(known.len() + new - 1)?;
        }
        let mut pending = 0;
        for uri in uris {
            let request = (!self.watches.resources.contains_key(&uri)).then(|| {
                let params = old::SubscribeRequestParams::new(uri.as_str());
                let id = self.send_own(old::SubscribeRequest::new(params));
                self.watches.requests.insert(id, now, uri.clone());
                id
            });
            let watch = self.watches.resources.entry(uri).or_default();
            watch.request = watch.request.or(request);
            watch.listeners.insert(call);
            pending += usize::from(watch.request.is_some());
        }
        self.watches
            .listeners
            .insert(call, Listener { filter, pending });
        self.acknowledge_if_settled(call);
        Ok(())
    }

    /// Settles the `resources/subscribe` with this id, if there is one. A resource that the server
    /// refused is left out of the acknowledgement.
    pub(super) fn subscribed(&mut self, id: u64, has_agreed: bool) {
        let Some(uri) = self.watches.requests.remove(id) else {
            return;
        };
        let Some(mut watch) = self.watches.resources.remove(&uri) else {
            return;
        };
        watch.request = None;
        for &call in &watch.listeners {
            if let Some(listener) = self.watches.listeners.get_mut(&call) {
                listener.pending -= 1;
                if let (false, Some(uris)) =
                    (has_agreed, &mut listener.filter.resource_subscriptions)
                {
                    uris.retain(|asked| *asked != uri);
                }
            }
            self.acknowledge_if_settled(call);
        }
        if has_agreed {
            self.watches.resources.insert(uri, watch);
        }
    }

    /// The server did not answer in time, and may still agree.
    pub(super) fn give_up_subscribing(&mut self, id: u64) {
        if let Some(uri) = self.watches.requests.get(id).cloned() {
            self.subscribed(id, false);
            self.unsubscribe(uri);
        }
    }

    fn unsubscribe(&mut self, uri: String) {
        let params = old::UnsubscribeRequestParams::new(uri);
        self.send_own(old::UnsubscribeRequest::new(params));
    }

    fn acknowledge_if_settled(&mut self, call: u64) {
        let Some(listener) = self
            .watches
            .listeners
            .get(&call)
            .filter(|it| it.pending == 0)
        else {
            return;
        };
        let params = SubscriptionsAcknowledgedNotificationParams::new(listener.filter.clone());
        self.calls.remove(call);
        self.deliver_tagged(
            call,
            SubscriptionsAcknowledgedNotification::new(params).into(),
        );
    }

    pub(super) fn stop_listening(&mut self, call: u64) {
        let listener = self.watches.listeners.remove(&call);
        let uris = listener.and_then(|it| it.filter.resource_subscriptions);
        for uri in uris.unwrap_or_default() {
            let Some(watch) = self.watches.resources.get_mut(&uri) else {
                continue;
            };
            watch.listeners.remove(&call);
            if watch.listeners.is_empty() {
                watch
                    .request
                    .and_then(|id| self.watches.requests.remove(id));
                self.watches.resources.remove(&uri);
                self.unsubscribe(uri);
            }
        }
    }

    /// Gives a change to each subscription that asked for it.
    pub(super) fn announce(&mut self, change: &NotificationFromServer) {
        let listeners = self.watches.listeners.iter();
        let interested = listeners.filter(|(_, it)| it.pending == 0 && it.filter.allows(change));
        let calls: Vec<u64> = interested.map(|(call, _)| *call).collect();
        for call in calls {
            self.deliver_tagged(call, change.clone());
        }
    }

    fn deliver_tagged(&mut self, call: u64, mut notification: NotificationFromServer) {
        set_tag(&mut notification, Some(&call.into()));
        self.deliver(Some(call), notification);
    }
}
