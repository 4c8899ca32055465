//! `subscriptions/listen`, and the ones that stand for what a legacy client watches.

use std::collections::BTreeSet;
use std::time::Instant;

use super::ServerSession;
use super::calls::{Call, CallState, StandIn};
use super::handshake::decode_session_request;
use crate::bridge::CallId;
use crate::bridge::interests::{acknowledgement, can_watch, supported_filter, uris_in};
use crate::bridge::limits::internal;
use crate::bridge::outbox::{Origin, Status};
use crate::bridge::results::{Method, ResultLine};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

impl ServerSession {
    /// Accepts the `subscriptions/listen` request `call`, as far as the server's capabilities go.
    ///
    /// To agree to another filter, such as one with an extension's members, pass your own
    /// `SubscriptionsAcknowledgedNotification` to [`Self::notify`] instead.
    pub fn acknowledge(&mut self, call: CallId) {
        let Some(CallState::Subscribing(it)) = self.calls.get(call).map(|it| &it.state) else {
            return;
        };
        let agreed = match &self.discovery {
            Some(discovery) => supported_filter(&it.asked, &discovery.capabilities),
            None => it.asked.clone().with_extra(JsonObject::new()),
        };
        self.notify(call, acknowledgement(agreed));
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
        !is_legacy && self.send_on_call(id, agreed.into())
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
        let earlier = self.calls.standing_for(&stand_in);
        let admitted = self.admit(&origin.id, self.state.dialect());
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
        let watching = self.calls.standing_for(&StandIn::Resource(uri));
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
            let state = CallState::subscribing(filter, Some(stand_in));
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
        let asked: BTreeSet<_> = uris_in(asked).collect();
        uris.retain(|uri| asked.contains(uri));
    }
}
