//! Streamable HTTP for both eras, without I/O: an [`Endpoint`] for a server, and a [`Client`].
//!
//! Each stands on the [`bridge`](crate::bridge), and takes and gives the types of the `http` and `bytes`
//! crates. You move those to and from your HTTP library. The manual is `docs/http.md` in the repository.
//!
//! Here the two talk to each other, as far as whole responses go:
//!
//! ```
//! use std::time::Instant;
//! use mcp_wire::bridge::{ClientEvent, ClientSession, ServerEvent, ServerSession};
//! use mcp_wire::streamable::{Action, Caller, Client, Endpoint, ResponsePart};
//! use mcp_wire::v2026_07_28::*;
//!
//! # let random = [7; 32];
//! let (identity, now) = (Implementation::from_name_and_version("demo", "1.0"), Instant::now());
//! let mut endpoint = Endpoint::new(ServerSession::new(identity.clone(), ServerCapabilities::new()), &random);
//! let session = ClientSession::new(RequestMetaObject::for_client(identity));
//! let mut client = Client::new(session, "http://localhost/mcp")?;
//!
//! let params = CallToolRequestParams::new(client.session().meta(), "greet");
//! client.session_mut().request(CallToolRequest::new(params), now);
//! while let Some(action) = client.poll_transmit(now) {
//!     let Action::Send(sent, request) = action else { continue };
//!     let (head, body) = request.into_parts();
//!     let mut incoming = endpoint.read_head(head);
//!     incoming.push(&body);
//!     let received = endpoint.handle_request(incoming, Caller::anonymous(), now);
//!     while let Some((event, _caller)) = endpoint.poll_event() {
//!         if let ServerEvent::Request { call, .. } = event {
//!             endpoint.respond(call, Ok(CallToolResult::text("Hello")), now);
//!         }
//!     }
//!     let Some(ResponsePart::Whole(response)) = endpoint.poll_response(received) else { panic!() };
//!     client.handle_head(sent, response.status(), response.headers(), now);
//!     client.handle_chunk(sent, response.body(), now);
//!     client.handle_end(sent, now);
//! }
//! let Some(ClientEvent::Response { outcome, .. }) = client.poll_event() else { panic!() };
//! let result = CallToolResult::try_from(outcome?.parse::<CallToolRequest>()?)?;
//! assert_eq!(result.as_text(), Some("Hello"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
// It stands on the bridge's sessions.

mod client;
mod endpoint;
mod headers;
mod origin;

pub use crate::http::challenge::Challenge;
pub use client::{Action, Client, Failure, InvalidUrl};
pub use endpoint::{Caller, Endpoint, EndpointLimits, Incoming, ResponsePart};

/// One HTTP request with its response, at an [`Endpoint`] or a [`Client`]. Neither gives the same id twice.
/// It takes the place of a session's [`StreamId`](crate::bridge::StreamId).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExchangeId(u64);

crate::bridge::ids::numbered!(ExchangeId);

impl ExchangeId {
    const BEFORE_FIRST: Self = Self(0);

    fn advance(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}
