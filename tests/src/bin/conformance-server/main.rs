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
mod sockets;
mod task_tools;
mod tasks;
mod tools;

use std::error::Error;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use axum::Router;
use mcp_wire::StateKey;
use mcp_wire::bridge::ServerSession;
use mcp_wire::streamable::Endpoint;
use tokio::net::TcpListener;

const PATH: &str = "/mcp";

/// From the signal: the endpoint's grace, and time to write what it gave last.
const EXIT_LIMIT: Duration = Duration::from_secs(12);

/// What outlives a request.
struct Server {
    changes: changes::Changes,
    state_key: StateKey,
    sockets: sockets::Sockets,
    tasks: tasks::Tasks,
}

/// Every update under these locks is one step, so a poisoned one still holds good data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random() -> Result<[u8; 32], getrandom::Error> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map(|()| bytes)
}

fn state_key() -> Result<StateKey, Box<dyn Error>> {
    let mut secret = random()?;
    if let Some(digits) = std::env::var_os("MCP_WIRE_KEY") {
        hex::decode_to_slice(digits.as_encoded_bytes().trim_ascii(), &mut secret)
            .or(Err("MCP_WIRE_KEY must be 64 hex digits"))?;
    }
    Ok(StateKey::new(&secret))
}

/// Listens before the server says that it is up, so that no signal comes too early.
#[cfg(unix)]
fn shut_down_on_signal(server: Arc<Server>) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut termination = signal(SignalKind::terminate())?;
    tokio::spawn(async move {
        termination.recv().await;
        server.drive(|endpoint, now| endpoint.shut_down(now));
        tokio::time::sleep(EXIT_LIMIT).await;
        std::process::exit(0)
    });
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args_os()
        .nth(1)
        .and_then(|text| text.to_str()?.parse::<SocketAddr>().ok())
        .filter(|address| address.ip().is_loopback())
        .ok_or("usage: conformance-server 127.0.0.1:PORT (loopback only)")?;
    let state_key = state_key()?;
    let endpoint = Endpoint::new(
        ServerSession::from_discovery(handlers::discover()),
        &random()?,
    )
    .with_sealed_sessions(state_key.clone(), SystemTime::now(), Instant::now());
    let server = Arc::new(Server {
        changes: changes::Changes::default(),
        state_key,
        sockets: sockets::Sockets::new(endpoint),
        tasks: tasks::Tasks::default(),
    });
    server.drive(|endpoint, _| endpoint.set_tools(&tools::list(&server).tools))?;
    #[cfg(unix)]
    shut_down_on_signal(Arc::clone(&server))?;

    let listener = TcpListener::bind(address).await?;
    println!("http://{}{PATH}", listener.local_addr()?);
    let router = Router::new().route(PATH, axum::routing::any(sockets::serve));
    axum::serve(listener, router.with_state(Arc::clone(&server)))
        .with_graceful_shutdown(server.keep_time())
        .await?;
    // A return would wait for the handlers whose time has run out.
    std::process::exit(0)
}
