//! Sorts what the client sends.

use std::time::Instant;

use super::call::{Call, Purpose, Wishes};
use super::handshake::unknown_level;
use super::rounds::unusable_answer;
use super::{ServerEvent, ServerSession};
use crate::bridge::StreamId;
use crate::bridge::glimpse::Glimpse;
use crate::bridge::outbox::{Origin, Verdict};
use crate::bridge::payloads::{is_session_method, number, refuse_tasks, with_meta};
use crate::json::JsonValue;
use crate::message::{Decoder, Messages};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

impl ServerSession {
    /// Reads one line, or the body of one POST.
    ///
    /// It gives the stream on which the response will come, or `None` if none will: an HTTP server
    /// then answers 202. A blank line is skipped.
    pub fn handle_input(&mut self, input: &[u8], now: Instant) -> Option<StreamId> {
        let first = input
            .trim_ascii_start()
            .first()
            .filter(|_| !self.is_closed)?;
        let stream = StreamId(self.next_key());
        let is_owed = match self.limits.decoder.text(input) {
            Ok(text) if *first == b'[' && self.takes_batches() => {
                self.read_batch(text, stream, now)
            }
            Ok(text) => self.read_usual(text, stream, now) || self.read(text, stream, now),
            Err(error) => {
                let glimpse = Glimpse::of_ends(input);
                let is_request = glimpse.has_method || !glimpse.has_outcome;
                let id = glimpse
                    .id
                    .filter(|_| glimpse.has_method || glimpse.has_outcome);
                self.read_malformed(error.in_message(id, is_request), None, stream)
            }
        };
        is_owed.then_some(stream)
    }

    fn takes_batches(&self) -> bool {
        self.legacy_version() == Some(&ProtocolVersion::V2025_03_26)
    }

    /// Serves a sound request for the handler without a first pass for its envelope, and leaves
    /// all else alone.
    #[inline]
    fn read_usual(&mut self, text: &str, stream: StreamId, now: Instant) -> bool {
        match self.legacy {
            Some(_) => self.read_usual_legacy(text, stream, now),
            None => self.is_modern && self.read_usual_modern(text, stream, now),
        }
    }

    fn read_usual_legacy(&mut self, text: &str, stream: StreamId, now: Instant) -> bool {
        let Some(read) = self
            .legacy
            .as_ref()
            .and_then(|it| it.context.plain_call(text))
        else {
            return false;
        };
        let origin = self.outbox.owe(Some(read.value.id.clone()), stream);
        self.serve_legacy(origin, text, read, now);
        true
    }

    #[inline]
    fn read_usual_modern(&mut self, text: &str, stream: StreamId, now: Instant) -> bool {
        let Ok(ClientMessage::Request(message)) = Decoder::UNLIMITED.decode(text) else {
            return false;
        };
        let meta = match message.request {
            RequestFromClient::CustomRequest(_) => None,
            _ => message.request.meta(),
        };
        let Some(meta) = meta.filter(|meta| meta.protocol_version == PROTOCOL_VERSION) else {
            return false;
        };
        let (wishes, origin) = (Wishes::of(&meta), self.outbox.owe(Some(message.id), stream));
        self.serve_modern(origin, message.request, wishes, now);
        true
    }

    fn read_batch(&mut self, text: &str, stream: StreamId, now: Instant) -> bool {
        let elements = match Decoder::UNLIMITED.decode::<Messages<JsonValue>>(text) {
            Ok(batch) => batch.into_vec(),
            Err(error) => return self.read_malformed(error, Some(text), stream),
        };
        self.outbox.begin_batch(stream);
        for element in elements {
            match element {
                Ok(element) => self.read(element.as_json(), stream, now),
                Err(error) => self.read_malformed(error, None, stream),
            };
        }
        let is_owed = self.outbox.is_owed_reply(stream);
        if self.outbox.release(stream) && is_owed {
            self.events.push_back(ServerEvent::StreamEnded(stream));
        }
        is_owed
    }

    /// Says whether `text` is owed a response.
    fn read(&mut self, text: &str, stream: StreamId, now: Instant) -> bool {
        let envelope = match Envelope::parse_with(&Decoder::UNLIMITED, text) {
            Ok(envelope) => envelope,
            Err(error) => return self.read_malformed(error, Some(text), stream),
        };
        match envelope.kind() {
            MessageKind::Request => {
                let origin = self.outbox.owe(envelope.request_id().cloned(), stream);
                match envelope.era() {
                    // No header mirrors it there, and its revision has no batches.
                    Some(Era::Modern) if self.outbox.is_owed_reply(stream) => {
                        let message = "Invalid request: a modern request cannot be part of a batch";
                        let error = RpcError::invalid_request().with_message(message);
                        self.refuse(origin, Era::Legacy, error);
                    }
                    Some(Era::Modern) if self.is_modern => self.read_modern(origin, &envelope, now),
                    _ => self.read_legacy(origin, &envelope, now),
                }
                return true;
            }
            MessageKind::Notification => self.read_notification(&envelope),
            MessageKind::Response | MessageKind::Error => self.read_answer(&envelope, now),
        }
        false
    }

