//! Messages as JSON, and each session with a clock of its own.

use std::iter::from_fn;
use std::time::{Duration, Instant};

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde::Serialize;
use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";
pub const LATEST_LEGACY: &str = "2025-11-25";
pub const BATCHING: &str = "2025-03-26";
pub const REVISIONS: [&str; 5] = ["2024-11-05", BATCHING, "2025-06-18", LATEST_LEGACY, MODERN];
pub const ERAS: [&str; 2] = [MODERN, LATEST_LEGACY];

pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

pub const SECOND: Duration = Duration::from_secs(1);

pub fn parsed(line: &str) -> Value {
    assert!(!line.contains(['\r', '\n']), "not one line: {line:?}");
    serde_json::from_str(line).unwrap_or_else(|cause| panic!("{cause}: {line}"))
}

pub fn written(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

pub fn typed<T: Decode>(value: Value) -> T {
    T::from_json(&value.to_string()).unwrap()
}

#[track_caller]
pub fn only<T: std::fmt::Debug>(mut items: Vec<T>) -> T {
    assert_eq!(items.len(), 1, "{items:#?}");
    items.remove(0)
}

pub fn request(id: impl Serialize, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub fn response(id: impl Serialize, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub fn failure(id: impl Serialize, code: i64) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "No"}})
}

pub fn cancelled(id: impl Serialize) -> Value {
    notification("notifications/cancelled", json!({"requestId": id}))
}

pub fn client_capabilities() -> Value {
    json!({"elicitation": {"form": {}, "url": {}}, "roots": {}, "sampling": {}})
}

pub fn server_capabilities() -> Value {
    json!({"logging": {}, "resources": {"subscribe": true}, "tools": {"listChanged": true}})
}

/// `params` with what a modern request's `_meta` must hold.
pub fn with_meta(mut params: Value) -> Value {
    params["_meta"][VERSION] = json!(MODERN);
    if params["_meta"].get(CAPABILITIES).is_none() {
        params["_meta"][CAPABILITIES] = client_capabilities();
    }
    params
}

pub fn modern(id: impl Serialize, method: &str, params: Value) -> Value {
    request(id, method, with_meta(params))
}

pub fn initialize(version: &str, capabilities: Value) -> Value {
    let client = json!({"name": "client", "version": "1"});
    let params =
        json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": client});
    request("hello", "initialize", params)
}

pub fn welcome(version: &str, capabilities: Value) -> Value {
    let server = json!({"name": "server", "version": "1"});
    json!({"protocolVersion": version, "capabilities": capabilities, "serverInfo": server})
}

pub fn discovery(capabilities: Value) -> Value {
    json!({
        "resultType": "complete", "ttlMs": 0, "cacheScope": "private",
        "supportedVersions": [MODERN], "capabilities": capabilities,
        "_meta": {"io.modelcontextprotocol/serverInfo": {"name": "server", "version": "1"}},
    })
}

pub fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub fn form() -> Value {
    let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}});
    json!({"message": "Who?", "requestedSchema": schema})
}

pub fn elicit(id: impl Serialize) -> Value {
    request(id, "elicitation/create", form())
}

pub fn sampling(context: &str) -> Value {
    let message = json!({"role": "user", "content": {"type": "text", "text": "Hi"}});
    json!({"messages": [message], "maxTokens": 9, "includeContext": context})
}

/// Lists within lists, to this depth.
pub fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

pub fn ada() -> Value {
    json!({"action": "accept", "content": {"name": "Ada"}})
}

/// A result that asks for a form under each key.
pub fn asking(keys: &[&str], state: &str) -> Value {
    let question = json!({"method": "elicitation/create", "params": form()});
    let requests: Value = keys.iter().map(|key| (*key, question.clone())).collect();
    json!({"resultType": "input_required", "inputRequests": requests, "requestState": state})
}

