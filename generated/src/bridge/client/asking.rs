//! Plays a call's rounds for the user: it gathers the answers, and sends the request again.

use std::time::Duration;

use super::call_state::{Call, CallState};
use super::questions::{Asker, is_acceptance};
use super::waiter::{Plan, Waiter};
use super::{CallError, ClientSession, Help, Reply};
use crate::bridge::Instant;
use crate::bridge::abilities::Abilities;
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::requests::{Retry, with_meta};
use crate::convert::tables::Sender;
use crate::syntax::read::excerpt;
use crate::v2026_07_28::*;

/// A round without a question says "not yet", so its retry is not sent at once.
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct Asking {
    pub alarm: Option<Instant>,
    way: Way,
}

/// How the call goes on.
#[derive(Debug)]
enum Way {
    Retry(Retry),
    /// A legacy server wants the request anew once the user has been where it asked, and else this
    /// error holds.
    Visits(RpcError),
}

impl ClientSession {
    /// Reads a modern server's `InputRequiredResult` for a call that has left the table.
    pub(super) fn read_round(&mut self, id: OurId, mut waiter: Waiter, reply: Reply, now: Instant) {
        // A retry's result depends on what no key of the cache holds.
        waiter.ticket = None;
        // The questions of a later revision's own method are in its types.
        let is_foreign =
            (self.state.modern()).is_some_and(|it| it.brings(Sender::Client, reply.method()));
        let required = match required_in(&reply) {
            Ok(required) if !is_foreign && self.plays(&required) => required,
            Err(error) if !is_foreign && self.help >= Help::Questions => {
                return self.finish(waiter, Err(error), now);
            }
            _ => return self.finish(waiter, Ok(reply), now),
        };
        let requests = required.input_requests.unwrap_or_default();
        if let Err(error) = self.admit_round(&waiter.plan, &requests) {
            return self.finish(waiter, Err(CallError::Refused(error)), now);
        }
        let retry = Retry {
            state: required.request_state,
            ..Retry::default()
        };
        self.ask(id, waiter, requests, Way::Retry(retry), now);
    }

    /// Unless questions are events, it plays only the rounds that need nothing of the user.
    fn plays(&self, required: &InputRequiredResult) -> bool {
        let mut requests = required.requests().map(|(_, request)| request).peekable();
        self.help >= Help::Questions
            || (requests.peek().is_some() && requests.all(|it| self.answers_itself(it)))
    }

    /// Turns a legacy server's -32042 into questions, and says whether it could. Unless the user
    /// accepts them all, the call ends in `error`.
    pub(super) fn ask_to_visit(
        &mut self,
        id: OurId,
        visits: Vec<InputRequest>,
        error: &RpcError,
        now: Instant,
    ) -> bool {
        let keyed = visits.into_iter().enumerate();
        let requests = InputRequests::from_iter(keyed.map(|(place, it)| (place.to_string(), it)));
        let Some(CallState::Sent(waiter, _)) = self.calls.state(id) else {
            return false;
        };
        if self.admit_round(&waiter.plan, &requests).is_err() {
            return false;
        }
        if let Some(waiter) = self.calls.remove(id).and_then(|it| it.state.into_waiter()) {
            self.withdraw_questions_of(waiter.call);
            self.ask(id, waiter, requests, Way::Visits(error.clone()), now);
        }
        true
    }

    fn admit_round(&self, plan: &Plan, requests: &InputRequests) -> Result<(), RpcError> {
        let Plan::Repeat(repeat) = plan else {
            return Err(internal(
                "The server asked for input, which this method does not allow",
            ));
        };
        self.limits.admit_round(repeat.played)?;
        self.admit_requests(&repeat.request, requests)
    }

    /// Whether the user can be asked all of these for `call`.
    pub(super) fn admit_requests(
        &self,
        call: &RequestFromClient,
        requests: &InputRequests,
    ) -> Result<(), RpcError> {
        self.admit_questions(requests.len())?;
        let for_user = || requests.values().filter(|it| !self.answers_itself(it));
        let abilities = with_meta(call, |meta| Abilities::of(&meta.client_capabilities))?;
        abilities
            .with_context()
            .check(for_user(), &PROTOCOL_VERSION)?;
        for_user().try_for_each(|request| match request {
            InputRequest::CustomRequest(custom) => Err(internal(format!(
                "The server asked for input of an unknown kind: `{}`",
                excerpt(&custom.method, 40)
            ))),
            known => self.check_vendors_mode(known),
        })
    }

    /// To `Asking`.
    fn ask(
        &mut self,
        id: OurId,
        mut waiter: Waiter,
        requests: InputRequests,
        way: Way,
        now: Instant,
    ) {
        let Plan::Repeat(repeat) = &mut waiter.plan else {
            return;
        };
        repeat.played += 1;
        let (call, method) = (waiter.call, repeat.request.method().to_owned());
        let alarm = requests
            .is_empty()
            .then(|| self.stopwatch.at(now).checked_add(PAUSE))
            .flatten();
        waiter.clock.resume(self.stopwatch.at(now));
        waiter.clock.expect_nothing();
        let state = CallState::Asking(waiter, Box::new(Asking { alarm, way }));
        self.calls.insert(id, Call::new(method, state));
        for (key, request) in requests {
            match self.own_answer(&request) {
                Some(response) => self.keep_answer(id, key, response),
                None => _ = self.open_question(Some(call), request, Asker::Key(key), now),
            }
        }
        if alarm.is_none() && !self.questions.are_open_for(call) {
            self.retry_round(id, now);
        }
    }

    fn keep_answer(&mut self, id: OurId, key: String, response: InputResponse) {
        if let Some(Way::Retry(retry)) = self.calls.asking_mut(id).map(|it| &mut it.way) {
            retry.responses.insert(key, response);
        }
    }

    /// Takes the user's answer, if the call `id` is in a round.
    pub(super) fn answer_in_round(
        &mut self,
        id: OurId,
        key: String,
        response: InputResponse,
        now: Instant,
    ) {
        let Some(CallState::Asking(waiter, asking)) = self.calls.state(id) else {
            return;
        };
        let is_last = !self.questions.are_open_for(waiter.call);
        if let (Way::Visits(error), false) = (&asking.way, is_acceptance(&response)) {
            return self.fail(id, CallError::Server(error.clone()), now);
        }
        self.keep_answer(id, key, response);
        if is_last {
            self.retry_round(id, now);
        }
    }

    /// From `Asking` to `Sent`.
    pub(super) fn retry_round(&mut self, id: OurId, now: Instant) {
        let Some(CallState::Asking(waiter, asking)) = self.calls.remove(id).map(|it| it.state)
        else {
            return;
        };
        let Plan::Repeat(repeat) = &waiter.plan else {
            return;
        };
        let mut request = repeat.request.clone();
        let filled = match asking.way {
            Way::Retry(retry) => retry.put(&mut request),
            Way::Visits(_) => Ok(()),
        };
        match filled {
            Ok(()) => self.send_next(waiter, request, now),
            Err(error) => self.finish(waiter, Err(CallError::Refused(error)), now),
        }
    }
}

pub(super) fn required_in(reply: &Reply) -> Result<InputRequiredResult, CallError> {
    let response = reply
        .decoder()
        .decode::<McpResponse<InputRequiredResult>>(reply.as_json());
    let required = response
        .map_err(RpcError::from)
        .and_then(McpResponse::into_result);
    required.map_err(CallError::Unreadable)
}
