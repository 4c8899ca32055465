//! What stays with a call through all its requests.

use std::time::Duration;

use super::cache::Ticket;
use super::clock::Clock;
use super::pages::Pages;
use crate::bridge::{CallId, Instant};
use crate::v2026_07_28::*;

/// The user's call that gets what comes. After the user's retry it is another than the one that was sent.
#[derive(Debug)]
pub(super) struct Waiter {
    pub call: CallId,
    pub progress_token: Option<ProgressToken>,
    pub log_level: Option<LoggingLevel>,
    pub clock: Clock,
    pub plan: Plan,
    /// Where the result is to be cached.
    pub ticket: Option<Box<Ticket>>,
    /// Whether the server has answered an earlier request of it.
    pub is_continued: bool,
    pub spare: Spare,
}

/// A copy of the call's latest request, to send once more in a new session.
#[derive(Debug)]
pub(super) enum Spare {
    None,
    Kept(Box<RequestFromClient>),
    Used,
}

impl Spare {
    pub fn take(&mut self) -> Option<Box<RequestFromClient>> {
        match std::mem::replace(self, Self::Used) {
            Self::Kept(request) => Some(request),
            Self::None | Self::Used => None,
        }
    }
}

/// What the session does for a call beyond one request and its response.
#[derive(Debug)]
pub(super) enum Plan {
    Once,
    /// It sends the request again with the answers to the server's questions, or follows its task.
    Repeat(Box<Repeat>),
    Pages(Box<Pages>),
    /// Like `Pages`, for the session itself: the user knows nothing of this call.
    ToolSurvey(Box<Pages>),
    Ping,
    /// It sends the request again after a reopening.
    Subscription(Box<RequestFromClient>),
}

#[derive(Debug)]
pub(super) struct Repeat {
    pub request: RequestFromClient,
    /// The rounds that it has behind it.
    pub played: usize,
    /// Whether a legacy server was asked to run it as a task.
    pub is_task: bool,
}

impl Waiter {
    /// For an open subscription that is made anew on HTTP. It had no time limit, and so waits without
    /// one for its server to come back.
    pub fn make_lasting(&mut self, now: Instant) {
        (self.clock, self.is_continued) = (Clock::start(Duration::MAX, None, now), true);
    }

    pub fn is_lasting(&self) -> bool {
        self.is_continued && matches!(self.plan, Plan::Subscription(_))
    }

    /// `None` if the call is the session's own.
    pub fn users_call(&self) -> Option<CallId> {
        (!matches!(self.plan, Plan::ToolSurvey(_))).then_some(self.call)
    }
}
