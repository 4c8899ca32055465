//! The user's headers, and what waits for better ones.

use http::header::{AUTHORIZATION, InvalidHeaderValue, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderValue};

use super::Client;
use super::errands::{Errand, Kind, State, Wait};
use super::refused::Refused;
use crate::bridge::{ClientEvent, Instant};
use crate::http::challenge::Challenge;

/// A request that is refused with this many credentials in a row fails.
const MAX_CHALLENGES: u32 = 3;

#[derive(Default)]
pub(super) struct Credentials {
    headers: HeaderMap,
    edition: u64,
    /// The last that the user was told of, until they answer it.
    challenge: Option<Challenge>,
}

impl Credentials {
    pub fn headers(&self) -> HeaderMap {
        self.headers.clone()
    }

    pub fn edition(&self) -> u64 {
        self.edition
    }
}

impl Client {
    /// Sends `Authorization: Bearer` with this token from now on, beside your other headers. What
    /// waits for credentials is sent again, and the session's cache is cleared.
    ///
    /// # Errors
    ///
    /// If the token has a character that no header can hold. White space around it is ignored.
    pub fn set_bearer_token(&mut self, token: &str) -> Result<(), InvalidHeaderValue> {
        let mut headers = self.credentials.headers();
        headers.insert(
            AUTHORIZATION,
            HeaderValue::try_from(format!("Bearer {}", token.trim()))?,
        );
        self.set_headers(headers);
        Ok(())
    }

    /// Sends these headers from now on, such as an API key. Each is treated as a secret. They take the place
    /// of all that you set before, a bearer token too. The rest is as for [`Self::set_bearer_token`].
    pub fn set_headers(&mut self, mut headers: HeaderMap) {
        headers.values_mut().for_each(|it| it.set_sensitive(true));
        let credentials = &mut self.credentials;
        self.secrets.note_headers(&headers);
        credentials.headers = headers;
        credentials.edition += 1;
        credentials.challenge = None;
        self.session.clear_cache();
        for mut errand in self.errands.take_parked(Wait::Credentials) {
            errand.state = State::Ready;
            self.errands.put(errand);
        }
    }

    /// Says that no credentials will come for the [challenge](ClientEvent::Challenged). The calls that
    /// wait for them fail with [`CallError::Http`](crate::bridge::CallError::Http).
    pub fn refuse_challenge(&mut self, now: Instant) {
        self.credentials.challenge = None;
        for errand in self.errands.take_parked(Wait::Credentials) {
            match errand.kind {
                // Nothing else would open it again.
                Kind::Listen => self.errands.put(errand),
                _ => self.wait_in_vain(errand, now),
            }
        }
        self.settle(now);
    }

    /// Ends a parked errand with the response that it had.
    pub(super) fn wait_in_vain(&mut self, mut errand: Box<Errand>, now: Instant) {
        if let State::Parked(_, refused) = std::mem::replace(&mut errand.state, State::Ready) {
            self.accept_refusal(errand, &refused, now);
        }
    }

    pub(super) fn challenge_in(&self, refused: &Refused) -> Option<Challenge> {
        let status = Some(refused.status.as_u16()).filter(|it| matches!(it, 401 | 403))?;
        let values = refused.headers.get_all(WWW_AUTHENTICATE).into_iter();
        let header =
            Vec::from_iter(values.map(|it| String::from_utf8_lossy(it.as_bytes()))).join(",");
        let mut challenge = Challenge::read(status, &header)?;
        challenge.error_description = challenge.error_description.map(|it| self.redact(&it));
        Some(challenge)
    }

    pub(super) fn await_credentials(
        &mut self,
        mut errand: Box<Errand>,
        refused: Box<Refused>,
        now: Instant,
    ) {
        if errand.history.credentials != self.credentials.edition {
            return self.keep(errand, State::Ready, now);
        }
        errand.history.challenges += 1;
        if errand.history.challenges > MAX_CHALLENGES || errand.kind == Kind::Delete {
            return self.accept_refusal(errand, &refused, now);
        }
        let challenge = self.challenge_in(&refused);
        if challenge != self.credentials.challenge || !self.errands.has_parked(Wait::Credentials) {
            self.credentials.challenge.clone_from(&challenge);
            challenge
                .into_iter()
                .for_each(|it| self.session.report(ClientEvent::Challenged(it)));
        }
        errand.precedes = errand.precedes.filter(|_| errand.kind != Kind::Listen);
        self.keep(errand, State::Parked(Wait::Credentials, refused), now);
    }
}
