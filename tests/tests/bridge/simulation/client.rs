use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use super::{LIMITS, SEEDS, STEPS, Tally, broken, cut_short, elements, recent};
use crate::support::*;

/// Every call has the same one.
const TOKEN: u64 = 7;

struct Run<'a> {
    rng: Rng,
    version: &'static str,
    client: Client,
    tally: &'a mut Tally,
    /// Every call, and those that are owed a response: with their tool, or `None` to listen.
    calls: Vec<CallId>,
    owed: BTreeMap<CallId, Option<String>>,
    /// The retries that bring the state of another tool's call.
    forged: BTreeSet<CallId>,
    /// Each tool's name with a result that asked for input.
    required: Vec<(String, Value)>,
    rounds: BTreeMap<String, usize>,
    /// Every request that the server got, and the ids of the tool calls that it has open.
    requests: Vec<Value>,
    running: BTreeSet<u64>,
    watched: BTreeSet<String>,
    /// Every request of the server's, and those that are owed a response.
    questions: Vec<u64>,
    unanswered: BTreeSet<u64>,
    /// Those that the user has yet to be told of.
    broken_lines: usize,
}

impl Run<'_> {
    fn user_acts(&mut self) {
        let name = self.calls.len().to_string();
        let (call, tool) = match (self.rng.u8(..12), recent(&mut self.rng, &self.required)) {
            (0, _) => {
                let Some(call) = recent(&mut self.rng, &self.calls) else {
                    return;
                };
                self.owed.remove(&call);
                return self.client.session.cancel(call);
            }
            (1, _) => {
                let uris = [self.rng.u8(..3), self.rng.u8(..3)].map(|n| format!("a:{n}"));
                (
                    self.client.ask(
                        "subscriptions/listen",
                        json!({"notifications": {"resourceSubscriptions": uris}}),
                    ),
                    None,
                )
            }
            (2, Some((_, required))) => {
                return self
                    .client
                    .session
                    .abandon(required["requestState"].as_str().unwrap());
            }
            (3, Some((_, required))) => {
                let call = self.client.retry(&name, &required, json!({"roots": []}));
                self.forged.insert(call);
                (call, Some(name))
            }
            (4..=8, Some((name, required))) => (
                self.client.retry(&name, &required, json!({"roots": []})),
                Some(name),
            ),
            _ => {
                let meta = json!({"progressToken": TOKEN});
                (
                    self.client
                        .ask("tools/call", json!({"name": name, "_meta": meta})),
                    Some(name),
                )
            }
        };
        self.calls.push(call);
        self.owed.insert(call, tool);
    }

    fn server_acts(&mut self) {
        let Some(request) = recent(&mut self.rng, &self.requests) else {
            return;
        };
        let (id, is_legacy) = (request["id"].as_u64().unwrap(), self.version != MODERN);
        let message = match (request["method"].as_str().unwrap(), self.rng.u8(..12)) {
            ("server/discover", _) if is_legacy => failure(id, -32601),
            ("server/discover", _) => response(id, discovery(server_capabilities())),
            ("initialize", _) if is_legacy => {
                response(id, welcome(self.version, server_capabilities()))
            }
            ("initialize", _) | (_, 0) => failure(id, 1),
            (_, 1) => updated("a:1"),
            ("tools/call", 2) => {
                let mut report = progress(&request["params"]["_meta"]["progressToken"], 1);
                report["params"]["message"] = request["params"]["name"].clone();
                report
            }
            ("tools/call", 3) if is_legacy && !self.questions.is_empty() => {
                let question = recent(&mut self.rng, &self.questions).unwrap();
                self.unanswered.remove(&question);
                cancelled(question)
            }
            ("tools/call", 4..=9) if is_legacy => {
                let question = self.questions.len() as u64;
                self.questions.push(question);
                self.unanswered.insert(question);
                crate::support::request(question, "roots/list", json!({}))
            }
            ("tools/call", _) => response(id, text(request["params"]["name"].as_str().unwrap())),
            ("subscriptions/listen", 2..=9) => notification(
                "notifications/subscriptions/acknowledged",
                json!({"notifications": {}, "_meta": {SUBSCRIPTION: id}}),
            ),
            _ => response(id, json!({})),
        };
        let is_response = message.get("method").is_none();
        let is_broken = is_response && self.rng.u8(..12) == 0;
        if is_response {
            self.running.remove(&id);
        }
        let is_refusal = is_broken || message.get("error").is_some();
        if is_refusal && request["method"] == "resources/subscribe" {
            self.watched
                .remove(request["params"]["uri"].as_str().unwrap());
        }
        if is_broken {
            self.broken_lines += 1;
            return self.client.read_line(broken(&mut self.rng, &message));
        }
        let is_batched = self.client.session.version() == Some(BATCHING.into()) && self.rng.bool();
        self.client.read(if is_batched {
            json!([message])
        } else {
            message
        });
    }

    /// A line that ends nothing, whatever is open under its id.
    fn server_slips(&mut self) {
        let id = recent(&mut self.rng, &self.requests).map_or(json!(1), |it| it["id"].clone());
        let takes_requests = self.client.session.version() != Some(PROTOCOL_VERSION);
        let (line, refused, ignored) = match (self.rng.u8(..3), self.rng.choice(&self.unanswered)) {
            (0, Some(open)) => {
                let again = request(open, "roots/list", json!({}));
                (again.to_string(), Some(json!(open)), 0)
            }
            (1, _) => (
                cut_short(&mut self.rng, &response(id, text("cut"))),
                None,
                1,
            ),
            _ => {
                let line = broken(&mut self.rng, &request(&id, "roots/list", json!({})));
                (line, takes_requests.then_some(id), 1)
            }
        };
        let held = self.client.session.check_invariants();
        self.client.read_line(&line);
        assert_eq!(self.client.session.check_invariants(), held);
        let (events, sent) = (self.client.events(), self.client.sent());
        let is_ignored = |event: &ClientEvent| matches!(event, ClientEvent::Ignored { .. });
        assert!(
            events.len() == ignored && events.iter().all(is_ignored),
            "{events:?}"
        );
        assert!(sent.iter().map(|it| &it["id"]).eq(&refused), "{sent:?}");
        for refusal in sent {
            self.tally
                .note(refusal["error"]["message"].as_str().unwrap());
        }
    }

    fn observe(&mut self) {
        self.client.session.check_invariants().unwrap();
        for event in self.client.events() {
            match event {
                ClientEvent::Response { call, outcome } => self.take_response(call, outcome),
                ClientEvent::Notification {
                    call: Some(call),
                    notification,
                } => {
                    let tool = self.owed.get(&call).expect("a notification after the end");
                    if let NotificationFromServer::ProgressNotification(report) = &notification {
                        assert_eq!(report.params.progress_token, TOKEN.into());
                        assert_eq!(report.params.message, *tool);
                    }
                    self.tally.note(notification.method());
                }
                ClientEvent::Notification { call: None, .. } => assert_eq!(self.version, MODERN),
                ClientEvent::Ignored { .. } if self.broken_lines > 0 => self.broken_lines -= 1,
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(self.broken_lines, 0);
        for message in self.client.sent().into_iter().flat_map(elements) {
            self.take_message(message);
        }
        assert!(self.running.len() <= LIMITS.max_requests);
        assert!(
            self.owed.values().filter(|tool| tool.is_none()).count() <= LIMITS.max_subscriptions
        );
    }

    fn take_response(&mut self, call: CallId, outcome: Result<Reply, CallError>) {
        let tool = self.owed.remove(&call).expect("a second response");
        if self.forged.contains(&call) {
            assert!(
                matches!(&outcome, Err(CallError::Refused(error)) if error.code == -32602),
                "{outcome:?}"
            );
        }
        match (outcome.map(|reply| written(&reply)), tool) {
            (Ok(result), Some(tool)) if result["resultType"] == "input_required" => {
                *self.rounds.entry(tool.clone()).or_default() += 1;
                assert!(self.rounds[&tool] <= LIMITS.max_rounds);
                self.required.push((tool, result));
            }
            (Ok(result), Some(tool)) => {
                assert_eq!(result["content"], text(&tool)["content"]);
                self.tally.note(if self.rounds.contains_key(&tool) {
                    "result of a retry"
                } else {
                    "result"
                });
            }
            (Ok(_), None) => {}
            (Err(error), _) => self.tally.note(error.to_string()),
        }
    }

    fn take_message(&mut self, message: Value) {
        let (id, uri) = (message["id"].as_u64(), message["params"]["uri"].as_str());
        match (message["method"].as_str(), id) {
            (None, id) => {
                assert!(self.unanswered.remove(&id.unwrap()), "not owed: {message}");
                return self
                    .tally
                    .note(message["error"]["message"].as_str().unwrap_or("answer"));
            }
            (Some("notifications/cancelled"), _) => {
                _ = self
                    .running
                    .remove(&message["params"]["requestId"].as_u64().unwrap())
            }
            (Some("tools/call"), Some(id)) => _ = self.running.insert(id),
            (Some("resources/subscribe"), _) => _ = self.watched.insert(uri.unwrap().to_owned()),
            (Some("resources/unsubscribe"), _) => _ = self.watched.remove(uri.unwrap()),
            _ => {}
        }
        if id.is_some() {
            for path in ["/id", "/params/_meta/progressToken"] {
                let own = message.pointer(path);
                let is_taken = self.requests.iter().any(|known| known.pointer(path) == own);
                assert!(own.is_none() || !is_taken, "{message}");
            }
            self.requests.push(message);
        }
    }

    /// Either the server leaves, or all time runs out and the user ends what they listen to.
    fn end(&mut self) {
        let is_gone = self.rng.u8(..4) == 0;
        if is_gone {
            self.client.session.handle_close();
            self.observe();
        }
        while let Some(deadline) = self.client.session.poll_timeout() {
            self.client.wait(deadline - self.client.now);
            self.observe();
        }
        for (call, tool) in std::mem::take(&mut self.owed) {
            assert!(tool.is_none() && !is_gone, "no response to {call:?}");
            self.client.session.cancel(call);
        }
        self.observe();
        assert_eq!(self.client.session.check_invariants(), Ok(0));
        if !is_gone {
            assert_eq!(
                (self.running.len(), self.unanswered.len(), &self.watched),
                (0, 0, &BTreeSet::new())
            );
        }
    }
}

#[test]
fn the_clients_side_keeps_its_promises() {
    let mut tally = Tally::default();
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let mut run = Run {
            rng: Rng::with_seed(seed),
            version: REVISIONS[seed as usize % REVISIONS.len()],
            client: Client::new(LIMITS),
            tally: &mut tally,
            calls: Vec::new(),
            owed: BTreeMap::new(),
            forged: BTreeSet::new(),
            required: Vec::new(),
            rounds: BTreeMap::new(),
            requests: Vec::new(),
            running: BTreeSet::new(),
            watched: BTreeSet::new(),
            questions: Vec::new(),
            unanswered: BTreeSet::new(),
            broken_lines: 0,
        };
        for _ in 0..STEPS {
            match run.rng.u8(..10) {
                0 => run.client.wait(SECOND * run.rng.u32(..20)),
                1..=4 => run.user_acts(),
                5 => run.server_slips(),
                _ => run.server_acts(),
            }
            run.observe();
        }
        run.end();
    }
    tally.assert_reached(&[
        "result of a retry",
        "notifications/progress",
        "notifications/resources/updated",
        "Too many requests",
        "Too many rounds",
        "Too many subscriptions",
        "no response from the server",
        "no answer from the client",
        "The client gave no answer",
        "No call is in flight",
        "/params/requestState",
        "went away",
        "response is unusable",
        "nesting",
        "limit of 2000 bytes",
        "still in flight",
    ]);
}
