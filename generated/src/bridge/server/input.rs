//! Sorts what the client sends.

use super::calls::{Call, CallState, Work};
use super::handshake::unknown_level;
use super::shutdown::shutting_down;
use super::{ServerEvent, ServerSession};
use crate::bridge::abilities::Abilities;
use crate::bridge::dialect::Dialect;
use crate::bridge::inbound::{Inbound, Input};
use crate::bridge::outbox::{Origin, Room, Status};
use crate::bridge::requests::{Retry, foreign_state, is_session_method, refuse_tasks, with_meta};
use crate::bridge::results::Method;
use crate::bridge::{Instant, StreamId};
use crate::convert::tables::Sender;
use crate::message::Role;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

impl ServerSession {
    /// Reads one line, or the body of one POST.
    ///
    /// It gives the stream on which the response will come, or `None` if none will: an HTTP server
    /// then answers 202. A blank line is skipped.
    pub fn handle_input(&mut self, input: &[u8], now: Instant) -> Option<StreamId> {
        if self.state.is_closed() {
            return None;
        }
        let has_batches = self.state.dialect().version().has_batches();
        let read = Input::read(input, &self.limits.decoder, has_batches)?;
        self.handle_read(read, input.len(), now)
    }

    /// [`Self::handle_input`] for this many `bytes` that have been read already.
    #[inline]
    pub(crate) fn handle_read(
        &mut self,
        input: Input<'_>,
        bytes: usize,
        now: Instant,
    ) -> Option<StreamId> {
        self.received_bytes = self.received_bytes.saturating_add(bytes);
        let stream = self.stream_ids.stream();
        let is_owed = match input {
            Input::Single(message) => self.read(message, stream, now),
            Input::Batch(messages) => {
                self.outbox.begin_batch(stream);
                let is_owed = messages.fold(false, |any, it| self.read(it, stream, now) | any);
                match is_owed {
                    true => self.leave_unanswered(stream),
                    false => _ = self.outbox.release(stream),
                }
                is_owed
            }
        };
        is_owed.then_some(stream)
    }

    /// Says whether `message` is owed a response.
    #[inline]
    fn read(&mut self, message: Inbound<'_>, stream: StreamId, now: Instant) -> bool {
        match message {
            Inbound::Request(id, envelope) => return self.read_request(id, &envelope, stream, now),
            Inbound::Notification(envelope) => self.read_notification(&envelope),
            Inbound::Response(envelope) => self.read_answer(&envelope, now),
            Inbound::Broken { error, message, .. } => {
                // The two sides' ids overlap, so only what is no call may end a question.
                let is_answer = message.role != Role::Call && self.read_broken_answer(&error);
                if !is_answer && error.needs_response() && self.room(stream).is_some() {
                    let id = error.request_id().cloned();
                    let response = self.error_message(id.clone(), error.into(), Status::Malformed);
                    self.outbox.respond_at_once(id, stream, response);
                    return true;
                }
            }
        }
        false
    }

    /// `None` if the outbox has no room for any response, and an error if only for that.
    #[inline]
    fn room(&mut self, stream: StreamId) -> Option<Result<(), RpcError>> {
        match self.outbox.room_for_request(stream, &self.limits) {
            Room::Free => Some(Ok(())),
            Room::Full(error) => Some(Err(error)),
            Room::Overflowed(_) => {
                self.note_drop();
                None
            }
        }
    }

    #[inline]
    fn read_request(
        &mut self,
        id: RequestId,
        envelope: &Envelope<'_>,
        stream: StreamId,
        now: Instant,
    ) -> bool {
        let Some(room) = self.room(stream) else {
            return false;
        };
        let origin = self.outbox.owe(id, stream);
        match (room, envelope.era()) {
            (Err(error), _) => self.send_error(origin, error, Status::Served),
            _ if self.grace.is_some() => self.send_error(origin, shutting_down(), Status::Served),
            // No header mirrors it there, and its revision has no batches.
            (_, Some(Era::Modern)) if self.outbox.is_batch(stream) => {
                self.refuse_invalid(origin, "a modern request cannot be part of a batch");
            }
            (_, Some(Era::Modern)) if self.speaks(Era::Modern) => {
                self.read_modern(origin, envelope, now);
            }
            _ => self.read_legacy(origin, envelope, now),
        }
        true
    }

    #[inline]
    fn read_modern(&mut self, origin: Origin, envelope: &Envelope<'_>, now: Instant) {
        use RequestFromClient as Request;
        let (dialect, request, work) = match self.decode_modern(envelope) {
            Ok(decoded) => decoded,
            Err(error) if error.code == RpcError::METHOD_NOT_FOUND => {
                return self.refuse(origin, self.modern, error);
            }
            Err(error) => return self.send_error(origin, error, Status::Malformed),
        };
        let state = match (&*request, &self.discovery) {
            (Request::CustomRequest(it), _)
                if is_session_method(&it.method) && !dialect.brings(Sender::Client, &it.method) =>
            {
                return self.refuse(origin, dialect, RpcError::method_not_found());
            }
            (Request::DiscoverRequest(_), Some(discovery)) => {
                return self.send_discovery(origin, dialect, (**discovery).clone());
            }
            (Request::DiscoverRequest(_), None) => Ok(CallState::Discovering),
            (Request::SubscriptionsListenRequest(listen), _) => {
                self.admit_subscription().map(|()| {
                    CallState::subscribing(
                        listen.params.notifications.clone(),
                        work.abilities.tasks,
                        None,
                    )
                })
            }
            _ => Ok(CallState::Working(work)),
        };
        match self.admit(&origin, dialect).and(state) {
            Ok(state) => _ = self.start(Call::new(Some(origin), dialect, state), request, now),
            Err(error) => self.refuse(origin, dialect, error),
        }
    }

