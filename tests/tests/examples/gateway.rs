//! The `gateway` example, which puts a prefix on each tool's name.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn gateway_stands_between_the_other_two() {
    let arguments = ["my.greet", "{}", GATEWAY, "my.", SERVER];
    let run = run(CLIENT, &arguments, r#"{"name":"Ada"}"#);
    let printed = "version: 2026-07-28\ntool: my.add\ntool: my.greet\ntext: Hello, Ada!\n";
    assert_eq!(run.stdout, printed, "{}", run.stderr);
}

/// The steps of a scripted server of this era, up to its first request of the client's.
fn opening(is_modern: bool) -> Vec<String> {
    let discovery = json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}});
    let (found, refused) = (response(1, discovery), failure(1, -32601));
    let steps: &[&dyn ToString] = match is_modern {
        true => &[&READ, &found],
        false => &[&READ, &refused, &READ, &legacy_welcome(), &READ],
    };
    steps.iter().map(|step| step.to_string()).collect()
}

/// Runs the gateway before a scripted server, for a client that opens as its era does.
fn through_gateway(is_modern: bool, script: &[&str], input: &str) -> Run {
    let hello = match is_modern {
        true => modern("hello", "server/discover", json!({})),
        false => initialize("2025-11-25", json!({})),
    };
    let mut arguments = vec!["my.", SCRIPTED];
    let opening = opening(is_modern);
    arguments.extend(
        opening
            .iter()
            .map(String::as_str)
            .chain(script.iter().copied()),
    );
    converse(GATEWAY, &arguments, &hello, input)
}

#[test]
fn gateway_changes_only_the_names_in_either_era() {
    // Spliced in as text, since `Value` would round these numbers and sort these keys.
    const EXACT: &str = r#"{"type":"object","z":1.50,"a":123456789012345678901234567890}"#;
    let line = |message: Value| message.to_string().replace(r#""EXACT""#, EXACT);
    let hints = json!({"resultType": "complete", "ttlMs": 5, "cacheScope": "public"});
    type Request = fn(&str, &str, Value) -> Value;
    let eras: [(bool, Request, Value, u32); 2] =
        [(false, request, json!({}), 3), (true, modern, hints, 2)];
    for (is_modern, request, result, first_id) in eras {
        let listing = |id: Value, name| {
            let mut result = result.clone();
            result["tools"] = json!([{"name": name, "inputSchema": "EXACT", "x-tool": [null]}]);
            result["x-result"] = json!(true);
            line(response(id, result))
        };
        let call = |name| {
            let params = json!({"name": name, "arguments": "EXACT", "x-params": 1});
            line(request("b", "tools/call", params))
        };
        let list = request("a", "tools/list", json!({}));
        // It has a member `tools`, and is no listing.
        let data = json!({"content": [], "tools": [{"name": "data"}]});
        let script = [
            READ,
            READ,
            &listing(first_id.into(), "add"),
            &line(response(first_id + 1, data.clone())),
        ];
        let run = through_gateway(is_modern, &script, &format!("{list}\n{}\n", call("my.add")));

        let (sent, received) = (run.upstream().pop().unwrap(), run.messages());
        let mut expected = parse(&call("add"))["params"].take();
        expected["_meta"] = expected.get("_meta").cloned().unwrap_or(json!({}));
        assert_eq!(parse(sent)["params"], expected);
        assert_eq!(received[1], parse(&listing("a".into(), "my.add")));
        assert_eq!(received[2]["result"]["tools"], data["tools"]);
        assert!(sent.contains(EXACT), "{sent}");
        assert!(run.stdout.contains(EXACT), "{}", run.stdout);
    }
}

#[test]
fn gateway_forwards_no_line_break_and_no_call_without_an_id() {
    type Request = fn(&str, &str, Value) -> Value;
    let eras: [(bool, Request, u32); 2] = [(false, request, 3), (true, modern, 2)];
    for (is_modern, request, first_id) in eras {
        let hidden = request("hidden", "tools/call", add(2, 3));
        let mut no_id = hidden.clone();
        no_id.as_object_mut().unwrap().remove("id");
        // A server that splits its input at CR would find the hidden call on a line of its own.
        let wrap = |mut message: Value| {
            (message["x"], message["params"]["x"]) = (json!("HIDDEN"), json!("HIDDEN"));
            message
                .to_string()
                .replace(r#""HIDDEN""#, &format!("\r{hidden}\r"))
        };
        let tick = json!({"jsonrpc": "2.0", "method": "com.example/tick", "params": {}});
        let input = [
            no_id.to_string(),
            wrap(request("a", "com.example/count", json!({}))),
            wrap(tick),
        ];
        let answer = response(first_id, json!({"x": "HIDDEN"}))
            .to_string()
            .replace(r#""HIDDEN""#, "\r1\r");
        let run = through_gateway(
            is_modern,
            &[READ, READ, &answer],
            &(input.join("\n") + "\n"),
        );

        assert!(
            !run.stderr.contains('\r') && !run.stdout.contains('\r'),
            "{}",
            run.stderr
        );
        let sent = run.upstream();
        let methods: Vec<_> = sent[sent.len() - 2..]
            .iter()
            .map(|it| parse(it)["method"].take())
            .collect();
        assert_eq!(methods, ["com.example/count", "com.example/tick"]);
        assert_eq!(run.messages().last().unwrap()["result"]["x"], 1);
    }
}

#[test]
fn gateway_refuses_a_name_without_the_prefix() {
    let call = modern("a", "tools/call", add(2, 3));
    let replies = run(GATEWAY, &["my.", SERVER], format!("{call}\n\n[{call}]\n")).messages();
    let codes: Vec<_> = replies
        .iter()
        .map(|reply| &reply["error"]["code"])
        .collect();
    assert_eq!(codes, [-32602, -32600]);
    assert_eq!(replies[0]["id"], "a");
}
