//! A legacy server's own requests, as rounds of input.

use mcp_wire::bridge::*;
use serde_json::{Value, json};

use crate::support::*;

/// The tool `a`, called and asked `q`: the client, the request's id and the result that asks.
fn parked(limits: Limits) -> (Client, Value, Value) {
    let mut client = Client::open(LATEST_LEGACY, limits);
    let (call, id) = client.call("a");
    client.read(elicit("q"));
    let (ended, required) = client.result();
    assert_eq!(
        (ended, &required["resultType"]),
        (call, &json!("input_required"))
    );
    (client, id, required)
}

#[test]
fn a_request_state_serves_its_own_call_once() {
    let (mut client, id, required) = parked(Limits::new());
    let state = &required["requestState"];
    for (method, params) in [
        ("tools/call", json!({"name": "b", "requestState": state})),
        (
            "tools/call",
            json!({"name": "a", "arguments": {"x": 1}, "requestState": state}),
        ),
        ("prompts/get", json!({"name": "a", "requestState": state})),
        ("com.example/count", json!({"requestState": state})),
        (
            "tools/call",
            json!({"name": "a", "requestState": "made up"}),
        ),
        (
            "tools/call",
            json!({"name": "a", "inputResponses": {"q": ada()}}),
        ),
    ] {
        client.ask(method, params);
        client.assert_refused(-32602, "/params/requestState");
    }
    client.retry("a", &required, json!({"roots": []}));
    client.assert_refused(-32602, "does not answer `elicitation/create`");
    assert!(client.sent().is_empty());

    let retry = client.retry("a", &required, ada());
    assert_eq!(client.sent(), [response("q", ada())]);
    client.retry("a", &required, ada());
    client.assert_refused(-32602, "/params/requestState");
    client.read(response(id, text("done")));
    assert_eq!(client.result().0, retry);
    assert!(client.session.is_idle());
}

#[test]
fn a_missing_answer_is_asked_for_again_up_to_the_limit() {
    let (mut client, id, required) = parked(Limits::new().with_max_rounds(2));
    client.ask(
        "tools/call",
        json!({"name": "a", "requestState": required["requestState"]}),
    );
    let again = client.result().1;
    assert_eq!(again["inputRequests"], required["inputRequests"]);
    client.ask(
        "tools/call",
        json!({"name": "a", "requestState": again["requestState"]}),
    );
    client.assert_refused(-32603, "the limit is 2");
    let sent = client.sent();
    assert_eq!(sent[0]["params"]["requestId"], id);
    assert_error(&sent[1], "q", -32603, "the limit is 2");
    assert!(client.session.is_idle());
}

#[test]
fn a_question_goes_to_the_oldest_call_that_can_take_it() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    client.read(elicit("alone"));
    assert_error(
        &only(client.sent()),
        "alone",
        -32603,
        "No call is in flight",
    );

    client.ask("tools/list", json!({}));
    client.ask(
        "tools/call",
        json!({"name": "a", "_meta": {CAPABILITIES: {}}}),
    );
    client.sent();
    let (older, newer) = (client.call("b").0, client.call("c").0);
    client.read(elicit("first"));
    let (call, required) = client.result();
    assert_eq!(call, older);
    client.read(elicit("second"));
    assert_eq!(client.result().0, newer);

    // With both busy, it waits for the older one's retry.
    client.read(elicit("third"));
    assert_eq!(client.events(), []);
    let retry = client.retry("b", &required, ada());
    assert_eq!(client.sent(), [response("first", ada())]);
    assert_eq!(client.result().0, retry);
}

#[test]
fn a_result_that_comes_while_the_user_thinks_waits_for_the_retry() {
    let (mut client, id, required) = parked(Limits::new());
    client.read(cancelled("q"));
    client.read(response(id, text("gave up")));
    assert_eq!(client.events(), []);
    let retry = client.retry("a", &required, ada());
    let (call, result) = client.result();
    assert_eq!(
        (call, &result["content"]),
        (retry, &text("gave up")["content"])
    );
    assert!(client.sent().is_empty() && client.session.is_idle());
}

#[test]
fn a_retry_that_never_comes_frees_the_server() {
    let limits = Limits::new()
        .with_input_timeout(9 * SECOND)
        .with_response_timeout(SECOND);
    for is_abandoned in [false, true] {
        let (mut client, id, required) = parked(limits);
        client.wait(8 * SECOND);
        assert!(client.sent().is_empty());
        match is_abandoned {
            true => client
                .session
                .abandon(required["requestState"].as_str().unwrap()),
            false => client.wait(SECOND),
        }
        let sent = client.sent();
        assert_eq!(sent[0]["params"]["requestId"], id);
        assert_error(&sent[1], "q", -32603, "no answer");
        assert!(client.events().is_empty() && client.session.is_idle());
    }
}

#[test]
fn cancelling_the_retry_cancels_the_first_request() {
    let (mut client, id, required) = parked(Limits::new());
    let retry = client.retry("a", &required, ada());
    client.session.cancel(retry);
    assert_eq!(client.sent()[1]["params"]["requestId"], id);
    assert!(client.session.is_idle());
}

#[test]
fn a_parked_calls_progress_token_is_free_for_another() {
    let mut client = Client::open(LATEST_LEGACY, Limits::new());
    let params = json!({"name": "a", "_meta": {"progressToken": 1}});
    client.ask("tools/call", params.clone());
    client.read(elicit("q"));
    client.result();
    let other = client.ask("tools/call", params);
    let token = client.sent()[1]["params"]["_meta"]["progressToken"].take();
    client.read(progress(1, 10));
    client.read(progress(token, 20));
    let (call, report) = only(client.notifications());
    assert_eq!(
        (call, &report["params"]),
        (Some(other), &progress(1, 20)["params"])
    );
}

#[test]
fn a_demand_to_visit_a_url_is_a_round_too() {
    let visit = json!({"mode": "url", "message": "Sign in", "url": "https://example.com/"});
    for action in ["accept", "decline"] {
        let mut client = Client::open(LATEST_LEGACY, Limits::new());
        let mut demand = failure(client.call("a").1, -32042);
        demand["error"]["data"] = json!({"elicitations": [visit]});
        demand["error"]["data"]["elicitations"][0]["elicitationId"] = json!("e");
        client.read(demand);
        let required = client.result().1;
        let question = only(
            required["inputRequests"]
                .as_object()
                .unwrap()
                .values()
                .collect(),
        );
        assert_eq!(question["params"], visit);
        client.retry("a", &required, json!({"action": action}));
        if action == "accept" {
            let anew = only(client.sent());
            assert_eq!(
                (&anew["params"]["name"], anew["params"].get("requestState")),
                (&json!("a"), None)
            );
            client.read(response(&anew["id"], text("done")));
        }
        assert_eq!(client.outcome().1.is_ok(), action == "accept");
        assert!(client.sent().is_empty() && client.session.is_idle());
    }
}
