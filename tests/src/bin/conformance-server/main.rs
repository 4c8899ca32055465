//! A Streamable HTTP server with the fixtures that the official conformance suite expects.
//!
//! `conformance-server 127.0.0.1:PORT` serves `/mcp` and prints its URL. Port 0 takes a free one.
//! Processes with the same `MCP_WIRE_KEY`, of 64 hex digits, are replicas. SIGTERM shuts it down.
//!
//! The handlers know only 2026-07-28. The bridge puts them in front of older clients.

mod changes;
mod forms;
mod handlers;
mod input_tools;
mod media;
mod prompts;
mod resources;
mod skills;
mod task_tools;
mod tasks;
mod tools;

use std::error::Error;
use std::net::SocketAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use mcp_wire::StateKey;
use mcp_wire_tokio::{HttpOptions, Server};
use tokio::net::TcpListener;

const PATH: &str = "/mcp";

/// For the last responses, which a client may never read.
const DRAIN_TIME: Duration = Duration::from_secs(1);

/// What outlives a request.
struct Shared {
    changes: changes::Changes,
    state_key: StateKey,
    tasks: tasks::Tasks,
}

/// Every update under these locks is one step, so a poisoned one still holds good data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn state_key() -> Result<StateKey, Box<dyn Error>> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    if let Some(digits) = std::env::var_os("MCP_WIRE_KEY") {
        hex::decode_to_slice(digits.as_encoded_bytes().trim_ascii(), &mut secret)
            .or(Err("MCP_WIRE_KEY must be 64 hex digits"))?;
    }
    Ok(StateKey::new(&secret))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args_os()
        .nth(1)
        .and_then(|text| text.to_str()?.parse::<SocketAddr>().ok())
        .filter(|address| address.ip().is_loopback())
        .ok_or("usage: conformance-server 127.0.0.1:PORT (loopback only)")?;
    let state_key = state_key()?;
    let options = HttpOptions::new().with_sealed_sessions(state_key.clone());
    let shared = Shared {
        changes: changes::Changes::default(),
        state_key,
        tasks: tasks::Tasks::default(),
    };
    let builder = Server::builder("mcp-wire-conformance-server", "1.0.0")
        .with_state(shared)
        .with_capabilities(handlers::capabilities())
        .with_handler(handlers::handle)
        .with_subscriptions(handlers::grant);
    let server = tools::add(builder)?.build()?;
    let router = Router::new().route_service(PATH, server.http_service(options)?);

    // Before the server says that it is up, so that no signal comes too early.
    #[cfg(unix)]
    let mut termination =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut termination = tokio::signal::windows::ctrl_c()?;
    let listener = TcpListener::bind(address).await?;
    println!("http://{}{PATH}", listener.local_addr()?);
    let (drain, draining) = tokio::sync::oneshot::channel::<()>();
    let serving =
        axum::serve(listener, router).with_graceful_shutdown(async { _ = draining.await });
    let serving = tokio::spawn(serving.into_future());

    termination.recv().await;
    server.shut_down().await;
    drop(drain);
    tokio::time::timeout(DRAIN_TIME, serving).await.ok();
    Ok(())
}
