//! The table of calls. A call is one entry, from its request to its end.
//!
//! ```text
//!                         asks a legacy client for input
//!   request ──> Working ──────────────────────────────────> AwaitingInput
//!                  ^                                              │
//!                  └───── all is answered: the retry, anew ───────┘
//!
//!                              acknowledged
//!   listen ───> Subscribing ─────────────────> Listening
//!
//!   relayed `server/discover` or `initialize` ──> Discovering
//! ```
//!
//! A response, a cancellation or the client's leaving ends a call in any state, and a timeout in
//! any but `Listening`.

use std::collections::{BTreeMap, BTreeSet};

use crate::bridge::abilities::Abilities;
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::bridge::indexes::{IdMap, Timers, free_if_empty};
use crate::bridge::interests::{Interests, sorted, sorted_allows};
use crate::bridge::outbox::Origin;
use crate::bridge::requests::Retry;
use crate::bridge::results::Method;
use crate::bridge::{CallId, Instant, StreamId};
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) struct Call {
    /// The request that waits for it. A legacy client's subscription needs none.
    pub origin: Option<Origin>,
    pub dialect: Dialect,
    pub state: CallState,
    pub deadline: Option<Instant>,
}

#[derive(Debug)]
pub(super) enum CallState {
    Discovering,
    Working(Work),
    AwaitingInput(Work, Box<Round>),
    Subscribing(Box<Subscription>),
    Listening(Box<Subscription>),
}

/// What is kept of a request, through all its rounds.
#[derive(Debug)]
pub(super) struct Work {
    pub method: Method,
    pub abilities: Abilities,
    pub log_level: Option<LoggingLevel>,
    pub progress_token: Option<ProgressToken>,
    /// The last that was sent. To a legacy client all rounds are one request, whose progress grows.
    pub progress: Option<f64>,
    /// A legacy request as it came, which each retry reads again. It is empty if there can be none.
    pub line: String,
    /// How many have been played.
    pub rounds: usize,
    /// Until when progress extends the handler's time.
    pub hard_deadline: Option<Instant>,
}

#[derive(Debug)]
pub(super) struct Round {
    /// Those without an answer.
    pub questions: BTreeMap<OurId, Question>,
    pub retry: Retry,
}

#[derive(Debug)]
pub(super) struct Question {
    pub key: String,
    pub method: String,
}

#[derive(Debug)]
pub(super) struct Subscription {
    pub asked: SubscriptionFilter,
    /// Whether its request declares the Tasks extension.
    pub has_tasks: bool,
    /// Nothing, until it is acknowledged. Its URIs are sorted.
    agreed: SubscriptionFilter,
    /// What it stands for, if the client is a legacy one.
    pub stand_in: Option<StandIn>,
    /// Further `resources/subscribe` requests that wait for the same outcome.
    repeats: BTreeSet<Origin>,
}

#[derive(Debug, PartialEq)]
pub(super) enum StandIn {
    /// The list changes that it gets unasked.
    Lists,
    Resource(String),
}

impl Subscription {
    pub fn agreed(&self) -> &SubscriptionFilter {
        &self.agreed
    }

    pub fn has_agreed_to(&self, change: &NotificationFromServer) -> bool {
        sorted_allows(&self.agreed, change)
    }
}

impl CallState {
    pub fn subscribing(
        asked: SubscriptionFilter,
        has_tasks: bool,
        stand_in: Option<StandIn>,
    ) -> Self {
        Self::Subscribing(Box::new(Subscription {
            asked,
            has_tasks,
            agreed: SubscriptionFilter::new(),
            stand_in,
            repeats: BTreeSet::new(),
        }))
    }

    #[inline]
    pub fn subscription(&self) -> Option<&Subscription> {
        match self {
            Self::Subscribing(subscription) | Self::Listening(subscription) => Some(subscription),
            _ => None,
        }
    }
}

impl Call {
    /// It has no deadline until it starts.
    #[inline]
    pub fn new(origin: Option<Origin>, dialect: Dialect, state: CallState) -> Box<Self> {
        Box::new(Self {
            origin,
            dialect,
            state,
            deadline: None,
        })
    }

    /// Takes out every request that waits for it.
    pub fn take_origins(&mut self) -> impl Iterator<Item = Origin> + use<> {
        let repeats = match &mut self.state {
            CallState::Subscribing(subscription) => std::mem::take(&mut subscription.repeats),
            _ => BTreeSet::new(),
        };
        self.origin.take().into_iter().chain(repeats)
    }
}

