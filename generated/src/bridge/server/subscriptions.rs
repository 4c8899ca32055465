//! `subscriptions/listen`, and the ones that stand for what a legacy client watches.

use super::ServerSession;
use super::calls::{Call, CallState, StandIn};
use super::handshake::decode_session_request;
use crate::bridge::indexes::set_of;
use crate::bridge::interests::{acknowledgement, can_watch, supported_filter, uris_in};
use crate::bridge::limits::internal;
use crate::bridge::outbox::{Origin, Status};
use crate::bridge::results::{Method, ResultLine};
use crate::bridge::tasks::{TASK_IDS, Tasks, task_ids_in};
use crate::bridge::{CallId, Instant};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

impl ServerSession {
    /// Accepts the `subscriptions/listen` request `call`, as far as the server's capabilities go.
    ///
    /// With the Tasks extension among those, that includes every task that the client names. To
    /// accept only a part, or another extension's members, use [`Self::grant`].
    pub fn acknowledge(&mut self, call: CallId) {
        let Some(CallState::Subscribing(it)) = self.calls.get(call).map(|it| &it.state) else {
            return;
        };
        let mut agreed = match &self.discovery {
            Some(discovery) => it.asked.supported_by(&discovery.capabilities),
            None => it.asked.clone(),
        };
        agreed.extra.retain(|key, _| key == TASK_IDS);
        self.grant(call, agreed);
    }

    /// Accepts what the `subscriptions/listen` request `call` asks for and `filter` has too.
    ///
    /// The session keeps that, and sends the subscription nothing else. Another extension's member
    /// is granted as you give it, if the client has that key. A client that would get a task
    /// without having declared the extension gets -32021 instead.
    pub fn grant(&mut self, call: CallId, mut filter: SubscriptionFilter) {
        let Some(CallState::Subscribing(it)) = self.calls.get(call).map(|it| &it.state) else {
            return;
        };
        narrow(&mut filter, &it.asked);
        // What another extension's member means is not known here, only whether it was asked for.
        filter
            .extra
            .retain(|key, _| it.asked.extra.contains_key(key));
        match task_ids_in(&filter).next() {
            Some(_) if !it.has_tasks => self.fail(call, Tasks::missing()),
            _ => _ = self.notify(call, acknowledgement(filter)),
        }
    }

    /// Each open subscription with what it was granted, to find those that want your extension's
    /// notification.
    pub fn subscriptions(&self) -> impl Iterator<Item = (CallId, &SubscriptionFilter)> {
        self.calls
            .after(None)
            .filter_map(|(id, call)| match &call.state {
                CallState::Listening(it) => Some((id, it.agreed())),
                _ => None,
            })
    }

    pub(super) fn admit_subscription(&self) -> Result<(), RpcError> {
        self.limits.admit_subscription(self.calls.subscriptions())
    }

    /// Opens the subscription `id` for what was both asked for and agreed to.
    ///
    /// Says whether the acknowledgement itself was sent, which only a modern client gets.
    pub(super) fn open_subscription(
        &mut self,
        id: CallId,
        mut agreed: SubscriptionsAcknowledgedNotification,
    ) -> bool {
        let call = self.calls.get(id).map(|it| (&it.state, it.dialect));
        let Some((CallState::Subscribing(it), dialect)) = call else {
            return false;
        };
        let (filter, is_legacy) = (&mut agreed.params.notifications, dialect.is_legacy());
        narrow(filter, &it.asked);
        if matches!(it.stand_in, Some(StandIn::Resource(_))) && uris_in(filter).next().is_none() {
            let message = "The server sends no updates for this resource";
            self.end_with_error(id, RpcError::invalid_params().with_message(message));
            return false;
        }
        for origin in self.calls.listen(id, filter.clone()) {
            self.outbox.respond_empty(origin);
        }
        let is_sent = !is_legacy && self.send_on_call(id, agreed.into());
        if self.grace.is_some() {
            self.dismiss(id);
        }
        is_sent
    }

    /// The handler ends a subscription with a result.
    pub(super) fn close_subscription(&mut self, call: Box<Call>, mut result: ResultLine) {
        let (dialect, method) = (call.dialect, SubscriptionsListenRequest::METHOD);
        if let Err(error) = result.fit(&Method::named(method)) {
            return self.fail_call(call, error);
        }
        if let Some(origin) = self.end_subscription(call) {
            let tagged = result.tag(&origin.id);
            let line = tagged.and_then(|()| self.result_line(dialect, method, result));
            self.send_response(origin, dialect, line);
        }
    }

