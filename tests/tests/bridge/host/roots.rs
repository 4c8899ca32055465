use super::*;

fn roots(uri: &str) -> Value {
    json!({"roots": [{"uri": uri}]})
}

fn with_roots(session: ClientSession) -> ClientSession {
    session.with_roots([Root::new("file:///a")])
}

/// A legacy session whose server has yet to answer the first `ping`, and whose call waits.
fn settling() -> (Host, Value) {
    let mut host = Host::new(|it| with_roots(it).with_versions(&[LATEST_LEGACY.into()]));
    host.send(host.tool_call("read"));
    let hello = host.serve("initialize", welcome(LATEST_LEGACY, json!({})));
    assert_eq!(
        hello["params"]["capabilities"]["roots"],
        json!({"listChanged": true})
    );
    let [ready, ping] = host.sent().try_into().unwrap();
    assert_eq!(
        (&ready["method"], &ping["method"]),
        (&json!("notifications/initialized"), &json!("ping"))
    );
    (host, ping)
}

/// Plays a server that asks for the roots before it answers `ping`.
fn take_up(host: &mut Host, ping: &Value, expected: &str) {
    host.read(request("r", "roots/list", json!({})));
    host.read(response(&ping["id"], json!({})));
    let [answer, ping] = host.sent().try_into().unwrap();
    assert_eq!(answer, response("r", roots(expected)));
    host.wait(SECOND);
    host.read(response(&ping["id"], json!({})));
    host.assert_quiet();
    host.wait(SECOND / 10);
}

#[test]
fn no_call_runs_before_a_legacy_server_has_the_roots_or_their_change() {
    let (mut host, ping) = settling();
    take_up(&mut host, &ping, "file:///a");
    host.serve("tools/call", text("a"));
    host.result();

    let now = host.now;
    host.session.set_roots([Root::new("file:///b")], now);
    host.send(host.tool_call("read"));
    let [changed, ping] = host.sent().try_into().unwrap();
    assert_eq!(changed["method"], "notifications/roots/list_changed");
    take_up(&mut host, &ping, "file:///b");
    host.serve("tools/call", text("b"));
    host.result();
    host.read(request("later", "roots/list", json!({})));
    assert_eq!(host.sent(), [response("later", roots("file:///b"))]);
    host.assert_empty();
}

#[test]
fn a_server_that_does_not_ask_holds_up_nothing_for_long() {
    let endings: [fn(&mut Host, &Value); 3] = [
        |host, id| host.read(response(id, json!({}))),
        |host, id| host.read(failure(id, -32601)),
        |host, _| host.wait(SECOND * 5),
    ];
    for end in endings {
        let (mut host, ping) = settling();
        end(&mut host, &ping["id"]);
        assert_eq!(only(host.sent())["method"], "tools/call");
    }
}

#[test]
fn a_server_that_keeps_asking_cannot_hold_the_calls() {
    let (mut host, _) = settling();
    for id in 0..5 {
        host.read(request(id, "roots/list", json!({})));
        host.wait(SECOND);
    }
    assert_eq!(host.sent().last().unwrap()["method"], "tools/call");
}

#[test]
fn a_modern_server_gets_them_in_the_retry() {
    let mut mixed = asking(&["form"], "s");
    mixed["inputRequests"]["q"] = json!({"method": "roots/list"});

    let mut host = Host::open(MODERN, with_roots);
    let now = host.now;
    host.session.set_roots([Root::new("file:///b")], now);
    host.send(host.tool_call("a"));
    host.serve("tools/call", asking_for("roots/list", json!({})));
    let retry = host.serve("tools/call", mixed.clone());
    assert_eq!(
        retry["params"]["inputResponses"],
        json!({"q": roots("file:///b")})
    );
    // Questions are no events here, so a round that needs the user is theirs.
    assert_eq!(host.result().1, mixed);

    let mut host = Host::open(MODERN, |it| with_roots(it).with_questions_as_events());
    host.send(host.tool_call("a"));
    host.serve("tools/call", mixed);
    let (question, _) = only(host.questions());
    host.answer(question);
    let answers = json!({"q": roots("file:///a"), "form": ada()});
    assert_eq!(only(host.sent())["params"]["inputResponses"], answers);
}

#[test]
fn roots_are_declared() {
    let meta = RequestMetaObject::new(ClientCapabilities::new(), PROTOCOL_VERSION);
    let declared = with_roots(ClientSession::new(meta))
        .meta()
        .client_capabilities;
    assert_eq!(written(&declared), json!({"roots": {}}));
}

#[cfg(unix)]
#[test]
fn a_path_becomes_a_file_uri() {
    for (path, uri) in [
        ("/", Some("file:///")),
        ("/home/zoë/a b/", Some("file:///home/zo%C3%AB/a%20b")),
        ("/a#b?c/100%25\\d", Some("file:///a%23b%3Fc/100%2525%5Cd")),
        ("a/b", None),
    ] {
        assert_eq!(Root::from_path(path).map(|it| it.uri).as_deref(), uri);
    }
}
