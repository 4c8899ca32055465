//! Takes the user's retry to the legacy server that waits for its answers.

use super::call_state::{CallState, Question, Round, ServerSide};
use super::lifetime::Outgoing;
use super::questions::{answers, is_acceptance};
use super::tokens::PREFIX;
use super::{CallError, ClientSession};
use crate::bridge::Instant;
use crate::bridge::abilities::Abilities;
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::requests::{Retry, foreign_state, with_meta};
use crate::protocol::Subject;
use crate::v2026_07_28::*;

/// It only names a round, so it needs no seal: all else stays in the session. The `fingerprint` of
/// the questions keeps another round's state from fitting, in this session or any other.
pub(super) fn request_state(id: OurId, fingerprint: &str) -> String {
    format!("{PREFIX}{}/{fingerprint}", id.on_wire())
}

impl Question {
    fn answer_in<'a>(&self, responses: &'a InputResponses) -> Option<&'a InputResponse> {
        responses.get(&self.id.key()).filter(|_| self.is_shown)
    }

    fn is_accepted_in(&self, responses: &InputResponses) -> bool {
        self.answer_in(responses).is_some_and(is_acceptance)
    }

    /// The line that answers the server's request, if there is an answer.
    fn answer_line(
        &self,
        responses: &InputResponses,
        dialect: Dialect,
    ) -> Result<Option<String>, RpcError> {
        let Some((origin, answer)) = self.origin.as_ref().zip(self.answer_in(responses)) else {
            return Ok(None);
        };
        let line = match answers(answer, self.request.method()) {
            true => (dialect.down(&ClientMessage::response(&origin.id, answer.clone())))
                .map_err(|it| it.message),
            false => Err(format!("it does not answer `{}`", self.request.method())),
        };
        line.map(|line| Some(line.value)).map_err(|reason| {
            let message = format!("/params/inputResponses/{}: {reason}", self.id.key());
            RpcError::invalid_params().with_message(message)
        })
    }
}

impl ClientSession {
    /// Says that no retry will follow the `InputRequiredResult` with this state.
    ///
    /// A legacy server, which is waiting for the answers, is told so at once and not when
    /// [`Limits::input_timeout`](crate::bridge::Limits::input_timeout) is up. For a modern one
    /// this does nothing.
    pub fn abandon(&mut self, request_state: &str) {
        if let Some((id, ..)) = self.round_with(request_state) {
            self.give_up(id, &internal("The client gave no answer"));
        }
    }

    fn round_with(&self, state: &str) -> Option<(OurId, &Subject, &Round)> {
        let id = OurId::from_digits(state.strip_prefix(PREFIX)?.split_once('/')?.0)?;
        let CallState::AwaitingInput(rounds, round) = self.calls.state(id)? else {
            return None;
        };
        (round.request_state == state).then_some((id, &rounds.subject, round))
    }

    /// From `AwaitingInput` to `Sent`, with the retry as the call that waits. A refused retry
    /// leaves the round as it was.
    pub(super) fn resume(
        &mut self,
        mut outgoing: Outgoing,
        Retry { responses, state }: Retry,
        dialect: Dialect,
        now: Instant,
    ) -> Result<(), RpcError> {
        let found = state.and_then(|state| self.round_with(&state));
        let retried = outgoing.request.subject();
        let found = found.filter(|(_, subject, _)| retried.as_ref() == Some(subject));
        let (id, _, round) = found.ok_or_else(foreign_state)?;
        let questions = round.questions.values();
        let lines = questions.map(|it| it.answer_line(&responses, dialect));
        let lines = lines.collect::<Result<Vec<_>, _>>()?;
        let abilities = with_meta(&outgoing.request, |meta| {
            Abilities::of(&meta.client_capabilities)
        })?;
        let mut entry = self.calls.remove(id).ok_or_else(foreign_state)?;
        let CallState::AwaitingInput(mut rounds, round) = entry.state else {
            return Err(foreign_state());
        };
        let Round {
            questions, server, ..
        } = *round;
        let call = outgoing.waiter.call;
        match server {
            ServerSide::Running => {
                rounds.abilities = abilities;
                entry.state = CallState::Sent(outgoing.waiter, Some(rounds));
                self.calls.insert(id, entry);
                self.adjust_log_level(id);
                let open = self.send_answers(questions.into_values(), lines);
                if !open.is_empty() {
                    self.present(id, open, ServerSide::Running, now);
                }
            }
            ServerSide::Finished(outcome) => {
                let open = self.send_answers(questions.into_values(), lines);
                self.tell(call, outcome);
                open.into_iter().for_each(|it| self.reassign(it, now));
            }
            ServerSide::AwaitsVisits(_)
                if questions.values().all(|it| it.is_accepted_in(&responses)) =>
            {
                outgoing.played = rounds.played;
                self.send(outgoing, now);
            }
            ServerSide::AwaitsVisits(error) => self.tell(call, Err(CallError::Server(error))),
        }
        Ok(())
    }

    /// Gives back the questions that have no answer yet.
    fn send_answers(
        &mut self,
        questions: impl Iterator<Item = Question>,
        lines: Vec<Option<String>>,
    ) -> Vec<Question> {
        let mut open = Vec::new();
        for (mut question, line) in questions.zip(lines) {
            match line.and_then(|line| Some((question.origin.take()?, line))) {
                Some((origin, line)) => self.outbox.respond_with_result(origin, line),
                None => open.push(question),
            }
        }
        open
    }
}
