//! A client with a clock of its own, whose server the test plays.

mod credentials;
mod mirrors;
mod old_transport;
mod outages;
mod redirects;
mod renewal;
mod retries;
mod sessions;
mod streams;

use std::iter::from_fn;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, HeaderName};
use mcp_wire::bridge::*;
use mcp_wire::streamable::{Action, Client, ExchangeId, Failure};
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

const URL: &str = "https://mcp.test/api/mcp";
const SESSION: &str = "mcp-session-id";
const JSON: (&str, &str) = ("content-type", "application/json");
const STREAM: (&str, &str) = ("content-type", "text/event-stream");
const MILLISECOND: Duration = Duration::from_millis(1);

type Headers<'a> = &'a [(&'a str, &'a str)];

/// One request that the client has made.
#[derive(Debug)]
struct Sent {
    exchange: ExchangeId,
    /// The method of its message, or else `answer` or its verb.
    what: String,
    url: String,
    headers: HeaderMap,
    message: Value,
}

impl Sent {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|it| it.to_str().unwrap())
    }

    fn result(&self, result: Value) -> Value {
        response(&self.message["id"], result)
    }
}

struct Host {
    client: Client,
    now: Instant,
    aborted: Vec<ExchangeId>,
}

impl Host {
    fn new() -> Self {
        Self::at(URL, Limits::new())
    }

    fn at(url: &str, limits: Limits) -> Self {
        let meta = typed(json!({VERSION: MODERN, CAPABILITIES: client_capabilities()}));
        let session = ClientSession::new(meta)
            .with_limits(limits)
            .with_questions_as_events();
        Self::of(session, url)
    }

    fn of(session: ClientSession, url: &str) -> Self {
        let client = Client::new(session, url).unwrap();
        Self {
            client,
            now: Instant::now(),
            aborted: Vec::new(),
        }
    }

    fn modern() -> Self {
        Self::new().opened(MODERN).0
    }

    /// With the session `one`, and its open GET stream.
    fn legacy() -> (Self, Sent) {
        let (host, get) = Self::new().opened(LATEST_LEGACY);
        (host, get.unwrap())
    }

    fn opened(mut self, version: &str) -> (Self, Option<Sent>) {
        self.ask("server/discover", json!({}));
        let probe = self.expect("server/discover");
        let get = (version != MODERN).then(|| {
            self.reply(&probe, 400, &[], "");
            self.welcome("one")
        });
        if get.is_none() {
            self.answer(&probe, discovery(server_capabilities()));
        }
        self.outcome().unwrap();
        (self, get)
    }

    /// Takes the handshake that is due, and gives the GET, which is still open.
    #[track_caller]
    fn welcome(&mut self, session: &str) -> Sent {
        let get = self.shake_hands(session);
        self.head(&get, 200, &[STREAM]);
        get
    }

    #[track_caller]
    fn shake_hands(&mut self, session: &str) -> Sent {
        let hello = self.expect("initialize");
        assert_eq!(
            (hello.header(SESSION), hello.header("mcp-protocol-version")),
            (None, None)
        );
        let result = hello.result(welcome(LATEST_LEGACY, server_capabilities()));
        self.reply(&hello, 200, &[JSON, (SESSION, session)], result);
        let ready = self.expect("notifications/initialized");
        self.reply(&ready, 202, &[], "");
        self.expect("GET")
    }

    fn ask(&mut self, method: &str, params: Value) -> CallId {
        let request = json!({"method": method, "params": with_meta(params)});
        self.client
            .session_mut()
            .request(typed::<RequestFromClient>(request), self.now)
    }

    fn begin_call(&mut self) -> CallId {
        self.ask("tools/call", json!({"name": "tool"}))
    }

    #[track_caller]
    fn call(&mut self) -> Sent {
        self.begin_call();
        self.expect("tools/call")
    }

