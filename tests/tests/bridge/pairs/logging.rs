//! The client's log level reaches the server, and filters what comes back.

use super::*;

pub fn logging(link: &mut Link) {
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
