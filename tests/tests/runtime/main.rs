//! `mcp-wire-tokio`: its server and its client, on each transport.

#[cfg(target_os = "linux")]
mod child;
mod client;
#[cfg(unix)]
mod examples;
mod heap;
mod server;
mod service;
mod streams;
mod subscriptions;
mod support;
mod url;
mod validation;
