use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use super::{LIMITS, SEEDS, STEPS, Tally, broken, cut_short, elements, recent};
use crate::support::*;

struct Run<'a> {
    rng: Rng,
    version: &'static str,
    server: Server,
    tally: &'a mut Tally,
    /// Every request of the client's, and those that are owed a response.
    asked: Vec<u64>,
    owed: BTreeSet<u64>,
    /// Those that a batch may have had its response to before they were cancelled.
    excused: BTreeSet<u64>,
    streams: BTreeSet<StreamId>,
    /// Every call, and those that the handler has: with their request, or `None` to listen.
    calls: Vec<CallId>,
    working: BTreeMap<CallId, Option<u64>>,
    listening: BTreeSet<CallId>,
    rounds: BTreeMap<u64, usize>,
    questions: Vec<Value>,
}

impl Run<'_> {
    fn new_request(&mut self) -> Value {
        let id = self.asked.len() as u64;
        self.asked.push(id);
        self.owed.insert(id);
        let uri = json!({"uri": format!("a:{}", self.rng.u8(..4))});
        let (method, params) = match (self.rng.u8(..8), self.version) {
            (0 | 1, MODERN) => (
                "subscriptions/listen",
                json!({"notifications": {"resourceSubscriptions": [uri["uri"]]}}),
            ),
            (0, _) => ("resources/subscribe", uri),
            (1, _) => (
                ["resources/subscribe", "resources/unsubscribe"][self.rng.usize(..2)],
                uri,
            ),
            (2, _) => ("tools/call", json!({"name": 7})),
            _ => (
                "tools/call",
                json!({"name": id.to_string(), "_meta": {"progressToken": id}}),
            ),
        };
        self.request(id, method, params)
    }

    fn request(&self, id: u64, method: &str, params: Value) -> Value {
        match self.version {
            MODERN => modern(id, method, params),
            _ => request(id, method, params),
        }
    }

    fn read(&mut self, message: Value) {
        self.streams.extend(self.server.read(message));
    }

    fn client_acts(&mut self) {
        match self.rng.u8(..10) {
            0 if self.version == BATCHING => {
                let batch = (0..3).map(|_| self.new_request()).collect();
                self.read(batch);
            }
            0..=4 => {
                let request = self.new_request();
                self.read(request);
            }
            5 => {
                let Some(id) = recent(&mut self.rng, &self.asked) else {
                    return;
                };
                if self.owed.remove(&id) && self.version == BATCHING {
                    self.excused.insert(id);
                }
                self.read(cancelled(id));
            }
            _ => {
                let Some(id) = recent(&mut self.rng, &self.questions) else {
                    return;
                };
                match self.rng.u8(..10) {
                    0 => self.read(failure(id, -1)),
                    1 => self.read(response(id, ada())),
                    2 => {
                        let line = broken(&mut self.rng, &response(id, json!({})));
                        assert_eq!(self.server.read_line(line), None);
                    }
                    _ => self.read(response(id, json!({"roots": []}))),
                }
            }
        }
    }

    /// A line that gets an error of its own, whatever else is open under its id.
    fn client_slips(&mut self) {
        let question = recent(&mut self.rng, &self.questions).unwrap_or(json!(1));
        let in_flight = Vec::from_iter(self.working.values().flatten().copied());
        let (line, id) = match (self.rng.u8(..3), self.rng.choice(in_flight)) {
            (0, Some(id)) => {
                let again = self.request(id, "tools/call", json!({"name": "again"}));
                (again.to_string(), json!(id))
            }
            (1, _) => {
                let answer = response(question, json!({"roots": []}));
                (cut_short(&mut self.rng, &answer), Value::Null)
            }
            _ => {
                let request = request(&question, "tools/list", json!({}));
                (broken(&mut self.rng, &request), question)
            }
        };
        let held = self.server.session.check_invariants();
        self.server.read_line(&line);
        assert_eq!(self.server.session.check_invariants(), held);
        assert_eq!(self.server.events(), []);
        let refusal = only(self.server.sent());
        assert_eq!(refusal["id"], id, "{line:.200}");
        let message = refusal["error"]["message"].as_str().unwrap();
        self.tally
            .note(format!("slip {}: {message}", refusal["error"]["code"]));
    }

    fn handler_acts(&mut self) {
        let Some(call) = recent(&mut self.rng, &self.calls) else {
            return;
        };
        let request = self.working.get(&call).copied().flatten();
        match self.rng.u8(..10) {
            0 => self.server.session.fail(call, RpcError::new(1, "No")),
            1 => {
                let is_sent = self
                    .server
                    .session
                    .notify(call, from_server(progress(request.unwrap_or(0), 1)));
                return assert!(request.is_some() || !is_sent);
            }
            2 => {
                self.server.session.broadcast(from_server(updated("a:1")));
                return;
            }
            _ if self.working.get(&call) == Some(&None) => {
                self.listening.insert(call);
                return self.server.session.acknowledge(call);
            }
            3 | 4 => self.server.respond(call, text(&format!("for {request:?}"))),
            _ => {
                let keys = &["a", "b"][..self.rng.usize(..=2)];
                let requests: Value = keys
                    .iter()
                    .map(|key| (*key, json!({"method": "roots/list"})))
                    .collect();
                let state = format!("for {request:?}");
                self.server.respond(call, json!({"resultType": "input_required", "inputRequests": requests, "requestState": state}));
            }
        }
        self.working.remove(&call);
        self.listening.remove(&call);
    }

    fn observe(&mut self) {
        self.server.session.check_invariants().unwrap();
        for event in self.server.events() {
            match event {
                ServerEvent::Request { call, request } => self.take_request(call, request),
                ServerEvent::Cancelled { call } => {
                    assert!(
                        self.working.remove(&call).is_some(),
                        "cancelled after its end"
                    );
                    self.listening.remove(&call);
                }
                ServerEvent::StreamEnded(stream) => assert!(self.streams.remove(&stream)),
                ServerEvent::Abandoned { .. } => self.tally.note("abandoned"),
                other => panic!("{other:?}"),
            }
        }
        for transmit in self.server.transmits() {
            assert!(
                transmit.stream.is_none_or(|it| self.streams.contains(&it)),
                "on a closed stream: {transmit}"
            );
            if transmit.ends_stream {
                self.streams.remove(&transmit.stream.unwrap());
            }
            elements(parsed(&transmit.line))
                .into_iter()
                .for_each(|it| self.take_message(it));
        }

        assert!(self.working.len() - self.listening.len() <= LIMITS.max_requests);
        assert!(
            self.working.values().filter(|it| it.is_none()).count() <= LIMITS.max_subscriptions
        );
    }

    fn take_request(&mut self, call: CallId, request: RequestFromClient) {
        assert!(!self.calls.contains(&call));
        self.calls.push(call);
        let RequestFromClient::CallToolRequest(CallToolRequest { params, .. }) = request else {
            self.working.insert(call, None);
            return;
        };
        let id = params.name.parse().unwrap();
        assert!(self.owed.contains(&id), "a retry of a call that has ended");
        self.working.insert(call, Some(id));
        if let Some(state) = params.request_state {
            assert_eq!(state, format!("for Some({id})"));
            *self.rounds.entry(id).or_default() += 1;
            assert!(self.rounds[&id] <= LIMITS.max_rounds);
            self.tally.note("retry");
        }
    }

    fn take_message(&mut self, message: Value) {
        match (message["method"].as_str(), message["id"].as_u64()) {
            (Some(_), Some(_)) => self.questions.push(message["id"].clone()),
            (Some("notifications/progress"), _) => {
                assert!(
                    self.owed
                        .contains(&message["params"]["progressToken"].as_u64().unwrap())
                );
            }
            (Some(method), _) => self.tally.note(method),
            (None, id) => {
                let id = id.unwrap();
                assert!(
                    self.owed.remove(&id) || self.excused.remove(&id),
                    "not owed: {message}"
                );
                if let Some(text) = message["result"]["content"][0]["text"].as_str() {
                    assert!(
                        text == format!("for Some({id})")
                            || message["result"]["_meta"][SUBSCRIPTION] == id,
                        "{message}"
                    );
                }
                self.tally
                    .note(message["error"]["message"].as_str().unwrap_or("result"));
            }
        }
    }

    /// Either the client leaves, or all time runs out and the handler ends what it listens to.
    fn end(&mut self) {
        if self.rng.u8(..4) == 0 {
            self.server.session.handle_close();
            self.owed.clear();
            self.observe();
            self.streams.clear();
        }
        while let Some(deadline) = self.server.session.poll_timeout() {
            self.server.wait(deadline - self.server.now);
            self.observe();
        }
        let held = self.server.session.check_invariants();
        assert_eq!(held, Ok(self.listening.len()));
        for call in std::mem::take(&mut self.listening) {
            self.working.remove(&call);
            self.server.respond(call, json!({}));
        }
        self.observe();
        assert_eq!(
            (self.owed.len(), self.working.len(), self.streams.len()),
            (0, 0, 0)
        );
        assert_eq!(self.server.session.check_invariants(), Ok(0));
        assert!(!self.server.session.broadcast(from_server(updated("a:1"))));
    }
}

