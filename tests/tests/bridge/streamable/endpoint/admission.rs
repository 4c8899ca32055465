//! What is refused before it reaches a session.

use super::*;

#[test]
fn only_loopback_is_allowed_by_default() {
    let mut site = Site::new();
    for host in [
        "localhost",
        "LOCALHOST:1",
        "127.0.0.1:8000",
        "127.8.9.1",
        "[::1]:80",
        "",
    ] {
        assert_eq!(site.discover(&[("host", host)]).status, 200, "{host}");
        let origin = if host.is_empty() {
            String::new()
        } else {
            format!("https://{host}")
        };
        assert_eq!(
            site.discover(&[("origin", &origin)]).status,
            200,
            "{origin}"
        );
    }
    for host in [
        "evil.test",
        "localhost.evil.test",
        "127.0.0.1.evil.test",
        "localhost@evil.test",
        "evil.test@localhost",
        "localhost:x",
        "0.0.0.0",
    ] {
        let refused = site.discover(&[("host", host)]);
        refused.assert_refused(403, "with_allowed_hosts");
        assert!(!refused.body.contains(host));
        site.discover(&[("origin", &format!("http://{host}"))])
            .assert_refused(403, "with_allowed_origins");
    }
    for origin in ["null", "localhost", "file://"] {
        site.discover(&[("origin", origin)])
            .assert_refused(403, "with_allowed_origins");
    }
    let both = [
        ("origin", "http://localhost"),
        ("origin", "http://evil.test"),
    ];
    site.discover(&both)
        .assert_refused(403, "with_allowed_origins");
    for verb in ["GET", "DELETE", "PUT"] {
        site.fetch(verb, &both[1..], "")
            .assert_refused(403, "with_allowed_origins");
    }
    assert_eq!((site.events(), site.held()), (vec![], 0));
}

#[test]
fn the_host_of_http_2_is_checked_too() {
    let mut site = Site::new();
    let (head, ()) = Request::get("https://evil.test/mcp")
        .body(())
        .unwrap()
        .into_parts();
    let exchange = site.finish(site.endpoint.read_head(head));
    site.read(exchange)
        .assert_refused(403, "with_allowed_hosts");
}

#[test]
fn named_sites_are_allowed_as_they_compare() {
    let mut site = Site::with(|it| {
        it.with_allowed_hosts(["Mcp.Example.com", "other.test:8443"])
            .with_allowed_origins(["https://App.example.com/", "chrome-extension://abc"])
    });
    for (name, value, status) in [
        ("host", "mcp.example.com:444", 200),
        ("host", "other.test:8443", 200),
        ("host", "localhost", 200),
        ("host", "other.test:1", 403),
        ("origin", "https://app.example.com:443", 200),
        ("origin", "chrome-extension://abc", 200),
        ("origin", "http://app.example.com", 403),
        ("origin", "https://app.example.com:444", 403),
        ("origin", "https://mcp.example.com", 403),
    ] {
        assert_eq!(site.discover(&[(name, value)]).status, status, "{value}");
    }
    let mut open = Site::with(|it| it.with_allowed_hosts(["*"]).with_allowed_origins(["*"]));
    assert_eq!(
        open.discover(&[("host", "any.test"), ("origin", "null")])
            .status,
        200
    );
}

#[test]
fn another_verb_gets_the_ones_that_are_allowed() {
    let modern_only = Site::of(Endpoint::new(
        template().with_versions(&[PROTOCOL_VERSION]),
        &[1; 32],
    ));
    let sessionless = Site::with(Endpoint::without_sessions);
    for (mut site, all, named) in [
        (Site::new(), "GET, POST, DELETE", ""),
        (modern_only, "POST", "1"),
        (sessionless, "POST", "1"),
    ] {
        for (verb, allowed) in [
            ("PUT", all),
            ("OPTIONS", all),
            ("HEAD", all),
            ("GET", "POST"),
            ("DELETE", "POST"),
        ] {
            let got = site.fetch(verb, &[(SESSION, named)], "");
            got.assert_refused(405, "POST");
            assert_eq!(got.header("allow"), Some(allowed), "{verb}");
        }
    }
}

#[test]
fn a_body_must_be_json_by_its_type() {
    let mut site = Site::new();
    for kind in [
        "",
        "text/plain",
        "application/x-www-form-urlencoded",
        "application/jsonx",
        "text/plain; a=application/json",
    ] {
        site.discover(&[("content-type", kind)])
            .assert_refused(415, "application/json");
    }
    site.discover(&[("content-encoding", "gzip")])
        .assert_refused(415, "Content-Encoding");
    for kind in ["Application/JSON", "application/json ; charset=utf-8"] {
        assert_eq!(
            site.discover(&[("content-type", kind), ("content-encoding", "Identity")])
                .status,
            200
        );
    }
}

