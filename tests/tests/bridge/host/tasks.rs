use super::*;

pub fn status(status: &str, members: Value) -> Value {
    let mut task = json!({"taskId": "t", "status": status, "ttlMs": null, "pollIntervalMs": 2000});
    task.as_object_mut()
        .unwrap()
        .extend(members.as_object().unwrap().clone());
    task
}

pub fn created() -> Value {
    status("working", json!({"resultType": "task"}))
}

fn waiting_for(keys: &[&str]) -> Value {
    status(
        "input_required",
        json!({"inputRequests": asking(keys, "")["inputRequests"]}),
    )
}

impl Host {
    /// A modern session whose call has just become the task `t`.
    pub(super) fn following(limits: Limits) -> (Self, CallId) {
        let mut host = Self::open(MODERN, |it| it.with_tasks_followed().with_limits(limits));
        let call = host.send(host.tool_call("slow"));
        host.serve("tools/call", created());
        assert_eq!(host.task_status(), (call, "t".into(), None));
        (host, call)
    }

    #[track_caller]
    pub(super) fn task_status(&mut self) -> (CallId, String, Option<String>) {
        match only(self.events()) {
            ClientEvent::TaskStatus {
                call,
                task_id,
                message,
                ..
            } => (call, task_id, message),
            other => panic!("{other:?}"),
        }
    }

    /// Lets the server's interval pass, and answers the poll.
    #[track_caller]
    pub(super) fn poll(&mut self, task: Value) -> Value {
        self.wait(SECOND);
        self.assert_quiet();
        self.wait(SECOND);
        self.serve("tasks/get", task)
    }
}

#[test]
fn a_task_is_polled_to_its_result_however_long_it_takes() {
    let (mut host, call) = Host::following(Limits::new().with_response_timeout(SECOND));
    let poll = host.poll(status("working", json!({"statusMessage": "Half"})));
    assert_eq!(poll["params"]["taskId"], "t");
    let declared = &poll["params"]["_meta"][CAPABILITIES]["extensions"];
    assert_eq!(*declared, json!({"io.modelcontextprotocol/tasks": {}}));
    assert_eq!(host.task_status().2.as_deref(), Some("Half"));
    for state in ["working", "paused"] {
        host.poll(status(state, json!({"statusMessage": "Half"})));
    }
    host.poll(status("completed", json!({"result": text("done")})));
    let (ended, reply) = host.outcome();
    let result = reply.unwrap().parse::<CallToolRequest>();
    assert_eq!(
        (ended, result),
        (call, Ok(CallToolResult::text("done").into()))
    );
    host.assert_empty();
}

#[test]
fn the_interval_has_a_floor_and_a_default() {
    for (interval, expected) in [
        (json!(0), 20),
        (json!(-5), 1000),
        (json!(null), 1000),
        (json!(30.0), 30),
    ] {
        let mut host = Host::open(MODERN, ClientSession::with_tasks_followed);
        host.send(host.tool_call("a"));
        let mut task = created();
        task["pollIntervalMs"] = interval;
        host.serve("tools/call", task);
        assert_eq!(
            host.session.poll_timeout(),
            Some(host.now + SECOND / 1000 * expected)
        );
    }
}

#[test]
fn a_task_that_has_ended_already_is_fetched_at_once() {
    let mut host = Host::open(MODERN, ClientSession::with_tasks_followed);
    host.send(host.tool_call("a"));
    host.serve(
        "tools/call",
        status("completed", json!({"resultType": "task"})),
    );
    assert_eq!(only(host.sent())["method"], "tasks/get");
}

#[test]
fn a_task_that_ends_badly_fails_the_call() {
    for (task, words, is_cancelled) in [
        (
            status("failed", json!({"error": {"code": 7, "message": "Boom"}})),
            "Boom",
            false,
        ),
        (
            status("failed", json!({"statusMessage": "Disk"})),
            "failed: Disk",
            false,
        ),
        (status("cancelled", json!({})), "was cancelled", false),
        (status("completed", json!({})), "/result/result", false),
        (
            status("completed", json!({"result": asking(&["a"], "s")})),
            "a final result",
            false,
        ),
        (json!({}), "/result/status", true),
    ] {
        let (mut host, _) = Host::following(Limits::new());
        host.poll(task);
        let error = host.outcome().1.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(host.sent().len(), usize::from(is_cancelled));
        host.assert_empty();
    }
}

