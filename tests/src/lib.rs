//! What the tests and their binaries share. It also runs the code in the README and the docs as doctests.

pub mod lab;
pub mod typed_tools;

use mcp_wire::{Era, ProtocolVersion};

/// What a server that speaks every revision lists as supported.
pub fn modern_versions() -> Vec<&'static str> {
    let modern = (ProtocolVersion::KNOWN.iter()).filter(|it| it.era() == Some(Era::Modern));
    modern.map(ProtocolVersion::as_str).collect()
}

#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../../README.md")]
    struct Readme;

    #[doc = include_str!("../../docs/tokio-server.md")]
    struct TokioServer;

    #[doc = include_str!("../../docs/tokio-client.md")]
    struct TokioClient;

    #[doc = include_str!("../../docs/guide.md")]
    struct Guide;

    #[doc = include_str!("../../docs/extensions.md")]
    struct Extensions;

    #[doc = include_str!("../../docs/bridge.md")]
    struct Bridge;

    #[doc = include_str!("../../docs/host.md")]
    struct Host;

    #[doc = include_str!("../../docs/http.md")]
    struct Http;

    #[doc = include_str!("../../docs/decoding.md")]
    struct Decoding;

    #[doc = include_str!("../../docs/revisions.md")]
    struct Revisions;

    #[doc = include_str!("../../docs/schemas.md")]
    struct Schemas;

    #[doc = include_str!("../../docs/arguments.md")]
    struct Arguments;

    #[doc = include_str!("../../docs/request-state.md")]
    struct RequestState;

    #[doc = include_str!("../../docs/from-rmcp.md")]
    struct FromRmcp;

    #[doc = include_str!("../../docs/from-rust-mcp-schema.md")]
    struct FromRustMcpSchema;
}
