//! What a peer can make a session hold, when the user takes nothing out of it.

use std::collections::BTreeSet;

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

/// As `docs/decoding.md` states it.
const MAX_HEAP_FACTOR: u64 = 128;

fn lines(count: usize, message: impl Fn(usize) -> Value) -> Vec<String> {
    (0..count).map(|id| message(id).to_string()).collect()
}

fn batch(lines: Vec<String>) -> Vec<String> {
    vec![format!("[{}]", lines.join(","))]
}

fn bare(id: usize, method: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method})
}

fn cancelled_calls(count: usize) -> Vec<String> {
    let call = |id| request(id, "tools/call", json!({"name": "a"}));
    lines(2 * count, |at| {
        [call(at / 2), cancelled(at / 2)][at % 2].clone()
    })
}

fn empty_objects(count: usize) -> Value {
    (0..count)
        .map(|key| (format!("{key:x}"), json!({})))
        .collect()
}

#[track_caller]
fn assert_within_the_heap(what: &str, input: &[String], mut read: impl FnMut(&[u8])) {
    let peak = allocation_counter::measure(|| input.iter().for_each(|it| read(it.as_bytes())));
    let factor = peak.bytes_max / input.concat().len() as u64;
    println!("{what}: {factor}×");
    assert!(factor < MAX_HEAP_FACTOR, "{what} takes {factor}×");
}

#[test]
fn no_client_makes_a_server_take_more_heap_than_is_stated() {
    let hello = |capabilities| initialize(BATCHING, capabilities);
    let mut with_icons = initialize(LATEST_LEGACY, json!({}));
    with_icons["params"]["clientInfo"]["icons"] =
        json!(vec![json!({"src": "", "sizes": [""]}); 2000]);
    let hellos = [
        ("nothing", hello(json!({}))),
        (
            "few keys",
            hello(json!({"experimental": empty_objects(30)})),
        ),
        (
            "experimental",
            hello(json!({"experimental": empty_objects(3000)})),
        ),
        (
            "extensions",
            hello(json!({"extensions": empty_objects(3000)})),
        ),
        ("unknown keys", hello(empty_objects(3000))),
        ("fewer unknown keys", hello(empty_objects(300))),
        (
            "a long text",
            hello(json!({"roots": {"a": "x".repeat(100_000)}})),
        ),
        ("icons", with_icons),
    ];
    let subscribe = |id: usize| request(id, "resources/subscribe", json!({"uri": id.to_string()}));
    let inputs = [
        ("nothing", vec![]),
        ("requests", lines(1100, |id| bare(id, "tools/list"))),
        ("custom requests", lines(1100, |id| bare(id, "a"))),
        ("subscriptions", lines(1100, subscribe)),
        ("cancelled calls", batch(cancelled_calls(3000))),
        ("numbers in a batch", batch(lines(20_000, |_| json!(1)))),
        (
            "notifications",
            lines(5000, |_| json!({"jsonrpc": "2.0", "method": "a"})),
        ),
    ];
    for (declared, hello) in &hellos {
        for (sent, input) in &inputs {
            let Server { mut session, now } = Server::new(server_capabilities(), Limits::new());
            // Spaces stand for what any session takes, however little it reads.
            let hello = format!("{hello:<500}", hello = hello.to_string());
            let input = [&[hello][..], input].concat();
            assert_within_the_heap(&format!("{declared}, then {sent}"), &input, |line| {
                session.handle_input(line, now);
            });
        }
    }
}

#[test]
fn no_server_makes_a_client_take_more_heap_than_is_stated() {
    for (sent, input) in [
        ("pings", lines(5000, |id| bare(id, "ping"))),
        ("questions", lines(5000, |id| bare(id, "roots/list"))),
        (
            "notifications",
            lines(5000, |_| json!({"jsonrpc": "2.0", "method": "a"})),
        ),
        ("changes", lines(5000, |_| tools_changed())),
        ("numbers in a batch", batch(lines(20_000, |_| json!(1)))),
    ] {
        let mut client = Client::open(BATCHING, Limits::new());
        client.call("a");
        let filter = json!({"toolsListChanged": true});
        client.ask("subscriptions/listen", json!({"notifications": filter}));
        assert_within_the_heap(sent, &input, |line| {
            client.session.handle_input(line, client.now)
        });
    }
}

