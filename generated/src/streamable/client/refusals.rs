//! What each status that is no success means.

use http::StatusCode;
use http::header::LOCATION;

use super::Client;
use super::errands::{Errand, Kind, Refused, State, Wait};
use super::location::within_origin;
use super::retrying::retry_after;
use super::sending::last_event_id;
use crate::bridge::{CallError, Instant};
use crate::http::is_modern_refusal;
use crate::message::{Decoder, Envelope, RpcError};
use crate::streamable::headers;

const MAX_REDIRECTS: u32 = 5;

/// What servers on the official SDKs' examples say under 400 where 404 is due.
const SESSION_IS_GONE: [&str; 3] = [
    "no valid session id",
    "server not initialized",
    "invalid or missing session id",
];

/// A legacy server that fails on a method that it does not know may say so under 500.
const UNKNOWN_REQUEST: [i64; 3] = [
    RpcError::METHOD_NOT_FOUND,
    RpcError::INVALID_REQUEST,
    RpcError::INVALID_PARAMS,
];

/// The JSON-RPC error in a refusal.
struct Said {
    error: RpcError,
    /// Whether it is the response to a request, and no word of the transport's.
    has_id: bool,
}

impl Refused {
    fn said(&self) -> Option<Said> {
        let envelope = Envelope::from_slice(&self.body).ok()?;
        let (error, has_id) = (envelope.error()?.clone(), envelope.request_id().is_some());
        Some(Said { error, has_id })
    }

    fn reason(&self) -> String {
        let text = self.said().map(|it| it.error.message);
        let text = text.unwrap_or_else(|| String::from_utf8_lossy(&self.body).into_owned());
        let words = Vec::from_iter(text.split(|it: char| it.is_whitespace() || it.is_control()));
        let words = Vec::from_iter(words.into_iter().filter(|it| !it.is_empty()));
        let reason = match words.is_empty() {
            true => self
                .status
                .canonical_reason()
                .unwrap_or("no reason")
                .to_owned(),
            false => words.join(" "),
        };
        match retry_after(&self.headers) {
            Some(pause) => format!("try again after {pause:?}: {reason}"),
            None => reason,
        }
    }

    /// A proxy also gives 503 when the server breaks off in the middle, but then names no time.
    fn is_before_any_work(&self) -> bool {
        let is_planned =
            self.status == StatusCode::SERVICE_UNAVAILABLE && retry_after(&self.headers).is_some();
        let may_follow_work = self.status.is_server_error() || self.status == StatusCode::SEE_OTHER;
        !may_follow_work || is_planned
    }
}

impl Client {
    pub(super) fn judge(
        &mut self,
        mut errand: Box<Errand>,
        mut refused: Box<Refused>,
        now: Instant,
    ) {
        refused.body = self
            .redact(&String::from_utf8_lossy(&refused.body))
            .into_bytes();
        errand.history.may_have_run |= !refused.is_before_any_work();
        let said = refused.said();
        let (code, has_id) = (
            said.as_ref().map(|it| it.error.code),
            said.is_some_and(|it| it.has_id),
        );
        let may_pass = match refused.status.as_u16() {
            408 | 429 => true,
            // The server may not have noticed yet that the earlier connection is gone.
            409 => errand.events.is_some(),
            500 if errand.kind == Kind::Probe => {
                !code.is_some_and(|it| UNKNOWN_REQUEST.contains(&it))
            }
            501 if errand.kind == Kind::Listen => false,
            500.. => !has_id || errand.kind == Kind::Probe || refused.is_before_any_work(),
            _ => false,
        };
        let is_modern = is_modern_refusal(refused.status.as_u16(), &refused.body);
        match (refused.status.as_u16(), errand.kind) {
            (301..=303 | 307 | 308, _) => self.redirect(errand, &refused, now),
            (401 | 403, _) if self.challenge_in(&refused).is_some() => {
                self.await_credentials(errand, refused, now)
            }
            _ if may_pass => {
                let error = self.refusal_error(&errand, &refused);
                self.retry_or_fail(errand, retry_after(&refused.headers), error, now);
            }
            _ if self.says_session_is_gone(&errand, &refused) => {
                let error = self.refusal_error(&errand, &refused);
                self.keep(errand, State::Ready, now);
                self.lose_session(Some(error), now);
            }
            (_, Kind::ToolCall)
                if code == Some(RpcError::HEADER_MISMATCH) && !errand.history.has_listed_tools =>
            {
                errand.history.has_listed_tools = true;
                self.session.list_tools_again(now);
                self.keep(errand, State::Parked(Wait::Tools, refused), now);
            }
            (400 | 404 | 405, Kind::Initialize)
                if !is_modern && !has_id && self.link.old_endpoint.is_none() =>
            {
                self.try_old_transport(errand, refused, now);
            }
            // The server has lost its place, and may still open a new stream.
            (_, Kind::Listen) if last_event_id(&errand).is_some() => {
                errand.events.iter_mut().for_each(|it| it.decoder.clear());
                self.keep(errand, State::Ready, now);
            }
            // A server need not have such a stream.
            (200..=299 | 400 | 404 | 405 | 406 | 501, Kind::Listen) => {}
            _ => self.accept_refusal(errand, &refused, now),
        }
    }

