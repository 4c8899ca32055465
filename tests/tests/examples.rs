//! Runs the crate's examples as programs, and checks what they put on the wire.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const SERVER: &str = env!("CARGO_BIN_EXE_example-server");
const CLIENT: &str = env!("CARGO_BIN_EXE_example-client");
const GATEWAY: &str = env!("CARGO_BIN_EXE_example-gateway");
const HELLO: &str = env!("CARGO_BIN_EXE_example-hello");
const BRIDGE: &str = env!("CARGO_BIN_EXE_example-bridge");
const SCRIPTED: &str = env!("CARGO_BIN_EXE_scripted-server");

const REVISIONS: [&str; 5] = [
    "2024-11-05",
    "2025-03-26",
    "2025-06-18",
    "2025-11-25",
    "2026-07-28",
];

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

fn start(program: &str, arguments: &[&str]) -> Child {
    Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn run(program: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    finish(start(program, arguments), input)
}

/// Like [`run`], and waits for the response to `hello` before it sends the rest.
fn converse(program: &str, arguments: &[&str], hello: &Value, input: &str) -> Run {
    let mut child = start(program, arguments);
    writeln!(child.stdin.as_ref().unwrap(), "{hello}").unwrap();
    let mut welcome = String::new();
    let mut stdout = BufReader::with_capacity(1, child.stdout.as_mut().unwrap());
    stdout.read_line(&mut welcome).unwrap();
    let mut run = finish(child, input);
    run.stdout.insert_str(0, &welcome);
    run
}

fn finish(mut child: Child, input: impl AsRef<[u8]>) -> Run {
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

#[test]
fn hello_greets_clients_of_all_five_revisions_in_fifty_lines() {
    let greet = json!({"name": "greet", "arguments": {"name": "Ada"}});
    for version in REVISIONS {
        let messages = match version {
            "2026-07-28" => [
                modern("hello", "server/discover", json!({})),
                modern("a", "tools/list", json!({})),
                modern("b", "tools/call", greet.clone()),
            ],
            _ => [
                initialize(version, json!({})),
                request("a", "tools/list", json!({})),
                request("b", "tools/call", greet.clone()),
            ],
        };
        let replies = run(
            HELLO,
            &[],
            messages.map(|line| format!("{line}\n")).concat(),
        )
        .messages();
        assert!(
            replies[0]["result"].to_string().contains(version),
            "{}",
            replies[0]
        );
        assert_eq!(
            replies[1]["result"]["tools"][0]["inputSchema"]["required"],
            json!(["name"])
        );
        assert_eq!(replies[2]["result"]["content"], text("Hello, Ada!"));
    }
    assert!(
        include_str!("../../generated/examples/hello.rs")
            .lines()
            .count()
            <= 50
    );
}

#[test]
fn bridge_lets_a_modern_client_use_a_server_of_any_revision() {
    for version in REVISIONS {
        let run = run(
            CLIENT,
            &["greet", "{}", BRIDGE, SERVER, version],
            r#"{"name":"Ada"}"#,
        );
        assert!(
            run.stdout.starts_with("version: 2026-07-28\ntool: add\n"),
            "{}",
            run.stderr
        );
        match version >= "2025-06-18" {
            true => assert!(
                run.stdout.ends_with("text: Hello, Ada!\n"),
                "{}",
                run.stderr
            ),
            false => assert!(run.stderr.contains("elicitation"), "{}", run.stderr),
        }
    }
}

#[test]
fn bridge_lets_a_legacy_client_use_a_modern_only_server() {
    let input = format!(
        "{}\n{}\n",
        initialize("2024-11-05", json!({})),
        request("a", "tools/call", add(2, 3))
    );
    let refused = run(SERVER, &["2026-07-28"], &input).messages();
    assert_eq!(refused[0]["error"]["code"], -32022);
    let replies = run(BRIDGE, &[SERVER, "2026-07-28"], &input).messages();
    assert_eq!(replies[0]["result"]["protocolVersion"], "2024-11-05");
    assert_eq!(
        replies[1],
        response("a", json!({"content": text(r#"{"sum":5}"#)}))
    );
}

#[test]
fn bridge_fails_what_waits_when_its_server_ends() {
    let call = modern("a", "tools/call", add(2, 3));
    let run = run(BRIDGE, &[SCRIPTED, READ, "a banner"], format!("{call}\n"));
    let [reply] = &run.messages()[..] else {
        panic!("{}", run.stdout)
    };
    assert_eq!(
        (&reply["id"], &reply["error"]["code"]),
        (&json!("a"), &json!(-32603))
    );
    assert!(
        run.stderr.contains("the server said: a banner"),
        "{}",
        run.stderr
    );
}
