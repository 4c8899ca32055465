//! Plays `subscriptions/listen` for a legacy server, which knows only single resources.

use std::collections::{BTreeMap, BTreeSet};

use super::ClientSession;
use super::call_state::{Call, CallState, Listener};
use super::waiter::Waiter;
use crate::bridge::Instant;
use crate::bridge::ids::OurId;
use crate::bridge::indexes::{Groups, IdMap, Timers, set_of};
use crate::bridge::interests::{acknowledgement, can_watch, lists_of, supported_filter, uris_in};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

/// The resources that the server has been asked to watch.
#[derive(Debug, Default)]
pub(super) struct Watches {
    /// The subscriptions that share each.
    listeners: Groups<String, OurId>,
    /// Each `resources/subscribe` that it has yet to answer.
    requests: IdMap<OurId, (String, Option<Instant>)>,
    request_by_uri: BTreeMap<String, OurId>,
    timers: Timers<OurId>,
}

impl Watches {
    pub fn timers(&self) -> &Timers<OurId> {
        &self.timers
    }

    pub fn awaits(&self, request: OurId) -> bool {
        self.requests.contains_key(&request)
    }

    fn add_request(&mut self, id: OurId, uri: &str, deadline: Option<Instant>) {
        self.requests.insert(id, (uri.to_owned(), deadline));
        self.request_by_uri.insert(uri.to_owned(), id);
        self.timers.insert(deadline, id);
    }

    fn remove_request(&mut self, id: OurId) -> Option<String> {
        let (uri, deadline) = self.requests.remove(&id)?;
        self.request_by_uri.remove(&uri);
        self.timers.remove(deadline, id);
        Some(uri)
    }

    fn is_watched_for(&self, uri: &str, subscription: OurId) -> bool {
        (self.listeners.get(uri)).is_some_and(|it| it.contains(&subscription))
    }

    fn pending_among(&self, uris: &BTreeSet<&String>) -> usize {
        let is_pending = |uri: &&&String| self.request_by_uri.contains_key(**uri);
        uris.iter().filter(is_pending).count()
    }

    /// Gives the number of resources.
    #[cfg(feature = "_invariants")]
    pub fn check(&self, calls: &BTreeMap<OurId, Call>) -> Result<usize, &'static str> {
        use crate::bridge::require;
        let mut listeners = Groups::default();
        for (&id, call) in calls {
            let Some(it) = call.state.listener() else {
                continue;
            };
            let uris = uris_in(&it.wanted).filter(|uri| self.is_watched_for(uri, id));
            let uris = set_of(uris);
            let is_open = matches!(call.state, CallState::Listening(..));
            let is_counted =
                self.pending_among(&uris) == it.pending && is_open == (it.pending == 0);
            require(is_counted, "a subscription miscounts")?;
            for uri in uris {
                listeners.insert(uri.clone(), id);
            }
        }
        let is_wanted = |(id, (uri, _)): (_, &(String, _))| {
            listeners.contains_key(uri) && self.request_by_uri.get(uri) == Some(id)
        };
        require(self.requests.iter().all(is_wanted), "a stray request")?;
        require(listeners == self.listeners, "a stray resource")?;
        Ok(listeners.len())
    }
}

impl ClientSession {
    pub(super) fn listen(
        &mut self,
        waiter: Waiter,
        asked: &SubscriptionFilter,
        now: Instant,
    ) -> Result<(), RpcError> {
        let legacy = self.state.legacy();
        let can_watch = legacy.is_some_and(|it| can_watch(&it.discovery.capabilities));
        // A list change is passed on also if the server did not declare it.
        let wanted = SubscriptionFilter {
            resource_subscriptions: asked.resource_subscriptions.clone().filter(|_| can_watch),
            ..lists_of(asked)
        };
        let id = OurId::of_call(waiter.call);
        let uris = set_of(uris_in(&wanted));
        let known = &self.watches.listeners;
        let new = Vec::from_iter(uris.iter().filter(|uri| !known.contains_key(**uri)));
        if !new.is_empty() {
            let before_last = known.len() + new.len() - 1;
            self.limits.admit_subscription(before_last)?;
        }
        for uri in new {
            let params = old::SubscribeRequestParams::new(uri.as_str());
            let request = self.send_own(old::SubscribeRequest::new(params));
            let deadline = self
                .stopwatch
                .at(now)
                .checked_add(self.limits.response_timeout);
            self.watches.add_request(request, uri, deadline);
        }
        let pending = self.watches.pending_among(&uris);
        for uri in uris {
            self.watches.listeners.insert(uri.clone(), id);
        }
        let state = CallState::Subscribing(waiter, Some(Box::new(Listener { wanted, pending })));
        let call = Call::new(SubscriptionsListenRequest::METHOD, state);
        self.calls.insert(id, call);
        if pending == 0 {
            self.acknowledge(id);
        }
        Ok(())
    }

    /// Settles the `resources/subscribe` with this id, if there is one.
    pub(super) fn subscribed(&mut self, id: OurId, has_agreed: bool) {
        let Some(uri) = self.watches.remove_request(id) else {
            return;
        };
        let listeners = match has_agreed {
            true => self.watches.listeners.get(&uri).cloned(),
            false => self.watches.listeners.remove_group(&uri),
        };
        for subscription in listeners.into_iter().flatten() {
            if self.calls.settle_resource(subscription) {
                self.acknowledge(subscription);
            }
        }
    }

    /// The server did not answer in time, and may still agree.
    pub(super) fn give_up_subscribing(&mut self, id: OurId) {
        if let Some((uri, _)) = self.watches.requests.get(&id).cloned() {
            self.subscribed(id, false);
            self.unsubscribe(&uri);
        }
    }

    /// For each resource that the server has agreed to. Nothing waits for its answers.
    pub(super) fn subscribe_again(&mut self) {
        let uris = self.watches.listeners.keys();
        let agreed = uris.filter(|uri| !self.watches.request_by_uri.contains_key(*uri));
        for params in Vec::from_iter(agreed.map(old::SubscribeRequestParams::new)) {
            self.send_own(old::SubscribeRequest::new(params));
        }
    }

    fn unsubscribe(&mut self, uri: &str) {
        let params = old::UnsubscribeRequestParams::new(uri);
        self.send_own(old::UnsubscribeRequest::new(params));
    }

    /// It promises only what the server declared, and the resources that it agreed to.
    fn acknowledge(&mut self, id: OurId) {
        let is_watched = |uri: &String| self.watches.is_watched_for(uri, id);
        let opened = self.calls.listen(id, is_watched).zip(self.state.legacy());
        if let Some((CallState::Listening(waiter, Some(listener)), legacy)) = opened {
            let agreed = supported_filter(&listener.wanted, &legacy.discovery.capabilities);
            let calls = set_of([waiter.call]);
            self.deliver_tagged(calls, acknowledgement(agreed).into());
        }
    }

    /// The subscription `id` has ended. What it alone `wanted` is given up.
    pub(super) fn stop_watching(&mut self, id: OurId, wanted: &SubscriptionFilter) {
        for uri in uris_in(wanted) {
            if self.watches.listeners.remove(uri, &id) {
                if let Some(&request) = self.watches.request_by_uri.get(uri) {
                    self.watches.remove_request(request);
                }
                self.unsubscribe(uri);
            }
        }
    }
}
