//! What the core does not define passes through both sides.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::*;

const TASKS: &str = "io.modelcontextprotocol/tasks";

struct CountRequest;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Count {
    rows: u32,
}

impl McpRequest for CountRequest {
    const METHOD: &'static str = "com.example/count";
    type Result = Count;
}

#[test]
fn a_server_answers_a_custom_method_with_its_own_type() {
    for version in REVISIONS {
        let mut server = Server::open(version, Limits::new());
        server.ask(1, CountRequest::METHOD, json!({"table": "t"}));
        let (call, request) = server.request();
        assert_eq!(
            (
                &request["params"]["table"],
                &request["params"]["_meta"][VERSION]
            ),
            (&json!("t"), &json!(MODERN))
        );
        server
            .session
            .respond(call, Ok(Count { rows: 3 }), server.now);
        let expected = match version {
            MODERN => json!({"resultType": "complete", "rows": 3}),
            _ => json!({"rows": 3}),
        };
        assert_eq!(server.sent(), [response(1, expected)]);
    }
}

#[test]
fn a_custom_result_is_not_taken_for_one_that_it_resembles() {
    let result = json!({"tools": [{"name": "a", "title": "A"}], "content": 7});
    let mut server = Server::open("2024-11-05", Limits::new());
    server.ask(1, CountRequest::METHOD, json!({}));
    let call = server.request().0;
    server.respond(call, result.clone());
    assert_eq!(server.sent(), [response(1, result)]);
}

#[test]
fn a_client_calls_a_custom_method_and_gets_its_own_type() {
    for version in REVISIONS {
        let mut client = Client::open(version, Limits::new());
        let request = CustomRequest::new(CountRequest::METHOD).with_params([("table", "t")]);
        client.session.request(request, client.now);
        let sent = only(client.sent());
        assert_eq!(sent["params"]["table"], "t");
        assert_eq!(
            sent.to_string().contains("io.modelcontextprotocol"),
            version == MODERN,
            "{sent}"
        );
        client.read(response(&sent["id"], json!({"rows": 3})));
        assert_eq!(
            client.outcome().1.unwrap().parse::<CountRequest>(),
            Ok(Count { rows: 3 })
        );
    }
}

#[test]
fn a_custom_method_has_rounds_for_a_legacy_client() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    server.ask(1, CountRequest::METHOD, json!({}));
    let call = server.request().0;
    server.respond(call, asking(&["who"], "state"));
    let question = only(server.sent());
    server.read(response(&question["id"], ada()));
    let params = server.request().1["params"].take();
    assert_eq!(
        (&params["inputResponses"], &params["requestState"]),
        (&json!({"who": ada()}), &json!("state"))
    );
}

#[test]
fn custom_notifications_pass_both_ways() {
    let tick = notification("com.example/tick", json!({"n": 1}));
    let custom = CustomNotification::new("com.example/tick").with_params([("n", 1)]);
    for version in REVISIONS {
        let mut server = Server::open(version, Limits::new());
        server.read(tick.clone());
        assert_eq!(server.events(), [ServerEvent::Notification(custom.clone())]);
        assert!(!server.session.broadcast(custom.clone()));
        assert!(server.session.send_unasked(custom.clone()));
        assert_eq!(only(server.sent()), tick);

        let mut client = Client::open(version, Limits::new());
        client.read(tick.clone());
        assert_eq!(client.notifications(), [(None, written(&custom))]);
        client.session.notify(custom.clone()).unwrap();
        let mut expected = tick.clone();
        if version == MODERN {
            expected["params"]["_meta"] = json!({VERSION: MODERN});
        }
        assert_eq!(only(client.sent()), expected);
    }
}

#[test]
fn a_legacy_peer_negotiates_every_extension_but_tasks() {
    let declared = json!({"extensions": {"com.example/x": {"level": 2}, TASKS: {}}});
    let bridged = json!({"extensions": {"com.example/x": {"level": 2}}});
    for version in &REVISIONS[..4] {
        let mut server = Server::new(declared.clone(), Limits::new());
        server.read(initialize(version, declared.clone()));
        assert_eq!(only(server.sent())["result"]["capabilities"], bridged);
        server.ask(1, "tools/list", json!({}));
        assert_eq!(server.request().1["params"]["_meta"][CAPABILITIES], bridged);

        let mut client = Client::new(Limits::new());
        let meta = RequestMetaObject::new(
            typed::<ClientCapabilities>(declared.clone()),
            PROTOCOL_VERSION,
        );
        client.session = ClientSession::new(meta).with_versions(&[(*version).into()]);
        client.ask("server/discover", json!({}));
        let hello = only(client.sent());
        assert_eq!(hello["params"]["capabilities"], bridged);
        client.read(response(&hello["id"], welcome(version, declared.clone())));
        assert_eq!(client.result().1["capabilities"], bridged);
    }
}

#[test]
fn a_task_answers_a_modern_tool_call_only() {
    let task = json!({
        "resultType": "task", "taskId": "t", "status": "working", "ttlMs": null,
        "createdAt": "2026-07-28T10:00:00Z", "lastUpdatedAt": "2026-07-28T10:00:00Z",
    });
    let mut client = Client::open(MODERN, Limits::new());
    let id = client.call("a").1;
    client.read(response(id, task.clone()));
    let reply = client.outcome().1.unwrap();
    let outcome = reply
        .parse::<mcp_wire::ext::tasks::AugmentedCallToolRequest>()
        .unwrap();
    assert_eq!(written(&outcome), task);

    let mut server = Server::open(MODERN, Limits::new());
    let declaring = json!({CAPABILITIES: {"extensions": {TASKS: {}}}});
    server.ask(1, "tools/call", json!({"name": "a", "_meta": declaring}));
    let call = server.request().0;
    server.session.respond(call, Ok(reply), server.now);
    assert_eq!(server.sent(), [response(1, task.clone())]);
    server.ask(2, "tasks/get", json!({"taskId": "t"}));
    assert_eq!(server.request().1["method"], "tasks/get");

    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    let call = server.call(1);
    server.respond(call, task);
    assert_error(
        &only(server.sent()),
        1,
        -32603,
        "`task` cannot be said in 2025-11-25",
    );
    server.ask(2, "tasks/get", json!({"taskId": "t"}));
    assert_error(&only(server.sent()), 2, -32601, "not bridged");
}

#[test]
fn a_subscription_carries_an_extensions_filter_and_notifications() {
    let filter = json!({"taskIds": ["t"]});
    let mut client = Client::open(MODERN, Limits::new());
    let mut server = Server::open(MODERN, Limits::new());
    let listen = client.ask("subscriptions/listen", json!({"notifications": filter}));
    server.read(only(client.sent()));
    let (call, request) = server.request();
    assert_eq!(request["params"]["notifications"], filter);

    let status = CustomNotification::new("notifications/tasks").with_params([("taskId", "t")]);
    assert!(!server.session.notify(call, status.clone()));
    let agreed = SubscriptionsAcknowledgedNotificationParams::new(typed::<SubscriptionFilter>(
        filter.clone(),
    ));
    assert!(
        server
            .session
            .notify(call, SubscriptionsAcknowledgedNotification::new(agreed))
    );
    assert!(server.session.notify(call, status));
    server
        .sent()
        .into_iter()
        .for_each(|message| client.read(message));
    let told = client.notifications();
    assert_eq!(
        (told[0].0, &told[0].1["params"]["notifications"]),
        (Some(listen), &filter)
    );
    assert_eq!(
        (told[1].0, &told[1].1["params"]["taskId"]),
        (Some(listen), &json!("t"))
    );
}
