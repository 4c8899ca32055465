//! Event streams as servers write them, and what follows when one breaks.

use super::*;

#[test]
fn events_are_read_in_every_form_that_the_standard_allows() {
    let mut host = Host::modern();
    host.ask(
        "tools/call",
        json!({"name": "tool", "_meta": {"progressToken": "p"}}),
    );
    let sent = host.expect("tools/call");
    let report = progress(&sent.message["params"]["_meta"]["progressToken"], 1);
    let result = format!("{:#}", sent.result(done())).replace('\n', "\rdata:");
    let body = format!(
        "\u{feff}: hello\r\n\r\ndata:\n\nevent: ping\ndata: x\n\ndata: {report}\r\n\r\nevent: message\rdata: {result}\r\r"
    );
    host.reply(
        &sent,
        200,
        &[("content-type", "Text/Event-Stream; charset=utf-8")],
        body,
    );
    let [
        ClientEvent::Notification { .. },
        ClientEvent::Response { outcome: Ok(_), .. },
    ] = &host.events()[..]
    else {
        panic!()
    };
}

#[test]
fn a_stream_that_stays_open_after_its_response_is_dropped() {
    let mut host = Host::modern();
    let sent = host.call();
    host.head(&sent, 200, &[STREAM]);
    host.event(&sent, sent.result(done()));
    host.outcome().unwrap();
    host.expect_nothing();
    assert_eq!(host.aborted, []);
    host.wait(SECOND);
    host.expect_nothing();
    assert_eq!(
        (host.held(), host.events(), &host.aborted[..]),
        (0, vec![], &[sent.exchange][..])
    );
}

#[test]
fn a_response_past_the_limit_fails_its_call_at_once() {
    for (kind, start) in [(JSON, ""), (STREAM, "data: ")] {
        let limits = Limits::new().with_decoder(Decoder::new().with_max_bytes(1000));
        let mut host = Host::at(URL, limits).opened(MODERN).0;
        let sent = host.call();
        host.head(&sent, 200, &[kind]);
        host.write(&sent, format!("{start}{}", "x".repeat(1010)));
        assert!(
            matches!(host.outcome(), Err(CallError::Unreadable(it)) if it.message.contains("1000 bytes"))
        );
        host.expect_nothing();
        assert_eq!(host.aborted, [sent.exchange]);
    }
}

#[test]
fn a_legacy_stream_is_resumed_from_its_last_whole_event_when_the_server_says() {
    let (mut host, _) = Host::legacy();
    let sent = host.call();
    host.head(&sent, 200, &[STREAM]);
    host.write(
        &sent,
        "id: a\nretry: 2500\ndata:\n\nid: b\ndata: {\"jsonrpc\"",
    );
    host.fail(&sent, Failure::Broken);
    for _ in 0..10 {
        let get = host.expect_after(2500 * MILLISECOND, "GET");
        assert_eq!(
            (get.header("last-event-id"), get.header(SESSION)),
            (Some("a"), Some("one"))
        );
        host.reply(&get, 200, &[STREAM], "");
    }
    let get = host.expect_after(2500 * MILLISECOND, "GET");
    host.reply(&get, 502, &[], "");
    let get = host.expect_after(500 * MILLISECOND, "GET");
    host.head(&get, 200, &[STREAM]);
    host.event(&get, sent.result(done()));
    host.outcome().unwrap();
}

#[test]
fn a_stream_that_cannot_be_resumed_fails_its_call_which_is_not_sent_again() {
    let long = format!("id: {}\ndata:\n\n", "x".repeat(5000));
    let cases = [
        (Host::modern(), "id: a\ndata:\n\n"),
        (Host::legacy().0, ":\n\n"),
        (Host::legacy().0, "id: a\u{1}\ndata:\n\n"),
        (Host::legacy().0, &long),
    ];
    for (mut host, body) in cases {
        let sent = host.call();
        host.reply(&sent, 200, &[STREAM], body);
        assert_eq!(host.outcome(), Err(CallError::Closed));
        host.wait(100 * SECOND);
        host.expect_nothing();
    }
    let (mut host, _) = Host::legacy();
    let sent = host.call();
    host.reply(&sent, 200, &[STREAM], "id: a\ndata:\n\n");
    let get = host.expect_after(SECOND, "GET");
    host.reply(&get, 410, &[], "");
    host.assert_failed((Some(410), true), "Gone");
}

