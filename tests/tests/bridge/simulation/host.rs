//! A host with questions as events, tasks and roots, whose server is restarted now and then.
//!
//! Each call has a tool of its own name, and each form a message of its own, which its answer repeats.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use super::{LIMITS, SEEDS, STEPS, Tally, broken, recent};
use crate::host::{Host, task_capabilities, tool};
use crate::support::*;

/// One run of the server's process.
#[derive(Default)]
struct Process {
    version: &'static str,
    requests: Vec<Value>,
    /// Its own requests that are owed a response.
    unanswered: BTreeSet<String>,
    /// Each task that the client has been told of, and has neither seen end nor cancelled.
    tasks: BTreeSet<String>,
    /// The requests that have had a response.
    answered: BTreeSet<u64>,
}

struct Run<'a> {
    rng: Rng,
    host: Host,
    process: Process,
    tally: &'a mut Tally,
    calls: Vec<CallId>,
    /// With their tool, or `None` to listen.
    owed: BTreeMap<CallId, Option<String>>,
    /// Each tool with each state in which any process has been asked to run it.
    runs: BTreeSet<(String, Option<String>)>,
    /// Every question that the user was asked, and the messages of those that are open.
    questions: Vec<QuestionId>,
    open: BTreeMap<QuestionId, (Option<CallId>, String)>,
    asked: BTreeSet<String>,
    /// The messages that the user has answered, and no process has had the answer to.
    answers: BTreeSet<String>,
    names: usize,
}

fn form_request(message: &str) -> Value {
    let mut params = form();
    params["message"] = json!(message);
    json!({"method": "elicitation/create", "params": params})
}

