//! Which call a notification reaches.

use std::collections::BTreeSet;

use mcp_wire::bridge::*;
use serde_json::{Value, json};

use crate::support::*;

/// Calls a tool with the user's `token`, and gives the one that the server sees too.
fn call_with(client: &mut Client, token: &Value) -> (CallId, Value) {
    let params = json!({"name": "a", "_meta": {"progressToken": token}});
    let call = client.ask("tools/call", params);
    let sent = only(client.sent())["params"]["_meta"]["progressToken"].take();
    (call, sent)
}

#[test]
fn calls_that_share_a_token_each_get_their_own_progress() {
    for version in ERAS {
        for own in [json!(7), json!("p")] {
            let mut client = Client::open(version, Limits::new());
            let (given_up, old) = call_with(&mut client, &own);
            client.session.cancel(given_up);
            client.sent();
            let calls = [call_with(&mut client, &own), call_with(&mut client, &own)];
            client.read(progress(old, 1));
            assert_eq!(client.events(), []);
            for (call, sent) in calls {
                client.read(progress(sent, 2));
                let (told, report) = only(client.notifications());
                assert_eq!(told, Some(call));
                assert_eq!(report["params"], progress(&own, 2)["params"]);
            }
        }
    }
}

#[test]
fn no_token_is_sent_twice_whatever_the_user_picks() {
    for version in ERAS {
        let mut client = Client::open(version, Limits::new());
        let (mut seen, mut last) = (BTreeSet::new(), json!(0));
        for count in 0..3000 {
            // A token that the session made up is as good a choice as any.
            let own = [json!(count / 8), json!(count), last][count % 3].clone();
            let (call, sent) = call_with(&mut client, &own);
            assert!(seen.insert(sent.to_string()), "{sent}");
            client.session.cancel(call);
            client.sent();
            last = sent;
        }
    }
}

#[test]
fn a_log_message_goes_to_a_call_and_not_to_a_subscription() {
    for version in ERAS {
        let mut client = Client::open(version, Limits::new());
        let meta = json!({LOG_LEVEL: "debug"});
        let filter = json!({"toolsListChanged": true});
        client.ask(
            "subscriptions/listen",
            json!({"notifications": filter, "_meta": meta}),
        );
        let call = client.ask("tools/call", json!({"name": "a", "_meta": meta}));
        client.events();
        client.read(log("info"));
        assert_eq!(only(client.notifications()).0, Some(call));
    }
}
