//! How a call begins, and how its requests are sent.

use std::time::Duration;

use super::call_state::{Call, CallState, Rounds};
use super::clock::Clock;
use super::state::{Legacy, State};
use super::tokens::Tokens;
use super::waiter::{Plan, Repeat, Spare, Waiter};
use super::{CallError, ClientSession, Help, Reply};
use crate::bridge::abilities::Abilities;
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::bridge::outbox::Origin;
use crate::bridge::requests::{
    Retry, edit_meta, fill_meta, is_session_method, refuse_tasks, with_meta,
};
use crate::bridge::results::{Method, write};
use crate::bridge::tags::set_in_meta;
use crate::bridge::{CallId, Instant, Transmit};
use crate::message::meta_keys::PROTOCOL_VERSION as VERSION_IN_META;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

/// A request of a call on its way to the server.
pub(super) struct Outgoing {
    pub id: OurId,
    pub waiter: Waiter,
    pub request: RequestFromClient,
    /// The rounds that the user has played for it with a legacy server.
    pub played: usize,
}

impl Outgoing {
    pub fn new(id: OurId, waiter: Waiter, request: RequestFromClient) -> Self {
        Self {
            id,
            waiter,
            request,
            played: 0,
        }
    }
}

pub(super) fn belonging_to(transmit: Transmit, id: OurId) -> Transmit {
    let (id, stream) = (id.on_wire(), id.stream());
    transmit.belonging_to(Some(&Origin { id, stream }))
}

impl ClientSession {
    /// Sends a request, or the retry of one. Its end, a refusal too, comes as a
    /// [`ClientEvent::Response`](super::ClientEvent::Response).
    ///
    /// A custom request gets the members of the session's `_meta` that it lacks. Any progress token
    /// will do: the server gets one that is unique, and the events have yours.
    pub fn request(&mut self, request: impl Into<RequestFromClient>, now: Instant) -> CallId {
        self.begin_call(request.into(), None, self.usual_clock(now), now)
    }

    /// [`Self::request`] with a time limit of its own. It stands still while a question is open.
    ///
    /// The call has `timeout` for all its rounds and its task. With a `hard_limit`, progress and
    /// each further round start `timeout` anew, and a task runs on, until the call has taken that long.
    pub fn request_within(
        &mut self,
        request: impl Into<RequestFromClient>,
        timeout: Duration,
        hard_limit: Option<Duration>,
        now: Instant,
    ) -> CallId {
        let clock = Clock::start(
            timeout,
            hard_limit.or(Some(timeout)),
            self.stopwatch.at(now),
        );
        self.begin_call(request.into(), None, clock, now)
    }

    /// Asks whether the server is alive, with `server/discover` or a legacy `ping`. An outcome of `Ok`
    /// says that it is. The reply is a result of `server/discover` in either era.
    ///
    /// `timeout` runs on while a question is open.
    pub fn ping(&mut self, timeout: Duration, now: Instant) -> CallId {
        let request = DiscoverRequest::new(RequestParams::new(self.meta()));
        let clock = Clock::start(timeout, None, now);
        self.begin_call(request.into(), Some(Plan::Ping), clock, now)
    }

    /// Changes the `_meta` of any request, as to add a progress token or a trace. A custom request
    /// first gets the members of the session's that it lacks.
    ///
    /// # Errors
    ///
    /// If a custom request has a `_meta` that cannot be read.
    pub fn edit_meta(
        &self,
        request: &mut RequestFromClient,
        edit: impl FnOnce(&mut RequestMetaObject),
    ) -> Result<(), RpcError> {
        if let RequestFromClient::CustomRequest(custom) = request {
            fill_meta(custom, &self.meta)?;
        }
        edit_meta(request, edit)
    }

    pub(super) fn usual_clock(&self, now: Instant) -> Clock {
        let limits = &self.limits;
        Clock::start(
            limits.response_timeout,
            limits.hard_limit,
            self.stopwatch.at(now),
        )
    }

    /// Without a `plan`, that follows from the request.
    pub(super) fn begin_call(
        &mut self,
        request: RequestFromClient,
        plan: Option<Plan>,
        clock: Clock,
        now: Instant,
    ) -> CallId {
        let call = self.ids.call();
        if let State::Closed = self.state {
            self.tell(call, Err(CallError::Closed));
            return call;
        }
        match self.accept(call, request, plan, clock) {
            Ok(outgoing) => self.dispatch_or_fail(outgoing, now),
            Err(error) => self.tell(call, Err(CallError::Refused(error))),
        }
        call
    }

    fn accept(
        &self,
        call: CallId,
        mut request: RequestFromClient,
        plan: Option<Plan>,
        clock: Clock,
    ) -> Result<Outgoing, RpcError> {
        self.outbox.admit(&self.limits)?;
        if let RequestFromClient::CustomRequest(custom) = &mut request {
            fill_meta(custom, &self.meta)?;
        }
        let waiter = with_meta(&request, |meta| Waiter {
            call,
            progress_token: meta.progress_token.clone(),
            log_level: meta.log_level.clone(),
            clock,
            plan: plan.unwrap_or_else(|| self.plan_for(&request)),
            ticket: None,
            is_continued: false,
            spare: Spare::None,
        })?;
        Ok(Outgoing::new(OurId::of_call(call), waiter, request))
    }

