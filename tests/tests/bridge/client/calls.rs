//! Responses, notifications, cancellation and limits of plain calls.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::json;

use crate::support::*;

#[test]
fn responses_are_matched_and_typed_in_any_order() {
    for version in ERAS {
        let mut client = Client::open(version, Limits::new());
        let ((first, first_id), (second, second_id)) = (client.call("a"), client.call("b"));
        client.read(response(&second_id, text("b")));
        client.read(response(&second_id, text("again")));
        let (call, reply) = client.outcome();
        let reply = reply.unwrap();
        assert_eq!(call, second);
        assert_eq!(
            reply.parse::<CallToolRequest>(),
            Ok(CallToolResult::text("b").into())
        );
        let mixed_up = reply.parse::<ListToolsRequest>().unwrap_err();
        assert_eq!(
            mixed_up.message,
            "this answers `tools/call`, not `tools/list`"
        );

        client.read(failure(&first_id, -32002));
        assert_eq!(
            client.outcome(),
            (first, Err(CallError::Server(RpcError::new(-32602, "No"))))
        );
        assert!(client.session.is_idle());
    }
}

#[test]
fn a_broken_response_fails_its_call() {
    for version in ERAS {
        let mut client = Client::open(version, Limits::new());
        let (call, id) = client.call("a");
        client.read(response(&id, json!(7)));
        let ClientEvent::Response {
            call: ended,
            outcome,
        } = client.events().remove(0)
        else {
            panic!()
        };
        assert!(
            ended == call && matches!(outcome, Err(CallError::Unreadable(_))),
            "{outcome:?}"
        );
        assert!(client.sent().is_empty());
    }
}

#[test]
fn the_server_is_told_of_a_cancellation_and_of_a_timeout() {
    for version in ERAS {
        let mut client = Client::open(version, Limits::new().with_response_timeout(SECOND));
        let ((dropped, dropped_id), (slow, slow_id)) = (client.call("a"), client.call("b"));
        client.session.cancel(dropped);
        client.session.cancel(dropped);
        let told = only(client.transmits());
        assert_eq!(parsed(&told.line)["params"]["requestId"], dropped_id);
        assert!(told.ends_stream && told.stream.is_some());
        client.read(response(&dropped_id, text("late")));

        client.wait(SECOND);
        assert_eq!(only(client.sent())["params"]["requestId"], slow_id);
        assert_eq!(client.outcome(), (slow, Err(CallError::TimedOut(SECOND))));
        assert!(client.session.is_idle() && client.session.poll_timeout().is_none());
    }
}

#[test]
fn a_request_past_the_limit_is_not_sent() {
    let mut client = Client::open(MODERN, Limits::new().with_max_requests(1));
    client.call("a");
    client.ask("tools/list", json!({}));
    client.assert_refused(-32603, "requests in flight: the limit is 1");
    assert!(client.sent().is_empty());
}

#[test]
fn when_the_server_goes_away_all_that_waits_fails() {
    for version in ERAS {
        let mut client = Client::open(version, Limits::new());
        let call = client.call("a").0;
        let listen = client.ask("subscriptions/listen", json!({"notifications": {}}));
        client.events();
        client.session.handle_close();
        let later = client.ask("tools/list", json!({}));
        let closed = |call| ClientEvent::Response {
            call,
            outcome: Err(CallError::Closed),
        };
        assert_eq!(client.events(), [call, listen, later].map(closed));
        assert!(client.sent().is_empty() && client.session.is_idle());
    }
}

#[test]
fn on_http_the_stream_says_whose_a_message_is() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    let logged = json!({"name": "tool", "_meta": {LOG_LEVEL: "info"}});
    let (older, newer) = (
        client.ask("tools/call", logged.clone()),
        client.ask("tools/call", logged),
    );
    let streams: Vec<_> = client
        .transmits()
        .iter()
        .filter_map(|it| it.stream)
        .collect();
    let [_set_level, older_stream, stream] = streams[..] else {
        panic!()
    };
    let arrive = |client: &mut Client, message: serde_json::Value| {
        client
            .session
            .handle_stream_input(stream, message.to_string().as_bytes(), client.now);
    };
    arrive(&mut client, log("error"));
    assert_eq!(only(client.notifications()).0, Some(newer));
    arrive(&mut client, request("q", "elicitation/create", form()));
    assert_eq!(client.result().0, newer);
    client.session.handle_stream_end(older_stream, client.now);
    assert_eq!(client.outcome(), (older, Err(CallError::Closed)));
}

