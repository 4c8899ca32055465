//! The `server` example, with clients of both eras and with bad input.

use serde_json::{Value, json};

use crate::support::*;

fn serve(messages: &[Value]) -> Vec<Value> {
    let input: String = messages.iter().map(|line| format!("{line}\n")).collect();
    run(SERVER, &[], input).messages()
}

#[test]
fn server_serves_a_modern_client() {
    let replies = serve(&[
        modern("a", "server/discover", json!({})),
        modern("b", "tools/list", json!({})),
        modern("c", "tools/call", add(i32::MAX, 1)),
        modern("d", "tools/call", add("two", 1)),
    ]);
    assert_eq!(
        replies[0]["result"]["supportedVersions"],
        json!(mcp_wire_tests::modern_versions())
    );
    let tool = &replies[1]["result"]["tools"][0];
    assert_eq!(tool["description"], "Adds two integers.");
    assert_eq!(tool["inputSchema"]["required"], json!(["a", "b"]));
    assert_eq!(tool["outputSchema"]["required"], json!(["sum"]));
    let sum = json!({
        "resultType": "complete",
        "content": text(r#"{"sum":2147483648}"#),
        "structuredContent": {"sum": 2_147_483_648_i64},
    });
    assert_eq!(replies[2], response("c", sum));
    assert_eq!(replies[3]["result"]["isError"], true);
    let complaint = replies[3]["result"]["content"][0]["text"].as_str().unwrap();
    assert!(complaint.contains("/params/arguments/a"), "{complaint}");
}

#[test]
fn server_plays_an_input_required_round() {
    let answered = |answer| json!({"name": "greet", "inputResponses": {"who": answer}});
    let mut incapable = modern("d", "tools/call", json!({"name": "greet"}));
    incapable["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    let replies = serve(&[
        modern("a", "tools/call", json!({"name": "greet"})),
        modern("b", "tools/call", answered(ada())),
        modern("c", "tools/call", answered(json!({"action": "decline"}))),
        incapable,
    ]);
    assert_eq!(replies[0]["result"]["resultType"], "input_required");
    let question = &replies[0]["result"]["inputRequests"]["who"];
    assert_eq!(question["method"], "elicitation/create");
    assert_eq!(question["params"]["requestedSchema"], name_form());
    assert_eq!(replies[1]["result"]["content"], text("Hello, Ada!"));
    assert_eq!(replies[2]["result"]["content"], text("Hello, stranger!"));
    assert_eq!(replies[3]["error"]["code"], -32021);
    let missing = json!({"requiredCapabilities": {"elicitation": {}}});
    assert_eq!(replies[3]["error"]["data"], missing);
}

#[test]
fn server_speaks_each_legacy_revision() {
    for (asked, agreed, has_structure) in [
        ("2024-11-05", "2024-11-05", false),
        ("2025-03-26", "2025-03-26", false),
        ("2025-06-18", "2025-06-18", true),
        ("2025-11-25", "2025-11-25", true),
        ("2031-01-01", "2025-11-25", true),
    ] {
        let replies = serve(&[
            initialize(asked, json!({})),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            request("a", "ping", json!({})),
            request("b", "tools/list", json!({})),
            request("c", "tools/call", add(2, 3)),
            request("d", "tools/call", json!({"name": "greet"})),
            request("e", "logging/setLevel", json!({"level": "info"})),
        ]);
        let welcome = json!({
            "protocolVersion": agreed,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "example-server", "version": "1.0.0"},
        });
        assert_eq!(replies[0], response("hello", welcome));
        assert_eq!(replies[1], response("a", json!({})));
        let tool = &replies[2]["result"]["tools"][0];
        assert_eq!(tool["name"], "add");
        assert_eq!(tool.get("outputSchema").is_some(), has_structure, "{asked}");
        let mut sum = json!({"content": text(r#"{"sum":5}"#)});
        if has_structure {
            sum["structuredContent"] = json!({"sum": 5});
        }
        assert_eq!(replies[3], response("c", sum));
        assert_eq!(replies[4]["result"]["isError"], true, "{asked}");
        assert_eq!(replies[5]["error"]["code"], -32601, "{asked}");
    }
}

#[test]
fn server_turns_a_round_into_a_request_for_a_legacy_client() {
    let greet = |id| request(id, "tools/call", json!({"name": "greet"}));
    for version in ["2025-06-18", "2025-11-25"] {
        let replies = serve(&[
            initialize(version, json!({"elicitation": {}})),
            greet("a"),
            greet("b"),
            greet("c"),
            failure(2, -1),
            response(99, ada()),
            response(1, ada()),
            response(3, json!({"no": "answer"})),
        ]);
        let [_, question, _, _, refused, greeted, garbled] = replies.as_slice() else {
            panic!("{replies:?}");
        };
        assert_eq!(question["id"], 1);
        assert_eq!(question["method"], "elicitation/create");
        assert_eq!(question["params"]["requestedSchema"], name_form());
        assert_eq!(
            question["params"].get("mode").is_some(),
            version == "2025-11-25"
        );
        assert_eq!(*refused, failure("b", -1));
        assert_eq!(
            *greeted,
            response("a", json!({"content": text("Hello, Ada!")}))
        );
        assert_eq!(garbled["id"], "c");
        assert_eq!(garbled["error"]["code"], -32603);
    }
}

#[test]
fn server_answers_bad_requests() {
    let mut future = modern("a", "tools/call", json!({"shape": "unheard of"}));
    future["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2031-01-01");
    let cases = [
        (future, -32022),
        (modern("a", "tools/shine", json!({})), -32601),
        (modern("a", "ping", json!({})), -32601),
        (modern("a", "tools/call", json!({"name": 7})), -32602),
        (
            modern("a", "tools/call", json!({"name": "subtract"})),
            -32602,
        ),
        (request("a", "tools/list", json!({})), -32602),
        (request("a", "initialize", json!({})), -32602),
        (
            json!({"jsonrpc": "1.0", "id": "a", "method": "ping"}),
            -32600,
        ),
    ];
    for (bad, code) in &cases {
        let replies = serve(std::slice::from_ref(bad));
        assert_eq!(replies[0]["id"], "a", "{bad}");
        assert_eq!(replies[0]["error"]["code"], *code, "{bad}");
    }
    let versions =
        json!({"requested": "2031-01-01", "supported": mcp_wire_tests::modern_versions()});
    assert_eq!(serve(&[cases[0].0.clone()])[0]["error"]["data"], versions);
}

#[test]
fn server_refuses_a_modern_meta_without_its_version_also_after_initialize() {
    let mut call = request("a", "tools/call", add(2, 3));
    call["params"]["_meta"] = json!({"io.modelcontextprotocol/clientCapabilities": {}});
    let replies = serve(&[initialize("2025-11-25", json!({})), call]);
    assert_eq!(
        (&replies[1]["id"], &replies[1]["error"]["code"]),
        (&json!("a"), &json!(-32602))
    );
}

#[test]
fn server_outlives_lines_that_are_no_requests() {
    let lines: [&[u8]; 8] = [
        b"\xff\xfe",
        b"{\"jsonrpc\":",
        b"7",
        b"",
        b" \r",
        br#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":7}"#,
        br#"{"jsonrpc":"2.0","id":1,"result":7}"#,
        br#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#,
    ];
    let replies = run(SERVER, &[], lines.join(&b'\n')).messages();
    let (last, errors) = replies.split_last().unwrap();
    let codes: Vec<_> = errors.iter().map(|reply| &reply["error"]["code"]).collect();
    assert_eq!(codes, [-32700, -32700, -32600]);
    assert_eq!(*last, response("last", json!({})));
}
