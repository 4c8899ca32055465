use mcp_wire::bridge::*;
use serde_json::json;

use crate::support::*;

#[test]
fn an_early_client_keeps_a_views_meta_only_if_it_declared_the_extension() {
    let meta = json!({"ui": {"resourceUri": "ui://a", "visibility": ["app"]}});
    for version in ["2024-11-05", BATCHING] {
        for (extension, is_kept) in [
            ("io.modelcontextprotocol/ui", true),
            ("com.example/other", false),
        ] {
            let mut server = Server::new(json!({}), Limits::new());
            server.read(initialize(version, json!({"extensions": {extension: {}}})));
            server.sent();
            for (method, key, mut item) in [
                (
                    "tools/list",
                    "tools",
                    json!({"name": "a", "inputSchema": {"type": "object"}}),
                ),
                (
                    "resources/list",
                    "resources",
                    json!({"name": "a", "uri": "ui://a"}),
                ),
                (
                    "resources/read",
                    "contents",
                    json!({"uri": "ui://a", "text": "<p>"}),
                ),
            ] {
                item["_meta"] = meta.clone();
                server.ask(1, method, json!({"uri": "ui://a"}));
                let call = server.request().0;
                server.respond(call, json!({key: [item]}));
                assert_eq!(
                    only(server.sent())["result"][key][0].get("_meta"),
                    is_kept.then_some(&meta)
                );
                assert_eq!(server.events().is_empty(), is_kept);
            }
        }
    }
}
