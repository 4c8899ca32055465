//! `shut_down` and `handle_input_end` on a bare session.

use mcp_wire::bridge::*;
use serde_json::json;

use crate::support::*;

#[test]
fn a_call_in_flight_may_finish_and_a_new_one_is_refused() {
    for era in ERAS {
        let mut server = Server::open(era, Limits::new());
        let call = server.call(1);
        server.session.shut_down(server.now);
        server.ask(2, "tools/list", json!({}));
        assert_error(&only(server.sent()), 2, -32603, "shutting down");
        assert_eq!(server.events(), []);

        server.wait(9 * SECOND);
        server.respond(call, text("done"));
        assert_eq!(only(server.sent())["result"]["content"][0]["text"], "done");
        assert!(server.session.is_idle());
        assert_eq!(server.session.poll_timeout(), None);
    }
}

#[test]
fn after_the_grace_a_call_fails_and_a_second_shutdown_does_not_prolong_it() {
    for era in ERAS {
        let mut server = Server::open(era, Limits::new());
        let (call, start) = (server.call(1), server.now);
        server.session.shut_down(start);
        server.wait(5 * SECOND);
        server.session.shut_down(server.now);
        assert_eq!(server.session.poll_timeout(), Some(start + 10 * SECOND));

        server.wait(5 * SECOND);
        assert_error(&only(server.sent()), 1, -32603, "shutting down");
        assert_eq!(server.events(), [ServerEvent::Cancelled { call }]);
    }
}

#[test]
fn an_open_form_is_taken_back_and_its_call_fails() {
    let limits = Limits::new().with_shutdown_grace(SECOND);
    let mut server = Server::open(LATEST_LEGACY, limits);
    let call = server.call(1);
    server.respond(call, asking(&["who"], "state"));
    let question = only(server.sent());
    server.session.shut_down(server.now);
    server.wait(SECOND);

    let [withdrawal, failure] = server.sent().try_into().unwrap();
    assert_eq!(withdrawal["params"]["requestId"], question["id"]);
    assert_error(&failure, 1, -32603, "shutting down");
    let ServerEvent::Abandoned { request_state, .. } = only(server.events()) else {
        panic!()
    };
    assert_eq!(request_state.as_deref(), Some("state"));
}

#[test]
fn a_form_that_is_answered_within_the_grace_leads_to_its_retry() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    let call = server.call(1);
    server.respond(call, asking(&["who"], "state"));
    let question = only(server.sent());
    server.session.shut_down(server.now);
    server.read(response(&question["id"], ada()));
    assert_eq!(server.request().1["params"]["requestState"], "state");
}

#[test]
fn a_subscription_ends_with_its_result_whenever_it_is_acknowledged() {
    for is_open_before in [true, false] {
        let mut server = Server::open(MODERN, Limits::new());
        server.ask(7, "subscriptions/listen", json!({"notifications": {}}));
        let (call, _) = server.request();
        if is_open_before {
            server.session.acknowledge(call);
        }
        server.session.shut_down(server.now);
        server.session.acknowledge(call);

        let [agreed, end] = server.sent().try_into().unwrap();
        assert_eq!(agreed["method"], "notifications/subscriptions/acknowledged");
        assert_eq!(end["result"]["_meta"][SUBSCRIPTION], 7);
        assert_eq!(server.events(), [ServerEvent::Cancelled { call }]);
    }
}

#[test]
fn once_the_input_has_ended_only_a_call_that_needs_an_answer_fails() {
    let mut server = Server::open(LATEST_LEGACY, Limits::new());
    let [asked, asks_later, works] = [1, 2, 3].map(|id| server.call(id));
    server.respond(asked, asking(&["who"], "state"));
    server.sent();
    server.session.handle_input_end(server.now);
    assert_error(
        server.sent().last().unwrap(),
        1,
        -32603,
        "closed its stream",
    );

    server.respond(asks_later, asking(&["who"], "state"));
    assert_error(&only(server.sent()), 2, -32603, "closed its stream");
    assert!(server.session.is_open(works) && !server.session.is_open(asks_later));
    server.respond(works, text("done"));
    assert_eq!(only(server.sent())["result"]["content"][0]["text"], "done");
    assert!(server.session.is_idle());
}
