//! Shows a legacy server's own requests as rounds of input, while its one request stays open.

use std::time::Instant;

use super::exchange::Exchange;
use super::retry::{Subject, request_state};
use super::{CallError, ClientSession, Reply};
use crate::bridge::abilities::Abilities;
use crate::bridge::limits::internal;
use crate::bridge::outbox::Origin;
use crate::bridge::translate;
use crate::v2026_07_28::*;

/// What an exchange needs to take input.
#[derive(Debug)]
pub(super) struct Input {
    pub subject: Subject,
    pub abilities: Abilities,
    /// How many have been played.
    pub rounds: usize,
    pub questions: Vec<Question>,
    /// What the server said while the call was parked, which its retry gets.
    pub outcome: Option<Result<Reply, CallError>>,
    /// Whether the server wants the request anew once the user has been where it asked.
    pub starts_over: bool,
}

#[derive(Debug)]
pub(super) struct Question {
    /// `None` if it came in an error, and not as a request.
    pub origin: Option<Origin>,
    pub key: String,
    pub request: InputRequest,
}

impl Question {
    /// The id of the server's request.
    pub fn id(&self) -> Option<&RequestId> {
        self.origin.as_ref()?.id.as_ref()
    }
}

impl Input {
    pub fn new(request: &RequestFromClient, rounds: usize) -> Option<Box<Self>> {
        Some(Box::new(Self {
            subject: Subject::of(request)?,
            abilities: Abilities::of(&request.meta()?.client_capabilities),
            rounds,
            questions: Vec::new(),
            outcome: None,
            starts_over: false,
        }))
    }

    fn can_take(&self, request: &InputRequest) -> bool {
        self.outcome.is_none() && self.abilities.allow(request)
    }
}

impl ClientSession {
    pub(super) fn input_mut(&mut self, id: u64) -> Option<&mut Input> {
        self.exchanges.get_mut(&id)?.input.as_deref_mut()
    }

    fn new_question(&mut self, origin: Option<Origin>, request: InputRequest) -> Question {
        let key = format!("input-{}", self.next_key());
        Question {
            origin,
            key,
            request,
        }
    }

    /// `stream` is the request of ours on whose stream it came.
    pub(super) fn read_question(
        &mut self,
        origin: Origin,
        envelope: &Envelope<'_>,
        stream: Option<u64>,
        now: Instant,
    ) {
        if (origin.id.as_ref()).is_some_and(|id| self.questions.contains_key(id)) {
            let message = "Invalid request: a request with this id is still in flight";
            return self.send_error(origin, RpcError::invalid_request().with_message(message));
        }
        let admitted = self.limits.admit_request(self.questions.len());
        match admitted.and_then(|()| translate::question_up(envelope)) {
            Ok(translated) => {
                self.note_losses(translated.value.method(), translated.lost);
                let question = self.new_question(Some(origin), translated.value);
                self.assign(question, stream, now);
            }
            Err(error) => self.send_error(origin, error),
        }
    }

    /// Gives a question to the call that it most likely belongs to: that of its stream, or else
    /// the oldest that is not busy with another, or else the oldest.
    pub(super) fn assign(&mut self, question: Question, stream: Option<u64>, now: Instant) {
        let can_take = |it: &Exchange| {
            it.input
                .as_ref()
                .is_some_and(|it| it.can_take(&question.request))
        };
        let oldest = |is_parked| {
            let mut exchanges = self.exchanges.iter();
            exchanges.find(|(_, it)| it.call.is_none() == is_parked && can_take(it))
        };
        let taker = match stream {
            Some(id) => self
                .exchanges
                .get_key_value(&id)
                .filter(|(_, it)| can_take(it)),
            None => oldest(false).or_else(|| oldest(true)),
        };
        let Some((&id, _)) = taker else {
            let error = self.no_taker(&question.request);
            return self.refuse_question(question, error);
        };
        self.questions
            .extend(question.id().map(|asked_as| (asked_as.clone(), id)));
        if let Some(input) = self.input_mut(id) {
            input.questions.push(question);
        }
        self.present(id, now);
    }

    fn no_taker(&self, request: &InputRequest) -> RpcError {
        let method = request.method();
        match Abilities::of(&self.meta.client_capabilities).allow(request) {
            true => internal(format!("No call is in flight that could take `{method}`")),
            false => RpcError::method_not_found().with_message(format!(
                "Method not found: the client declared no capability for this `{method}`"
            )),
        }
    }

    /// Takes a question off the books, and gives the request to answer.
    pub(super) fn settle(&mut self, question: Question) -> Option<Origin> {
        self.questions.remove(question.id()?);
        question.origin
    }

    pub(super) fn refuse_question(&mut self, question: Question, error: RpcError) {
        if let Some(origin) = self.settle(question) {
            self.send_error(origin, error);
        }
    }

    /// The server cancelled its request, so an answer that still comes is dropped.
    pub(super) fn withdraw_question(&mut self, asked_as: &RequestId) {
        let id = self.questions.get(asked_as).copied();
        let question = id.and_then(|id| self.input_mut(id)).and_then(|input| {
            let place = input
                .questions
                .iter()
                .position(|it| it.id() == Some(asked_as))?;
            Some(input.questions.remove(place))
        });
        if let Some(origin) = question.and_then(|question| self.settle(question)) {
            self.outbox.release(origin.stream);
        }
    }

    /// Turns -32042, which asks for visits to URLs and then for the request anew, into a round.
    pub(super) fn ask_to_visit(&mut self, id: u64, error: &RpcError, now: Instant) -> bool {
        let visits = translate::visits_up(error).unwrap_or_default();
        let is_awaited = self.call_of(id).is_some();
        let can_take = |input: &mut Input| visits.iter().all(|visit| input.can_take(visit));
        if visits.is_empty() || !is_awaited || !self.input_mut(id).is_some_and(can_take) {
            return false;
        }
        let questions = visits
            .into_iter()
            .map(|visit| self.new_question(None, visit))
            .collect();
        if let Some(input) = self.input_mut(id) {
            (input.questions, input.starts_over) = (questions, true);
            input.outcome = Some(Err(CallError::Server(translate::error_up(error.clone()))));
        }
        self.present(id, now);
        true
    }

    /// Ends the call that waits for the exchange `id` with its open questions, and parks that.
    pub(super) fn present(&mut self, id: u64, now: Instant) {
        let key = self.next_key();
        let Some(exchange) = self.exchanges.get_mut(&id) else {
            return;
        };
        let (Some(call), Some(input)) = (exchange.call.take(), &mut exchange.input) else {
            return;
        };
        let requests = input
            .questions
            .iter()
            .map(|it| (it.key.as_str(), it.request.clone()));
        let required = InputRequiredResult::new()
            .with_input_requests(requests.collect::<InputRequests>())
            .with_request_state(request_state(key));
        let admitted = self.limits.admit_round(input.rounds);
        let reply = admitted.and_then(|()| Reply::of(&exchange.method, call, required));
        input.rounds += 1;
        match &reply {
            Ok(_) => self.parked.insert(key, now, id),
            Err(error) => self.drop_exchange(id, error),
        }
        self.finish(call, reply.map_err(CallError::Refused));
    }
}
