//! Serves a legacy client's call, and does for it what a modern client would: gathers the input
//! and retries.

use std::collections::BTreeMap;
use std::time::Instant;

use super::call::{Call, Purpose, Wishes};
use super::input::has_rounds;
use super::{ServerEvent, ServerSession};
use crate::bridge::Transmit;
use crate::bridge::limits::internal;
use crate::bridge::outbox::Origin;
use crate::bridge::payloads::{cancellation, foreign_state, is_retry, number, retry_of, with_meta};
use crate::bridge::translate::{self, Translated};
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) struct LegacyCall {
    pub method: String,
    /// The request as it came, which each retry reads again. It is empty if there can be none.
    line: String,
    pub has_rounds: bool,
    /// How many have been played.
    pub rounds: usize,
    /// The highest that was sent. To the client all rounds are one request, whose progress grows.
    pub progress: f64,
}

#[derive(Debug)]
pub(super) struct Round {
    call: Box<Call>,
    /// Those without an answer, by their id.
    questions: BTreeMap<u64, Question>,
    responses: InputResponses,
    request_state: Option<String>,
}

#[derive(Debug)]
struct Question {
    key: String,
    request: InputRequest,
}

pub(super) fn unusable_answer(cause: RpcError) -> RpcError {
    internal(format!(
        "The client's answer is unusable: {}",
        cause.message
    ))
}

impl ServerSession {
    /// `read` is what [`Self::read_up`] made of `line`.
    pub(super) fn serve_legacy(
        &mut self,
        origin: Origin,
        line: &str,
        read: Translated<ClientJsonrpcRequest>,
        now: Instant,
    ) {
        let mut request = read.value.request;
        let wishes = match self.admit(&origin).and(with_meta(&request, Wishes::of)) {
            // The states of a legacy client's calls never leave the session.
            Ok(_) if is_retry(&mut request) => {
                return self.refuse(origin, Era::Legacy, foreign_state());
            }
            Ok(wishes) => wishes,
            Err(error) => return self.refuse(origin, Era::Legacy, error),
        };
        self.note_losses(request.method(), read.lost);
        let has_rounds = has_rounds(&request);
        let purpose = Purpose::Legacy(LegacyCall {
            method: request.method().to_owned(),
            line: if has_rounds { line } else { "" }.to_owned(),
            has_rounds,
            rounds: 0,
            progress: f64::NEG_INFINITY,
        });
        let call = Call::new(Some(origin), Era::Legacy, purpose, wishes);
        self.start(call, request, now);
    }

    pub(super) fn read_up(&self, line: &str) -> Result<Translated<ClientJsonrpcRequest>, RpcError> {
        let legacy = self.legacy.as_ref().ok_or_else(RpcError::invalid_request)?;
        legacy.context.request_up(line)
    }

    pub(super) fn begin_round(
        &mut self,
        mut call: Box<Call>,
        required: InputRequiredResult,
        now: Instant,
    ) {
        let requests = required.input_requests.unwrap_or_default();
        let asked = self.count_round(&mut call).and_then(|()| {
            let ask = |(key, request)| self.write_question(key, request);
            requests.into_iter().map(ask).collect::<Result<Vec<_>, _>>()
        });
        let (questions, lines): (BTreeMap<_, _>, Vec<_>) = match asked {
            Ok(asked) => asked.into_iter().unzip(),
            Err(error) => {
                self.note_abandoned(required.request_state, Some(&error));
                return self.fail_call(*call, error);
            }
        };
        let round = Round {
            call,
            questions,
            responses: InputResponses::new(),
            request_state: required.request_state,
        };
        if round.questions.is_empty() {
            return self.retry(round, now);
        }
        let (key, origin) = (self.next_key(), round.call.origin.as_ref());
        for (&id, line) in round.questions.keys().zip(lines) {
            self.questions.insert(id, key);
            let request = Transmit::new(MessageKind::Request, line);
            self.outbox.push(request.belonging_to(origin));
        }
        self.file(origin, key);
        self.rounds.insert(key, now, round);
    }

    fn count_round(&self, call: &mut Call) -> Result<(), RpcError> {
        if let Purpose::Legacy(legacy) = &mut call.purpose {
            self.limits.admit_round(legacy.rounds)?;
            legacy.rounds += 1;
        }
        Ok(())
    }

