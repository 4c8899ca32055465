//! Each peer opens as its era does, and learns what the other can do.

use super::subscriptions::acknowledge;
use super::*;

pub fn handshake(link: &mut Link) {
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
