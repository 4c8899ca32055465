//! What each status that is no success means.

use http::StatusCode;
use http::header::LOCATION;

use super::Client;
use super::errands::{Errand, Kind, State, Wait};
use super::location::within_origin;
use super::refused::Refused;
use super::sending::last_event_id;
use crate::bridge::{CallError, Instant};
use crate::message::{Decoder, Envelope, JsonrpcErrorResponse, RpcError};
use crate::streamable::headers;

const MAX_REDIRECTS: u32 = 5;

/// A legacy server that fails on a method that it does not know may say so under 500.
const UNKNOWN_REQUEST: [i64; 3] = [
    RpcError::METHOD_NOT_FOUND,
    RpcError::INVALID_REQUEST,
    RpcError::INVALID_PARAMS,
];

/// Whether the same request may fare better later.
fn may_pass(errand: &Errand, refused: &Refused) -> bool {
    match (refused.status.as_u16(), errand.kind) {
        (408 | 429, _) => true,
        // The server may not have noticed yet that the earlier connection is gone.
        (409, kind) => {
            errand.events.is_some() || (kind == Kind::Listen && errand.history.failures > 0)
        }
        (500, Kind::Probe) => !refused
            .code()
            .is_some_and(|it| UNKNOWN_REQUEST.contains(&it)),
        (501, Kind::Listen) => false,
        (500.., kind) => !refused.has_id || kind == Kind::Probe || refused.is_before_any_work(),
        _ => false,
    }
}

impl Client {
    pub(super) fn judge(&mut self, mut errand: Box<Errand>, refused: Box<Refused>, now: Instant) {
        errand.history.may_have_run |= !refused.is_before_any_work();
        let may_list_tools = !errand.history.has_listed_tools && !errand.history.may_have_run;
        match (refused.status.as_u16(), errand.kind) {
            (301..=303 | 307 | 308, _) => self.redirect(errand, &refused, now),
            (401 | 403, _) if self.challenge_in(&refused).is_some() => {
                self.await_credentials(errand, refused, now)
            }
            _ if may_pass(&errand, &refused) => {
                let error = self.refusal_error(&errand, &refused);
                self.retry_or_fail(errand, error, now);
            }
            _ if self.says_session_is_gone(&errand, &refused) => {
                let error = self.refusal_error(&errand, &refused);
                self.keep(errand, State::Ready, now);
                self.lose_session(Some(error), now);
            }
            (_, Kind::ToolCall)
                if may_list_tools && refused.code() == Some(RpcError::HEADER_MISMATCH) =>
            {
                errand.history.has_listed_tools = true;
                self.session.list_tools_again(now);
                self.keep(errand, State::Parked(Wait::Tools, refused), now);
            }
            (400 | 404 | 405, Kind::Initialize)
                if !refused.is_modern() && !refused.has_id && self.link.old_endpoint.is_none() =>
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
        let mut error = self.http_error(errand, Some(refused.status), &refused.reason());
        if let CallError::Http { retry_after, .. } = &mut error {
            *retry_after = refused.retry_after();
        }
        error
    }

    /// Nothing more is tried: the errand ends with the error in the body, or else with the status.
    pub(super) fn accept_refusal(&mut self, errand: Box<Errand>, refused: &Refused, now: Instant) {
        let status = refused.status.as_u16();
        let is_about_access =
            matches!(status, 300..=399 | 401 | 402 | 407) || self.challenge_in(refused).is_some();
        let is_response = refused.has_id || refused.is_modern() || status == 400;
        let stream = errand
            .stream
            .filter(|_| !is_about_access && !errand.is_resuming());
        match (stream, refused.error.clone().filter(|_| is_response)) {
            (Some(stream), Some(mut error)) => {
                error.message = self.redact(&error.message);
                // Without an id, it belongs to its stream's request and can end no other.
                let line = JsonrpcErrorResponse::new(error).to_string();
                self.session
                    .handle_stream_input(stream, line.as_bytes(), now);
                if !self.take_answers(Some(stream), now) {
                    self.session.handle_stream_end(stream, now);
                }
            }
            (Some(stream), None) if errand.kind == Kind::Probe => {
                self.session.handle_stream_end(stream, now)
            }
            _ => {
                let error = self.refusal_error(&errand, refused);
                self.fail(errand, error, now);
            }
        }
    }

    fn says_session_is_gone(&self, errand: &Errand, refused: &Refused) -> bool {
        let is_concerned = match errand.kind {
            Kind::Probe | Kind::Initialize | Kind::Delete => false,
            _ if !self.is_in_session(errand) => return refused.wants_legacy(),
            // A server without a route for GET says 404 to each.
            Kind::Listen => errand.events.is_some(),
            _ => true,
        };
        let has_session = self.link.session_id.is_some() || self.link.old_endpoint.is_some();
        is_concerned && ((has_session && refused.denies_the_session()) || refused.wants_modern())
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
