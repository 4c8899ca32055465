//! What follows when a request fails or a stream ends early.

use std::time::Duration;

use http::StatusCode;

use super::errands::{Body, Errand, Kind, State, Wait};
use super::sending::last_event_id;
use super::{Client, Failure};
use crate::bridge::{CallError, ClientEvent, Instant};
use crate::message::RpcError;
use crate::syntax::read::excerpt;

const MAX_RETRIES: u32 = 3;

/// It doubles with each failure in a row.
const FIRST_PAUSE: Duration = Duration::from_millis(500);

const MAX_PAUSE: Duration = Duration::from_secs(30);

/// A call fails at once if the server wants it to wait for longer.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);

/// Before a stream is opened again, unless the server names a time.
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

/// A server that says 0 is not asked without a pause.
const MIN_PAUSE: Duration = Duration::from_millis(50);

/// A stream that lasted this long was cut for being idle, which is no failure.
const IDLE_STREAM: Duration = Duration::from_secs(5);

const REASON_CHARS: usize = 300;

fn retry_after(error: &CallError) -> Option<Duration> {
    match error {
        CallError::Http { retry_after, .. } => *retry_after,
        _ => None,
    }
}

fn backoff(failures: u32) -> Duration {
    FIRST_PAUSE
        .saturating_mul(2u32.saturating_pow(failures))
        .min(MAX_PAUSE)
}

impl Client {
    pub(super) fn http_error(
        &self,
        errand: &Errand,
        status: Option<StatusCode>,
        reason: &str,
    ) -> CallError {
        CallError::Http {
            status: status.map(u16::from),
            may_have_run: errand.history.may_have_run,
            retry_after: None,
            reason: excerpt(&self.redact(reason), REASON_CHARS),
        }
    }

    /// For a failure that may pass.
    pub(super) fn retry_or_fail(&mut self, errand: Box<Errand>, error: CallError, now: Instant) {
        let history = &errand.history;
        let is_safe = errand.kind.is_repeatable()
            || !history.may_have_run
            || last_event_id(&errand).is_some();
        let is_worthwhile = match (errand.kind, errand.stream) {
            (Kind::Listen, _) => true,
            (Kind::Upkeep, Some(stream)) if self.session.is_subscribing_on(stream) => true,
            (Kind::Delete, _) => false,
            _ => {
                history.failures < MAX_RETRIES
                    && retry_after(&error).is_none_or(|it| it <= MAX_RETRY_AFTER)
            }
        };
        match is_safe && is_worthwhile {
            true => self.retry(errand, &error, now),
            false => self.fail(errand, error, now),
        }
    }

    fn retry(&mut self, mut errand: Box<Errand>, error: &CallError, now: Instant) {
        let (history, retry_after) = (&errand.history, retry_after(error));
        // One that is tried without end must not be tried at any pace that the server names.
        let least = (history.failures >= MAX_RETRIES).then(|| backoff(history.failures));
        let pause = retry_after
            .max(least)
            .unwrap_or_else(|| backoff(history.failures));
        errand.history.failures = errand.history.failures.saturating_add(1);
        (errand.location, errand.history.redirects) = (None, 0);
        if errand.kind != Kind::Listen {
            errand.precedes = errand.precedes.and_then(|it| it.checked_add(pause));
        }
        self.rest(errand, pause, now);
    }

    fn rest(&mut self, mut errand: Box<Errand>, pause: Duration, now: Instant) {
        (errand.state, errand.deadline) = (State::Resting, now.checked_add(pause.max(MIN_PAUSE)));
        self.errands.put(errand);
    }

