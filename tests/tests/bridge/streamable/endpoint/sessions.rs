//! A legacy session: its id, its owner, its requests and its end.

use std::collections::BTreeSet;

use super::*;

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn each_session_has_an_id_of_its_own_in_visible_ascii() {
    let mut ids = BTreeSet::new();
    for random in [1, 2] {
        let mut site = Site::of(Endpoint::new(template(), &[random; 32]));
        ids.extend(REVISIONS[..4].iter().map(|version| site.open(version)));
    }
    assert_eq!(ids.len(), 8);
    assert!(
        ids.iter()
            .all(|id| id.len() >= 22 && id.bytes().all(|it| it.is_ascii_graphic()))
    );
}

#[test]
fn an_id_serves_only_as_it_was_given_and_only_its_caller() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let ping = request(3, "ping", json!({}));
    assert_error(
        &site.post("", ping.clone()).json(),
        3,
        -32600,
        "Mcp-Session-Id",
    );
    assert_eq!(site.ping(""), 400);
    let changed = format!("{session}A");
    for (name, id) in [
        ("ada", "unknown"),
        ("ada", &changed),
        ("ada", &session[1..]),
        ("eve", &session),
        ("", &session),
    ] {
        site.caller = Caller::new(name, 0);
        for verb in ["POST", "GET", "DELETE"] {
            site.fetch(verb, &[(SESSION, id)], &ping)
                .assert_refused(404, "Session not found");
        }
    }
    site.caller = Caller::new("ada", 9);
    assert_eq!(site.ping(&session), 200);
}

#[test]
fn a_version_that_no_session_has_gets_400() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    for verb in ["POST", "GET", "DELETE"] {
        let headers = [(SESSION, &*session), ("mcp-protocol-version", "1999-01-01")];
        site.fetch(verb, &headers, request(1, "ping", json!({})))
            .assert_refused(400, "1999-01-01");
    }
}

#[test]
fn a_refused_initialize_opens_nothing_and_a_stale_id_does_not_matter() {
    let mut site = Site::new();
    let got = site.fetch(
        "POST",
        &[],
        request(1, "initialize", json!({"protocolVersion": LATEST_LEGACY})),
    );
    assert_eq!(
        (
            &got.json()["error"]["code"],
            got.header(SESSION),
            site.held()
        ),
        (&json!(-32602), None, 0)
    );

    let got = site.post("stale", initialize(LATEST_LEGACY, json!({})));
    assert_eq!(site.ping(got.header(SESSION).unwrap()), 200);
}

#[test]
fn a_relaying_endpoint_asks_its_handler_before_it_opens_a_session() {
    for is_welcome in [true, false] {
        let mut site = Site::of(Endpoint::new(ServerSession::relaying(), &[1; 32]));
        let exchange = site.send("POST", &[], initialize(LATEST_LEGACY, json!({})));
        let (call, request, _) = site.request();
        assert_eq!(request["method"], "server/discover");
        match is_welcome {
            true => site.respond(call, discovery(json!({}))),
            false => site
                .endpoint
                .fail(call, RpcError::internal_error(), site.now),
        }
        let got = site.read(exchange);
        assert_eq!(
            got.header(SESSION).map(|id| site.ping(id)),
            is_welcome.then_some(200)
        );
        assert_eq!(site.held(), usize::from(is_welcome));
    }
}

#[test]
fn delete_ends_the_session_and_a_call_in_flight_gets_an_error_and_no_404() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (get, (exchange, call)) = (site.get(&session, ""), site.call(&session, 1));
    assert_eq!(site.fetch("DELETE", &[(SESSION, &session)], "").status, 204);

    let got = site.read(exchange);
    assert_eq!(got.status, 200);
    assert_error(&got.json(), 1, -32603, "session has ended");
    assert!(site.read(get).is_over);
    assert!(site.events().contains(&ServerEvent::Cancelled { call }));
    assert_eq!((site.ping(&session), site.held()), (404, 0));
    assert_eq!(site.fetch("DELETE", &[(SESSION, &session)], "").status, 404);
}

