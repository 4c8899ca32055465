//! A legacy server that has forgotten the session.

use super::*;

#[test]
fn a_404_leads_to_a_new_session_the_subscriptions_and_the_call_once_more() {
    let (mut host, get) = Host::legacy();
    let watch = host.ask(
        "subscriptions/listen",
        json!({"notifications": {"resourceSubscriptions": ["file:///a"]}}),
    );
    let subscribe = host.expect("resources/subscribe");
    host.answer(&subscribe, json!({}));
    host.events();
    let call = host.ask("tools/call", json!({"name": "tool", "arguments": {"a": 1}}));
    let first = host.expect("tools/call");
    host.reply(&first, 404, &[], "");

    host.welcome("two");
    assert_eq!(
        (host.events(), &host.aborted[..]),
        (vec![], &[get.exchange][..])
    );
    let [subscribe, second] = host.sent().try_into().unwrap();
    assert_eq!(
        (&*subscribe.what, second.header(SESSION)),
        ("resources/subscribe", Some("two"))
    );
    assert_eq!(second.message["params"], first.message["params"]);
    host.answer(&subscribe, json!({}));
    assert!(
        matches!(only(host.events()), ClientEvent::Notification { call, .. } if call == Some(watch))
    );
    host.answer(&second, done());
    assert!(
        matches!(only(host.events()), ClientEvent::Response { call: it, outcome: Ok(_) } if it == call)
    );
}

#[test]
fn a_second_404_fails_the_call_and_the_next_one_tries_again() {
    let (mut host, _) = Host::legacy();
    let first = host.call();
    host.reply(&first, 404, &[], "");
    host.welcome("two");
    let second = host.expect("tools/call");
    host.reply(&second, 404, &[JSON], nameless(-32001, "Session not found"));
    host.assert_failed((Some(404), false), "Session not found");
    host.expect_nothing();

    host.begin_call();
    host.welcome("three");
    host.expect("tools/call");
}

#[test]
fn only_the_calls_that_have_not_run_are_sent_again() {
    let (mut host, _) = Host::legacy();
    let [lost, refused_late, finishing, silent] =
        ["lost", "late", "finishing", "silent"].map(|name| {
            host.ask("tools/call", json!({"name": name}));
            host.expect("tools/call")
        });
    host.reply(&lost, 404, &[], "");
    host.ask("tools/call", json!({"name": "unsent"}));
    host.reply(&refused_late, 404, &[], "");
    host.answer(&finishing, done());
    host.outcome().unwrap();
    host.wait(5 * SECOND - MILLISECOND);
    host.expect_nothing();

    host.wait(MILLISECOND);
    assert_eq!(host.outcome(), Err(CallError::Closed));
    host.welcome("two");
    assert!(host.aborted.contains(&silent.exchange));
    let names = Vec::from_iter(
        host.sent()
            .iter()
            .map(|it| it.message["params"]["name"].clone()),
    );
    assert_eq!(names, ["lost", "late", "unsent"]);
}

#[test]
fn a_call_whose_resumption_finds_no_session_is_not_sent_again() {
    let (mut host, _) = Host::legacy();
    let sent = host.call();
    host.reply(&sent, 200, &[STREAM], "id: 1\ndata:\n\n");
    let resumed = host.expect_after(SECOND, "GET");
    host.reply(&resumed, 404, &[], "");
    assert_eq!(host.outcome(), Err(CallError::Closed));
    host.expect_nothing();
}

#[test]
fn the_400_of_the_sdks_examples_means_the_same_and_a_handlers_404_does_not() {
    let (mut host, _) = Host::legacy();
    let sent = host.call();
    host.reply(&sent, 404, &[JSON], failure(&sent.message["id"], -32002));
    assert!(matches!(host.outcome(), Err(CallError::Server(_))));
    let sent = host.call();
    host.reply(
        &sent,
        400,
        &[JSON],
        nameless(-32000, "Bad Request: Unsupported protocol version"),
    );
    assert!(matches!(host.outcome(), Err(CallError::Server(_))));

    let sent = host.call();
    host.reply(
        &sent,
        400,
        &[JSON],
        nameless(-32000, "Bad Request: No valid session ID provided"),
    );
    host.welcome("two");
    host.expect("tools/call");
}

#[test]
fn a_get_stream_that_finds_no_session_renews_it_for_its_subscriptions() {
    let (mut host, mut get) = Host::legacy();
    host.ask(
        "subscriptions/listen",
        json!({"notifications": {"toolsListChanged": true}}),
    );
    for _ in 0..5 {
        assert_eq!(host.events().len(), 1);
        host.wait(10 * SECOND);
        host.fail(&get, Failure::Broken);
        let again = host.expect_after(SECOND, "GET");
        host.reply(&again, 404, &[], "");
        get = host.welcome("next");
    }
    host.events();
    host.event(&get, tools_changed());
    assert_eq!(host.events().len(), 1);
}

