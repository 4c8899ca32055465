//! Which of a legacy server's own requests reach the user, and whose answers reach it.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

/// A client that declares `capabilities`, with a call in flight.
fn calling(version: &str, capabilities: Value) -> Client {
    let mut client = Client::declaring(capabilities.clone(), Limits::new());
    client.discover(version, server_capabilities());
    let params = json!({"name": "pay", "_meta": {CAPABILITIES: capabilities}});
    client.ask("tools/call", params);
    client.sent();
    client
}

fn question_in(required: &Value) -> &Value {
    only(Vec::from_iter(
        required["inputRequests"].as_object().unwrap().values(),
    ))
}

#[test]
fn the_state_of_another_session_answers_nothing() {
    let now = std::time::Instant::now();
    let asked = |message: &str| {
        let mut client = calling(LATEST_LEGACY, client_capabilities());
        client.now = now;
        let mut question = elicit(1);
        question["params"]["message"] = json!(message);
        client.read(question);
        (client.result().1, client)
    };
    let (before, _) = asked("Pay 5?");
    for message in ["Pay 5000?", "Pay 5?"] {
        let (required, mut client) = asked(message);
        client.retry("pay", &before, ada());
        client.assert_refused(-32602, "/params/requestState");
        client
            .session
            .abandon(before["requestState"].as_str().unwrap());
        assert!(client.sent().is_empty());
        client.retry("pay", &required, ada());
        assert_eq!(client.sent(), [response(1, ada())]);
    }
}

#[test]
fn an_answer_counts_only_for_a_question_that_was_shown() {
    let mut client = calling(LATEST_LEGACY, client_capabilities());
    client.read(elicit("shown"));
    let mut required = client.result().1;
    client.read(elicit("unseen"));
    for guess in 0..9 {
        required["inputRequests"][format!("input-{guess}")] = json!({});
    }
    client.retry("pay", &required, ada());
    assert_eq!(client.sent(), [response("shown", ada())]);
    assert_eq!(question_in(&client.result().1)["params"], form());
}

#[test]
fn sampling_with_context_reaches_a_client_that_may_ignore_it() {
    for version in &REVISIONS[..4] {
        for context in ["thisServer", "allServers"] {
            let mut client = calling(version, json!({"sampling": {}}));
            client.read(request(1, "sampling/createMessage", sampling(context)));
            assert_eq!(question_in(&client.result().1)["params"], sampling(context));
        }
    }
}

#[test]
fn a_mode_that_was_not_declared_is_invalid_params() {
    let visit =
        json!({"mode": "url", "message": "Go", "url": "https://a.example", "elicitationId": "e"});
    let voice = json!({"mode": "voice", "message": "Speak"});
    for (declared, params, code, words) in [
        (
            json!({"elicitation": {}}),
            &visit,
            -32602,
            "elicitation.url",
        ),
        (
            json!({"elicitation": {"form": {}}}),
            &visit,
            -32602,
            "elicitation.url",
        ),
        (
            json!({"elicitation": {"url": {}}}),
            &form(),
            -32602,
            "elicitation.form",
        ),
        (client_capabilities(), &voice, -32602, "elicitation.voice"),
        (json!({}), &form(), -32601, "elicitation"),
    ] {
        let mut client = calling(LATEST_LEGACY, declared);
        client.read(request(1, "elicitation/create", params.clone()));
        assert_error(&only(client.sent()), 1, code, words);
        assert_eq!(client.events(), []);
    }
}

#[test]
fn a_question_is_shown_in_a_reply_that_parses_or_is_refused() {
    let mut shown = Vec::new();
    for depth in 118..=127 {
        let mut client = calling(LATEST_LEGACY, client_capabilities());
        let params = format!(r#"{{"_meta":{{"a":{}}}}}"#, nested(depth));
        client.read_line(format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"roots/list","params":{params}}}"#
        ));
        match client.events().pop() {
            Some(ClientEvent::Response { outcome, .. }) => {
                outcome.unwrap().parse::<CallToolRequest>().unwrap();
                shown.push(depth);
            }
            _ => assert_error(&only(client.sent()), 1, -32600, "nesting"),
        }
    }
    // The message, its result, `inputRequests`, the request, its params and `_meta` are six levels.
    assert_eq!(shown, Vec::from_iter(118..=128 - 6));
}