#[test]
fn what_is_for_many_calls_takes_the_heap_of_one() {
    let long = "x".repeat(10_000);
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    let filter = json!({"notifications": {"toolsListChanged": true}});
    let calls =
        Vec::from_iter((0..1000).map(|_| client.ask("subscriptions/listen", filter.clone())));
    client.events();
    let change = notification(
        "notifications/tools/list_changed",
        json!({"_meta": {"a": long}}),
    );
    assert_within_the_heap("a change", &[change.to_string()], |line| {
        client.session.handle_input(line, client.now)
    });
    let heard = client.notifications();
    let tags = BTreeSet::from_iter(
        heard
            .iter()
            .map(|(_, it)| it["params"]["_meta"][SUBSCRIPTION].as_u64()),
    );
    assert!(heard.iter().map(|(call, _)| call.unwrap()).eq(calls) && tags.len() == 1000);

    let mut client = Client::new(Limits::new());
    let calls = Vec::from_iter((0..1000).map(|_| client.ask("tools/list", json!({}))));
    client.read(failure(2, -32601));
    let mut refusal = failure(&client.sent()[1]["id"], 1);
    refusal["error"]["message"] = json!(long);
    assert_within_the_heap("a refusal", &[refusal.to_string()], |line| {
        client.session.handle_input(line, client.now)
    });
    let failed = |event| match event {
        ClientEvent::Response {
            call,
            outcome: Err(CallError::Server(error)),
        } if error.message == long => call,
        other => panic!("{other:?}"),
    };
    assert!(client.events().into_iter().map(failed).eq(calls));
}

#[test]
fn a_lists_bad_items_take_no_more_heap_than_is_stated() {
    for count in [1025, 8193] {
        let page = json!({"resourceTemplates": vec![1; count]});
        let mut client = Client::open(LATEST_LEGACY, Limits::new());
        client.ask("resources/templates/list", json!({}));
        let line = response(&only(client.sent())["id"], page.clone()).to_string();
        assert_within_the_heap("bad items", &[line], |line| {
            client.session.handle_input(line, client.now)
        });
        assert!(
            matches!(&client.events()[0], ClientEvent::Lost { paths, .. } if paths.len() == count)
        );

        let line = response("x".repeat(10_000), page).to_string();
        assert_within_the_heap("a long id", std::slice::from_ref(&line), |_| {
            ListResourceTemplatesRequest::parse_items(&line).unwrap();
        });
    }
}

#[test]
fn an_ordinary_client_has_room_for_every_request_that_the_limit_allows() {
    let mut capabilities = client_capabilities();
    capabilities["experimental"] = empty_objects(5);
    capabilities["extensions"] =
        json!({"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html"]}});
    let mut server = Server::new(json!({}), Limits::new());
    server.read(initialize(LATEST_LEGACY, capabilities));
    server.sent();
    for line in lines(1025, |id| bare(id, "tools/list")) {
        server.session.handle_input(line.as_bytes(), server.now);
    }
    assert_error(&only(server.sent()), 1024, -32603, "the limit is 1024");
}

#[test]
fn large_capabilities_leave_room_for_a_burst_right_after_the_handshake() {
    let mut server = Server::new(json!({}), Limits::new());
    server.read(initialize(
        LATEST_LEGACY,
        json!({"experimental": empty_objects(20)}),
    ));
    (0..150).for_each(|id| _ = server.read(bare(id, "tools/list")));
    assert_eq!(server.events().len(), 150);
}

#[test]
fn huge_capabilities_limit_the_requests_in_flight_and_not_the_session() {
    let mut server = Server::new(json!({}), Limits::new());
    let declared = json!({"experimental": empty_objects(3000)});
    server.read(initialize(LATEST_LEGACY, declared.clone()));
    server.sent();
    for _ in 0..20 {
        server.ask(1, "tools/call", json!({"name": "a"}));
        let (call, request) = server.request();
        assert_eq!(request["params"]["_meta"][CAPABILITIES], declared);
        server.respond(call, text("done"));
    }
    server.sent();
    (0..100).for_each(|id| _ = server.read(bare(id, "tools/list")));
    assert_error(
        &server.sent().pop().unwrap(),
        99,
        -32603,
        "this client's capabilities",
    );
}

#[test]
fn cancelling_each_request_at_once_gets_none_past_the_limit() {
    let mut server = Server::open(BATCHING, Limits::new().with_max_requests(3));
    server.read_line(&batch(cancelled_calls(10))[0]);
    let is_request = |event: &&ServerEvent| matches!(event, ServerEvent::Request { .. });
    assert_eq!(server.events().iter().filter(is_request).count(), 3);
    assert_error(&only(server.sent())[0], 3, -32603, "the limit is 3");
    server.call(1);
}