impl Run<'_> {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn user_acts(&mut self) {
        let (now, name) = (self.host.now, self.name());
        let question = recent(&mut self.rng, &self.questions);
        let (call, tool) = match (self.rng.u8(..20), question) {
            (0, _) => {
                if let Some(call) = recent(&mut self.rng, &self.calls) {
                    self.owed.remove(&call);
                    self.host.session.cancel(call);
                }
                return;
            }
            (1, _) => return self.host.session.set_roots([Root::new("file:///b")], now),
            (2, _) => (
                self.host.ask(
                    "subscriptions/listen",
                    json!({"notifications": {"toolsListChanged": true}}),
                ),
                None,
            ),
            (3, Some(question)) => {
                self.open.remove(&question);
                return self.host.session.refuse(
                    question,
                    RpcError::new(1, "Refused by the user"),
                    now,
                );
            }
            (4..=14, Some(question)) => {
                let message = self.open.remove(&question).map(|(_, message)| message);
                let answer =
                    ElicitResult::accept(&json!({"name": message.as_deref().unwrap_or("late")}));
                self.answers.extend(message);
                return self
                    .host
                    .session
                    .answer(question, answer.unwrap(), now)
                    .unwrap();
            }
            _ => (self.host.send(self.host.tool_call(&name)), Some(name)),
        };
        self.calls.push(call);
        self.owed.insert(call, tool);
    }

    fn server_acts(&mut self) {
        let Process {
            requests,
            answered,
            version,
            ..
        } = &self.process;
        let waiting = requests
            .iter()
            .filter(|it| !answered.contains(&it["id"].as_u64().unwrap()));
        let waiting = Vec::from_iter(waiting.cloned());
        let among = if self.rng.u8(..8) == 0 {
            requests
        } else {
            &waiting
        };
        let (is_legacy, version) = (*version != MODERN, *version);
        let Some(request) = recent(&mut self.rng, among) else {
            return;
        };
        let (id, params, name) = (
            request["id"].as_u64().unwrap(),
            &request["params"],
            self.name(),
        );
        let is_first = !self.process.answered.contains(&id);
        // A task has the name of its tool.
        let task = params["taskId"]
            .as_str()
            .or(params["name"].as_str())
            .unwrap_or_default();
        let status =
            |status: &str| json!({"taskId": task, "status": status, "pollIntervalMs": 500});
        let mut is_running = None;
        let result = match (request["method"].as_str().unwrap(), self.rng.u8(..10)) {
            ("server/discover", _) if !is_legacy => discovery(server_capabilities()),
            ("initialize", _) if is_legacy => welcome(version, task_capabilities()),
            ("server/discover" | "initialize", _) | ("tools/call", 0) => {
                self.process.answered.insert(id);
                return self.host.read(failure(id, -32601));
            }
            ("tools/call" | "tasks/get", 1) if is_first => {
                self.process.answered.insert(id);
                return self
                    .host
                    .read_line(broken(&mut self.rng, &response(id, json!({}))));
            }
            (_, 2..=4) if is_legacy => return self.ask_on_its_own(name),
            ("tools/list", _) => {
                let mut tools = Vec::from_iter(self.owed.values().flatten().map(|name| tool(name)));
                (tools.iter_mut().step_by(2))
                    .for_each(|it| it["execution"] = json!({"taskSupport": "required"}));
                json!({"tools": tools})
            }
            ("tools/call", _) if params.get("task").is_some() => {
                is_running = Some(true);
                json!({"task": status("working")})
            }
            ("tools/call", 2..=4) => {
                let second = self.name();
                let requests = json!({&name: form_request(&name), &second: form_request(&second), "roots": {"method": "roots/list"}});
                json!({"resultType": "input_required", "inputRequests": requests, "requestState": name})
            }
            ("tools/call", 5..=8) if !is_legacy => {
                is_running = Some(true);
                let mut created = status("working");
                created["resultType"] = json!("task");
                created
            }
            ("tools/call", _) => text(task),
            ("tasks/result", _) => {
                is_running = Some(false);
                text(task)
            }
            ("tasks/get", 2..=6) => {
                let mut waiting = status("input_required");
                waiting["inputRequests"] = json!({&name: form_request(&name)});
                waiting
            }
            ("tasks/get", 7) => status("working"),
            ("tasks/get", _) => {
                is_running = Some(false);
                let mut completed = status("completed");
                completed["result"] = text(task);
                completed
            }
            ("subscriptions/listen", _) => {
                let agreed = json!({"notifications": {}, "_meta": {SUBSCRIPTION: id}});
                self.process.answered.insert(id);
                return self.host.read(notification(
                    "notifications/subscriptions/acknowledged",
                    agreed,
                ));
            }
            _ => json!({}),
        };
        match is_running {
            Some(true) if is_first => _ = self.process.tasks.insert(task.to_owned()),
            Some(false) => _ = self.process.tasks.remove(task),
            _ => {}
        }
        self.process.answered.insert(id);
        self.host.read(response(id, result));
    }

    /// What only a legacy server does.
    fn ask_on_its_own(&mut self, name: String) {
        let mut message = match (self.rng.u8(..6), self.process.unanswered.first().cloned()) {
            (0, _) => return self.host.read(tools_changed()),
            (1, Some(open))
                if self.asked.contains(&open) && self.open.values().any(|it| it.1 == open) =>
            {
                self.process.unanswered.remove(&open);
                return self.host.read(cancelled(open));
            }
            (2, _) => json!({"method": "roots/list"}),
            _ => form_request(&name),
        };
        if let Some(task) = self.process.tasks.last().filter(|_| self.rng.bool()) {
            message["params"]["_meta"] =
                json!({"io.modelcontextprotocol/related-task": {"taskId": task}});
        }
        (message["jsonrpc"], message["id"]) = (json!("2.0"), json!(name));
        self.process.unanswered.insert(name);
        self.host.read(message);
    }

    fn restart(&mut self) {
        if self.host.session.may_have_died_of_probe() {
            self.tally.note("a death during the probe");
        }
        // After a fatal probe the session takes every process for a legacy one, until it is told otherwise.
        let version = self
            .rng
            .choice([self.process.version, LATEST_LEGACY])
            .unwrap();
        self.process = Process {
            version,
            ..Process::default()
        };
        self.host.reopen();
    }

    fn take_events(&mut self) {
        self.host.session.check_invariants().unwrap();
        for event in self.host.events() {
            match event {
                ClientEvent::Question {
                    question,
                    call,
                    request,
                    ..
                } => {
                    let message = written(&request)["params"]["message"]
                        .as_str()
                        .unwrap()
                        .to_owned();
                    assert!(self.asked.insert(message.clone()), "asked twice");
                    assert!(self.questions.last() < Some(&question));
                    assert!(call.is_none_or(|it| self.owed.contains_key(&it)));
                    self.questions.push(question);
                    self.open.insert(question, (call, message));
                }
                ClientEvent::Withdrawn { question, .. } => {
                    assert!(self.open.remove(&question).is_some(), "not open");
                    self.tally.note("withdrawn");
                }
                ClientEvent::Response { call, outcome } => self.take_response(call, outcome),
                ClientEvent::TaskStatus { call, task_id, .. } => {
                    assert_eq!(self.owed[&call], Some(task_id))
                }
                ClientEvent::Notification { call, .. } => {
                    assert_eq!(self.owed[&call.unwrap()], None)
                }
                ClientEvent::Ignored { .. } => {}
                other => panic!("{other:?}"),
            }
        }
        let has_call =
            |(call, _): &(Option<CallId>, _)| call.is_none_or(|it| self.owed.contains_key(&it));
        assert!(
            self.open.values().all(has_call),
            "a question has outlived its call"
        );
    }

    fn take_response(&mut self, call: CallId, outcome: Result<Reply, CallError>) {
        let Some(tool) = self.owed.remove(&call).expect("a second response") else {
            return;
        };
        match outcome {
            Ok(reply) => assert_eq!(written(&reply)["content"], text(&tool)["content"]),
            Err(error) => {
                // With this, to send it after all would be the second time.
                assert!(error != CallError::NotSent || self.runs.insert((tool, None)));
                self.tally.note(error.to_string());
            }
        }
    }

    fn take_messages(&mut self) {
        for message in self.host.sent() {
            let (method, params) = (message["method"].as_str(), &message["params"]);
            let word = |key: &str| params[key].as_str().map(str::to_owned);
            let mut answers = params["inputResponses"]
                .as_object()
                .cloned()
                .unwrap_or_default();
            match method {
                None => {
                    let id = message["id"].as_str().unwrap();
                    assert!(self.process.unanswered.remove(id), "not owed: {message}");
                    answers.insert(id.to_owned(), message["result"].clone());
                }
                Some("tools/call") => {
                    assert!(
                        self.runs
                            .insert((word("name").unwrap(), word("requestState"))),
                        "twice: {message}"
                    );
                }
                Some("tasks/cancel") => _ = self.process.tasks.remove(&word("taskId").unwrap()),
                _ => {}
            }
            for (key, answer) in answers.iter().filter(|(_, it)| it.get("action").is_some()) {
                assert_eq!(answer["content"]["name"], *key);
                assert!(self.answers.remove(key), "{message}");
                self.tally
                    .note(format!("an answer in {}", method.unwrap_or("a response")));
            }
            self.tally
                .note(format!("sent {}", method.unwrap_or("a response")));
            if method.is_some() && message.get("id").is_some() {
                self.process.requests.push(message);
            }
        }
    }

    /// The server says no more, all time runs out, and the user ends what is left.
    fn end(&mut self) {
        self.take_messages();
        while let Some(deadline) = self.host.session.poll_timeout() {
            let left = deadline.saturating_duration_since(self.host.now);
            self.host.wait(left);
            self.take_events();
            self.take_messages();
        }
        for (call, tool) in std::mem::take(&mut self.owed) {
            let is_endless =
                |task| self.process.version != MODERN && self.process.tasks.contains(task);
            assert!(
                tool.as_ref().is_none_or(is_endless),
                "no response to {call:?}"
            );
            self.host.session.cancel(call);
        }
        self.take_events();
        self.take_messages();
        assert_eq!(self.host.session.check_invariants(), Ok(0));
        assert_eq!((self.open.len(), self.process.unanswered.len()), (0, 0));
        assert_eq!(self.process.tasks, BTreeSet::new());
    }
}

