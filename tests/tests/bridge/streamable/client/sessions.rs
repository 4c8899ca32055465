//! The headers of both eras, the order of a legacy session's messages, and its end.

use super::*;

#[test]
fn a_url_must_be_of_http_and_without_a_user() {
    for (url, words) in [
        ("mcp.test/mcp", "http://"),
        ("ws://mcp.test", "http://"),
        ("https://ada:hunter2@mcp.test", "user's name"),
        ("https://mcp.test:99999", "port"),
        ("https://mcp.test/a b", "escaping"),
        ("", "http://"),
        ("http://", "malformed"),
    ] {
        let session = ClientSession::new(RequestMetaObject::new(
            ClientCapabilities::new(),
            PROTOCOL_VERSION,
        ));
        let error = Client::new(session, url).unwrap_err().to_string();
        assert!(
            error.contains(words) && !error.contains("hunter2"),
            "{url}: {error}"
        );
    }
    let mut host = Host::at(" HTTPS://mcp.test/mcp?a=1#part\n", Limits::new());
    host.begin_call();
    assert_eq!(
        host.expect("server/discover").url,
        "https://mcp.test/mcp?a=1"
    );
}

#[test]
fn a_modern_request_is_mirrored_and_never_has_a_session() {
    let mut host = Host::modern();
    host.ask("tools/call", json!({"name": "a\r\nb"}));
    let sent = host.expect("tools/call");
    for (name, value) in [
        ("accept", "application/json, text/event-stream"),
        ("content-type", "application/json"),
        ("mcp-protocol-version", MODERN),
        ("mcp-method", "tools/call"),
        ("mcp-name", "=?base64?YQ0KYg==?="),
    ] {
        assert_eq!(sent.header(name), Some(value));
    }
    host.reply(
        &sent,
        200,
        &[JSON, (SESSION, "unasked")],
        sent.result(done()),
    );
    assert_eq!(host.call().header(SESSION), None);

    host.client
        .session_mut()
        .notify(CustomNotification::new("acme/note"))
        .unwrap();
    assert_eq!(
        host.expect("acme/note").header("mcp-protocol-version"),
        Some(MODERN)
    );
}

#[test]
fn a_legacy_request_has_the_session_and_its_version() {
    let (mut host, get) = Host::legacy();
    assert_eq!(get.header("accept"), Some("text/event-stream"));
    for sent in [get, host.call()] {
        let headers = [SESSION, "mcp-protocol-version", "mcp-method"].map(|it| sent.header(it));
        assert_eq!(headers, [Some("one"), Some(LATEST_LEGACY), None]);
    }
}

#[test]
fn a_server_needs_no_id_and_no_get_stream() {
    for status in [200, 400, 404, 405, 501] {
        let mut host = Host::new();
        host.begin_call();
        let probe = host.expect("server/discover");
        host.reply(&probe, 400, &[], "");
        let get = host.shake_hands(if status == 405 { "" } else { "one" });
        host.reply(&get, status, &[], "");
        let sent = host.expect("tools/call");
        assert_eq!(sent.header(SESSION).is_none(), status == 405);
        host.answer(&sent, done());
        host.wait(1000 * SECOND);
        host.expect_nothing();
        assert_eq!((host.outcome().is_ok(), host.held()), (true, 0), "{status}");
    }
}

#[test]
fn a_call_waits_a_second_for_a_get_that_gets_no_head() {
    let mut host = Host::new();
    host.begin_call();
    let probe = host.expect("server/discover");
    host.reply(&probe, 400, &[], "");
    host.shake_hands("one");
    host.expect_after(SECOND, "tools/call");
}

#[test]
fn a_call_does_not_overtake_the_level_that_it_needs_and_an_answer_does() {
    let (mut host, get) = Host::legacy();
    host.ask(
        "tools/call",
        json!({"name": "tool", "_meta": {LOG_LEVEL: "info"}}),
    );
    let level = host.expect("logging/setLevel");
    host.event(&get, request("p", "ping", json!({})));
    let pong = host.expect("answer");
    host.reply(&pong, 202, &[], "");
    host.expect_nothing();
    host.answer(&level, json!({}));
    host.expect("tools/call");
}

#[test]
fn calls_go_side_by_side_and_a_stuck_message_holds_them_for_five_seconds() {
    let (mut host, _) = Host::legacy();
    host.client
        .session_mut()
        .notify(CustomNotification::new("acme/note"))
        .unwrap();
    host.begin_call();
    host.begin_call();
    host.expect("acme/note");
    host.wait(5 * SECOND);
    assert_eq!(host.sent().len(), 2);
}

#[test]
fn a_cancellation_hangs_up_and_only_a_legacy_server_is_told() {
    for (mut host, told) in [(Host::modern(), 0), (Host::legacy().0, 1)] {
        let call = host.begin_call();
        let sent = host.expect("tools/call");
        host.client.session_mut().cancel(call);
        let after = host.sent();
        assert_eq!(
            (after.len(), &host.aborted[..]),
            (told, &[sent.exchange][..])
        );
        assert!(
            after
                .iter()
                .all(|it| it.message["params"]["requestId"] == sent.message["id"])
        );

        // One that has not left needs nothing at all.
        let call = host.begin_call();
        host.client.session_mut().cancel(call);
        host.wait(10 * SECOND);
        host.expect_nothing();
    }
}

