//! HTTP: who may ask, which era a request is of, and its headers.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use mcp_wire::http::{self, ParamHeaders};
use mcp_wire::v2025_11_25::InitializeRequest;
use mcp_wire::v2026_07_28::*;

use crate::handlers::{self, Context};
use crate::legacy::Session;
use crate::outbox::{self, json_response};
use crate::{Server, tools};

pub const PATH: &str = "/mcp";

const SESSION_HEADER: &str = "mcp-session-id";

pub fn router(server: Arc<Server>) -> Router {
    Router::new()
        .route(PATH, post(receive).get(open_stream).delete(end_session))
        .layer(middleware::from_fn(refuse_other_sites))
        .with_state(server)
}

/// An error, with the status that it goes out under.
struct Refusal(u16, JsonrpcErrorResponse);

impl Refusal {
    fn invalid_request(status: StatusCode, message: &str) -> Self {
        let error = RpcError::invalid_request().with_message(message);
        Self(status.as_u16(), JsonrpcErrorResponse::new(error))
    }
}

impl From<RpcError> for Refusal {
    fn from(error: RpcError) -> Self {
        Self(http::error_status(&error), JsonrpcErrorResponse::new(error))
    }
}

impl From<DecodeError> for Refusal {
    fn from(error: DecodeError) -> Self {
        Self(http::DECODE_ERROR_STATUS, error.to_response())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        json_response(self.0, self.1.to_string())
    }
}

/// Keeps out web pages that reach this port by DNS rebinding.
async fn refuse_other_sites(request: Request, next: Next) -> Result<Response, Refusal> {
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
    Err(Refusal::invalid_request(StatusCode::FORBIDDEN, message))
}

async fn receive(
    State(server): State<Arc<Server>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Refusal> {
    let envelope = Envelope::from_slice(&body)?;
    let version = headers.get(http::PROTOCOL_VERSION_HEADER);
    let version = version.map(|value| ProtocolVersion::from(value.to_str().unwrap_or_default()));
    let opens_session = envelope.method() == Some(InitializeRequest::METHOD);
    let in_session = headers.contains_key(SESSION_HEADER);
    let era = match version.as_ref().map(ProtocolVersion::era) {
        Some(Some(Era::Modern)) => Era::Modern,
        Some(None) if !opens_session && !in_session => Era::Modern,
        _ => envelope
            .era()
            .filter(|_| !in_session)
            .unwrap_or(Era::Legacy),
    };
    let response = match era {
        Era::Modern => receive_modern(server, &headers, &envelope).await,
        Era::Legacy if opens_session => open_session(&server, &envelope),
        Era::Legacy => receive_legacy(server, &headers, &envelope).await,
    };
    response.map_err(|mut refusal| {
        if envelope.kind() == MessageKind::Request {
            refusal.1.id = envelope.request_id().cloned();
        }
        refusal
    })
}

async fn receive_modern(
    server: Arc<Server>,
    headers: &HeaderMap,
    envelope: &Envelope<'_>,
) -> Result<Response, Refusal> {
    let tool = envelope
        .target()
        .filter(|_| envelope.method() == Some(CallToolRequest::METHOD));
    let params = match tool.and_then(|name| tools::find(&server, name)) {
        Some(fixture) => ParamHeaders::from_input_schema(&fixture.tool.input_schema)
            .map_err(|fault| RpcError::internal_error().with_message(fault.to_string()))?,
        None => ParamHeaders::none(),
    };
    http::check_headers(envelope, &params, headers)?;
    if let (Some(Era::Modern), Some(version)) = (envelope.era(), envelope.protocol_version()) {
        version.check_supported(&[PROTOCOL_VERSION])?;
    }
    let ClientMessage::Request(RequestMessage { id, request, .. }) = envelope.decode()? else {
        return Ok(StatusCode::ACCEPTED.into_response());
    };
    Ok(outbox::respond(PROTOCOL_VERSION, move |outbox| {
        if let RequestFromClient::SubscriptionsListenRequest(listen) = request {
            return server
                .changes
                .listen(id, listen.params.notifications, outbox);
        }
        let context = Context {
            server: &server,
            outbox: &outbox,
        };
        outbox.finish(id, handlers::handle(&context, &request));
    })
    .await)
}

fn open_session(server: &Server, envelope: &Envelope<'_>) -> Result<Response, Refusal> {
    let (session_id, welcome) = server.sessions.open(envelope.decode()?)?;
    let response = json_response(StatusCode::OK.as_u16(), welcome);
    Ok(([(SESSION_HEADER, session_id)], response).into_response())
}

fn session(server: &Server, headers: &HeaderMap) -> Result<Arc<Session>, Refusal> {
    let bad_request = |message| Refusal::invalid_request(StatusCode::BAD_REQUEST, message);
    let id = headers.get(SESSION_HEADER);
    let id = id.ok_or_else(|| bad_request("Send a protocol version in `_meta`, or a session"))?;
    if let Some(version) = headers.get(http::PROTOCOL_VERSION_HEADER)
        && ProtocolVersion::from(version.to_str().unwrap_or_default()).era() != Some(Era::Legacy)
    {
        return Err(bad_request("A session cannot have this protocol version"));
    }
    let session = server.sessions.get(id.to_str().unwrap_or_default());
    session.ok_or_else(|| Refusal::invalid_request(StatusCode::NOT_FOUND, "No such session"))
}

async fn receive_legacy(
    server: Arc<Server>,
    headers: &HeaderMap,
    envelope: &Envelope<'_>,
) -> Result<Response, Refusal> {
    use mcp_wire::v2025_11_25::ClientMessage;

    let session = session(&server, headers)?;
    match envelope.decode()? {
        ClientMessage::Request(message) => {
            let version = session.version();
            let serve = move |outbox| session.serve(&server, message, &outbox);
            return Ok(outbox::respond(version, serve).await);
        }
        ClientMessage::Response(message) => session.deliver(&message.id, Ok(message.result)),
        ClientMessage::Error(JsonrpcErrorResponse {
            id: Some(id),
            error,
            ..
        }) => session.deliver(&id, Err(error)),
        ClientMessage::Error(_) | ClientMessage::Notification(_) => {}
    }
    Ok(StatusCode::ACCEPTED.into_response())
}

/// GET and DELETE exist only within a legacy session.
fn session_or_not_allowed(server: &Server, headers: &HeaderMap) -> Result<Arc<Session>, Refusal> {
    if !headers.contains_key(SESSION_HEADER) {
        let status = StatusCode::METHOD_NOT_ALLOWED;
        return Err(Refusal::invalid_request(status, "Use POST"));
    }
    session(server, headers)
}

async fn open_stream(
    State(server): State<Arc<Server>>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let session = session_or_not_allowed(&server, &headers)?;
    let (outbox, response) = outbox::open_stream(session.version());
    session.set_stream(outbox);
    Ok(response)
}

async fn end_session(
    State(server): State<Arc<Server>>,
    headers: HeaderMap,
) -> Result<StatusCode, Refusal> {
    let session = session_or_not_allowed(&server, &headers)?;
    server.sessions.close(&session);
    Ok(StatusCode::NO_CONTENT)
}