#[test]
fn an_idle_session_expires_and_one_in_use_does_not() {
    let mut site = Site::new();
    let [idle, asking, listening] = [(); 3].map(|()| site.open(LATEST_LEGACY));
    let get = site.get(&listening, "");
    site.wait(29 * MINUTE);
    assert_eq!(site.ping(&asking), 200);
    site.wait(MINUTE);
    assert!(matches!(only(site.events()), ServerEvent::Cancelled { .. }));
    assert_eq!([&idle, &asking].map(|id| site.ping(id)), [404, 200]);

    site.wait(100 * MINUTE);
    site.hang_up(get);
    site.wait(29 * MINUTE);
    assert_eq!(site.held(), 2);
    site.wait(MINUTE);
    assert_eq!((site.held(), site.endpoint.poll_timeout()), (0, None));
}

#[test]
fn a_session_expires_also_where_no_timer_runs() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    site.now += 30 * MINUTE;
    assert_eq!(site.ping(&session), 404);
}

#[test]
fn too_many_sessions_get_503_until_one_ends() {
    let mut site = Site::limited(LIMITS.with_max_sessions(2));
    let [first, _] = [(); 2].map(|()| site.open(LATEST_LEGACY));
    let refused = site.post("", initialize(LATEST_LEGACY, json!({})));
    refused.assert_refused(503, "Too many sessions: the limit is 2");
    assert_eq!((site.ping(&first), site.discover(&[]).status), (200, 200));

    site.fetch("DELETE", &[(SESSION, &first)], "");
    site.events();
    site.open(LATEST_LEGACY);
}

#[test]
fn the_same_id_on_overlapping_posts_is_answered_on_each() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let [(first, one), (second, two), (third, three)] = [(); 3].map(|()| site.call(&session, 7));
    site.post(&session, cancelled(7));
    assert_eq!(site.events(), []);

    site.respond(two, text("two"));
    site.respond(one, text("one"));
    assert_eq!(site.read(first).json(), response(7, text("one")));
    assert_eq!(site.read(second).json(), response(7, text("two")));
    site.post(&session, cancelled(7));
    assert_eq!(site.events(), [ServerEvent::Cancelled { call: three }]);
    let got = site.read(third);
    assert_eq!((got.status, &*got.body, got.is_over), (200, "", true));
}

#[test]
fn no_session_reaches_the_calls_of_another() {
    let mut site = Site::new();
    let [one, other] = [(); 2].map(|()| site.open(LATEST_LEGACY));
    let [(exchange, call), (_, others_call)] = [&one, &other].map(|id| site.call(id, 1));
    assert_ne!(call, others_call);
    site.respond(call, asking(&["who"], "state"));
    let question = only(site.read(exchange).messages());
    site.post(&other, response(&question["id"], ada()));
    site.post(&other, cancelled(1));
    assert_eq!(
        site.events(),
        [ServerEvent::Cancelled { call: others_call }]
    );
}

#[test]
fn a_retry_has_the_caller_of_its_first_post() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    site.caller = Caller::new("ada", 1);
    let (exchange, call) = site.call(&session, 1);
    site.respond(call, asking(&["who"], "state"));
    let question = only(site.read(exchange).messages());

    site.caller = Caller::new("ada", 2);
    assert_eq!(
        site.post(&session, response(&question["id"], ada())).status,
        202
    );
    let (retry, request, caller) = site.request();
    assert_eq!(
        (
            caller.name(),
            *caller.context(),
            &request["params"]["requestState"]
        ),
        ("ada", 1, &json!("state"))
    );
    site.respond(retry, text("done"));
    assert_eq!(site.read(exchange).messages(), [response(1, text("done"))]);
}

