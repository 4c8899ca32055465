//! Carries 2026-07-28 messages to a client of any revision, as JSON or as an event stream.

use std::convert::Infallible;

use axum::http::{StatusCode, header};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use mcp_wire::http;
use mcp_wire::v2026_07_28::*;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;

struct Outgoing {
    json: String,
    /// Only the response has one. It counts unless a stream has begun.
    status: Option<u16>,
}

/// The sending end of one HTTP response, which ends when this is dropped.
pub struct Outbox {
    version: ProtocolVersion,
    sender: UnboundedSender<Outgoing>,
}

impl Outbox {
    fn new(version: ProtocolVersion) -> (Self, UnboundedReceiver<Outgoing>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self { version, sender }, receiver)
    }

    pub fn is_open(&self) -> bool {
        !self.sender.is_closed()
    }

    fn push(&self, json: String, status: Option<u16>) {
        // A client that hung up wants no more.
        self.sender.send(Outgoing { json, status }).ok();
    }

    /// Sends a message ahead of the response.
    pub fn send(&self, message: ServerMessage) -> Result<(), ConvertError> {
        self.version
            .encode(&message)
            .map(|json| self.push(json.value, None))
    }

    /// Sends a notification, unless the client's revision cannot say it.
    pub fn notify(&self, notification: impl Into<NotificationFromServer>) {
        if let Err(error) = self.send(ServerMessage::notification(notification)) {
            eprintln!("left out a notification: {error}");
        }
    }

    /// Sends the response.
    pub fn finish(&self, id: RequestId, outcome: Result<ResultFromServer, RpcError>) {
        let response = |result| {
            Ok(self
                .version
                .encode(&ServerMessage::response(&id, result))?
                .value)
        };
        let ok = StatusCode::OK.as_u16();
        match outcome.and_then(response) {
            Ok(json) => self.push(json, Some(ok)),
            Err(error) => {
                // To a legacy client, a 404 would mean that its session is gone.
                let status = match self.version.era() {
                    Some(Era::Legacy) => ok,
                    _ => http::error_status(&error),
                };
                self.push(ServerMessage::error(id, error).to_string(), Some(status));
            }
        }
    }
}

pub fn json_response(status: u16, json: String) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, [(header::CONTENT_TYPE, "application/json")], json).into_response()
}

fn event_stream(first: Option<Outgoing>, rest: UnboundedReceiver<Outgoing>) -> Response {
    let messages = tokio_stream::iter(first).chain(UnboundedReceiverStream::new(rest));
    let events = messages.map(|message| Ok::<_, Infallible>(Event::default().data(message.json)));
    Sse::new(events).into_response()
}

/// Runs `serve`, which may block. The response is plain JSON unless something goes ahead of it.
pub async fn respond(
    version: ProtocolVersion,
    serve: impl FnOnce(Outbox) + Send + 'static,
) -> Response {
    let (outbox, mut receiver) = Outbox::new(version);
    tokio::task::spawn_blocking(move || serve(outbox));
    match receiver.recv().await {
        Some(Outgoing {
            json,
            status: Some(status),
        }) => json_response(status, json),
        None => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        first => event_stream(first, receiver),
    }
}

/// A stream that belongs to no request.
pub fn open_stream(version: ProtocolVersion) -> (Outbox, Response) {
    let (outbox, receiver) = Outbox::new(version);
    (outbox, event_stream(None, receiver))
}
