//! The `hello` example, the smallest server.

use serde_json::json;

use crate::support::*;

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
        include_str!("../../../generated/examples/hello.rs")
            .lines()
            .count()
            <= 50
    );
}
