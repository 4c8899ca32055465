//! Challenges, and that credentials show nowhere but in their header.

use mcp_wire::streamable::Challenge;

use super::*;

const ASKING: (&str, &str) = (
    "www-authenticate",
    r#"Bearer resource_metadata="https://mcp.test/meta""#,
);

#[track_caller]
fn challenge(host: &mut Host) -> Challenge {
    match only(host.events()) {
        ClientEvent::Challenged(challenge) => challenge,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_401_waits_for_a_token_and_says_nothing_about_the_era() {
    let mut host = Host::new();
    host.begin_call();
    let probe = host.expect("server/discover");
    host.reply(
        &probe,
        401,
        &[ASKING, JSON],
        nameless(-32001, "Unauthorized"),
    );
    let asked = challenge(&mut host);
    assert_eq!(
        (asked.status, asked.resource_metadata.as_deref()),
        (401, Some("https://mcp.test/meta"))
    );
    host.wait(300 * SECOND);
    host.expect_nothing();

    host.client.set_bearer_token("fresh\n").unwrap();
    let probe = host.expect("server/discover");
    assert_eq!(probe.header("authorization"), Some("Bearer fresh"));
    host.answer(&probe, discovery(json!({})));
    assert_eq!(
        host.expect("tools/call").header("authorization"),
        Some("Bearer fresh")
    );
    assert!(
        host.client
            .set_bearer_token("a\r\nHost: evil.test")
            .is_err()
    );
}

#[test]
fn a_challenge_is_read_as_servers_write_it() {
    let read = |status, values: &[&str]| {
        let mut host = Host::modern();
        let sent = host.call();
        host.reply(
            &sent,
            status,
            &Vec::from_iter(values.iter().map(|it| (ASKING.0, *it))),
            "",
        );
        challenge(&mut host)
    };
    for values in [
        &[
            r#"Bearer error="insufficient_scope", scope="a:read  b", error_description="Say \"please\", twice""#,
        ][..],
        &[
            r#"Basic realm="x, y", bearer ERROR = insufficient_scope,Scope="a:read b" error_description="Say \"please\", twice""#,
        ],
        &[
            "Negotiate abc==",
            r#"Bearer scope="a:read b", error="insufficient_scope", error_description="Say \"please\", twice"#,
        ],
    ] {
        let it = read(403, values);
        assert_eq!(
            (it.status, it.scopes, it.realm),
            (403, vec!["a:read".into(), "b".into()], None),
            "{values:?}"
        );
        assert_eq!(
            it.error_description.as_deref(),
            Some(r#"Say "please", twice"#)
        );
    }
    let unquoted = read(
        401,
        &["Bearer resource_metadata=https://mcp.test/m?a=1, realm=mcp"],
    );
    assert_eq!(
        unquoted.resource_metadata.as_deref(),
        Some("https://mcp.test/m?a=1")
    );
    assert_eq!(
        read(401, &[r#"Basic realm="x""#]).scheme.as_deref(),
        Some("Basic")
    );
    assert_eq!(read(401, &[]).scheme, None);
}

#[test]
fn a_403_that_is_not_for_a_scope_fails_the_call() {
    let mut host = Host::modern();
    let sent = host.call();
    host.reply(
        &sent,
        403,
        &[JSON, ASKING],
        nameless(-32600, "This Origin is not allowed"),
    );
    host.assert_failed((Some(403), false), "This Origin is not allowed");
}

#[test]
fn many_calls_share_one_challenge_and_a_late_refusal_needs_none() {
    for mut host in [Host::modern(), Host::legacy().0] {
        let [first, second, late] = [(); 3].map(|()| host.call());
        host.reply(&first, 401, &[ASKING], "");
        host.reply(&second, 401, &[ASKING], "");
        challenge(&mut host);
        host.client.set_bearer_token("fresh").unwrap();
        host.reply(&late, 401, &[ASKING], "");
        let again = host.sent();
        assert_eq!((again.len(), host.events()), (3, vec![]));
        assert!(
            again
                .iter()
                .all(|it| it.header("authorization") == Some("Bearer fresh"))
        );
    }
}

#[test]
fn a_call_fails_when_the_user_gives_up_the_tokens_never_fit_or_its_time_is_over() {
    for mut host in [Host::new(), Host::modern(), Host::legacy().0] {
        host.begin_call();
        let sent = only(host.sent());
        host.reply(&sent, 401, &[ASKING], "Sign in");
        challenge(&mut host);
        host.client.refuse_challenge(host.now);
        host.assert_failed((Some(401), false), "Sign in");

        host.begin_call();
        for round in 1..=4 {
            let sent = only(host.sent());
            host.reply(&sent, 401, &[ASKING], "");
            if round < 4 {
                challenge(&mut host);
                host.client.set_bearer_token("wrong").unwrap();
            }
        }
        host.assert_failed((Some(401), false), "Unauthorized");

        host.begin_call();
        let sent = only(host.sent());
        host.reply(&sent, 401, &[ASKING], "");
        challenge(&mut host);
        host.wait(600 * SECOND);
        assert!(matches!(host.outcome(), Err(CallError::TimedOut(_))));
        host.client.set_bearer_token("late").unwrap();
        host.expect_nothing();
    }
}

#[test]
fn a_get_stream_is_opened_again_with_the_next_token() {
    let (mut host, get) = Host::legacy();
    host.end(&get);
    let again = host.expect_after(SECOND, "GET");
    host.reply(&again, 401, &[ASKING], "");
    challenge(&mut host);
    host.client.refuse_challenge(host.now);
    host.wait(2000 * SECOND);
    host.client.set_bearer_token("fresh").unwrap();
    host.expect("GET");
}

#[test]
fn new_credentials_clear_the_cache() {
    let session = ClientSession::new(RequestMetaObject::new(
        ClientCapabilities::new(),
        PROTOCOL_VERSION,
    ));
    let mut host = Host::of(session.with_cache(1 << 20), URL).opened(MODERN).0;
    host.ask("tools/list", json!({}));
    let list = host.expect("tools/list");
    host.answer(
        &list,
        json!({"resultType": "complete", "tools": [], "ttlMs": 60000, "cacheScope": "private"}),
    );
    host.ask("tools/list", json!({}));
    host.expect_nothing();
    host.client.set_bearer_token("another").unwrap();
    host.ask("tools/list", json!({}));
    host.expect("tools/list");
}

#[test]
fn no_error_and_no_debug_shows_a_secret() {
    let secrets = [
        "token-secret",
        "key-secret",
        "query-secret",
        "session-secret",
    ];
    let mut host = Host::at("https://mcp.test/mcp?key=query-secret", Limits::new());
    host.client.set_headers(HeaderMap::from_iter([(
        HeaderName::from_static("x-api-key"),
        "key-secret".parse().unwrap(),
    )]));
    host.client.set_bearer_token("token-secret").unwrap();
    host.ask("server/discover", json!({}));
    let probe = host.expect("server/discover");
    assert_eq!(probe.header("x-api-key"), Some("key-secret"));
    host.reply(&probe, 400, &[], "");
    host.welcome("session-secret");
    host.events();

    let echo = secrets.join(" ");
    let [plain, named, broken, challenged] = [(); 4].map(|()| host.call());
    let mut shown = format!("{:?} {:?}", host.client, plain.headers);
    host.reply(&plain, 403, &[], &echo);
    host.reply(&named, 400, &[JSON], nameless(-32600, &echo));
    host.client
        .handle_failure(broken.exchange, Failure::Broken, &echo, host.now);
    host.reply(
        &challenged,
        401,
        &[(ASKING.0, &format!("Bearer error_description={echo:?}"))],
        "",
    );
    shown += &format!("{:?}", host.events());
    assert_eq!(shown.matches("[redacted]").count(), 16, "{shown}");
    assert!(secrets.iter().all(|it| !shown.contains(it)), "{shown}");
}

#[test]
fn redaction_does_not_change_what_the_session_reads() {
    let mut host = Host::at("https://mcp.test/mcp?api-version=2025-11-25", Limits::new());
    host.begin_call();
    let probe = host.expect("server/discover");
    let mut refusal = failure(&probe.message["id"], -32022);
    refusal["error"]["data"] = json!({"supported": [LATEST_LEGACY], "requested": MODERN});
    host.reply(&probe, 400, &[JSON], refusal);
    assert_eq!(host.events(), []);
    host.expect("initialize");
}

#[test]
fn a_token_that_json_has_escaped_is_redacted() {
    let mut host = Host::modern();
    host.client.set_bearer_token("abc/def+secret").unwrap();
    let sent = host.call();
    let body = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"Bad token abc\/def\u002Bsecret"}}"#;
    host.reply(&sent, 400, &[JSON], body);
    let shown = format!("{:?}", host.events());
    assert!(!shown.contains("abc/def+secret"), "{shown}");
}

#[test]
fn a_header_of_several_words_is_redacted() {
    let mut host = Host::modern();
    let cookie = "sid=cookie-secret; theme=dark";
    host.client.set_headers(HeaderMap::from_iter([(
        HeaderName::from_static("cookie"),
        cookie.parse().unwrap(),
    )]));
    let sent = host.call();
    host.reply(&sent, 403, &[], format!("Bad cookie: {cookie}"));
    let shown = format!("{:?}", host.events());
    assert!(!shown.contains("cookie-secret"), "{shown}");
}

#[test]
fn the_debug_of_an_action_does_not_show_the_query() {
    let mut host = Host::at("https://mcp.test/mcp?key=query-secret", Limits::new());
    host.begin_call();
    let shown = format!("{:?}", host.client.poll_transmit(host.now));
    assert!(!shown.contains("query-secret"), "{:.120}", shown);
}