/// All of it follows from the entries.
#[derive(Debug, Default, PartialEq)]
struct Indexes {
    by_request: BTreeMap<Origin, CallId>,
    by_question: IdMap<OurId, CallId>,
    /// A legacy client's subscriptions to resources.
    by_uri: BTreeMap<String, CallId>,
    interests: Interests,
    timers: Timers<CallId>,
    in_flight: usize,
    subscriptions: usize,
}

impl Indexes {
    #[inline]
    fn add(&mut self, id: CallId, call: &Call) {
        self.timers.insert(call.deadline, id);
        if let Some(origin) = &call.origin {
            self.by_request.insert(origin.clone(), id);
        }
        self.in_flight += usize::from(!matches!(call.state, CallState::Listening(_)));
        if let CallState::AwaitingInput(_, round) = &call.state {
            for &asked in round.questions.keys() {
                self.by_question.insert(asked, id);
            }
        }
        if let Some(it) = call.state.subscription() {
            for repeat in &it.repeats {
                self.by_request.insert(repeat.clone(), id);
            }
            if let Some(StandIn::Resource(uri)) = &it.stand_in {
                self.by_uri.insert(uri.clone(), id);
            }
            self.interests.insert(id, &it.agreed);
            self.in_flight += it.repeats.len();
            self.subscriptions += usize::from(it.stand_in != Some(StandIn::Lists));
        }
    }

