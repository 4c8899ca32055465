//! A remote server on which each user keeps notes.
//!
//! `NOTES_TOKENS=ada:secret,bob:other notes 127.0.0.1:3000` serves `/mcp` until Ctrl-C.
//!
//! It has tools, a form with sealed state, templated resources, subscriptions and a task.

mod resources;
mod tasks;
mod tools;

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use mcp_wire::ext::tasks::{TaskRequest, TasksExtensionCapability};
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{CallerName, Context, HttpOptions, Server};
use sha2::{Digest, Sha256};

/// For the last responses, which a client may never read.
const DRAIN_TIME: Duration = Duration::from_secs(2);

struct Notes {
    /// Each user's texts by their titles.
    texts: Mutex<HashMap<String, BTreeMap<String, String>>>,
    uris: UriTemplate,
    tasks: tasks::Tasks,
    key: StateKey,
}

impl Notes {
    fn of<T>(&self, user: &str, with: impl FnOnce(&mut BTreeMap<String, String>) -> T) -> T {
        with(lock(&self.texts).entry(user.to_owned()).or_default())
    }

    fn uri(&self, title: &str) -> String {
        self.uris.expand([("title", title)])
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each user under the digest of their token, so that a lookup's time says nothing about one.
type Users = Arc<HashMap<[u8; 32], CallerName>>;

fn users(pairs: &str) -> Option<Users> {
    let user = |(name, token): (&str, &str)| (Sha256::digest(token).into(), CallerName::new(name));
    let users = pairs
        .split(',')
        .map(|it| it.trim().split_once(':').map(user));
    users.collect::<Option<_>>().map(Arc::new)
}

async fn authenticate(State(users): State<Users>, mut request: Request, next: Next) -> Response {
    let credentials = request.headers().get(header::AUTHORIZATION);
    let token = credentials.and_then(|it| it.to_str().ok()?.split_once(' '));
    let token = token.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"));
    let Some(user) = token.and_then(|(_, token)| users.get(&Sha256::digest(token.trim())[..]))
    else {
        let challenge = [(header::WWW_AUTHENTICATE, r#"Bearer realm="notes""#)];
        return (StatusCode::UNAUTHORIZED, challenge).into_response();
    };
    request.extensions_mut().insert(user.clone());
    next.run(request).await
}

async fn handle(
    request: RequestFromClient,
    context: Context<Notes>,
) -> Result<ResultFromServer, RpcError> {
    match TaskRequest::parse(&request)? {
        Some(request) => tasks::handle(&request, &context),
        None => resources::handle(&request, &context),
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    const USAGE: &str = "usage: NOTES_TOKENS=NAME:TOKEN,... notes ADDRESS";
    let address = std::env::args().nth(1).ok_or(USAGE)?;
    let users = std::env::var("NOTES_TOKENS")
        .ok()
        .and_then(|it| users(&it))
        .ok_or(USAGE)?;
    // Replicas would read one key from their configuration.
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    let notes = Notes {
        texts: Mutex::default(),
        uris: "notes:///{title}".parse()?,
        tasks: tasks::Tasks::default(),
        key: StateKey::new(&secret),
    };

    let changing = ServerCapabilitiesResources::new()
        .with_subscribe(true)
        .with_list_changed(true);
    let capabilities = ServerCapabilities::new()
        .with_resources(changing)
        .with_extension(TasksExtensionCapability::new());
    let server = Server::builder("notes", "1.0.0")
        .with_instructions("Keeps the user's notes. Each is also a resource.")
        .with_state(notes)
        .with_tool("write_note", tools::write)
        .with_tool("search_notes", tools::search)
        .with_tool("delete_note", tools::delete)
        .with_tool("export_notes", tools::export)
        .with_capabilities(capabilities)
        .with_handler(handle)
        .build()?;

    let router = axum::Router::new()
        .route_service("/mcp", server.http_service(HttpOptions::new())?)
        .layer(middleware::from_fn_with_state(users, authenticate));
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("http://{}/mcp", listener.local_addr()?);
    let (drain, draining) = tokio::sync::oneshot::channel::<()>();
    let serving =
        axum::serve(listener, router).with_graceful_shutdown(async { _ = draining.await });
    let serving = tokio::spawn(serving.into_future());

    tokio::signal::ctrl_c().await?;
    server.shut_down().await;
    drop(drain);
    tokio::time::timeout(DRAIN_TIME, serving).await.ok();
    Ok(())
}
