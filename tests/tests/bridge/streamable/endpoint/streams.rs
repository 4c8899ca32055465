//! When a response becomes an event stream, and how one ends.

use super::*;

#[test]
fn a_quick_result_is_plain_json() {
    let mut site = Site::new();
    let (exchange, call) = site.call_modern(&[]);
    assert_eq!(
        (
            site.endpoint.poll_readable(),
            site.endpoint.request_id(call)
        ),
        (None, Some(&1.into()))
    );
    site.respond(call, text("done"));
    assert_eq!(
        [site.endpoint.poll_readable(), site.endpoint.poll_readable()],
        [Some(exchange), None]
    );
    assert_eq!(
        site.read(exchange).json()["result"]["content"][0]["text"],
        "done"
    );
    assert_eq!((site.held(), site.endpoint.poll_timeout()), (0, None));
}

#[test]
fn a_silent_handler_gets_a_stream_with_keep_alives() {
    let mut site = Site::new();
    let (exchange, call) = site.call_modern(&[]);
    site.wait(2 * SECOND);
    assert_eq!(site.read(exchange).status, 0);
    site.wait(SECOND);
    let head = site.read(exchange);
    assert_eq!((head.status, &*head.body), (200, ":\n"));
    assert_eq!(head.header("content-type"), Some("text/event-stream"));
    assert_eq!(head.header("x-accel-buffering"), Some("no"));

    for _ in 0..3 {
        site.wait(10 * SECOND);
        assert_eq!(site.read(exchange).body, ":\n");
    }
    // They do not pile up for a client that does not read.
    site.wait(100 * SECOND);
    assert_eq!(site.read(exchange).body, ":\n");
    site.respond(call, text("done"));
    let end = site.read(exchange);
    assert_eq!(
        (methods(&end.messages()), end.fields("id"), end.is_over),
        (vec!["response"], vec![], true)
    );
    assert_eq!(site.held(), 0);
}

#[test]
fn a_log_message_of_a_wanted_level_goes_on_its_calls_stream() {
    let mut site = Site::new();
    let params = json!({"name": "tool", "_meta": {LOG_LEVEL: "info"}});
    let exchange = site.post_modern("tools/call", params, &[]);
    let (call, now) = (site.request().0, site.now);
    assert!(!site.endpoint.log(call, LoggingLevel::Debug, "note", now));
    assert!(site.endpoint.log(call, LoggingLevel::Error, "note", now));
    assert_eq!(site.read(exchange).messages(), [log("error")]);
}

#[test]
fn a_client_that_accepts_only_json_gets_no_stream() {
    let only_json = [("accept", "application/json")];
    let mut site = Site::new();
    let (exchange, call) = site.call_modern(&only_json);
    site.progress(call, 1, "");
    site.wait(60 * SECOND);
    assert_eq!(site.read(exchange).status, 0);
    site.respond(call, text("done"));
    assert_eq!(site.read(exchange).json()["id"], 1);

    let listen = site.post_modern(
        "subscriptions/listen",
        json!({"notifications": {}}),
        &only_json,
    );
    site.read(listen).assert_refused(406, "text/event-stream");
}

#[test]
fn such_a_legacy_client_is_asked_on_its_get_stream_or_its_call_fails() {
    for has_get in [true, false] {
        let mut site = Site::new();
        let session = site.open(LATEST_LEGACY);
        let get = has_get.then(|| site.get(&session, ""));
        let headers = [(SESSION, &*session), ("accept", "application/json")];
        let exchange = site.send("POST", &headers, request(1, "tools/call", tool_params()));
        let call = site.request().0;
        site.respond(call, asking(&["who"], "state"));
        let Some(get) = get else {
            assert_error(&site.read(exchange).json(), 1, -32603, "no event stream");
            assert!(matches!(only(site.events()), ServerEvent::Abandoned { .. }));
            continue;
        };
        let question = only(site.read(get).messages());
        site.post(&session, response(&question["id"], ada()));
        let retry = site.request().0;
        site.respond(retry, text("done"));
        assert_eq!(site.read(exchange).json(), response(1, text("done")));
    }
}

#[test]
fn no_text_splits_an_event() {
    let hostile = "a\n\ndata: {}\r\rid: 9\u{85}\u{2028}\u{2029}\u{b}\u{1c}é";
    let mut site = Site::new();
    let session = site.open("2025-06-18");
    let (exchange, call) = site.call(&session, hostile);
    site.progress(call, 1, hostile);
    site.respond(call, text(hostile));
    let got = site.read(exchange);
    assert!(
        !got.body
            .contains(['\r', '\u{b}', '\u{1c}', '\u{85}', '\u{2028}', '\u{2029}'])
    );
    let [report, result] = got.messages().try_into().unwrap();
    assert_eq!(report["params"]["message"], hostile);
    assert_eq!(result, response(hostile, text(hostile)));
    assert_eq!(got.fields("id").len(), 2);
}

