//! The loads of a client's session with a legacy server.

use std::iter::from_fn;
use std::time::Instant;

use mcp_wire::bridge::{CallId, ClientSession};
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use super::{LIMITS, Load, notification, request, response, uri};

pub const LOADS: &[Load] = &[
    ("calls, log messages", log_messages),
    ("calls, progress", progress),
    ("calls, questions", questions),
    ("subscriptions, updates", updates),
    ("subscriptions, their ends", cancellations),
];

struct Client {
    session: ClientSession,
    now: Instant,
}

impl Client {
    fn open() -> Self {
        let mut meta = RequestMetaObject::for_client(Implementation::new("bench", "1"));
        meta.client_capabilities.roots = Some(JsonObject::new());
        let session = ClientSession::new(meta).with_limits(LIMITS);
        let session = session.with_versions(&[ProtocolVersion::V2025_11_25]);
        let mut client = Self {
            session,
            now: Instant::now(),
        };
        client.ask(DiscoverRequest::new(RequestParams::new(
            client.session.meta(),
        )));
        let welcome = json!({
            "protocolVersion": "2025-11-25", "serverInfo": {"name": "bench", "version": "1"},
            "capabilities": {"logging": {}, "resources": {"subscribe": true}},
        });
        client.answer_all(&welcome);
        client
    }

    /// Only the last call wants log messages.
    fn calling(n: usize) -> Self {
        let mut client = Self::open();
        for number in 1..=n {
            let mut meta = client.session.meta().with_progress_token(number as u64);
            meta.log_level = (number == n).then_some(LoggingLevel::Info);
            client.ask(CallToolRequest::new(CallToolRequestParams::new(meta, "a")));
        }
        client
    }

    fn subscribed(n: usize) -> (Self, Vec<CallId>) {
        let mut client = Self::open();
        let listen = |number| {
            let filter = SubscriptionFilter::new().with_resource_subscriptions(vec![uri(number)]);
            let params = SubscriptionsListenRequestParams::new(client.session.meta(), filter);
            client.ask(SubscriptionsListenRequest::new(params))
        };
        let calls = (0..n).map(listen).collect();
        client.answer_all(&json!({}));
        (client, calls)
    }

    fn ask(&mut self, request: impl Into<RequestFromClient>) -> CallId {
        self.session.request(request, self.now)
    }

    fn read(&mut self, message: Value) {
        self.session
            .handle_input(message.to_string().as_bytes(), self.now);
        self.session.poll_timeout();
    }

    fn sent(&mut self) -> Vec<Value> {
        let lines = from_fn(|| self.session.poll_transmit());
        lines.filter_map(|it| it.line.parse().ok()).collect()
    }

    fn answer_all(&mut self, result: &Value) {
        for request in self.sent() {
            self.read(response(&request["id"], result.clone()));
        }
        self.events();
        self.sent();
    }

    fn events(&mut self) -> usize {
        from_fn(|| self.session.poll_event()).count()
    }
}

fn log_messages(n: usize) -> usize {
    let mut client = Client::calling(n);
    for data in 0..n {
        client.read(notification(
            "notifications/message",
            json!({"level": "info", "data": data}),
        ));
    }
    client.events()
}

fn progress(n: usize) -> usize {
    let mut client = Client::calling(n);
    for request in client.sent() {
        if let Some(token) = request.pointer("/params/_meta/progressToken") {
            let params = json!({"progressToken": token, "progress": 1});
            client.read(notification("notifications/progress", params));
        }
    }
    client.events()
}

fn questions(n: usize) -> usize {
    let mut client = Client::calling(n);
    (0..n).for_each(|id| client.read(request(id, "roots/list", json!({}))));
    client.events()
}

fn updates(n: usize) -> usize {
    let (mut client, _) = Client::subscribed(n);
    for number in 0..n {
        client.read(notification(
            "notifications/resources/updated",
            json!({"uri": uri(number)}),
        ));
    }
    client.events()
}

fn cancellations(n: usize) -> usize {
    let (mut client, calls) = Client::subscribed(n);
    calls
        .into_iter()
        .rev()
        .for_each(|it| client.session.cancel(it));
    client.sent().len()
}