#[test]
fn accept_decides_the_form_of_the_response() {
    let (json, stream) = ("application/json", "text/event-stream");
    let mut site = Site::new();
    for (accept, form) in [
        ("", json),
        ("*/*", json),
        ("application/*", json),
        ("APPLICATION/Json;q=0.5", json),
        ("text/html,application/json; charset=utf-8", json),
        ("Text/Event-Stream", stream),
        ("text/*", stream),
        ("*/*, application/json;Q=0.0", stream),
    ] {
        let got = site.discover(&[("accept", accept)]);
        assert_eq!(
            (got.status, got.header("content-type"), got.is_over),
            (200, Some(form), true),
            "{accept}"
        );
        assert!(got.body.contains("supportedVersions"));
    }
    assert_eq!(
        site.discover(&[("accept", "text/html"), ("accept", json)])
            .status,
        200
    );
    for accept in [
        "text/html",
        "*/*;q=0",
        "application/json;q=0, application/*",
    ] {
        site.discover(&[("accept", accept)])
            .assert_refused(406, "Accept");
    }
    let session = site.open(LATEST_LEGACY);
    site.fetch("GET", &[(SESSION, &session), ("accept", json)], "")
        .assert_refused(406, "Accept");
}

#[test]
fn a_long_body_is_refused_before_it_is_read() {
    let mut site = Site::new();
    for length in ["16777217", "99999999999999999999999"] {
        let incoming = site.head("POST", &[("content-length", length)]);
        assert!(!incoming.wants_more());
        let exchange = site.finish(incoming);
        site.read(exchange).assert_refused(413, "16777216 bytes");
    }
    assert!(
        site.head("POST", &[("content-length", "16777216")])
            .wants_more()
    );
}

#[test]
fn a_body_without_a_length_is_read_up_to_the_limit() {
    let body = initialize(LATEST_LEGACY, json!({})).to_string();
    for (limit, status) in [(body.len(), 200), (body.len() - 1, 413)] {
        let mut site = Site::limited(LIMITS.with_max_body_bytes(limit));
        let mut incoming = site.head("POST", &[]);
        body.as_bytes()
            .chunks(7)
            .for_each(|chunk| incoming.push(chunk));
        assert_eq!(incoming.wants_more(), status == 200);
        let exchange = site.finish(incoming);
        assert_eq!(site.read(exchange).status, status);
    }
}

#[test]
fn a_body_that_is_no_message_gets_400_and_a_saved_one_is_served() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    for named in ["", &session] {
        for (body, code) in [
            ("", -32600),
            (" \n", -32600),
            ("{", -32700),
            ("7", -32600),
            ("[]", -32600),
            (r#"{"id":1}"#, -32600),
        ] {
            let got = site.fetch("POST", &[(SESSION, named)], body);
            assert_eq!(
                (got.status, &got.json()["error"]["code"]),
                (400, &json!(code)),
                "{body}"
            );
        }
    }
    let saved = format!("\u{feff}{:#}\r\n", request(1, "ping", json!({})));
    assert_eq!(
        site.fetch("POST", &[(SESSION, &session)], saved).json(),
        response(1, json!({}))
    );
}

#[test]
fn a_modern_request_must_be_mirrored_as_its_tool_says() {
    let tool = |header: &str| -> Tool {
        let properties = json!({"region": {"type": "string", "x-mcp-header": header}});
        typed(json!({"name": "tool", "inputSchema": {"type": "object", "properties": properties}}))
    };
    let mut site = Site::new();
    site.endpoint.set_tools([&tool("Region")]).unwrap();
    let fault = site.endpoint.set_tools([&tool("no token")]).unwrap_err();
    assert!(fault.to_string().contains("the tool `tool`"), "{fault}");

    let params = json!({"name": "tool", "arguments": {"region": "eu"}});
    for region in ["", "us"] {
        let exchange = site.post_modern(
            "tools/call",
            params.clone(),
            &[("mcp-param-region", region)],
        );
        let got = site.read(exchange);
        assert_eq!(got.status, 400);
        assert_error(&got.json(), 1, -32020, "Mcp-Param-Region");
    }
    let bare = site.fetch("POST", &[], modern(1, "tools/list", json!({})));
    assert_error(&bare.json(), 1, -32020, "MCP-Protocol-Version");
    assert_eq!(site.events(), []);
    site.post_modern("tools/call", params, &[("mcp-param-region", "eu")]);
    assert_eq!(site.request().1["params"]["arguments"]["region"], "eu");
}

#[test]
fn a_modern_request_has_no_session_whatever_it_sends() {
    let mut site = Site::new();
    let got = site.discover(&[(SESSION, "unknown"), ("last-event-id", "1")]);
    assert_eq!(
        (got.status, got.header(SESSION), site.held()),
        (200, None, 0)
    );
}

