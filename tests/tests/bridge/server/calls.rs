//! Answers, notifications, cancellation and limits of plain calls.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::json;

use crate::support::*;

#[test]
fn threads_answer_in_any_order() {
    for version in ERAS {
        let mut server = Server::open(version, Limits::new());
        let calls: Vec<_> = (0..20).map(|id| (id, server.call(id))).collect();
        let session = Mutex::new(&mut server.session);
        thread::scope(|scope| {
            for &(id, call) in calls.iter().rev() {
                let (session, result) = (&session, CallToolResult::text(id.to_string()));
                scope.spawn(move || {
                    session
                        .lock()
                        .unwrap()
                        .respond(call, Ok(result), Instant::now())
                });
            }
        });
        let sent = server.sent();
        assert_eq!(sent.len(), 20);
        for reply in sent {
            assert_eq!(
                reply["result"]["content"][0]["text"],
                reply["id"].to_string()
            );
        }
    }
}

#[test]
fn a_late_answer_is_not_taken_for_a_new_request_with_the_same_id() {
    for version in ERAS {
        let mut server = Server::open(version, Limits::new());
        let stream = server
            .ask(1, "tools/call", json!({"name": "tool"}))
            .unwrap();
        let first = server.request().0;
        assert_eq!(server.read(cancelled(1)), None);
        let ended = [
            ServerEvent::Cancelled { call: first },
            ServerEvent::StreamEnded(stream),
        ];
        assert_eq!(server.events(), ended);
        let second = server.call(1);
        server.respond(first, text("late"));
        server.respond(second, text("right"));
        server.respond(second, text("again"));
        assert_eq!(
            only(server.sent())["result"]["content"],
            text("right")["content"]
        );
    }
}

#[test]
fn an_id_in_flight_is_not_taken_twice() {
    let mut server = Server::open(MODERN, Limits::new());
    let call = server.call(1);
    server.ask(1, "tools/list", json!({}));
    assert_error(&only(server.sent()), 1, -32600, "in flight");
    server.read(cancelled(1));
    assert_eq!(server.events()[0], ServerEvent::Cancelled { call });
}

#[test]
fn requests_past_the_limit_are_refused_until_there_is_room() {
    for version in ERAS {
        let mut server = Server::open(version, Limits::new().with_max_requests(2));
        let (first, _) = (server.call(1), server.call(2));
        server.ask(3, "tools/list", json!({}));
        assert_error(
            &only(server.sent()),
            3,
            -32603,
            "requests in flight: the limit is 2",
        );
        server.respond(first, text("done"));
        server.call(3);
    }
}

#[test]
fn a_handler_that_never_answers_is_timed_out() {
    let mut server = Server::open(MODERN, Limits::new().with_response_timeout(10 * SECOND));
    let call = server.call(1);
    assert_eq!(
        server.session.poll_timeout(),
        Some(server.now + 10 * SECOND)
    );
    server.wait(9 * SECOND);
    assert!(server.sent().is_empty());
    server.wait(SECOND);
    assert_error(&only(server.sent()), 1, -32603, "within 10s");
    assert_eq!(server.events(), [ServerEvent::Cancelled { call }]);
    assert_eq!(server.session.poll_timeout(), None);

    let mut patient = Server::open(MODERN, Limits::new().with_response_timeout(Duration::MAX));
    patient.call(1);
    assert_eq!(patient.session.poll_timeout(), None);
}

#[test]
fn closing_cancels_every_call_and_sends_nothing() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    let (working, asking_call) = (server.call(1), server.call(2));
    server.respond(asking_call, asking(&["q"], "state"));
    server.session.handle_close();
    let events = server.events();
    assert!(events.contains(&ServerEvent::Cancelled { call: working }));
    let (request_state, error) = (Some("state".to_owned()), None);
    assert!(events.contains(&ServerEvent::Abandoned {
        request_state,
        error
    }));
    assert_eq!(server.ask(3, "ping", json!({})), None);
    assert!(server.sent().is_empty() && server.session.is_idle());
}

#[test]
fn only_what_was_asked_for_is_notified_and_only_while_the_call_lasts() {
    let mut server = Server::open(MODERN, Limits::new());
    let silent = server.call(1);
    let meta = json!({"progressToken": "p", LOG_LEVEL: "warning"});
    let stream = server.ask(2, "tools/call", json!({"name": "tool", "_meta": meta}));
    let call = server.request().0;
    for (call, message, is_sent) in [
        (silent, progress("p", 1), false),
        (silent, log("emergency"), false),
        (call, progress("other", 1), false),
        (call, log("notice"), false),
        (call, tools_changed(), false),
        (call, cancelled(2), false),
        (call, progress("p", 1), true),
        (call, log("warning"), true),
    ] {
        assert_eq!(
            server.session.notify(call, from_server(message.clone())),
            is_sent,
            "{message}"
        );
        let sent: Vec<_> = (server.transmits().into_iter())
            .map(|it| (parsed(&it.line), it.stream, it.request_id, it.ends_stream))
            .collect();
        assert_eq!(
            sent,
            Vec::from_iter(is_sent.then(|| (message, stream, Some(2.into()), false)))
        );
    }
    server.respond(call, text("done"));
    assert!(!server.session.notify(call, from_server(progress("p", 2))));
    assert!(!server.session.broadcast(from_server(log("emergency"))));
}

