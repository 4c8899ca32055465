//! `subscriptions/listen`, and the ones that stand for what a legacy client watches.

use std::collections::BTreeSet;
use std::time::Instant;

use super::call::{Call, Purpose, Wishes};
use super::handshake::decode_legacy;
use super::{ServerEvent, ServerSession};
use crate::bridge::CallId;
use crate::bridge::limits::internal;
use crate::bridge::outbox::Origin;
use crate::bridge::payloads::{supported_filter, tag_object};
use crate::bridge::result_line::ResultLine;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) struct Subscription {
    /// What was asked for and, once it is acknowledged, agreed to.
    pub filter: SubscriptionFilter,
    /// What it stands for, if the client is a legacy one.
    stand_in: Option<StandIn>,
}

#[derive(Debug)]
pub(super) enum StandIn {
    Lists,
    Resource(String),
}

impl ServerSession {
    /// Accepts the `subscriptions/listen` request `call`, as far as the server's capabilities go.
    ///
    /// To agree to another filter, such as one with an extension's members, pass your own
    /// `SubscriptionsAcknowledgedNotification` to [`Self::notify`] instead.
    pub fn acknowledge(&mut self, call: CallId) {
        let Some(Purpose::Subscription(asked)) = self.working.get(call.0).map(|it| &it.purpose)
        else {
            return;
        };
        let filter = match &self.discovery {
            Some(discovery) => supported_filter(&asked.filter, &discovery.capabilities),
            None => SubscriptionFilter {
                extra: JsonObject::new(),
                ..asked.filter.clone()
            },
        };
        let params = SubscriptionsAcknowledgedNotificationParams::new(filter);
        self.notify(call, SubscriptionsAcknowledgedNotification::new(params));
    }

    pub(super) fn new_subscription(
        &self,
        filter: SubscriptionFilter,
        stand_in: Option<StandIn>,
    ) -> Result<Purpose, RpcError> {
        let for_lists = self.legacy.as_ref().and_then(|legacy| legacy.lists);
        if !matches!(stand_in, Some(StandIn::Lists)) {
            let asked_for = self.subscriptions - usize::from(for_lists.is_some());
            self.limits.admit_subscription(asked_for)?;
        }
        Ok(Purpose::Subscription(Box::new(Subscription {
            filter,
            stand_in,
        })))
    }

    /// Opens the subscription `key`, and narrows `agreed` to what was asked for.
    ///
    /// Says whether the acknowledgement itself is to be sent.
    pub(super) fn open_subscription(&mut self, key: u64, agreed: &mut SubscriptionFilter) -> bool {
        let Some(call) = self.working.get_mut(key) else {
            return false;
        };
        let Purpose::Subscription(subscription) = &mut call.purpose else {
            return false;
        };
        narrow(agreed, &subscription.filter);
        subscription.filter.clone_from(agreed);
        let is_watched = agreed
            .resource_subscriptions
            .iter()
            .flatten()
            .next()
            .is_some();
        if matches!(subscription.stand_in, Some(StandIn::Resource(_))) && !is_watched {
            let message = "The server sends no updates for this resource";
            self.withdraw(key, Some(RpcError::invalid_params().with_message(message)));
            return false;
        }
        let is_modern = call.era == Era::Modern;
        let subscribe = call.origin.take_if(|_| !is_modern);
        self.listening
            .extend(self.working.remove(key).map(|call| (key, call)));
        if let Some(origin) = subscribe {
            self.unfile(Some(&origin));
            self.send_empty(origin);
        }
        is_modern
    }

    pub(super) fn close_subscription(&mut self, origin: Origin, era: Era, result: &ResultLine) {
        if era == Era::Legacy {
            let error = internal("The server ended the subscription before it began");
            return self.refuse(origin, era, error);
        }
        let tagged = result.decode().and_then(|mut result: JsonObject| {
            tag_object(&mut result, origin.id.as_ref());
            origin.write(result)
        });
        self.send_modern_result(origin, tagged);
    }

    pub(super) fn forget_subscription(&mut self, subscription: &Subscription) {
        self.subscriptions -= 1;
        match (&subscription.stand_in, &mut self.legacy) {
            (Some(StandIn::Lists), Some(legacy)) => legacy.lists = None,
            (Some(StandIn::Resource(uri)), Some(legacy)) => drop(legacy.watched.remove(uri)),
            _ => {}
        }
    }

