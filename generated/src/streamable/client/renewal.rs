//! Going on when a server has forgotten the session, or has changed its era.

use std::time::Duration;

use super::errands::{Errand, ErrandId, Kind};
use super::{Client, Phase};
use crate::bridge::{CallError, GoesOn, Instant};

/// How long the requests that are on their way have to say whether they ran.
const STRAGGLER_TIME: Duration = Duration::from_secs(5);

/// After this many sessions in a row that served no call and did not last, all fails.
const MAX_FRUITLESS: u32 = 3;

const LASTING: Duration = Duration::from_secs(10);

pub(super) struct Loss {
    error: CallError,
    stragglers: Vec<ErrandId>,
    pub deadline: Option<Instant>,
}

fn is_on_its_way(errand: &Errand) -> bool {
    errand.stream.is_some() && errand.exchange().is_some()
}

impl Client {
    /// `error` is the response that said so, if one did.
    pub(super) fn lose_session(&mut self, error: Option<CallError>, now: Instant) {
        match self.phase {
            Phase::Open => {}
            Phase::Lost(_) => return,
            Phase::Closing(_) => return self.discard(|_| true),
        }
        let (status, reason) = match error {
            Some(CallError::Http { status, reason, .. }) => (status, reason),
            _ => (None, "the server has ended its event stream".to_owned()),
        };
        let stragglers = self.errands.iter().filter(|it| is_on_its_way(it));
        self.phase = Phase::Lost(Loss {
            error: CallError::Http {
                status,
                may_have_run: false,
                retry_after: None,
                reason,
            },
            stragglers: stragglers.map(|it| it.id).collect(),
            deadline: now.checked_add(STRAGGLER_TIME),
        });
    }

    pub(super) fn renew_if_settled(&mut self, now: Instant) {
        let Phase::Lost(loss) = &mut self.phase else {
            return;
        };
        let has_arrived = |id: &ErrandId| !self.errands.get(*id).is_some_and(is_on_its_way);
        while loss.stragglers.last().is_some_and(has_arrived) {
            loss.stragglers.pop();
        }
        if !loss.stragglers.is_empty() && loss.deadline.is_none_or(|it| now < it) {
            return;
        }
        let error = loss.error.clone();
        let has_lasted = self
            .link
            .opened_at
            .is_some_and(|it| now.saturating_duration_since(it) >= LASTING);
        self.fruitless_sessions = if has_lasted {
            0
        } else {
            self.fruitless_sessions + 1
        };
        let goes_on = match self.fruitless_sessions < MAX_FRUITLESS {
            true => GoesOn::Unrun,
            false => GoesOn::Nothing,
        };
        self.fruitless_sessions %= MAX_FRUITLESS;
        let unrun =
            (self.errands.iter()).filter(|it| !it.history.may_have_run && it.exchange().is_none());
        self.session
            .renew(goes_on, unrun.filter_map(|it| it.stream), &error, now);
        self.session.take_forgotten();
        for errand in self
            .errands
            .take_where(|it| it.kind == Kind::Notification && it.exchange().is_none())
        {
            self.fail(errand, error.clone(), now);
        }
        self.forget_connection();
    }
}