#[test]
fn each_era_gets_the_codes_that_it_has() {
    for (version, method, given, sent, status) in [
        (MODERN, "resources/read", -32002, -32602, 200),
        (MODERN, "resources/read", -32042, -32603, 200),
        (MODERN, "resources/read", -32021, -32021, 400),
        (MODERN, "prompts/get", -32601, -32601, 404),
        (LATEST_LEGACY, "resources/read", -32602, -32002, 200),
        (LATEST_LEGACY, "prompts/get", -32602, -32602, 200),
        (LATEST_LEGACY, "prompts/get", -32021, -32600, 200),
        (LATEST_LEGACY, "prompts/get", -32020, -32603, 200),
        (LATEST_LEGACY, "prompts/get", -32601, -32601, 200),
    ] {
        let mut server = Server::open(version, Limits::new());
        server.ask(1, method, json!({"name": "n", "uri": "file:///n"}));
        let call = server.request().0;
        server.session.fail(call, RpcError::new(given, "No"));
        let reply = only(server.transmits());
        assert_eq!(
            (parsed(&reply.line), reply.http_status()),
            (failure(1, sent), status)
        );
    }
}

#[test]
fn real_losses_are_reported_and_routine_ones_are_not() {
    let mut server = Server::open("2024-11-05", Limits::new());
    let (plain, linking) = (server.call(1), server.call(2));
    server.respond(plain, text("done"));
    assert_eq!(server.events(), []);
    server.respond(
        linking,
        json!({"content": [{"type": "resource_link", "name": "n", "uri": "file:///n"}]}),
    );
    let (method, paths) = (
        "tools/call".to_owned(),
        vec!["/result/content/0".to_owned()],
    );
    assert_eq!(server.events(), [ServerEvent::Lost { method, paths }]);
}

#[test]
fn a_legacy_call_reads_the_same_alone_and_in_a_batch() {
    let mut server = Server::open(BATCHING, Limits::new());
    server.ask("level", "logging/setLevel", json!({"level": "info"}));
    for params in [
        json!({"name": "tool"}),
        json!({"name": "tool", "arguments": null, "_meta": {}}),
        json!({"name": "tool", "arguments": {"a": [1.5]}, "_meta": {"progressToken": 1, "x/y": {}}}),
        json!({"name": "tool", "x-vendor": 1}),
        json!({"name": "tool", "task": {"ttl": 1}}),
        json!({"name": "tool", "_meta": {LOG_LEVEL: "debug"}}),
    ] {
        let call = request(1, "tools/call", params.clone());
        let [alone, batched] = [call.clone(), json!([call])].map(|input| {
            server.read(input);
            let Some(ServerEvent::Request { request, .. }) = server.events().pop() else {
                panic!("{params}")
            };
            server.read(cancelled(1));
            server.events();
            request
        });
        assert_eq!(alone, batched);
    }
}

#[test]
fn a_request_past_the_size_limit_is_refused_under_its_id() {
    let limits = Limits::new().with_decoder(Decoder::new().with_max_bytes(1000));
    let mut server = Server::open(MODERN, limits);
    let params = json!({"text": "x".repeat(2000), "z": {"id": 9}});
    for (line, id) in [
        (
            format!(r#"{{"id":7,"method":"m","params":{params}}}"#),
            json!(7),
        ),
        (
            format!(r#"{{"method":"m","params":{params},"id":"7","jsonrpc":"2.0"}}"#),
            json!("7"),
        ),
        (
            format!(r#"{{"method":"m","params":{params}}}"#),
            json!(null),
        ),
    ] {
        server.session.handle_input(line.as_bytes(), server.now);
        assert_error(&only(server.sent()), id, -32600, "size limit");
    }
}

#[test]
fn progress_is_sent_only_while_it_grows() {
    for version in ERAS {
        let mut server = Server::open(version, Limits::new());
        server.ask(1, "tools/list", json!({"_meta": {"progressToken": "p"}}));
        let call = server.request().0;
        let mut report = |done| {
            server
                .session
                .notify(call, from_server(progress("p", done)))
        };
        assert_eq!(
            [5, 5, 3, 4, 6].map(&mut report),
            [true, false, false, false, true]
        );
        assert_eq!(server.sent(), [progress("p", 5), progress("p", 6)]);
    }
}