    /// A legacy client gets every list change that the server declares, without asking.
    pub(super) fn listen_for_lists(&mut self, now: Instant) {
        let Some(legacy) = self.legacy.as_ref().filter(|legacy| legacy.lists.is_none()) else {
            return;
        };
        let all = SubscriptionFilter::new()
            .with_tools_list_changed(true)
            .with_prompts_list_changed(true)
            .with_resources_list_changed(true);
        let filter = legacy
            .capabilities
            .as_ref()
            .map(|it| supported_filter(&all, it));
        let Some(filter) = filter.filter(|filter| *filter != SubscriptionFilter::new()) else {
            return;
        };
        if let Ok(purpose) = self.new_subscription(filter, Some(StandIn::Lists)) {
            self.listen(None, purpose, now);
        }
    }

    pub(super) fn subscribe(&mut self, origin: Origin, envelope: &Envelope<'_>, now: Instant) {
        let request = decode_legacy::<old::SubscribeRequest>(envelope);
        let uri = match self.require_subscribe().and(request) {
            Ok(request) => request.params.uri,
            Err(error) => return self.refuse(origin, Era::Legacy, error),
        };
        match self.watching(&uri) {
            Some(key) if self.listening.contains_key(&key) => return self.send_empty(origin),
            Some(key) => self.stop_watching(key),
            None => {}
        }
        let filter = SubscriptionFilter::new().with_resource_subscriptions(vec![uri.clone()]);
        let purpose = self.new_subscription(filter, Some(StandIn::Resource(uri)));
        match self.admit(&origin).and(purpose) {
            Ok(purpose) => self.listen(Some(origin), purpose, now),
            Err(error) => self.refuse(origin, Era::Legacy, error),
        }
    }

    pub(super) fn unsubscribe(&mut self, origin: Origin, envelope: &Envelope<'_>) {
        let request = decode_legacy::<old::UnsubscribeRequest>(envelope);
        match self.require_subscribe().and(request) {
            Ok(request) => {
                if let Some(key) = self.watching(&request.params.uri) {
                    self.stop_watching(key);
                }
                self.send_empty(origin);
            }
            Err(error) => self.refuse(origin, Era::Legacy, error),
        }
    }

    /// An `initialize` after one that failed begins anew.
    pub(super) fn end_legacy_subscriptions(&mut self) {
        let keys = |legacy: &super::Legacy| {
            legacy
                .watched
                .values()
                .copied()
                .chain(legacy.lists)
                .collect()
        };
        let keys: Vec<u64> = self.legacy.as_deref().map(keys).unwrap_or_default();
        keys.into_iter().for_each(|key| self.stop_watching(key));
    }

    fn require_subscribe(&self) -> Result<(), RpcError> {
        let legacy = self.legacy.as_ref().ok_or_else(RpcError::invalid_request)?;
        legacy.require("resources.subscribe", |declared| {
            (declared.resources.as_ref()).is_some_and(|it| it.subscribe == Some(true))
        })
    }

    fn watching(&self, uri: &str) -> Option<u64> {
        self.legacy.as_ref()?.watched.get(uri).copied()
    }

    /// A `resources/subscribe` that still waits has been overtaken, which is no failure.
    fn stop_watching(&mut self, key: u64) {
        if let Some(call) = self.take(key) {
            let event = ServerEvent::Cancelled { call: CallId(key) };
            self.events.push_back(event);
            call.origin
                .into_iter()
                .for_each(|origin| self.send_empty(origin));
        }
    }

    /// Hands the handler a `subscriptions/listen` in the legacy client's name.
    fn listen(&mut self, origin: Option<Origin>, purpose: Purpose, now: Instant) {
        let (Some(legacy), Purpose::Subscription(subscription)) = (&mut self.legacy, &purpose)
        else {
            return;
        };
        let key = self.last_key + 1;
        match &subscription.stand_in {
            Some(StandIn::Resource(uri)) => drop(legacy.watched.insert(uri.clone(), key)),
            _ => legacy.lists = Some(key),
        }
        let (meta, filter) = (legacy.context.meta.clone(), subscription.filter.clone());
        let request =
            SubscriptionsListenRequest::new(SubscriptionsListenRequestParams::new(meta, filter));
        let call = Call::new(origin, Era::Legacy, purpose, Wishes::default());
        self.start(call, request.into(), now);
    }
}

/// A server must not send what was not asked for.
fn narrow(agreed: &mut SubscriptionFilter, asked: &SubscriptionFilter) {
    for (agreed, asked) in [
        (&mut agreed.tools_list_changed, asked.tools_list_changed),
        (&mut agreed.prompts_list_changed, asked.prompts_list_changed),
        (
            &mut agreed.resources_list_changed,
            asked.resources_list_changed,
        ),
    ] {
        agreed.take_if(|_| asked != Some(true));
    }
    if let Some(uris) = &mut agreed.resource_subscriptions {
        let asked: BTreeSet<_> = asked.resource_subscriptions.iter().flatten().collect();
        uris.retain(|uri| asked.contains(uri));
    }
}
