//! How a call begins, and how it ends when the handler does not end it.

use super::calls::{Call, CallState};
use super::{Carrier, ServerEvent, ServerSession};
use crate::bridge::dialect::Dialect;
use crate::bridge::limits::id_in_flight;
use crate::bridge::outbox::Origin;
use crate::bridge::time::earlier;
use crate::bridge::{CallId, Instant, StreamId};
use crate::v2026_07_28::{RequestFromClient, RequestId, RpcError};

impl ServerSession {
    /// The JSON-RPC id of the request that waits for `call`, for traces.
    ///
    /// A legacy client's retries have the id of its one request, and its subscriptions have none.
    pub fn request_id(&self, call: CallId) -> Option<&RequestId> {
        Some(&self.calls.get(call)?.origin.as_ref()?.id)
    }

    /// Whether you can still do anything for `call`. Your own command can end it without an event, as
    /// a [grant](Self::grant) that is refused does.
    pub fn is_open(&self, call: CallId) -> bool {
        (self.calls.get(call)).is_some_and(|it| !matches!(it.state, CallState::AwaitingInput(..)))
    }

    /// Gives the handler its time anew, as far as the hard limit allows.
    pub(super) fn extend(&mut self, id: CallId, now: Instant) {
        if let Some(work) = self
            .calls
            .work_mut(id)
            .filter(|_| self.limits.hard_limit.is_some())
        {
            let deadline = earlier(
                now.checked_add(self.limits.response_timeout),
                work.hard_deadline,
            );
            self.calls.set_deadline(id, deadline);
        }
    }

    /// Whether there is room for one more request, and its id is free.
    #[inline]
    pub(super) fn admit(&self, origin: &Origin, dialect: Dialect) -> Result<(), RpcError> {
        let is_taken = match self.carrier {
            Carrier::Line => self.calls.with_id(&origin.id).next().is_some(),
            _ => self.calls.awaited_by(origin).is_some(),
        };
        if is_taken {
            return Err(id_in_flight());
        }
        // A request that was cancelled at once still takes its room among the events.
        let in_flight = self.calls.in_flight().max(self.unread_requests);
        self.limits.admit_request(in_flight)?;
        match self.state.profile().filter(|_| dialect.is_legacy()) {
            Some(profile) => profile.admit_copy(in_flight, self.received_bytes),
            None => Ok(()),
        }
    }

    /// Hands `request` to the handler.
    #[inline]
    pub(super) fn start(
        &mut self,
        mut entry: Box<Call>,
        request: Box<RequestFromClient>,
        now: Instant,
    ) -> CallId {
        let call = self.ids.call();
        entry.deadline = now.checked_add(self.limits.response_timeout);
        if let (CallState::Working(work), Some(limit)) = (&mut entry.state, self.limits.hard_limit)
        {
            work.hard_deadline = now.checked_add(limit);
            entry.deadline = earlier(entry.deadline, work.hard_deadline);
        }
        self.calls.insert(call, entry);
        self.unread_requests += 1;
        self.events.push(ServerEvent::Request {
            call,
            request: *request,
        });
        call
    }

    /// Takes a call out of the table, and tells whoever works on it: the handler, or the client
    /// that was asked for input. The requests that wait for it are still owed their end.
    pub(super) fn withdraw(&mut self, id: CallId, error: Option<&RpcError>) -> Option<Box<Call>> {
        let mut call = self.calls.remove(id)?;
        match &mut call.state {
            CallState::AwaitingInput(_, round) => self.abandon(round, call.origin.as_ref(), error),
            _ => self.events.push(ServerEvent::Cancelled { call: id }),
        }
        Some(call)
    }

    pub(super) fn end_with_error(&mut self, id: CallId, error: RpcError) {
        if let Some(call) = self.withdraw(id, Some(&error)) {
            self.fail_call(call, error);
        }
    }

    pub(super) fn end_without_response(&mut self, id: CallId) {
        if let Some(mut call) = self.withdraw(id, None) {
            for origin in call.take_origins() {
                self.leave_unanswered(origin.stream);
            }
            self.note_unserved(&call);
        }
    }

    /// The client no longer waits for its request `id`. An id that several have names none.
    pub(super) fn cancel(&mut self, id: &RequestId) {
        let mut named = self.calls.with_id(id);
        let (Some((origin, call)), None) = (named.next(), named.next()) else {
            return;
        };
        let origin = origin.clone();
        drop(named);
        match self.calls.leave(call, &origin) {
            Some(origin) => self.leave_unanswered(origin.stream),
            None => self.end_without_response(call),
        }
    }

    pub(super) fn leave_unanswered(&mut self, stream: StreamId) {
        if self.outbox.release(stream) {
            self.outbox.end_stream(stream);
            self.events.push(ServerEvent::StreamEnded(stream));
        }
    }
}
