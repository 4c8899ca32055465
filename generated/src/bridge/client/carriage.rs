//! What a session keeps only for the HTTP client that carries it.

use super::ClientSession;
use super::waiter::{Spare, Waiter};
use crate::bridge::ids::OurId;
use crate::v2026_07_28::RequestFromClient;

#[derive(Debug, Default)]
pub(super) struct Carriage {
    /// The requests whose response has come, on whichever stream, since the client last looked.
    pub answered: Vec<OurId>,
    /// The probe for which the server has sent a head of success. Before that, silence means nothing.
    pub accepted_probe: Option<OurId>,
    /// Whether the session has dropped its connection since the client last looked.
    pub has_forgotten: bool,
    pub is_listing_tools: bool,
    #[cfg(feature = "streamable")]
    pub mirrors: super::mirrors::Mirrors,
}

impl ClientSession {
    pub(super) fn note_answered(&mut self, id: OurId) {
        if let Some(carriage) = &mut self.carriage {
            carriage.answered.push(id);
        }
    }

    /// Whether silence on the probe `id` is the server's own, and not that of the way to it.
    pub(super) fn has_reached_server(&self, id: OurId) -> bool {
        (self.carriage.as_ref()).is_none_or(|it| it.accepted_probe == Some(id))
    }

    /// A legacy server on HTTP may have forgotten the session by the time that `request` reaches it.
    pub(super) fn keep_spare(&self, waiter: &mut Waiter, request: &RequestFromClient) {
        let is_needed = self.carriage.is_some() && self.state.legacy().is_some();
        if is_needed && !matches!(waiter.spare, Spare::Used) {
            waiter.spare = Spare::Kept(Box::new(request.clone()));
        }
    }
}
