//! Wire types for the [Model Context Protocol](https://modelcontextprotocol.io) (MCP), generated
//! from its official schemas. No I/O and no runtime.
//!
//! ```
//! # #[cfg(feature = "2026_07_28")] {
//! use mcp_wire::v2026_07_28::*;
//!
//! let meta = RequestMetaObject::for_client(Implementation::from_name_and_version("demo", "1.0"));
//! let params = CallToolRequestParams::new(meta, "greet").with_arguments([("name", "Ada")]);
//! let line = ClientMessage::request(1, CallToolRequest::new(params)).to_string();
//!
//! let ClientMessage::Request(message) = line.parse()? else { panic!() };
//! assert_eq!(message.request.method(), "tools/call");
//! let line = ServerMessage::response(message.id, CallToolResult::text("Hello, Ada")).to_string();
//!
//! let outcome = CallToolRequest::parse_response(&line)?.into_result()?;
//! assert_eq!(CallToolResult::try_from(outcome)?.as_text(), Some("Hello, Ada"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! All are additive.
//!
//! | feature | gives |
//! |---|---|
//! | `2026_07_28` (default) | the module `v2026_07_28`, which this root re-exports and stays with |
//! | `2025_11_25`, `2025_06_18`, `2025_03_26`, `2024_11_05` | a module each; with any two, [`ConvertTo`] between them |
//! | `tasks`, `skills`, `apps` | a module each under `ext`: the official extensions |
//! | `bridge` | the module `bridge`: sessions that let 2026-07-28 code talk to a peer of any revision; turns on all five |
//! | `http` | the module `http`: Streamable HTTP's mirrored headers and statuses |
//! | `schemars` | a tool's schemas, a prompt's arguments and a form from Rust types, and `JsonSchema` for ours |
//! | `base64` | images, audio and blobs from bytes and back |
//! | `seal` | `StateKey`: request state that a client cannot forge |
//!
//! # Where to start
//!
//! | to | use |
//! |---|---|
//! | read or write a whole message | a revision's `ClientMessage` and `ServerMessage` |
//! | read the answer to a request | [`McpRequest::parse_response`] |
//! | answer bad input | [`DecodeError::to_response`] |
//! | route without building the payload | [`Envelope`] |
//! | handle arguments and other free-form JSON | [`JsonObject`], [`JsonValue`] |
//! | check the letter of the schema, or find slips | [`Validate`] |
//! | change the size limit | [`Decoder`] |
//!
//! The types' descriptions come from the MCP schemas; see `NOTICE` for their licence.

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unwrap_used
)]
// Each feature needs a different part of the shared code. With these on, none is spare.
#![cfg_attr(
    not(all(
        feature = "apps",
        feature = "base64",
        feature = "bridge",
        feature = "http",
        feature = "schemars",
        feature = "seal",
        feature = "skills",
        feature = "tasks"
    )),
    allow(dead_code, unused_imports)
)]

// The revisions' modules, and the macro `with_several_revisions`.
include!("revision_modules.rs");

#[cfg(feature = "bridge")]
pub mod bridge;
mod convert;
#[cfg(feature = "http")]
pub mod http;
mod json;
mod message;
mod pinned;
mod prelude;
mod shape;
mod syntax;
mod toolkit;

with_several_revisions! {
    pub use convert::{Change, ChangeKind, Conversion, Converter, Convertible, MessageFamily, family};
}
#[allow(unused_imports)]
pub use pinned::*;
pub use prelude::*;
#[cfg(feature = "2026_07_28")]
#[doc(no_inline)]
pub use v2026_07_28::*;
