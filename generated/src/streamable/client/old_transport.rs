//! The fallback to 2024-11-05's HTTP+SSE: one GET carries all that the server says, and its first event
//! names the URL for the POSTs.

use super::Client;
use super::errands::{Errand, Kind, State, Wait};
use super::location::within_origin;
use super::refused::Refused;
use crate::bridge::limits::internal;
use crate::bridge::{CallError, Instant};
use crate::syntax::read::excerpt;

impl Client {
    /// `initialize` waits meanwhile, with the refusal that it had.
    pub(super) fn try_old_transport(
        &mut self,
        initialize: Box<Errand>,
        refused: Box<Refused>,
        now: Instant,
    ) {
        self.discard(|it| it.kind == Kind::OldStream);
        self.keep(initialize, State::Parked(Wait::OldEndpoint, refused), now);
        let stream = self.errands.make(Kind::OldStream, State::Ready);
        self.keep(stream, State::Ready, now);
    }

    pub(super) fn read_endpoint(
        &mut self,
        stream: &Errand,
        reference: &str,
    ) -> Result<(), CallError> {
        let Some(endpoint) = within_origin(self.url_of(stream), reference) else {
            let place = reference.split('?').next().unwrap_or_default();
            let place = excerpt(place, 200);
            let reason = format!("The server's `endpoint` is outside its origin: {place:?}");
            return Err(CallError::Refused(internal(reason)));
        };
        self.link.old_endpoint = Some(endpoint);
        for mut initialize in self.errands.take_parked(Wait::OldEndpoint) {
            (initialize.state, initialize.location) = (State::Ready, None);
            self.errands.put(initialize);
        }
        Ok(())
    }

    /// A server that has no such stream is best described by what it said to `initialize`.
    pub(super) fn old_transport_failed(&mut self, error: CallError, now: Instant) {
        let says_more = match error {
            CallError::Http { status, .. } => {
                matches!(status, None | Some(307 | 308 | 401 | 403 | 429 | 502..))
            }
            _ => matches!(error, CallError::Refused(_)),
        };
        for initialize in self.errands.take_parked(Wait::OldEndpoint) {
            match says_more {
                true => self.fail(initialize, error.clone(), now),
                false => self.wait_in_vain(initialize, now),
            }
        }
    }
}