#[test]
fn a_legacy_response_may_come_on_the_get_stream() {
    for (status, headers, body) in [(202, &[][..], ""), (200, &[STREAM], "id: a\ndata:\n\n")] {
        let (mut host, get) = Host::legacy();
        let sent = host.call();
        host.reply(&sent, status, headers, body);
        host.event(&get, sent.result(done()));
        host.outcome().unwrap();
        host.wait(10 * SECOND);
        host.expect_nothing();
    }
}

#[test]
fn the_get_stream_is_opened_again_for_as_long_as_it_takes() {
    let (mut host, get) = Host::legacy();
    host.write(&get, "id: a\ndata:\n\n");
    host.wait(60 * SECOND);
    host.end(&get);
    let mut get = host.expect_after(SECOND, "GET");
    for pause in [1, 2, 4, 8, 16, 30, 30] {
        assert_eq!(get.header("last-event-id"), Some("a"));
        host.fail(&get, Failure::NoConnection);
        get = host.expect_after(pause * SECOND, "GET");
    }
    host.reply(&get, 400, &[], "Unknown event");
    assert_eq!(host.expect("GET").header("last-event-id"), None);
    assert_eq!(host.events(), []);
}

#[test]
fn a_modern_subscription_that_breaks_is_made_anew_under_another_id() {
    let mut host = Host::modern();
    let filter = json!({"toolsListChanged": true});
    let watch = host.ask("subscriptions/listen", json!({"notifications": filter}));
    let mut sent = host.expect("subscriptions/listen");
    for _ in 0..3 {
        host.head(&sent, 200, &[STREAM]);
        let agreed = json!({"notifications": filter, "_meta": {SUBSCRIPTION: sent.message["id"]}});
        host.event(
            &sent,
            notification("notifications/subscriptions/acknowledged", agreed),
        );
        assert!(
            matches!(only(host.events()), ClientEvent::Notification { call, .. } if call == Some(watch))
        );
        host.wait(5000 * SECOND);
        host.fail(&sent, Failure::Broken);
        let next = host.expect_after(SECOND, "subscriptions/listen");
        assert_ne!(next.message["id"], sent.message["id"]);
        sent = next;
    }
    host.client.session_mut().cancel(watch);
    host.expect_nothing();
    assert_eq!((host.held(), &host.aborted[..]), (0, &[sent.exchange][..]));
}

#[test]
fn a_409_after_a_first_get_that_broke_is_tried_again() {
    let mut host = Host::new();
    host.ask("server/discover", json!({}));
    let probe = host.expect("server/discover");
    host.reply(&probe, 400, &[], "");
    let get = host.shake_hands("one");
    host.events();
    host.fail(&get, Failure::Broken);
    let get = host.expect_after(500 * MILLISECOND, "GET");
    host.reply(
        &get,
        409,
        &[],
        "Conflict: Only one SSE stream is allowed per session",
    );
    host.wait(30 * SECOND);
    assert_eq!(whats(&host.sent()), ["GET"]);
}

#[test]
fn a_server_that_always_says_to_retry_at_once_is_asked_ever_more_rarely() {
    let (mut host, get) = Host::legacy();
    host.end(&get);
    let mut get = host.expect_after(SECOND, "GET");
    for pause in [50, 50, 4000, 8000] {
        host.reply(&get, 429, &[("retry-after", "0")], "");
        get = host.expect_after(pause * MILLISECOND, "GET");
    }
}
