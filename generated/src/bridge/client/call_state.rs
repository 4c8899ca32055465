//! One call, and the states that it goes through.
//!
//! ```text
//!                              ┌─┐ the next page
//!                    ready     │ v     a legacy server asks
//!   request ──> Held ─────┬──> Sent <──────────────────────> AwaitingInput
//!                ^        │    │ ^       the user's retry
//!                │        │    │ │     questions, as events
//!                │        │    │ └─────────────────────────> Asking
//!                │        │    │         all are answered
//!                │        │    └─────────────────────────> Following
//!                │        │             a task
//!                │        └──> Subscribing ──────────────> Listening
//!                │                  │       acknowledged       │
//!                └──────────────────┴────── `reopen` ──────────┘
//! ```
//!
//! The server's leaving ends a call in any state, and a timeout in any but `Listening`. In
//! `AwaitingInput` the user has had a response and the server has not, so nobody waits for it.

use std::collections::BTreeMap;

use super::asking::Asking;
use super::following::Task;
use super::waiter::Waiter;
use super::{CallError, Reply};
use crate::bridge::abilities::Abilities;
use crate::bridge::outbox::Origin;
use crate::bridge::{CallId, Instant, QuestionId};
use crate::protocol::Subject;
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) struct Call {
    pub method: String,
    /// The progress token that the server knows.
    pub sent_token: Option<ProgressToken>,
    pub state: CallState,
}

#[derive(Debug)]
pub(super) enum CallState {
    Held(Waiter, Box<RequestFromClient>),
    /// It has rounds only with a legacy server, and a method that allows them.
    Sent(Waiter, Option<Box<Rounds>>),
    AwaitingInput(Box<Rounds>, Box<Round>),
    Asking(Waiter, Box<Asking>),
    Following(Waiter, Box<Task>),
    Subscribing(Waiter, Option<Box<Listener>>),
    Listening(Waiter, Option<Box<Listener>>),
}

/// What a call needs to take a legacy server's questions.
#[derive(Debug)]
pub(super) struct Rounds {
    pub subject: Subject,
    pub abilities: Abilities,
    pub played: usize,
}

#[derive(Debug)]
pub(super) struct Round {
    /// What the retry must bring.
    pub request_state: String,
    pub questions: BTreeMap<QuestionId, Question>,
    pub server: ServerSide,
    pub deadline: Option<Instant>,
}

/// What the server does while the user thinks.
#[derive(Debug)]
pub(super) enum ServerSide {
    Running,
    /// It has responded, and the retry gets this.
    Finished(Result<Reply, CallError>),
    /// It wants the request anew once the user has been where it asked, and else this error holds.
    AwaitsVisits(RpcError),
}

#[derive(Debug)]
pub(super) struct Question {
    pub id: QuestionId,
    /// `None` if it came in an error, and not as a request.
    pub origin: Option<Origin>,
    pub request: InputRequest,
    /// Whether the round's result showed it. One that came later cannot be answered yet.
    pub is_shown: bool,
    /// How many calls have ended while they held it.
    pub moves: usize,
}

/// A subscription that the session plays for a legacy server.
#[derive(Debug)]
pub(super) struct Listener {
    /// The lists that were asked for, and the resources that the server may still agree to.
    pub wanted: SubscriptionFilter,
    /// How many of those it has yet to answer for.
    pub pending: usize,
}

impl Call {
    pub fn new(method: impl Into<String>, state: CallState) -> Self {
        Self {
            method: method.into(),
            sent_token: None,
            state,
        }
    }

    /// The user's call that waits for it.
    pub fn awaiting(&self) -> Option<CallId> {
        self.state.waiter()?.users_call()
    }
}

/// The waiter of a state, however that is borrowed.
macro_rules! waiter_of {
    ($state:expr) => {
        match $state {
            CallState::Held(waiter, _)
            | CallState::Sent(waiter, _)
            | CallState::Asking(waiter, _)
            | CallState::Following(waiter, _)
            | CallState::Subscribing(waiter, _)
            | CallState::Listening(waiter, _) => Some(waiter),
            CallState::AwaitingInput(..) => None,
        }
    };
}

impl CallState {
    pub fn waiter(&self) -> Option<&Waiter> {
        waiter_of!(self)
    }

    pub fn waiter_mut(&mut self) -> Option<&mut Waiter> {
        waiter_of!(self)
    }

    pub fn into_waiter(self) -> Option<Waiter> {
        waiter_of!(self)
    }

    /// When the session goes on with it unasked, if it rests.
    pub fn alarm(&self) -> Option<Instant> {
        match self {
            Self::Asking(_, asking) => asking.alarm,
            Self::Following(_, task) => task.alarm(),
            _ => None,
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        match self {
            Self::Listening(..) => None,
            Self::AwaitingInput(_, round) => round.deadline,
            _ => (self
                .waiter()?
                .clock
                .deadline()
                .into_iter()
                .chain(self.alarm()))
            .min(),
        }
    }

    pub fn listener(&self) -> Option<&Listener> {
        match self {
            Self::Subscribing(_, listener) | Self::Listening(_, listener) => listener.as_deref(),
            _ => None,
        }
    }

    pub fn is_subscription(&self) -> bool {
        match self {
            Self::Held(_, request) => {
                matches!(**request, RequestFromClient::SubscriptionsListenRequest(_))
            }
            Self::Subscribing(..) | Self::Listening(..) => true,
            _ => false,
        }
    }

    /// Whether the server has the request, and has not responded.
    pub fn is_running(&self) -> bool {
        match self {
            Self::Held(..) | Self::Asking(..) => false,
            Self::Sent(..) => true,
            Self::Following(_, task) => task.alarm().is_none(),
            Self::AwaitingInput(_, round) => matches!(round.server, ServerSide::Running),
            Self::Subscribing(_, listener) | Self::Listening(_, listener) => listener.is_none(),
        }
    }

    /// What questions it can take, and whether it is busy with some.
    pub fn taker(&self) -> Option<(Abilities, bool)> {
        match self {
            Self::Sent(_, rounds) => Some((rounds.as_ref()?.abilities, false)),
            Self::AwaitingInput(rounds, _) if self.is_running() => Some((rounds.abilities, true)),
            _ => None,
        }
    }

    /// No log message belongs to a subscription, or to a task that is polled.
    pub fn log_level(&self) -> Option<&LoggingLevel> {
        match self {
            Self::Sent(waiter, _) => waiter.log_level.as_ref(),
            Self::Following(waiter, task) if task.step.awaits_result() => waiter.log_level.as_ref(),
            _ => None,
        }
    }

    pub fn questions(&self) -> impl Iterator<Item = (&RequestId, QuestionId)> {
        let questions = match self {
            Self::AwaitingInput(_, round) => Some(round.questions.values()),
            _ => None,
        };
        (questions.into_iter().flatten()).filter_map(|it| Some((&it.origin.as_ref()?.id, it.id)))
    }
}
