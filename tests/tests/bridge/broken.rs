//! Input that cannot be read ends what it names, and nothing else.

use mcp_wire::Decoder;
use mcp_wire::bridge::*;
use serde_json::{Value, json};

use crate::support::*;

const SMALL: Limits = Limits::new().with_decoder(Decoder::new().with_max_bytes(2000));

/// An object with these members and `jsonrpc`, in every order.
fn orders(members: &[String]) -> Vec<String> {
    let mut orders = vec![vec![r#""jsonrpc":"2.0""#]];
    for member in members {
        let insert = |order: &Vec<_>, at| [&order[..at], &[member.as_str()], &order[at..]].concat();
        let longer = (orders.iter()).flat_map(|it| (0..=it.len()).map(|at| insert(it, at)));
        orders = longer.collect();
    }
    let join = |order: &Vec<_>| format!("{{{}}}", order.join(","));
    orders.iter().map(join).collect()
}

/// Values that no message can hold under the limits `SMALL`.
fn unreadable() -> [String; 5] {
    let long = |bytes: usize| format!(r#"[{{"id":2,"result":"{}"}}]"#, r#"\"},"#.repeat(bytes / 4));
    let (not_json, with_a_tab) = ("NaN".to_owned(), "\"a\tb\"".to_owned());
    [nested(130), long(4000), long(400_000), not_json, with_a_tab]
}

fn broken_requests(id: &Value) -> Vec<String> {
    let (id, method) = (format!(r#""id":{id}"#), r#""method":"roots/list""#);
    let members = |value| {
        [
            id.clone(),
            method.into(),
            format!(r#""params":{{"a":{value}}}"#),
        ]
    };
    unreadable().map(|it| orders(&members(it))).concat()
}

fn broken_responses(id: &Value) -> Vec<String> {
    let (id, no_method) = (format!(r#""id":{id}"#), r#""method":null"#);
    let results = unreadable().map(|value| format!(r#""result":{{"a":{value}}}"#));
    let malformed = [r#""result":7"#, r#""error":7"#].map(str::to_owned);
    let in_both_forms = |outcome: String| {
        let plain = orders(&[id.clone(), outcome.clone()]);
        [plain, orders(&[id.clone(), outcome, no_method.into()])].concat()
    };
    let outcomes = results.into_iter().chain(malformed);
    outcomes.flat_map(in_both_forms).collect()
}

/// A legacy client's call `c`, and the id of the question that it waits for.
fn with_question(version: &str) -> (Server, Value) {
    let mut server = Server::open(version, SMALL);
    let call = server.call("c");
    server.respond(call, asking_for("roots/list", json!({})));
    let id = only(server.sent())["id"].take();
    (server, id)
}

#[test]
fn a_clients_broken_request_leaves_our_question_with_its_id_open() {
    let (mut server, id) = with_question(LATEST_LEGACY);
    for line in broken_requests(&id) {
        assert!(server.read_line(&line).is_some());
        let refusal = only(server.sent());
        assert_eq!(refusal["id"], id, "{line:.200}");
        assert!(refusal.get("error").is_some() && server.events().is_empty());
    }
    server.read(response(id, json!({"roots": []})));
    assert_eq!(server.request().1["method"], "tools/call");
}

#[test]
fn a_servers_broken_request_leaves_our_call_with_its_id_open() {
    for version in ERAS {
        let mut client = Client::open(version, SMALL);
        let (call, id) = client.call("a");
        for line in broken_requests(&id) {
            client.read_line(&line);
            assert!(matches!(only(client.events()), ClientEvent::Ignored { .. }));
            let refusals = client.sent();
            assert_eq!(refusals.len(), usize::from(version != MODERN));
            let is_named = |it: &Value| it["id"] == id && it.get("error").is_some();
            assert!(refusals.iter().all(is_named), "{line:.200}");
        }
        client.read(response(id, text("done")));
        assert_eq!(client.result().0, call);
    }
}

#[test]
fn a_broken_answer_ends_its_round_at_once() {
    for line in broken_responses(&json!(1)) {
        let (mut server, _) = with_question(LATEST_LEGACY);
        assert_eq!(server.read_line(&line), None, "{line:.200}");
        assert_error(&only(server.sent()), "c", -32603, "answer is unusable");
        assert_eq!(server.session.check_invariants(), Ok(0));
    }
}

#[test]
fn a_broken_response_fails_its_call_at_once_and_no_other() {
    for version in ERAS {
        let opened = || {
            let mut client = Client::open(version, SMALL);
            client.call("other");
            (client.call("a"), client)
        };
        for line in broken_responses(&opened().0.1) {
            let ((call, _), mut client) = opened();
            client.read_line(&line);
            let event = client.events().remove(0);
            assert!(
                matches!(&event, ClientEvent::Response { call: ended, outcome: Err(CallError::Unreadable(_)) } if *ended == call),
                "{line:.200}: {event:?}"
            );
            assert_eq!(client.session.check_invariants(), Ok(1));
            assert!(client.sent().is_empty());
        }
    }
}

#[test]
fn a_line_that_is_cut_short_or_has_two_ids_names_no_call() {
    let mut client = Client::open(LATEST_LEGACY, SMALL);
    let id = client.call("a").1;
    for line in [
        format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"a":"#),
        format!(r#"{{"jsonrpc":"2.0","id":{id}"#),
        format!(r#"{{"jsonrpc":"2.0","id":{id},"id":99,"result":{{}}}}"#),
        format!(r#"{{"jsonrpc":"2.0","result":{{"id":{id},"a":NaN}}}}"#),
    ] {
        client.read_line(&line);
        assert!(matches!(only(client.events()), ClientEvent::Ignored { .. }));
    }
    assert_eq!(client.session.check_invariants(), Ok(1));
}

#[test]
fn an_id_within_an_oversize_line_that_is_cut_short_names_no_call() {
    let mut client = Client::open(LATEST_LEGACY, SMALL);
    let (id, long) = (client.call("a").1, "x".repeat(200_000));
    for rest in [
        format!(r#""result":{{"a":"{long}","rows":[{{"a":{{}},"id":{id}}}"#),
        format!(r#""result":{{"a":"{long}","id":{id}}}"#),
        format!(r#""result":{{"row":{{"a":{{"a":"{long}"}},"id":{id}}},"b":1"#),
        format!(r#""id":{id},"params":{{"a":"{long}","b":{{"a":{{}},"error":null}}"#),
    ] {
        client.read_line(format!(r#"{{"jsonrpc":"2.0",{rest}"#));
        assert!(matches!(only(client.events()), ClientEvent::Ignored { .. }));
    }
    assert_eq!(client.session.check_invariants(), Ok(1));
}

#[test]
fn a_line_that_its_reader_cut_at_the_limit_is_named_by_its_start() {
    for length in [2001, 100_000, 200_000] {
        let cut = |start: String| (start + r#":{"a":""# + &"x".repeat(length))[..length].to_owned();
        let mut server = Server::open(LATEST_LEGACY, SMALL);
        server.read_line(cut(
            r#"{"jsonrpc":"2.0","id":7,"method":"a","params""#.into()
        ));
        assert_error(&only(server.sent()), 7, -32600, "2000 bytes");

        let mut client = Client::open(LATEST_LEGACY, SMALL);
        let id = client.call("a").1;
        client.read_line(cut(format!(r#"{{"id":{id},"result""#)));
        assert!(matches!(
            client.events()[0],
            ClientEvent::Response {
                outcome: Err(CallError::Unreadable(_)),
                ..
            }
        ));
    }
}

#[test]
fn a_message_that_nests_too_deep_costs_no_other_in_its_batch() {
    let (mut server, id) = with_question(BATCHING);
    let deep = &broken_requests(&id)[0];
    let answer = response(&id, json!({"roots": []}));
    server.read_line(format!("[{deep},{answer}]"));
    assert_error(&only(server.sent())[0], &id, -32600, "nesting");
    assert_eq!(server.request().1["method"], "tools/call");
}

fn other_spellings(id: &Value) -> [String; 5] {
    [
        format!("+{id}"),
        format!("00{id}"),
        format!(" {id}"),
        format!("{id}.0"),
        format!("{id}e0"),
    ]
}

#[test]
fn an_id_is_its_number_or_its_digits_and_nothing_else() {
    let (mut server, id) = with_question(LATEST_LEGACY);
    for other in other_spellings(&id) {
        server.read(response(&other, json!({"roots": []})));
        server.read(failure(&other, 1));
        assert!(server.events().is_empty() && server.sent().is_empty());
    }
    server.read(response(id.to_string(), json!({"roots": []})));
    server.request();

    for version in ERAS {
        let mut client = Client::open(version, Limits::new());
        let (call, id) = client.call("a");
        for other in other_spellings(&id) {
            client.read(response(&other, text("wrong")));
            client.read(failure(&other, 1));
            client.read(response(&other, json!(7)));
        }
        let is_ignored = |event| matches!(event, ClientEvent::Ignored { .. });
        assert!(client.events().into_iter().all(is_ignored));
        client.read(response(id.to_string(), text("right")));
        assert_eq!(client.result().0, call);
    }
}
