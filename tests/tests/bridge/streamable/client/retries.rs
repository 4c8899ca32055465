//! 429, 5xx and no connection: what is tried again, and that none of them decides the era.

use super::*;

type Mishap = fn(&mut Host, &Sent);

/// Each with its status, and whether the request may have run.
const MISHAPS: [(Mishap, Option<u16>, bool); 9] = [
    (
        |host, sent| host.fail(sent, Failure::NoConnection),
        None,
        false,
    ),
    (
        |host, sent| host.reply(sent, 408, &[], ""),
        Some(408),
        false,
    ),
    (
        |host, sent| host.reply(sent, 429, &[], "Slow down"),
        Some(429),
        false,
    ),
    (
        |host, sent| host.reply(sent, 503, &[("retry-after", "0")], ""),
        Some(503),
        false,
    ),
    (
        |host, sent| host.reply(sent, 503, &[], "upstream reset"),
        Some(503),
        true,
    ),
    (
        |host, sent| host.reply(sent, 500, &[JSON], nameless(-32603, "Oops")),
        Some(500),
        true,
    ),
    (
        |host, sent| host.reply(sent, 502, &[], "<html>Bad Gateway</html>"),
        Some(502),
        true,
    ),
    (|host, sent| host.reply(sent, 504, &[], ""), Some(504), true),
    (|host, sent| host.fail(sent, Failure::Broken), None, true),
];

#[test]
fn no_mishap_makes_a_server_legacy() {
    for (mishap, status, _) in MISHAPS {
        let mut host = Host::new();
        host.begin_call();
        for _ in 0..4 {
            let probe = host.expect("server/discover");
            mishap(&mut host, &probe);
            host.wait(2 * SECOND);
        }
        host.assert_failed((status, false), "");
        assert_eq!((host.version(), host.held()), (None, 0));

        host.begin_call();
        let probe = host.expect("server/discover");
        host.answer(&probe, discovery(json!({})));
        assert_eq!(
            host.expect("tools/call").header("mcp-protocol-version"),
            Some(MODERN)
        );
    }
}

#[test]
fn only_what_cannot_have_run_is_sent_again() {
    for (mishap, status, may_have_run) in MISHAPS {
        for mut host in [Host::modern(), Host::legacy().0] {
            let first = host.call();
            mishap(&mut host, &first);
            host.wait(SECOND);
            if may_have_run {
                host.assert_failed((status, true), "");
                host.wait(1000 * SECOND);
                host.expect_nothing();
                continue;
            }
            let second = host.expect("tools/call");
            assert_eq!(
                (&second.message, &second.headers),
                (&first.message, &first.headers)
            );
            host.answer(&second, done());
            host.outcome().unwrap();
        }
    }
}

#[test]
fn the_pauses_grow_and_the_fourth_failure_is_final() {
    let mut host = Host::modern();
    let mut sent = host.call();
    for pause in [500, 1000, 2000] {
        host.fail(&sent, Failure::NoConnection);
        sent = host.expect_after(pause * MILLISECOND, "tools/call");
    }
    host.fail(&sent, Failure::NoConnection);
    host.assert_failed((None, false), "the wire is cut");
    assert_eq!((host.held(), host.client.poll_timeout()), (0, None));
}

#[test]
fn retry_after_is_kept_in_either_form_unless_it_is_too_long() {
    let dates = [
        ("date", "Tue, 29 Dec 2026 10:00:00 GMT"),
        ("retry-after", "Tue, 29 Dec 2026 10:00:07 GMT"),
    ];
    for headers in [
        &[("retry-after", " 7 ")][..],
        &[("retry-after", "7.0")],
        &dates,
    ] {
        let mut host = Host::modern();
        let sent = host.call();
        host.reply(&sent, 429, headers, "");
        host.expect_after(7 * SECOND, "tools/call");
    }
    for nonsense in ["soon", "-1", "NaN"] {
        let mut host = Host::modern();
        let sent = host.call();
        host.reply(&sent, 429, &[("retry-after", nonsense)], "");
        host.expect_after(500 * MILLISECOND, "tools/call");
    }
    let mut host = Host::modern();
    let sent = host.call();
    host.reply(&sent, 429, &[("retry-after", "3600")], "Quota\r\nused");
    let Err(CallError::Http {
        retry_after,
        may_have_run: false,
        reason,
        ..
    }) = host.outcome()
    else {
        panic!()
    };
    assert_eq!(
        (retry_after, &*reason),
        (Some(3600 * SECOND), "try again after 3600s: Quota used")
    );
}

