//! The table of calls. A call is one entry under the id of its latest request, until the server is
//! done with it and the user has been told. `call_state.rs` has the diagram of its states.

use std::collections::BTreeMap;

use super::asking::Asking;
use super::call_state::{Call, CallState, Question, Round, ServerSide};
use super::clock::Clock;
use super::following::Task;
use super::waiter::{Plan, Waiter};
use super::{CallError, Reply};
use crate::bridge::abilities::Abilities;
use crate::bridge::ids::OurId;
use crate::bridge::indexes::{Groups, IdMap, Timers};
use crate::bridge::interests::Interests;
use crate::bridge::{CallId, QuestionId};
use crate::v2026_07_28::*;

/// All of it follows from the entries.
#[derive(Debug, Default, PartialEq)]
struct Indexes {
    by_call: IdMap<CallId, OurId>,
    by_token: BTreeMap<ProgressToken, OurId>,
    by_question: BTreeMap<RequestId, (OurId, QuestionId)>,
    by_task: Groups<String, OurId>,
    by_log_level: Groups<LoggingLevel, OurId>,
    /// Within a group, those that are not busy come first.
    takers: Groups<Abilities, (bool, OurId)>,
    interests: Interests,
    timers: Timers<OurId>,
    /// These go by the real time, as no question may hide that the server is gone.
    ping_timers: Timers<OurId>,
    in_flight: usize,
    subscriptions: usize,
}

impl Indexes {
    fn timers_of(&mut self, state: &CallState) -> &mut Timers<OurId> {
        match state.waiter().map(|it| &it.plan) {
            Some(Plan::Ping) => &mut self.ping_timers,
            _ => &mut self.timers,
        }
    }

    fn add(&mut self, id: OurId, call: &Call) {
        let state = &call.state;
        if let Some(awaiting) = call.awaiting() {
            self.by_call.insert(awaiting, id);
        }
        if let Some(token) = &call.sent_token {
            self.by_token.insert(token.clone(), id);
        }
        for (asked, key) in state.questions() {
            self.by_question.insert(asked.clone(), (id, key));
        }
        if let Some(level) = state.log_level() {
            self.by_log_level.insert(level.clone(), id);
        }
        if let Some((abilities, is_busy)) = state.taker() {
            self.takers.insert(abilities, (is_busy, id));
        }
        if let CallState::Listening(waiter, Some(listener)) = state {
            self.interests.insert(waiter.call, &listener.wanted);
        }
        if let CallState::Following(_, task) = state {
            self.by_task.insert(task.id.clone(), id);
        }
        self.timers_of(state).insert(state.deadline(), id);
        self.in_flight += usize::from(!matches!(state, CallState::Listening(..)));
        self.subscriptions += usize::from(state.is_subscription());
    }

    fn remove(&mut self, id: OurId, call: &Call) {
        let state = &call.state;
        if let Some(awaiting) = call.awaiting() {
            self.by_call.remove(&awaiting);
        }
        if let Some(token) = &call.sent_token {
            self.by_token.remove(token);
        }
        for (asked, _) in state.questions() {
            self.by_question.remove(asked);
        }
        if let Some(level) = state.log_level() {
            self.by_log_level.remove(level, &id);
        }
        if let Some((abilities, is_busy)) = state.taker() {
            self.takers.remove(&abilities, &(is_busy, id));
        }
        if let CallState::Listening(waiter, Some(listener)) = state {
            self.interests.remove(waiter.call, &listener.wanted);
        }
        if let CallState::Following(_, task) = state {
            self.by_task.remove(&task.id, &id);
        }
        self.timers_of(state).remove(state.deadline(), id);
        self.in_flight -= usize::from(!matches!(state, CallState::Listening(..)));
        self.subscriptions -= usize::from(state.is_subscription());
    }
}

#[derive(Debug, Default)]
pub(super) struct Calls {
    entries: BTreeMap<OurId, Call>,
    indexes: Indexes,
}

impl Calls {
    pub fn insert(&mut self, id: OurId, call: Call) {
        self.indexes.add(id, &call);
        self.entries.insert(id, call);
    }

    pub fn remove(&mut self, id: OurId) -> Option<Call> {
        let call = self.entries.remove(&id)?;
        self.indexes.remove(id, &call);
        Some(call)
    }

    /// Empties the table, oldest first.
    pub fn take_all(&mut self) -> impl Iterator<Item = (OurId, Call)> + use<> {
        std::mem::take(self).entries.into_iter()
    }

    /// Takes out the calls that are held, oldest first.
    pub fn take_held(&mut self) -> Vec<(OurId, Call)> {
        let held = (self.entries.iter()).filter(|(_, it)| matches!(it.state, CallState::Held(..)));
        let ids = Vec::from_iter(held.map(|(&id, _)| id));
        let taken = ids
            .into_iter()
            .filter_map(|id| Some((id, self.remove(id)?)));
        taken.collect()
    }

    pub fn edit_clock(&mut self, id: OurId, edit: impl FnOnce(&mut Clock)) {
        let Some(Call { state, .. }) = self.entries.get_mut(&id) else {
            return;
        };
        self.indexes.timers_of(state).remove(state.deadline(), id);
        if let Some(waiter) = state.waiter_mut() {
            edit(&mut waiter.clock);
        }
        self.indexes.timers_of(state).insert(state.deadline(), id);
    }

    /// For what no index follows from.
    pub fn task_mut(&mut self, id: OurId) -> Option<&mut Task> {
        match &mut self.entries.get_mut(&id)?.state {
            CallState::Following(_, task) => Some(task),
            _ => None,
        }
    }