#[test]
fn a_broken_answer_gets_400_and_fails_its_call() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let (exchange, call) = site.call(&session, 1);
    site.respond(call, asking(&["who"], "state"));
    let id = &only(site.read(exchange).messages())["id"];
    let broken = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"a":NaN}}}}"#);
    assert_eq!(
        site.fetch("POST", &[(SESSION, &session)], broken).status,
        400
    );
    assert_error(&only(site.read(exchange).messages()), 1, -32603, "unusable");
}

#[test]
fn only_2025_03_26_has_batches() {
    let mut site = Site::new();
    let batch = json!([
        request(1, "ping", json!({})),
        request(2, "tools/list", json!({})),
        cancelled(9)
    ]);
    let session = site.open(BATCHING);
    let exchange = site.send("POST", &[(SESSION, &session)], &batch);
    let call = site.request().0;
    site.respond(call, json!({"tools": []}));
    assert_eq!(
        site.read(exchange).json(),
        json!([response(1, json!({})), response(2, json!({"tools": []}))])
    );
    assert_eq!(site.post(&session, json!([cancelled(9)])).status, 202);

    // No header mirrors it there.
    let hidden = site.post(&session, json!([modern(1, "tools/call", tool_params())]));
    assert_error(&hidden.json()[0], 1, -32600, "cannot be part of a batch");

    let later = site.open("2025-06-18");
    site.post(&later, batch.clone())
        .assert_refused(400, "no batches");
    site.post("", batch).assert_refused(400, "Mcp-Session-Id");
    assert_eq!(site.events(), []);
}

#[test]
fn without_sessions_each_legacy_post_is_served_alone() {
    let mut site = Site::with(Endpoint::without_sessions);
    let welcome = site.post("", initialize(LATEST_LEGACY, client_capabilities()));
    assert_eq!(welcome.header(SESSION), None);
    assert_eq!(
        welcome.json()["result"]["capabilities"],
        json!({"resources": {}, "tools": {}})
    );
    assert_eq!(
        site.post("", notification("notifications/initialized", json!({})))
            .status,
        202
    );
    assert_eq!((site.events(), site.held()), (vec![], 0));

    // Without a header, the version is one that has no structured content.
    for (version, has_structure) in [(LATEST_LEGACY, true), ("", false)] {
        let headers = [("mcp-protocol-version", version), (SESSION, "ignored")];
        let exchange = site.send("POST", &headers, request(0, "tools/call", tool_params()));
        let call = site.request().0;
        site.progress(call, 1, "");
        site.respond(call, json!({"content": [], "structuredContent": {"a": 1}}));
        let [_, result] = site.read(exchange).messages().try_into().unwrap();
        assert_eq!(
            result["result"].get("structuredContent").is_some(),
            has_structure
        );
        site.events();
    }
    let (exchange, call) = site.call("", 1);
    site.respond(call, asking(&["who"], "state"));
    assert_eq!(site.read(exchange).json()["result"]["isError"], true);
    site.events();

    let (exchange, call) = site.call("", 1);
    site.hang_up(exchange);
    assert_eq!(
        (site.events(), site.held()),
        (vec![ServerEvent::Cancelled { call }], 0)
    );
    let discovery = site.discover(&[]).json();
    assert_eq!(discovery["result"]["capabilities"], server_capabilities());
}

#[test]
fn a_long_initialize_takes_the_room_of_several_sessions() {
    let mut site = Site::limited(LIMITS.with_max_sessions(4));
    let long = json!({"experimental": {"a": {"b": "x".repeat(48 << 10)}}});
    let session = site
        .post("", initialize(LATEST_LEGACY, long))
        .header(SESSION)
        .unwrap()
        .to_owned();
    assert_eq!(
        site.post("", initialize(LATEST_LEGACY, json!({}))).status,
        503
    );
    site.fetch("DELETE", &[(SESSION, &session)], "");
    assert!((0..4).all(|_| site.post("", initialize(LATEST_LEGACY, json!({}))).status == 200));
}