#[test]
fn an_answer_that_cannot_be_delivered_is_reported() {
    let (mut host, get) = Host::legacy();
    host.event(&get, request("p", "ping", json!({})));
    let pong = host.expect("answer");
    host.fail(&pong, Failure::Broken);
    let again = host.expect_after(500 * MILLISECOND, "answer");
    host.reply(&again, 413, &[], "Too long");
    assert!(
        matches!(only(host.events()), ClientEvent::Ignored { error, .. } if error.message == "HTTP 413: Too long")
    );
}

#[test]
fn a_server_that_floods_the_client_with_requests_gets_a_bounded_number_of_posts() {
    let limits = Limits::new().with_max_requests(3).with_max_subscriptions(2);
    let (mut host, get) = Host::at(URL, limits).opened(LATEST_LEGACY);
    (0..100).for_each(|id| host.event(get.as_ref().unwrap(), request(id, "ping", json!({}))));
    let mut answered = 0;
    while answered < 100 {
        let sent = host.sent();
        assert!((1..=10).contains(&sent.len()));
        sent.iter().for_each(|it| host.reply(it, 202, &[], ""));
        answered += sent.len();
    }
}

#[test]
fn closing_sends_what_is_left_and_then_delete() {
    let (mut host, get) = Host::legacy();
    let call = host.call();
    host.client
        .session_mut()
        .notify(CustomNotification::new("acme/bye"))
        .unwrap();
    host.client.close(host.now);
    assert_eq!(host.outcome(), Err(CallError::Closed));
    let bye = host.expect("acme/bye");
    assert_eq!(host.aborted, [get.exchange, call.exchange]);
    host.reply(&bye, 202, &[], "");
    let delete = host.expect("DELETE");
    assert_eq!(
        (delete.header(SESSION), host.client.is_closed()),
        (Some("one"), false)
    );
    host.reply(&delete, 405, &[], "");
    assert_eq!(
        (
            host.client.is_closed(),
            host.events(),
            host.client.poll_timeout()
        ),
        (true, vec![], None)
    );
}

#[test]
fn closing_takes_five_seconds_at_most_and_no_request_with_a_modern_server() {
    let (mut host, _) = Host::legacy();
    host.client.close(host.now);
    host.expect("DELETE");
    host.wait(5 * SECOND);
    host.expect_nothing();
    assert!(host.client.is_closed());

    let mut host = Host::modern();
    host.client.close(host.now);
    assert!(host.client.is_closed());
}

#[test]
fn a_session_that_the_user_reopens_starts_afresh() {
    let (mut host, get) = Host::legacy();
    host.client.session_mut().reopen(host.now);
    host.begin_call();
    assert_eq!(host.expect("server/discover").header(SESSION), None);
    assert_eq!(host.aborted, [get.exchange]);
}

#[test]
fn closing_ends_at_once_when_the_session_turns_out_to_be_gone() {
    let (mut host, _) = Host::legacy();
    host.client
        .session_mut()
        .notify(CustomNotification::new("acme/bye"))
        .unwrap();
    host.client.close(host.now);
    let bye = host.expect("acme/bye");
    host.reply(&bye, 404, &[], "");
    host.expect_nothing();
    assert!(host.client.is_closed());
}

#[test]
fn no_header_of_the_users_stands_beside_one_of_the_protocol() {
    let names = [SESSION, "mcp-protocol-version", "accept"];
    let (mut host, _) = Host::legacy();
    let own = names.map(|name| (HeaderName::from_static(name), "own".parse().unwrap()));
    host.client.set_headers(HeaderMap::from_iter(own));
    assert!(host.call().headers.values().all(|it| it != "own"));
}

#[test]
fn no_call_overtakes_initialized() {
    let mut host = Host::new();
    host.begin_call();
    let probe = host.expect("server/discover");
    host.reply(&probe, 400, &[], "");
    let hello = host.expect("initialize");
    let result = hello.result(welcome(LATEST_LEGACY, server_capabilities()));
    host.reply(&hello, 200, &[JSON, (SESSION, "one")], result);
    let ready = host.expect("notifications/initialized");
    host.reply(&ready, 429, &[("retry-after", "10")], "");
    let mut sent = Vec::new();
    for _ in 0..9 {
        host.wait(SECOND);
        sent.extend(host.sent());
    }
    assert!(!whats(&sent).contains(&"tools/call"), "{:?}", whats(&sent));
}

#[test]
fn extreme_limits_neither_panic_nor_spin() {
    for (time, size) in [
        (Duration::ZERO, 0),
        (Duration::MAX, usize::MAX),
        (Duration::ZERO, usize::MAX),
    ] {
        let limits = Limits::new()
            .with_response_timeout(time)
            .with_probe_timeout(time)
            .with_input_timeout(time)
            .with_max_requests(size)
            .with_max_subscriptions(size);
        let mut host = Host::at(URL, limits);
        for status in [400, 405, 429, 401, 200, 404] {
            host.begin_call();
            for sent in host.sent() {
                host.reply(
                    &sent,
                    status,
                    &[("retry-after", "1e19"), STREAM],
                    "retry: 4294967295\nid: a\ndata:\n\n",
                );
            }
            host.now += SECOND;
            host.client.handle_timeout(host.now);
            assert!(host.client.poll_timeout().is_none_or(|it| it > host.now));
        }
        host.client.close(host.now);
    }
}
