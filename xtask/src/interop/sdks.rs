//! The official SDKs against the example server, and the example client against their servers.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Report, Setup, process};

const LIMIT: Duration = Duration::from_secs(60);
const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";
const MEMORY_FILE: &str = "memory.jsonl";

/// One run of the example client.
struct Call {
    server: [PathBuf; 2],
    tool: &'static str,
    arguments: &'static str,
    /// What the user types into a form.
    typed: &'static str,
    version: &'static str,
    printed: &'static str,
}

pub fn check(setup: &Setup, report: &mut Report) {
    let python = setup.peers.python_script("python_client.py");
    let typescript = setup.peers.node_script("typescript_client.mjs");
    for (sdk, [program, script], mode, version) in [
        ("Python", &python, "auto", MODERN),
        ("Python", &python, "legacy", LEGACY),
        ("TypeScript", &typescript, "auto", MODERN),
        ("TypeScript", &typescript, "legacy", LEGACY),
        ("TypeScript", &typescript, "v1", LEGACY),
    ] {
        let mut command = Command::new(program);
        command
            .current_dir(&setup.scratch)
            .arg(script)
            .args([mode, version]);
        command.arg(setup.binary("example-server"));
        let log = setup.scratch.join(format!("{sdk}-client-{mode}"));
        report.record(
            &format!("{sdk} client ({mode}, {version}) with the example server"),
            process::run(&mut command, "", &log, LIMIT).map(drop),
        );
    }

    let python = Call {
        server: setup.peers.python_script("python_server.py"),
        tool: "book",
        arguments: r#"{"day":"Friday"}"#,
        typed: r#"{"guests":4}"#,
        version: MODERN,
        printed: r#"structured: {"day":"Friday","guests":4}"#,
    };
    report.record(
        "example client with a Python server",
        call(setup, "Python", python),
    );

    let typescript = Call {
        server: setup.peers.node_script("typescript_server.mjs"),
        tool: "book",
        arguments: "{}",
        typed: r#"{"guests":4}"#,
        version: LEGACY,
        printed: "text: A table for 4.",
    };
    let outcome = call(setup, "TypeScript", typescript);
    report.record("example client with a legacy TypeScript server", outcome);

    report.record("example client with server-memory", remember(setup));
}

fn remember(setup: &Setup) -> Result<()> {
    let memory = Call {
        server: setup.peers.node_program("mcp-server-memory"),
        tool: "create_entities",
        arguments: r#"{"entities":[{"name":"Zoë","entityType":"guest","observations":["vegan"]}]}"#,
        typed: "",
        version: LEGACY,
        printed: r#"structured: {"entities":[{"name":"Zoë","entityType":"guest","observations":["vegan"]}]}"#,
    };
    call(setup, "memory", memory)?;
    let stored = fs::read_to_string(setup.scratch.join(MEMORY_FILE))?;
    ensure!(stored.contains("Zoë"), "the server stored {stored:?}");
    Ok(())
}

fn call(setup: &Setup, name: &str, call: Call) -> Result<()> {
    let mut command = Command::new(setup.binary("example-client"));
    command
        .current_dir(&setup.scratch)
        .env("MEMORY_FILE_PATH", setup.scratch.join(MEMORY_FILE))
        .args([call.tool, call.arguments])
        .args(call.server);
    let log = setup.scratch.join(format!("{name}-server"));
    let output = process::run(&mut command, call.typed, &log, LIMIT)?;
    let (version, tool) = (
        format!("version: {}", call.version),
        format!("tool: {}", call.tool),
    );
    for expected in [&version, &tool, call.printed] {
        let found = output.lines().any(|line| line == expected);
        ensure!(found, "expected `{expected}` in\n{output}");
    }
    Ok(())
}