    /// An event stream has ended without its response, or broke for this `cause`.
    pub(super) fn stream_ended(
        &mut self,
        mut errand: Box<Errand>,
        since: Instant,
        cause: Option<String>,
        now: Instant,
    ) {
        let named_pause = errand.events.as_ref().and_then(|it| it.retry);
        let pause = named_pause.unwrap_or(RECONNECT_PAUSE);
        match (errand.kind, errand.stream, cause) {
            (Kind::Listen, ..) => {
                let was_idle = now.saturating_duration_since(since) >= IDLE_STREAM;
                let failures = &mut errand.history.failures;
                *failures = if was_idle {
                    1
                } else {
                    failures.saturating_add(1)
                };
                let pause = named_pause.unwrap_or_else(|| backoff(*failures));
                self.rest(errand, pause, now);
            }
            (_, None, _) => self.fail(errand, CallError::Closed, now),
            (_, Some(stream), _)
                if last_event_id(&errand).is_some() || self.session.is_listening_on(stream) =>
            {
                self.rest(errand, pause, now);
            }
            (Kind::Probe | Kind::Initialize | Kind::Subscription, _, Some(cause)) => {
                let error = self.http_error(&errand, None, &cause);
                errand.events = None;
                self.retry_or_fail(errand, error, now);
            }
            (_, Some(stream), _) => self.session.handle_stream_end(stream, now),
        }
    }

    /// The errand's deadline has come.
    pub(super) fn errand_is_due(&mut self, mut errand: Box<Errand>, now: Instant) {
        let subscription = errand.stream.filter(|&it| self.session.is_listening_on(it));
        let is_wanted = match errand.kind {
            _ if errand.history.is_done => false,
            Kind::Listen => true,
            Kind::OldStream => self.link.old_endpoint.is_some(),
            _ => errand.stream.is_some_and(|it| self.session.awaits(it)),
        };
        match (&errand.state, subscription) {
            (State::Resting, Some(stream)) => self.session.listen_again(stream, now),
            (State::Resting, None) => self.keep(errand, State::Ready, now),
            (&State::Reading(exchange, Body::Refusal(..)), _) => {
                self.aborts.push_back(exchange);
                self.conclude(errand, Some((Failure::Broken, String::new())), now);
            }
            _ if is_wanted => {
                let state = std::mem::replace(&mut errand.state, State::Ready);
                self.keep(errand, state, now);
            }
            _ => {
                self.aborts.extend(errand.exchange());
                let waited = self.session.limits().response_timeout;
                self.fail(errand, CallError::TimedOut(waited), now);
            }
        }
    }

    /// It stays in `state` for a call's time at most, before it is asked whether anything still wants it.
    pub(super) fn keep(&mut self, mut errand: Box<Errand>, state: State, now: Instant) {
        let patience = self.session.limits().response_timeout.max(MIN_PAUSE);
        (errand.state, errand.deadline) = (state, now.checked_add(patience));
        self.errands.put(errand);
    }

    /// Ends an errand that is in hand, and tells whoever waits for it. For a subscription that has been
    /// open it goes on, as a proxy may say anything while its server is away.
    pub(super) fn fail(&mut self, errand: Box<Errand>, error: CallError, now: Instant) {
        let is_outage = matches!(
            error,
            CallError::Http {
                status: None | Some(404 | 408 | 429 | 500..),
                ..
            }
        );
        match (errand.kind, errand.stream) {
            _ if errand.history.is_done => {}
            (_, Some(stream)) if is_outage && self.session.outlasts(stream, &error, now) => {
                self.retry(errand, &error, now)
            }
            (_, Some(stream)) => self.session.fail_stream(stream, error, now),
            (Kind::OldStream, _) if self.errands.has_parked(Wait::OldEndpoint) => {
                self.old_transport_failed(error, now);
            }
            (Kind::OldStream, _) => {
                if error != CallError::Closed {
                    self.report(&errand, error.into());
                }
                self.lose_session(None, now);
            }
            (Kind::Delete, _) => {}
            _ => self.report(&errand, error.into()),
        }
    }

    /// For a fault that no call waits to hear of.
    pub(super) fn report(&mut self, errand: &Errand, error: RpcError) {
        let start = errand.body.get(..REASON_CHARS).unwrap_or(&errand.body);
        let excerpt = String::from_utf8_lossy(start).into_owned();
        self.session.report(ClientEvent::Ignored { excerpt, error });
    }
}
