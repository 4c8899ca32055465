//! What a server asks, as events. An open question is one entry until it is answered, refused or
//! withdrawn, and the time of the call that waits for it stands still.

use std::collections::BTreeMap;

use super::clock::Stopwatch;
use super::task_tools::{relate_to_task, related_task};
use super::{CallError, ClientEvent, ClientSession, Help};
use crate::bridge::abilities::Abilities;
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::bridge::indexes::{Groups, IdMap, Timers, set_of};
use crate::bridge::limits::{admit_to_round, id_in_flight, internal, timed_out};
use crate::bridge::outbox::Origin;
use crate::bridge::results::write;
use crate::bridge::{CallId, Instant, QuestionId};
use crate::syntax::read::excerpt;
use crate::v2026_07_28::*;

/// The error that a legacy client with these abilities gives. It may ignore `includeContext`.
pub(super) fn check(abilities: Abilities, request: &InputRequest) -> Result<(), RpcError> {
    abilities
        .with_context()
        .check([request], Dialect::LATEST_LEGACY.version())
}

/// Whether `response` is the kind of answer that `method` asks for.
pub(super) fn answers(response: &InputResponse, method: &str) -> bool {
    method
        == match response {
            InputResponse::ElicitResult(_) => ElicitRequest::METHOD,
            InputResponse::ListRootsResult(_) => ListRootsRequest::METHOD,
            InputResponse::CreateMessageResult(_) => CreateMessageRequest::METHOD,
        }
}

pub(super) fn is_acceptance(response: &InputResponse) -> bool {
    matches!(response, InputResponse::ElicitResult(it) if it.action == ElicitResultAction::Accept)
}

#[derive(Debug)]
struct Open {
    call: Option<CallId>,
    /// Then it is likely a call's, also if it names none.
    came_during_a_call: bool,
    method: String,
    asker: Asker,
    deadline: Option<Instant>,
}

/// Where the answer goes.
#[derive(Debug)]
pub(super) enum Asker {
    /// To a legacy server's request, which may name a task.
    Request(Origin, Option<String>),
    /// Under this key into its call's retry, or into the update of its task.
    Key(String),
}

#[derive(Debug, Default)]
pub(super) struct Questions {
    entries: IdMap<QuestionId, Open>,
    by_request: BTreeMap<RequestId, QuestionId>,
    by_call: Groups<Option<CallId>, QuestionId>,
    timers: Timers<QuestionId>,
}

impl Questions {
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn timers(&self) -> &Timers<QuestionId> {
        &self.timers
    }

    pub fn are_open_for(&self, call: CallId) -> bool {
        self.by_call.contains_key(&Some(call))
    }

    fn insert(&mut self, id: QuestionId, open: Open) {
        if let Asker::Request(origin, _) = &open.asker {
            self.by_request.insert(origin.id.clone(), id);
        }
        self.by_call.insert(open.call, id);
        self.timers.insert(open.deadline, id);
        self.entries.insert(id, open);
    }

    fn remove(&mut self, id: QuestionId) -> Option<Open> {
        let open = self.entries.remove(&id)?;
        if let Asker::Request(origin, _) = &open.asker {
            self.by_request.remove(&origin.id);
        }
        self.by_call.remove(&open.call, &id);
        self.timers.remove(open.deadline, id);
        Some(open)
    }
}

impl ClientSession {
    /// Answers a [`ClientEvent::Question`], with an `ElicitResult`, a `CreateMessageResult` or a
    /// `ListRootsResult`. One that is no longer open takes no answer, which is no error.
    ///
    /// # Errors
    ///
    /// -32602, if that answers another kind of request or cannot be said in the server's revision.
    /// The question stays open.
    pub fn answer(
        &mut self,
        question: QuestionId,
        response: impl Into<InputResponse>,
        now: Instant,
    ) -> Result<(), RpcError> {
        let (response, Some(open)) = (response.into(), self.questions.entries.get(&question))
        else {
            return Ok(());
        };
        let line = match &open.asker {
            _ if !answers(&response, &open.method) => {
                Err(internal(format!("it does not answer `{}`", open.method)))
            }
            Asker::Request(origin, task) => {
                self.answer_line(origin, task.as_deref(), response.clone())
            }
            Asker::Key(_) => write(&response).and_then(|json| admit_to_round(&json).map(|()| json)),
        };
        let line = line.map_err(|cause| {
            let message = format!("The answer is unusable: {}", cause.message);
            RpcError::invalid_params().with_message(message)
        })?;
        match self.close_question(question, now) {
            Some((_, Asker::Request(origin, _))) => self.outbox.respond_with_result(origin, line),
            Some((Some(id), Asker::Key(key))) => {
                self.answer_in_task(id, &key, &response, now);
                self.answer_in_round(id, key, response, now);
            }
            _ => {}
        }
        Ok(())
    }

