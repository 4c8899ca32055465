//! How a call is sent, and how it ends.

use std::collections::BTreeSet;
use std::time::Instant;

use super::calls::{Call, CallState, Rounds, Waiter};
use super::state::{Legacy, State};
use super::{CallError, ClientEvent, ClientSession, Reply};
use crate::bridge::abilities::Abilities;
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::outbox::Origin;
use crate::bridge::requests::{
    Retry, cancellation, edit_meta, fill_meta, is_session_method, refuse_tasks, with_meta,
};
use crate::bridge::results::write;
use crate::bridge::tags::set_in_meta;
use crate::bridge::{CallId, Transmit};
use crate::message::meta_keys::PROTOCOL_VERSION as VERSION_IN_META;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

/// A request of the user's on its way to the server.
pub(super) struct Outgoing {
    pub waiter: Waiter,
    pub request: RequestFromClient,
    pub deadline: Option<Instant>,
    /// The rounds that it has behind it.
    pub played: usize,
}

impl Outgoing {
    pub fn new(waiter: Waiter, request: RequestFromClient, deadline: Option<Instant>) -> Self {
        Self {
            waiter,
            request,
            deadline,
            played: 0,
        }
    }
}

fn belonging_to(transmit: Transmit, id: OurId) -> Transmit {
    let (id, stream) = (id.on_wire(), id.stream());
    transmit.belonging_to(Some(&Origin { id, stream }))
}

impl ClientSession {
    /// Sends a request, or the retry of one. Its end, a refusal too, comes as a
    /// [`ClientEvent::Response`].
    ///
    /// A custom request gets the members of the session's `_meta` that it lacks. Any progress token
    /// will do: the server gets one that is unique, and the events have yours.
    pub fn request(&mut self, request: impl Into<RequestFromClient>, now: Instant) -> CallId {
        let call = self.ids.call();
        let accepted = match self.state {
            State::Closed => Err(CallError::Closed),
            _ => (self.accept(call, request.into(), now)).map_err(CallError::Refused),
        };
        if let Err(error) = accepted {
            self.tell(call, Err(error));
        }
        call
    }

    fn accept(
        &mut self,
        call: CallId,
        mut request: RequestFromClient,
        now: Instant,
    ) -> Result<(), RpcError> {
        self.outbox.admit(&self.limits)?;
        if let RequestFromClient::CustomRequest(custom) = &mut request {
            fill_meta(custom, &self.meta)?;
        }
        let waiter = with_meta(&request, |meta| Waiter {
            call,
            progress_token: meta.progress_token.clone(),
            log_level: meta.log_level.clone(),
        })?;
        let deadline = now.checked_add(self.limits.response_timeout);
        self.dispatch(Outgoing::new(waiter, request, deadline), now)
    }

    /// Sends a notification of an extension. Like a request, it is held until the server's era is
    /// known. For a modern server it gets the version in its `_meta`.
    ///
    /// # Errors
    ///
    /// If the server is gone, the outbox is full, or as many are held as requests may be in flight.
    pub fn notify(&mut self, notification: impl Into<CustomNotification>) -> Result<(), CallError> {
        let notification = notification.into();
        let room = self.outbox.admit(&self.limits);
        let accepted = match &mut self.state {
            State::Closed => return Err(CallError::Closed),
            State::Opening(opening) => write(&notification)
                .and_then(|_| opening.hold(self.ids.call(), notification, &self.limits)),
            _ => room.and_then(|()| self.send_notification(notification)),
        };
        accepted.map_err(CallError::Refused)
    }

    /// On HTTP its version header mirrors that `_meta`, which would mislead a legacy server.
    pub(super) fn send_notification(
        &mut self,
        mut notification: CustomNotification,
    ) -> Result<(), RpcError> {
        let modern = self.state.modern();
        let version = modern.map(|it| write(it.version())).transpose()?;
        let meta = notification.params.as_ref().and_then(|it| it.get("_meta"));
        if modern.is_some() || meta.is_some_and(|meta| meta.get(VERSION_IN_META).is_some()) {
            let params = notification.params.get_or_insert_default();
            set_in_meta(params, VERSION_IN_META, version);
        }
        let line = write(&ClientMessage::notification(notification))?;
        self.outbox
            .push(Transmit::new(MessageKind::Notification, line));
        Ok(())
    }

    /// Gives up a call or ends a subscription, and tells the server. It will have no response.
    pub fn cancel(&mut self, call: CallId) {
        if let Some(id) = self.calls.awaited_by(call) {
            self.give_up(id, &internal("The client cancelled the request"));
        }
    }

