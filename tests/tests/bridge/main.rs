//! The bridge's two sessions and HTTP's admission rules, against peers written as plain JSON.

mod bounds;
mod broken;
mod client;
mod extensions;
mod heap;
mod host;
mod http;
#[cfg(feature = "oracle")]
mod judge;
mod lines;
#[cfg(feature = "oracle")]
mod pairs;
mod server;
mod simulation;
mod streamable;
mod support;

#[cfg(feature = "oracle")]
#[allow(dead_code)]
#[path = "../../../generated/examples/relay/sessions.rs"]
mod relay;