    /// Says that a [`ClientEvent::Question`] will get no answer, as when your user forbids sampling.
    /// To turn down a form, answer it with `ElicitResult::decline` instead.
    ///
    /// A legacy server gets `error`, and goes on as it likes. A modern one cannot be told, so the
    /// call fails with it.
    pub fn refuse(&mut self, question: QuestionId, error: impl Into<RpcError>, now: Instant) {
        match self.close_question(question, now) {
            Some((_, Asker::Request(origin, _))) => self.send_error(origin, error.into()),
            Some((Some(id), Asker::Key(_))) => self.fail(id, CallError::Refused(error.into()), now),
            _ => {}
        }
    }

    fn answer_line(
        &self,
        origin: &Origin,
        task: Option<&str>,
        response: InputResponse,
    ) -> Result<String, RpcError> {
        let legacy = self.state.legacy();
        let dialect = legacy.map_or(Dialect::LATEST_LEGACY, |it| it.dialect);
        let line = dialect
            .down(&ClientMessage::response(&origin.id, response))?
            .value;
        task.into_iter().try_fold(line, relate_to_task)
    }

    /// Reads a legacy server's request. `stream` is the request of ours on whose stream it came.
    pub(super) fn read_question(
        &mut self,
        origin: Origin,
        envelope: &Envelope<'_>,
        stream: Option<OurId>,
        now: Instant,
    ) {
        let request = match self.decode_question(&origin.id, envelope) {
            Ok(request) => request,
            Err(error) => return self.send_error(origin, error),
        };
        let task = related_task(envelope);
        if let Some(roots) = self.own_answer(&request) {
            match self.answer_line(&origin, task.as_deref(), roots) {
                Ok(line) => self.outbox.respond_with_result(origin, line),
                Err(error) => self.send_error(origin, error),
            }
            return self.roots_were_read(now);
        }
        if self.help == Help::None {
            return self.add_to_round(origin, request, stream, now);
        }
        if let Err(error) = check(Abilities::of(&self.meta.client_capabilities), &request) {
            return self.send_error(origin, error);
        }
        let stream = stream.filter(|&id| self.calls.state(id).is_some_and(|it| it.is_running()));
        let id = task
            .as_ref()
            .and_then(|it| self.calls.following(it))
            .or(stream);
        let call = id.and_then(|id| self.calls.get(id)?.awaiting());
        self.open_question(call, request, Asker::Request(origin, task), now);
    }

    fn decode_question(
        &mut self,
        id: &RequestId,
        envelope: &Envelope<'_>,
    ) -> Result<InputRequest, RpcError> {
        if self.calls.has_question(id) || self.questions.by_request.contains_key(id) {
            return Err(id_in_flight());
        }
        self.admit_questions(1)?;
        let translated = Dialect::LATEST_LEGACY.question_up(envelope)?;
        admit_to_round(&write(&translated.value)?)?;
        self.check_vendors_mode(&translated.value)?;
        self.note_losses(translated.value.method(), translated.lost);
        Ok(translated.value)
    }

    /// Whether there is room for `count` more.
    pub(super) fn admit_questions(&self, count: usize) -> Result<(), RpcError> {
        let Some(others) = count.checked_sub(1) else {
            return Ok(());
        };
        // One that is taken back at once still takes its room among the events.
        if self.help >= Help::Questions && !self.events.has_room() {
            return Err(internal("Too many events are unread to take a question"));
        }
        let open = self.calls.open_questions() + self.questions.count();
        self.limits.admit_request(open + others)
    }

    /// A mode of elicitation that no revision defines must be declared like any other.
    pub(super) fn check_vendors_mode(&self, request: &InputRequest) -> Result<(), RpcError> {
        let declared = self.meta.client_capabilities.elicitation.as_ref();
        let (InputRequest::ElicitRequest(elicit), Some(declared)) = (request, declared) else {
            return Ok(());
        };
        let ElicitRequestParams::Unknown(params) = &elicit.params else {
            return Ok(());
        };
        let mode = params.get("mode").and_then(JsonValue::as_str);
        let mode = mode.unwrap_or_default();
        match declared.extra.contains_key(&mode) {
            true => Ok(()),
            false => Err(RpcError::invalid_params().with_message(format!(
                "Invalid params: the capability `elicitation.{}` was not declared",
                excerpt(&mode, 40)
            ))),
        }
    }

