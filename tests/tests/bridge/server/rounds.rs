//! Rounds of input.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

/// A legacy client's call 1, and the ids of the two questions that it waits for.
fn asked_twice(limits: Limits) -> (Server, [Value; 2]) {
    let mut server = Server::open(LATEST_LEGACY, limits);
    let stream = server.ask(
        1,
        "tools/call",
        json!({"name": "tool", "_meta": {"progressToken": "p"}}),
    );
    let call = server.request().0;
    assert!(server.session.notify(call, from_server(progress("p", 5))));
    server.sent();
    server.respond(call, asking(&["a", "b"], "state"));
    let questions = server.transmits();
    assert!(
        questions
            .iter()
            .all(|it| it.stream == stream && it.request_id == Some(1.into()))
    );
    let ids: Vec<_> = questions
        .iter()
        .map(|it| parsed(&it.line)["id"].take())
        .collect();
    (server, ids.try_into().unwrap())
}

/// The code of the error that ended the round.
#[track_caller]
fn abandoned(event: ServerEvent) -> Option<i64> {
    match event {
        ServerEvent::Abandoned {
            request_state,
            error,
        } if request_state.as_deref() == Some("state") => error.map(|it| it.code),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_retry_comes_when_every_question_has_its_answer() {
    let (mut server, [a, b]) = asked_twice(Limits::new());
    let declined = json!({"action": "decline"});
    server.read(response(&b, declined.clone()));
    server.read(response(&b, ada()));
    assert_eq!(server.events(), []);
    // Some peers keep every id as text.
    server.read(response(a.to_string(), ada()));
    let (retry, request) = server.request();
    assert_eq!(
        request["params"]["inputResponses"],
        json!({"a": ada(), "b": declined})
    );
    assert_eq!(request["params"]["requestState"], "state");

    // To the client it is still one request, whose progress must grow.
    assert!(!server.session.notify(retry, from_server(progress("p", 5))));
    assert!(server.session.notify(retry, from_server(progress("p", 6))));
    server.respond(
        retry,
        json!({"resultType": "input_required", "requestState": "later"}),
    );
    let (last, request) = server.request();
    assert_eq!(request["params"].get("inputResponses"), None);
    assert_eq!(request["params"]["requestState"], "later");
    server.respond(last, text("done"));
    assert_eq!(server.sent(), [progress("p", 6), response(1, text("done"))]);
    assert!(server.session.is_idle());
}

#[test]
fn a_failed_answer_ends_the_call_and_takes_back_the_other_question() {
    let wrong_kind = |id: &Value| response(id, json!({"roots": []}));
    let no_object = |id: &Value| response(id, json!(7));
    let refused = |id: &Value| failure(id, -1);
    let bare = |id: &Value| json!({"jsonrpc": "2.0", "id": id});
    let too_long = |id: &Value| response(id, json!({"action": "x".repeat(2000)}));
    type Answer<'a> = &'a dyn Fn(&Value) -> Value;
    let cases: [(Answer, i64); 5] = [
        (&wrong_kind, -32603),
        (&no_object, -32603),
        (&bare, -32603),
        (&too_long, -32603),
        (&refused, -1),
    ];
    for (answer, code) in cases {
        let limits = Limits::new().with_decoder(Decoder::new().with_max_bytes(1000));
        let (mut server, [a, b]) = asked_twice(limits);
        server.read(answer(&a));
        let sent = server.sent();
        assert_eq!((sent.len(), &sent[0]["params"]["requestId"]), (2, &b));
        assert_error(&sent[1], 1, code, "");
        server.read(response(&b, ada()));
        assert_eq!(abandoned(only(server.events())), Some(code));
        assert!(server.session.is_idle());
    }
}

#[test]
fn a_round_ends_when_the_client_cancels_or_takes_too_long() {
    let (mut server, ids) = asked_twice(Limits::new());
    server.read(cancelled(1));
    let taken_back: Vec<_> = server
        .sent()
        .iter()
        .map(|it| it["params"]["requestId"].clone())
        .collect();
    assert_eq!(taken_back, ids);
    assert_eq!(abandoned(server.events().remove(0)), None);

    let (mut server, _) = asked_twice(Limits::new().with_input_timeout(SECOND));
    assert_eq!(server.session.poll_timeout(), Some(server.now + SECOND));
    server.wait(SECOND);
    assert_error(
        &server.sent()[2],
        1,
        -32603,
        "no answer from the client within 1s",
    );
    assert!(server.session.is_idle());
}

#[test]
fn a_handler_that_asks_for_ever_meets_the_limit() {
    let mut server = Server::open(BATCHING, Limits::new().with_max_rounds(3));
    let mut call = server.call(1);
    for _ in 0..3 {
        server.respond(call, asking(&[], "state"));
        call = server.request().0;
    }
    server.respond(call, asking(&[], "state"));
    assert_error(
        &only(server.sent()),
        1,
        -32603,
        "rounds of input in one call: the limit is 3",
    );
}

#[test]
fn a_url_elicitation_gets_an_id_of_its_own() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    let call = server.call(1);
    let params = json!({"mode": "url", "message": "Sign in", "url": "https://example.com/"});
    let visit = json!({"method": "elicitation/create", "params": params});
    server.respond(
        call,
        json!({"resultType": "input_required", "inputRequests": {"a": visit, "b": visit}}),
    );
    let ids: Vec<_> = server
        .sent()
        .iter()
        .map(|it| it["params"]["elicitationId"].clone())
        .collect();
    assert!(
        ids[0].is_string() && ids[1].is_string() && ids[0] != ids[1],
        "{ids:?}"
    );
}

#[test]
fn input_is_asked_only_where_the_specification_allows_it() {
    let mut server = Server::open(MODERN, Limits::new());
    let incapable = json!({"name": "tool", "_meta": {CAPABILITIES: {}}});
    for (method, params, result, code) in [
        ("tools/call", incapable, asking(&["a"], "state"), -32021),
        ("tools/list", json!({}), asking(&["a"], "state"), -32603),
        (
            "tools/call",
            json!({"name": "tool"}),
            json!({"resultType": "input_required"}),
            -32603,
        ),
    ] {
        server.ask(1, method, params);
        let call = server.request().0;
        server.respond(call, result);
        assert_error(&only(server.sent()), 1, code, "");
    }

    // This revision has no elicitation, whatever its client declares.
    let mut server = Server::open(BATCHING, Limits::new());
    let call = server.call(1);
    server.respond(call, asking(&["a"], "state"));
    assert_eq!(abandoned(only(server.events())), Some(-32021));
    let told = text(r#"Missing required client capability: {"elicitation":{}}"#);
    assert_eq!(
        only(server.sent())["result"],
        json!({"isError": true, "content": told["content"]})
    );
}

#[test]
fn a_legacy_client_cannot_bring_a_state_or_answers_of_its_own() {
    let (mut server, _) = asked_twice(Limits::new());
    for (key, value) in [
        ("requestState", json!("state")),
        ("inputResponses", json!({"a": ada()})),
    ] {
        for method in ["tools/call", "com.example/count"] {
            server.ask(2, method, json!({"name": "tool", key: value}));
            assert_error(&only(server.sent()), 2, -32602, "/params/requestState");
            assert_eq!(server.events(), []);
        }
    }
}

#[test]
fn two_sessions_never_give_one_elicitation_id() {
    let now = std::time::Instant::now();
    let params = json!({"mode": "url", "message": "Sign in", "url": "https://example.com/"});
    let [one, other] = [(); 2].map(|()| {
        let mut server = Server::open(LATEST_LEGACY, Limits::new());
        server.now = now;
        let call = server.call(1);
        server.respond(call, asking_for("elicitation/create", params.clone()));
        only(server.sent())["params"]["elicitationId"].take()
    });
    assert!(one.is_string() && one != other, "{one}");
}

#[test]
fn context_needs_its_capability_only_where_a_revision_has_one() {
    for version in REVISIONS {
        let mut server = Server::open(version, Limits::new());
        server.ask(1, "prompts/get", json!({"name": "n"}));
        let call = server.request().0;
        server.respond(
            call,
            asking_for("sampling/createMessage", sampling("thisServer")),
        );
        let sent = only(server.sent());
        match version {
            MODERN => assert_error(&sent, 1, -32021, ""),
            LATEST_LEGACY => assert_error(&sent, 1, -32600, "context"),
            _ => assert_eq!(sent["params"], sampling("thisServer")),
        }
    }
}

#[test]
fn nothing_is_sent_on_a_stream_that_has_ended() {
    for was_sent in [true, false] {
        let mut server = Server::open(LATEST_LEGACY, Limits::new());
        let stream = server
            .ask(1, "tools/call", json!({"name": "tool"}))
            .unwrap();
        let call = server.request().0;
        server.respond(call, asking(&["a"], "state"));
        if was_sent {
            server.sent();
        }
        server.read(cancelled(1));
        assert_eq!(
            server.events().pop(),
            Some(ServerEvent::StreamEnded(stream))
        );
        let after = server.transmits();
        assert!(after.iter().all(|it| it.stream.is_none()), "{after:?}");
        let taken_back = parsed(&after.last().unwrap().line);
        assert_eq!(taken_back["method"], "notifications/cancelled");
    }
}

#[test]
fn an_answer_reaches_the_handler_in_a_request_that_parses_or_is_refused() {
    let mut retried = Vec::new();
    for depth in 120..=126 {
        let mut server = Server::open(LATEST_LEGACY, Limits::new());
        let call = server.call("c");
        server.respond(call, asking_for("roots/list", json!({})));
        let (id, deep) = (only(server.sent())["id"].take(), nested(depth));
        server.read_line(format!(
            r#"{{"jsonrpc":"2.0","id":{id},"result":{{"roots":[],"a":{deep}}}}}"#
        ));
        match only(server.events()) {
            ServerEvent::Request { request, .. } => {
                let forwarded = ClientMessage::request(1, request).to_string();
                forwarded.parse::<ClientMessage>().unwrap();
                retried.push(depth);
            }
            _ => assert_error(&only(server.sent()), "c", -32603, "nesting"),
        }
    }
    // The message, its params, `inputResponses` and the answer are four levels.
    assert_eq!(retried, Vec::from_iter(120..=128 - 4));
}

#[test]
fn a_legacy_client_s_answer_is_read_as_the_result_that_was_asked_for() {
    let sampled = r#""role":"user","content":{"type":"text","text":""},"model":"a","model":"b""#;
    let cases = [
        (
            "roots/list",
            json!({}),
            r#""roots":[],"roots":[]"#,
            "/roots",
        ),
        (
            "elicitation/create",
            form(),
            r#""action":"decline","action":"accept""#,
            "/action",
        ),
        (
            "sampling/createMessage",
            sampling("none"),
            sampled,
            "/model",
        ),
    ];
    for (method, params, members, repeated) in cases {
        let mut server = Server::open(LATEST_LEGACY, Limits::new());
        let call = server.call("c");
        server.respond(call, asking_for(method, params));
        let id = only(server.sent())["id"].take();
        server.read_line(format!(
            r#"{{"jsonrpc":"2.0","id":{id},"result":{{{members}}}}}"#
        ));
        assert_error(&only(server.sent()), "c", -32603, repeated);
    }
}