    /// For what no index follows from.
    pub fn asking_mut(&mut self, id: OurId) -> Option<&mut Asking> {
        match &mut self.entries.get_mut(&id)?.state {
            CallState::Asking(_, asking) => Some(asking),
            _ => None,
        }
    }

    pub fn get(&self, id: OurId) -> Option<&Call> {
        self.entries.get(&id)
    }

    pub fn state(&self, id: OurId) -> Option<&CallState> {
        Some(&self.get(id)?.state)
    }

    pub fn waiter(&self, id: OurId) -> Option<&Waiter> {
        self.state(id)?.waiter()
    }

    /// The calls that count against `max_requests`.
    pub fn in_flight(&self) -> usize {
        self.indexes.in_flight
    }

    /// Acknowledged or not.
    pub fn subscriptions(&self) -> usize {
        self.indexes.subscriptions
    }

    pub fn open_questions(&self) -> usize {
        self.indexes.by_question.len()
    }

    pub fn has_question(&self, asked: &RequestId) -> bool {
        self.indexes.by_question.contains_key(asked)
    }

    pub fn awaited_by(&self, call: CallId) -> Option<OurId> {
        self.indexes.by_call.get(&call).copied()
    }

    pub fn with_token(&self, token: &ProgressToken) -> Option<OurId> {
        self.indexes.by_token.get(token).copied()
    }

    /// The oldest call that follows this task.
    pub fn following(&self, task_id: &str) -> Option<OurId> {
        self.indexes.by_task.get(task_id)?.first().copied()
    }

    pub fn lowest_log_level(&self) -> Option<&LoggingLevel> {
        self.indexes.by_log_level.keys().next()
    }

    /// The oldest call that asked for messages of this level.
    pub fn logging_at(&self, level: &LoggingLevel) -> Option<OurId> {
        let groups = self.indexes.by_log_level.range(..=level);
        groups.filter_map(|(_, calls)| calls.first().copied()).min()
    }

    /// The oldest call with abilities that `allow`, and first one that is not busy.
    pub fn taker(&self, allow: impl Fn(Abilities) -> bool) -> Option<OurId> {
        let groups = self.indexes.takers.iter().filter(|(it, _)| allow(**it));
        let &(_, id) = groups.filter_map(|(_, calls)| calls.first()).min()?;
        Some(id)
    }

    pub fn interests(&self) -> &Interests {
        &self.indexes.interests
    }

    pub fn timers(&self) -> &Timers<OurId> {
        &self.indexes.timers
    }

    pub fn ping_timers(&self) -> &Timers<OurId> {
        &self.indexes.ping_timers
    }

    fn round_mut(&mut self, id: OurId) -> Option<&mut Round> {
        match &mut self.entries.get_mut(&id)?.state {
            CallState::AwaitingInput(_, round) => Some(round),
            _ => None,
        }
    }

    /// Keeps a question for the next round of a call that awaits input. Another gives it back.
    pub fn add_question(&mut self, id: OurId, question: Question) -> Option<Question> {
        let key = question.id;
        let asked = question.origin.as_ref().map(|it| it.id.clone());
        let Some(round) = self.round_mut(id) else {
            return Some(question);
        };
        round.questions.insert(key, question);
        if let Some(asked) = asked {
            self.indexes.by_question.insert(asked, (id, key));
        }
        None
    }

    pub fn remove_question(&mut self, asked: &RequestId) -> Option<Question> {
        let (id, key) = self.indexes.by_question.remove(asked)?;
        self.round_mut(id)?.questions.remove(&key)
    }

    /// The server has responded to a call that awaits input. Its first word counts.
    pub fn keep_outcome(&mut self, id: OurId, outcome: Result<Reply, CallError>) {
        if let Some((abilities, true)) = self.state(id).and_then(CallState::taker) {
            self.indexes.takers.remove(&abilities, &(true, id));
            if let Some(round) = self.round_mut(id) {
                round.server = ServerSide::Finished(outcome);
            }
        }
    }

    /// The server has answered for one resource of a subscription. Says whether that was the last.
    pub fn settle_resource(&mut self, id: OurId) -> bool {
        let state = self.entries.get_mut(&id).map(|call| &mut call.state);
        let Some(CallState::Subscribing(_, Some(listener))) = state else {
            return false;
        };
        listener.pending -= 1;
        listener.pending == 0
    }

    /// From `Subscribing` to `Listening`, with the resources that `keep` accepts.
    pub fn listen(&mut self, id: OurId, keep: impl FnMut(&String) -> bool) -> Option<&CallState> {
        let CallState::Subscribing(..) = self.state(id)? else {
            return None;
        };
        let mut call = self.remove(id)?;
        if let CallState::Subscribing(waiter, mut listener) = call.state {
            let wanted = listener.as_mut().map(|it| &mut it.wanted);
            if let Some(uris) = wanted.and_then(|it| it.resource_subscriptions.as_mut()) {
                uris.retain(keep);
            }
            call.state = CallState::Listening(waiter, listener);
        }
        self.insert(id, call);
        self.state(id)
    }

    #[cfg(feature = "_invariants")]
    pub fn check(&self) -> Result<&BTreeMap<OurId, Call>, &'static str> {
        let mut indexes = Indexes::default();
        for (&id, call) in &self.entries {
            indexes.add(id, call);
        }
        let calls = || self.entries.values();
        let tokens = calls().filter(|call| call.sent_token.is_some()).count();
        let questions = calls().flat_map(|call| call.state.questions()).count();
        let are_unique = (tokens, questions) == (indexes.by_token.len(), indexes.by_question.len());
        crate::bridge::require(indexes == self.indexes, "an index differs from the table")?;
        crate::bridge::require(are_unique, "a token or a question belongs to two calls")?;
        Ok(&self.entries)
    }
}
