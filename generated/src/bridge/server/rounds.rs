//! Does for a legacy client what a modern one would: gathers the input that a call needs, and retries.

use std::collections::BTreeMap;

use super::calls::{Call, CallState, Question, Round, Work};
use super::shutdown::cannot_answer;
use super::{ServerEvent, ServerSession};
use crate::bridge::dialect::{Dialect, answer_up};
use crate::bridge::ids::OurId;
use crate::bridge::limits::{admit_to_round, internal};
use crate::bridge::outbox::Origin;
use crate::bridge::requests::{Retry, cancellation};
use crate::bridge::results::ResultLine;
use crate::bridge::{CallId, Instant, Transmit};
use crate::v2026_07_28::*;

const ELICITATION_ID: &str = "elicitationId";

/// Each question under its id, with the line that asks it.
type Asked = Vec<((OurId, Question), String)>;

fn unusable_answer(cause: RpcError) -> RpcError {
    internal(format!(
        "The client's answer is unusable: {}",
        cause.message
    ))
}

impl ServerSession {
    /// From `Working` to `AwaitingInput`.
    pub(super) fn begin_round(
        &mut self,
        id: CallId,
        mut call: Box<Call>,
        mut result: ResultLine,
        now: Instant,
    ) {
        let CallState::Working(mut work) = call.state else {
            return;
        };
        let (required, decoded) = match result.decode() {
            Ok(required) => (required, Ok(())),
            Err(error) => (InputRequiredResult::new(), Err(error)),
        };
        let checked = result.fit(&work.method).and(decoded);
        let checked = checked.and_then(|()| self.check_required(&work, call.dialect, &required));
        let requests = required.input_requests.unwrap_or_default();
        let asked =
            checked.and_then(|()| self.write_questions(&mut work, call.dialect, requests, now));
        let (questions, lines): (BTreeMap<_, _>, Vec<_>) = match asked {
            Ok(asked) => asked.into_iter().unzip(),
            Err(error) => {
                self.note_abandoned(required.request_state, Some(&error));
                call.state = CallState::Working(work);
                return self.fail_call(call, error);
            }
        };
        let retry = Retry {
            state: required.request_state,
            ..Retry::default()
        };
        call.state = CallState::AwaitingInput(work, Box::new(Round { questions, retry }));
        call.deadline = now.checked_add(self.limits.input_timeout);
        if lines.is_empty() {
            return self.retry(call, now);
        }
        for line in lines {
            let question = Transmit::new(MessageKind::Request, line);
            self.outbox
                .push(question.belonging_to(call.origin.as_ref()));
        }
        self.calls.insert(id, call);
    }

    fn write_questions(
        &mut self,
        work: &mut Work,
        dialect: Dialect,
        requests: InputRequests,
        now: Instant,
    ) -> Result<Asked, RpcError> {
        self.limits.admit_round(work.rounds)?;
        if !requests.is_empty() && self.grace.is_some_and(|it| !it.can_answer) {
            return Err(cannot_answer());
        }
        work.rounds += 1;
        let write = |(key, mut request): (String, InputRequest)| {
            let (id, method) = (self.question_ids.request(), request.method().to_owned());
            self.name_visit(id, &mut request, now);
            let translated = dialect.down(&ServerMessage::request(id.on_wire(), request))?;
            self.note_losses(&method, translated.lost);
            Ok(((id, Question { key, method }), translated.value))
        };
        requests.into_iter().map(write).collect()
    }

    /// A legacy URL elicitation needs an id, unique among all the server's sessions.
    fn name_visit(&self, id: OurId, request: &mut InputRequest, now: Instant) {
        let InputRequest::ElicitRequest(ElicitRequest { params, .. }) = request else {
            return;
        };
        if let ElicitRequestParams::ElicitRequestUrlParams(visit) = params {
            let name = self.fingerprints.of((id, &visit.url), now);
            visit.extra.edit(|members| {
                if members.get(ELICITATION_ID).is_none() {
                    members.set(ELICITATION_ID, &format!("\"mcp-wire/{name}\""));
                }
            });
        }
    }

    fn take_question(&mut self, id: Option<&RequestId>) -> Option<(CallId, Question)> {
        self.calls.take_question(OurId::named_by(id?)?)
    }

    /// An answer that nothing waits for is late, repeated or a modern client's, and is dropped.
    pub(super) fn read_answer(&mut self, envelope: &Envelope<'_>, now: Instant) {
        let Some((call, Question { key, method })) = self.take_question(envelope.request_id())
        else {
            return;
        };
        let answer = match envelope.error() {
            Some(error) => Err(error.clone()),
            None => admit_to_round(envelope.payload().unwrap_or_default())
                .and_then(|()| answer_up(envelope, &method))
                .map_err(unusable_answer),
        };
        match answer.map(|answer| self.calls.answer(call, key, answer)) {
            Ok(Some(answered)) => self.retry(answered, now),
            Ok(None) => {}
            Err(error) => self.refuse_round(call, error),
        }
    }

    /// Says whether the broken message was meant for an open question.
    pub(super) fn read_broken_answer(&mut self, error: &DecodeError) -> bool {
        let Some((call, _)) = self.take_question(error.request_id()) else {
            return false;
        };
        self.refuse_round(call, unusable_answer(error.clone().into()));
        true
    }

    /// The client's error goes back to it as it came: it is none of the handler's.
    fn refuse_round(&mut self, id: CallId, error: RpcError) {
        let call = self.withdraw(id, Some(&error));
        if let Some((origin, dialect)) = call.and_then(|it| Some((it.origin?, it.dialect))) {
            self.refuse(origin, dialect, error);
        }
    }

    /// From `AwaitingInput` to `Working`, as a new call.
    fn retry(&mut self, mut call: Box<Call>, now: Instant) {
        let CallState::AwaitingInput(work, round) = call.state else {
            return;
        };
        let request = self.read_again(&work.line, round.retry);
        call.state = CallState::Working(work);
        match request {
            Ok(request) => _ = self.start(call, request, now),
            Err(error) => self.fail_call(call, error),
        }
    }

    fn read_again(&self, line: &str, retry: Retry) -> Result<Box<RequestFromClient>, RpcError> {
        let profile = self.state.profile().ok_or_else(RpcError::internal_error)?;
        let first = Envelope::parse_with(&Decoder::UNLIMITED, line)?;
        let mut request = profile.dialect.request_up(&first)?.value;
        profile.fill(&mut request)?;
        retry.put(&mut request)?;
        Ok(request)
    }

    /// Takes back the questions of a round that will not be finished.
    pub(super) fn abandon(
        &mut self,
        round: &mut Round,
        origin: Option<&Origin>,
        error: Option<&RpcError>,
    ) {
        for id in round.questions.keys() {
            let cancelled = cancellation(id.on_wire(), "The call that asked has ended");
            let line = ServerMessage::notification(cancelled).to_string();
            let notification = Transmit::new(MessageKind::Notification, line);
            self.outbox.push(notification.belonging_to(origin));
        }
        self.note_abandoned(round.retry.state.take(), error);
    }

    fn note_abandoned(&mut self, request_state: Option<String>, error: Option<&RpcError>) {
        let error = error.cloned();
        self.events.push(ServerEvent::Abandoned {
            request_state,
            error,
        });
    }
}
