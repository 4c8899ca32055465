//! The orderly end: no new work, a grace for what is in flight, and then an error for each.

use super::ServerSession;
use super::calls::CallState;
use crate::bridge::limits::internal;
use crate::bridge::results::ResultLine;
use crate::bridge::{CallId, Instant};
use crate::json::JsonObject;
use crate::message::RpcError;

/// The time that the calls in flight still have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grace {
    pub deadline: Option<Instant>,
    pub can_answer: bool,
}

pub(crate) fn shutting_down() -> RpcError {
    internal("The server is shutting down")
}

pub(super) fn cannot_answer() -> RpcError {
    internal("The server must ask for input, and the client has closed its stream")
}

impl ServerSession {
    /// Begins the server's end. Each new request gets -32603, and each open subscription its result.
    ///
    /// The calls in flight go on for [`shutdown_grace`](crate::bridge::Limits::shutdown_grace), and
    /// then get -32603, also one that waits for a legacy client's form. Keep driving the session
    /// until it [is idle](Self::is_idle). A second call does not prolong the grace.
    pub fn shut_down(&mut self, now: Instant) {
        let deadline = now.checked_add(self.limits.shutdown_grace);
        self.grace.get_or_insert(Grace {
            deadline,
            can_answer: true,
        });
        let calls = self.calls.after(None);
        let open = calls.filter(|(_, call)| matches!(call.state, CallState::Listening(_)));
        for call in Vec::from_iter(open.map(|(call, _)| call)) {
            self.dismiss(call);
        }
        self.end_grace_if_over(now);
    }

    /// The client has closed its stream, and may still read. This is [`Self::shut_down`], but a call
    /// that needs a legacy client's answer fails at once.
    pub fn handle_input_end(&mut self, now: Instant) {
        self.shut_down(now);
        self.grace.iter_mut().for_each(|it| it.can_answer = false);
        let calls = self.calls.after(None);
        let waiting = calls.filter(|(_, call)| matches!(call.state, CallState::AwaitingInput(..)));
        for call in Vec::from_iter(waiting.map(|(call, _)| call)) {
            self.end_with_error(call, cannot_answer());
        }
    }

    pub(super) fn grace_deadline(&self) -> Option<Instant> {
        self.grace?.deadline.filter(|_| !self.is_idle())
    }

    pub(super) fn end_grace_if_over(&mut self, now: Instant) {
        if self.grace_deadline().is_some_and(|it| it <= now) {
            for call in Vec::from_iter(self.calls.after(None).map(|(call, _)| call)) {
                self.end_with_error(call, shutting_down());
            }
        }
    }

    /// Ends an open subscription as its handler would, with an empty result.
    pub(super) fn dismiss(&mut self, id: CallId) {
        let Some(call) = self.withdraw(id, None) else {
            return;
        };
        let origin = call.origin.as_ref();
        match origin.map(|it| ResultLine::write(&it.id, &JsonObject::new())) {
            Some(Ok(result)) => self.close_subscription(call, result),
            _ => self.fail_call(call, shutting_down()),
        }
    }
}