#[test]
fn a_legacy_server_logs_at_the_lowest_level_that_a_call_wants() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    let mut call_at = |level| {
        let call = client.ask(
            "tools/call",
            json!({"name": "tool", "_meta": {LOG_LEVEL: level}}),
        );
        let sent = client.sent();
        (call, sent[0]["params"]["level"].as_str().map(str::to_owned))
    };
    let calls = [call_at("error"), call_at("debug"), call_at("warning")];
    assert_eq!(
        calls.each_ref().map(|it| it.1.as_deref()),
        [Some("error"), Some("debug"), None]
    );
    client.read(log("info"));
    client.read(log("alert"));
    let told: Vec<_> = client.notifications().into_iter().map(|it| it.0).collect();
    assert_eq!(told, [Some(calls[1].0), Some(calls[0].0)]);
}

#[test]
fn only_a_legacy_server_is_ever_answered() {
    let (ping, broken) = (request(1, "ping", json!({})), request(2, "ping", json!(7)));
    let mut client = Client::open(MODERN, Limits::new());
    client.read(ping.clone());
    client.read(broken.clone());
    assert_eq!((client.sent().len(), client.events().len()), (0, 2));

    let mut client = Client::open(BATCHING, Limits::new());
    let id = client.call("a").1;
    client.read(json!([
        ping,
        response(id, text("a")),
        broken,
        request(3, "tasks/list", json!({}))
    ]));
    let reply = only(client.sent());
    assert_eq!(reply[0], response(1, json!({})));
    assert_error(&reply[1], 2, -32602, "");
    assert_error(&reply[2], 3, -32601, "");
    assert!(client.session.is_idle());
}

#[test]
fn the_session_keeps_a_legacy_servers_own_methods_to_itself() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    for method in [
        "initialize",
        "logging/setLevel",
        "resources/unsubscribe",
        "tasks/get",
    ] {
        client
            .session
            .request(CustomRequest::new(method), client.now);
        client.assert_refused(-32601, "");
    }
    assert!(client.sent().is_empty());
}

#[test]
fn an_id_that_comes_back_as_text_still_finds_its_request() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    let (call, id) = client.call("a");
    client.read(response(id.to_string(), text("a")));
    assert_eq!(client.result().0, call);
}

#[test]
fn a_response_past_the_size_limit_fails_its_call_at_once() {
    let limits = Limits::new().with_decoder(Decoder::new().with_max_bytes(1000));
    let mut client = Client::open(MODERN, limits);
    let ((first, a), (second, b)) = (client.call("a"), client.call("b"));
    let result = text(&"x".repeat(2000));
    for (call, line) in [
        (
            first,
            format!(r#"{{"jsonrpc":"2.0","id":{a},"result":{result}}}"#),
        ),
        (
            second,
            format!(r#"{{"result":{result},"jsonrpc":"2.0","id":{b}}}"#),
        ),
    ] {
        client.session.handle_input(line.as_bytes(), client.now);
        let event = client.events().remove(0);
        assert!(
            matches!(&event, ClientEvent::Response { call: ended, outcome: Err(CallError::Unreadable(_)) } if *ended == call),
            "{event:?}"
        );
    }
}

#[test]
fn a_legacy_servers_code_that_is_now_reserved_moves_into_the_data() {
    for (code, is_reserved) in [
        (-32019, false),
        (-32020, true),
        (-32021, true),
        (-32042, true),
        (-32050, true),
        (-32099, true),
        (-32100, false),
    ] {
        let mut client = Client::open(LATEST_LEGACY, Limits::new());
        let original = json!({"code": code, "message": "Quota", "data": {"left": 0}});
        let id = client.call("a").1;
        client.read(json!({"jsonrpc": "2.0", "id": id, "error": original}));
        let error = client.outcome().1.unwrap_err();
        for version in ERAS {
            let mut server = Server::open(version, Limits::new());
            let call = server.call(1);
            server.session.fail(call, error.clone());
            let expected = match is_reserved && version == MODERN {
                true => json!({"code": -32603, "message": "Quota", "data": original}),
                false => original.clone(),
            };
            assert_eq!(only(server.sent())["error"], expected);
        }
    }
}

#[test]
fn the_meta_of_any_request_can_be_edited() {
    use mcp_wire::v2026_07_28::*;
    let mut client = Client::open(MODERN, Limits::new());
    let list = ListToolsRequest::new(PaginatedRequestParams::new(client.session.meta()));
    for mut request in [
        list.into(),
        RequestFromClient::from(CustomRequest::new("com.example/count")),
    ] {
        let edit = |meta: &mut RequestMetaObject| meta.log_level = Some(LoggingLevel::Info);
        client.session.edit_meta(&mut request, edit).unwrap();
        client.session.request(request, client.now);
        let meta = &only(client.sent())["params"]["_meta"];
        assert!(
            meta[LOG_LEVEL] == "info" && meta[VERSION] == MODERN,
            "{meta}"
        );
    }
}
