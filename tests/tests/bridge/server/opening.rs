//! What the session answers by itself.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

fn speaking(versions: &[&str]) -> Server {
    let versions: Vec<_> = versions.iter().map(|&it| it.into()).collect();
    let mut server = Server::new(json!({}), Limits::new());
    server.session = server.session.with_versions(&versions);
    server
}

#[test]
fn a_modern_request_without_a_whole_meta_reaches_no_handler() {
    let meta = |members: Value| json!({"name": "tool", "_meta": members});
    let cases = [
        (meta(json!({CAPABILITIES: {}})), -32602, "protocolVersion"),
        (meta(json!({VERSION: MODERN})), -32602, "clientCapabilities"),
        (
            meta(json!({VERSION: 5, CAPABILITIES: {}})),
            -32602,
            "protocolVersion",
        ),
        (
            meta(json!({VERSION: MODERN, CAPABILITIES: 5})),
            -32602,
            "clientCapabilities",
        ),
        (
            meta(json!({VERSION: "5", CAPABILITIES: {}})),
            -32022,
            "Unsupported",
        ),
        (
            meta(json!({VERSION: LATEST_LEGACY, CAPABILITIES: {}})),
            -32022,
            "Unsupported",
        ),
    ];
    // An `initialize` before it changes nothing.
    for version in [MODERN, LATEST_LEGACY] {
        for method in ["tools/call", "com.example/count"] {
            for (params, code, words) in &cases {
                let mut server = Server::open(version, Limits::new());
                server.read(request(1, method, params.clone()));
                let refusal = only(server.transmits());
                assert_error(&parsed(&refusal.line), 1, *code, words);
                assert_eq!((refusal.http_status(), server.events()), (400, vec![]));
            }
        }
    }
    let mut server = Server::open(MODERN, Limits::new());
    server.read(request(1, "com.example/count", json!({})));
    assert_error(&only(server.sent()), 1, -32602, "/params/_meta");
}

#[test]
fn a_modern_client_has_no_session_methods() {
    let mut server = Server::open(MODERN, Limits::new());
    for method in [
        "ping",
        "logging/setLevel",
        "resources/subscribe",
        "resources/unsubscribe",
    ] {
        server.ask(1, method, json!({}));
        let refusal = only(server.transmits());
        assert_error(&parsed(&refusal.line), 1, -32601, "");
        assert_eq!((refusal.http_status(), server.events()), (404, vec![]));
    }
}

#[test]
fn a_call_without_an_id_reaches_no_handler() {
    for version in [MODERN, LATEST_LEGACY] {
        let mut server = Server::open(version, Limits::new());
        for method in ["tools/call", "subscriptions/listen", "initialize"] {
            server.read(notification(method, with_meta(json!({"name": "tool"}))));
            assert_eq!(server.events(), []);
        }
    }
}

#[test]
fn a_server_of_one_era_tells_the_other_what_it_needs() {
    let mut modern_only = speaking(&[MODERN]);
    modern_only.read(initialize(LATEST_LEGACY, json!({})));
    assert_error(
        &only(modern_only.sent()),
        "hello",
        -32022,
        "only 2026-07-28",
    );

    // Not -32022, from which a client would not fall back.
    let mut legacy_only = speaking(&[BATCHING]);
    legacy_only.read(modern(1, "server/discover", json!({})));
    assert_error(&only(legacy_only.sent()), 1, -32601, "");
    legacy_only.read(initialize(LATEST_LEGACY, json!({})));
    assert_eq!(
        only(legacy_only.sent())["result"],
        welcome(BATCHING, json!({}))
    );
}

#[test]
fn the_handler_sees_a_legacy_client_as_a_modern_one() {
    for (version, capabilities) in [
        (BATCHING, json!({"roots": {}, "sampling": {}})),
        (
            "2025-06-18",
            json!({"elicitation": {}, "roots": {}, "sampling": {}}),
        ),
        (LATEST_LEGACY, client_capabilities()),
    ] {
        let mut server = Server::open(version, Limits::new());
        server.ask(1, "logging/setLevel", json!({"level": "error"}));
        server.ask(
            2,
            "tools/list",
            json!({"_meta": {"progressToken": 3, "x": 4}}),
        );
        let expected = json!({
            VERSION: MODERN, CAPABILITIES: capabilities, LOG_LEVEL: "error", "progressToken": 3, "x": 4,
            "io.modelcontextprotocol/clientInfo": {"name": "client", "version": "1"},
        });
        assert_eq!(server.request().1["params"]["_meta"], expected, "{version}");
    }
}

