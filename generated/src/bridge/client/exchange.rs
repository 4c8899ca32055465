//! A request while the server has it, and how it begins and ends.

use std::time::Instant;

use super::opening::State;
use super::questions::{Input, Question};
use super::{CallError, ClientEvent, ClientSession, Reply};
use crate::bridge::limits::internal;
use crate::bridge::outbox::Origin;
use crate::bridge::payloads::{
    cancellation, edit_meta, foreign_state, is_retry, is_session_method, refuse_tasks, with_meta,
};
use crate::bridge::result_line::write;
use crate::bridge::{CallId, StreamId, Transmit, translate};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) struct Exchange {
    pub method: String,
    /// The call that waits. `None` while it is parked: the call got an `InputRequiredResult`, and
    /// its retry will take over.
    pub call: Option<u64>,
    /// The progress token that the server knows.
    pub sent_token: Option<ProgressToken>,
    /// That of the call that waits, which after a retry may be another.
    pub progress_token: Option<ProgressToken>,
    pub log_level: Option<LoggingLevel>,
    /// Only with a legacy server, and a method that has rounds.
    pub input: Option<Box<Input>>,
}

impl Exchange {
    fn new(call: u64, request: &RequestFromClient) -> Result<Self, RpcError> {
        with_meta(request, |meta| Self {
            method: request.method().to_owned(),
            call: Some(call),
            sent_token: meta.progress_token.clone(),
            progress_token: meta.progress_token.clone(),
            log_level: meta.log_level.clone(),
            input: None,
        })
    }
}

/// The request `id` of ours, which is also its stream.
fn ours(id: u64) -> Origin {
    Origin {
        id: Some(id.into()),
        stream: StreamId(id),
    }
}

impl ClientSession {
    /// Sends a notification of an extension. Like a request, it is held until the server's era is
    /// known.
    ///
    /// # Errors
    ///
    /// If the server is gone, or as many are held as requests may be in flight.
    pub fn notify(&mut self, notification: impl Into<CustomNotification>) -> Result<(), CallError> {
        let line = write(&ClientMessage::notification(notification.into()));
        let transmit = Transmit::new(MessageKind::Notification, line.map_err(CallError::Refused)?);
        match self.state {
            State::Closed => return Err(CallError::Closed),
            State::Modern | State::Legacy(_) => self.outbox.push(transmit),
            State::New | State::Opening(_) => {
                let admitted = self.limits.admit_request(self.held_notifications.len());
                admitted.map_err(CallError::Refused)?;
                self.held_notifications.push_back((self.last_id, transmit));
            }
        }
        Ok(())
    }

    pub(super) fn dispatch(
        &mut self,
        call: u64,
        request: RequestFromClient,
        now: Instant,
    ) -> Result<(), RpcError> {
        match self.state {
            State::Modern => {
                let exchange = Exchange::new(call, &request)?;
                let line = write(&ClientMessage::request(call, request))?;
                self.send_exchange(call, exchange, line);
            }
            State::Legacy(_) => self.dispatch_legacy(call, request, 0, now)?,
            _ => self.hold(call, request, now),
        }
        Ok(())
    }

    /// `rounds` is how many the call has behind it.
    pub(super) fn dispatch_legacy(
        &mut self,
        call: u64,
        mut request: RequestFromClient,
        rounds: usize,
        now: Instant,
    ) -> Result<(), RpcError> {
        let legacy = self.legacy()?;
        let version = legacy.version.clone();
        match request {
            RequestFromClient::DiscoverRequest(_) => {
                let reply = Reply::of(DiscoverRequest::METHOD, call, &legacy.discovery)?;
                self.finish(call, Ok(reply));
                return Ok(());
            }
            RequestFromClient::SubscriptionsListenRequest(listen) => {
                return self.listen(call, &listen.params.notifications, now);
            }
            _ if is_session_method(request.method()) => return Err(RpcError::method_not_found()),
            _ => refuse_tasks(request.method())?,
        }
        if is_retry(&mut request) {
            return Err(foreign_state());
        }
        let mut exchange = Exchange::new(call, &request)?;
        exchange.input = Input::new(&request, rounds);
        // A parked call still has its token at the server, and is over as the user sees it.
        if (exchange.sent_token.as_ref()).is_some_and(|token| self.tokens.contains_key(token)) {
            let token = ProgressToken::from(format!("mcp-wire/{call}"));
            edit_meta(&mut request, |meta| {
                meta.progress_token = Some(token.clone())
            })?;
            exchange.sent_token = Some(token);
        }
        let message = ClientMessage::request(call, request);
        let translated = translate::client_message_down(&message, &version)?;
        self.note_losses(&exchange.method, translated.lost);
        self.adjust_log_level(exchange.log_level.as_ref());
        self.send_exchange(call, exchange, translated.value);
        Ok(())
    }