    fn read_malformed(&mut self, error: DecodeError, text: Option<&str>, stream: StreamId) -> bool {
        let id = error.request_id().cloned();
        // The two sides' ids overlap, so an error under a question's id could end another request.
        let is_asked =
            (id.as_ref().and_then(number)).is_some_and(|id| self.questions.contains_key(&id));
        let is_answer = is_asked && text.is_some_and(|text| !Glimpse::of(text).has_method);
        if is_answer || !error.needs_response() {
            if let Some(round) = id.and_then(|id| self.questions.remove(&number(&id)?)) {
                self.withdraw(round, Some(unusable_answer(error.into())));
            }
            return false;
        }
        let origin = self.outbox.owe(id, stream);
        self.send_error(origin, error.into(), Verdict::Malformed);
        true
    }

    fn read_modern(&mut self, origin: Origin, envelope: &Envelope<'_>, now: Instant) {
        match decode_modern(envelope) {
            Ok((request, _)) if is_session_method(request.method()) => {
                self.refuse(origin, Era::Modern, RpcError::method_not_found());
            }
            Ok((request, wishes)) => self.serve_modern(origin, request, wishes, now),
            Err(error) => self.send_error(origin, error, Verdict::Malformed),
        }
    }

    #[inline]
    fn serve_modern(
        &mut self,
        origin: Origin,
        request: RequestFromClient,
        wishes: Wishes,
        now: Instant,
    ) {
        use RequestFromClient as Request;
        if let Some(LoggingLevel::Unknown(name)) = &wishes.log_level {
            return self.send_error(origin, unknown_level(name), Verdict::Malformed);
        }
        let purpose = match (&request, &self.discovery) {
            (Request::DiscoverRequest(_), Some(discovery)) => {
                return self.send_discovery(origin, (**discovery).clone());
            }
            (Request::DiscoverRequest(_), None) => Ok(Purpose::Discovery),
            (Request::SubscriptionsListenRequest(listen), _) => {
                self.new_subscription(listen.params.notifications.clone(), None)
            }
            _ => Ok(Purpose::Modern {
                has_rounds: has_rounds(&request),
            }),
        };
        match self.admit(&origin).and(purpose) {
            Ok(purpose) => {
                let call = Call::new(Some(origin), Era::Modern, purpose, wishes);
                self.start(call, request, now);
            }
            Err(error) => self.refuse(origin, Era::Modern, error),
        }
    }

    fn read_legacy(&mut self, origin: Origin, envelope: &Envelope<'_>, now: Instant) {
        let method = envelope.method().unwrap_or_default();
        match (method, &self.legacy) {
            (old::InitializeRequest::METHOD, _) => self.initialize(origin, envelope, now),
            (old::PingRequest::METHOD, _) => self.send_empty(origin),
            (DiscoverRequest::METHOD | SubscriptionsListenRequest::METHOD, _) => {
                self.refuse(origin, Era::Legacy, RpcError::method_not_found());
            }
            (_, None) => self.send_error(origin, self.no_session(), Verdict::Malformed),
            (old::SetLevelRequest::METHOD, _) => self.set_level(origin, envelope),
            (old::SubscribeRequest::METHOD, _) => self.subscribe(origin, envelope, now),
            (old::UnsubscribeRequest::METHOD, _) => self.unsubscribe(origin, envelope),
            _ => match refuse_tasks(method).and_then(|()| self.read_up(envelope.as_json())) {
                Ok(read) => self.serve_legacy(origin, envelope.as_json(), read, now),
                Err(error) => self.refuse(origin, Era::Legacy, error),
            },
        }
    }

    fn no_session(&self) -> RpcError {
        let has_legacy = self.versions.len() > usize::from(self.is_modern);
        let lacks_meta = "/params/_meta: the protocol version and client capabilities are missing";
        match (self.is_modern, has_legacy) {
            (true, true) => RpcError::invalid_params()
                .with_message(format!("{lacks_meta}, and no `initialize` came first")),
            (true, false) => RpcError::invalid_params().with_message(lacks_meta),
            (false, _) => RpcError::invalid_request().with_message("Send `initialize` first"),
        }
    }

    /// Of a legacy client's own notifications, only a cancellation means anything in 2026-07-28.
    fn read_notification(&mut self, envelope: &Envelope<'_>) {
        let Ok(old::ClientMessage::Notification(message)) = envelope.decode() else {
            return;
        };
        match message.notification {
            old::NotificationFromClient::CancelledNotification(cancelled) => {
                let id = cancelled.params.request_id;
                if let Some(&key) = id.and_then(|id| self.keys.get(&id)) {
                    self.withdraw(key, None);
                }
            }
            // A modern request without its id is no custom notification.
            old::NotificationFromClient::CustomNotification(custom)
                if envelope.decode::<ClientMessage>().is_ok() =>
            {
                self.events.push_back(ServerEvent::Notification(custom));
            }
            _ => {}
        }
    }
}

/// Whether an `InputRequiredResult` may answer `request`. For a custom one, its extension knows.
#[inline]
pub(super) fn has_rounds(request: &RequestFromClient) -> bool {
    use RequestFromClient as Request;
    matches!(
        request,
        Request::CallToolRequest(_)
            | Request::GetPromptRequest(_)
            | Request::ReadResourceRequest(_)
            | Request::CustomRequest(_)
    )
}

fn decode_modern(envelope: &Envelope<'_>) -> Result<(RequestFromClient, Wishes), RpcError> {
    // Before the params, which another version may shape differently.
    if let Some(version) = envelope.protocol_version() {
        version.check_supported(&[PROTOCOL_VERSION])?;
    }
    let ClientMessage::Request(RequestMessage { request, .. }) = envelope.decode()? else {
        return Err(RpcError::invalid_request());
    };
    let wishes = with_meta(&request, Wishes::of)?;
    Ok((request, wishes))
}