    /// Takes a request where the session's state sends it.
    pub(super) fn dispatch(
        &mut self,
        mut outgoing: Outgoing,
        now: Instant,
    ) -> Result<(), RpcError> {
        let request = &mut outgoing.request;
        if let Some(&Legacy { dialect, .. }) = self.state.legacy() {
            refuse_tasks(request.method())?;
            if let Some(retry) = Retry::take(request) {
                return self.resume(outgoing, retry, dialect, now);
            }
        }
        self.limits.admit_request(self.calls.in_flight())?;
        if let RequestFromClient::SubscriptionsListenRequest(_) = request {
            self.limits.admit_subscription(self.calls.subscriptions())?;
        }
        match (&self.state, &outgoing.request) {
            (State::Modern(dialect), request) if dialect.lacks(request.method()) => {
                Err(RpcError::method_not_found())
            }
            (&State::Modern(dialect), _) => self.send(outgoing, dialect),
            (State::Legacy(legacy), RequestFromClient::DiscoverRequest(discover)) => {
                let call = outgoing.waiter.call;
                let reply = Reply::of(discover.method(), call, &legacy.discovery)?;
                self.tell(call, Ok(reply));
                Ok(())
            }
            (State::Legacy(_), RequestFromClient::SubscriptionsListenRequest(listen)) => {
                let asked = &listen.params.notifications;
                self.listen(outgoing.waiter, asked, outgoing.deadline, now)
            }
            (State::Legacy(_), request) if is_session_method(request.method()) => {
                Err(RpcError::method_not_found())
            }
            (State::Legacy(legacy), _) => self.send(outgoing, legacy.dialect),
            (State::Opening(_) | State::Closed, _) => {
                self.hold(outgoing, now);
                Ok(())
            }
        }
    }

    pub(super) fn send(&mut self, outgoing: Outgoing, dialect: Dialect) -> Result<(), RpcError> {
        let (waiter, mut request, played) = (outgoing.waiter, outgoing.request, outgoing.played);
        let (id, method) = (OurId::of_call(waiter.call), request.method().to_owned());
        let own_token = waiter.progress_token.as_ref();
        let replacement = own_token.and_then(|own| self.tokens.replace(own, id));
        if replacement.is_some() {
            edit_meta(&mut request, |meta| {
                meta.progress_token.clone_from(&replacement)
            })?;
        }
        let sent_token = replacement.or(own_token.cloned());
        let state = match &request {
            RequestFromClient::SubscriptionsListenRequest(_) => {
                CallState::Subscribing(waiter, None)
            }
            _ => {
                let subject = dialect.is_legacy().then(|| request.subject()).flatten();
                let abilities =
                    with_meta(&request, |meta| Abilities::of(&meta.client_capabilities))?;
                let rounds = subject.map(|subject| Rounds {
                    subject,
                    abilities,
                    played,
                });
                CallState::Sent(waiter, rounds.map(Box::new))
            }
        };
        let translated = dialect.down(&ClientMessage::request(id.on_wire(), request))?;
        self.note_losses(&method, translated.lost);
        let call = Call::new(method, state, outgoing.deadline);
        self.calls.insert(id, Call { sent_token, ..call });
        self.adjust_log_level(id);
        self.send_request(id, translated.value);
        Ok(())
    }

    pub(super) fn send_request(&mut self, id: OurId, line: String) {
        let request = Transmit::new(MessageKind::Request, line);
        self.outbox.push(belonging_to(request, id));
    }

    /// Sends a request that every legacy revision has in this form.
    pub(super) fn send_own(&mut self, request: impl Into<old::RequestFromClient>) -> OurId {
        let id = self.ids.request();
        let message = old::ClientMessage::request(id.on_wire(), request);
        self.send_request(id, message.to_string());
        id
    }

    /// The server has no more to say on the request `id`.
    pub(super) fn complete(&mut self, id: OurId, outcome: Result<Reply, CallError>) {
        match self.calls.state(id) {
            Some(CallState::AwaitingInput(..)) => self.calls.keep_outcome(id, outcome),
            Some(state) if state.is_running() => {
                if let Some(call) = self.calls.remove(id).and_then(|it| it.awaiting()) {
                    self.tell(call, outcome);
                }
            }
            _ => {}
        }
    }

    /// Takes a call out of the table, and its request away from the server.
    pub(super) fn give_up(&mut self, id: OurId, reason: &RpcError) -> Option<CallId> {
        let call = self.calls.remove(id)?;
        let awaiting = call.awaiting();
        self.withdraw(id, call.state, reason);
        awaiting
    }

    /// Tells the server of all that a call in this state leaves open.
    pub(super) fn withdraw(&mut self, id: OurId, state: CallState, reason: &RpcError) {
        if state.is_running() {
            let message = ClientMessage::notification(cancellation(id.on_wire(), &reason.message));
            // Every legacy revision has it in this form. On HTTP it closes the stream, whatever it says.
            let dialect = self.state.modern().unwrap_or(Dialect::MODERN);
            let line = dialect
                .down(&message)
                .map(|it| it.value)
                .unwrap_or_else(|_| {
                    self.note_losses(message.method().unwrap_or_default(), vec![String::new()]);
                    message.to_string()
                });
            let mut cancelled = Transmit::new(MessageKind::Notification, line);
            cancelled.ends_stream = true;
            self.outbox.push(belonging_to(cancelled, id));
        }
        if let Some(listener) = state.listener() {
            self.stop_watching(id, &listener.wanted);
        }
        if let CallState::AwaitingInput(_, round) = state {
            for origin in round.questions.into_values().filter_map(|it| it.origin) {
                self.send_error(origin, reason.clone());
            }
        }
    }

    /// Ends every call with `error`, and sends nothing.
    pub(super) fn fail_all(&mut self, error: &CallError) {
        let calls: BTreeSet<_> = self.calls.take_all().flat_map(|it| it.awaiting()).collect();
        if let Some(&call) = calls.first() {
            let outcome = Err(error.clone());
            self.events
                .push_for(calls, ClientEvent::Response { call, outcome });
        }
    }

    pub(super) fn tell(&mut self, call: CallId, outcome: Result<Reply, CallError>) {
        self.events.push(ClientEvent::Response { call, outcome });
    }
}
