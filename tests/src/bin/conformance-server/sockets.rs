//! Moves bytes between axum and the endpoint, and wakes whoever waits for them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use mcp_wire::bridge::ServerEvent;
use mcp_wire::streamable::{Caller, Endpoint, ExchangeId, ResponsePart};
use tokio::sync::Notify;
use tokio_stream::{Stream, StreamExt};

use crate::{Server, handlers, lock};

pub struct Sockets {
    state: Mutex<(Endpoint, HashMap<ExchangeId, Waker>)>,
    has_changed: Notify,
}

impl Sockets {
    pub fn new(endpoint: Endpoint) -> Self {
        Self {
            state: Mutex::new((endpoint, HashMap::new())),
            has_changed: Notify::new(),
        }
    }
}

impl Server {
    pub fn drive<T>(self: &Arc<Self>, step: impl FnOnce(&mut Endpoint, Instant) -> T) -> T {
        let outcome = self.drive_quietly(step);
        self.sockets.has_changed.notify_one();
        outcome
    }

    fn drive_quietly<T>(self: &Arc<Self>, step: impl FnOnce(&mut Endpoint, Instant) -> T) -> T {
        let (endpoint, wakers) = &mut *lock(&self.sockets.state);
        let outcome = step(endpoint, Instant::now());
        while let Some((event, _)) = endpoint.poll_event() {
            if let ServerEvent::Request { call, request } = event {
                let server = Arc::clone(self);
                // Handlers may block.
                tokio::task::spawn_blocking(move || handlers::answer(&server, call, &request));
            }
        }
        while let Some(exchange) = endpoint.poll_readable() {
            wakers.remove(&exchange).into_iter().for_each(Waker::wake);
        }
        outcome
    }

    /// Returns when the endpoint has shut down.
    pub async fn keep_time(self: Arc<Self>) {
        let tick = |endpoint: &mut Endpoint, now| {
            endpoint.handle_timeout(now);
            (!endpoint.is_shut_down()).then(|| endpoint.poll_timeout())
        };
        while let Some(deadline) = self.drive_quietly(tick) {
            let change = self.sockets.has_changed.notified();
            match deadline {
                Some(deadline) => _ = tokio::time::timeout_at(deadline.into(), change).await,
                None => change.await,
            }
        }
    }
}

pub async fn serve(
    State(server): State<Arc<Server>>,
    request: Request,
) -> Result<Response, StatusCode> {
    let (head, body) = request.into_parts();
    let mut incoming = server.drive(|endpoint, _| endpoint.read_head(head));
    let mut chunks = body.into_data_stream();
    while incoming.wants_more()
        && let Some(chunk) = chunks.next().await
    {
        incoming.push(&chunk.or(Err(StatusCode::BAD_REQUEST))?);
    }
    let exchange = server.drive(|it, now| it.handle_request(incoming, Caller::anonymous(), now));
    let mut parts = Parts { server, exchange };
    match parts.next().await {
        Some(ResponsePart::Whole(response)) => Ok(response.map(Body::from)),
        Some(ResponsePart::Head(head)) => {
            let chunks = parts.map_while(|part| match part {
                ResponsePart::Chunk(chunk) => Some(Ok::<_, Infallible>(chunk)),
                _ => None,
            });
            Ok(head.map(|()| Body::from_stream(chunks)))
        }
        _ => Err(StatusCode::INTERNAL_SERVER_ERROR),
    }
}

/// One response. The HTTP server drops it when the client hangs up.
struct Parts {
    server: Arc<Server>,
    exchange: ExchangeId,
}

impl Stream for Parts {
    type Item = ResponsePart;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<ResponsePart>> {
        let (endpoint, wakers) = &mut *lock(&self.server.sockets.state);
        let part = endpoint.poll_response(self.exchange);
        if part.is_none() {
            wakers.insert(self.exchange, context.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(part)
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        lock(&self.server.sockets.state).1.remove(&self.exchange);
        (self.server).drive(|endpoint, now| endpoint.handle_hangup(self.exchange, now));
    }
}