#[test]
fn a_host_keeps_its_promises() {
    let mut tally = Tally::default();
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let limits = if seed % 3 == 0 {
            LIMITS.with_hard_limit(SECOND * 90)
        } else {
            LIMITS
        };
        let mut run = Run {
            rng: Rng::with_seed(seed),
            host: Host::new(|it| it.with_limits(limits).with_tasks_followed().with_roots([])),
            process: Process {
                version: ERAS[seed as usize % 2],
                ..Process::default()
            },
            tally: &mut tally,
            calls: Vec::new(),
            owed: BTreeMap::new(),
            runs: BTreeSet::new(),
            questions: Vec::new(),
            open: BTreeMap::new(),
            asked: BTreeSet::new(),
            answers: BTreeSet::new(),
            names: 0,
        };
        for _ in 0..STEPS {
            match run.rng.u8(..60) {
                0 => run.restart(),
                1 => run.host.wait(SECOND * run.rng.u32(..30)),
                2..=9 => run.host.wait(SECOND),
                10..=29 => run.user_acts(),
                _ => {
                    run.take_messages();
                    run.server_acts();
                }
            }
            run.take_events();
        }
        run.end();
    }
    tally.assert_reached(&[
        "an answer in tools/call",
        "an answer in tasks/update",
        "an answer in a response",
        "withdrawn",
        "sent tasks/result",
        "sent tasks/cancel",
        "sent notifications/roots/list_changed",
        "a death during the probe",
        "before the request was sent",
        "went away without a response",
        "Refused by the user",
        "no answer from the client",
        "no response from the server",
        "Too many requests",
        "response is unusable",
    ]);
}
