//! Streamable HTTP: each side against a peer written as plain HTTP, and then the two together.

mod client;
mod endpoint;
mod simulation;
