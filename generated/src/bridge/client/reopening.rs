//! Going on with a server that was started anew.

use std::collections::BTreeSet;
use std::time::Instant;

use super::calls::{CallState, Plan};
use super::lifetime::Outgoing;
use super::state::{Opening, State};
use super::{CallError, ClientSession};
use crate::bridge::ids::OurId;
use crate::message::MessageKind;

/// What the session knows of how its server takes `server/discover`.
///
/// ```text
///        sent           `reopen`              welcomed
///   Due ──────> Risked ──────────> Suspected ──────────> Fatal
///    ^            │                    │
///    └────────────┴────────────────────┘
///       opened, or refused        `reopen`: it died of something else
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Probe {
    Due,
    Risked,
    Suspected,
    Fatal,
}

impl Probe {
    pub fn is_left_out(self) -> bool {
        matches!(self, Self::Suspected | Self::Fatal)
    }

    pub fn note_opened(&mut self) {
        *self = if self.is_left_out() {
            Self::Fatal
        } else {
            Self::Due
        };
    }

    fn note_reopened(&mut self) {
        *self = match self {
            Self::Risked => Self::Suspected,
            Self::Due | Self::Suspected => Self::Due,
            Self::Fatal => Self::Fatal,
        };
    }
}

impl ClientSession {
    /// Whether a server that has just ended may have died of `server/discover`, as those on older
    /// SDKs do. If so, start it again and call [`Self::reopen`] in place of [`Self::handle_close`].
    pub fn may_have_died_of_probe(&self) -> bool {
        self.probe == Probe::Risked
    }

    /// The server is gone, and you have started it anew. Give the session no more of the old one's
    /// output.
    ///
    /// Each call fails, with [`CallError::NotSent`] if the server never had it and else with
    /// [`CallError::Closed`]. None is sent twice. Subscriptions are made anew under their `CallId`s,
    /// and each is acknowledged again. After [`Self::handle_close`] there are neither.
    ///
    /// If the server [may have died of the probe](Self::may_have_died_of_probe), the session opens
    /// with `initialize` instead, and the calls that waited for that go on.
    pub fn reopen(&mut self, now: Instant) {
        let died_of_probe = self.may_have_died_of_probe();
        self.probe.note_reopened();
        let waiting = std::iter::from_fn(|| self.outbox.pop());
        let requests = waiting.filter(|it| it.kind == MessageKind::Request);
        let unsent =
            BTreeSet::from_iter(requests.filter_map(|it| OurId::named_by(&it.request_id?)));
        self.forget_connection();
        let mut opening = Box::<Opening>::default();
        if let Some(earlier) = self.state.opening().filter(|_| died_of_probe) {
            opening.notifications = std::mem::take(&mut earlier.notifications);
        }
        self.state = State::Opening(opening);
        for (id, call) in self.calls.take_all() {
            let (mut waiter, held) = match call.state {
                CallState::Held(waiter, request) => (waiter, Some(request)),
                state => match state.into_waiter() {
                    Some(waiter) => (waiter, None),
                    None => continue,
                },
            };
            let Some(call) = waiter.users_call() else {
                continue;
            };
            let is_unsent = held.is_some() || (id == OurId::of_call(call) && unsent.contains(&id));
            let request = match (&waiter.plan, held) {
                (Plan::Subscription(request), _) => request.clone(),
                (_, Some(request)) if died_of_probe => request,
                _ if is_unsent => {
                    self.tell(call, Err(CallError::NotSent));
                    continue;
                }
                _ => {
                    self.tell(call, Err(CallError::Closed));
                    continue;
                }
            };
            waiter.clock = waiter.clock.restarted(now);
            // What still comes for the earlier request must not end it.
            let id = self.ids.request();
            self.hold(Outgoing::new(id, waiter, *request), now);
        }
    }

    /// Drops all that belongs to the server that has gone, but for the calls.
    pub(super) fn forget_connection(&mut self) {
        self.withdraw_all_questions();
        self.clear_cache();
        (self.watches, self.outbox, self.stopwatch) = Default::default();
        self.forsaken = Default::default();
    }
}