    /// Gives a modern client's request, which is ready for its last message.
    pub(super) fn end_subscription(&mut self, call: Box<Call>) -> Option<Origin> {
        if call.dialect.is_legacy() {
            let error = internal("The server ended the subscription before it began");
            self.fail_call(call, error);
            return None;
        }
        // That message is tagged, and none may be before the acknowledgement.
        if let CallState::Subscribing(_) = call.state {
            let nothing = acknowledgement(SubscriptionFilter::new()).into();
            let origin = call.origin.as_ref();
            self.send_notification(call.dialect, origin, origin, nothing);
        }
        call.origin
    }

    /// A legacy client gets every list change that the server declares, without asking.
    pub(super) fn listen_for_lists(&mut self, now: Instant) {
        let all = SubscriptionFilter::new()
            .with_tools_list_changed(true)
            .with_prompts_list_changed(true)
            .with_resources_list_changed(true);
        let filter = self.state.declared().map(|it| supported_filter(&all, it));
        if let Some(filter) = filter.filter(|filter| *filter != SubscriptionFilter::new()) {
            self.listen(None, filter, StandIn::Lists, now);
        }
    }

    pub(super) fn subscribe(&mut self, origin: Origin, envelope: &Envelope<'_>, now: Instant) {
        let request = decode_session_request::<old::SubscribeRequest>(envelope);
        let uri = match self.require("resources.subscribe", can_watch).and(request) {
            Ok(request) => request.params.uri,
            Err(error) => return self.send_error(origin, error, Status::Served),
        };
        let stand_in = StandIn::Resource(uri.clone());
        let earlier = self.calls.standing_for(&uri);
        let admitted = self.admit(&origin, self.state.dialect());
        let outcome = match earlier.and_then(|it| Some(&self.calls.get(it)?.state)) {
            Some(CallState::Listening(_)) => return self.outbox.respond_empty(origin),
            Some(_) => admitted,
            None => admitted.and_then(|()| self.admit_subscription()),
        };
        match (outcome, earlier) {
            (Err(error), _) => self.send_error(origin, error, Status::Served),
            (Ok(()), Some(call)) => {
                if let Some(origin) = self.calls.join(call, origin) {
                    self.outbox.respond_empty(origin);
                }
            }
            (Ok(()), None) => {
                let filter = SubscriptionFilter::new().with_resource_subscriptions(vec![uri]);
                self.listen(Some(origin), filter, stand_in, now);
            }
        }
    }

    pub(super) fn unsubscribe(&mut self, origin: Origin, envelope: &Envelope<'_>) {
        let request = decode_session_request::<old::UnsubscribeRequest>(envelope);
        let uri = match self.require("resources.subscribe", can_watch).and(request) {
            Ok(request) => request.params.uri,
            Err(error) => return self.send_error(origin, error, Status::Served),
        };
        let watching = self.calls.standing_for(&uri);
        if let Some(mut call) = watching.and_then(|id| self.withdraw(id, None)) {
            // A `resources/subscribe` that still waits has been overtaken, which is no failure.
            call.take_origins()
                .for_each(|it| self.outbox.respond_empty(it));
        }
        self.outbox.respond_empty(origin);
    }

    /// Hands the handler a `subscriptions/listen` in the legacy client's name.
    fn listen(
        &mut self,
        origin: Option<Origin>,
        filter: SubscriptionFilter,
        stand_in: StandIn,
        now: Instant,
    ) {
        if let Some(profile) = self.state.profile() {
            let params =
                SubscriptionsListenRequestParams::new(profile.meta.clone(), filter.clone());
            let (request, dialect) = (SubscriptionsListenRequest::new(params), profile.dialect);
            let state = CallState::subscribing(filter, false, Some(stand_in));
            let call = Call::new(origin, dialect, state);
            self.start(call, Box::new(request.into()), now);
        }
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
        let asked = set_of(uris_in(asked));
        uris.retain(|uri| asked.contains(uri));
    }
    if agreed.extra.contains_key(TASK_IDS) {
        let mut asked = set_of(task_ids_in(asked));
        let granted = JsonValue::from_iter(task_ids_in(agreed).filter(|id| asked.remove(id)));
        agreed.extra.insert(TASK_IDS, granted);
    }
}
