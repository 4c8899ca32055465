//! Shows a legacy server's own requests as rounds of input, while its one request stays open.

use std::collections::BTreeMap;

use super::call_state::{CallState, Question, Round, ServerSide};
use super::questions::check;
use super::retry::request_state;
use super::{CallError, ClientSession, Reply};
use crate::bridge::Instant;
use crate::bridge::abilities::Abilities;
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::outbox::Origin;
use crate::bridge::results::write;
use crate::v2026_07_28::*;

impl ClientSession {
    /// `stream` is the request of ours on whose stream it came.
    pub(super) fn add_to_round(
        &mut self,
        origin: Origin,
        request: InputRequest,
        stream: Option<OurId>,
        now: Instant,
    ) {
        let question = self.new_question(Some(origin), request);
        self.assign(question, stream, now);
    }

    fn new_question(&mut self, origin: Option<Origin>, request: InputRequest) -> Question {
        Question {
            id: self.question_ids.question(),
            origin,
            request,
            is_shown: false,
            moves: 0,
        }
    }

    fn can_take(&self, id: OurId, request: &InputRequest) -> bool {
        let taker = self.calls.state(id).and_then(CallState::taker);
        taker.is_some_and(|(abilities, _)| check(abilities, request).is_ok())
    }

    /// Gives a question to the call that it most likely belongs to: that of its stream, or else
    /// the oldest that is not busy with another, or else the oldest.
    fn assign(&mut self, question: Question, stream: Option<OurId>, now: Instant) {
        let taker = match stream {
            Some(id) => self.can_take(id, &question.request).then_some(id),
            None => self.calls.taker(|it| check(it, &question.request).is_ok()),
        };
        let Some(id) = taker else {
            return self.refuse_question(question);
        };
        if let Some(question) = self.calls.add_question(id, question) {
            self.present(id, [question], ServerSide::Running, now);
        }
    }

    /// The call that held `question` has ended, so it was another's.
    pub(super) fn reassign(&mut self, mut question: Question, now: Instant) {
        (question.is_shown, question.moves) = (false, question.moves + 1);
        match question.moves > self.limits.max_rounds {
            true => self.refuse_question(question),
            false => self.assign(question, None, now),
        }
    }

    fn refuse_question(&mut self, question: Question) {
        let (request, method) = (&question.request, question.request.method());
        let error = match check(Abilities::of(&self.meta.client_capabilities), request) {
            Ok(()) => internal(format!("No call is in flight that could take `{method}`")),
            Err(undeclared) => undeclared,
        };
        if let Some(origin) = question.origin {
            self.send_error(origin, error);
        }
    }

    /// The server cancelled its request, so an answer that still comes is dropped.
    pub(super) fn withdraw_from_round(&mut self, asked: &RequestId) {
        if let Some(origin) = self.calls.remove_question(asked).and_then(|it| it.origin) {
            self.outbox.release(origin.stream);
        }
    }

    /// Turns -32042, which asks for visits to URLs and then for the request anew, into a round.
    /// Without them the call ends in `error`.
    pub(super) fn present_visits(
        &mut self,
        id: OurId,
        visits: Vec<InputRequest>,
        error: &RpcError,
        now: Instant,
    ) -> bool {
        if self.calls.waiter(id).is_none() || !visits.iter().all(|it| self.can_take(id, it)) {
            return false;
        }
        let questions = Vec::from_iter(visits.into_iter().map(|it| self.new_question(None, it)));
        self.present(id, questions, ServerSide::AwaitsVisits(error.clone()), now);
        true
    }

    /// From `Sent` to `AwaitingInput`: the user's call ends with a result that asks `questions`.
    pub(super) fn present(
        &mut self,
        id: OurId,
        questions: impl IntoIterator<Item = Question>,
        server: ServerSide,
        now: Instant,
    ) {
        let Some(mut call) = self.calls.remove(id) else {
            return;
        };
        let CallState::Sent(waiter, Some(mut rounds)) = call.state else {
            return;
        };
        let (mut shown, mut requests) = (BTreeMap::new(), InputRequests::default());
        for mut question in questions {
            question.is_shown = true;
            requests.insert(question.id.key(), question.request.clone());
            shown.insert(question.id, question);
        }
        let asked = (rounds.played, write(&requests).ok());
        let request_state = request_state(id, &self.fingerprints.of(asked, now));
        let required = InputRequiredResult::new()
            .with_input_requests(requests)
            .with_request_state(request_state.as_str());
        let admitted = self.limits.admit_round(rounds.played);
        let reply = admitted.and_then(|()| Reply::of(&call.method, waiter.call, &required));
        rounds.played += 1;
        let round = Round {
            request_state,
            questions: shown,
            server,
            deadline: self
                .stopwatch
                .at(now)
                .checked_add(self.limits.input_timeout),
        };
        call.state = CallState::AwaitingInput(rounds, Box::new(round));
        match &reply {
            Ok(_) => self.calls.insert(id, call),
            Err(error) => _ = self.withdraw(id, call, error),
        }
        self.tell(waiter.call, reply.map_err(CallError::Refused));
    }
}
