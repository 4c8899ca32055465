//! The orderly end of all sessions.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Endpoint;
use super::peers::PeerId;
use super::refusals::{admit, unavailable};
use crate::bridge::limits::internal;
use crate::bridge::{Instant, shutting_down};
use crate::http::Refusal;

/// For the clients to read the errors that end the grace.
const LAST_READ: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) enum Closing {
    /// Until this time at most, with the sessions that still owe a response.
    Waiting(Option<Instant>, BTreeSet<PeerId>),
    Over,
}

impl<C> Endpoint<C> {
    /// Begins the server's end: new work gets 503, and subscriptions end. A GET stream ends when its
    /// session has no more calls.
    ///
    /// The calls in flight go on for [`shutdown_grace`](crate::bridge::Limits::shutdown_grace), and then
    /// get an error, also one that waits for a form. Answers, cancellations and a call's resumed stream are
    /// still taken, so keep serving until [`Self::is_shut_down`].
    pub fn shut_down(&mut self, now: Instant) {
        let wait = self
            .template
            .limits()
            .shutdown_grace
            .saturating_add(LAST_READ);
        (self.closing).get_or_insert(Closing::Waiting(now.checked_add(wait), BTreeSet::new()));
        for peer in Vec::from_iter(self.peers.iter().map(|it| it.id)) {
            self.drive(peer, now, |it, _| it.session.shut_down(now));
        }
    }

    /// Whether every response has been taken since [`Self::shut_down`], or the grace and one more
    /// second are over.
    ///
    /// What was taken may not be written yet. So let your HTTP server drain then, under a deadline.
    pub fn is_shut_down(&self) -> bool {
        match &self.closing {
            Some(Closing::Waiting(_, busy)) => {
                busy.is_empty() && self.shared.exchanges.count() == 0
            }
            Some(Closing::Over) => true,
            None => false,
        }
    }

    /// Whether there is room for a request that starts something. What ends something always has.
    pub(super) fn admit_work(&self) -> Result<(), Refusal> {
        if self.closing.is_some() {
            return Err(unavailable(shutting_down()));
        }
        if !self.shared.events.has_room_beside(0) {
            return Err(unavailable(internal(
                "The server is not taking its requests",
            )));
        }
        self.admit_exchange()
    }

    pub(super) fn admit_exchange(&self) -> Result<(), Refusal> {
        let limit = self.shared.limits.max_exchanges;
        admit(self.shared.exchanges.count(), limit, "open requests")
    }

    pub(super) fn closing_deadline(&self) -> Option<Instant> {
        match self.closing {
            Some(Closing::Waiting(deadline, _)) => deadline,
            _ => None,
        }
    }

    /// During a shutdown, a session's GET stream lasts as long as one of its calls may need it.
    pub(super) fn wind_down(&mut self, id: PeerId, now: Instant) {
        let Some(Closing::Waiting(_, busy)) = &mut self.closing else {
            return;
        };
        busy.remove(&id);
        let Some(peer) = self.peers.get_mut(id) else {
            return;
        };
        busy.extend(peer.is_busy(now).then_some(id));
        if peer.session.is_idle() {
            peer.disconnect(None, &mut self.shared, now);
        }
    }
}