    fn send_exchange(&mut self, id: u64, exchange: Exchange, line: String) {
        self.tokens
            .extend(exchange.sent_token.clone().map(|token| (token, id)));
        self.exchanges.insert(id, exchange);
        self.send_request(id, line);
    }

    pub(super) fn send_request(&mut self, id: u64, line: String) {
        let request = Transmit::new(MessageKind::Request, line);
        self.outbox.push(request.belonging_to(Some(&ours(id))));
    }

    /// Sends a request that every legacy revision has in this form.
    pub(super) fn send_own(&mut self, request: impl Into<old::RequestFromClient>) -> u64 {
        let id = self.next_id();
        self.send_request(id, old::ClientMessage::request(id, request).to_string());
        id
    }

    /// The server has no more to say on the request `id`.
    pub(super) fn complete(&mut self, id: u64, outcome: Result<Reply, CallError>, now: Instant) {
        let Some(exchange) = self.exchanges.get_mut(&id) else {
            return;
        };
        match (exchange.call, &mut exchange.input) {
            (Some(call), _) => {
                let questions = self.remove_exchange(id);
                self.finish(call, outcome);
                // They were not this call's after all.
                questions
                    .into_iter()
                    .for_each(|it| self.assign(it, None, now));
            }
            (None, Some(input)) => drop(input.outcome.get_or_insert(outcome)),
            (None, None) => {}
        }
    }

    /// Gives the server's requests that the exchange still held.
    pub(super) fn remove_exchange(&mut self, id: u64) -> Vec<Question> {
        let Some(exchange) = self.exchanges.remove(&id) else {
            return Vec::new();
        };
        if let Some(token) = exchange
            .sent_token
            .filter(|it| self.tokens.get(it) == Some(&id))
        {
            self.tokens.remove(&token);
        }
        exchange
            .input
            .map(|input| input.questions)
            .unwrap_or_default()
    }

    /// Ends the request `id` from our side, and refuses the server's requests that it held.
    pub(super) fn drop_exchange(&mut self, id: u64, error: &RpcError) {
        let is_running = self.exchanges.get(&id).is_some_and(|exchange| {
            (exchange.input.as_ref()).is_none_or(|input| input.outcome.is_none())
        });
        let questions = self.remove_exchange(id);
        if is_running {
            let line = ClientMessage::notification(cancellation(id.into(), &error.message));
            let cancelled = Transmit::new(MessageKind::Notification, line.to_string());
            let mut cancelled = cancelled.belonging_to(Some(&ours(id)));
            cancelled.ends_stream = true;
            self.outbox.push(cancelled);
        }
        for question in questions {
            self.refuse_question(question, error.clone());
        }
    }

    /// Takes a call out of every table, and its request away from the server.
    pub(super) fn stop(&mut self, call: u64, reason: &str) {
        let id = self.calls.get(call).copied().unwrap_or(call);
        if self.call_of(id) == Some(call) {
            self.drop_exchange(id, &internal(reason));
        }
        self.forget(call);
    }

    /// The call that waits for the request `id`.
    pub(super) fn call_of(&self, id: u64) -> Option<u64> {
        self.exchanges.get(&id)?.call
    }

    fn forget(&mut self, call: u64) {
        self.calls.remove(call);
        self.held.remove(&call);
        if self.subscriptions.remove(&call) {
            self.stop_listening(call);
        }
    }

    pub(super) fn finish(&mut self, call: u64, outcome: Result<Reply, CallError>) {
        self.forget(call);
        let call = CallId(call);
        self.events
            .push_back(ClientEvent::Response { call, outcome });
    }
}
