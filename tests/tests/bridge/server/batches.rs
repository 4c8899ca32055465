//! The batches of 2025-03-26.

use mcp_wire::bridge::*;
use serde_json::{Value, json};

use crate::support::*;

fn call(id: u32) -> Value {
    request(id, "tools/call", json!({"name": "tool"}))
}

fn calls(server: &mut Server) -> Vec<CallId> {
    let call = |event| match event {
        ServerEvent::Request { call, .. } => call,
        other => panic!("{other:?}"),
    };
    server.events().into_iter().map(call).collect()
}

#[test]
fn one_reply_holds_every_response_and_waits_for_the_last() {
    let mut server = Server::open(BATCHING, Limits::new());
    let ping = request(3, "ping", json!({}));
    let stream = server.read(json!([
        call(1),
        call(2),
        ping,
        7,
        initialize(BATCHING, json!({})),
        call(4)
    ]));
    let calls = calls(&mut server);
    server.respond(calls[1], text("two"));
    server.read(cancelled(4));
    server.events();

    let roots =
        json!({"resultType": "input_required", "inputRequests": {"r": {"method": "roots/list"}}});
    server.respond(calls[0], roots);
    let question = only(server.transmits());
    assert_eq!((question.stream, question.ends_stream), (stream, false));
    assert_eq!(
        server.read(json!([response(
            &parsed(&question.line)["id"],
            json!({"roots": []})
        )])),
        None
    );
    let retry = server.request().0;
    server.respond(retry, text("one"));

    let reply = only(server.transmits());
    assert_eq!(
        (reply.stream, reply.ends_stream, reply.http_status()),
        (stream, true, 200)
    );
    let Value::Array(reply) = parsed(&reply.line) else {
        panic!()
    };
    assert_eq!(reply[0], response(3, json!({})));
    assert_error(&reply[1], Value::Null, -32600, "");
    assert_error(&reply[2], "hello", -32600, "batch");
    assert_eq!(
        reply[3..],
        [response(2, text("two")), response(1, text("one"))]
    );
    assert!(server.session.is_idle());
}

#[test]
fn a_batch_with_nothing_to_answer_gets_no_reply() {
    let mut server = Server::open(BATCHING, Limits::new());
    assert_eq!(server.read(json!([cancelled(9)])), None);
    let stream = server.read(json!([call(1), cancelled(1)])).unwrap();
    assert_eq!(
        server.events().last(),
        Some(&ServerEvent::StreamEnded(stream))
    );
    assert!(server.sent().is_empty() && server.session.is_idle());
    server.read(json!([]));
    assert_eq!(only(server.sent())["error"]["code"], -32600);
}

#[test]
fn no_other_revision_has_them() {
    for version in REVISIONS.into_iter().filter(|version| *version != BATCHING) {
        let mut server = Server::open(version, Limits::new());
        server.read(json!([call(1)]));
        assert_eq!(only(server.sent())["error"]["code"], -32600);
        assert_eq!(server.events(), []);
    }
}

#[test]
fn a_modern_request_in_a_batch_reaches_no_handler() {
    let mut server = Server::open(BATCHING, Limits::new());
    server.read(json!([modern(1, "tools/call", json!({"name": "tool"}))]));
    assert_error(&only(server.sent())[0], 1, -32600, "batch");
    assert_eq!(server.events(), []);
}