    fn refusal_error(&self, errand: &Errand, refused: &Refused) -> CallError {
        self.http_error(errand, Some(refused.status), &refused.reason())
    }

    /// Nothing more is tried: the errand ends with the error in the body, or else with the status.
    pub(super) fn accept_refusal(&mut self, errand: Box<Errand>, refused: &Refused, now: Instant) {
        let status = refused.status.as_u16();
        let is_for_session = |it: Said| it.has_id || it.error.is_modern() || status == 400;
        let is_about_access =
            matches!(status, 300..=399 | 401 | 402 | 407) || self.challenge_in(refused).is_some();
        let stream = errand
            .stream
            .filter(|_| !is_about_access && !errand.is_resuming());
        if let Some(stream) = stream {
            if refused.said().is_some_and(is_for_session) {
                self.session.handle_stream_input(stream, &refused.body, now);
            }
            if self.take_answers(Some(&errand), now) {
                return;
            }
            if errand.kind == Kind::Probe {
                return self.session.handle_stream_end(stream, now);
            }
        }
        let error = self.refusal_error(&errand, refused);
        self.fail(errand, error, now);
    }

    fn says_session_is_gone(&self, errand: &Errand, refused: &Refused) -> bool {
        let has_session = self.link.session_id.is_some() || self.link.old_endpoint.is_some();
        // A server without a route for GET says 404 to the first.
        let is_first_get =
            errand.kind == Kind::Listen && errand.events.is_none() && errand.history.failures == 0;
        let is_concerned = !is_first_get && !matches!(errand.kind, Kind::Initialize | Kind::Delete);
        let says_so = match refused.status {
            StatusCode::NOT_FOUND => !refused
                .said()
                .is_some_and(|it| it.has_id && it.error.code == RpcError::METHOD_NOT_FOUND),
            StatusCode::BAD_REQUEST => {
                let reason = refused.reason().to_ascii_lowercase();
                SESSION_IS_GONE.iter().any(|words| reason.contains(words))
            }
            _ => false,
        };
        has_session && is_concerned && self.is_in_session(errand) && says_so
    }

    fn redirect(&mut self, mut errand: Box<Errand>, refused: &Refused, now: Instant) {
        let named = headers::text(&refused.headers, LOCATION);
        let place = named
            .and_then(|it| it.split('?').next())
            .unwrap_or_default();
        let keeps_body = matches!(refused.status.as_u16(), 307 | 308);
        let reason = match named.and_then(|it| within_origin(self.url_of(&errand), it)) {
            Some(_) if !keeps_body => {
                format!("only 307 and 308 are followed, and this leads to {place:?}")
            }
            Some(_) if errand.history.redirects == MAX_REDIRECTS => "too many redirects".to_owned(),
            Some(location) => {
                if refused.status == StatusCode::PERMANENT_REDIRECT
                    && *self.url_of(&errand) == self.url
                {
                    self.url = location.clone();
                }
                errand.history.redirects += 1;
                errand.location = Some(location);
                return self.keep(errand, State::Ready, now);
            }
            None => format!(
                "a redirect is followed only within the server's origin, and this leads to {place:?}"
            ),
        };
        let error = self.http_error(&errand, Some(refused.status), &reason);
        self.fail(errand, error, now);
    }

    /// Sends the calls whose headers were wrong once more, when the tools have been listed.
    pub(super) fn resend_if_tools_are_known(&mut self, now: Instant) {
        if self.session.is_listing_tools() {
            return;
        }
        for mut errand in self.errands.take_parked(Wait::Tools) {
            let line = String::from_utf8_lossy(&errand.body).into_owned();
            let envelope = Envelope::parse_with(&Decoder::UNLIMITED, &line);
            match envelope
                .map_err(RpcError::from)
                .and_then(|it| self.mirror(&it))
            {
                Ok(mirrored) => {
                    errand.mirrored = mirrored;
                    self.keep(errand, State::Ready, now);
                }
                Err(error) => self.fail(errand, CallError::Refused(error), now),
            }
        }
    }
}
