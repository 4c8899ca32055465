//! A Streamable HTTP server with the fixtures that the official conformance suite expects.
//!
//! `conformance-server 127.0.0.1:PORT` serves `/mcp` and prints its URL. Port 0 takes a free one.
//!
//! The handlers know only 2026-07-28. The bridge puts them in front of older clients.

mod changes;
mod connection;
mod endpoint;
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
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mcp_wire::StateKey;
use tokio::net::TcpListener;

/// What outlives a request.
struct Server {
    changes: changes::Changes,
    state_key: StateKey,
    connections: connection::Connections,
    tasks: tasks::Tasks,
}

/// Every update under these locks is one step, so a poisoned one still holds good data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The limits are minutes long, so one coarse clock serves every session.
async fn keep_time(server: Arc<Server>) {
    let mut ticks = tokio::time::interval(Duration::from_secs(1));
    loop {
        let now = Instant::from(ticks.tick().await);
        server
            .connections
            .for_each(|session| session.handle_timeout(now));
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args_os()
        .nth(1)
        .and_then(|text| text.to_str()?.parse::<SocketAddr>().ok())
        .filter(|address| address.ip().is_loopback())
        .ok_or("usage: conformance-server 127.0.0.1:PORT (loopback only)")?;
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    let server = Arc::new(Server {
        changes: changes::Changes::default(),
        state_key: StateKey::new(&secret),
        connections: connection::Connections::default(),
        tasks: tasks::Tasks::default(),
    });
    tokio::spawn(keep_time(Arc::clone(&server)));
    let listener = TcpListener::bind(address).await?;
    println!("http://{}{}", listener.local_addr()?, endpoint::PATH);
    Ok(axum::serve(listener, endpoint::router(server)).await?)
}
