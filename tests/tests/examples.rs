//! Runs the crate's three examples as programs, and checks what they put on the wire.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const SERVER: &str = env!("CARGO_BIN_EXE_example-server");
const CLIENT: &str = env!("CARGO_BIN_EXE_example-client");
const GATEWAY: &str = env!("CARGO_BIN_EXE_example-gateway");
const SCRIPTED: &str = env!("CARGO_BIN_EXE_scripted-server");

/// The step that has the scripted server read a line.
const READ: &str = "<";

struct Run {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

impl Run {
    fn messages(&self) -> Vec<Value> {
        assert!(self.succeeded, "{}", self.stderr);
        self.stdout.lines().map(parse).collect()
    }

    /// The lines that the scripted server read.
    fn upstream(&self) -> Vec<&str> {
        let lines = self.stderr.lines();
        lines
            .filter_map(|line| Some(line.split_once("< ")?.1))
            .collect()
    }
}

fn parse(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

fn run(program: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_ref())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    Run {
        succeeded: output.status.success(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn serve(messages: &[Value]) -> Vec<Value> {
    let input: String = messages.iter().map(|line| format!("{line}\n")).collect();
    run(SERVER, &[], input).messages()
}

fn request(id: &str, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn modern(id: &str, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    });
    request(id, method, params)
}

fn initialize(version: &str, capabilities: Value) -> Value {
    let client = json!({"name": "test", "version": "1"});
    let params =
        json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": client});
    request("hello", "initialize", params)
}

fn response(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

fn failure(id: impl Into<Value>, code: i64) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "error": {"code": code, "message": "No"}})
}

fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn name_form() -> Value {
    json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]})
}

fn ada() -> Value {
    json!({"action": "accept", "content": {"name": "Ada"}})
}

fn add(a: impl Into<Value>, b: i32) -> Value {
    json!({"name": "add", "arguments": {"a": a.into(), "b": b}})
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
        json!(["2026-07-28"])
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
    let versions = json!({"requested": "2031-01-01", "supported": ["2026-07-28"]});
    assert_eq!(serve(&[cases[0].0.clone()])[0]["error"]["data"], versions);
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

fn legacy_welcome() -> Value {
    let server = json!({"name": "old", "version": "1"});
    let welcome = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server});
    response(2, welcome)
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

#[test]
fn gateway_stands_between_the_other_two() {
    let arguments = ["my.greet", "{}", GATEWAY, "my.", SERVER];
    let run = run(CLIENT, &arguments, r#"{"name":"Ada"}"#);
    let printed = "version: 2026-07-28\ntool: my.add\ntool: my.greet\ntext: Hello, Ada!\n";
    assert_eq!(run.stdout, printed, "{}", run.stderr);
}

#[test]
fn gateway_changes_only_the_names_in_either_era() {
    // Spliced in as text, since `Value` would round these numbers and sort these keys.
    const EXACT: &str = r#"{"z":1.50,"a":123456789012345678901234567890}"#;
    let line = |message: Value| message.to_string().replace(r#""EXACT""#, EXACT);
    let hints = json!({"resultType": "complete", "ttlMs": 5, "cacheScope": "public"});
    type Request = fn(&str, &str, Value) -> Value;
    let eras: [(Request, Value); 2] = [(request, json!({})), (modern, hints)];
    for (request, result) in eras {
        let listing = |name| {
            let mut result = result.clone();
            result["tools"] = json!([{"name": name, "inputSchema": "EXACT", "x-tool": [null]}]);
            result["x-result"] = json!(true);
            line(response("a", result))
        };
        let call = |name| {
            let params = json!({"name": name, "arguments": "EXACT", "x-params": 1});
            let mut call = request("b", "tools/call", params);
            call["x-envelope"] = json!("kept");
            line(call)
        };
        let list = line(request("a", "tools/list", json!({})));
        // It shares the listing's id, and is not its answer.
        let ping = r#"{ "method": "ping", "id": "a", "jsonrpc": "2.0" }"#;
        let result = r#"{"result": {"tools": [{"name": "data"}]}, "id": "b", "jsonrpc": "2.0"}"#;
        let arguments = ["my.", SCRIPTED, READ, ping, &listing("add"), READ, result];
        let run = run(GATEWAY, &arguments, format!("{list}\n{}\n", call("my.add")));

        let (sent, received) = (run.upstream(), run.stdout.lines().collect::<Vec<_>>());
        assert_eq!(sent[0], list);
        assert_eq!(parse(sent[1]), parse(&call("add")));
        assert_eq!([received[0], received[2]], [ping, result]);
        assert_eq!(parse(received[1]), parse(&listing("my.add")));
        assert!(sent[1].contains(EXACT), "{}", sent[1]);
        assert!(received[1].contains(EXACT), "{}", received[1]);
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