#[test]
fn both_eras_share_one_connection() {
    let mut server = Server::open("2024-11-05", Limits::new());
    server.read(modern(1, "tools/call", json!({"name": "tool"})));
    let new = server.request().0;
    let old = server.call(2);
    server.respond(old, text("old"));
    server.respond(new, text("new"));
    let sent = server.sent();
    assert_eq!(sent[0], response(2, text("old")));
    assert_eq!(sent[1]["result"]["resultType"], "complete");
}

#[test]
fn a_relaying_session_asks_its_handler_what_the_server_is() {
    let mut server = Server::relaying(Limits::new());
    server.read(initialize(BATCHING, json!({})));
    let (call, request) = server.request();
    assert_eq!(request["method"], "server/discover");
    let mut nameless = discovery(json!({"tools": {}}));
    nameless["_meta"] = json!({});
    nameless["instructions"] = json!("Ask.");
    server.respond(call, nameless);
    let result = only(server.sent())["result"].take();
    assert_eq!(
        (&result["protocolVersion"], &result["instructions"]),
        (&json!(BATCHING), &json!("Ask."))
    );
    assert_eq!(result["serverInfo"]["name"], "unnamed");
}

#[test]
fn bad_input_gets_its_error_on_its_own_stream() {
    let limits = Limits::new().with_decoder(Decoder::new().with_max_bytes(20));
    let mut server = Server::open(MODERN, limits);
    for (input, code) in [
        (&b"\xff"[..], -32700),
        (b"{", -32700),
        (b"[1]", -32600),
        (&[b'1'; 21], -32600),
    ] {
        let stream = server.session.handle_input(input, server.now);
        let refusal = only(server.transmits());
        assert_eq!(parsed(&refusal.line)["error"]["code"], code);
        assert_eq!((refusal.stream, refusal.ends_stream), (stream, true));
        assert_eq!((refusal.http_status(), stream.is_some()), (400, true));
    }
    assert_eq!(server.session.handle_input(b" \r", server.now), None);
    assert!(server.sent().is_empty() && server.session.is_idle());
}

#[test]
fn an_error_without_an_id_says_so_as_the_revision_does() {
    for (version, id) in [
        (BATCHING, Some(&Value::Null)),
        (LATEST_LEGACY, None),
        (MODERN, None),
    ] {
        let mut server = Server::open(version, Limits::new());
        server.session.handle_input(b"{", server.now);
        assert_eq!(only(server.sent()).get("id"), id, "{version}");
    }
}

#[test]
fn an_unknown_log_level_is_refused_in_either_era() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    server.ask(1, "logging/setLevel", json!({"level": "loud"}));
    server.read(modern(
        1,
        "tools/list",
        json!({"_meta": {LOG_LEVEL: "loud"}}),
    ));
    let sent = server.sent();
    (0..2).for_each(|it| assert_error(&sent[it], 1, -32602, "Unknown log level: loud"));
}

#[test]
fn an_escaped_key_makes_a_request_modern_like_a_plain_one() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    let line = request(1, "tools/list", json!({"_meta": {CAPABILITIES: {}}})).to_string();
    server
        .session
        .handle_input(line.replace("io.", "\\u0069o.").as_bytes(), server.now);
    assert_error(&only(server.sent()), 1, -32602, "protocolVersion");
}

#[test]
fn both_handshakes_give_the_instructions_and_initialize_is_taken_once() {
    let mut server = Server::new(json!({}), Limits::new());
    server.session = server.session.with_instructions("Ask.");
    server.ask(1, "server/discover", json!({}));
    server.read(initialize(LATEST_LEGACY, json!({})));
    server.read(initialize(BATCHING, json!({})));
    let sent = server.sent();
    assert_eq!(
        [
            &sent[0]["result"]["instructions"],
            &sent[1]["result"]["instructions"]
        ],
        ["Ask."; 2]
    );
    assert_error(&sent[2], "hello", -32600, "initialized already");
    assert_eq!(server.session.legacy_version(), Some(&LATEST_LEGACY.into()));
}