/// A result that asks one question.
pub fn asking_for(method: &str, params: Value) -> Value {
    let requests = json!({"q": {"method": method, "params": params}});
    json!({"resultType": "input_required", "inputRequests": requests})
}

pub fn progress(token: impl Serialize, done: u32) -> Value {
    notification(
        "notifications/progress",
        json!({"progressToken": token, "progress": done}),
    )
}

pub fn log(level: &str) -> Value {
    notification(
        "notifications/message",
        json!({"level": level, "data": "note"}),
    )
}

pub fn updated(uri: &str) -> Value {
    notification("notifications/resources/updated", json!({"uri": uri}))
}

pub fn tools_changed() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
}

pub fn from_server(mut message: Value) -> NotificationFromServer {
    message.as_object_mut().unwrap().remove("jsonrpc");
    typed(message)
}

#[track_caller]
pub fn assert_error(reply: &Value, id: impl Serialize, code: i64, words: &str) {
    assert_eq!(
        (&reply["id"], &reply["error"]["code"]),
        (&json!(id), &json!(code)),
        "{reply}"
    );
    assert!(
        reply["error"]["message"].as_str().unwrap().contains(words),
        "{reply}"
    );
}

pub struct Server {
    pub session: ServerSession,
    pub now: Instant,
}

impl Server {
    pub fn new(capabilities: Value, limits: Limits) -> Self {
        let session = ServerSession::from_discovery(typed(discovery(capabilities)));
        Self {
            session: session
                .with_limits(limits)
                .with_server_info_in_results(false),
            now: Instant::now(),
        }
    }

    /// With no list changes, and so no subscription that the test did not ask for.
    pub fn open(version: &str, limits: Limits) -> Self {
        let capabilities = json!({"logging": {}, "resources": {"subscribe": true}, "tools": {}});
        let mut server = Self::new(capabilities, limits);
        if version != MODERN {
            server.read(initialize(version, client_capabilities()));
            assert_eq!(only(server.sent())["result"]["protocolVersion"], version);
        }
        server
    }

    /// A session that asks its handler what the server is.
    pub fn relaying(limits: Limits) -> Self {
        Self {
            session: ServerSession::relaying().with_limits(limits),
            now: Instant::now(),
        }
    }

    pub fn read(&mut self, message: Value) -> Option<StreamId> {
        self.read_line(message.to_string())
    }

    pub fn read_line(&mut self, line: impl AsRef<[u8]>) -> Option<StreamId> {
        let stream = self.session.handle_input(line.as_ref(), self.now);
        self.session.check_invariants().unwrap();
        stream
    }

    /// Reads a request in the form of the session's era.
    pub fn ask(&mut self, id: impl Serialize, method: &str, params: Value) -> Option<StreamId> {
        match self.session.legacy_version() {
            Some(_) => self.read(request(id, method, params)),
            None => self.read(modern(id, method, params)),
        }
    }

    #[track_caller]
    pub fn call(&mut self, id: impl Serialize) -> CallId {
        self.ask(id, "tools/call", json!({"name": "tool"}));
        self.request().0
    }

    pub fn events(&mut self) -> Vec<ServerEvent> {
        from_fn(|| self.session.poll_event()).collect()
    }

    /// The one event, which is a request.
    #[track_caller]
    pub fn request(&mut self) -> (CallId, Value) {
        match only(self.events()) {
            ServerEvent::Request { call, request } => (call, written(&request)),
            other => panic!("{other:?}"),
        }
    }

    pub fn respond(&mut self, call: CallId, result: Value) {
        self.session.respond(call, Ok(result), self.now);
    }

    pub fn transmits(&mut self) -> Vec<Transmit> {
        from_fn(|| self.session.poll_transmit()).collect()
    }

    pub fn sent(&mut self) -> Vec<Value> {
        self.transmits().iter().map(|it| parsed(&it.line)).collect()
    }

    pub fn wait(&mut self, time: Duration) {
        self.now += time;
        self.session.handle_timeout(self.now);
    }
}

