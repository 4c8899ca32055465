//! Reads responses, and gives the session what they hold.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::time::Duration;

use http::{HeaderMap, StatusCode};
use sse_core::{SseDecoder, SseEvent};

use super::errands::{Body, Errand, Events, Kind, State};
use super::refused::Refused;
use super::{Client, Failure};
use crate::bridge::limits::internal;
use crate::bridge::{CallError, Instant, StreamId};
use crate::message::RpcError;
use crate::streamable::ExchangeId;
use crate::streamable::headers::{EVENT_STREAM, JSON, SESSION_ID, has_type};

/// More of a refusal is not read.
const MAX_REFUSAL_BYTES: usize = 1 << 20;

/// How long the body of a refusal may take.
const REFUSAL_TIME: Duration = Duration::from_secs(2);

/// How long a response that has said all may stay open.
const LINGER: Duration = Duration::from_secs(1);

impl Client {
    /// The response to `exchange` has begun, with any status.
    pub fn handle_head(
        &mut self,
        exchange: ExchangeId,
        status: StatusCode,
        headers: &HeaderMap,
        now: Instant,
    ) {
        let Some(mut errand) = self.errands.take_by_exchange(exchange) else {
            return;
        };
        if errand.history.is_done || !matches!(errand.state, State::Sent(_)) {
            return self.errands.put(errand);
        }
        let is_stream = has_type(headers, EVENT_STREAM) && status == StatusCode::OK;
        let needs_stream = matches!(errand.kind, Kind::Listen | Kind::OldStream);
        if !status.is_success() || (needs_stream && !is_stream) {
            errand.state =
                State::Reading(exchange, Body::Refusal(status, headers.clone(), Vec::new()));
            errand.deadline = now.checked_add(REFUSAL_TIME);
            return self.errands.put(errand);
        }
        self.note_accepted(&mut errand, headers, now);
        let is_answered_here = errand.stream.is_some() && self.link.old_endpoint.is_none();
        errand.state = State::Reading(
            exchange,
            match (needs_stream || is_answered_here, is_stream) {
                (true, true) => Body::Events(now),
                (true, false) => Body::Json(status, Vec::new()),
                (false, _) => Body::Unwanted,
            },
        );
        match errand.state {
            State::Reading(_, Body::Unwanted) => self.finish(errand, now),
            _ => self.errands.put(errand),
        }
        self.settle(now);
    }

    fn note_accepted(&mut self, errand: &mut Errand, headers: &HeaderMap, now: Instant) {
        if errand.kind == Kind::Initialize && !errand.is_resuming() {
            self.link.session_id = headers.get(SESSION_ID).cloned().filter(|it| !it.is_empty());
            self.link
                .session_id
                .iter_mut()
                .for_each(|it| it.set_sensitive(true));
        }
        match errand.kind {
            Kind::Listen if errand.events.is_some() => self.session.repeat_settings(),
            Kind::Listen => errand.precedes = None,
            Kind::Call | Kind::ToolCall => self.fruitless_sessions = 0,
            // A stream of another kind of server names no endpoint, however long it lasts.
            Kind::OldStream => {
                errand.deadline = now.checked_add(self.session.limits().probe_timeout)
            }
            _ => {}
        }
        if errand.is_resuming() {
            errand.history.failures = 0;
        }
        let history = &mut errand.history;
        (history.may_have_run, history.redirects, history.challenges) = (true, 0, 0);
        // After such a head, the response is sure to follow.
        if let Some(stream) = errand.stream.filter(|_| !has_type(headers, JSON)) {
            self.session.handle_stream_start(stream, now);
        }
        if has_type(headers, EVENT_STREAM) {
            let limit = NonZeroUsize::new(self.session.limits().decoder.max_bytes());
            let events = errand.events.get_or_insert_with(|| Events {
                decoder: SseDecoder::with_limit(limit.unwrap_or(NonZeroUsize::MIN)),
                retry: None,
            });
            events.decoder.reconnect();
        }
    }

    /// More of the body of `exchange`, cut at any byte.
    pub fn handle_chunk(&mut self, exchange: ExchangeId, chunk: &[u8], now: Instant) {
        let Some(mut errand) = self.errands.take_by_exchange(exchange) else {
            return;
        };
        let read = match &mut errand.state {
            State::Reading(_, Body::Events(_)) => self.read_events(&mut errand, chunk, now),
            State::Reading(_, Body::Json(_, body)) => {
                let admitted = self
                    .session
                    .limits()
                    .decoder
                    .admit(body.len() + chunk.len());
                let read = admitted.map(|()| body.extend_from_slice(chunk));
                read.map_err(|error| CallError::Unreadable(error.into()))
            }
            State::Reading(_, Body::Refusal(.., body)) => {
                let room = MAX_REFUSAL_BYTES - body.len();
                body.extend(chunk.iter().take(room));
                Ok(())
            }
            _ => Ok(()),
        };
        match read {
            Ok(()) => self.errands.put(errand),
            Err(error) => {
                self.aborts.push_back(exchange);
                self.fail(errand, error, now);
            }
        }
        self.settle(now);
    }