const SHORT_OUTBOX: Limits = Limits::new().with_max_unsent_bytes(10_000);

#[test]
fn a_servers_full_outbox_takes_only_what_was_promised() {
    let mut server = Server::open(LATEST_LEGACY, SHORT_OUTBOX);
    server.ask(1, "tools/list", json!({"_meta": {"progressToken": 1}}));
    let call = server.request().0;
    let reports = (1..1000).filter(|&it| server.session.notify(call, from_server(progress(1, it))));
    let reports = reports.count();
    assert!((20..40).contains(&reports), "{reports}");
    assert!(
        !server
            .session
            .broadcast(CustomNotification::new("com.example/tick"))
    );
    assert!(matches!(
        only(server.events()),
        ServerEvent::Overflowed { .. }
    ));
    server.ask(2, "tools/list", json!({}));
    server.respond(call, json!({"tools": []}));
    let sent = server.sent();
    assert_error(
        &sent[reports],
        2,
        -32603,
        "wait to be sent: the limit is 10000",
    );
    assert_eq!(sent[reports + 1..], [response(1, json!({"tools": []}))]);
    server.call(2);
}

#[test]
fn one_change_for_many_subscriptions_stops_at_a_full_outbox() {
    let mut server = Server::open(MODERN, SHORT_OUTBOX);
    for id in 0..100 {
        let filter = json!({"resourceSubscriptions": ["a:b"]});
        server.ask(id, "subscriptions/listen", json!({"notifications": filter}));
        let call = server.request().0;
        server.session.acknowledge(call);
        server.sent();
    }
    for _ in 0..2 {
        assert!(
            server
                .session
                .broadcast(from_server(updated(&format!("a:b/{}", "x".repeat(3000)))))
        );
        assert!(matches!(
            only(server.events()),
            ServerEvent::Overflowed { .. }
        ));
        assert_eq!(server.sent().len(), 3);
    }
}

#[test]
fn what_no_draining_could_free_keeps_no_request_out() {
    let long = "x".repeat(20_000);
    let mut server = Server::open(BATCHING, SHORT_OUTBOX);
    server.read(json!([bare(1, "tools/list"), bare(2, "tools/list")]));
    let ServerEvent::Request { call, .. } = server.events()[0] else {
        panic!()
    };
    server.respond(call, json!({"tools": [], "nextCursor": long}));
    server.call(3);
    server.read(json!([bare(4, "ping")]));
    assert_error(&only(server.sent())[0], 4, -32603, "wait to be sent");

    let mut client = Client::new(SHORT_OUTBOX);
    for name in [&long, "a"] {
        client.ask("tools/call", json!({"name": name}));
    }
    let probe = only(client.sent())["id"].take();
    client.read(response(probe, discovery(json!({}))));
    assert_eq!((client.events(), client.sent().len()), (vec![], 2));
}

#[test]
fn an_outbox_that_nobody_drains_stops_growing() {
    let floods = [
        lines(5000, |id| bare(id, "ping")),
        vec!["{".to_owned(); 5000],
    ];
    for flood in &floods {
        let mut server = Server::open(LATEST_LEGACY, SHORT_OUTBOX);
        let read = |line: &String| server.session.handle_input(line.as_bytes(), server.now);
        let owed = flood.iter().filter_map(read).count();
        assert!(owed < 1100 && owed == server.sent().len());
        assert!(matches!(
            only(server.events()),
            ServerEvent::Overflowed { .. }
        ));
        server.call(1);
    }

    let mut client = Client::open(LATEST_LEGACY, SHORT_OUTBOX);
    for line in &floods[0] {
        client.session.handle_input(line.as_bytes(), client.now);
    }
    assert!(matches!(client.events()[0], ClientEvent::Ignored { .. }));
    client.ask("tools/list", json!({}));
    client.assert_refused(-32603, "wait to be sent");
    assert!(
        client
            .session
            .notify(CustomNotification::new("com.example/tick"))
            .is_err()
    );
    assert!(client.sent().len() < 1100);
    client.call("a");
}

#[test]
fn events_that_nobody_takes_stop_growing_but_for_the_end_of_a_call() {
    let mut client = Client::open(MODERN, Limits::new());
    let (call, id) = client.call("a");
    (0..100_010).for_each(|_| client.session.handle_input(b"?", client.now));
    client.read(failure(id, 1));
    let events = client.events();
    assert_eq!(events.len(), 100_001);
    assert!(matches!(events[100_000], ClientEvent::Response { call: ended, .. } if ended == call));
}
