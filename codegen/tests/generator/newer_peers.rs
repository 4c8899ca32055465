//! The examples, unchanged, with peers that speak only the second made-up revision.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::compiled::program;
use crate::made_up::{SECOND, second_schema};

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";

/// Of `{definition: value}`. Its objects are closed, or a member under its old name would pass.
static VALIDATOR: LazyLock<Validator> = LazyLock::new(|| {
    let mut schema = second_schema();
    for (name, mut definition) in schema["$defs"].as_object().unwrap().clone() {
        if definition.get("properties").is_some()
            && definition.get("additionalProperties").is_none()
        {
            definition["additionalProperties"] = false.into();
        }
        schema["properties"][&name] = json!({ "$ref": format!("#/$defs/{name}") });
        schema["$defs"][&name] = definition;
    }
    schema["additionalProperties"] = false.into();
    jsonschema::validator_for(&schema).unwrap()
});

/// Judges one connection's lines by the made-up schema.
#[derive(Default)]
struct Judge {
    methods: HashMap<String, String>,
}

impl Judge {
    #[track_caller]
    fn check(&mut self, sender: &str, message: &Value) {
        let id = message["id"].to_string();
        let definition = match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(_)) => {
                assert_eq!(message["params"]["_meta"][VERSION], SECOND, "{message}");
                self.methods.insert(id, method.to_owned());
                format!("{sender}Request")
            }
            (Some(_), None) => format!("{sender}Notification"),
            _ if message.get("error").is_some() => "JSONRPCErrorResponse".to_owned(),
            _ => match &*self.methods[&id] {
                "server/discover" => "DiscoverResultResponse".to_owned(),
                "tools/index" => "ListToolsResultResponse".to_owned(),
                "tools/call" => "CallToolResultResponse".to_owned(),
                other => panic!("{other} has no result here: {message}"),
            },
        };
        let is_valid = VALIDATOR.is_valid(&json!({ &definition: message }));
        assert!(is_valid, "this is no {definition}: {message}");
    }
}

#[test]
#[should_panic(expected = "this is no CallToolResultResponse")]
fn the_judge_refuses_an_old_name() {
    let mut judge = Judge::default();
    judge.check(
        "Client",
        &request(1, "tools/call", json!({ "tool": "greet" })),
    );
    let result = json!({ "resultType": "complete", "blocks": [], "isError": true });
    judge.check(
        "Server",
        &json!({ "jsonrpc": "2.0", "id": 1, "result": result }),
    );
}

