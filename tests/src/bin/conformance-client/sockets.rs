//! Makes the client's HTTP requests with hyper, and hands it what comes back.

use std::collections::HashMap;
use std::time::Instant;

use axum::body::{Body, Bytes};
use axum::http::Request;
use axum::http::response::Parts;
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;
use mcp_wire::streamable::{Action, Client, ExchangeId, Failure};
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::task::AbortHandle;
use tokio_stream::StreamExt;

type Hyper = legacy::Client<HttpConnector, Body>;

enum Arrival {
    Head(Parts),
    Chunk(Bytes),
    End(Result<(), (Failure, String)>),
}

pub struct Sockets {
    hyper: Hyper,
    tasks: HashMap<ExchangeId, AbortHandle>,
    sender: Sender<(ExchangeId, Arrival)>,
    arrivals: Receiver<(ExchangeId, Arrival)>,
}

impl Sockets {
    pub fn new() -> Self {
        let (sender, arrivals) = mpsc::channel(16);
        Self {
            hyper: legacy::Client::builder(TokioExecutor::new()).build_http(),
            tasks: HashMap::new(),
            sender,
            arrivals,
        }
    }

    pub fn send(&mut self, client: &mut Client) {
        while let Some(action) = client.poll_transmit(Instant::now()) {
            match action {
                Action::Send(exchange, request) => {
                    let (hyper, sender) = (self.hyper.clone(), self.sender.clone());
                    let task = tokio::spawn(async move {
                        let tell = |arrival| sender.send((exchange, arrival));
                        tell(Arrival::End(fetch(hyper, request, tell).await))
                            .await
                            .ok();
                    });
                    self.tasks.insert(exchange, task.abort_handle());
                }
                Action::Abort(exchange) => self
                    .tasks
                    .remove(&exchange)
                    .iter()
                    .for_each(AbortHandle::abort),
            }
        }
    }

    /// Waits for one thing to happen.
    pub async fn receive(&mut self, client: &mut Client) {
        let next = self.arrivals.recv();
        let arrival = match client.poll_timeout() {
            Some(deadline) => tokio::time::timeout_at(deadline.into(), next)
                .await
                .ok()
                .flatten(),
            None => next.await,
        };
        let now = Instant::now();
        match arrival {
            Some((exchange, Arrival::Head(head))) => {
                client.handle_head(exchange, head.status, &head.headers, now)
            }
            Some((exchange, Arrival::Chunk(chunk))) => client.handle_chunk(exchange, &chunk, now),
            Some((exchange, Arrival::End(outcome))) => {
                self.tasks.remove(&exchange);
                match outcome {
                    Ok(()) => client.handle_end(exchange, now),
                    Err((failure, cause)) => client.handle_failure(exchange, failure, cause, now),
                }
            }
            None => client.handle_timeout(now),
        }
    }
}

async fn fetch<Told: Future>(
    hyper: Hyper,
    request: Request<Bytes>,
    tell: impl Fn(Arrival) -> Told,
) -> Result<(), (Failure, String)> {
    let response = hyper.request(request.map(Body::from)).await;
    let response = response.map_err(|error| match error.is_connect() {
        true => (Failure::NoConnection, error.to_string()),
        false => (Failure::Broken, error.to_string()),
    })?;
    let (head, body) = response.into_parts();
    tell(Arrival::Head(head)).await;
    let mut chunks = Body::new(body).into_data_stream();
    while let Some(chunk) = chunks.next().await {
        tell(Arrival::Chunk(
            chunk.map_err(|error| (Failure::Broken, error.to_string()))?,
        ))
        .await;
    }
    Ok(())
}