pub struct Client {
    pub session: ClientSession,
    pub now: Instant,
}

impl Client {
    pub fn new(limits: Limits) -> Self {
        Self::declaring(client_capabilities(), limits)
    }

    pub fn declaring(capabilities: Value, limits: Limits) -> Self {
        let meta = typed(json!({VERSION: MODERN, CAPABILITIES: capabilities}));
        Self {
            session: ClientSession::new(meta).with_limits(limits),
            now: Instant::now(),
        }
    }

    pub fn open(version: &str, limits: Limits) -> Self {
        let mut client = Self::new(limits);
        client.discover(version, server_capabilities());
        client
    }

    /// Opens the session with a server that declares `capabilities`, and gives what the user learns.
    pub fn discover(&mut self, version: &str, capabilities: Value) -> Value {
        self.ask("server/discover", json!({}));
        if version == MODERN {
            self.read(response(1, discovery(capabilities)));
        } else {
            self.read(failure(1, -32601));
            self.read(response(2, welcome(version, capabilities)));
        }
        assert_eq!(self.session.version(), Some(version.into()));
        self.sent();
        self.result().1
    }

    pub fn ask(&mut self, method: &str, params: Value) -> CallId {
        let request = json!({"method": method, "params": with_meta(params)});
        self.session
            .request(typed::<RequestFromClient>(request), self.now)
    }

    /// Calls a tool, and gives the id that the server sees too.
    #[track_caller]
    pub fn call(&mut self, name: &str) -> (CallId, Value) {
        let call = self.ask("tools/call", json!({"name": name}));
        (call, only(self.sent())["id"].take())
    }

    /// Calls the tool again, with `answer` to every request in `required`.
    pub fn retry(&mut self, name: &str, required: &Value, answer: Value) -> CallId {
        let keys = required["inputRequests"].as_object().unwrap().keys();
        let responses: Value = keys.map(|key| (key, answer.clone())).collect();
        let state = &required["requestState"];
        self.ask(
            "tools/call",
            json!({"name": name, "inputResponses": responses, "requestState": state}),
        )
    }

    pub fn read(&mut self, message: Value) {
        self.read_line(message.to_string());
    }

    pub fn read_line(&mut self, line: impl AsRef<[u8]>) {
        self.session.handle_input(line.as_ref(), self.now);
        self.session.check_invariants().unwrap();
    }

    pub fn events(&mut self) -> Vec<ClientEvent> {
        from_fn(|| self.session.poll_event()).collect()
    }

    /// The one event, which is a response.
    #[track_caller]
    pub fn outcome(&mut self) -> (CallId, Result<Reply, CallError>) {
        match only(self.events()) {
            ClientEvent::Response { call, outcome } => (call, outcome),
            other => panic!("{other:?}"),
        }
    }

    #[track_caller]
    pub fn result(&mut self) -> (CallId, Value) {
        let (call, outcome) = self.outcome();
        (call, written(&outcome.unwrap()))
    }

    #[track_caller]
    pub fn assert_refused(&mut self, code: i64, words: &str) {
        match self.outcome().1 {
            Err(CallError::Refused(error))
                if error.code == code && error.message.contains(words) => {}
            other => panic!("{other:?}"),
        }
    }

    /// The events, which are all notifications.
    #[track_caller]
    pub fn notifications(&mut self) -> Vec<(Option<CallId>, Value)> {
        let take = |event| match event {
            ClientEvent::Notification { call, notification } => (call, written(&notification)),
            other => panic!("{other:?}"),
        };
        self.events().into_iter().map(take).collect()
    }

    pub fn transmits(&mut self) -> Vec<Transmit> {
        from_fn(|| self.session.poll_transmit()).collect()
    }

    pub fn sent(&mut self) -> Vec<Value> {
        self.transmits().iter().map(|it| parsed(&it.line)).collect()
    }

    pub fn wait(&mut self, time: Duration) {
        self.now += time;
        self.session.handle_timeout(self.now);
    }
}
