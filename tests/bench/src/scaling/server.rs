//! The loads of a server's session with a legacy client.

use std::iter::from_fn;
use std::time::Instant;

use mcp_wire::bridge::{CallId, ServerEvent, ServerSession};
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use super::{LIMITS, Load, notification, request, response, uri};

pub const LOADS: &[Load] = &[
    ("calls, cancellations", cancellations),
    ("calls, timeouts", timeouts),
    ("questions, answers", answers),
    ("subscriptions, updates", updates),
    ("subscriptions, their ends", unsubscribes),
];

struct Server {
    session: ServerSession,
    now: Instant,
}

impl Server {
    /// It has read `n` requests, which are these calls.
    fn with(n: usize, method: &str) -> (Self, Vec<CallId>) {
        let resources = ServerCapabilitiesResources::new().with_subscribe(true);
        let capabilities = ServerCapabilities::new().with_resources(resources);
        let session = ServerSession::new(Implementation::new("bench", "1"), capabilities);
        let (session, now) = (session.with_limits(LIMITS), Instant::now());
        let mut server = Self { session, now };
        let hello = json!({
            "protocolVersion": "2025-11-25", "capabilities": {"roots": {}},
            "clientInfo": {"name": "bench", "version": "1"},
        });
        server.read(request(0, "initialize", hello));
        (0..n).for_each(|id| server.read(request(id, method, json!({"uri": uri(id)}))));
        server.sent();
        let calls = server.calls();
        (server, calls)
    }

    fn subscribed(n: usize) -> Self {
        let (mut server, calls) = Self::with(n, "resources/subscribe");
        calls
            .into_iter()
            .for_each(|it| server.session.acknowledge(it));
        server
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

    /// The calls that have begun or were cancelled.
    fn calls(&mut self) -> Vec<CallId> {
        let call = |event| match event {
            ServerEvent::Request { call, .. } | ServerEvent::Cancelled { call } => Some(call),
            _ => None,
        };
        from_fn(|| self.session.poll_event())
            .filter_map(call)
            .collect()
    }
}

fn cancellations(n: usize) -> usize {
    let (mut server, _) = Server::with(n, "resources/read");
    for id in (0..n).rev() {
        server.read(notification(
            "notifications/cancelled",
            json!({"requestId": id}),
        ));
    }
    server.calls().len()
}

fn timeouts(n: usize) -> usize {
    let (mut server, _) = Server::with(n, "resources/read");
    server
        .session
        .handle_timeout(server.now + LIMITS.response_timeout);
    server.calls().len()
}

fn answers(n: usize) -> usize {
    let (mut server, calls) = Server::with(n, "resources/read");
    let required =
        json!({"resultType": "input_required", "inputRequests": {"a": {"method": "roots/list"}}});
    for call in calls {
        server.session.respond(call, Ok(&required), server.now);
    }
    for question in server.sent().iter().rev() {
        server.read(response(&question["id"], json!({"roots": []})));
    }
    server.calls().len()
}

fn updates(n: usize) -> usize {
    let mut server = Server::subscribed(n);
    let update =
        |it| ResourceUpdatedNotification::new(ResourceUpdatedNotificationParams::new(uri(it)));
    (0..n)
        .filter(|&it| server.session.broadcast(update(it)))
        .count()
}

fn unsubscribes(n: usize) -> usize {
    let mut server = Server::subscribed(n);
    for id in (0..n).rev() {
        server.read(request(
            id,
            "resources/unsubscribe",
            json!({"uri": uri(id)}),
        ));
    }
    server.calls().len()
}