#[test]
fn the_servers_side_keeps_its_promises() {
    let mut tally = Tally::default();
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let version = REVISIONS[seed as usize % REVISIONS.len()];
        let mut run = Run {
            rng: Rng::with_seed(seed),
            version,
            server: Server::open(version, LIMITS),
            tally: &mut tally,
            asked: Vec::new(),
            owed: BTreeSet::new(),
            excused: BTreeSet::new(),
            streams: BTreeSet::new(),
            calls: Vec::new(),
            working: BTreeMap::new(),
            listening: BTreeSet::new(),
            rounds: BTreeMap::new(),
            questions: Vec::new(),
        };
        for _ in 0..STEPS {
            match run.rng.u8(..10) {
                0 => run.server.wait(SECOND * run.rng.u32(..20)),
                1..=4 => run.client_acts(),
                5 => run.client_slips(),
                _ => run.handler_acts(),
            }
            run.observe();
        }
        run.end();
    }
    tally.assert_reached(&[
        "result",
        "retry",
        "abandoned",
        "notifications/cancelled",
        "notifications/resources/updated",
        "Too many requests",
        "Too many rounds",
        "Too many subscriptions",
        "no result from the server",
        "no answer from the client",
        "answer is unusable",
        "slip -32700",
        "nesting",
        "limit of 2000 bytes",
        "still in flight",
    ]);
}
