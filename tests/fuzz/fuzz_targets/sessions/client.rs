//! | command | the user |
//! |---|---|
//! | `?` and a request | sends it, with the session's `_meta` for `META` and the last request state for `STATE` |
//! | `#` and a notification | sends it |
//! | `-` | cancels the oldest call |
//! | `_` | abandons the last round |
//! | `:` and a line; `;` | gets it on the last request's stream; sees that stream end |

use std::collections::BTreeSet;
use std::time::Instant;

use mcp_wire::bridge::{CallId, ClientEvent, ClientSession, StreamId};
use mcp_wire::v2026_07_28::*;

use super::{LIMITS, Side, read};
use crate::{assert_one_line, encode};

const META: &str = r#"{"io.modelcontextprotocol/protocolVersion":"2026-07-28",
    "io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{},"url":{}},"roots":{},"sampling":{}}}"#;

pub struct Client {
    session: ClientSession,
    /// Those that are owed a response.
    calls: BTreeSet<CallId>,
    request_state: String,
    stream: Option<StreamId>,
}

impl Client {
    pub fn new() -> Self {
        let meta = RequestMetaObject::from_json(META).unwrap();
        Self {
            session: ClientSession::new(meta).with_limits(LIMITS),
            calls: BTreeSet::new(),
            request_state: String::new(),
            stream: None,
        }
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
                command @ (b'?' | b'#' | b'-' | b'_' | b':' | b';'),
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
        assert!(self.calls.is_empty());
    }
}