    fn write_question(
        &mut self,
        key: String,
        request: InputRequest,
    ) -> Result<((u64, Question), String), RpcError> {
        self.last_question += 1;
        let id = self.last_question;
        let version = self.legacy_version().ok_or_else(RpcError::internal_error)?;
        if let InputRequest::CustomRequest(_) = request {
            return Err(internal("The server asked for input of an unknown kind"));
        }
        let translated = translate::question_down(&id.into(), request.clone(), version)?;
        self.note_losses(request.method(), translated.lost);
        Ok(((id, Question { key, request }), translated.value))
    }

    /// An answer that nothing waits for is late, repeated or a modern client's, and is dropped.
    pub(super) fn read_answer(&mut self, envelope: &Envelope<'_>, now: Instant) {
        let asked = envelope
            .request_id()
            .and_then(|id| self.questions.remove_entry(&number(id)?));
        let Some((id, key)) = asked else {
            return;
        };
        let Some(round) = self.rounds.get_mut(key) else {
            return;
        };
        let Some(question) = round.questions.remove(&id) else {
            return;
        };
        let answer = match envelope.error() {
            Some(error) => Err(error.clone()),
            None => translate::answer_up(envelope, &question.request).map_err(unusable_answer),
        };
        match answer {
            Ok(answer) => drop(round.responses.insert(question.key, answer)),
            Err(error) => return self.refuse_round(key, error),
        }
        if round.questions.is_empty() {
            if let Some(round) = self.rounds.remove(key) {
                self.unfile(round.call.origin.as_ref());
                self.retry(round, now);
            }
        }
    }

    /// The client's error goes back to it as it came: it is no result of the handler's.
    fn refuse_round(&mut self, key: u64, error: RpcError) {
        if let Some(origin) = self
            .abandon_round(key, Some(&error))
            .and_then(|call| call.origin)
        {
            self.refuse(origin, Era::Legacy, error);
        }
    }

    fn retry(&mut self, round: Round, now: Instant) {
        let line = match &round.call.purpose {
            Purpose::Legacy(legacy) => legacy.line.as_str(),
            _ => "",
        };
        let request = self.read_up(line).and_then(|read| {
            let mut request = read.value.request;
            set_retry(&mut request, round.responses, round.request_state)?;
            Ok(request)
        });
        match request {
            Ok(request) => drop(self.start(round.call, request, now)),
            Err(error) => self.fail_call(*round.call, error),
        }
    }

    /// Takes back the questions of a round that will not be finished, and gives its call.
    pub(super) fn abandon_round(
        &mut self,
        key: u64,
        error: Option<&RpcError>,
    ) -> Option<Box<Call>> {
        let round = self.rounds.remove(key)?;
        let origin = round.call.origin.as_ref();
        self.unfile(origin);
        for id in round.questions.into_keys() {
            if self.questions.remove(&id).is_some() {
                let cancelled = cancellation(id.into(), "The call that asked has ended");
                let line = ServerMessage::notification(cancelled).to_string();
                let notification = Transmit::new(MessageKind::Notification, line);
                self.outbox.push(notification.belonging_to(origin));
            }
        }
        self.note_abandoned(round.request_state, error);
        Some(round.call)
    }

    pub(super) fn note_abandoned(
        &mut self,
        request_state: Option<String>,
        error: Option<&RpcError>,
    ) {
        let error = error.cloned();
        self.events.push_back(ServerEvent::Abandoned {
            request_state,
            error,
        });
    }
}

fn set_retry(
    request: &mut RequestFromClient,
    responses: InputResponses,
    state: Option<String>,
) -> Result<(), RpcError> {
    let responses = Some(responses).filter(|responses| !responses.is_empty());
    if let RequestFromClient::CustomRequest(custom) = request {
        let params = custom.params.get_or_insert_default();
        let responses = responses
            .as_ref()
            .map(JsonValue::from_serialize)
            .transpose()?;
        for (key, value) in [
            ("inputResponses", responses),
            ("requestState", state.map(Into::into)),
        ] {
            match value {
                Some(value) => params.insert(key, value),
                None => params.remove(key),
            };
        }
    } else if let Some(retry) = retry_of(request) {
        (*retry.responses, *retry.state) = (responses, state);
    }
    Ok(())
}