    fn sent(&mut self) -> Vec<Sent> {
        let mut sent = Vec::new();
        for action in from_fn(|| self.client.poll_transmit(self.now)) {
            let (exchange, request) = match action {
                Action::Send(exchange, request) => (exchange, request),
                Action::Abort(exchange) => {
                    self.aborted.push(exchange);
                    continue;
                }
            };
            let (head, body) = request.into_parts();
            let message: Value = serde_json::from_slice(&body).unwrap_or_default();
            let what = match head.method.as_str() {
                "POST" => message["method"].as_str().unwrap_or("answer"),
                verb => verb,
            };
            let (what, url) = (what.to_owned(), head.uri.to_string());
            sent.push(Sent {
                exchange,
                what,
                url,
                headers: head.headers,
                message,
            });
        }
        self.held();
        sent
    }

    /// The only request that is due.
    #[track_caller]
    fn expect(&mut self, what: &str) -> Sent {
        let sent = only(self.sent());
        assert_eq!(sent.what, what);
        sent
    }

    #[track_caller]
    fn expect_nothing(&mut self) {
        let sent = self.sent();
        assert!(sent.is_empty(), "{sent:#?}");
    }

    /// The request that comes after exactly this pause.
    #[track_caller]
    fn expect_after(&mut self, pause: Duration, what: &str) -> Sent {
        self.wait(pause - MILLISECOND);
        self.expect_nothing();
        self.wait(MILLISECOND);
        self.expect(what)
    }

    fn head(&mut self, to: &Sent, status: u16, headers: Headers) {
        let header = |(name, value): &(&str, &str)| {
            (HeaderName::try_from(*name).unwrap(), value.parse().unwrap())
        };
        let headers = HeaderMap::from_iter(headers.iter().map(header));
        self.client
            .handle_head(to.exchange, status.try_into().unwrap(), &headers, self.now);
    }

    fn write(&mut self, to: &Sent, text: impl ToString) {
        for chunk in text.to_string().as_bytes().chunks(5) {
            self.client.handle_chunk(to.exchange, chunk, self.now);
        }
    }

    fn event(&mut self, to: &Sent, message: Value) {
        self.write(to, format!("data: {message}\n\n"));
    }

    fn end(&mut self, to: &Sent) {
        self.client.handle_end(to.exchange, self.now);
    }

    fn reply(&mut self, to: &Sent, status: u16, headers: Headers, body: impl ToString) {
        self.head(to, status, headers);
        self.write(to, body);
        self.end(to);
    }

    fn answer(&mut self, to: &Sent, result: Value) {
        self.reply(to, 200, &[JSON], to.result(result));
    }

    fn fail(&mut self, to: &Sent, failure: Failure) {
        self.client
            .handle_failure(to.exchange, failure, "the wire is cut", self.now);
    }

    fn events(&mut self) -> Vec<ClientEvent> {
        from_fn(|| self.client.poll_event()).collect()
    }

    #[track_caller]
    fn outcome(&mut self) -> Result<Value, CallError> {
        match only(self.events()) {
            ClientEvent::Response { outcome, .. } => outcome.map(|reply| written(&reply)),
            other => panic!("{other:?}"),
        }
    }

    /// The one event is a call's failure with this status, which may or may not have run.
    #[track_caller]
    fn assert_failed(&mut self, expected: (Option<u16>, bool), words: &str) {
        match self.outcome() {
            Err(CallError::Http {
                status,
                may_have_run,
                reason,
                ..
            }) => {
                assert_eq!((status, may_have_run), expected, "{reason}");
                assert!(reason.contains(words), "{reason}");
            }
            other => panic!("{other:?}"),
        }
    }

    /// Only as the client asks for it, so that a missing timer shows.
    fn wait(&mut self, time: Duration) {
        self.now += time;
        while let Some(due) = self.client.poll_timeout().filter(|it| *it <= self.now) {
            self.client.handle_timeout(due);
        }
    }

    #[track_caller]
    fn held(&self) -> usize {
        self.client.check_invariants().unwrap()
    }

    fn version(&self) -> Option<String> {
        self.client.session().version().map(|it| it.to_string())
    }
}

/// An error that a server's transport gives, and so names no request.
fn nameless(code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": null, "error": {"code": code, "message": message}})
}

fn done() -> Value {
    json!({"resultType": "complete", "content": []})
}

fn whats(sent: &[Sent]) -> Vec<&str> {
    sent.iter().map(|it| &*it.what).collect()
}
