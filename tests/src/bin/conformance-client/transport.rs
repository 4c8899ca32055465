//! Streamable HTTP in both eras: the headers, a legacy session's id, and its resumable streams.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::body::{self, Body, Bytes};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, Uri, header};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use mcp_wire::bridge::{StreamId, Transmit};
use mcp_wire::http::{self, ParamHeaders};
use mcp_wire::{Decoder, Envelope, Era, MessageKind, ProtocolVersion};
use sse_stream::SseStream;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::AbortHandle;
use tokio_stream::StreamExt;

use crate::Fallible;

const EVENT_STREAM: &str = "text/event-stream";

/// The pause before a stream is resumed, unless the server names one.
const DEFAULT_RETRY: Duration = Duration::from_secs(1);

pub enum Arrival {
    /// With `None`, it came on a legacy server's GET stream.
    Message(Option<StreamId>, Bytes),
    End(StreamId),
}

pub struct Transport {
    endpoint: Endpoint,
    arrivals: UnboundedReceiver<Arrival>,
    streams: HashMap<StreamId, AbortHandle>,
    is_listening: bool,
    /// The mirrored arguments of each tool.
    pub param_headers: HashMap<String, ParamHeaders>,
}

#[derive(Clone)]
struct Endpoint {
    client: Client<HttpConnector, Body>,
    url: Uri,
    legacy_version: Option<ProtocolVersion>,
    session_id: Arc<OnceLock<HeaderValue>>,
    arrivals: UnboundedSender<Arrival>,
}

impl Transport {
    pub fn new(url: Uri) -> Self {
        let (sender, arrivals) = mpsc::unbounded_channel();
        let endpoint = Endpoint {
            client: Client::builder(TokioExecutor::new()).build_http(),
            url,
            legacy_version: None,
            session_id: Arc::default(),
            arrivals: sender,
        };
        Self {
            endpoint,
            arrivals,
            streams: HashMap::new(),
            is_listening: false,
            param_headers: HashMap::new(),
        }
    }

    pub async fn receive(&mut self) -> Option<Arrival> {
        let arrival = self.arrivals.recv().await?;
        if let Arrival::End(stream) = &arrival {
            self.streams.remove(stream);
        }
        Some(arrival)
    }

    /// `version` is the session's, once it has one.
    pub async fn send(
        &mut self,
        message: Transmit,
        version: Option<ProtocolVersion>,
    ) -> Fallible<()> {
        self.endpoint.legacy_version = version.filter(|version| version.era() == Some(Era::Legacy));
        let is_legacy = self.endpoint.legacy_version.is_some();
        if message.ends_stream {
            let task = message
                .stream
                .and_then(|stream| self.streams.remove(&stream));
            task.iter().for_each(AbortHandle::abort);
            // To a modern server, hanging up is the cancellation.
            if !is_legacy {
                return Ok(());
            }
        }
        let (endpoint, headers) = (self.endpoint.clone(), self.mirror(&message.line)?);
        match (message.kind, message.stream) {
            (MessageKind::Request, Some(stream)) => {
                let task = tokio::spawn(endpoint.ask(stream, headers, message.line));
                self.streams.insert(stream, task.abort_handle());
            }
            _ => _ = endpoint.send(Method::POST, headers, message.line).await?,
        }
        // Ahead of any call, as the server may put its requests there.
        if is_legacy && !std::mem::replace(&mut self.is_listening, true) {
            let endpoint = self.endpoint.clone();
            let response = endpoint
                .send(Method::GET, HeaderMap::new(), String::new())
                .await?;
            if response.status().is_success() {
                tokio::spawn(async move { endpoint.follow(None, response).await });
            }
        }
        Ok(())
    }

    pub async fn close(self) -> Fallible<()> {
        if self.endpoint.session_id.get().is_some() {
            self.endpoint
                .send(Method::DELETE, HeaderMap::new(), String::new())
                .await?;
        }
        Ok(())
    }

    fn mirror(&self, line: &str) -> Fallible<HeaderMap> {
        let envelope = Envelope::parse(line)?;
        let none = ParamHeaders::none();
        let params = envelope
            .target()
            .and_then(|name| self.param_headers.get(name));
        let mut headers = HeaderMap::new();
        if envelope.era() == Some(Era::Modern) {
            for (name, value) in http::request_headers(&envelope, params.unwrap_or(&none))? {
                headers.insert(HeaderName::try_from(name)?, value.try_into()?);
            }
        }
        Ok(headers)
    }
}

impl Endpoint {
    async fn send(
        &self,
        method: Method,
        headers: HeaderMap,
        body: String,
    ) -> Fallible<Response<Body>> {
        let mut request = Request::builder()
            .method(method)
            .uri(&self.url)
            .header(header::ACCEPT, "application/json, text/event-stream")
            .header(header::CONTENT_TYPE, "application/json");
        if let Some(version) = &self.legacy_version {
            request = request.header(http::PROTOCOL_VERSION_HEADER, version.as_str());
            if let Some(id) = self.session_id.get() {
                request = request.header(http::SESSION_ID_HEADER, id);
            }
        }
        let mut request = request.body(Body::from(body))?;
        request.headers_mut().extend(headers);
        Ok(self.client.request(request).await?.map(Body::new))
    }

    async fn ask(self, stream: StreamId, headers: HeaderMap, line: String) {
        // A modern request has mirrored headers, and no session whatever the server sends.
        let may_open_session = headers.is_empty();
        let asked = async {
            let response = self.send(Method::POST, headers, line).await?;
            if let Some(id) = response
                .headers()
                .get(http::SESSION_ID_HEADER)
                .filter(|_| may_open_session)
            {
                self.session_id.get_or_init(|| id.clone());
            }
            self.follow(Some(stream), response).await
        };
        if let Err(error) = asked.await {
            eprintln!("a request failed: {error}");
        }
        self.arrivals.send(Arrival::End(stream)).ok();
    }

    /// Reads a response to its end. A legacy stream that breaks off before that is resumed.
    async fn follow(&self, stream: Option<StreamId>, mut response: Response<Body>) -> Fallible<()> {
        let (mut last_id, mut retry) = (None, DEFAULT_RETRY);
        loop {
            let media_type = response.headers().get(header::CONTENT_TYPE);
            if !media_type.is_some_and(|it| it.as_bytes().starts_with(EVENT_STREAM.as_bytes())) {
                let json = body::to_bytes(response.into_body(), Decoder::DEFAULT_MAX_BYTES).await?;
                return Ok(self.arrivals.send(Arrival::Message(stream, json))?);
            }
            let mut events = pin!(SseStream::new(response.into_body()));
            while let Some(Ok(event)) = events.next().await {
                last_id = event.id.or(last_id);
                retry = event.retry.map_or(retry, Duration::from_millis);
                let json = event.data.unwrap_or_default();
                let kind = Envelope::parse(&json).map(|envelope| envelope.kind());
                self.arrivals.send(Arrival::Message(stream, json.into()))?;
                if stream.is_some()
                    && matches!(kind, Ok(MessageKind::Response | MessageKind::Error))
                {
                    return Ok(());
                }
            }
            let Some(id) = last_id.as_ref().filter(|_| self.legacy_version.is_some()) else {
                return Ok(());
            };
            tokio::time::sleep(retry).await;
            let headers =
                HeaderMap::from_iter([(HeaderName::from_static("last-event-id"), id.try_into()?)]);
            response = self.send(Method::GET, headers, String::new()).await?;
        }
    }
}
