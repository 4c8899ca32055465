//! A stdio server that speaks only the made-up 2027-06-01, and uses nothing of the crate.
//!
//! `newer-server LOG` writes each line that it reads or sends to the file `LOG` too.

use std::fs::File;
use std::io::{self, Write};

use serde_json::{Value, json};

const VERSION: &str = "2027-06-01";

fn cacheable(mut result: Value) -> Value {
    (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
    result
}

fn greet(params: &Value) -> Value {
    let answer = &params["inputResponses"]["who"];
    if answer["action"] == "agree" && params["requestState"] == "asked" {
        let (word, name) = (
            &params["input"]["arguments"]["word"],
            &answer["content"]["name"],
        );
        let text = format!("{}, {}!", word.as_str().unwrap(), name.as_str().unwrap());
        let blocks = json!([{ "type": "video", "data": "AA==" }, { "type": "text", "text": text }]);
        return json!({ "blocks": blocks, "etag": "1" });
    }
    let meta = &params["_meta"];
    assert!(meta["io.modelcontextprotocol/clientCapabilities"]["asking"].is_object());
    let form = json!({ "type": "object", "properties": { "name": { "type": "string" } } });
    let question = json!({ "method": "elicitation/create", "params": { "prompt": "Who?", "requestedSchema": form } });
    json!({ "resultType": "input_required", "inputRequests": { "who": question }, "requestState": "asked" })
}

fn replies(message: &Value) -> Vec<Value> {
    let (id, params) = (&message["id"], &message["params"]);
    let version = &params["_meta"]["io.modelcontextprotocol/protocolVersion"];
    let tagged = |method: &str, mut params: Value| {
        params["_meta"] = json!({ "io.modelcontextprotocol/subscriptionId": id });
        json!({ "method": method, "params": params })
    };
    let mut result = match message["method"].as_str().unwrap() {
        "notifications/cancelled" => return Vec::new(),
        _ if version != VERSION => {
            let data = json!({ "supported": [VERSION], "requested": version });
            return vec![
                json!({ "id": id, "error": { "code": -32022, "message": "Too old", "data": data } }),
            ];
        }
        "server/discover" => {
            let offers =
                json!({ "tools": { "listChanged": true }, "resources": { "subscribe": true } });
            cacheable(json!({ "supportedVersions": [VERSION], "offers": offers }))
        }
        "tools/index" => {
            let tool = |name| json!([{ "name": name, "inputSchema": { "type": "object" }, "display": { "summary": "Greets" } }]);
            cacheable(match params["cursor"].as_str() {
                None => json!({ "tools": tool("greet"), "next": "2" }),
                Some(_) => json!({ "tools": tool("wave") }),
            })
        }
        "tools/call" if params["tool"] == "greet" => greet(params),
        "subscriptions/listen" => {
            return vec![
                tagged(
                    "notifications/subscriptions/acknowledged",
                    json!({ "notifications": params["notifications"] }),
                ),
                tagged("notifications/tools/changed", json!({})),
                tagged(
                    "notifications/resources/updated",
                    json!({ "resource": { "uri": "file:///a" } }),
                ),
            ];
        }
        other => panic!("{other}: {message}"),
    };
    if result.get("resultType").is_none() {
        result["resultType"] = "complete".into();
    }
    vec![json!({ "id": id, "result": result })]
}

fn main() -> io::Result<()> {
    let mut log = File::create(std::env::args().nth(1).unwrap())?;
    for line in io::stdin().lines() {
        let message: Value = line?.parse()?;
        writeln!(log, "{}", json!(["Client", message]))?;
        for mut reply in replies(&message) {
            reply["jsonrpc"] = "2.0".into();
            writeln!(log, "{}", json!(["Server", reply]))?;
            println!("{reply}");
        }
    }
    Ok(())
}