    fn read_events(
        &mut self,
        errand: &mut Errand,
        mut chunk: &[u8],
        now: Instant,
    ) -> Result<(), CallError> {
        while let Some(events) = &mut errand.events {
            let event = match events.decoder.next(&mut chunk) {
                None => break,
                Some(Ok(SseEvent::Message(event))) => event,
                Some(Ok(SseEvent::Retry(milliseconds))) => {
                    events.retry = Some(Duration::from_millis(milliseconds.into()));
                    continue;
                }
                Some(Err(_)) if errand.kind == Kind::Listen => {
                    self.report(errand, self.event_too_large());
                    continue;
                }
                // It may have been a response, for which its call would wait in vain.
                Some(Err(_)) => return Err(CallError::Unreadable(self.event_too_large())),
            };
            match (&*event.event, errand.stream) {
                ("message", Some(stream)) => {
                    self.session
                        .handle_stream_input(stream, event.data.as_bytes(), now);
                }
                ("message", None) => self.session.handle_input(event.data.as_bytes(), now),
                ("endpoint", None) if errand.kind == Kind::OldStream => {
                    self.read_endpoint(errand, &event.data)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn event_too_large(&self) -> RpcError {
        let limit = self.session.limits().decoder.max_bytes();
        internal(format!(
            "An event is longer than the limit of {limit} bytes"
        ))
    }

    /// The body of `exchange` has ended as it should.
    pub fn handle_end(&mut self, exchange: ExchangeId, now: Instant) {
        if let Some(errand) = self.errands.take_by_exchange(exchange) {
            self.conclude(errand, None, now);
            self.settle(now);
        }
    }

    /// `exchange` has failed, before its head or after. `cause` goes into the call's error.
    pub fn handle_failure(
        &mut self,
        exchange: ExchangeId,
        failure: Failure,
        cause: impl Display,
        now: Instant,
    ) {
        if let Some(errand) = self.errands.take_by_exchange(exchange) {
            self.conclude(errand, Some((failure, cause.to_string())), now);
            self.settle(now);
        }
    }

    /// The errand's HTTP request is over.
    pub(super) fn conclude(
        &mut self,
        mut errand: Box<Errand>,
        broken: Option<(Failure, String)>,
        now: Instant,
    ) {
        match (std::mem::replace(&mut errand.state, State::Ready), broken) {
            _ if errand.history.is_done => {}
            (State::Reading(_, Body::Refusal(status, headers, body)), _) => {
                let refused = Refused::new(status, headers, &body, errand.stream);
                self.judge(errand, refused, now);
            }
            (State::Reading(_, Body::Events(since)), broken) => {
                self.stream_ended(errand, since, broken.map(|(_, cause)| cause), now);
            }
            (State::Reading(_, Body::Json(status, body)), None) => {
                self.read_json(errand, status, &body, now)
            }
            (_, broken) => {
                let (failure, cause) =
                    broken.unwrap_or((Failure::Broken, "it ended without a head".to_owned()));
                errand.history.may_have_run |= failure == Failure::Broken;
                let error = self.http_error(&errand, None, &cause);
                self.retry_or_fail(errand, error, now);
            }
        }
    }

    fn read_json(&mut self, errand: Box<Errand>, status: StatusCode, body: &[u8], now: Instant) {
        let Some(stream) = errand.stream else {
            return;
        };
        let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        if let Some(b'{' | b'[') = text.trim_ascii_start().first() {
            self.session.handle_stream_input(stream, body, now);
        }
        // Some legacy servers accept a request, and answer it on their GET stream.
        let is_deferred = status == StatusCode::ACCEPTED && self.is_listening();
        if self.take_answers(Some(stream), now) || is_deferred {
            return;
        }
        if errand.kind == Kind::Probe || errand.is_resuming() {
            return self.session.handle_stream_end(stream, now);
        }
        let reason = format!(
            "the body is no response to the request: {:?}",
            String::from_utf8_lossy(body)
        );
        let error = self.http_error(&errand, Some(status), &reason);
        self.fail(errand, error, now);
    }

    fn is_listening(&self) -> bool {
        self.errands
            .iter()
            .any(|it| it.kind == Kind::Listen && it.exchange().is_some())
    }

    /// Finishes each errand whose response the session has read, and says whether it has read that on
    /// the stream of the one `in_hand`.
    pub(super) fn take_answers(&mut self, in_hand: Option<StreamId>, now: Instant) -> bool {
        let mut is_answered = false;
        while let Some(stream) = self.session.poll_answered() {
            is_answered |= in_hand == Some(stream);
            if let Some(errand) = self.errands.take_by_stream(stream) {
                self.finish(errand, now);
            }
        }
        is_answered
    }

    fn finish(&mut self, mut errand: Box<Errand>, now: Instant) {
        if errand.exchange().is_some() {
            (errand.history.is_done, errand.stream, errand.precedes) = (true, None, None);
            errand.deadline = now.checked_add(LINGER);
            self.errands.put(errand);
        }
    }
}
