//! The roots, which the session tells the server whenever that asks.
//!
//! A legacy server takes them up on its own time, and serves calls with its old ones meanwhile. No
//! message says that it is done, so calls are held while they settle:
//!
//! ```text
//!   `ping` ──> it asks first ──> the roots, and `ping` ──> a pause ──> settled
//!          └─> it answers first, and so does not ask ────────────────> settled
//! ```

use std::time::Duration;

use super::ClientSession;
use crate::bridge::ids::OurId;
use crate::bridge::{Instant, Transmit};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

/// For a server that has read the roots to look at the folders.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(super) struct Settling {
    pub deadline: Option<Instant>,
    step: Step,
}

#[derive(Debug)]
enum Step {
    Offered(OurId),
    Told(OurId),
    Pausing,
}

impl ClientSession {
    /// Declares the capability `roots` in [`Self::meta`], and answers every `roots/list` with these.
    ///
    /// Calls to a legacy server wait until it has had the chance to ask for them, and a moment to
    /// take them up. Whether it keeps to them is up to the server.
    #[must_use]
    pub fn with_roots(mut self, roots: impl IntoIterator<Item = Root>) -> Self {
        self.keep_roots(roots.into_iter().collect());
        self
    }

    /// Changes the roots. A legacy server is told, if the session had roots when it opened.
    pub fn set_roots(&mut self, roots: impl IntoIterator<Item = Root>, now: Instant) {
        self.keep_roots(roots.into_iter().collect());
        if self.state.legacy().is_some_and(|it| it.knows_roots) {
            let changed =
                old::ClientMessage::notification(old::RootsListChangedNotification::new());
            self.outbox.push(Transmit::new(
                MessageKind::Notification,
                changed.to_string(),
            ));
            let settling = self.begin_settling(now);
            self.settle(Some(settling));
        }
    }

    fn keep_roots(&mut self, roots: Vec<Root>) {
        self.meta.client_capabilities.roots.get_or_insert_default();
        self.roots = Some(roots);
    }

    /// What `initialize` says of the client.
    pub(super) fn legacy_meta(&self) -> RequestMetaObject {
        let mut meta = self.meta();
        if let Some(declared) = meta
            .client_capabilities
            .roots
            .as_mut()
            .filter(|_| self.roots.is_some())
        {
            declared.insert("listChanged", true);
        }
        meta
    }

    pub(super) fn answers_itself(&self, request: &InputRequest) -> bool {
        self.roots.is_some() && matches!(request, InputRequest::ListRootsRequest(_))
    }

    pub(super) fn own_answer(&self, request: &InputRequest) -> Option<InputResponse> {
        let roots = self
            .roots
            .as_ref()
            .filter(|_| self.answers_itself(request))?;
        Some(ListRootsResult::new(roots.clone()).into())
    }

    pub(super) fn begin_settling(&mut self, now: Instant) -> Settling {
        self.ping_to(Step::Offered, now)
    }

    fn ping_to(&mut self, step: fn(OurId) -> Step, now: Instant) -> Settling {
        Settling {
            deadline: now.checked_add(self.limits.probe_timeout),
            step: step(self.send_own(old::PingRequest::new())),
        }
    }

    fn settling_step(&self) -> Option<&Step> {
        Some(&self.state.legacy()?.settling.as_ref()?.step)
    }

    fn settle(&mut self, settling: Option<Settling>) {
        if let Some(legacy) = self.state.legacy_mut() {
            legacy.settling = settling;
        }
    }

    /// A legacy server has asked for the roots, and has been sent them.
    pub(super) fn roots_were_read(&mut self, now: Instant) {
        if let Some(Step::Offered(_)) = self.settling_step() {
            let settling = self.ping_to(Step::Told, now);
            self.settle(Some(settling));
        }
    }

    /// The request `id` has ended, which may be the `ping` that is waited for.
    pub(super) fn read_pong(&mut self, id: OurId, now: Instant) {
        match self.settling_step() {
            Some(Step::Offered(ping)) if *ping == id => self.roots_settled(now),
            Some(Step::Told(ping)) if *ping == id => {
                let (deadline, step) = (now.checked_add(PAUSE), Step::Pausing);
                self.settle(Some(Settling { deadline, step }));
            }
            _ => {}
        }
    }

    pub(super) fn roots_settled(&mut self, now: Instant) {
        self.settle(None);
        self.release_held(now);
    }
}
