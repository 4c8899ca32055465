//! Subscriptions whose server is away for a long time, or comes back as another.

use super::*;

fn filter() -> Value {
    json!({"resourceSubscriptions": ["file:///a"]})
}

fn listen(host: &mut Host) -> CallId {
    host.ask("subscriptions/listen", json!({"notifications": filter()}))
}

fn watching() -> (Host, Sent) {
    let (mut host, get) = Host::legacy();
    listen(&mut host);
    let subscribe = host.expect("resources/subscribe");
    host.answer(&subscribe, json!({}));
    assert_agreed(&mut host);
    (host, get)
}

fn listening() -> (Host, Sent) {
    let mut host = Host::modern();
    listen(&mut host);
    let sent = host.expect("subscriptions/listen");
    host.head(&sent, 200, &[STREAM]);
    let agreed = json!({"notifications": filter(), "_meta": {SUBSCRIPTION: sent.message["id"]}});
    host.event(
        &sent,
        notification("notifications/subscriptions/acknowledged", agreed),
    );
    assert_agreed(&mut host);
    (host, sent)
}

#[track_caller]
fn assert_agreed(host: &mut Host) {
    match only(host.events()) {
        ClientEvent::Notification { notification, .. } => {
            assert_eq!(written(&notification)["params"]["notifications"], filter())
        }
        other => panic!("{other:?}"),
    }
}

/// For longer than any call may take, with 0 for no connection. Gives the first request after that.
fn be_away(host: &mut Host, status: u16) -> Sent {
    let mut requests = 0;
    for second in 0.. {
        host.wait(SECOND);
        while let Some(sent) = host.sent().pop() {
            match status {
                _ if second > 1500 && sent.what != "GET" => {
                    assert!(requests < 150, "{requests} requests");
                    return sent;
                }
                0 => host.fail(&sent, Failure::NoConnection),
                _ => host.reply(&sent, status, &[], "No such service"),
            }
            requests += 1;
        }
        assert_eq!((host.events(), second < 2000), (vec![], true));
    }
    unreachable!()
}

#[test]
fn a_modern_subscription_outlasts_it() {
    for status in [0, 404, 502] {
        let (mut host, sent) = listening();
        host.fail(&sent, Failure::Broken);
        assert_eq!(be_away(&mut host, status).what, "subscriptions/listen");
    }
}

#[test]
fn one_that_has_never_been_open_fails_like_any_call() {
    let mut host = Host::modern();
    listen(&mut host);
    for _ in 0..4 {
        let sent = host.expect("subscriptions/listen");
        host.fail(&sent, Failure::NoConnection);
        host.wait(2 * SECOND);
    }
    host.assert_failed((None, false), "cut");
}

#[test]
fn a_legacy_subscription_outlasts_it_and_a_call_does_not_wait_for_that() {
    for status in [0, 404, 502] {
        let (mut host, get) = watching();
        host.end(&get);
        let get = host.expect_after(SECOND, "GET");
        host.reply(&get, 404, &[], "");
        let hello = be_away(&mut host, status);

        host.begin_call();
        host.fail(&hello, Failure::Broken);
        host.assert_failed((None, false), "cut");
        host.wait(30 * SECOND);
        host.welcome("two");
        let subscribe = host.expect("resources/subscribe");
        host.answer(&subscribe, json!({}));
        assert_agreed(&mut host);
    }
}

#[test]
fn the_opening_is_given_up_with_the_last_subscription() {
    let (mut host, get) = Host::legacy();
    let watch = host.ask(
        "subscriptions/listen",
        json!({"notifications": {"toolsListChanged": true}}),
    );
    host.events();
    host.end(&get);
    let get = host.expect_after(SECOND, "GET");
    host.reply(&get, 404, &[], "");
    let hello = be_away(&mut host, 0);
    host.client.session_mut().cancel(watch);
    host.fail(&hello, Failure::NoConnection);
    host.wait(1000 * SECOND);
    host.expect_nothing();
    assert_eq!((host.held(), host.events()), (0, vec![]));
}

#[test]
fn a_mishap_is_not_taken_for_a_resource_that_the_server_declines() {
    let (mut host, _) = Host::legacy();
    listen(&mut host);
    for _ in 0..6 {
        let subscribe = host.expect("resources/subscribe");
        host.reply(&subscribe, 502, &[], "");
        host.wait(30 * SECOND);
    }
    let subscribe = host.expect("resources/subscribe");
    host.answer(&subscribe, json!({}));
    assert_agreed(&mut host);
}

#[test]
fn a_replica_that_may_have_taken_the_session_up_is_told_the_level_and_the_resources() {
    let (mut host, get) = watching();
    host.ask(
        "tools/call",
        json!({"name": "tool", "_meta": {LOG_LEVEL: "info"}}),
    );
    for (what, result) in [("logging/setLevel", json!({})), ("tools/call", done())] {
        let sent = host.expect(what);
        host.answer(&sent, result);
    }
    host.events();
    host.end(&get);
    let get = host.expect_after(SECOND, "GET");
    host.head(&get, 200, &[STREAM]);
    for (what, params) in [
        ("logging/setLevel", json!({"level": "info"})),
        ("resources/subscribe", json!({"uri": "file:///a"})),
    ] {
        let sent = host.expect(what);
        assert_eq!(sent.message["params"], params);
        host.answer(&sent, json!({}));
    }
    assert_eq!(host.events(), []);
}

#[test]
fn a_server_that_has_been_rolled_back_is_found_with_the_subscriptions() {
    let python = json!({"jsonrpc": "2.0", "id": "server-error", "error": {"code": -32600, "message": "Bad Request: Missing session ID"}});
    for refusal in [
        python,
        nameless(-32000, "Bad Request: Server not initialized"),
    ] {
        let (mut host, stream) = listening();
        host.fail(&stream, Failure::Broken);
        let sent = host.call();
        host.reply(&sent, 400, &[JSON], &refusal);
        host.assert_failed((Some(400), false), "Bad Request");
        let probe = host.expect("server/discover");
        host.reply(&probe, 400, &[JSON], &refusal);
        host.welcome("one");
        host.expect("resources/subscribe");
    }
}
