//! The heap limit holds wherever in a conversation a peer puts dense JSON.

use mcp_wire::bridge::*;
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

const LIMIT: usize = 100_000;
const LIMITS: Limits = Limits::new().with_decoder(Decoder::new().with_max_heap_bytes(LIMIT));

/// About the sizes of a dense value. The shorter gets further before it is refused.
const SIZES: [usize; 2] = [20_000, 70_000];

/// What a session may take beside the limit, as `docs/decoding.md` states it.
const COPIES: usize = 10;

/// Each way to make one list or object of `value` dense, with that one's path.
fn dense_forms(value: &Value, path: &str, bytes: usize) -> Vec<(String, String)> {
    let repeated = |item: &Value| {
        let item = item.to_string();
        format!("[{}]", vec![&*item; bytes / (item.len() + 1)].join(","))
    };
    let (own, children): (Vec<String>, Vec<(String, &Value)>) = match value {
        Value::Array(items) => {
            let cheap = [json!(""), json!({"type": ""}), json!({"name": ""})];
            let forms = items.iter().chain(&cheap).map(repeated).collect();
            (
                forms,
                (0..).map(|at: u32| at.to_string()).zip(items).collect(),
            )
        }
        Value::Object(members) => {
            let keys = (0..bytes / 9).map(|key| format!(r#""{key:x}":{{}}"#));
            let own = members
                .iter()
                .map(|(key, value)| format!("{key:?}:{value}"));
            let form = format!("{{{}}}", Vec::from_iter(own.chain(keys)).join(","));
            (
                vec![form],
                members
                    .iter()
                    .map(|(key, it)| (key.replace('/', "~1"), it))
                    .collect(),
            )
        }
        _ => return Vec::new(),
    };
    let below = children
        .iter()
        .flat_map(|(key, child)| dense_forms(child, &format!("{path}/{key}"), bytes));
    own.into_iter()
        .map(|form| (path.to_owned(), form))
        .chain(below)
        .collect()
}

/// Gives each dense form of `message`, compact and with a space, to a session from `prepare`.
fn sweep<S>(message: &Value, prepare: impl Fn() -> S, read: impl Fn(&mut S, &[u8])) {
    for (path, form) in SIZES.map(|bytes| dense_forms(message, "", bytes)).concat() {
        let mut holed = message.clone();
        *holed.pointer_mut(&path).unwrap() = json!("@");
        for form in [form.replacen(',', ", ", 1), form] {
            let (line, mut session) = (holed.to_string().replace(r#""@""#, &form), prepare());
            let peak = allocation_counter::measure(|| read(&mut session, line.as_bytes()));
            let most = LIMIT + COPIES * line.len();
            assert!(
                peak.bytes_max <= most as u64,
                "{peak:?} at {path} of {message}"
            );
        }
    }
}

fn full_capabilities() -> Value {
    json!({"experimental": {"a": {}}, "extensions": {"a.b/c": {}}, "elicitation": {}, "roots": {}, "sampling": {}})
}

fn identity() -> Value {
    json!({"name": "a", "version": "1", "icons": [{"src": "", "sizes": [""]}]})
}

fn to_server(server: &mut Server, line: &[u8]) {
    server.session.handle_input(line, server.now);
}

struct OwnRequest;

impl McpRequest for OwnRequest {
    const METHOD: &'static str = "a/b";
    type Result = JsonValue;
}

/// The user parses a result as its call's type.
fn to_client(client: &mut Client, line: &[u8]) {
    client.session.handle_input(line, client.now);
    while let Some(event) = client.session.poll_event() {
        if let ClientEvent::Response {
            outcome: Ok(reply), ..
        } = event
        {
            drop(reply.parse::<CallToolRequest>());
            drop(reply.parse::<ListToolsRequest>());
            drop(reply.parse::<OwnRequest>());
        }
    }
}

#[test]
fn a_clients_requests_stay_within_it() {
    let mut hello = initialize(LATEST_LEGACY, full_capabilities());
    hello["params"]["clientInfo"] = identity();
    sweep(
        &hello,
        || Server::new(server_capabilities(), LIMITS),
        to_server,
    );

    let meta = json!({CAPABILITIES: full_capabilities(), "io.modelcontextprotocol/clientInfo": identity()});
    let call = json!({"name": "a", "arguments": {}, "_meta": meta, "inputResponses": {"q": ada()}});
    let filter = json!({"notifications": {"resourceSubscriptions": [], "taskIds": []}});
    let legacy_call = json!({"name": "a", "arguments": {}, "_meta": {}, "task": {}});
    for (version, message) in [
        (MODERN, modern(1, "tools/call", call)),
        (MODERN, modern(1, "subscriptions/listen", filter)),
        (MODERN, modern(1, "a/b", json!({}))),
        (MODERN, notification("a/b", json!({"_meta": {}}))),
        (LATEST_LEGACY, request(1, "tools/call", legacy_call)),
        (LATEST_LEGACY, request(1, "a/b", json!({"_meta": {}}))),
        (LATEST_LEGACY, cancelled(1)),
    ] {
        sweep(&message, || Server::open(version, LIMITS), to_server);
    }
}

#[test]
fn a_legacy_clients_answers_stay_within_it() {
    let block = json!({"type": "text", "text": ""});
    let error = json!({"code": 1, "message": "", "data": {}});
    for (question, answer) in [
        (
            asking(&["q"], ""),
            response(1, json!({"action": "accept", "content": {"a": [""]}})),
        ),
        (
            asking(&["q"], ""),
            json!({"jsonrpc": "2.0", "id": 1, "error": error}),
        ),
        (
            asking_for("roots/list", json!({})),
            response(1, json!({"roots": [{"uri": ""}]})),
        ),
        (
            asking_for("sampling/createMessage", sampling("none")),
            response(1, json!({"role": "user", "model": "", "content": [block]})),
        ),
    ] {
        let asked = || {
            let mut server = Server::open(LATEST_LEGACY, LIMITS);
            let call = server.call(7);
            server.respond(call, question.clone());
            assert_eq!(only(server.sent())["id"], 1);
            server
        };
        sweep(&answer, asked, to_server);
    }
}

#[test]
fn a_servers_opening_stays_within_it() {
    let capabilities = json!({"experimental": {}, "extensions": {}, "tools": {}});
    let mut hello = welcome(LATEST_LEGACY, capabilities.clone());
    hello["serverInfo"] = identity();
    let mut refusal = failure(1, -32022);
    refusal["error"]["data"] = json!({"supported": [], "requested": ""});
    let probing = || {
        let mut client = Client::new(LIMITS);
        client.ask("server/discover", json!({}));
        client
    };
    sweep(&response(1, discovery(capabilities)), probing, to_client);
    sweep(&refusal, probing, to_client);
    let initializing = || {
        let mut client = probing();
        client.read(failure(1, -32601));
        client
    };
    sweep(&response(2, hello), initializing, to_client);
}

#[test]
fn a_servers_messages_stay_within_it() {
    let block = json!({"type": "text", "text": "", "annotations": {"audience": []}});
    let tool =
        json!({"name": "", "inputSchema": {"type": "object", "properties": {}, "required": []}});
    let visit = json!({"mode": "url", "elicitationId": "", "message": "", "url": ""});
    for version in ERAS {
        let calling = || {
            let mut client = Client::open(version, LIMITS);
            let id = client.call("a").1;
            (client, id)
        };
        let listing = || {
            let mut client = Client::open(version, LIMITS);
            let request = json!({"method": "tools/list", "params": with_meta(json!({}))});
            client
                .session
                .list(typed::<ListToolsRequest>(request), client.now);
            client
        };
        let asking_own = || {
            let mut client = Client::open(version, LIMITS);
            client.ask(OwnRequest::METHOD, json!({}));
            client
        };
        let id = calling().1;
        sweep(&response(&id, json!({})), asking_own, to_client);
        let mut visits = failure(&id, -32042);
        visits["error"]["data"] = json!({"elicitations": [visit]});
        for message in [
            response(
                &id,
                json!({"content": [block], "structuredContent": {}, "_meta": {}}),
            ),
            response(&id, asking(&["q"], "")),
            visits,
            request(9, "sampling/createMessage", sampling("none")),
            elicit(9),
            log("info"),
            notification("a/b", json!({"_meta": {}})),
        ] {
            sweep(&message, || calling().0, to_client);
        }
        sweep(&response(&id, json!({"tools": [tool]})), listing, to_client);
    }
}

#[test]
fn the_refusal_names_the_limit_and_the_session_goes_on() {
    let roots = json!({"q": {"roots": vec![json!({"uri": ""}); 5000]}});
    let mut server = Server::open(MODERN, LIMITS);
    server.ask(
        1,
        "tools/call",
        json!({"name": "a", "inputResponses": roots}),
    );
    assert_error(
        &only(server.sent()),
        1,
        -32600,
        "heap limit of 100000 bytes",
    );
    server.call(2);

    for version in ERAS {
        let mut client = Client::open(version, LIMITS);
        let id = client.call("a").1;
        client.read(response(
            id,
            json!({"content": vec![json!({"type": ""}); 5000]}),
        ));
        let error = match client.outcome().1 {
            Ok(reply) => reply.parse::<CallToolRequest>().unwrap_err(),
            Err(CallError::Unreadable(error)) => error,
            Err(other) => panic!("{other:?}"),
        };
        assert!(error.message.contains("heap limit of 100000"), "{error}");
        client.call("b");
    }
}

#[test]
fn the_requests_of_a_batch_share_it() {
    let params: Value = (0..100).map(|key| (key.to_string(), json!(0))).collect();
    let batch =
        |count| Value::from_iter((0..count).map(|id| request(id, "tools/list", params.clone())));
    let mut server = Server::open(BATCHING, LIMITS);
    server.read(batch(2));
    assert_eq!(server.events().len(), 2);

    let mut server = Server::open(BATCHING, LIMITS);
    server.read(batch(50));
    assert!(server.events().is_empty());
    assert_error(
        &only(server.sent())[49],
        49,
        -32600,
        "heap limit of 100000 bytes",
    );

    let long = request(1, "tools/call", json!({"name": "a".repeat(200_000)}));
    let limits = LIMITS.with_decoder(Decoder::new().with_max_heap_bytes(1 << 20));
    let mut server = Server::open(BATCHING, limits);
    server.read(json!([long, request(2, "a/b", json!({"a": 1, "b": 2}))]));
    assert_eq!(server.events().len(), 2);
}
