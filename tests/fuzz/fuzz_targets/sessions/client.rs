//! | command | the user |
//! |---|---|
//! | `?` and a request | sends it, with the session's `_meta` for `META` and the last request state for `STATE` |
//! | `#` and a notification | sends it |
//! | `-` | cancels the oldest call |
//! | `_` | abandons the last round |
//! | `*` | asks for all tools |
//! | `=` and an answer; `!` | answers the oldest question; refuses it |
//! | `/`; `@` | changes the roots; reopens the session |
//! | `:` and a line; `;` | gets it on the last request's stream; sees that stream end |

use std::collections::BTreeSet;
use std::time::Instant;

use mcp_wire::bridge::{CallId, ClientEvent, ClientSession, QuestionId, StreamId};
use mcp_wire::v2026_07_28::*;

use super::{LIMITS, Side, read};
use crate::{assert_one_line, encode};

const META: &str = r#"{"io.modelcontextprotocol/protocolVersion":"2026-07-28",
    "io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{},"url":{}},"roots":{},"sampling":{}}}"#;

pub struct Client {
    session: ClientSession,
    /// Those that are owed a response.
    calls: BTreeSet<CallId>,
    questions: BTreeSet<QuestionId>,
    request_state: String,
    stream: Option<StreamId>,
}

impl Client {
    pub fn new() -> Self {
        let meta = RequestMetaObject::from_json(META).unwrap();
        Self {
            session: ClientSession::new(meta).with_limits(LIMITS),
            calls: BTreeSet::new(),
            questions: BTreeSet::new(),
            request_state: String::new(),
            stream: None,
        }
    }

    pub fn host() -> Self {
        let plain = Self::new();
        let limits = LIMITS.with_hard_limit(LIMITS.response_timeout * 3);
        let session = plain.session.with_limits(limits).with_tasks_followed();
        let session = session.with_roots([]).with_cache(1000);
        Self { session, ..plain }
    }

    fn command(&mut self, command: u8, json: &[u8], now: Instant) -> Option<()> {
        match command {
            b'?' => {
                let json = str::from_utf8(json).ok()?.replace("META", META);
                let json = json.replace("STATE", &self.request_state);
                let request = RequestFromClient::from_json(&json).ok()?;
                self.calls.insert(self.session.request(request, now));
            }
            b'#' => self
                .session
                .notify(read::<CustomNotification>(json)?)
                .ok()?,
            b'-' => {
                // A call whose response is queued has ended already.
                self.observe();
                self.session.cancel(self.calls.pop_first()?);
            }
            b'*' => {
                let request =
                    ListToolsRequest::new(PaginatedRequestParams::new(self.session.meta()));
                self.calls.insert(self.session.list(request, now));
            }
            b'=' | b'!' => {
                // A question whose withdrawal is queued has ended already.
                self.observe();
                let question = *self.questions.first()?;
                match command {
                    b'=' => self
                        .session
                        .answer(question, read::<InputResponse>(json)?, now)
                        .ok()?,
                    _ => self
                        .session
                        .refuse(question, RpcError::internal_error(), now),
                }
                self.questions.remove(&question);
            }
            b'/' => self.session.set_roots([Root::new("file:///a")], now),
            b'@' => self.session.reopen(now),
            b'_' => self.session.abandon(&self.request_state),
            b':' => self.session.handle_stream_input(self.stream?, json, now),
            _ => self.session.handle_stream_end(self.stream?, now),
        }
        Some(())
    }
}

impl Side for Client {
    fn play(&mut self, line: &[u8], now: Instant) {
        match line {
            [
                command @ (b'?' | b'#' | b'-' | b'*' | b'=' | b'!' | b'/' | b'@' | b'_' | b':'
                | b';'),
                json @ ..,
            ] => {
                self.command(*command, json, now);
            }
            line => self.session.handle_input(line, now),
        }
    }

    fn handle_timeout(&mut self, now: Instant) {
        self.session.handle_timeout(now);
    }

    fn observe(&mut self) {
        self.session.check_invariants().unwrap();
        while let Some(event) = self.session.poll_event() {
            match event {
                ClientEvent::Response { call, outcome } => {
                    assert!(self.calls.remove(&call), "a second response");
                    let result = outcome.map(|it| JsonValue::from_json(&encode(&it)).unwrap());
                    let state = result.ok().and_then(|it| it.get("requestState"));
                    if let Some(state) = state.as_ref().and_then(JsonValue::as_str) {
                        self.request_state = state.into();
                    }
                }
                ClientEvent::Notification { call, notification } => {
                    assert!(call.is_none_or(|it| self.calls.contains(&it)));
                    encode(&notification);
                }
                ClientEvent::Question { question, .. } => assert!(self.questions.insert(question)),
                ClientEvent::Withdrawn { question, .. } => {
                    assert!(self.questions.remove(&question))
                }
                _ => {}
            }
        }
        while let Some(transmit) = self.session.poll_transmit() {
            assert_one_line(&transmit.line);
            if transmit.kind == MessageKind::Request {
                self.stream = transmit.stream;
            }
        }
    }

    fn finish(mut self) {
        while let Some(deadline) = self.session.poll_timeout() {
            self.session.handle_timeout(deadline);
            self.observe();
        }
        assert!(self.session.is_idle() && self.calls.len() <= LIMITS.max_subscriptions);
        self.session.handle_close();
        self.observe();
        assert_eq!(self.session.check_invariants(), Ok(0));
        assert!(self.calls.is_empty() && self.questions.is_empty());
    }
}
