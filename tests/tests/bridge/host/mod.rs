//! What a `ClientSession` does for a host. Its server writes JSON with white space, as Python does.

mod cache;
mod legacy_tasks;
mod lists;
mod questions;
mod restarts;
mod roots;
mod server;
mod tasks;
mod time;

use std::ops::{Deref, DerefMut};

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

pub struct Host(Client);

impl Deref for Host {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.0
    }
}

impl DerefMut for Host {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.0
    }
}

pub fn task_capabilities() -> Value {
    let mut capabilities = server_capabilities();
    capabilities["tasks"] = json!({"cancel": {}, "requests": {"tools": {"call": {}}}});
    capabilities
}

impl Host {
    pub fn new(switch: impl FnOnce(ClientSession) -> ClientSession) -> Self {
        let Client { session, now } = Client::new(Limits::new());
        let session = switch(session);
        Self(Client { session, now })
    }

    fn open(version: &str, switch: impl FnOnce(ClientSession) -> ClientSession) -> Self {
        let mut host = Self::new(switch);
        host.discover(version, server_capabilities());
        host
    }

    fn asking(version: &str) -> Self {
        Self::open(version, ClientSession::with_questions_as_events)
    }

    pub fn read(&mut self, message: Value) {
        let spaced = serde_json::to_string_pretty(&message).unwrap();
        self.read_line(format!(" {}", spaced.replace('\n', " ")));
    }

    pub fn tool_call(&self, name: &str) -> CallToolRequest {
        CallToolRequest::new(CallToolRequestParams::new(self.session.meta(), name))
    }

    pub fn send(&mut self, request: impl Into<RequestFromClient>) -> CallId {
        self.0.session.request(request, self.0.now)
    }

    /// Calls a tool with the session's `_meta`, and gives what the server gets too.
    #[track_caller]
    fn call(&mut self, name: &str) -> (CallId, Value) {
        (self.send(self.tool_call(name)), only(self.sent()))
    }

    fn list(&mut self) -> CallId {
        let request = ListToolsRequest::new(PaginatedRequestParams::new(self.session.meta()));
        self.0.session.list(request, self.0.now)
    }

    /// Answers the one message that was sent, which is a request of this method, and gives that.
    #[track_caller]
    fn serve(&mut self, method: &str, result: Value) -> Value {
        let request = only(self.sent());
        assert_eq!(request["method"], method);
        self.read(response(&request["id"], result));
        request
    }

    /// The events, which are all questions.
    #[track_caller]
    fn questions(&mut self) -> Vec<(QuestionId, Option<CallId>)> {
        let take = |event| match event {
            ClientEvent::Question { question, call, .. } => (question, call),
            other => panic!("{other:?}"),
        };
        self.events().into_iter().map(take).collect()
    }

    /// Takes the next event, which withdraws `expected`.
    #[track_caller]
    fn assert_withdrawn(&mut self, expected: QuestionId) {
        let event = self.session.poll_event();
        assert!(
            matches!(event, Some(ClientEvent::Withdrawn { question, .. }) if question == expected),
            "{event:?}"
        );
    }

    #[track_caller]
    pub fn answer(&mut self, question: QuestionId) {
        let answer = typed::<ElicitResult>(ada());
        self.0.session.answer(question, answer, self.0.now).unwrap();
    }

    #[track_caller]
    fn assert_quiet(&mut self) {
        assert_eq!((self.events(), self.sent()), (vec![], vec![]));
    }

    #[track_caller]
    fn assert_empty(&mut self) {
        self.assert_quiet();
        assert_eq!(
            (self.session.check_invariants(), self.session.poll_timeout()),
            (Ok(0), None)
        );
    }

    pub fn reopen(&mut self) {
        self.0.session.reopen(self.0.now);
        self.session.check_invariants().unwrap();
    }
}

pub fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}