#[test]
fn a_call_that_is_cancelled_or_late_while_it_rests_is_not_sent_again() {
    for mut host in [Host::modern(), Host::legacy().0] {
        let at_rest = host.held();
        let call = host.begin_call();
        let sent = host.expect("tools/call");
        host.reply(&sent, 429, &[("retry-after", "5")], "");
        host.client.session_mut().cancel(call);

        let request = CallToolRequest::new(CallToolRequestParams::new(
            host.client.session().meta(),
            "tool",
        ));
        host.client
            .session_mut()
            .request_within(request, 5 * SECOND, None, host.now);
        let sent = host.expect("tools/call");
        host.reply(&sent, 429, &[("retry-after", "5")], "");
        host.wait(10 * SECOND);
        host.expect_nothing();
        assert_eq!(
            (host.outcome(), host.held()),
            (Err(CallError::TimedOut(5 * SECOND)), at_rest)
        );
    }
}

#[test]
fn a_server_that_is_slow_to_start_stays_modern() {
    let mut host = Host::new();
    host.begin_call();
    let probe = host.expect("server/discover");
    host.wait(60 * SECOND);
    host.head(&probe, 200, &[JSON]);
    host.wait(60 * SECOND);
    host.expect_nothing();
    host.write(&probe, probe.result(discovery(json!({}))));
    host.end(&probe);
    host.expect("tools/call");
}

#[test]
fn a_probe_that_never_gets_a_head_fails_its_calls_and_decides_nothing() {
    let mut host = Host::new();
    host.begin_call();
    let probe = host.expect("server/discover");
    host.wait(600 * SECOND);
    host.expect_nothing();
    assert!(matches!(host.outcome(), Err(CallError::TimedOut(_))));
    assert_eq!((host.held(), &host.aborted[..]), (0, &[probe.exchange][..]));
    host.begin_call();
    host.expect("server/discover");
}

#[test]
fn what_a_legacy_server_says_to_the_probe_leads_to_initialize() {
    let answers: [Mishap; 8] = [
        |host, probe| {
            host.reply(
                probe,
                400,
                &[JSON],
                nameless(-32000, "Bad Request: No valid session ID provided"),
            )
        },
        |host, probe| host.reply(probe, 404, &[], "Not Found"),
        |host, probe| host.reply(probe, 405, &[], ""),
        |host, probe| host.reply(probe, 422, &[], "Expected an initialize request"),
        |host, probe| host.reply(probe, 202, &[], ""),
        |host, probe| host.reply(probe, 200, &[JSON], failure(&probe.message["id"], -32601)),
        |host, probe| host.reply(probe, 500, &[JSON], nameless(-32601, "Method not found")),
        |host, probe| {
            host.head(probe, 200, &[STREAM]);
            host.wait(5 * SECOND);
        },
    ];
    for answer in answers {
        let mut host = Host::new();
        host.begin_call();
        let probe = host.expect("server/discover");
        answer(&mut host, &probe);
        host.welcome("one");
        host.expect("tools/call");
    }
}

#[test]
fn a_probe_whose_response_breaks_off_is_sent_again() {
    for kind in [JSON, STREAM] {
        let mut host = Host::new();
        host.begin_call();
        let probe = host.expect("server/discover");
        host.head(&probe, 200, &[kind]);
        host.fail(&probe, Failure::Broken);
        host.expect_after(500 * MILLISECOND, "server/discover");
    }
}

#[test]
fn an_error_for_the_request_is_the_servers_under_any_status() {
    for status in [200, 400, 404, 422, 500] {
        let mut host = Host::modern();
        let sent = host.call();
        host.reply(&sent, status, &[JSON], failure(&sent.message["id"], -32601));
        assert!(
            matches!(host.outcome(), Err(CallError::Server(it)) if it.code == -32601),
            "{status}"
        );
    }
}

#[test]
fn a_page_that_is_no_server_is_named_as_such() {
    let mut host = Host::new();
    host.begin_call();
    for what in ["server/discover", "initialize"] {
        let sent = host.expect(what);
        host.reply(
            &sent,
            200,
            &[("content-type", "text/html")],
            "<html>Please sign in</html>",
        );
    }
    host.assert_failed((Some(200), false), "Please sign in");
}

#[test]
fn a_refusal_whose_body_never_ends_is_judged_without_it() {
    let mut host = Host::modern();
    let sent = host.call();
    host.head(&sent, 413, &[]);
    host.client
        .handle_chunk(sent.exchange, &vec![b'x'; 3 << 20], host.now);
    host.wait(2 * SECOND);
    host.assert_failed((Some(413), false), "xxx");
    host.expect_nothing();
    assert_eq!(host.aborted, [sent.exchange]);
}

#[test]
fn a_later_round_that_is_refused_has_still_run() {
    let mut host = Host::modern();
    let first = host.call();
    host.answer(
        &first,
        json!({"resultType": "input_required", "requestState": "s"}),
    );
    host.wait(SECOND);
    let second = host.expect("tools/call");
    host.reply(&second, 403, &[], "");
    host.assert_failed((Some(403), true), "Forbidden");
}
