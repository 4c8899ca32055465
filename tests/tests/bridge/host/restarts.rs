use super::*;

fn ends(host: &mut Host) -> Vec<(CallId, CallError)> {
    let take = |event| match event {
        ClientEvent::Response { call, outcome } => (call, outcome.unwrap_err()),
        other => panic!("{other:?}"),
    };
    host.events().into_iter().map(take).collect()
}

fn greet(host: &mut Host, version: &str) {
    if version == MODERN {
        host.serve("server/discover", discovery(server_capabilities()));
    } else {
        let probe = only(host.sent());
        host.read(failure(&probe["id"], -32601));
        host.serve("initialize", welcome(version, server_capabilities()));
    }
}

#[test]
fn calls_say_whether_they_were_sent_and_none_is_sent_again() {
    for version in ERAS {
        let mut host = Host::asking(version);
        let (sent, request) = host.call("sent");
        let queued = host.send(host.tool_call("queued"));
        assert!(!host.session.may_have_died_of_probe());
        host.reopen();
        assert_eq!(
            ends(&mut host),
            [(sent, CallError::Closed), (queued, CallError::NotSent)]
        );
        assert_eq!(host.session.version(), None);
        host.assert_empty();

        let later = host.send(host.tool_call("later"));
        assert!(later > queued);
        greet(&mut host, version);
        assert_eq!(host.sent().last().unwrap()["params"]["name"], "later");
        host.read(response(&request["id"], text("from the old server")));
        host.assert_quiet();
    }
}

#[test]
fn a_call_whose_retry_waits_has_been_sent() {
    let mut host = Host::asking(MODERN);
    let (call, first) = host.call("a");
    host.read(response(&first["id"], asking(&["a"], "s")));
    let (question, _) = only(host.questions());
    host.answer(question);
    host.reopen();
    assert_eq!(ends(&mut host), [(call, CallError::Closed)]);
}

#[test]
fn subscriptions_are_made_anew_in_either_era() {
    let filter = json!({"toolsListChanged": true, "resourceSubscriptions": ["a:1"]});
    let mut host = Host::new(|it| it);
    let listen = host.ask("subscriptions/listen", json!({"notifications": filter}));
    for version in [MODERN, LATEST_LEGACY, LATEST_LEGACY, MODERN] {
        greet(&mut host, version);
        let request = host.sent().pop().unwrap();
        let mut update = updated("a:1");
        if version == MODERN {
            assert_eq!(request["params"]["notifications"], filter);
            let tag = json!({SUBSCRIPTION: request["id"]});
            let agreed = json!({"notifications": filter, "_meta": tag});
            host.read(notification(
                "notifications/subscriptions/acknowledged",
                agreed,
            ));
            update["params"]["_meta"] = tag;
        } else {
            assert_eq!(request["params"], json!({"uri": "a:1"}));
            host.read(response(&request["id"], json!({})));
        }
        host.read(update);
        let told = host.notifications();
        assert_eq!(
            Vec::from_iter(told.iter().map(|it| it.0)),
            [Some(listen); 2]
        );
        assert_eq!(told[0].1["params"]["notifications"], filter);
        host.wait(SECOND * 1000);
        host.reopen();
    }
    host.session.cancel(listen);
    greet(&mut host, MODERN);
    host.assert_empty();
}

#[test]
fn a_server_that_died_of_the_probe_gets_none_again() {
    // The Python SDK falls silent first, and ends with the next line.
    for silence in [0, 5] {
        let mut host = Host::new(|it| it);
        let call = host.send(host.tool_call("a"));
        host.wait(SECOND * silence);
        host.sent();
        assert!(host.session.may_have_died_of_probe());
        host.reopen();
        assert!(!host.session.may_have_died_of_probe());
        host.serve("initialize", welcome("2024-11-05", json!({})));
        let request = host.sent().pop().unwrap();
        host.read(response(&request["id"], text("a")));
        assert_eq!(host.result().0, call);

        host.session.handle_close();
        host.reopen();
        assert_eq!(host.call("b").1["method"], "initialize");
    }
}

#[test]
fn a_server_that_dies_without_the_probe_too_fails_the_calls() {
    let mut host = Host::new(|it| it);
    let call = host.send(host.tool_call("a"));
    host.reopen();
    assert!(!host.session.may_have_died_of_probe());
    host.reopen();
    assert_eq!(ends(&mut host), [(call, CallError::NotSent)]);
    assert_eq!(host.call("b").1["method"], "server/discover");
}

#[test]
fn a_modern_server_that_died_of_something_else_is_found_again() {
    let mut host = Host::new(|it| it);
    host.send(host.tool_call("a"));
    host.reopen();
    let mut refusal = failure(&only(host.sent())["id"], -32022);
    refusal["error"]["data"] = json!({"supported": [MODERN], "requested": LATEST_LEGACY});
    host.read(refusal);
    greet(&mut host, MODERN);
    assert_eq!(only(host.sent())["method"], "tools/call");
    host.reopen();
    assert_eq!(host.call("b").1["method"], "server/discover");
}

#[test]
fn no_probe_is_blamed_without_a_revision_to_fall_back_on() {
    let mut host = Host::new(|it| it.with_versions(&[PROTOCOL_VERSION]));
    host.call("a");
    assert!(!host.session.may_have_died_of_probe());
}

#[test]
fn a_probe_that_was_once_outlived_is_never_blamed() {
    for version in ERAS {
        let mut host = Host::asking(version);
        for _ in 0..2 {
            host.reopen();
            assert_eq!(host.call("a").1["method"], "server/discover");
            assert!(!host.session.may_have_died_of_probe());
        }
    }
}

#[test]
fn a_server_that_may_be_modern_too_is_probed_again_after_its_next_restart() {
    let mut host = Host::new(|it| it);
    let call = host.send(host.tool_call("a"));
    host.reopen();
    host.serve("initialize", welcome(LATEST_LEGACY, json!({})));
    host.reopen();
    assert_eq!(ends(&mut host), [(call, CallError::NotSent)]);
    assert_eq!(host.call("b").1["method"], "server/discover");
}