    /// `call` is in the table, if there is one.
    pub(super) fn open_question(
        &mut self,
        call: Option<CallId>,
        request: InputRequest,
        asker: Asker,
        now: Instant,
    ) -> QuestionId {
        let reading = self.stopwatch.at(now);
        match call.and_then(|call| self.calls.awaited_by(call)) {
            Some(id) => self.calls.edit_clock(id, |clock| clock.stop(reading)),
            None => self.stopwatch.stop(now),
        }
        let (question, method) = (self.question_ids.question(), request.method().to_owned());
        let deadline = now.checked_add(self.limits.input_timeout);
        self.questions.insert(
            question,
            Open {
                call,
                came_during_a_call: self.calls.in_flight() > 0,
                method,
                asker,
                deadline,
            },
        );
        self.events.push(ClientEvent::Question {
            question,
            call,
            request,
        });
        question
    }

    /// Gives the entry of its call, and where its answer goes.
    fn close_question(
        &mut self,
        question: QuestionId,
        now: Instant,
    ) -> Option<(Option<OurId>, Asker)> {
        let Open { call, asker, .. } = self.questions.remove(question)?;
        let id = call.and_then(|call| self.calls.awaited_by(call));
        let reading = self.stopwatch.at(now);
        match id {
            _ if self.questions.by_call.contains_key(&call) => {}
            Some(id) => self.calls.edit_clock(id, |clock| clock.resume(reading)),
            None => self.stopwatch.resume(now),
        }
        Some((id, asker))
    }

    /// The server no longer asks it, so it gets no response.
    pub(super) fn withdraw_question(&mut self, question: QuestionId, now: Instant) {
        let Some((_, asker)) = self.close_question(question, now) else {
            return;
        };
        if let Asker::Request(origin, _) = asker {
            self.outbox.release(origin.stream);
        }
        self.events.push(ClientEvent::Withdrawn { question });
    }

    /// A legacy server has cancelled its request.
    pub(super) fn take_back_question(&mut self, asked: &RequestId, now: Instant) {
        if let Some(&question) = self.questions.by_request.get(asked) {
            self.withdraw_question(question, now);
        }
    }

    pub(super) fn question_timed_out(&mut self, question: QuestionId, now: Instant) {
        self.events.push(ClientEvent::Withdrawn { question });
        let error = timed_out("answer from the client", self.limits.input_timeout);
        self.refuse(question, error, now);
    }

    /// No question outlives its call.
    pub(super) fn withdraw_questions_of(&mut self, call: CallId) {
        let questions = self.questions.by_call.remove_group(&Some(call));
        questions
            .into_iter()
            .flatten()
            .for_each(|it| self.orphan(it));
    }

    /// The user has cancelled a call. If it was the last, none is left that could need an answer.
    pub(super) fn withdraw_likely_orphans(&mut self) {
        let unnamed = self
            .questions
            .by_call
            .get(&None)
            .filter(|_| self.calls.in_flight() == 0);
        let is_orphan = |it: &QuestionId| {
            self.questions
                .entries
                .get(it)
                .is_some_and(|it| it.came_during_a_call)
        };
        for question in Vec::from_iter(unnamed.into_iter().flatten().copied().filter(is_orphan)) {
            self.orphan(question);
            if !self.questions.by_call.contains_key(&None) {
                // No call is left whose deadline this would move.
                self.stopwatch = Stopwatch::default();
            }
        }
    }

    fn orphan(&mut self, question: QuestionId) {
        if let Some(Asker::Request(origin, _)) = self.questions.remove(question).map(|it| it.asker)
        {
            self.send_error(origin, internal("The call that asked has ended"));
        }
        self.events.push(ClientEvent::Withdrawn { question });
    }

    /// The server is gone, so it is told nothing.
    pub(super) fn withdraw_all_questions(&mut self) {
        for question in set_of(std::mem::take(&mut self.questions).entries.into_keys()) {
            self.events.push(ClientEvent::Withdrawn { question });
        }
    }

    /// Gives the stream of each request that waits for an answer.
    #[cfg(feature = "_invariants")]
    pub(super) fn check_questions(&self) -> Result<Vec<crate::bridge::StreamId>, &'static str> {
        use crate::bridge::require;
        let Questions {
            entries,
            by_request,
            by_call,
            ..
        } = &self.questions;
        let mut streams = Vec::new();
        for open in entries.values() {
            let has_call = open
                .call
                .is_none_or(|it| self.calls.awaited_by(it).is_some());
            require(has_call, "a question has outlived its call")?;
            if let Asker::Request(origin, _) = &open.asker {
                streams.push(origin.stream);
            }
        }
        let grouped: usize = by_call.values().map(|group| group.len()).sum();
        let is_indexed = (grouped, by_request.len()) == (entries.len(), streams.len());
        require(is_indexed, "an index differs from the questions")?;
        Ok(streams)
    }
}
