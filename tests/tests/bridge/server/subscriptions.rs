//! Subscriptions of either era.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

fn listen(server: &mut Server, id: &str, filter: Value) -> CallId {
    server.ask(id, "subscriptions/listen", json!({"notifications": filter}));
    server.request().0
}

fn subscribe(server: &mut Server, id: u32, uri: &str) -> CallId {
    server.ask(id, "resources/subscribe", json!({"uri": uri}));
    let (call, request) = server.request();
    assert_eq!(
        request["params"]["notifications"],
        json!({"resourceSubscriptions": [uri]})
    );
    call
}

#[test]
fn a_change_goes_to_each_subscription_that_agreed_to_it() {
    let mut server = Server::new(
        server_capabilities(),
        Limits::new().with_response_timeout(SECOND),
    );
    let both = listen(
        &mut server,
        "both",
        json!({"toolsListChanged": true, "resourceSubscriptions": ["a:b"]}),
    );
    let lists = listen(
        &mut server,
        "lists",
        json!({"toolsListChanged": true, "promptsListChanged": true, "x": 1}),
    );
    assert!(!server.session.broadcast(from_server(tools_changed())));
    server.session.acknowledge(both);
    server.session.acknowledge(lists);
    server.session.acknowledge(lists);
    let agreed =
        json!({"notifications": {"toolsListChanged": true}, "_meta": {SUBSCRIPTION: "lists"}});
    assert_eq!(
        server.sent()[1..],
        [notification(
            "notifications/subscriptions/acknowledged",
            agreed
        )]
    );

    server.wait(100 * SECOND);
    let prompts_changed = notification("notifications/prompts/list_changed", json!({}));
    for (change, expected) in [
        (tools_changed(), vec!["both", "lists"]),
        (updated("a:b"), vec!["both"]),
        (updated("a:c"), vec![]),
        (prompts_changed, vec![]),
    ] {
        server.session.broadcast(from_server(change));
        let tags: Vec<_> = server
            .sent()
            .iter()
            .map(|it| it["params"]["_meta"][SUBSCRIPTION].clone())
            .collect();
        assert_eq!(tags, expected);
    }
}

#[test]
fn the_server_ends_a_subscription_with_a_result_or_a_cancellation() {
    let mut server = Server::open(MODERN, Limits::new());
    let (a, b) = (
        listen(&mut server, "a", json!({})),
        listen(&mut server, "b", json!({})),
    );
    server
        .session
        .respond(a, Ok(EmptyResult::new()), server.now);
    assert!(server.session.notify(b, from_server(cancelled("any"))));
    let ends = server.transmits();
    let graceful = json!({"resultType": "complete", "_meta": {SUBSCRIPTION: "a"}});
    assert_eq!(parsed(&ends[0].line), response("a", graceful));
    assert_eq!(parsed(&ends[1].line)["params"]["requestId"], "b");
    assert!(ends.iter().all(|it| it.ends_stream) && server.session.is_idle());
}

#[test]
fn a_legacy_client_gets_list_changes_unasked_and_on_no_stream() {
    let mut server = Server::new(
        server_capabilities(),
        Limits::new().with_max_subscriptions(1),
    );
    server.read(initialize(LATEST_LEGACY, json!({})));
    let (lists, request) = server.request();
    assert_eq!(
        request["params"]["notifications"],
        json!({"toolsListChanged": true})
    );
    server.sent();
    server.session.acknowledge(lists);
    assert!(server.session.broadcast(from_server(tools_changed())));
    let change = only(server.transmits());
    assert_eq!(
        (parsed(&change.line), change.stream),
        (tools_changed(), None)
    );

    // That one does not count against the limit.
    subscribe(&mut server, 1, "a:1");
    server.ask(2, "resources/subscribe", json!({"uri": "a:2"}));
    assert_error(
        &only(server.sent()),
        2,
        -32603,
        "subscriptions: the limit is 1",
    );
}

#[test]
fn a_legacy_client_hears_of_an_update_once() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    for (id, uri) in [(1, "file:///a"), (2, "file:///a/b")] {
        let call = subscribe(&mut server, id, uri);
        server.session.acknowledge(call);
    }
    server.ask(3, "resources/subscribe", json!({"uri": "file:///a"}));
    assert_eq!(server.sent(), [1, 2, 3].map(|id| response(id, json!({}))));
    assert_eq!(server.events(), []);
    server
        .session
        .broadcast(from_server(updated("file:///a/b")));
    assert_eq!(server.sent(), [updated("file:///a/b")]);
}

#[test]
fn a_legacy_subscribe_gets_the_handlers_verdict() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    let missing = subscribe(&mut server, 1, "a:1");
    server.session.fail(
        missing,
        RpcError::resource_not_found("a:1", &PROTOCOL_VERSION),
    );
    assert_error(&only(server.sent()), 1, -32002, "not found");

    let left_out = subscribe(&mut server, 2, "a:2");
    let nothing = SubscriptionsAcknowledgedNotificationParams::new(SubscriptionFilter::new());
    server.session.notify(
        left_out,
        SubscriptionsAcknowledgedNotification::new(nothing),
    );
    assert_error(&only(server.sent()), 2, -32602, "no updates");
    assert!(server.session.is_idle());

    let mut plain = Server::new(json!({"resources": {}}), Limits::new());
    plain.read(initialize(LATEST_LEGACY, json!({})));
    plain.ask(1, "resources/subscribe", json!({"uri": "a:1"}));
    assert_error(&plain.sent()[1], 1, -32601, "resources.subscribe");
}
