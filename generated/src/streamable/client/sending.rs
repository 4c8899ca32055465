//! Makes errands of the session's messages, and HTTP requests of those.

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri};

use super::errands::{Errand, Kind, State};
use super::{Action, Client, Phase};
use crate::bridge::limits::internal;
use crate::bridge::{CallError, Instant, StreamId, Transmit};
use crate::http::{ParamHeaders, request_headers};
use crate::message::{Decoder, Envelope, Era, McpRequest, MessageKind, RpcError};
use crate::streamable::headers::{EVENT_STREAM, JSON, LAST_EVENT_ID, PROTOCOL_VERSION, SESSION_ID};
use crate::v2025_11_25 as old;
use crate::v2026_07_28 as new;

const INITIALIZED: &str = "notifications/initialized";
const CANCELLED: &str = "notifications/cancelled";
const ROOTS_CHANGED: &str = "notifications/roots/list_changed";

/// A longer one would pass what servers allow for all headers.
const MAX_EVENT_ID_BYTES: usize = 4096;

/// The id from which the errand's stream can be resumed.
pub(super) fn last_event_id(errand: &Errand) -> Option<HeaderValue> {
    let id = errand.events.as_ref()?.decoder.last_event_id()?;
    let is_usable = errand.mirrored.is_none() && (1..=MAX_EVENT_ID_BYTES).contains(&id.len());
    HeaderValue::from_bytes(id.as_bytes())
        .ok()
        .filter(|_| is_usable)
}

impl Client {
    /// The next thing for your HTTP library to do.
    pub fn poll_transmit(&mut self, now: Instant) -> Option<Action> {
        self.take_messages(now);
        if let Some(exchange) = self.aborts.pop_front() {
            return Some(Action::Abort(exchange));
        }
        if let Phase::Lost(_) = self.phase {
            return None;
        }
        let mut errand = self.errands.take_next()?;
        let (exchange, request) = (self.last_exchange.advance(), self.request_for(&errand));
        if errand.history.failures == 0 && errand.events.is_none() {
            errand.precedes = errand.kind.precedence().and_then(|it| now.checked_add(it));
        }
        errand.history.credentials = self.credentials.edition();
        self.keep(errand, State::Sent(exchange), now);
        Some(Action::Send(exchange, request))
    }

    /// What does not fit stays in the session, under its own limit.
    pub(super) fn take_messages(&mut self, now: Instant) {
        if self.session.take_forgotten() {
            self.forget_connection();
        }
        let limits = self.session.limits();
        let room = limits.max_requests.saturating_add(limits.max_subscriptions);
        while self.errands.count() <= room.saturating_mul(2) {
            let Some(message) = self.session.poll_transmit() else {
                return;
            };
            self.take_message(message, now);
        }
    }

    fn take_message(&mut self, message: Transmit, now: Instant) {
        let cancelled = message.stream.filter(|_| message.ends_stream);
        if cancelled.is_some_and(|stream| !self.withdraw(stream)) {
            return;
        }
        let is_request = message.kind == MessageKind::Request;
        let envelope = Envelope::parse_with(&Decoder::UNLIMITED, &message.line).ok();
        let method = envelope.as_ref().and_then(Envelope::method);
        let is_initialized = method == Some(INITIALIZED);
        let kind = self.kind_of(method, is_request);
        // A server may be waiting for an answer before it sends what holds the queue back.
        let state = method.map_or(State::Ready, |_| State::Queued);
        let mut errand = self.errands.make(kind, state);
        errand.stream = message.stream.filter(|_| is_request);
        errand.deadline = now.checked_add(self.session.limits().response_timeout);
        match envelope.map_or(Ok(None), |it| self.mirror(&it)) {
            Ok(mirrored) => errand.mirrored = mirrored,
            Err(error) => {
                self.wake_at = Some(now);
                return self.fail(errand, CallError::Refused(error), now);
            }
        }
        errand.body = message.line.into();
        if kind == Kind::Initialize {
            self.discard(|it| it.kind == Kind::Initialize);
            self.link.session_id = None;
        }
        self.errands.put(errand);
        if is_initialized {
            self.note_opened(now);
        }
    }

