//! | command | the handler |
//! |---|---|
//! | `>` and a result; `!` and an error | answers the oldest call |
//! | `~` and a notification | sends it for the newest call |
//! | `*` and a notification | broadcasts it |
//! | `+` | acknowledges every subscription |

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use mcp_wire::bridge::{CallId, ServerEvent, ServerSession, StreamId};
use mcp_wire::v2026_07_28::*;

use super::{LIMITS, Side, read};
use crate::{assert_one_line, encode};

const CAPABILITIES: &str =
    r#"{"logging":{},"resources":{"subscribe":true},"tools":{"listChanged":true}}"#;

pub struct Server {
    session: ServerSession,
    calls: VecDeque<CallId>,
    /// Those that are owed a last message or a `StreamEnded`.
    streams: BTreeSet<StreamId>,
}

impl Server {
    fn new(session: ServerSession) -> Self {
        Self {
            session: session.with_limits(LIMITS),
            calls: VecDeque::new(),
            streams: BTreeSet::new(),
        }
    }

    pub fn answering() -> Self {
        let capabilities = ServerCapabilities::from_json(CAPABILITIES).unwrap();
        Self::new(ServerSession::new(
            Implementation::new("s", "1"),
            capabilities,
        ))
    }

    pub fn relaying() -> Self {
        Self::new(ServerSession::relaying())
    }

    fn command(&mut self, command: u8, json: &[u8], now: Instant) -> Option<()> {
        let notification = || read::<NotificationFromServer>(json);
        match command {
            b'>' => {
                let result = read::<JsonValue>(json)?;
                self.session
                    .respond(self.calls.pop_front()?, Ok(result), now);
            }
            b'!' => {
                let error = read::<RpcError>(json)?;
                self.session.fail(self.calls.pop_front()?, error);
            }
            b'~' => match notification()? {
                // It ends a subscription and no other call, so the error ends those.
                last @ NotificationFromServer::CancelledNotification(_) => {
                    let call = self.calls.pop_back()?;
                    self.session.notify(call, last);
                    self.session.fail(call, RpcError::internal_error());
                }
                other => _ = self.session.notify(*self.calls.back()?, other),
            },
            b'*' => _ = self.session.broadcast(notification()?),
            _ => self
                .calls
                .iter()
                .for_each(|&it| self.session.acknowledge(it)),
        }
        Some(())
    }
}

impl Side for Server {
    fn play(&mut self, line: &[u8], now: Instant) {
        match line {
            [command @ (b'>' | b'!' | b'~' | b'*' | b'+'), json @ ..] => {
                self.command(*command, json, now);
            }
            line => self.streams.extend(self.session.handle_input(line, now)),
        }
    }

    fn handle_timeout(&mut self, now: Instant) {
        self.session.handle_timeout(now);
    }

    fn observe(&mut self) {
        self.session.check_invariants().unwrap();
        while let Some(event) = self.session.poll_event() {
            match event {
                ServerEvent::Request { call, request } => {
                    RequestFromClient::from_json(&encode(&request)).unwrap();
                    self.calls.push_back(call);
                }
                ServerEvent::Cancelled { call } => self.calls.retain(|&it| it != call),
                ServerEvent::StreamEnded(stream) => assert!(self.streams.remove(&stream)),
                _ => {}
            }
        }
        while let Some(transmit) = self.session.poll_transmit() {
            assert_one_line(&transmit.line);
            let is_open = match (transmit.stream, transmit.ends_stream) {
                (Some(stream), true) => self.streams.remove(&stream),
                (Some(stream), false) => self.streams.contains(&stream),
                (None, ends_stream) => !ends_stream,
            };
            assert!(is_open, "{transmit:?}");
        }
    }

    fn finish(mut self) {
        while let Some(deadline) = self.session.poll_timeout() {
            self.session.handle_timeout(deadline);
            self.observe();
        }
        assert!(self.session.is_idle());
        assert_eq!(self.session.check_invariants(), Ok(self.calls.len()));
        assert!(self.streams.len() <= self.calls.len());
        self.session.handle_close();
        self.observe();
        assert_eq!(self.session.check_invariants(), Ok(0));
        assert!(self.calls.is_empty() && self.streams.is_empty());
    }
}