#[test]
fn a_modern_error_has_its_status_and_a_notification_202() {
    let mut site = Site::new();
    let (exchange, call) = site.call_modern(&[("accept", "text/event-stream")]);
    site.endpoint
        .fail(call, RpcError::method_not_found(), site.now);
    site.read(exchange).assert_refused(404, "not found");

    let note = notification("acme/note", json!({"_meta": {VERSION: MODERN}}));
    let got = site.fetch("POST", &[("mcp-protocol-version", MODERN)], note);
    assert_eq!((got.status, &*got.body), (202, ""));
    assert!(
        matches!(only(site.events()), ServerEvent::Notification(it) if it.method == "acme/note")
    );
    assert_eq!(site.held(), 0);
}

#[test]
fn too_many_open_requests_get_503_and_what_ends_one_does_not() {
    let mut site = Site::limited(LIMITS.with_max_exchanges(1));
    let session = site.open(LATEST_LEGACY);
    let (exchange, _) = site.call(&session, 1);
    let refused = site.discover(&[]);
    refused.assert_refused(503, "the limit is 1");
    assert_eq!(refused.header("retry-after"), Some("1"));
    assert_eq!(site.ping(&session), 503);

    assert_eq!(site.post(&session, cancelled(1)).status, 202);
    assert!(site.read(exchange).is_over);
    assert_eq!(site.ping(&session), 200);
}

#[test]
fn debug_shows_no_credentials() {
    let mut site = Site::new();
    let session = site.open(LATEST_LEGACY);
    let incoming = site.head(
        "POST",
        &[("authorization", "Bearer hunter2"), (SESSION, &session)],
    );
    site.send("POST", &[], initialize(LATEST_LEGACY, json!({})));
    let shown = format!("{incoming:?} {:?}", site.endpoint);
    assert!(
        !shown.contains("hunter2") && !shown.contains(&session),
        "{shown}"
    );
}

#[test]
fn a_batch_is_new_work_too() {
    let mut site = Site::limited(LIMITS.with_max_exchanges(1));
    let session = site.open(BATCHING);
    site.call(&session, 1);
    let single = request(2, "tools/call", tool_params());
    assert_eq!(site.post(&session, single.clone()).status, 503);
    for _ in 0..100 {
        site.send("POST", &[(SESSION, &session)], json!([single]));
    }
    assert_eq!(site.events().len(), 0);
}

#[test]
fn no_debug_shows_a_sessions_id() {
    let mut site = Site::new();
    let exchange = site.send("POST", &[], initialize(LATEST_LEGACY, json!({})));
    let endpoint = format!("{:?}", site.endpoint);
    let part = site.endpoint.poll_response(exchange).unwrap();
    let ResponsePart::Whole(response) = &part else {
        panic!()
    };
    let id = response.headers()[SESSION].to_str().unwrap();
    assert_eq!(
        (endpoint.contains(id), format!("{part:?}").contains(id)),
        (false, false)
    );
}

#[test]
fn extreme_limits_neither_panic_nor_spin() {
    for bits in 0..256u32 {
        let time = |bit: u32| {
            if bits >> bit & 1 == 0 {
                Duration::ZERO
            } else {
                Duration::MAX
            }
        };
        let size = if bits >> 7 == 0 { 0 } else { usize::MAX };
        let limits = LIMITS
            .with_replay_timeout(time(0))
            .with_idle_timeout(time(1))
            .with_sealed_lifetime(time(2))
            .with_stream_delay(time(3))
            .with_keep_alive(time(4))
            .with_max_replay_bytes(size)
            .with_max_awaited_bytes(size)
            .with_max_unread_bytes(size);
        let own = Limits::new()
            .with_response_timeout(time(5))
            .with_input_timeout(time(5))
            .with_shutdown_grace(time(6));
        let endpoint = Endpoint::new(template().with_limits(own), &[1; 32])
            .with_limits(limits)
            .with_sealed_sessions(
                StateKey::new(&[2; 32]),
                std::time::SystemTime::now(),
                Instant::now(),
            );
        let mut site = Site::of(endpoint);
        let got = site.post("", initialize(LATEST_LEGACY, client_capabilities()));
        let session = got.header(SESSION).unwrap().to_owned();
        for round in 0..3 {
            site.get(&session, "");
            site.send(
                "POST",
                &[(SESSION, &session)],
                request(round, "tools/call", tool_params()),
            );
            site.post_modern("tools/call", tool_params(), &[]);
            for event in site.events() {
                if let ServerEvent::Request { call, .. } = event {
                    site.endpoint.acknowledge(call, site.now);
                    site.progress(call, 1, "");
                    site.respond(call, asking(&["who"], "state"));
                }
            }
            if round == 1 {
                site.endpoint.shut_down(site.now);
            }
            site.now += SECOND;
            site.endpoint.handle_timeout(site.now);
            assert!(site.endpoint.poll_timeout().is_none_or(|it| it > site.now));
            site.held();
        }
    }
}
