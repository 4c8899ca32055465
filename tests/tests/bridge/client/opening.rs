//! Finding the server's era.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

/// A client whose first request waits for the probe, and the probe.
fn probing() -> (Client, Transmit) {
    let mut client = Client::new(Limits::new());
    client.ask("tools/list", json!({}));
    let probe = only(client.transmits());
    assert_eq!(parsed(&probe.line)["method"], "server/discover");
    (client, probe)
}

fn unsupported(id: &Value, supported: &[&str]) -> Value {
    let mut error = failure(id, -32022);
    error["error"]["data"] = json!({"supported": supported, "requested": MODERN});
    error
}

fn methods(client: &mut Client) -> Vec<Value> {
    client
        .sent()
        .iter()
        .map(|it| it["method"].clone())
        .collect()
}

#[test]
fn anything_but_a_modern_answer_means_legacy() {
    let on_http = |body: &'static str| {
        move |client: &mut Client, probe: &Transmit| {
            client
                .session
                .handle_stream_input(probe.stream.unwrap(), body.as_bytes(), client.now);
            client
                .session
                .handle_stream_end(probe.stream.unwrap(), client.now);
        }
    };
    type Answer<'a> = &'a dyn Fn(&mut Client, &Transmit);
    let answers: [Answer; 9] = [
        &|client, probe| client.read(failure(&probe.request_id, -32601)),
        &|client, probe| client.read(failure(&probe.request_id, 1)),
        &|client, _| client.read(failure(Value::Null, -32600)),
        &|client, probe| client.read(response(&probe.request_id, json!({}))),
        &|client, probe| client.read(response(&probe.request_id, json!("pong"))),
        &|client, _| client.wait(5 * SECOND),
        &on_http(""),
        &on_http("<h1>Bad Request</h1>"),
        &on_http(
            r#"{"jsonrpc":"2.0","id":"server-error","error":{"code":-32000,"message":"No session"}}"#,
        ),
    ];
    for answer in answers {
        let (mut client, probe) = probing();
        answer(&mut client, &probe);
        let hello = only(client.sent());
        assert_eq!(hello["params"]["protocolVersion"], LATEST_LEGACY);
        assert_eq!(hello["params"]["capabilities"], client_capabilities());
        client.read(response(&hello["id"], welcome(BATCHING, json!({}))));
        assert_eq!(
            methods(&mut client),
            ["notifications/initialized", "tools/list"]
        );
        assert_eq!(client.session.version(), Some(BATCHING.into()));
    }
}

#[test]
fn a_modern_error_never_means_legacy() {
    for code in [-32020, -32021] {
        let (mut client, probe) = probing();
        client.read(failure(&probe.request_id, code));
        assert_eq!(methods(&mut client), ["tools/list"]);
        assert_eq!(client.session.version(), Some(PROTOCOL_VERSION));
    }
    let (mut client, probe) = probing();
    client.read(unsupported(&json!(probe.request_id), &["2031-01-01"]));
    assert!(matches!(client.outcome().1, Err(CallError::Server(error)) if error.code == -32022));
    assert!(client.sent().is_empty() && client.session.is_idle());
}

#[test]
fn a_version_that_the_server_names_is_tried_once() {
    let (mut client, probe) = probing();
    client.read(unsupported(&json!(probe.request_id), &[MODERN]));
    let second = only(client.sent());
    assert_eq!(second["method"], "server/discover");
    client.read(unsupported(&second["id"], &[MODERN]));
    assert!(client.outcome().1.is_err() && client.sent().is_empty());

    let (mut client, probe) = probing();
    client.read(unsupported(
        &json!(probe.request_id),
        &["2031-01-01", BATCHING],
    ));
    assert_eq!(only(client.sent())["params"]["protocolVersion"], BATCHING);
}

#[test]
fn a_modern_server_that_was_slow_to_start_is_still_used() {
    let (mut client, probe) = probing();
    client.wait(5 * SECOND);
    let hello = only(client.sent());
    client.read(response(&probe.request_id, discovery(json!({}))));
    client.read(failure(&hello["id"], -32601));
    assert_eq!(only(client.sent())["params"]["_meta"][VERSION], MODERN);
}

#[test]
fn a_server_without_a_common_version_fails_what_waits() {
    let (mut client, probe) = probing();
    client.read(failure(&probe.request_id, -32601));
    let hello = only(client.sent());
    client.read(response(&hello["id"], welcome("2023-01-01", json!({}))));
    client.assert_refused(-32603, "2023-01-01");
    assert!(client.sent().is_empty());
}

#[test]
fn a_client_of_one_era_does_not_try_the_other() {
    let mut client = Client::new(Limits::new());
    client.session = client.session.with_versions(&[BATCHING.into()]);
    client.ask("tools/list", json!({}));
    assert_eq!(only(client.sent())["params"]["protocolVersion"], BATCHING);

    let mut client = Client::new(Limits::new());
    client.session = client.session.with_versions(&[PROTOCOL_VERSION]);
    client.ask("server/discover", json!({}));
    client.wait(60 * SECOND);
    client.read(failure(1, -32601));
    assert_eq!(methods(&mut client), ["server/discover"]);
    assert!(client.outcome().1.is_err());
}

