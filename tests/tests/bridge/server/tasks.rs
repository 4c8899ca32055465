use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

const TASKS: &str = "io.modelcontextprotocol/tasks";

fn server() -> Server {
    Server::new(
        json!({"tools": {"listChanged": true}, "extensions": {TASKS: {}}}),
        Limits::new(),
    )
}

fn declaring(mut params: Value) -> Value {
    params["_meta"] = json!({CAPABILITIES: {"elicitation": {}, "extensions": {TASKS: {}}}});
    params
}

fn status(task: &str) -> CustomNotification {
    CustomNotification::new("notifications/tasks")
        .with_params([("taskId", task), ("status", "completed")])
}

fn tick() -> CustomNotification {
    CustomNotification::new("com.example/tick")
}

/// Gives the subscription's call and its stream.
fn listen(server: &mut Server, id: u32, filter: Value) -> (CallId, Option<StreamId>) {
    let stream = server.ask(
        id,
        "subscriptions/listen",
        declaring(json!({"notifications": filter})),
    );
    (server.request().0, stream)
}

#[test]
fn a_status_goes_only_to_the_subscriptions_that_were_granted_its_task() {
    let mut server = server();
    let working = server.call(9);
    let (all, first) = listen(&mut server, 1, json!({"taskIds": ["a", "b"]}));
    let (part, second) = listen(
        &mut server,
        2,
        json!({"taskIds": ["a", "b"], "toolsListChanged": true}),
    );
    let (lists, _) = listen(&mut server, 3, json!({"toolsListChanged": true}));
    assert!(!server.session.broadcast(status("a")));
    server.session.acknowledge(all);
    server.session.grant(
        part,
        typed(json!({"taskIds": ["b", "b", "c"], "promptsListChanged": true, "x": 1})),
    );
    server.session.acknowledge(lists);
    let granted = [
        json!({"taskIds": ["a", "b"]}),
        json!({"taskIds": ["b"]}),
        json!({"toolsListChanged": true}),
    ];
    assert!(
        server
            .sent()
            .iter()
            .map(|it| &it["params"]["notifications"])
            .eq(&granted)
    );
    assert!(
        server
            .session
            .subscriptions()
            .map(|(_, filter)| written(filter))
            .eq(granted)
    );

    for (task, expected) in [
        ("a", &[(1, first)][..]),
        ("b", &[(1, first), (2, second)]),
        ("c", &[]),
    ] {
        assert_eq!(server.session.broadcast(status(task)), !expected.is_empty());
        let tagged = |it: Transmit| {
            (
                parsed(&it.line)["params"]["_meta"][SUBSCRIPTION]
                    .as_u64()
                    .unwrap(),
                it.stream,
            )
        };
        assert_eq!(
            Vec::from_iter(server.transmits().into_iter().map(tagged)),
            expected
        );
    }
    let notified = [all, part, lists, working].map(|call| server.session.notify(call, status("a")));
    assert_eq!(notified, [true, false, false, false]);
    assert!(!server.session.send_unasked(status("a")));
    server.read(cancelled(1));
    assert!(!server.session.broadcast(status("a")));
}

#[test]
fn no_status_reaches_a_legacy_client_also_through_a_gateway() {
    let mut relaying = Server::relaying(Limits::new());
    relaying.read(initialize(LATEST_LEGACY, json!({})));
    let call = relaying.request().0;
    relaying.respond(call, discovery(json!({})));
    relaying.sent();
    assert!(relaying.session.broadcast(tick()));
    relaying.sent();
    for mut server in [Server::open(LATEST_LEGACY, Limits::new()), relaying] {
        let call = server.call(1);
        for method in ["notifications/tasks", "notifications/tasks/status"] {
            let status = CustomNotification::new(method).with_params([("taskId", "a")]);
            assert!(
                !server.session.broadcast(status.clone()) && !server.session.notify(call, status)
            );
        }
        assert_eq!(server.transmits(), []);
    }
}

#[test]
fn another_extensions_notification_needs_a_member_of_the_filter() {
    let mut server = server();
    let filter = json!({"com.example/ticks": true, "taskIds": ["a"]});
    let (granted, dropped) = (
        listen(&mut server, 1, filter.clone()).0,
        listen(&mut server, 2, filter.clone()).0,
    );
    server.session.grant(granted, typed(filter));
    server.session.acknowledge(dropped);
    assert_eq!(
        [granted, dropped].map(|call| server.session.notify(call, tick())),
        [true, false]
    );
    assert!(!server.session.broadcast(tick()));
}

#[test]
fn tasks_are_granted_only_where_both_sides_declare_them() {
    let mut server = server();
    server.ask(
        1,
        "subscriptions/listen",
        json!({"notifications": {"taskIds": ["a"]}}),
    );
    let call = server.request().0;
    server.session.acknowledge(call);
    assert_error(&only(server.sent()), 1, -32021, "capability");

    let mut server = Server::open(MODERN, Limits::new());
    let call = listen(&mut server, 1, json!({"taskIds": ["a"]})).0;
    server.session.acknowledge(call);
    assert_eq!(only(server.sent())["params"]["notifications"], json!({}));
}

#[test]
fn a_task_answers_only_a_tool_call_that_declares_the_extension() {
    let task = json!({"resultType": "task", "taskId": "t"});
    for (method, params, code) in [
        ("tools/call", json!({"name": "a"}), Some(-32021)),
        ("com.example/count", json!({}), Some(-32021)),
        ("prompts/get", declaring(json!({"name": "a"})), Some(-32603)),
        ("tasks/get", declaring(json!({})), Some(-32603)),
        ("tools/call", declaring(json!({"name": "a"})), None),
    ] {
        let mut server = server();
        server.ask(1, method, params);
        let call = server.request().0;
        server.respond(call, task.clone());
        let sent = only(server.sent());
        assert_eq!(sent["error"]["code"].as_i64(), code, "{method}");
        if code == Some(-32021) {
            assert_eq!(
                sent["error"]["data"],
                json!({"requiredCapabilities": {"extensions": {TASKS: {}}}})
            );
        }
    }
}

#[test]
fn no_method_of_tasks_or_skills_asks_for_input() {
    let methods = [
        "tasks/get",
        "tasks/update",
        "tasks/cancel",
        "skills/list",
        "skills/get",
        "resources/directory/read",
        "tools/list",
    ];
    for (version, methods) in [(MODERN, &methods[..]), (LATEST_LEGACY, &methods[3..])] {
        for method in methods {
            let mut server = Server::open(version, Limits::new());
            server.ask(1, method, json!({}));
            let call = server.request().0;
            server.respond(call, asking(&["a"], "s"));
            assert_error(&only(server.sent()), 1, -32603, "does not allow");
        }
    }
}
