//! What follows a response, and how a call ends.

use super::call_state::{Call, CallState};
use super::lifetime::belonging_to;
use super::waiter::{Plan, Waiter};
use super::{CallError, ClientEvent, ClientSession, Reply};
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::bridge::indexes::set_of;
use crate::bridge::limits::{internal, timed_out};
use crate::bridge::requests::cancellation;
use crate::bridge::results::ResultKind;
use crate::bridge::{CallId, Instant, Transmit};
use crate::v2026_07_28::*;

impl ClientSession {
    /// Gives up a call or ends a subscription, and tells the server. It will have no response.
    ///
    /// Its task is cancelled too, and its questions are withdrawn. If no call is left, so are
    /// those that came during a call and named none.
    pub fn cancel(&mut self, call: CallId) {
        if let Some(id) = self.calls.awaited_by(call) {
            self.give_up(id, &internal("The client cancelled the request"));
            self.withdraw_likely_orphans();
        }
    }

    /// The server has no more to say on the request `id`.
    pub(super) fn complete(&mut self, id: OurId, outcome: Result<Reply, CallError>, now: Instant) {
        if let Some(CallState::AwaitingInput(..)) = self.calls.state(id) {
            return self.calls.keep_outcome(id, outcome);
        }
        let Some(waiter) = self.calls.remove(id).and_then(|it| it.state.into_waiter()) else {
            return;
        };
        match (outcome, &waiter.plan) {
            (Ok(page), Plan::Pages(_) | Plan::ToolSurvey(_)) => self.read_page(waiter, &page, now),
            (Ok(reply), Plan::Repeat(_))
                if self.state.modern().is_some()
                    && ResultKind::of(reply.as_json()) == ResultKind::InputRequired =>
            {
                self.read_round(id, waiter, reply, now);
            }
            (outcome, _) => self.finish(waiter, outcome, now),
        }
    }

    /// Ends a call that has left the table.
    pub(super) fn finish(
        &mut self,
        waiter: Waiter,
        outcome: Result<Reply, CallError>,
        now: Instant,
    ) {
        let Some(call) = waiter.users_call() else {
            return self.tools_surveyed(outcome.is_ok(), now);
        };
        self.withdraw_questions_of(call);
        if let (Some(ticket), Ok(reply)) = (waiter.ticket, &outcome) {
            self.cache.store(*ticket, reply, now);
        }
        self.tell(call, outcome);
    }

    /// Ends a call that is in the table, before the server has.
    pub(super) fn fail(&mut self, id: OurId, error: CallError, now: Instant) {
        let reason = match &error {
            CallError::TimedOut(_) => internal("The request timed out"),
            other => other.clone().into(),
        };
        if let Some(waiter) = self.give_up(id, &reason) {
            self.finish(waiter, Err(error), now);
        }
    }

    /// The call's timer has run out.
    pub(super) fn call_is_due(&mut self, id: OurId, now: Instant) {
        let Some(waiter) = self.calls.waiter(id) else {
            let reason = timed_out("answer from the client", self.limits.input_timeout);
            self.give_up(id, &reason);
            return;
        };
        let is_late = (waiter.clock.deadline()).is_some_and(|it| it <= self.stopwatch.at(now));
        match self.calls.state(id) {
            Some(CallState::Asking(..)) if !is_late => self.retry_round(id, now),
            Some(CallState::Following(..)) if !is_late => self.ask_about_task(id, now),
            _ => self.fail(id, CallError::TimedOut(waiter.clock.limit()), now),
        }
    }

    /// Takes a call out of the table, and its request away from the server.
    pub(super) fn give_up(&mut self, id: OurId, reason: &RpcError) -> Option<Waiter> {
        let call = self.calls.remove(id)?;
        if let Some(awaiting) = call.awaiting() {
            self.withdraw_questions_of(awaiting);
        }
        self.withdraw(id, call, reason)
    }

    /// Tells the server of all that `call` leaves open.
    pub(super) fn withdraw(&mut self, id: OurId, call: Call, reason: &RpcError) -> Option<Waiter> {
        self.cancel_task_of(id, &call);
        if call.state.is_running() && !self.asks_for_task(&call) {
            self.send_cancellation(id, reason);
        }
        if let Some(listener) = call.state.listener() {
            self.stop_watching(id, &listener.wanted);
        }
        let CallState::AwaitingInput(_, round) = call.state else {
            return call.state.into_waiter();
        };
        for origin in round.questions.into_values().filter_map(|it| it.origin) {
            self.send_error(origin, reason.clone());
        }
        None
    }

    fn send_cancellation(&mut self, id: OurId, reason: &RpcError) {
        let message = ClientMessage::notification(cancellation(id.on_wire(), &reason.message));
        // Every legacy revision has it in this form. On HTTP it closes the stream, whatever it says.
        let dialect = self.state.modern().unwrap_or(Dialect::MODERN);
        let line = dialect
            .down(&message)
            .map(|it| it.value)
            .unwrap_or_else(|_| {
                self.note_losses(message.method().unwrap_or_default(), vec![String::new()]);
                message.to_string()
            });
        let mut cancelled = Transmit::new(MessageKind::Notification, line);
        cancelled.ends_stream = true;
        self.outbox.push(belonging_to(cancelled, id));
    }

    /// Ends every call with `error`, and sends nothing.
    pub(super) fn fail_all(&mut self, error: &CallError) {
        let calls = set_of(self.calls.take_all().flat_map(|(_, it)| it.awaiting()));
        if let Some(&call) = calls.first() {
            let outcome = Err(error.clone());
            self.events
                .push_for(calls, ClientEvent::Response { call, outcome });
        }
    }

    pub(super) fn tell(&mut self, call: CallId, outcome: Result<Reply, CallError>) {
        self.events.push(ClientEvent::Response { call, outcome });
    }
}