#[test]
fn a_relaying_session_that_did_not_open_serves_nothing() {
    type End<'a> = &'a dyn Fn(&mut Server, CallId);
    let ends: [End; 4] = [
        &|server, call| server.session.fail(call, RpcError::new(1, "No")),
        &|server, call| server.respond(call, text("no discovery")),
        &|server, _| server.wait(600 * SECOND),
        &|server, _| _ = server.read(cancelled("hello")),
    ];
    for end in ends {
        let mut server = Server::relaying(Limits::new());
        server.read(initialize(BATCHING, json!({})));
        let hello = server.request().0;
        server.now += SECOND;
        let eager = server.call("eager");
        server.now -= SECOND;
        end(&mut server, hello);
        assert_error(
            &server.sent().pop().unwrap(),
            "eager",
            -32603,
            "`initialize` failed",
        );
        assert!(
            server
                .events()
                .contains(&ServerEvent::Cancelled { call: eager })
        );

        server.read(request(1, "tools/list", json!({})));
        assert_error(
            &only(server.sent()),
            1,
            -32602,
            "no `initialize` came first",
        );
        assert_eq!(
            (server.events(), server.session.legacy_version()),
            (vec![], None)
        );

        server.read(initialize(LATEST_LEGACY, json!({})));
        let hello = server.request().0;
        server.respond(hello, discovery(json!({})));
        assert_eq!(
            only(server.sent())["result"],
            welcome(LATEST_LEGACY, json!({}))
        );
    }
}

#[test]
fn a_second_initialize_is_refused_while_the_first_waits() {
    let mut server = Server::relaying(Limits::new());
    server.read(initialize(BATCHING, json!({})));
    let hello = server.request().0;
    for version in [BATCHING, LATEST_LEGACY] {
        server.ask(
            2,
            "initialize",
            initialize(version, json!({}))["params"].take(),
        );
        assert_error(&only(server.sent()), 2, -32600, "still waits");
        assert_eq!(server.events(), []);
    }
    server.respond(hello, discovery(json!({})));
    assert_eq!(only(server.sent())["result"], welcome(BATCHING, json!({})));
}

#[test]
fn the_same_initialize_again_gets_the_same_result_and_changes_nothing() {
    let hello = initialize("2031-01-01", json!({"roots": {}, "sampling": {}}));
    for mut server in [
        Server::new(json!({"logging": {}}), Limits::new()),
        Server::relaying(Limits::new()),
    ] {
        server.read(hello.clone());
        if let Some(ServerEvent::Request { call, .. }) = server.events().pop() {
            server.respond(call, discovery(json!({"logging": {}})));
        }
        let result = only(server.sent())["result"].take();
        server.ask(1, "logging/setLevel", json!({"level": "info"}));
        let call = server.call(2);
        server.sent();

        server.read_line(
            r#"{"id":3,"method":"initialize","jsonrpc":"2.0","params":{"protocolVersion":"2031-01-01",
            "clientInfo":{"version":"1","name":"client"},"capabilities":{"sampling":{},"roots":{}}}}"#,
        );
        assert_eq!(
            (only(server.sent()), server.events()),
            (response(3, result), vec![])
        );
        assert!(server.session.notify(call, from_server(log("info"))));
        server.sent();

        for (member, other) in [
            ("protocolVersion", json!(LATEST_LEGACY)),
            ("capabilities", json!({"roots": {}})),
            ("clientInfo", json!({"name": "client", "version": "2"})),
        ] {
            let mut different = hello.clone();
            different["params"][member] = other;
            server.read(different);
            assert_error(&only(server.sent()), "hello", -32600, "initialized already");
        }
    }
}

#[test]
fn only_a_server_with_a_legacy_revision_answers_a_bare_ping() {
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let mut server = speaking(&[MODERN]);
    server.read(ping.clone());
    assert_error(&only(server.sent()), 1, -32602, "/params/_meta");

    let mut server = speaking(&[MODERN, BATCHING]);
    server.read(ping);
    assert_eq!(only(server.sent()), response(1, json!({})));
}
