use super::*;

const RELATED: &str = "io.modelcontextprotocol/related-task";

fn tools() -> Value {
    let with = |name: &str, support: &str| {
        let mut tool = tool(name);
        tool["execution"] = json!({"taskSupport": support});
        tool
    };
    json!({"tools": [with("plain", "forbidden"), with("either", "optional"), with("slow", "required")]})
}

fn created() -> Value {
    json!({"task": {"taskId": "t", "status": "working", "ttl": null}})
}

fn open(capabilities: Value) -> Host {
    let mut host = Host::new(ClientSession::with_tasks_followed);
    host.discover(LATEST_LEGACY, capabilities);
    host
}

/// A session that has listed the tools, and called `slow`.
fn calling(capabilities: Value) -> (Host, CallId) {
    let mut host = open(capabilities);
    host.list();
    host.serve("tools/list", tools());
    // The one event: `execution` is no loss.
    host.result();
    let call = host.send(host.tool_call("slow"));
    (host, call)
}

#[test]
fn a_tool_that_requires_a_task_gets_one_and_its_questions_name_the_call() {
    let (mut host, call) = calling(task_capabilities());
    assert_eq!(
        host.serve("tools/call", created())["params"]["task"],
        json!({})
    );
    assert_eq!(host.task_status(), (call, "t".into(), None));
    let fetch = only(host.sent());
    assert_eq!(
        (&fetch["method"], &fetch["params"]),
        (&json!("tasks/result"), &json!({"taskId": "t"}))
    );
    host.wait(SECOND * 100_000);

    host.read(notification(
        "notifications/tasks/status",
        json!({"taskId": "t", "statusMessage": "Half"}),
    ));
    assert_eq!(host.task_status().2.as_deref(), Some("Half"));
    let mut asked = elicit(1);
    asked["params"]["_meta"] = json!({RELATED: {"taskId": "t"}});
    host.read(asked);
    let (question, named) = only(host.questions());
    assert_eq!(named, Some(call));
    host.answer(question);
    assert_eq!(
        only(host.sent())["result"]["_meta"][RELATED],
        json!({"taskId": "t"})
    );

    host.read(response(&fetch["id"], text("done")));
    assert_eq!(
        host.outcome().1.unwrap().parse::<CallToolRequest>(),
        Ok(CallToolResult::text("done").into())
    );
    for name in ["plain", "either", "unlisted"] {
        assert_eq!(host.call(name).1["params"].get("task"), None);
    }
}

#[test]
fn the_session_lists_the_tools_if_the_user_has_not_or_they_have_changed() {
    let mut host = open(task_capabilities());
    for _ in 0..2 {
        host.send(host.tool_call("slow"));
        host.send(host.tool_call("plain"));
        host.serve(
            "tools/list",
            json!({"tools": [tool("first")], "nextCursor": "2"}),
        );
        host.serve("tools/list", tools());
        let has_task = |it: &Value| it["params"].get("task").is_some();
        assert_eq!(
            Vec::from_iter(host.sent().iter().map(has_task)),
            [true, false]
        );
        host.read(tools_changed());
        host.assert_quiet();
    }
}

#[test]
fn calls_go_on_without_the_list() {
    let mut host = open(task_capabilities());
    for _ in 0..2 {
        let (_, list) = host.call("slow");
        host.read(failure(&list["id"], -32603));
        assert_eq!(
            only(host.sent())["params"],
            json!({"name": "slow", "_meta": {}})
        );
        host.assert_quiet();
    }
}

#[test]
fn no_task_is_asked_of_a_server_that_declares_none() {
    let (mut host, _) = calling(server_capabilities());
    assert_eq!(
        only(host.sent())["params"],
        json!({"name": "slow", "_meta": {}})
    );
}

#[test]
fn a_server_may_answer_at_once_all_the_same() {
    let (mut host, call) = calling(task_capabilities());
    host.serve("tools/call", text("now"));
    assert_eq!(host.result().0, call);
}

#[test]
fn a_task_is_cancelled_by_its_own_method_also_before_it_has_an_id() {
    for has_id in [true, false] {
        let (mut host, call) = calling(task_capabilities());
        if !has_id {
            host.session.cancel(call);
        }
        host.serve("tools/call", created());
        if has_id {
            _ = (host.events(), host.sent());
            host.session.cancel(call);
        }
        let sent = host.sent();
        assert_eq!(
            (&sent[0]["method"], &sent[0]["params"]),
            (&json!("tasks/cancel"), &json!({"taskId": "t"}))
        );
        // That is for `tasks/result`, and never for the tool's call.
        assert_eq!(sent.len(), 1 + usize::from(has_id));
        host.assert_empty();
    }
}

#[test]
fn a_server_that_cancels_no_tasks_is_only_told_to_drop_the_request() {
    let (mut host, call) = calling(json!({"tasks": {"requests": {"tools": {"call": {}}}}}));
    host.serve("tools/call", created());
    let fetch = only(host.sent());
    host.session.cancel(call);
    assert_eq!(only(host.sent())["params"]["requestId"], fetch["id"]);
}

#[test]
fn a_change_during_a_listing_leaves_the_tools_unknown() {
    for is_users in [true, false] {
        let mut host = open(task_capabilities());
        match is_users {
            true => host.list(),
            false => host.send(host.tool_call("plain")),
        };
        let mut first = tools();
        first["nextCursor"] = json!("2");
        host.serve("tools/list", first);
        host.read(tools_changed());
        host.serve("tools/list", json!({"tools": []}));
        host.sent();
        assert_eq!(host.call("slow").1["method"], "tools/list");
    }
}

#[test]
fn the_result_is_asked_for_again_when_a_proxy_cuts_the_idle_stream() {
    let (mut host, _) = calling(task_capabilities());
    host.serve("tools/call", created());
    host.task_status();
    for seconds in [60, 60, 60, 60, 0, 0, 0] {
        assert_eq!(host.events(), []);
        let fetch = only(host.transmits());
        assert!(fetch.line.contains("tasks/result"));
        host.wait(SECOND * seconds);
        let now = host.now;
        host.session.handle_stream_end(fetch.stream.unwrap(), now);
        host.wait(SECOND);
    }
    assert_eq!(host.outcome().1, Err(CallError::Closed));
}