#[test]
fn a_modern_client_cancels_by_hanging_up() {
    for has_stream in [false, true] {
        let mut site = Site::new();
        let (exchange, call) = site.call_modern(&[]);
        if has_stream {
            site.progress(call, 1, "");
        }
        site.hang_up(exchange);
        assert_eq!(site.events(), [ServerEvent::Cancelled { call }]);
        site.respond(call, text("late"));
        assert_eq!(
            (
                site.endpoint.poll_readable(),
                site.read(exchange).status,
                site.held()
            ),
            (None, 0, 0)
        );
    }
}

#[test]
fn the_stream_of_a_client_that_does_not_read_ends_at_the_bound() {
    let mut site = Site::limited(LIMITS.with_max_unread_bytes(1000));
    let (exchange, call) = site.call_modern(&[]);
    for done in 1..50 {
        site.progress(call, done, &"x".repeat(2000));
        assert_eq!(site.read(exchange).messages().len(), 1);
    }
    (50..99).for_each(|done| site.progress(call, done, ""));
    let [first, second] = site.events().try_into().unwrap();
    assert!(matches!(first, ServerEvent::Overflowed { .. }));
    assert_eq!(second, ServerEvent::Cancelled { call });
    let rest = site.read(exchange);
    assert_eq!((&*rest.body, rest.is_over, site.held()), ("", true, 0));
}

#[test]
fn a_response_fits_behind_any_amount() {
    let mut site = Site::limited(LIMITS.with_max_unread_bytes(1000));
    let (exchange, call) = site.call_modern(&[]);
    site.progress(call, 1, &"x".repeat(2000));
    site.respond(call, text(&"x".repeat(2000)));
    assert_eq!(
        methods(&site.read(exchange).messages()),
        ["notifications/progress", "response"]
    );
}

#[test]
fn one_broadcast_reaches_both_eras_and_can_pick_by_caller() {
    let mut site = Site::new();
    let mut streams = Vec::new();
    for (name, context) in [("ada", 1), ("bob", 2)] {
        site.caller = Caller::new(name, context);
        let session = site.open(LATEST_LEGACY);
        streams.extend([site.get(&session, ""), site.listen_modern()]);
    }
    let counts =
        |site: &mut Site| Vec::from_iter(streams.iter().map(|&it| site.read(it).messages().len()));
    assert_eq!(counts(&mut site), [0, 1, 0, 1]);
    let owners = Vec::from_iter(
        site.endpoint
            .subscriptions()
            .map(|(.., caller)| caller.name()),
    );
    assert_eq!(owners, ["ada", "ada", "bob", "bob"]);

    assert!(site.announce());
    assert_eq!(counts(&mut site), [1, 1, 1, 1]);
    assert!(site.endpoint.broadcast_to(
        |it| *it.context() == 2,
        from_server(tools_changed()),
        site.now
    ));
    assert_eq!(counts(&mut site), [0, 0, 1, 1]);
    assert!(
        !site
            .endpoint
            .broadcast(from_server(updated("file:///a")), site.now)
    );

    let note = CustomNotification::new("acme/note");
    assert!(
        site.endpoint
            .send_unasked(|it| it.name() == "ada", note, site.now)
    );
    assert_eq!(counts(&mut site), [1, 0, 0, 0]);
}

#[test]
fn a_handler_that_never_answers_is_timed_out() {
    let mut site = Site::new();
    let (exchange, call) = site.call_modern(&[]);
    site.wait(600 * SECOND);
    assert_error(
        &only(site.read(exchange).messages()),
        1,
        -32603,
        "Timed out",
    );
    assert_eq!(
        (site.events(), site.held()),
        (vec![ServerEvent::Cancelled { call }], 0)
    );
}

#[test]
fn a_client_that_reads_at_once_gets_both_questions_of_a_large_round() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (exchange, call) = site.call(&session, 1);
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AAAA".repeat(1 << 20)});
    let params = json!({"messages": [{"role": "user", "content": image}], "maxTokens": 9});
    let question = json!({"method": "sampling/createMessage", "params": params});
    site.respond(
        call,
        json!({"resultType": "input_required", "inputRequests": {"a": question, "b": question}}),
    );
    let got = site.read(exchange);
    assert_eq!(
        (
            got.messages().len(),
            got.fields("id").len(),
            got.is_over,
            site.events()
        ),
        (2, 3, false, vec![])
    );
}