#[test]
fn a_server_that_forgets_every_session_at_once_is_given_up() {
    let mut host = Host::new();
    host.ask(
        "subscriptions/listen",
        json!({"notifications": {"resourceSubscriptions": ["file:///a"]}}),
    );
    let probe = host.expect("server/discover");
    host.reply(&probe, 400, &[], "");
    for _ in 0..3 {
        host.welcome("brief");
        let subscribe = host.expect("resources/subscribe");
        host.reply(&subscribe, 404, &[], "");
    }
    host.assert_failed((Some(404), false), "Not Found");
    host.expect_nothing();
    assert_eq!(host.held(), 0);
}

#[test]
fn a_server_that_has_become_modern_is_found() {
    let (mut host, _) = Host::legacy();
    host.begin_call();
    for what in ["tools/call", "initialize"] {
        let sent = host.expect(what);
        let mut refusal = failure(&sent.message["id"], -32022);
        refusal["error"]["data"] = json!({"supported": [MODERN], "requested": LATEST_LEGACY});
        host.reply(&sent, 400, &[JSON], refusal);
    }
    let probe = host.expect("server/discover");
    host.answer(&probe, discovery(json!({})));
    assert_eq!(
        host.expect("tools/call").header("mcp-method"),
        Some("tools/call")
    );
}

#[test]
fn the_questions_of_the_old_session_are_withdrawn() {
    let (mut host, get) = Host::legacy();
    host.event(&get, elicit(1));
    assert!(matches!(only(host.events()), ClientEvent::Question { .. }));
    host.client.session_mut().ping(SECOND, host.now);
    let ping = host.expect("ping");
    host.reply(&ping, 404, &[], "");
    assert!(matches!(only(host.events()), ClientEvent::Withdrawn { .. }));
    host.welcome("two");
    host.expect("ping");
}

#[test]
fn a_tool_whose_task_runs_is_not_called_again_in_a_new_session() {
    let meta = typed(json!({VERSION: MODERN, CAPABILITIES: client_capabilities()}));
    let mut host = Host::of(ClientSession::new(meta).with_tasks_followed(), URL);
    let shake = |host: &mut Host, session: &str| {
        let hello = host.expect("initialize");
        let declared = json!({"tools": {}, "tasks": {"requests": {"tools": {"call": {}}}}});
        let result = hello.result(welcome(LATEST_LEGACY, declared));
        host.reply(&hello, 200, &[JSON, (SESSION, session)], result);
        let ready = host.expect("notifications/initialized");
        host.reply(&ready, 202, &[], "");
        let get = host.expect("GET");
        host.reply(&get, 405, &[], "");
        let list = host.expect("tools/list");
        let tool = json!({"name": "tool", "inputSchema": {"type": "object"}, "execution": {"taskSupport": "required"}});
        host.answer(&list, json!({"tools": [tool]}));
    };
    host.begin_call();
    let probe = host.expect("server/discover");
    host.reply(&probe, 400, &[], "");
    shake(&mut host, "one");
    let call = host.expect("tools/call");
    let time = "2026-01-01T00:00:00Z";
    let task = json!({"taskId": "t", "status": "working", "createdAt": time, "lastUpdatedAt": time, "ttl": null});
    host.answer(&call, json!({"task": task}));
    let result = host.expect("tasks/result");
    host.reply(&result, 404, &[], "");
    if !host.client.session().is_idle() {
        shake(&mut host, "two");
    }
    assert_eq!(whats(&host.sent()), [""; 0]);
}

#[test]
fn a_server_without_a_get_route_keeps_its_session_after_one_mishap() {
    let mut host = Host::new();
    host.begin_call();
    let probe = host.expect("server/discover");
    host.reply(&probe, 400, &[], "");
    let get = host.shake_hands("one");
    host.fail(&get, Failure::Broken);
    let get = host.expect_after(500 * MILLISECOND, "GET");
    host.wait(SECOND);
    host.expect("tools/call");
    host.reply(&get, 404, &[], "Cannot GET /mcp");
    host.wait(5 * SECOND);
    assert_eq!(host.events(), []);
}

#[test]
fn a_notification_that_meets_a_lost_session_is_reported() {
    let (mut host, _) = Host::legacy();
    host.client
        .session_mut()
        .notify(CustomNotification::new("acme/note"))
        .unwrap();
    let note = host.expect("acme/note");
    host.reply(&note, 404, &[], "");
    assert!(
        matches!(only(host.events()), ClientEvent::Ignored { excerpt, .. } if excerpt.contains("acme/note"))
    );
}
