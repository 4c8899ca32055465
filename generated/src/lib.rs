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
//! # Where to start
//!
//! Import one revision's module, as above. Each job then has one usual way:
//!
//! | to | use |
//! |---|---|
//! | **decode** a message | `line.parse::<ClientMessage>()`, or `ServerMessage`. For the response to your own request, [`McpRequest::parse_response`] |
//! | **encode** one | `message.to_string()`, which gives one line of JSON |
//! | **convert** a value to another revision | [`value.convert()`](ConvertTo::convert) |
//! | **serve** clients of every revision | `bridge::ServerSession`. Give it each line, and answer the requests that it hands you |
//! | **call** servers of every revision | `bridge::ClientSession` |
//! | do either **over HTTP** | `streamable::Endpoint` and `streamable::Client` |
//!
//! `ServerSession` and `ClientSession` are **the bridge**, behind the feature `bridge`. You write for
//! 2026-07-28, and they do the handshake, the conversions and the errors for whatever revision the peer
//! speaks. On tokio, start with the crate `mcp-wire-tokio`, which adds the I/O. Elsewhere, start with the bridge.
//!
//! The rest is for special needs:
//!
//! | to | use |
//! |---|---|
//! | answer bad input without a session | [`DecodeError::to_response`] |
//! | route a message without building its payload | [`Envelope`] |
//! | handle arguments and other free-form JSON | [`JsonObject`], [`JsonValue`] |
//! | check the letter of the schema, or find slips | [`Validate`] |
//! | change the size limit, or bound the heap | [`Decoder`] |
//! | convert lines, or to a revision that is known only at run time | `Converter` |
//!
//! # Features
//!
//! All are additive. The root re-exports the default revision, and stays with it. With any two
//! revisions, [`ConvertTo`] converts between them.
// `cargo xtask regen` writes from here.
//!
//! | feature | module | has the types of |
//! |---|---|---|
//! | `2026_07_28` (default) | `v2026_07_28` | the revision 2026-07-28 |
//! | `2025_11_25` | `v2025_11_25` | the revision 2025-11-25 |
//! | `2025_06_18` | `v2025_06_18` | the revision 2025-06-18 |
//! | `2025_03_26` | `v2025_03_26` | the revision 2025-03-26 |
//! | `2024_11_05` | `v2024_11_05` | the revision 2024-11-05 |
//! | `tasks` | `ext::tasks` | the extension `io.modelcontextprotocol/tasks` |
//! | `skills` | `ext::skills` | the extension `io.modelcontextprotocol/skills` |
//! | `apps` | `ext::apps` | the extension `io.modelcontextprotocol/ui` |
//!
// `cargo xtask regen` writes to here.
//! | feature | gives |
//! |---|---|
//! | `bridge` | the module `bridge`: sessions that let 2026-07-28 code talk to a peer of any revision. It turns on every revision |
//! | `streamable` | the module `streamable`: all of Streamable HTTP, as an endpoint and a client on the bridge |
//! | `http` | the module `http`: only the mirrored headers and the statuses of Streamable HTTP, for a transport of your own |
//! | `schemars` | a tool's schemas, a prompt's arguments and a form from Rust types, and `JsonSchema` for ours |
//! | `validate_tools` | `ToolValidator`: a call's arguments and its result against the tool's schemas |
//! | `base64` | images, audio and blobs from bytes and back |
//! | `seal` | `StateKey`: request state that a client cannot forge |
//! | `verify_skills` | `Skill::verify`: a file's size, digest and front matter against its entry |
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
        feature = "streamable",
        feature = "tasks",
        feature = "validate_tools",
        feature = "verify_skills"
    )),
    allow(dead_code, unused_imports)
)]

// The revisions' modules, and the macros `with_several_revisions` and `with_batches`.
include!("revisions/modules.rs");

#[cfg(feature = "bridge")]
pub mod bridge;
mod convert;
#[cfg(feature = "http")]
pub mod http;
mod json;
mod message;
mod prelude;
mod protocol;
mod shape;
#[cfg(feature = "streamable")]
pub mod streamable;
mod syntax;
mod toolkit;

with_several_revisions! {
    pub use convert::{Change, ChangeKind, Conversion, Converter, Convertible, MessageFamily, family};
    #[cfg(feature = "2026_07_28")]
    pub use v2026_07_28::meta_legacy_session_helpers::LegacySession;
}
pub use prelude::*;
#[cfg(feature = "2026_07_28")]
#[doc(no_inline)]
pub use v2026_07_28::*;
