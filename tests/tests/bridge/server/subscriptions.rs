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
    server.session.acknowledge(a);
    server.session.acknowledge(b);
    server.sent();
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
fn a_legacy_subscribe_gets_the_handlers_answer() {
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

#[test]
fn an_update_within_a_resource_reaches_its_subscription() {
    for version in ERAS {
        let mut server = Server::open(version, Limits::new());
        for (id, uri) in (1..).zip(["file:///a", "file:///a.md", "file:///a.md#end", "file:///b"]) {
            let filter = json!({"resourceSubscriptions": [uri]});
            let call = match version {
                MODERN => listen(&mut server, uri, filter),
                _ => subscribe(&mut server, id, uri),
            };
            server.session.acknowledge(call);
        }
        server.sent();
        assert!(
            !server
                .session
                .broadcast(from_server(updated("file:///a.mdx")))
        );
        assert!(
            server
                .session
                .broadcast(from_server(updated("file:///a.md#intro")))
        );
        let params = only(server.sent())["params"].take();
        assert_eq!(params["uri"], "file:///a.md#intro");
        assert!(version != MODERN || params["_meta"][SUBSCRIPTION] == "file:///a.md");
    }
}

#[test]
fn a_gateway_passes_on_a_list_change_that_was_asked_for_and_not_promised() {
    let mut server = Server::relaying(Limits::new());
    let call = listen(&mut server, "a", json!({"toolsListChanged": true}));
    let nothing = json!({"notifications": {}});
    let agreed = notification("notifications/subscriptions/acknowledged", nothing);
    let prompts_changed = notification("notifications/prompts/list_changed", json!({}));
    let mut notify = |message| server.session.notify(call, from_server(message));
    assert_eq!(
        [tools_changed(), agreed, tools_changed(), prompts_changed].map(&mut notify),
        [false, true, true, false]
    );
}

#[test]
fn nothing_tagged_comes_before_the_acknowledgement() {
    for is_graceful in [true, false] {
        let mut server = Server::new(server_capabilities(), Limits::new());
        let call = listen(&mut server, "a", json!({"toolsListChanged": true}));
        for early in [tools_changed(), notification("com.example/tick", json!({}))] {
            assert!(!server.session.notify(call, from_server(early)));
        }
        match is_graceful {
            true => server.respond(call, json!({})),
            false => _ = server.session.notify(call, from_server(cancelled("a"))),
        }
        let [first, last] = server.transmits().try_into().unwrap();
        let nothing = json!({"notifications": {}, "_meta": {SUBSCRIPTION: "a"}});
        let agreed = notification("notifications/subscriptions/acknowledged", nothing);
        assert_eq!((parsed(&first.line), first.stream), (agreed, last.stream));
        assert!(last.ends_stream && last.line.contains(SUBSCRIPTION));
    }
}

#[test]
fn a_repeated_subscribe_shares_the_outcome_of_the_first() {
    let subscribed_thrice = || {
        let mut server = Server::open(LATEST_LEGACY, Limits::new());
        let call = subscribe(&mut server, 1, "a:1");
        for id in [2, 3] {
            server.ask(id, "resources/subscribe", json!({"uri": "a:1"}));
        }
        assert!(server.events().is_empty() && server.sent().is_empty());
        (server, call)
    };
    let (mut server, call) = subscribed_thrice();
    server.session.fail(call, RpcError::new(7, "No"));
    assert_eq!(server.sent(), [1, 2, 3].map(|id| failure(id, 7)));

    // One that is cancelled leaves the others waiting.
    for gone in [1, 2] {
        let (mut server, call) = subscribed_thrice();
        server.read(cancelled(gone));
        assert!(matches!(only(server.events()), ServerEvent::StreamEnded(_)));
        server.session.acknowledge(call);
        assert_eq!(
            server.sent(),
            [3 - gone, 3].map(|id| response(id, json!({})))
        );
        assert!(server.session.broadcast(from_server(updated("a:1"))));
    }
}

#[test]
fn a_subscription_takes_no_result_that_asks_for_input() {
    let mut server = Server::open(MODERN, Limits::new());
    let call = listen(&mut server, "s", json!({}));
    server.respond(call, asking(&["q"], "state"));
    assert_error(&only(server.sent()), "s", -32603, "asked for input");
}

#[test]
fn a_subscription_hears_what_its_filter_allows_among_similar_uris() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut uri = || {
        String::from_iter((0..rng.usize(..5)).map(|_| rng.choice(['a', '/', '#', 'é']).unwrap()))
    };
    let mut server = Server::open(MODERN, Limits::new());
    for _ in 0..100 {
        let filter = json!({"resourceSubscriptions": [uri(), uri(), uri(), uri(), uri()]});
        let call = listen(&mut server, "s", filter.clone());
        server.session.acknowledge(call);
        for _ in 0..20 {
            let update = from_server(updated(&uri()));
            let is_wanted = typed::<SubscriptionFilter>(filter.clone()).allows(&update);
            assert_eq!(server.session.notify(call, update.clone()), is_wanted);
            assert_eq!(server.session.broadcast(update), is_wanted);
        }
        server.respond(call, json!({}));
    }
}