    /// Drops a cancelled request, and says whether the server must be told in words. To a modern
    /// one, hanging up says it.
    fn withdraw(&mut self, stream: StreamId) -> bool {
        let errand = self.errands.take_by_stream(stream);
        self.aborts
            .extend(errand.as_ref().and_then(|it| it.exchange()));
        let may_run = errand.is_none_or(|it| it.history.may_have_run || it.exchange().is_some());
        may_run && self.link.version.is_some()
    }

    fn kind_of(&self, method: Option<&str>, is_request: bool) -> Kind {
        let era = self.session.version().and_then(|it| it.era());
        match (method, era) {
            (Some(new::DiscoverRequest::METHOD), None) => Kind::Probe,
            (Some(old::InitializeRequest::METHOD), _) => Kind::Initialize,
            (Some(new::SubscriptionsListenRequest::METHOD), _) => Kind::Subscription,
            (Some(new::CallToolRequest::METHOD), Some(Era::Modern)) => Kind::ToolCall,
            (Some(old::SetLevelRequest::METHOD | old::UnsubscribeRequest::METHOD), _) => {
                Kind::Setting
            }
            (Some(old::PingRequest::METHOD | old::SubscribeRequest::METHOD), _) => Kind::Upkeep,
            _ if is_request => Kind::Call,
            (None | Some(INITIALIZED | CANCELLED | ROOTS_CHANGED), _) => Kind::Signal,
            _ => Kind::Notification,
        }
    }

    /// `None` for a legacy message.
    pub(super) fn mirror(&self, envelope: &Envelope<'_>) -> Result<Option<HeaderMap>, RpcError> {
        if envelope.era() != Some(Era::Modern) || self.link.version.is_some() {
            return Ok(None);
        }
        let (none, mut headers) = (ParamHeaders::none(), HeaderMap::new());
        let params = envelope
            .target()
            .and_then(|tool| self.session.mirrored_by(tool));
        for (name, value) in request_headers(envelope, params.unwrap_or(&none))? {
            let header = HeaderName::try_from(name).ok().zip(value.try_into().ok());
            let (name, value) = header.ok_or_else(|| internal("A header's name is too long"))?;
            headers.insert(name, value);
        }
        Ok(Some(headers))
    }

    fn note_opened(&mut self, now: Instant) {
        let version = self.session.version();
        self.link.version = version.and_then(|it| HeaderValue::from_str(it.as_str()).ok());
        self.link.opened_at = Some(now);
        if self.link.old_endpoint.is_none() {
            let listen = self.errands.make(Kind::Listen, State::Queued);
            self.errands.put(listen);
        }
    }

    pub(super) fn url_of<'a>(&'a self, errand: &'a Errand) -> &'a Uri {
        let old = (self.link.old_endpoint.as_ref()).filter(|_| errand.kind != Kind::OldStream);
        errand.location.as_ref().or(old).unwrap_or(&self.url)
    }

    /// Whether the errand's next request names the session.
    pub(super) fn is_in_session(&self, errand: &Errand) -> bool {
        errand.mirrored.is_none() && (errand.kind != Kind::Initialize || errand.is_resuming())
    }

    fn request_for(&self, errand: &Errand) -> Request<Bytes> {
        let method = match errand.kind {
            Kind::Delete => Method::DELETE,
            Kind::Listen | Kind::OldStream => Method::GET,
            _ if errand.is_resuming() => Method::GET,
            _ => Method::POST,
        };
        let (mut request, mut headers) = (Request::new(Bytes::new()), HeaderMap::new());
        if method == Method::GET {
            headers.insert(ACCEPT, HeaderValue::from_static(EVENT_STREAM));
            headers.extend(last_event_id(errand).map(|id| (LAST_EVENT_ID, id)));
        } else {
            let both = "application/json, text/event-stream";
            headers.insert(ACCEPT, HeaderValue::from_static(both));
        }
        if method == Method::POST {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
            *request.body_mut() = errand.body.clone();
        }
        headers.extend(errand.mirrored.clone().unwrap_or_default());
        if self.is_in_session(errand) {
            headers.extend(self.link.version.clone().map(|it| (PROTOCOL_VERSION, it)));
            headers.extend(self.link.session_id.clone().map(|it| (SESSION_ID, it)));
        }
        *request.method_mut() = method;
        *request.uri_mut() = self.url_of(errand).clone();
        *request.headers_mut() = self.credentials.headers();
        // These take the place of any that the user has under the same name.
        request.headers_mut().extend(headers);
        request
    }
}
