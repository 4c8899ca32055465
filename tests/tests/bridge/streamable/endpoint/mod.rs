//! An endpoint with a clock of its own, whose responses are read as text.

mod admission;
mod heap;
mod replicas;
mod resumption;
mod sessions;
mod shutdown;
mod streams;

use std::iter::from_fn;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, Request};
use mcp_wire::bridge::*;
use mcp_wire::http::{ParamHeaders, request_headers};
use mcp_wire::streamable::*;
use mcp_wire::v2026_07_28::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::support::*;

const SESSION: &str = "mcp-session-id";
const LIMITS: EndpointLimits = EndpointLimits::new();

type Headers<'a> = &'a [(&'a str, &'a str)];

/// What has come of a response since it was last read.
#[derive(Debug, Default)]
struct Got {
    /// 0 without a head.
    status: u16,
    headers: HeaderMap,
    body: String,
    is_over: bool,
}

impl Got {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|it| it.to_str().unwrap())
    }

    fn json(&self) -> Value {
        assert_eq!(
            self.header("content-type"),
            Some("application/json"),
            "{self:?}"
        );
        parsed(&self.body)
    }

    fn fields(&self, name: &str) -> Vec<&str> {
        let lines = self.body.split('\n');
        lines
            .filter_map(|it| it.strip_prefix(name)?.strip_prefix(": "))
            .collect()
    }

    fn messages(&self) -> Vec<Value> {
        self.fields("data")
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(parsed)
            .collect()
    }

    fn last_id(&self) -> String {
        self.fields("id").pop().unwrap().to_owned()
    }

    #[track_caller]
    fn assert_refused(&self, status: u16, words: &str) {
        assert_eq!((self.status, self.is_over), (status, true), "{self:?}");
        let message = self.json()["error"]["message"].take();
        assert!(message.as_str().unwrap().contains(words), "{message}");
    }
}

struct Site {
    endpoint: Endpoint<u32>,
    now: Instant,
    /// Who sends the next request.
    caller: Caller<u32>,
}

fn template() -> ServerSession {
    ServerSession::from_discovery(typed(discovery(server_capabilities())))
        .with_server_info_in_results(false)
}

impl Site {
    fn new() -> Self {
        Self::with(|endpoint| endpoint)
    }

    fn limited(limits: EndpointLimits) -> Self {
        Self::with(|endpoint| endpoint.with_limits(limits))
    }

    fn with(set_up: impl FnOnce(Endpoint<u32>) -> Endpoint<u32>) -> Self {
        Self::of(set_up(Endpoint::new(template(), &[1; 32])))
    }

    fn of(endpoint: Endpoint<u32>) -> Self {
        let (now, caller) = (Instant::now(), Caller::new("ada", 0));
        Self {
            endpoint,
            now,
            caller,
        }
    }

    /// A header with an empty value is left out, also one of the usual ones.
    fn head(&self, verb: &str, headers: Headers) -> Incoming {
        let usual = [
            ("host", "localhost:8000"),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
        ];
        let usual = usual
            .iter()
            .filter(|(name, _)| headers.iter().all(|(it, _)| it != name));
        let mut request = Request::builder().method(verb).uri("/mcp");
        for (name, value) in usual.chain(headers).filter(|(_, value)| !value.is_empty()) {
            request = request.header(*name, *value);
        }
        self.endpoint
            .read_head(request.body(()).unwrap().into_parts().0)
    }

    fn send(&mut self, verb: &str, headers: Headers, body: impl ToString) -> ExchangeId {
        let mut incoming = self.head(verb, headers);
        incoming.push(body.to_string().as_bytes());
        self.finish(incoming)
    }

    fn finish(&mut self, incoming: Incoming) -> ExchangeId {
        let exchange = self
            .endpoint
            .handle_request(incoming, self.caller.clone(), self.now);
        self.held();
        exchange
    }

    fn read(&mut self, exchange: ExchangeId) -> Got {
        let mut got = Got::default();
        for part in from_fn(|| self.endpoint.poll_response(exchange)) {
            got.is_over = matches!(part, ResponsePart::Whole(_) | ResponsePart::End);
            let (head, body) = match part {
                ResponsePart::Whole(response) => {
                    let (head, body) = response.into_parts();
                    (Some(head), body)
                }
                ResponsePart::Head(head) => (Some(head.into_parts().0), Default::default()),
                ResponsePart::Chunk(chunk) => (None, chunk),
                ResponsePart::End => continue,
            };
            if let Some(head) = head {
                (got.status, got.headers) = (head.status.as_u16(), head.headers);
            }
            got.body += std::str::from_utf8(&body).unwrap();
        }
        self.held();
        got
    }

