//! `conformance-client` with `server-everything`, on each HTTP transport that it has.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::host::expect;
use super::{Report, Setup, process};

const LIMIT: Duration = Duration::from_secs(60);

/// Each with its path, and what the server logs when the client has left in order.
const TRANSPORTS: [(&str, &str, &str); 2] = [
    (
        "streamableHttp",
        "mcp",
        "Received session termination request",
    ),
    ("sse", "sse", "Client Disconnected"),
];

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    for (transport, path, farewell) in TRANSPORTS {
        let name = format!("our client with server-everything over {transport}");
        report.record(&name, visit(setup, transport, path, farewell));
    }
    Ok(())
}

fn visit(setup: &Setup, transport: &str, path: &str, farewell: &str) -> Result<()> {
    let [node, server] = setup.peers.everything();
    let [_, preload] = setup.peers.node_script("on_loopback.mjs");
    let server_log = setup.scratch.join(format!("everything-{transport}.log"));
    let mut command = Command::new(node);
    (command
        .arg("--import")
        .arg(preload)
        .arg(server)
        .arg(transport))
    .stderr(File::create(&server_log)?);
    let (_server, port) = process::serve(&mut command, LIMIT)?;

    // Left to itself, the client would also call the tools that fetch a URL or print the environment.
    let calls = [
        ("echo", json!({"message": "Zoë"})),
        (
            "trigger-long-running-operation",
            json!({"duration": 0.2, "steps": 2}),
        ),
        ("trigger-sampling-request", json!({"prompt": "Ready?"})),
        ("trigger-elicitation-request", json!({})),
        ("get-roots-list", json!({})),
    ];
    let calls = calls.map(|(name, arguments)| json!({"name": name, "arguments": arguments}));
    let mut client = Command::new(setup.binary("conformance-client"));
    client.arg(format!("http://127.0.0.1:{port}/{path}")).env(
        "MCP_CONFORMANCE_CONTEXT",
        json!({"toolCalls": calls}).to_string(),
    );
    let log = setup.scratch.join(format!("everything-{transport}-client"));
    let output = process::run(&mut client, "", &log, LIMIT)?;
    let said = [
        "echo: Echo: Zoë",
        "Long running operation completed",
        r#""text": "Yes.""#,
        "User provided the requested information",
        "The client supports roots",
        "resource: demo://",
        "prompt: simple-prompt",
    ];
    expect(&output, &said)?;
    // A closed connection takes a moment to be noticed.
    let has_left = (0..100).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        fs::read_to_string(&server_log).is_ok_and(|it| it.contains(farewell))
    });
    ensure!(has_left, "the server never logged `{farewell}`");
    Ok(())
}
