//! A client of each revision uses a server of each revision through both sides of the bridge.

use std::iter::from_fn;
use std::time::Instant;

use serde_json::{Value, json};

use crate::judge::{Judge, Sender};
use crate::relay::{Rewrite, Sessions};
use crate::support::*;

const ELICITING: &str = "2025-06-18";
const URI: &str = "file:///notes";

struct Unchanged;

impl Rewrite for Unchanged {}

/// The test plays both peers, and the schemas judge every line of either connection.
struct Link {
    client: &'static str,
    server: &'static str,
    sessions: Sessions,
    front: Judge,
    back: Judge,
    at_client: Vec<Value>,
    at_server: Vec<Value>,
    /// A modern server's subscription for a legacy client's list changes.
    lists: Value,
}

impl Link {
    fn client_sends(&mut self, message: Value) {
        self.front.check(Sender::Client, &message);
        self.sessions
            .front
            .handle_input(message.to_string().as_bytes(), Instant::now());
        self.advance();
    }

    fn server_sends(&mut self, message: Value) {
        self.back.check(Sender::Server, &message);
        self.sessions
            .handle_server_input(message.to_string().as_bytes(), Instant::now());
        self.advance();
    }

    fn advance(&mut self) {
        self.sessions.advance(&Unchanged, Instant::now());
        for message in from_fn(|| self.sessions.front.poll_transmit()) {
            self.front.check(Sender::Server, &parsed(&message.line));
            self.at_client.push(parsed(&message.line));
        }
        for message in from_fn(|| self.sessions.back.as_mut()?.poll_transmit()) {
            self.back.check(Sender::Client, &parsed(&message.line));
            self.at_server.push(parsed(&message.line));
        }
    }

    fn asks(&mut self, id: &str, method: &str, params: Value) {
        match self.client {
            MODERN => self.client_sends(modern(id, method, params)),
            _ => self.client_sends(request(id, method, params)),
        }
    }

    fn answers(&mut self, request: &Value, mut result: Value) {
        if self.server == MODERN && result.get("resultType").is_none() {
            result["resultType"] = json!("complete");
        }
        self.server_sends(response(&request["id"], result));
    }

    #[track_caller]
    fn server_gets(&mut self, method: &str) -> Value {
        assert!(
            !self.at_server.is_empty(),
            "no {method}; {:?}",
            self.at_client
        );
        let message = self.at_server.remove(0);
        assert_eq!(message["method"], method, "{message}");
        if message.get("id").is_some() && method != "server/discover" {
            let version = message["params"]["_meta"][VERSION].as_str();
            assert_eq!(
                version,
                Some(MODERN).filter(|_| self.server == MODERN),
                "{message}"
            );
        }
        message
    }

    #[track_caller]
    fn client_gets(&mut self) -> Value {
        only(std::mem::take(&mut self.at_client))
    }

    /// The result of the request `id`, without the member that only tells the era.
    #[track_caller]
    fn client_gets_result(&mut self, id: &str) -> Value {
        let mut reply = self.client_gets();
        assert_eq!(reply["id"], id, "{reply}");
        let result = reply["result"].as_object_mut();
        let kind = result.and_then(|result| result.remove("resultType"));
        assert_eq!(
            kind,
            Some(json!("complete")).filter(|_| self.client == MODERN),
            "{reply}"
        );
        reply["result"].take()
    }

    fn open(client: &'static str, server: &'static str) -> Self {
        let mut link = Self {
            client,
            server,
            sessions: Sessions::new(),
            front: Judge::new(client),
            back: Judge::new(server),
            at_client: Vec::new(),
            at_server: Vec::new(),
            lists: Value::Null,
        };
        match client {
            MODERN => link.asks("hello", "server/discover", json!({})),
            _ => link.client_sends(initialize(client, client_capabilities())),
        }
        link
    }
}

