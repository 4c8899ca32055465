//! Runs a program to its end, and writes the messages that the tests send and expect.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

pub const SERVER: &str = env!("CARGO_BIN_EXE_example-server");
pub const CLIENT: &str = env!("CARGO_BIN_EXE_example-client");
pub const GATEWAY: &str = env!("CARGO_BIN_EXE_example-gateway");
pub const HELLO: &str = env!("CARGO_BIN_EXE_example-hello");
pub const BRIDGE: &str = env!("CARGO_BIN_EXE_example-bridge");
pub const SCRIPTED: &str = env!("CARGO_BIN_EXE_scripted-server");

pub const REVISIONS: [&str; 5] = [
    "2024-11-05",
    "2025-03-26",
    "2025-06-18",
    "2025-11-25",
    "2026-07-28",
];

/// The step that has the scripted server read a line.
pub const READ: &str = "<";

pub struct Run {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn messages(&self) -> Vec<Value> {
        assert!(self.succeeded, "{}", self.stderr);
        self.stdout.lines().map(parse).collect()
    }

    /// The lines that the scripted server read.
    pub fn upstream(&self) -> Vec<&str> {
        let lines = self.stderr.lines();
        lines
            .filter_map(|line| Some(line.split_once("< ")?.1))
            .collect()
    }
}

pub fn parse(line: &str) -> Value {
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

pub fn run(program: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    finish(start(program, arguments), input)
}

/// Like [`run`], and waits for the response to `hello` before it sends the rest.
pub fn converse(program: &str, arguments: &[&str], hello: &Value, input: &str) -> Run {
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

pub fn request(id: &str, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn modern(id: &str, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    });
    request(id, method, params)
}

pub fn initialize(version: &str, capabilities: Value) -> Value {
    let client = json!({"name": "test", "version": "1"});
    let params =
        json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": client});
    request("hello", "initialize", params)
}

pub fn response(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

pub fn failure(id: impl Into<Value>, code: i64) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "error": {"code": code, "message": "No"}})
}

pub fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

pub fn name_form() -> Value {
    json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]})
}

pub fn ada() -> Value {
    json!({"action": "accept", "content": {"name": "Ada"}})
}

pub fn add(a: impl Into<Value>, b: i32) -> Value {
    json!({"name": "add", "arguments": {"a": a.into(), "b": b}})
}

pub fn legacy_welcome() -> Value {
    let server = json!({"name": "old", "version": "1"});
    let welcome = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server});
    response(2, welcome)
}
