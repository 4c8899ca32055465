//! The `bridge` example, between a client and a server of different revisions.

use serde_json::json;

use crate::support::*;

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