    fn fetch(&mut self, verb: &str, headers: Headers, body: impl ToString) -> Got {
        let exchange = self.send(verb, headers, body);
        self.read(exchange)
    }

    /// A modern request with the headers that mirror it, and `more`.
    fn post_modern(&mut self, method: &str, params: Value, more: Headers) -> ExchangeId {
        let body = modern(1, method, params).to_string();
        let mirrored =
            request_headers(&Envelope::parse(&body).unwrap(), &ParamHeaders::none()).unwrap();
        let mirrored = mirrored.iter().map(|(name, value)| (&**name, &**value));
        self.send(
            "POST",
            &Vec::from_iter(mirrored.chain(more.iter().copied())),
            body,
        )
    }

    fn discover(&mut self, headers: Headers) -> Got {
        let exchange = self.post_modern("server/discover", json!({}), headers);
        self.read(exchange)
    }

    fn call_modern(&mut self, more: Headers) -> (ExchangeId, CallId) {
        (
            self.post_modern("tools/call", tool_params(), more),
            self.request().0,
        )
    }

    fn listen_modern(&mut self) -> ExchangeId {
        let filter = json!({"notifications": {"toolsListChanged": true}});
        let exchange = self.post_modern("subscriptions/listen", filter, &[]);
        self.acknowledge();
        exchange
    }

    fn acknowledge(&mut self) {
        let (call, request, _) = self.request();
        assert_eq!(request["method"], "subscriptions/listen");
        self.endpoint.acknowledge(call, self.now);
    }

    /// Gives the id of a new session, which hears of changes to the tools.
    fn open(&mut self, version: &str) -> String {
        let got = self.fetch("POST", &[], initialize(version, client_capabilities()));
        assert_eq!(got.json()["result"]["protocolVersion"], version);
        self.acknowledge();
        got.header(SESSION).unwrap().to_owned()
    }

    fn post(&mut self, session: &str, message: Value) -> Got {
        self.fetch("POST", &[(SESSION, session)], message)
    }

    fn ping(&mut self, session: &str) -> u16 {
        self.post(session, request(0, "ping", json!({}))).status
    }

    fn call(&mut self, session: &str, id: impl Serialize) -> (ExchangeId, CallId) {
        let exchange = self.send(
            "POST",
            &[(SESSION, session)],
            request(id, "tools/call", tool_params()),
        );
        (exchange, self.request().0)
    }

    fn get(&mut self, session: &str, last_event_id: &str) -> ExchangeId {
        self.send(
            "GET",
            &[(SESSION, session), ("last-event-id", last_event_id)],
            "",
        )
    }

    fn events(&mut self) -> Vec<ServerEvent> {
        from_fn(|| self.endpoint.poll_event())
            .map(|(event, _)| event)
            .collect()
    }

    /// The next event, which is a request.
    #[track_caller]
    fn request(&mut self) -> (CallId, Value, Caller<u32>) {
        match self.endpoint.poll_event() {
            Some((ServerEvent::Request { call, request }, caller)) => {
                (call, written(&request), caller)
            }
            other => panic!("{other:?}"),
        }
    }

    fn respond(&mut self, call: CallId, result: Value) {
        self.endpoint.respond(call, Ok(result), self.now);
    }

    fn progress(&mut self, call: CallId, done: u32, message: &str) {
        self.endpoint
            .report_progress(call, done.into(), None, Some(message), self.now);
    }

    fn announce(&mut self) -> bool {
        self.endpoint
            .broadcast(ToolListChangedNotification::new(), self.now)
    }

    fn hang_up(&mut self, exchange: ExchangeId) {
        self.endpoint.handle_hangup(exchange, self.now);
    }

    /// Only as the endpoint asks for it, so that a missing timer shows.
    fn wait(&mut self, time: Duration) {
        self.now += time;
        while let Some(due) = self.endpoint.poll_timeout().filter(|it| *it <= self.now) {
            self.endpoint.handle_timeout(due);
        }
    }

    #[track_caller]
    fn held(&self) -> usize {
        self.endpoint.check_invariants().unwrap()
    }
}

fn tool_params() -> Value {
    json!({"name": "tool", "_meta": {"progressToken": "p"}})
}

fn methods(messages: &[Value]) -> Vec<&str> {
    messages
        .iter()
        .map(|it| it["method"].as_str().unwrap_or("response"))
        .collect()
}