    #[inline]
    fn remove(&mut self, id: CallId, call: &Call) {
        self.timers.remove(call.deadline, id);
        if let Some(origin) = &call.origin {
            self.by_request.remove(origin);
        }
        self.in_flight -= usize::from(!matches!(call.state, CallState::Listening(_)));
        if let CallState::AwaitingInput(_, round) = &call.state {
            for asked in round.questions.keys() {
                self.by_question.remove(asked);
            }
        }
        if let Some(it) = call.state.subscription() {
            for repeat in &it.repeats {
                self.by_request.remove(repeat);
            }
            if let Some(StandIn::Resource(uri)) = &it.stand_in {
                self.by_uri.remove(uri);
            }
            self.interests.remove(id, &it.agreed);
            self.in_flight -= it.repeats.len();
            self.subscriptions -= usize::from(it.stand_in != Some(StandIn::Lists));
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Calls {
    entries: BTreeMap<CallId, Box<Call>>,
    indexes: Indexes,
}

impl Calls {
    #[inline]
    pub fn insert(&mut self, id: CallId, call: Box<Call>) {
        self.indexes.add(id, &call);
        self.entries.insert(id, call);
    }

    #[inline]
    pub fn remove(&mut self, id: CallId) -> Option<Box<Call>> {
        let call = self.entries.remove(&id)?;
        self.indexes.remove(id, &call);
        Some(call)
    }

    /// Like [`Self::remove`], unless the handler has answered it already.
    #[inline]
    pub fn remove_for_answer(&mut self, id: CallId) -> Option<Box<Call>> {
        match self.get(id)?.state {
            CallState::AwaitingInput(..) => None,
            _ => self.remove(id),
        }
    }

    #[inline]
    pub fn get(&self, id: CallId) -> Option<&Call> {
        self.entries.get(&id).map(Box::as_ref)
    }

    /// The call's work, while the handler has it.
    pub fn work_mut(&mut self, id: CallId) -> Option<&mut Work> {
        match &mut self.entries.get_mut(&id)?.state {
            CallState::Working(work) => Some(work),
            _ => None,
        }
    }

    pub fn set_deadline(&mut self, id: CallId, deadline: Option<Instant>) {
        if let Some(call) = self.entries.get_mut(&id) {
            self.indexes.timers.reset(&mut call.deadline, deadline, id);
        }
    }

    /// Every call, or those that came after this one.
    pub fn after(&self, id: Option<CallId>) -> impl Iterator<Item = (CallId, &Call)> {
        use std::ops::Bound::{Excluded, Unbounded};
        let later = (id.map_or(Unbounded, Excluded), Unbounded);
        self.entries.range(later).map(|(&id, call)| (id, &**call))
    }

    /// The requests that count against `max_requests`.
    #[inline]
    pub fn in_flight(&self) -> usize {
        self.indexes.in_flight
    }

    /// Those that the client asked for, acknowledged or not.
    pub fn subscriptions(&self) -> usize {
        self.indexes.subscriptions
    }

    #[inline]
    pub fn awaited_by(&self, request: &Origin) -> Option<CallId> {
        self.indexes.by_request.get(request).copied()
    }

    /// The requests that wait under `id`, on any stream.
    #[inline]
    pub fn with_id(&self, id: &RequestId) -> impl Iterator<Item = (&Origin, CallId)> {
        let first = Origin {
            id: id.clone(),
            stream: StreamId::from_number(0),
        };
        let later = self.indexes.by_request.range(&first..);
        later.map_while(move |(origin, &call)| (origin.id == first.id).then_some((origin, call)))
    }

    pub fn standing_for(&self, uri: &str) -> Option<CallId> {
        self.indexes.by_uri.get(uri).copied()
    }

    pub fn interests(&self) -> &Interests {
        &self.indexes.interests
    }

    pub fn timers(&self) -> &Timers<CallId> {
        &self.indexes.timers
    }

    pub fn shrink(&mut self) {
        free_if_empty(&mut self.entries);
        free_if_empty(&mut self.indexes.by_request);
        self.indexes.by_question.shrink_to_fit();
        self.indexes.timers.shrink();
    }

    fn round_mut(&mut self, id: CallId) -> Option<&mut Round> {
        match &mut self.entries.get_mut(&id)?.state {
            CallState::AwaitingInput(_, round) => Some(round),
            _ => None,
        }
    }

    /// Closes the question `asked`, which is being answered, and gives it with its call.
    pub fn take_question(&mut self, asked: OurId) -> Option<(CallId, Question)> {
        let id = self.indexes.by_question.remove(&asked)?;
        Some((id, self.round_mut(id)?.questions.remove(&asked)?))
    }

    /// Keeps an answer. With the last one, the call leaves the table for its retry.
    pub fn answer(&mut self, id: CallId, key: String, answer: InputResponse) -> Option<Box<Call>> {
        let round = self.round_mut(id)?;
        round.retry.responses.insert(key, answer);
        round.questions.is_empty().then(|| self.remove(id))?
    }

    /// From `Subscribing` to `Listening`. Gives a legacy client's requests, which end here.
    pub fn listen(&mut self, id: CallId, agreed: SubscriptionFilter) -> Vec<Origin> {
        let Some(mut call) = self.remove(id) else {
            return Vec::new();
        };
        let answered = call.dialect.is_legacy().then(|| call.take_origins());
        if let CallState::Subscribing(mut subscription) = call.state {
            subscription.agreed = sorted(agreed);
            (call.state, call.deadline) = (CallState::Listening(subscription), None);
        }
        self.insert(id, call);
        answered.into_iter().flatten().collect()
    }

    /// Lets one more request wait for a subscription. One that is open gives the request back.
    pub fn join(&mut self, id: CallId, origin: Origin) -> Option<Origin> {
        let state = self.entries.get_mut(&id).map(|call| &mut call.state);
        let Some(CallState::Subscribing(subscription)) = state else {
            return Some(origin);
        };
        self.indexes.by_request.insert(origin.clone(), id);
        self.indexes.in_flight += 1;
        subscription.repeats.insert(origin);
        None
    }

    /// Takes `request` away from the subscription `id`, if another still waits for that.
    pub fn leave(&mut self, id: CallId, request: &Origin) -> Option<Origin> {
        let call = self.entries.get_mut(&id)?;
        let CallState::Subscribing(subscription) = &mut call.state else {
            return None;
        };
        let left = match subscription.repeats.take(request) {
            Some(repeat) => repeat,
            None => call.origin.replace(subscription.repeats.pop_first()?)?,
        };
        self.indexes.by_request.remove(request);
        self.indexes.in_flight -= 1;
        Some(left)
    }

    /// Gives the stream of each request that waits.
    #[cfg(feature = "_invariants")]
    pub fn check(&self) -> Result<Vec<StreamId>, &'static str> {
        use crate::bridge::require;
        let (mut indexes, mut streams) = (Indexes::default(), Vec::new());
        for (&id, call) in &self.entries {
            indexes.add(id, call);
            streams.extend(call.origin.iter().map(|origin| origin.stream));
            if let Some(it) = call.state.subscription() {
                streams.extend(it.repeats.iter().map(|origin| origin.stream));
            }
            let (is_legacy, is_awaited) = (call.dialect.is_legacy(), call.origin.is_some());
            let is_sound = match &call.state {
                CallState::Discovering | CallState::Working(_) => is_awaited,
                CallState::AwaitingInput(_, round) => {
                    is_legacy && is_awaited && !round.questions.is_empty()
                }
                CallState::Subscribing(it) => is_awaited != (it.stand_in == Some(StandIn::Lists)),
                CallState::Listening(it) => {
                    is_awaited != is_legacy && it.repeats.is_empty() && call.deadline.is_none()
                }
            };
            require(is_sound, "a call does not fit its state")?;
        }
        require(indexes == self.indexes, "an index differs from the table")?;
        require(streams.len() == indexes.by_request.len(), "an id is shared")?;
        Ok(streams)
    }
}