#[test]
fn a_line_that_is_no_message_is_reported_and_ends_nothing() {
    let (mut client, probe) = probing();
    let log = format!(
        r#"{{"id":{},"error":"no config"}}"#,
        probe.request_id.as_ref().unwrap()
    );
    for line in [
        &b"Listening on stdio"[..],
        b"\xff",
        b"[INFO] ready",
        b"{\"jsonrpc\":",
        log.as_bytes(),
    ] {
        client.session.handle_input(line, client.now);
        let ClientEvent::Ignored { excerpt, .. } = only(client.events()) else {
            panic!()
        };
        assert_eq!(excerpt, String::from_utf8_lossy(line));
    }
    client.read(response(&probe.request_id, discovery(json!({}))));
    assert_eq!(methods(&mut client), ["tools/list"]);
}

#[test]
fn what_is_held_goes_out_in_order() {
    let (mut client, probe) = probing();
    client
        .session
        .notify(CustomNotification::new("com.example/first"))
        .unwrap();
    client.ask("prompts/list", json!({}));
    client
        .session
        .notify(CustomNotification::new("com.example/last"))
        .unwrap();
    assert!(client.sent().is_empty());
    client.read(response(&probe.request_id, discovery(json!({}))));
    assert_eq!(
        methods(&mut client),
        [
            "tools/list",
            "com.example/first",
            "prompts/list",
            "com.example/last"
        ]
    );
}

#[test]
fn a_late_error_without_an_id_is_the_probes() {
    for errors in [1, 2] {
        let (mut client, _) = probing();
        client.wait(5 * SECOND);
        let hello = only(client.sent());
        (0..errors).for_each(|_| client.read(failure(Value::Null, -32601)));
        client.read(response(&hello["id"], welcome(BATCHING, json!({}))));
        assert_eq!(client.session.version().is_some(), errors == 1);
    }
}

/// A client whose first request waits for `initialize`, and the id of that.
fn initializing() -> (Client, Value) {
    let (mut client, probe) = probing();
    client.read(failure(&probe.request_id, -32601));
    let id = only(client.sent())["id"].take();
    (client, id)
}

#[test]
fn a_version_that_a_refusal_of_initialize_lists_is_tried_once() {
    let refusal = |id: &Value, supported: &[&str]| {
        let mut refusal = unsupported(id, supported);
        refusal["error"]["code"] = json!(-32602);
        refusal
    };
    for is_welcomed in [true, false] {
        let (mut client, id) = initializing();
        client.read(refusal(&id, &["2024-11-05", BATCHING, "2023-01-01"]));
        let second = only(client.sent());
        assert_eq!(second["params"]["protocolVersion"], BATCHING);
        if is_welcomed {
            client.read(response(&second["id"], welcome(BATCHING, json!({}))));
            assert_eq!(client.session.version(), Some(BATCHING.into()));
        } else {
            client.read(refusal(&second["id"], &["2024-11-05"]));
            assert!(matches!(client.outcome().1, Err(CallError::Server(_))));
            assert!(client.sent().is_empty());
        }
    }
    for useless in [&["2023-01-01"][..], &[LATEST_LEGACY], &[]] {
        let (mut client, id) = initializing();
        client.read(refusal(&id, useless));
        assert!(client.outcome().1.is_err() && client.sent().is_empty());
    }
}

#[test]
fn a_late_answer_to_initialize_opens_the_session() {
    for asks_meanwhile in [false, true] {
        let (mut client, id) = initializing();
        client.wait(600 * SECOND);
        assert!(matches!(client.outcome().1, Err(CallError::TimedOut(_))));
        if asks_meanwhile {
            client.ask("prompts/list", json!({}));
        }
        client.read(response(id, welcome(BATCHING, json!({}))));
        if !asks_meanwhile {
            client.ask("prompts/list", json!({}));
        }
        assert_eq!(
            methods(&mut client),
            ["notifications/initialized", "prompts/list"]
        );
    }
}

#[test]
fn a_late_answer_to_initialize_still_counts_when_the_opening_has_begun_anew() {
    let (mut client, first) = initializing();
    client.wait(600 * SECOND);
    client.events();
    let call = client.ask("prompts/list", json!({}));
    client.wait(5 * SECOND);
    client.wait(5 * SECOND);
    let anew = client.sent();
    assert_eq!(anew[1]["method"], "initialize");
    client.read(response(first, welcome(BATCHING, json!({}))));
    client.read(failure(&anew[0]["id"], -32601));
    client.read(failure(&anew[1]["id"], -32600));
    let list = client.sent().remove(1);
    client.read(response(&list["id"], json!({"prompts": []})));
    assert_eq!(client.result().0, call);
}

#[test]
fn a_server_of_2024_completes_arguments_without_declaring_it() {
    for (version, declared, completes) in [
        ("2024-11-05", json!({"prompts": {}}), true),
        ("2024-11-05", json!({"resources": {}}), true),
        ("2024-11-05", json!({"tools": {}}), false),
        (BATCHING, json!({"prompts": {}}), false),
    ] {
        let discovery = Client::new(Limits::new()).discover(version, declared);
        let completions = discovery["capabilities"].get("completions");
        assert_eq!(completions, completes.then_some(&json!({})));
    }
}
