//! [Model Context Protocol](https://modelcontextprotocol.io) (MCP) servers and clients on tokio.
//!
//! You write for 2026-07-28, in the types of [`mcp_wire::v2026_07_28`], and work with a peer of any
//! revision. [`mcp_wire`] holds the rules of the protocol. This crate moves the bytes, keeps the time
//! and runs your handlers.
//!
//! Depend on `mcp-wire` and `tokio` too, and for a server's tools on `serde` and `schemars` 1.
//!
//! ```
//! use mcp_wire::v2026_07_28::*;
//! use mcp_wire_tokio::{Client, Server};
//!
//! /// Greets someone by name.
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Greet {
//!     name: String,
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let greet = async |Greet { name }, _| format!("Hello, {name}!");
//! let server = Server::builder("hello", "1.0").with_tool("greet", greet).build()?;
//!
//! let old = [ProtocolVersion::V2024_11_05];
//! let client = Client::builder("test", "1.0").with_versions(&old).connect_in_memory(&server).await?;
//! let result = client.call_tool("greet", [("name", "Ada")]).await?;
//! assert_eq!(result.as_text(), Some("Hello, Ada!"));
//! # Ok(()) }
//! ```
//!
//! Start at [`Server`] or [`Client`]. The manuals are `docs/tokio-server.md` and `docs/tokio-client.md`
//! in the repository.
//!
//! # Features
//!
//! With no feature, either side can run on a pair of streams.
//!
//! | feature | gives |
//! |---|---|
//! | `stdio` (default) | `Server::serve_stdio` |
//! | `http-server` | `Server::http_service`, a `tower` service |
//! | `child` | `ClientBuilder::connect_child`, for a server that you start |
//! | `http-client` | `ClientBuilder::connect_url`, on `reqwest` with rustls |
//! | `validate_tools` | `with_validation` on both builders: arguments and results against the tools' schemas |

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unwrap_used
)]

mod client;
mod limits;
mod lines;
mod runtime;
mod server;
mod versions;

#[doc(no_inline)]
pub use mcp_wire::bridge::{CallError, Limits};
#[cfg(feature = "http-client")]
#[doc(no_inline)]
pub use mcp_wire::streamable::Challenge;
#[cfg(feature = "http-server")]
#[doc(no_inline)]
pub use mcp_wire::streamable::EndpointLimits;

pub use client::{
    Call, Client, ClientBuilder, ConnectError, NotificationError, Notifications, Subscription,
    TaskReport,
};
#[cfg(feature = "http-server")]
pub use server::{CallerName, HttpBody, HttpOptions, HttpService};
pub use server::{
    Context, IntoTool, Json, RegistrationError, Server, ServerBuilder, ToolContext, ToolError,
    ToolOutput,
};
