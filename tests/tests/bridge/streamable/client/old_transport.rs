//! A server that has only 2024-11-05's HTTP+SSE.

use super::*;

const POSTS: &str = "https://mcp.test/messages?sessionId=abc123";

/// Gives the GET of a client with one call, whose POSTs were refused with `status`.
fn fall_back(host: &mut Host, status: u16) -> Sent {
    host.begin_call();
    for what in ["server/discover", "initialize"] {
        let sent = host.expect(what);
        host.reply(&sent, status, &[], "Cannot POST");
    }
    let get = host.expect("GET");
    assert_eq!(
        (&*get.url, get.header("accept")),
        (URL, Some("text/event-stream"))
    );
    get
}

fn accept(host: &mut Host, what: &str) -> Sent {
    let sent = host.expect(what);
    assert_eq!((&*sent.url, sent.header(SESSION)), (POSTS, None));
    host.reply(&sent, 202, &[], "Accepted");
    sent
}

fn open(host: &mut Host, get: &Sent) {
    host.head(get, 200, &[STREAM]);
    host.write(
        get,
        "event: endpoint\r\ndata: /messages?sessionId=abc123\r\n\r\n",
    );
    let hello = accept(host, "initialize");
    host.event(
        get,
        hello.result(welcome("2024-11-05", server_capabilities())),
    );
    accept(host, "notifications/initialized");
}

#[test]
fn it_is_found_by_the_fallback_and_carries_calls_and_questions() {
    for status in [400, 404, 405] {
        let mut host = Host::new();
        let get = fall_back(&mut host, status);
        open(&mut host, &get);
        let call = accept(&mut host, "tools/call");
        host.wait(100 * SECOND);
        host.event(&get, request(1, "ping", json!({})));
        accept(&mut host, "answer");
        host.event(&get, call.result(text("done")));
        assert_eq!(host.outcome().unwrap()["content"][0]["text"], "done");
        assert_eq!(
            (host.version().as_deref(), host.held()),
            (Some("2024-11-05"), 1)
        );

        host.client.close(host.now);
        host.expect_nothing();
        assert!(host.client.is_closed() && host.aborted == [get.exchange]);
    }
}

#[test]
fn an_endpoint_in_another_origin_gets_nothing() {
    for endpoint in [
        "https://evil.test/messages?id=1",
        "//evil.test/",
        "http://mcp.test/messages",
    ] {
        let mut host = Host::new();
        let get = fall_back(&mut host, 405);
        host.head(&get, 200, &[STREAM]);
        host.write(&get, format!("event: endpoint\ndata: {endpoint}\n\n"));
        assert!(
            host.outcome()
                .unwrap_err()
                .to_string()
                .contains("outside its origin")
        );
        host.expect_nothing();
        assert_eq!((host.held(), &host.aborted[..]), (0, &[get.exchange][..]));
    }
}

#[test]
fn a_url_that_has_neither_transport_fails_with_what_initialize_got() {
    let endings: [fn(&mut Host, &Sent); 4] = [
        |host, get| host.reply(get, 404, &[], "Cannot GET"),
        |host, get| host.reply(get, 200, &[], "<html>"),
        |host, get| host.reply(get, 200, &[STREAM], ""),
        |host, get| {
            host.head(get, 200, &[STREAM]);
            host.wait(5 * SECOND);
        },
    ];
    for ending in endings {
        let mut host = Host::new();
        let get = fall_back(&mut host, 404);
        ending(&mut host, &get);
        host.assert_failed((Some(404), false), "Cannot POST");
        assert_eq!(host.held(), 0);
    }
}

#[test]
fn its_stream_may_be_slow_to_begin_or_want_a_token_first() {
    let mut host = Host::new();
    let get = fall_back(&mut host, 405);
    host.reply(&get, 401, &[], "");
    assert!(matches!(only(host.events()), ClientEvent::Challenged(_)));
    host.wait(120 * SECOND);
    host.client.set_bearer_token("fresh").unwrap();
    let get = host.expect("GET");
    host.wait(30 * SECOND);
    open(&mut host, &get);
    accept(&mut host, "tools/call");
}

#[test]
fn a_stream_that_ends_fails_its_calls_and_the_next_one_opens_another() {
    let mut host = Host::new();
    let get = fall_back(&mut host, 405);
    open(&mut host, &get);
    accept(&mut host, "tools/call");
    host.fail(&get, Failure::Broken);
    assert_eq!((host.outcome(), host.held()), (Err(CallError::Closed), 0));

    host.begin_call();
    let hello = host.expect("initialize");
    host.reply(&hello, 405, &[], "");
    let get = host.expect("GET");
    open(&mut host, &get);
    accept(&mut host, "tools/call");
}

#[test]
fn a_server_that_answers_initialize_with_an_error_is_not_asked_for_a_stream() {
    let mut host = Host::new();
    host.begin_call();
    for what in ["server/discover", "initialize"] {
        let sent = host.expect(what);
        host.reply(&sent, 400, &[JSON], failure(&sent.message["id"], -32602));
    }
    host.expect_nothing();
    assert!(matches!(host.outcome(), Err(CallError::Server(_))));
}

#[test]
fn the_endpoints_query_is_one_secret_whatever_it_holds() {
    let mut host = Host::new();
    let get = fall_back(&mut host, 405);
    let query = "dacted&[re[re&".repeat(50);
    host.head(&get, 200, &[STREAM]);
    host.write(&get, format!("event: endpoint\ndata: /m?id={query}\n\n"));
    let hello = host.expect("initialize");
    host.reply(&hello, 403, &[], format!("dacted {query}!"));
    host.assert_failed((Some(403), false), "dacted [redacted]!");
}
