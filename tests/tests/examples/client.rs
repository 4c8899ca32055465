//! The `client` example: its calls, and when it falls back to a legacy revision.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn client_lists_calls_and_follows_a_round() {
    let listing = "version: 2026-07-28\ntool: add\ntool: greet\n";
    for (tool, arguments, typed, printed) in [
        ("add", r#"{"a":2,"b":3}"#, "", r#"structured: {"sum":5}"#),
        ("greet", "{}", r#"{"name":"Ada"}"#, "text: Hello, Ada!"),
        ("greet", "{}", "\n", "text: Hello, stranger!"),
    ] {
        let run = run(CLIENT, &[tool, arguments, SERVER], typed);
        assert!(run.succeeded, "{}", run.stderr);
        assert_eq!(run.stdout, format!("{listing}{printed}\n"));
    }
    let run = run(CLIENT, &["add", "{}", SERVER], "");
    assert!(!run.succeeded);
    assert!(run.stderr.contains("/params/arguments/a"), "{}", run.stderr);
}

/// Calls `greet` on a server that reads a line for each `null` in `script` and writes the rest.
fn call_scripted(script: &[Value], typed: &str) -> Run {
    let step = |step: &Value| match step {
        Value::Null => READ.to_owned(),
        message => message.to_string(),
    };
    let steps: Vec<_> = script.iter().map(step).collect();
    let mut arguments = vec!["greet", "{}", SCRIPTED];
    arguments.extend(steps.iter().map(String::as_str));
    run(CLIENT, &arguments, typed)
}

#[test]
fn client_falls_back_on_any_legacy_error_and_answers_the_server() {
    let tools = |name| json!([{"name": name, "inputSchema": {"type": "object"}}]);
    let form = json!({"message": "Who?", "requestedSchema": name_form()});
    for code in [-32601, -32602, -32000] {
        let exchanges = [
            [Value::Null, failure(1, code)],
            [Value::Null, legacy_welcome()],
            [Value::Null, json!("a banner")],
            [
                Value::Null,
                response(3, json!({"tools": tools("first"), "nextCursor": "more"})),
            ],
            [Value::Null, response(4, json!({"tools": tools("greet")}))],
            [Value::Null, request("p", "ping", json!({}))],
            [
                Value::Null,
                request("q", "elicitation/create", form.clone()),
            ],
            [Value::Null, response(5, json!({"content": text("Hi")}))],
        ];
        let run = call_scripted(&exchanges.concat(), r#"{"name":"Ada"}"#);
        let printed = "version: 2025-06-18\ntool: first\ntool: greet\ntext: Hi\n";
        assert_eq!(run.stdout, printed, "{}", run.stderr);
        let sent: Vec<_> = run.upstream().into_iter().map(parse).collect();
        assert_eq!(sent[0]["method"], "server/discover");
        assert_eq!(sent[1]["params"]["protocolVersion"], "2025-11-25");
        assert_eq!(sent[2]["method"], "notifications/initialized");
        assert_eq!(sent[4]["params"]["cursor"], "more");
        assert!(
            !sent[5].to_string().contains("io.modelcontextprotocol"),
            "{}",
            sent[5]
        );
        assert_eq!(sent[6..], [response("p", json!({})), response("q", ada())]);
    }
}

#[test]
fn client_falls_back_on_silence_and_skips_the_late_answer() {
    let exchanges = [
        [Value::Null, Value::Null],
        [failure(1, -32601), legacy_welcome()],
        [Value::Null, Value::Null],
        [response(3, json!({"tools": []})), Value::Null],
    ];
    let mut script = exchanges.concat();
    script.push(response(4, json!({"content": text("Hi")})));
    let run = call_scripted(&script, "");
    assert_eq!(
        run.stdout, "version: 2025-06-18\ntext: Hi\n",
        "{}",
        run.stderr
    );
}

#[test]
fn client_does_not_fall_back_from_a_modern_server() {
    let run = call_scripted(&[Value::Null, failure(1, -32022), Value::Null], "");
    assert!(!run.succeeded);
    assert!(run.stderr.contains("-32022"), "{}", run.stderr);
    assert_eq!(run.upstream().len(), 1, "{}", run.stderr);
}