#[test]
fn a_tasks_questions_are_asked_once_and_answered_together() {
    let (mut host, call) = Host::following(Limits::new());
    host.poll(waiting_for(&["a", "b"]));
    let asked = host.questions();
    assert_eq!(asked[0].1, Some(call));
    host.answer(asked[0].0);
    host.poll(waiting_for(&["a", "b"]));
    host.answer(asked[1].0);
    let update = host.serve("tasks/update", json!({}));
    assert_eq!(
        update["params"]["inputResponses"],
        json!({"a": ada(), "b": ada()})
    );

    // A server may be slow to show that it has the answers.
    host.poll(waiting_for(&["a", "b"]));
    host.poll(status("working", json!({})));
    host.poll(waiting_for(&["a"]));
    host.poll(waiting_for(&["c"]));
    let (question, _) = only(host.questions());
    host.poll(status("working", json!({})));
    host.assert_withdrawn(question);
    host.answer(question);
    host.poll(status("completed", json!({"result": text("done")})));
    assert_eq!(host.result().0, call);
    host.assert_empty();
}

#[test]
fn the_session_answers_a_task_for_the_roots() {
    let mut host = Host::open(MODERN, |it| it.with_tasks_followed().with_roots([]));
    host.send(host.tool_call("a"));
    host.serve("tools/call", created());
    host.task_status();
    host.poll(status(
        "input_required",
        json!({"inputRequests": {"r": {"method": "roots/list"}}}),
    ));
    assert_eq!(
        only(host.sent())["params"]["inputResponses"],
        json!({"r": {"roots": []}})
    );
}

#[test]
fn a_poll_or_an_update_whose_stream_breaks_is_repeated_a_few_times() {
    let (mut host, _) = Host::following(Limits::new());
    host.poll(waiting_for(&["a"]));
    let (question, _) = only(host.questions());
    host.answer(question);
    for _ in 0..3 {
        let (update, now) = (only(host.transmits()), host.now);
        assert!(update.line.contains("Ada"));
        host.session.handle_stream_end(update.stream.unwrap(), now);
        host.wait(SECOND * 2);
    }
    assert_eq!(host.outcome().1, Err(CallError::Closed));
}

#[test]
fn to_give_up_the_call_cancels_the_task() {
    for is_polling in [false, true] {
        let (mut host, call) = Host::following(Limits::new());
        host.poll(waiting_for(&["a"]));
        let (question, _) = only(host.questions());
        host.wait(SECOND * 2 * is_polling.into());
        let poll = host.sent().pop().map(|mut it| it["id"].take());
        host.session.cancel(call);
        host.assert_withdrawn(question);
        let sent = host.sent();
        assert_eq!(
            (&sent[0]["method"], &sent[0]["params"]["taskId"]),
            (&json!("tasks/cancel"), &json!("t"))
        );
        assert_eq!(
            sent.get(1).map(|it| &it["params"]["requestId"]),
            poll.as_ref()
        );
        host.assert_empty();
    }
}

#[test]
fn a_task_that_comes_after_the_cancellation_is_cancelled_once() {
    let mut host = Host::open(MODERN, ClientSession::with_tasks_followed);
    let (call, sent) = host.call("a");
    host.session.cancel(call);
    assert_eq!(only(host.sent())["method"], "notifications/cancelled");
    host.read(response(&sent["id"], created()));
    host.read(response(&sent["id"], created()));
    host.serve("tasks/cancel", json!({}));
    host.assert_empty();
}

#[test]
fn without_the_switch_a_task_is_the_users() {
    let mut host = Host::asking(MODERN);
    host.send(host.tool_call("a"));
    host.serve("tools/call", created());
    assert_eq!(host.result().1, created());
}

#[test]
fn a_question_that_stays_long_after_its_answer_is_asked_anew() {
    let (mut host, _) = Host::following(Limits::new());
    for _ in 0..2 {
        host.poll(waiting_for(&["a"]));
        let (question, _) = only(host.questions());
        host.answer(question);
        host.serve("tasks/update", json!({}));
        (0..14).for_each(|_| _ = host.poll(waiting_for(&["a"])));
    }
}

#[test]
fn an_answer_waits_for_the_poll_in_flight() {
    let (mut host, _) = Host::following(Limits::new());
    host.poll(waiting_for(&["a"]));
    let (question, _) = only(host.questions());
    host.wait(SECOND * 2);
    host.answer(question);
    host.serve("tasks/get", waiting_for(&["a"]));
    host.serve("tasks/update", json!({}));
    host.assert_quiet();
}

#[test]
fn an_internal_error_costs_one_poll_and_an_unknown_task_the_call() {
    let (mut host, _) = Host::following(Limits::new());
    for code in [-32603, -32602] {
        host.assert_quiet();
        host.wait(SECOND * 2);
        let poll = only(host.sent());
        host.read(failure(&poll["id"], code));
    }
    assert!(matches!(host.outcome().1, Err(CallError::Server(it)) if it.code == -32602));
}

#[test]
fn a_status_notification_brings_the_poll_forward() {
    let (mut host, _) = Host::following(Limits::new());
    for (task, polls) in [("other", 0), ("t", 1), ("t", 0)] {
        host.read(notification("notifications/tasks", json!({"taskId": task})));
        assert_eq!((host.notifications().len(), host.sent().len()), (1, polls));
    }
}
