//! HTTP: who may ask, which connection a request belongs to, and the form of the response.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use mcp_wire::bridge::Transmit;
use mcp_wire::http::{self, ParamHeaders, Refusal, SESSION_ID_HEADER};
use mcp_wire::v2026_07_28::*;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::connection::{Connection, Stream};
use crate::{Server, lock, tools};

pub const PATH: &str = "/mcp";

pub fn router(server: Arc<Server>) -> Router {
    Router::new()
        .route(PATH, post(receive).get(open_stream).delete(end_session))
        .layer(middleware::from_fn(refuse_other_sites))
        .with_state(server)
}

struct Refused(Refusal);

impl Refused {
    fn new(status: StatusCode, message: &str) -> Self {
        let error = RpcError::invalid_request().with_message(message);
        Self(Refusal::new(status.as_u16(), error))
    }
}

impl<E: Into<Refusal>> From<E> for Refused {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        json(self.0.status, self.0.to_string())
    }
}

/// Keeps out web pages that reach this port by DNS rebinding.
async fn refuse_other_sites(request: Request, next: Next) -> Result<Response, Refused> {
    let is_local = |value: &HeaderValue| {
        let uri = Uri::try_from(value.as_bytes()).ok();
        let host = uri.as_ref().and_then(Uri::host);
        matches!(host, Some("localhost" | "127.0.0.1" | "[::1]"))
    };
    let headers = request.headers();
    if headers.get(header::HOST).is_some_and(is_local)
        && headers.get_all(header::ORIGIN).iter().all(is_local)
    {
        return Ok(next.run(request).await);
    }
    let message = "The Host and Origin must be local";
    Err(Refused::new(StatusCode::FORBIDDEN, message))
}

async fn receive(
    State(server): State<Arc<Server>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Refused> {
    let param_headers = |name: &str| {
        let tool = tools::find(&server, name).map(|fixture| fixture.tool);
        let mirrored =
            tool.and_then(|tool| ParamHeaders::from_input_schema(&tool.input_schema).ok());
        mirrored.unwrap_or_default()
    };
    match http::admit(&headers, &body, ProtocolVersion::KNOWN, param_headers)? {
        Era::Modern => {
            let connection = Connection::open(&server);
            Ok(respond(connection.post(&body), Some(Hangup(connection))).await)
        }
        Era::Legacy if headers.contains_key(SESSION_ID_HEADER) => {
            Ok(respond(session(&server, &headers)?.post(&body), None).await)
        }
        Era::Legacy => open_session(&server, &body).await,
    }
}

/// Only `initialize` makes a session of a new connection, which refuses any other request.
async fn open_session(server: &Arc<Server>, body: &[u8]) -> Result<Response, Refused> {
    let connection = Connection::open(server);
    let stream = connection.post(body);
    let stream =
        stream.ok_or_else(|| Refused::new(StatusCode::BAD_REQUEST, "Send a session id"))?;
    let response = respond(Some(stream), None).await;
    if connection.drive(|session| session.legacy_version().is_none()) {
        return Ok(response);
    }
    let mut id = [0; 16];
    getrandom::fill(&mut id)
        .map_err(|error| RpcError::internal_error().with_message(error.to_string()))?;
    let id = BASE64_URL_SAFE_NO_PAD.encode(id);
    lock(&server.connections.sessions).insert(id.clone(), connection);
    Ok(([(SESSION_ID_HEADER, id)], response).into_response())
}

/// GET and DELETE exist only within a legacy session.
fn session_id(headers: &HeaderMap) -> Result<&str, Refused> {
    let id = headers.get(SESSION_ID_HEADER);
    let id = id.ok_or_else(|| Refused::new(StatusCode::METHOD_NOT_ALLOWED, "Use POST"))?;
    Ok(id.to_str().unwrap_or_default())
}

fn session(server: &Server, headers: &HeaderMap) -> Result<Arc<Connection>, Refused> {
    let session = lock(&server.connections.sessions)
        .get(session_id(headers)?)
        .cloned();
    session.ok_or_else(|| Refused::new(StatusCode::NOT_FOUND, "No such session"))
}

async fn open_stream(
    State(server): State<Arc<Server>>,
    headers: HeaderMap,
) -> Result<Response, Refused> {
    Ok(events(None, session(&server, &headers)?.get(), None))
}

async fn end_session(
    State(server): State<Arc<Server>>,
    headers: HeaderMap,
) -> Result<StatusCode, Refused> {
    session(&server, &headers)?.close();
    lock(&server.connections.sessions).remove(session_id(&headers)?);
    Ok(StatusCode::NO_CONTENT)
}

/// Dropped with the response. A modern client cancels by hanging up, and a legacy one does not.
struct Hangup(Arc<Connection>);

impl Drop for Hangup {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// The response is plain JSON unless something goes ahead of it.
async fn respond(stream: Option<Stream>, hangup: Option<Hangup>) -> Response {
    let Some(mut stream) = stream else {
        return StatusCode::ACCEPTED.into_response();
    };
    match stream.recv().await {
        Some(only) if only.kind != MessageKind::Notification && only.ends_stream => {
            json(only.http_status(), only.line)
        }
        first => events(first, stream, hangup),
    }
}

fn json(status: u16, body: String) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}

fn events(first: Option<Transmit>, rest: Stream, hangup: Option<Hangup>) -> Response {
    let messages = tokio_stream::iter(first).chain(UnboundedReceiverStream::new(rest));
    Sse::new(messages.map(move |message| {
        let _lives_with_the_stream = &hangup;
        Ok::<_, Infallible>(Event::default().data(message.line))
    }))
    .into_response()
}