fn request(id: u32, method: &str, mut params: Value) -> Value {
    let capabilities = json!({ "asking": { "form": {} } });
    params["_meta"] =
        json!({ VERSION: SECOND, "io.modelcontextprotocol/clientCapabilities": capabilities });
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

/// A client of the made-up revision.
struct Client {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    judge: Judge,
}

impl Client {
    fn of(name: &str, arguments: &[PathBuf]) -> Self {
        let mut command = Command::new(program(name));
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let judge = Judge::default();
        Self {
            server,
            lines,
            judge,
        }
    }

    #[track_caller]
    fn send(&mut self, message: &Value) {
        self.judge.check("Client", message);
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    #[track_caller]
    fn next(&mut self) -> Value {
        let message = self.lines.next().unwrap().unwrap().parse().unwrap();
        self.judge.check("Server", &message);
        message
    }

    #[track_caller]
    fn ask(&mut self, id: u32, method: &str, params: Value) -> Value {
        self.send(&request(id, method, params));
        self.next()
    }

    fn finish(mut self) {
        drop(self.server.stdin.take());
        assert!(self.lines.next().is_none());
        assert!(self.server.wait().unwrap().success());
    }
}

fn log_file(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// What the newer server was sent. It must have been asked in 2026-07-28 first, and only then.
fn judged(log: &PathBuf) -> Vec<Value> {
    let text = fs::read_to_string(log).unwrap();
    let mut lines = text
        .lines()
        .map(|line| serde_json::from_str::<(String, Value)>(line).unwrap());
    assert_eq!(
        lines.next().unwrap().1["params"]["_meta"][VERSION],
        "2026-07-28"
    );
    let mut judge = Judge::default();
    let lines = lines.inspect(|(sender, message)| judge.check(sender, message));
    lines
        .filter(|(sender, _)| sender == "Client")
        .map(|(_, message)| message)
        .collect()
}

#[test]
fn hello_serves_a_newer_client() {
    let mut client = Client::of("hello", &[]);
    let discovery = client.ask(1, "server/discover", json!({}));
    let versions = json!(["2026-07-28", "2027-01-01", SECOND]);
    assert_eq!(discovery["result"]["supportedVersions"], versions);
    assert_eq!(discovery["result"]["offers"], json!({ "tools": {} }));

    let list = client.ask(2, "tools/index", json!({}));
    let display = json!({ "summary": "Greets someone by name." });
    assert_eq!(list["result"]["tools"][0]["display"], display);

    let call = |arguments| json!({ "tool": "greet", "input": { "arguments": arguments } });
    let greeting = client.ask(3, "tools/call", call(json!({ "name": "Ada" })));
    assert_eq!(greeting["result"]["blocks"][0]["text"], "Hello, Ada!");
    let mistake = client.ask(4, "tools/call", call(json!({})));
    assert_eq!(mistake["result"]["failed"], true);
    client.finish();
}

#[test]
fn the_example_server_asks_a_newer_client_for_a_form() {
    let mut client = Client::of("server", &[]);
    let asking = client.ask(1, "tools/call", json!({ "tool": "greet" }));
    let question = &asking["result"]["inputRequests"]["who"];
    assert_eq!(question["params"]["prompt"], "What is your name?");
    let answers = json!({ "who": { "action": "agree", "content": { "name": "Ada" } } });
    let greeting = client.ask(
        2,
        "tools/call",
        json!({ "tool": "greet", "inputResponses": answers }),
    );
    assert_eq!(greeting["result"]["blocks"][0]["text"], "Hello, Ada!");
    client.finish();
}

#[test]
fn the_example_client_fills_in_a_newer_servers_form() {
    let log = log_file("client.jsonl");
    let mut command = Command::new(program("client"));
    command
        .args(["greet", r#"{"word":"Ahoy"}"#])
        .arg(program("newer-server"))
        .arg(&log);
    let mut client = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    writeln!(client.stdin.take().unwrap(), r#"{{"name":"Ada"}}"#).unwrap();
    let output = client.wait_with_output().unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "version: 2027-06-01\ntool: greet\ntool: wave\ntext: Ahoy, Ada!\n"
    );
    assert_eq!(judged(&log).len(), 5);
}

/// In between, both sessions have it in 2026-07-28's types.
#[test]
fn a_subscription_passes_both_sessions() {
    let log = log_file("bridge.jsonl");
    let mut client = Client::of("bridge", &[program("newer-server"), log.clone()]);
    let filter = json!({ "tools": true, "resourceSubscriptions": ["file:///a"] });
    let agreed = client.ask(
        7,
        "subscriptions/listen",
        json!({ "notifications": filter }),
    );
    assert_eq!(agreed["params"]["notifications"], filter);
    let tag = json!({ "io.modelcontextprotocol/subscriptionId": 7 });
    let (change, update) = (client.next(), client.next());
    assert_eq!(change["method"], "notifications/tools/changed");
    assert_eq!(change["params"], json!({ "_meta": tag }));
    assert_eq!(
        update["params"],
        json!({ "_meta": tag, "resource": { "uri": "file:///a" } })
    );
    client.send(
        &json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "call": 7 } }),
    );
    client.finish();

    let [_, listen, cancelled] = &judged(&log)[..] else {
        panic!("{:?}", judged(&log))
    };
    assert_eq!(listen["params"]["notifications"], filter);
    assert_eq!(cancelled["params"]["call"], listen["id"]);
}
