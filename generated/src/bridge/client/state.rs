//! Where the connection stands.
//!
//! ```text
//!            first request            a modern answer
//!   Idle ──────────────────> Probing ─────────────────────> Modern
//!    ^                        │   ^
//!    │      any other answer, │   │ refused, naming
//!    │             or silence v   │ a modern one
//!    ├──────────────────── Initializing ──────────────────> Legacy
//!    │   refused, or silence                  welcomed        ^
//!    │                                                        │
//!    └──> AwaitingLateAnswer ─────────────────────────────────┘
//!     a request, while an `initialize` is overdue. Without a welcome, the opening starts anew
//!
//!   any ── `handle_close` ──> Closed          any ── `reopen` ──> Idle
//! ```
//!
//! A result that comes after its time still counts, at any step of the opening.

use std::collections::VecDeque;

use super::roots::Settling;
use super::task_tools::TaskTools;
use super::{CallError, Reply};
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::bridge::{CallId, Instant, Limits};
use crate::v2026_07_28::*;

/// A server that was stuck answers in order, so the first few are the ones that matter.
const MAX_OVERDUE: usize = 8;

#[derive(Debug)]
pub(super) enum State {
    Opening(Box<Opening>),
    /// With the latest result of `server/discover`.
    Modern(Dialect, Option<Box<DiscoverResult>>),
    Legacy(Box<Legacy>),
    Closed,
}

#[derive(Debug)]
pub(super) struct Legacy {
    pub dialect: Dialect,
    pub discovery: DiscoverResult,
    /// The last one that was set.
    pub log_level: Option<LoggingLevel>,
    /// Whether `initialize` said that the session tells of changes to its roots.
    pub knows_roots: bool,
    pub settling: Option<Settling>,
    /// `None` unless the server runs tools as tasks, and the session follows those.
    pub task_tools: Option<TaskTools>,
}

impl Legacy {
    /// Whether `request` must wait for the session to learn or to settle something first.
    pub fn holds(&self, request: &RequestFromClient) -> bool {
        match request {
            RequestFromClient::DiscoverRequest(_) => false,
            _ if self.settling.is_some() => true,
            RequestFromClient::CallToolRequest(_) => {
                (self.task_tools.as_ref()).is_some_and(|it| !it.are_known())
            }
            _ => false,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Opening {
    pub step: Step,
    deadline: Option<Instant>,
    /// The requests that got no answer in time, oldest first.
    overdue: VecDeque<(OurId, Asked)>,
    /// The last probe. An error that was taken for its answer may have been another line's.
    probe: Option<(OurId, Dialect)>,
    /// A probe's result that came while `initialize` was open, which the server may still accept.
    pub late_discovery: Option<Discovered>,
    /// Each with an id that puts it in order among the calls.
    pub notifications: VecDeque<(CallId, CustomNotification)>,
}

/// The modern revision that a probe has led to.
#[derive(Debug)]
pub(super) struct Discovered {
    pub dialect: Dialect,
    /// The probe's outcome, if it was asked in that revision.
    pub outcome: Option<Result<Reply, CallError>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Step {
    #[default]
    Idle,
    Probing(OurId, Dialect, Attempt),
    Initializing(OurId, Dialect, Attempt),
    AwaitingLateAnswer,
}

/// What may follow a refusal that names other versions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Attempt {
    /// A request in either era.
    First,
    /// Only an `initialize`, as the server has named its versions once.
    Second,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Asked {
    Probe(Dialect),
    Initialize,
}

impl State {
    /// The revision that the server is spoken to in, once it is known.
    pub fn dialect(&self) -> Option<Dialect> {
        match self {
            Self::Modern(dialect, _) => Some(*dialect),
            Self::Legacy(legacy) => Some(legacy.dialect),
            Self::Opening(_) | Self::Closed => None,
        }
    }

    pub fn modern(&self) -> Option<Dialect> {
        self.dialect().filter(|it| !it.is_legacy())
    }

    pub fn legacy(&self) -> Option<&Legacy> {
        match self {
            Self::Legacy(legacy) => Some(legacy),
            _ => None,
        }
    }

    pub fn legacy_mut(&mut self) -> Option<&mut Legacy> {
        match self {
            Self::Legacy(legacy) => Some(legacy),
            _ => None,
        }
    }

    pub fn discovery(&self) -> Option<&DiscoverResult> {
        match self {
            Self::Modern(_, discovery) => discovery.as_deref(),
            Self::Legacy(legacy) => Some(&legacy.discovery),
            Self::Opening(_) | Self::Closed => None,
        }
    }

    /// Keeps what a modern server has said of itself, if `reply` is that.
    pub fn learn(&mut self, reply: &Reply) {
        if let (Self::Modern(_, known), DiscoverRequest::METHOD) = (self, reply.method()) {
            let said = reply.parse::<DiscoverRequest>().ok();
            *known = said.map(Box::new).or(known.take());
        }
    }

    pub fn opening(&mut self) -> Option<&mut Opening> {
        match self {
            Self::Opening(opening) => Some(opening),
            _ => None,
        }
    }

    pub fn is_being_opened(&self) -> bool {
        matches!(self, Self::Opening(opening) if opening.step != Step::Idle)
    }

    pub fn deadline(&self) -> Option<Instant> {
        match self {
            Self::Opening(opening) => opening.deadline,
            Self::Legacy(legacy) => legacy.settling.as_ref()?.deadline,
            _ => None,
        }
    }

    pub fn enter(&mut self, step: Step, deadline: Option<Instant>) {
        if let Some(opening) = self.opening() {
            (opening.step, opening.deadline) = (step, deadline);
            if let Step::Probing(id, dialect, _) = step {
                opening.probe = Some((id, dialect));
            }
        }
    }
}

impl Step {
    /// The request whose answer is awaited.
    pub fn request(self) -> Option<(OurId, Asked)> {
        match self {
            Self::Probing(id, dialect, _) => Some((id, Asked::Probe(dialect))),
            Self::Initializing(id, ..) => Some((id, Asked::Initialize)),
            Self::Idle | Self::AwaitingLateAnswer => None,
        }
    }
}

impl Opening {
    pub fn hold(
        &mut self,
        place: CallId,
        notification: CustomNotification,
        limits: &Limits,
    ) -> Result<(), RpcError> {
        limits.admit_request(self.notifications.len())?;
        self.notifications.push_back((place, notification));
        Ok(())
    }

    /// The step's time is up, and its answer may still come.
    pub fn note_overdue(&mut self) {
        if self.overdue.len() < MAX_OVERDUE {
            self.overdue.extend(self.step.request());
        }
    }

    /// Notes that an earlier step's request has its answer, and gives what it was.
    pub fn take_earlier(&mut self, id: OurId) -> Option<Asked> {
        let place = self.overdue.iter().position(|(overdue, _)| *overdue == id);
        let overdue = place.and_then(|place| self.overdue.remove(place));
        let probe = self.probe.filter(|(probe, _)| *probe == id);
        let probe = probe.map(|(_, dialect)| Asked::Probe(dialect));
        overdue.map(|(_, asked)| asked).or(probe)
    }

    /// The request that an error without an id means.
    pub fn oldest_request(&self) -> Option<OurId> {
        let (id, _) = self.overdue.front().copied().or(self.step.request())?;
        Some(id)
    }

    /// Whether an `initialize` may still be answered.
    pub fn is_initialize_open(&self) -> bool {
        let mut open = self.overdue.iter().copied().chain(self.step.request());
        open.any(|(_, asked)| asked == Asked::Initialize)
    }
}
