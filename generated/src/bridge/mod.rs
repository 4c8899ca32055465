//! Write for 2026-07-28, and talk to every client and every server.
//!
//! A [`ServerSession`] stands before a server's handler and a [`ClientSession`] behind a client.
//! Towards you each speaks 2026-07-28 in this crate's types, and towards its peer whatever revision
//! that speaks, as text. Back to back they are a gateway.
//!
//! Neither does I/O, reads a clock or draws a random number. After each `handle_*` method or
//! command, drain `poll_event` and then `poll_transmit`, and call `handle_timeout` at the time that
//! `poll_timeout` gives.
//!
//! ```
//! use std::time::Instant;
//! use mcp_wire::bridge::{ServerEvent, ServerSession};
//! use mcp_wire::v2026_07_28::*;
//!
//! let capabilities = ServerCapabilities::new().with_tools(ListChangedCapability::new());
//! let identity = Implementation::from_name_and_version("demo", "1.0");
//! let mut session = ServerSession::new(identity, capabilities);
//!
//! session.handle_input(br#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{
//!     "protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"old","version":"1"}}}"#,
//!     Instant::now());
//! session.handle_input(br#"{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#, Instant::now());
//! while let Some(event) = session.poll_event() {
//!     if let ServerEvent::Request { call, .. } = event {
//!         session.respond(call, Ok(ListToolsResult::new([])), Instant::now());
//!     }
//! }
//! let lines: Vec<_> = std::iter::from_fn(|| session.poll_transmit()).collect();
//! assert_eq!(lines[1].line, r#"{"jsonrpc":"2.0","id":2,"result":{"tools":[]}}"#);
//! ```
//!
//! | you see | a legacy peer sees |
//! |---|---|
//! | `server/discover`; version, capabilities and identity in `_meta` | `initialize` and `notifications/initialized` |
//! | nothing | `ping`, answered |
//! | a log level in `_meta` | `logging/setLevel` |
//! | `subscriptions/listen`, its acknowledgement, and tagged notifications | `resources/subscribe` and `unsubscribe`; list changes unasked |
//! | an `InputRequiredResult`, then the retry | the server's own requests while the first call waits |
//! | -32602 for a missing resource | -32002 |
//! | one message at a time | a 2025-03-26 batch and its reply |
//! | progress, cancellation, custom methods | the same, under the right id also after a retry |
//!
//! For a host, a [`ClientSession`] also plays the rounds, answers for the roots, follows tasks and
//! pages, keeps a cache and outlives its server.
//!
//! One session serves one user. The two forms of tasks are not converted into each other.
// It uses the revisions and every floor below them, and no extension's types.

mod abilities;
mod client;
mod dialect;
pub(crate) mod events;
mod fingerprint;
pub(crate) mod ids;
pub(crate) mod inbound;
pub(crate) mod indexes;
mod interests;
pub(crate) mod limits;
mod lines;
mod outbox;
mod requests;
mod results;
mod server;
mod tags;
mod tasks;
pub(crate) mod time;

pub use client::{CallError, ClientEvent, ClientSession, Reply};
pub use ids::{CallId, QuestionId, StreamId};
pub use limits::Limits;
pub use lines::LineBuffer;
pub use outbox::Transmit;
pub use server::{ServerEvent, ServerSession};
pub use time::Instant;

#[cfg(feature = "streamable")]
pub(crate) use client::GoesOn;
pub(crate) use server::{Carrier, shutting_down};

#[cfg(feature = "_invariants")]
pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(otherwise)
}
