//! Runs the crate's examples as programs, and checks what they put on the wire.

mod bridge;
mod client;
mod gateway;
mod hello;
mod server;
mod support;