    /// The dialect that a modern message names, or else the last one that was named.
    #[inline]
    fn modern_dialect(&self, envelope: &Envelope<'_>) -> Result<Dialect, RpcError> {
        let Some(version) = envelope.protocol_version() else {
            return Ok(self.modern);
        };
        let dialect = Dialect::modern(&version).filter(|_| self.versions.contains(&version));
        dialect.ok_or_else(|| {
            RpcError::unsupported_protocol_version(&version, &self.modern_versions())
        })
    }

    #[inline]
    fn decode_modern(
        &mut self,
        envelope: &Envelope<'_>,
    ) -> Result<(Dialect, Box<RequestFromClient>, Work), RpcError> {
        // Before the params, which another version may shape differently.
        self.modern = self.modern_dialect(envelope)?;
        let translated = self.modern.request_up(envelope)?;
        let (work, request) = (work_for(&translated.value)?, translated.value);
        if let Some(LoggingLevel::Unknown(name)) = &work.log_level {
            return Err(unknown_level(name));
        }
        self.note_losses(request.method(), translated.lost);
        Ok((self.modern, request, work))
    }

    fn read_legacy(&mut self, origin: Origin, envelope: &Envelope<'_>, now: Instant) {
        let dialect = self.state.profile().map(|profile| profile.dialect);
        match (envelope.method().unwrap_or_default(), dialect) {
            (old::InitializeRequest::METHOD, _) => self.initialize(origin, envelope, now),
            (old::PingRequest::METHOD, _) if self.speaks(Era::Legacy) => {
                self.outbox.respond_empty(origin)
            }
            (DiscoverRequest::METHOD | SubscriptionsListenRequest::METHOD, _) => {
                self.send_error(origin, RpcError::method_not_found(), Status::Served);
            }
            (_, None) => self.send_error(origin, self.no_session(), Status::Malformed),
            (old::SetLevelRequest::METHOD, _) => self.set_level(origin, envelope),
            (old::SubscribeRequest::METHOD, _) => self.subscribe(origin, envelope, now),
            (old::UnsubscribeRequest::METHOD, _) => self.unsubscribe(origin, envelope),
            (method, Some(dialect)) => {
                // Before the conversion, which copies the client's capabilities.
                let admitted = refuse_tasks(method).and_then(|()| self.admit(&origin, dialect));
                match admitted.and_then(|()| self.decode_legacy(envelope)) {
                    Ok((request, work)) => {
                        let call = Call::new(Some(origin), dialect, CallState::Working(work));
                        self.start(call, request, now);
                    }
                    Err(error) => self.refuse(origin, dialect, error),
                }
            }
        }
    }

    fn decode_legacy(
        &mut self,
        envelope: &Envelope<'_>,
    ) -> Result<(Box<RequestFromClient>, Work), RpcError> {
        let profile = self.state.profile().ok_or_else(|| self.no_session())?;
        let translated = profile.dialect.request_up(envelope)?;
        let mut request = translated.value;
        // The states of a legacy client's calls never leave the session.
        if Retry::take(&mut request).is_some() {
            return Err(foreign_state());
        }
        profile.fill(&mut request)?;
        let mut work = work_for(&request)?;
        if work.method.has_rounds() {
            envelope.as_json().clone_into(&mut work.line);
        }
        self.note_losses(request.method(), translated.lost);
        Ok((request, work))
    }

    fn no_session(&self) -> RpcError {
        let lacks_meta = "/params/_meta: the protocol version and client capabilities are missing";
        match (self.speaks(Era::Modern), self.speaks(Era::Legacy)) {
            (true, true) => RpcError::invalid_params()
                .with_message(format!("{lacks_meta}, and no `initialize` came first")),
            (true, false) => RpcError::invalid_params().with_message(lacks_meta),
            (false, _) => RpcError::invalid_request().with_message("Send `initialize` first"),
        }
    }

    /// Of a legacy client's own notifications, only a cancellation means anything in 2026-07-28.
    fn read_notification(&mut self, envelope: &Envelope<'_>) {
        let dialect = self.modern_dialect(envelope).unwrap_or(self.modern);
        let converted = dialect.later_notification_up(envelope);
        let line = converted.as_deref().unwrap_or(envelope.as_json());
        let Ok(old::ClientMessage::Notification(message)) = envelope.decoder().decode(line) else {
            return;
        };
        match message.notification {
            old::NotificationFromClient::CancelledNotification(cancelled) => {
                if let Some(id) = &cancelled.params.request_id {
                    self.cancel(id);
                }
            }
            // A modern request without its id is no custom notification.
            old::NotificationFromClient::CustomNotification(custom)
                if envelope.decoder().decode::<ClientMessage>(line).is_ok() =>
            {
                self.events.offer(ServerEvent::Notification(custom));
            }
            _ => {}
        }
    }
}

#[inline]
fn work_for(request: &RequestFromClient) -> Result<Work, RpcError> {
    with_meta(request, |meta| Work {
        method: Method::of(request),
        abilities: Abilities::of(&meta.client_capabilities),
        log_level: meta.log_level.clone(),
        progress_token: meta.progress_token.clone(),
        progress: None,
        line: String::new(),
        rounds: 0,
        hard_deadline: None,
    })
}
