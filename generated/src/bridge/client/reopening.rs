//! Going on with a server that was started anew.

use std::collections::BTreeSet;

use super::call_state::CallState;
use super::carriage::Carriage;
use super::lifetime::Outgoing;
use super::state::{Opening, State};
use super::waiter::Plan;
use super::{CallError, ClientSession};
use crate::bridge::Instant;
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::message::MessageKind;

/// What the session knows of how its server takes `server/discover`.
///
/// ```text
///        sent           `reopen`              welcomed in an early revision
///   Due ──────> Risked ──────────> Suspected ──────────────────────────────> Fatal
///    ^            │ opened             │
///    │            v                    │ refused, welcomed in the latest legacy revision,
///    │         Harmless                │ or `reopen` again
///    └─────────────────────────────────┘
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Probe {
    Due,
    Risked,
    Harmless,
    Suspected,
    Fatal,
}

impl Probe {
    pub fn is_left_out(self) -> bool {
        matches!(self, Self::Suspected | Self::Fatal)
    }

    pub fn note_sent(&mut self, can_fall_back: bool) {
        *self = match self {
            Self::Harmless => Self::Harmless,
            _ if can_fall_back => Self::Risked,
            _ => Self::Due,
        };
    }

    /// A server of the latest legacy revision may be a modern one too, that died of something else.
    pub fn note_opened(&mut self, dialect: Option<Dialect>) {
        *self = match self.is_left_out() {
            true if dialect == Some(Dialect::LATEST_LEGACY) => Self::Due,
            true => Self::Fatal,
            false => Self::Harmless,
        };
    }

    /// The opening has failed with a server that still answers.
    pub fn note_refused(&mut self) {
        if *self != Self::Harmless {
            *self = Self::Due;
        }
    }

    fn note_reopened(&mut self) {
        *self = match *self {
            Self::Risked => Self::Suspected,
            Self::Suspected => Self::Due,
            other => other,
        };
    }
}

/// What is sent again to a server that starts over. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum GoesOn {
    Nothing,
    Subscriptions,
    Held,
    /// Once, each call whose request the server never ran.
    Unrun,
}

impl ClientSession {
    /// Whether a server that has just ended may have died of `server/discover`, as those on older
    /// SDKs do. If so, start it again and call [`Self::reopen`] in place of [`Self::handle_close`].
    ///
    /// It is false once a server of this session has outlived the probe.
    pub fn may_have_died_of_probe(&self) -> bool {
        self.probe == Probe::Risked
    }

    /// The server is gone, and you have started it anew. Give the session no more of the old one's
    /// output.
    ///
    /// Each call fails, with [`CallError::NotSent`] if the server never had it and else with
    /// [`CallError::Closed`]. None is sent twice. Subscriptions are made anew under their `CallId`s,
    /// and each is acknowledged again. [`Self::handle_close`] ends calls and subscriptions alike, so do not
    /// call it first if they are to go on.
    ///
    /// If the server [may have died of the probe](Self::may_have_died_of_probe), the session opens
    /// with `initialize` instead, and the calls that waited for that go on.
    pub fn reopen(&mut self, now: Instant) {
        let goes_on = match self.may_have_died_of_probe() {
            true => GoesOn::Held,
            false => GoesOn::Subscriptions,
        };
        self.probe.note_reopened();
        self.start_over(goes_on, BTreeSet::new(), &CallError::NotSent, now);
    }

    /// A call that has not run and does not go on fails with `not_run`.
    pub(super) fn start_over(
        &mut self,
        goes_on: GoesOn,
        mut unsent: BTreeSet<OurId>,
        not_run: &CallError,
        now: Instant,
    ) {
        let waiting = std::iter::from_fn(|| self.outbox.pop());
        let requests = waiting.filter(|it| it.kind == MessageKind::Request);
        unsent.extend(requests.filter_map(|it| OurId::named_by(&it.request_id?)));
        self.forget_connection();
        let mut opening = Box::<Opening>::default();
        if let Some(earlier) = self.state.opening().filter(|_| goes_on >= GoesOn::Held) {
            opening.notifications = std::mem::take(&mut earlier.notifications);
        }
        self.state = State::Opening(opening);
        for (id, call) in self.calls.take_all() {
            // A task's request has an id too, but its tool has run.
            let is_resent = goes_on == GoesOn::Unrun
                && unsent.contains(&id)
                && matches!(call.state, CallState::Sent(..));
            let is_open = matches!(call.state, CallState::Listening(..));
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
            let is_unsent = held.is_some() || (!waiter.is_continued && unsent.contains(&id));
            let spare = is_resent.then(|| waiter.spare.take()).flatten();
            let request = match (&waiter.plan, held.or(spare)) {
                (Plan::Subscription(request), _) if goes_on >= GoesOn::Subscriptions => {
                    request.clone()
                }
                (_, Some(request)) if goes_on >= GoesOn::Held => request,
                (plan, _) if is_unsent || matches!(plan, Plan::Subscription(_)) => {
                    self.tell(call, Err(not_run.clone()));
                    continue;
                }
                _ => {
                    self.tell(call, Err(CallError::Closed));
                    continue;
                }
            };
            waiter.clock = waiter.clock.restarted(now);
            if is_open && self.carriage.is_some() {
                waiter.make_lasting(now);
            }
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
        if let Some(carriage) = &mut self.carriage {
            **carriage = Carriage::default();
            carriage.has_forgotten = true;
        }
    }
}