fn handshake(link: &mut Link) {
    let probe = link.server_gets("server/discover");
    let can_elicit = probe["params"]["_meta"][CAPABILITIES]
        .get("elicitation")
        .is_some();
    assert_eq!(can_elicit, link.client >= ELICITING, "{probe}");
    if link.server == MODERN {
        link.answers(&probe, discovery(server_capabilities()));
    } else {
        link.server_sends(failure(&probe["id"], -32601));
        let hello = link.server_gets("initialize");
        assert_eq!(hello["params"]["capabilities"]["sampling"], json!({}));
        link.answers(&hello, welcome(link.server, server_capabilities()));
        link.server_gets("notifications/initialized");
        link.server_sends(request("ping", "ping", json!({})));
        assert_eq!(link.at_server.remove(0), response("ping", json!({})));
    }
    let result = link.client_gets_result("hello");
    let mut declared = server_capabilities();
    if link.server < BATCHING && link.client >= BATCHING {
        declared["completions"] = json!({});
    }
    if link.client == MODERN {
        let mut expected = discovery(declared);
        expected["supportedVersions"] = mcp_wire_tests::modern_versions().into();
        expected.as_object_mut().unwrap().remove("resultType");
        return assert_eq!(result, expected);
    }
    assert_eq!(result, welcome(link.client, declared));
    link.client_sends(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    link.asks("ping", "ping", json!({}));
    assert_eq!(link.client_gets_result("ping"), json!({}));
    if link.server == MODERN {
        link.lists = acknowledge(link, json!({"toolsListChanged": true}));
    }
}

/// A modern server agrees to the subscription that it gets. Gives its id.
fn acknowledge(link: &mut Link, filter: Value) -> Value {
    let listen = link.server_gets("subscriptions/listen");
    assert_eq!(listen["params"]["notifications"], filter);
    let agreed = notification(
        "notifications/subscriptions/acknowledged",
        json!({"notifications": filter}),
    );
    link.server_sends(tagged(agreed, &listen["id"]));
    listen["id"].clone()
}

fn tagged(mut message: Value, subscription: &Value) -> Value {
    if !subscription.is_null() {
        message["params"]["_meta"][SUBSCRIPTION] = subscription.clone();
    }
    message
}

fn list_and_call(link: &mut Link) {
    let tools = json!([{"name": "add", "inputSchema": {"type": "object"}, "x-vendor": 1}]);
    link.asks("list", "tools/list", json!({"cursor": "2"}));
    let list = link.server_gets("tools/list");
    assert_eq!(list["params"]["cursor"], "2");
    match link.server {
        MODERN => link.answers(
            &list,
            json!({"tools": tools, "ttlMs": 5, "cacheScope": "public"}),
        ),
        _ => link.answers(&list, json!({"tools": tools})),
    }
    assert_eq!(link.client_gets_result("list")["tools"], tools);

    link.asks(
        "call",
        "tools/call",
        json!({"name": "add", "arguments": {"a": [1, null]}}),
    );
    let call = link.server_gets("tools/call");
    assert_eq!(call["params"]["arguments"], json!({"a": [1, null]}));
    link.answers(&call, text("sum"));
    assert_eq!(link.client_gets_result("call"), text("sum"));
}

/// One round of input in a call of `method`, with progress before and after it.
fn round(
    link: &mut Link,
    (method, mut params, result): (&str, Value, Value),
    question: Value,
    answer: Value,
) {
    params["_meta"] = json!({"progressToken": "first"});
    link.asks("call", method, params.clone());
    let mut call = link.server_gets(method);
    link.server_sends(progress(&call["params"]["_meta"]["progressToken"], 1));
    assert_eq!(link.client_gets(), progress("first", 1));

    let asked = question["method"].as_str().unwrap();
    if link.server == MODERN {
        let required = json!({"resultType": "input_required", "inputRequests": {"q": question}, "requestState": "s"});
        link.answers(&call, required);
    } else {
        link.server_sends(request("q", asked, question["params"].clone()));
    }

    let shown = link.client_gets();
    let (id, token) = if link.client == MODERN {
        let (key, shown_question) = only(
            shown["result"]["inputRequests"]
                .as_object()
                .unwrap()
                .iter()
                .collect(),
        );
        assert_eq!(shown_question["method"], asked);
        params["inputResponses"] = json!({key: answer});
        params["requestState"] = shown["result"]["requestState"].clone();
        params["_meta"] = json!({"progressToken": "second"});
        link.asks("retry", method, params);
        ("retry", "second")
    } else {
        assert_eq!(shown["method"], asked);
        link.client_sends(response(&shown["id"], answer.clone()));
        ("call", "first")
    };

    if link.server == MODERN {
        let retry = link.server_gets(method);
        assert_ne!(retry["id"], call["id"]);
        assert_eq!(retry["params"]["inputResponses"], json!({"q": answer}));
        assert_eq!(retry["params"]["requestState"], "s");
        call = retry;
    } else {
        assert_eq!(link.at_server.remove(0), response("q", answer));
    }
    link.server_sends(progress(&call["params"]["_meta"]["progressToken"], 2));
    assert_eq!(link.client_gets(), progress(token, 2));
    let mut sent = result.clone();
    if link.server == MODERN && method == "resources/read" {
        (sent["ttlMs"], sent["cacheScope"]) = (json!(0), json!("private"));
    }
    link.answers(&call, sent);
    let (key, expected) = only(result.as_object().unwrap().iter().collect());
    assert_eq!(&link.client_gets_result(id)[key], expected);
}

fn input_rounds(link: &mut Link) {
    let words = json!({"type": "text", "text": "Hi"});
    let message = json!({"role": "user", "content": words});
    round(
        link,
        (
            "prompts/get",
            json!({"name": "p"}),
            json!({"messages": [message]}),
        ),
        json!({"method": "sampling/createMessage", "params": {"messages": [message], "maxTokens": 9}}),
        json!({"role": "assistant", "content": words, "model": "m"}),
    );
    round(
        link,
        (
            "resources/read",
            json!({"uri": URI}),
            json!({"contents": [{"uri": URI, "text": "t"}]}),
        ),
        json!({"method": "roots/list", "params": {}}),
        json!({"roots": [{"uri": "file:///"}]}),
    );
    if link.client.min(link.server) >= ELICITING {
        let question = json!({"method": "elicitation/create", "params": form()});
        round(
            link,
            ("tools/call", json!({"name": "t"}), text("done")),
            question,
            ada(),
        );
    }
}

fn logging(link: &mut Link) {
    if link.client == MODERN {
        link.asks(
            "call",
            "tools/call",
            json!({"name": "t", "_meta": {LOG_LEVEL: "warning"}}),
        );
    } else {
        link.asks("level", "logging/setLevel", json!({"level": "warning"}));
        assert_eq!(link.client_gets_result("level"), json!({}));
        link.asks("call", "tools/call", json!({"name": "t"}));
    }
    if link.server != MODERN {
        let set = link.server_gets("logging/setLevel");
        assert_eq!(set["params"], json!({"level": "warning"}));
        link.answers(&set, json!({}));
    }
    let call = link.server_gets("tools/call");
    let level = call["params"]["_meta"][LOG_LEVEL].as_str();
    assert_eq!(level, Some("warning").filter(|_| link.server == MODERN));
    link.server_sends(log("info"));
    link.server_sends(log("error"));
    assert_eq!(link.client_gets(), log("error"));
    link.answers(&call, text("done"));
    link.client_gets_result("call");
}

fn subscriptions(link: &mut Link) {
    let mut filter = json!({"resourceSubscriptions": [URI]});
    if link.client == MODERN {
        filter["toolsListChanged"] = json!(true);
        link.asks(
            "watch",
            "subscriptions/listen",
            json!({"notifications": filter}),
        );
    } else {
        link.asks("watch", "resources/subscribe", json!({"uri": URI}));
    }
    assert!(link.at_client.is_empty(), "agreed before the server did");
    let mut upstream = Value::Null;
    if link.server == MODERN {
        upstream = acknowledge(link, filter.clone());
    } else {
        let subscribe = link.server_gets("resources/subscribe");
        assert_eq!(subscribe["params"], json!({"uri": URI}));
        link.answers(&subscribe, json!({}));
    }
    let (downstream, lists) = if link.client == MODERN {
        let agreed = notification(
            "notifications/subscriptions/acknowledged",
            json!({"notifications": filter}),
        );
        assert_eq!(link.client_gets(), tagged(agreed, &json!("watch")));
        (json!("watch"), upstream.clone())
    } else {
        assert_eq!(link.client_gets_result("watch"), json!({}));
        (Value::Null, link.lists.clone())
    };

    link.server_sends(tagged(updated("file:///other"), &upstream));
    link.server_sends(tagged(updated(URI), &upstream));
    assert_eq!(link.client_gets(), tagged(updated(URI), &downstream));
    link.server_sends(tagged(tools_changed(), &lists));
    let mut change = link.client_gets();
    if change["params"] == json!({}) {
        change.as_object_mut().unwrap().remove("params");
    }
    assert_eq!(change, tagged(tools_changed(), &downstream));

    if link.client == MODERN {
        link.client_sends(cancelled("watch"));
    } else {
        link.asks("stop", "resources/unsubscribe", json!({"uri": URI}));
        assert_eq!(link.client_gets_result("stop"), json!({}));
    }
    if link.server == MODERN {
        assert_eq!(
            link.server_gets("notifications/cancelled")["params"]["requestId"],
            upstream
        );
    } else {
        let unsubscribe = link.server_gets("resources/unsubscribe");
        link.answers(&unsubscribe, json!({}));
    }
    link.server_sends(tagged(updated(URI), &upstream));
}

fn cancellation(link: &mut Link) {
    link.asks(
        "slow",
        "tools/call",
        json!({"name": "t", "_meta": {"progressToken": 7}}),
    );
    let call = link.server_gets("tools/call");
    link.client_sends(cancelled("slow"));
    assert_eq!(
        link.server_gets("notifications/cancelled")["params"]["requestId"],
        call["id"]
    );
    link.server_sends(progress(7, 1));
}

fn missing_resource(link: &mut Link) {
    let code = |revision| if revision == MODERN { -32602 } else { -32002 };
    link.asks("read", "resources/read", json!({"uri": URI}));
    let read = link.server_gets("resources/read");
    let mut error = failure(&read["id"], code(link.server));
    error["error"]["data"] = json!({"uri": URI});
    link.server_sends(error);
    let expected = json!({"code": code(link.client), "message": "No", "data": {"uri": URI}});
    assert_eq!(link.client_gets()["error"], expected);
}

fn newer_content(link: &mut Link) {
    let blocks = [
        ("2024-11-05", json!({"type": "text", "text": "Listen:"})),
        (
            "2025-03-26",
            json!({"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"}),
        ),
        (
            "2025-06-18",
            json!({"type": "resource_link", "name": "notes", "uri": URI}),
        ),
    ];
    let blocks: Vec<_> = blocks
        .into_iter()
        .filter(|(since, _)| link.server >= *since)
        .collect();
    link.asks("call", "tools/call", json!({"name": "t"}));
    let call = link.server_gets("tools/call");
    link.answers(
        &call,
        json!({"content": blocks.iter().map(|(_, block)| block).collect::<Vec<_>>()}),
    );
    let result = link.client_gets_result("call");
    assert_eq!(
        result["content"].as_array().unwrap().len(),
        blocks.len(),
        "{result}"
    );
    for (got, (since, sent)) in result["content"].as_array().unwrap().iter().zip(&blocks) {
        let kept = sent
            .get("uri")
            .or(sent.get("mimeType"))
            .and_then(Value::as_str);
        match link.client >= *since {
            true => assert_eq!(got, sent),
            false => assert!(got.to_string().contains(kept.unwrap()), "{got} for {sent}"),
        }
    }
}

#[test]
fn every_client_uses_every_server() {
    let steps = [
        handshake,
        list_and_call,
        input_rounds,
        logging,
        subscriptions,
        cancellation,
        missing_resource,
        newer_content,
    ];
    for client in REVISIONS {
        for server in REVISIONS {
            println!("a {client} client and a {server} server");
            let mut link = Link::open(client, server);
            for step in steps {
                step(&mut link);
                assert_eq!((&link.at_client, &link.at_server), (&vec![], &vec![]));
            }
            let listening = usize::from(!link.lists.is_null());
            assert_eq!(
                (link.front.open_requests(), link.back.open_requests()),
                (0, listening)
            );
            assert!(link.sessions.front.is_idle() && link.sessions.back.unwrap().is_idle());
        }
    }
}