    fn plan_for(&self, request: &RequestFromClient) -> Plan {
        let answers_questions = self.help >= Help::Questions || self.roots.is_some();
        match request {
            RequestFromClient::SubscriptionsListenRequest(_) => {
                Plan::Subscription(Box::new(request.clone()))
            }
            _ if answers_questions && Method::of(request).has_rounds() => {
                Plan::Repeat(Box::new(Repeat {
                    request: request.clone(),
                    played: 0,
                    is_task: false,
                }))
            }
            _ => Plan::Once,
        }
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

    pub(super) fn dispatch_or_fail(&mut self, outgoing: Outgoing, now: Instant) {
        let call = outgoing.waiter.call;
        if let Err(error) = self.dispatch(outgoing, now) {
            self.tell(call, Err(CallError::Refused(error)));
        }
    }

    /// Takes a call's first request where the session's state sends it.
    fn dispatch(&mut self, mut outgoing: Outgoing, now: Instant) -> Result<(), RpcError> {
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
            (State::Modern(dialect, _), request) if dialect.lacks(request.method()) => {
                return Err(RpcError::method_not_found());
            }
            (State::Modern(..), _) => match self.cache.consult(&mut outgoing, now) {
                Some(reply) => self.tell(outgoing.waiter.call, Ok(reply)),
                None => self.send(outgoing, now),
            },
            (State::Legacy(_), _) if matches!(outgoing.waiter.plan, Plan::Ping) => {
                self.keep_spare(&mut outgoing.waiter, &outgoing.request);
                self.send_ping(outgoing.waiter);
            }
            (State::Legacy(_), RequestFromClient::DiscoverRequest(_)) => {
                let call = outgoing.waiter.call;
                self.tell(call, self.legacy_discovery(call));
            }
            (State::Legacy(_), request) if is_session_method(request.method()) => {
                return Err(RpcError::method_not_found());
            }
            (State::Legacy(legacy), request) if legacy.holds(request) => self.hold(outgoing, now),
            (State::Legacy(_), RequestFromClient::SubscriptionsListenRequest(listen)) => {
                let asked = &listen.params.notifications;
                self.listen(outgoing.waiter, asked, now)?;
            }
            (State::Legacy(_), _) => self.send(outgoing, now),
            (State::Opening(_) | State::Closed, _) => self.hold(outgoing, now),
        }
        Ok(())
    }

    /// What `server/discover` gives, in a legacy server's name.
    pub(super) fn legacy_discovery(&self, call: CallId) -> Result<Reply, CallError> {
        Reply::of(DiscoverRequest::METHOD, call, &self.state.discovery())
            .map_err(CallError::Refused)
    }

    fn send_ping(&mut self, waiter: Waiter) {
        let (id, state) = (
            self.send_own(old::PingRequest::new()),
            CallState::Sent(waiter, None),
        );
        self.calls
            .insert(id, Call::new(DiscoverRequest::METHOD, state));
    }

    /// Sends a further request of a call that has left the table.
    pub(super) fn send_next(
        &mut self,
        mut waiter: Waiter,
        request: RequestFromClient,
        now: Instant,
    ) {
        waiter.clock.rewind(self.stopwatch.at(now));
        waiter.is_continued = true;
        let id = self.ids.request();
        self.send(Outgoing::new(id, waiter, request), now);
    }

    /// To `Sent` or `Subscribing`, unless the request cannot be said.
    pub(super) fn send(&mut self, outgoing: Outgoing, now: Instant) {
        let Outgoing {
            id,
            mut waiter,
            request,
            played,
        } = outgoing;
        let method = request.method().to_owned();
        let is_subscription = matches!(waiter.plan, Plan::Subscription(_));
        let sent_token = match &waiter.progress_token {
            Some(own) => self.tokens.replace(own, id).or_else(|| Some(own.clone())),
            // Without a token, no progress would come to extend its time.
            None => (waiter.clock.is_extensible() && !is_subscription).then(|| Tokens::made_up(id)),
        };
        let rounds = self.rounds_for(&request, played);
        self.keep_spare(&mut waiter, &request);
        let line = match self.write_request(id, request, &mut waiter, &sent_token) {
            Ok(line) => line,
            Err(error) => return self.finish(waiter, Err(CallError::Refused(error)), now),
        };
        let state = match is_subscription {
            true => CallState::Subscribing(waiter, None),
            false => CallState::Sent(waiter, rounds),
        };
        self.calls.insert(
            id,
            Call {
                method,
                sent_token,
                state,
            },
        );
        self.adjust_log_level(id);
        self.send_request(id, line);
    }

    fn rounds_for(&self, request: &RequestFromClient, played: usize) -> Option<Box<Rounds>> {
        self.state.legacy().filter(|_| self.help == Help::None)?;
        Some(Box::new(Rounds {
            subject: request.subject()?,
            abilities: Abilities::of(&request.meta()?.client_capabilities),
            played,
        }))
    }

    fn write_request(
        &mut self,
        id: OurId,
        mut request: RequestFromClient,
        waiter: &mut Waiter,
        token: &Option<ProgressToken>,
    ) -> Result<String, RpcError> {
        if *token != waiter.progress_token {
            edit_meta(&mut request, |meta| meta.progress_token.clone_from(token))?;
        }
        self.note_listing(&request);
        let line = self.request_line(id, request)?;
        Ok(self.ask_for_task_if_required(line, &mut waiter.plan))
    }

    /// The request in the server's revision.
    pub(super) fn request_line(
        &mut self,
        id: OurId,
        request: RequestFromClient,
    ) -> Result<String, RpcError> {
        let message = ClientMessage::request(id.on_wire(), request);
        let dialect = self.state.dialect().unwrap_or(Dialect::MODERN);
        let translated = dialect.down(&message)?;
        self.note_losses(message.method().unwrap_or_default(), translated.lost);
        Ok(translated.value)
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
}
