//! What an HTTP endpoint needs of the many sessions that it hosts.

use super::{Limits, ServerSession};
use crate::bridge::ids::Counter;
use crate::bridge::outbox::Origin;
use crate::bridge::{CallId, Instant, StreamId};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

/// What takes a session's messages to its client.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Carrier {
    /// It may be one line for all, on which only the id tells whose response is whose.
    Line,
    /// A stream for each request, and one for all else.
    Streams,
    /// Only the response to one POST.
    Post,
}

impl Carrier {
    /// Takes back what a legacy client would be promised in vain.
    pub(super) fn narrow(self, declared: &mut ServerCapabilities) {
        if self != Self::Post {
            return;
        }
        declared.logging = None;
        for list in [&mut declared.tools, &mut declared.prompts]
            .into_iter()
            .flatten()
        {
            list.list_changed = None;
        }
        if let Some(resources) = &mut declared.resources {
            (resources.list_changed, resources.subscribe) = (None, None);
        }
    }
}

impl ServerSession {
    /// A new session with the settings of this one.
    pub(crate) fn spawn(&self, carrier: Carrier) -> Self {
        Self {
            discovery: self.discovery.clone(),
            instructions: self.instructions.clone(),
            identity: self.identity.clone(),
            limits: self.limits,
            carrier,
            ..Self::speaking(self.versions.clone())
        }
    }

    pub(crate) fn versions(&self) -> &[ProtocolVersion] {
        &self.versions
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Sessions that take turns with one counter never give the same `CallId`.
    pub(crate) fn swap_call_ids(&mut self, ids: &mut Counter) {
        std::mem::swap(&mut self.ids, ids);
    }

    /// What [`Self::take_up`] needs.
    pub(crate) fn brief_hello(&self) -> Option<JsonObject> {
        self.state.profile()?.brief_hello()
    }

    /// Goes on where an `initialize` with the params `hello` was answered elsewhere. The response
    /// comes on a stream that nobody knows.
    ///
    /// A late answer to a question of that other session must not fit one of this, so its
    /// questions are numbered from `last_question`.
    pub(crate) fn take_up(&mut self, hello: JsonObject, last_question: u32, now: Instant) {
        self.question_ids = Counter::after(last_question.into());
        let request = JsonObject::new()
            .with("jsonrpc", "2.0")
            .with("id", 0)
            .with("method", old::InitializeRequest::METHOD)
            .with("params", hello);
        self.handle_input(request.to_string().as_bytes(), now);
    }

    pub(crate) fn stream_of(&self, call: CallId) -> Option<StreamId> {
        Some(self.calls.get(call)?.origin.as_ref()?.stream)
    }

    /// Fails the call that this request waits for.
    pub(crate) fn abort(&mut self, id: RequestId, stream: StreamId, error: RpcError) {
        if let Some(call) = self.calls.awaited_by(&Origin { id, stream }) {
            self.end_with_error(call, error);
        }
    }

    /// Like [`Self::handle_close`] for the handler, while each request that waits gets an error.
    pub(crate) fn abort_all(&mut self, error: impl Fn() -> RpcError) {
        for id in Vec::from_iter(self.calls.after(None).map(|(id, _)| id)) {
            if let Some(call) = self.withdraw(id, None) {
                self.fail_call(call, error());
            }
        }
    }

    /// Frees what only a busy session needs.
    pub(crate) fn shrink(&mut self) {
        self.calls.shrink();
        self.events.shrink();
        self.outbox.shrink();
    }
}
