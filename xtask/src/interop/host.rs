//! The `client` example as a host of real servers, each of which needs something else of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::{Report, Setup, process};

const LIMIT: Duration = Duration::from_secs(60);

type Case = fn(&Setup) -> Result<()>;

const CASES: [(&str, Case); 6] = [
    ("server-filesystem stays within the roots", roots),
    (
        "a form of server-everything reaches the right one of two calls",
        two_calls,
    ),
    (
        "a Python server that dies of the probe is started anew",
        fatal_probe,
    ),
    (
        "server-everything runs a 2025-11-25 task with a form",
        legacy_task,
    ),
    ("FastMCP's constant cursor ends the list", constant_cursor),
    (
        "FastMCP lists in pages, and runs a task with a form",
        modern_task,
    ),
];

pub fn check(setup: &Setup, report: &mut Report) {
    for (name, case) in CASES {
        report.record(&format!("host: {name}"), case(setup));
    }
}

/// Gives what the client printed. `typed` is what its user types into forms.
fn run(
    setup: &Setup,
    log: &str,
    arguments: &[&str],
    server: &[PathBuf],
    typed: &str,
) -> Result<String> {
    let mut command = Command::new(setup.binary("example-client"));
    command
        .current_dir(&setup.scratch)
        .args(arguments)
        .args(server);
    process::run(
        &mut command,
        typed,
        &setup.scratch.join(format!("host-{log}")),
        LIMIT,
    )
}

/// Checks that `output` has each of `parts`, in that order.
pub fn expect(output: &str, parts: &[&str]) -> Result<()> {
    let mut rest = output;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else {
            bail!("expected `{part}` in its place in\n{output}");
        };
        rest = after;
    }
    Ok(())
}

fn failure(outcome: Result<String>) -> Result<String> {
    match outcome {
        Ok(output) => bail!("it did not fail\n{output}"),
        Err(error) => Ok(error.to_string()),
    }
}

fn everything(setup: &Setup) -> Vec<PathBuf> {
    [&setup.peers.everything()[..], &["stdio".into()]].concat()
}

fn roots(setup: &Setup) -> Result<()> {
    let wide = setup.scratch.join("files");
    let root = wide.join("my röot #1");
    let (inside, outside) = (root.join("note.txt"), wide.join("secret.txt"));
    fs::create_dir_all(&root)?;
    fs::write(&inside, "for the server")?;
    fs::write(&outside, "not for the server")?;
    let server = [
        &setup.peers.node_program("mcp-server-filesystem")[..],
        &[wide],
    ]
    .concat();
    let read = |file: &Path| json!({ "path": file }).to_string();
    let (inside, outside, root) = (read(&inside), read(&outside), root.to_string_lossy());

    let without_roots = run(
        setup,
        "no-roots",
        &["read_text_file", &outside],
        &server,
        "",
    )?;
    expect(&without_roots, &["not for the server"])?;
    let arguments = [
        "--root",
        &root,
        "--call",
        "read_text_file",
        &outside,
        "read_text_file",
        &inside,
    ];
    let output = failure(run(setup, "roots", &arguments, &server, ""))?;
    ensure!(
        !output.contains("not for the server"),
        "it read outside the roots\n{output}"
    );
    expect(&output, &["for the server", "Access denied"])
}

fn two_calls(setup: &Setup) -> Result<()> {
    let slow = [
        "--call",
        "trigger-long-running-operation",
        r#"{"duration":1,"steps":2}"#,
    ];
    let arguments = [&slow[..], &["trigger-elicitation-request", "{}"]].concat();
    let output = run(
        setup,
        "two-calls",
        &arguments,
        &everything(setup),
        r#"{"name":"Zoë"}"#,
    )?;
    let remarks = fs::read_to_string(setup.scratch.join("host-two-calls.err"))?;
    ensure!(!remarks.contains("execution"), "{remarks}");
    expect(
        &output,
        &[
            "text: Long running operation completed",
            "\ntext: ",
            "Name: Zoë",
        ],
    )
}

fn fatal_probe(setup: &Setup) -> Result<()> {
    let server = setup.peers.old_python_script("python_server.py");
    let output = run(setup, "probe", &["add", r#"{"a":2,"b":3}"#], &server, "")?;
    expect(&output, &["version: 2024-11-05\ntool: add\ntext: 5\n"])
}

fn legacy_task(setup: &Setup) -> Result<()> {
    let arguments = [
        "simulate-research-query",
        r#"{"topic":"python","ambiguous":true}"#,
    ];
    let output = run(
        setup,
        "legacy-task",
        &arguments,
        &everything(setup),
        r#"{"interpretation":"snake"}"#,
    )?;
    expect(
        &output,
        &[
            "version: 2025-11-25",
            "text: # Research Report: python (snake)",
        ],
    )
}

fn constant_cursor(setup: &Setup) -> Result<()> {
    let server = [
        &setup.peers.python_script("fastmcp_server.py")[..],
        &["endless".into()],
    ]
    .concat();
    let output = failure(run(setup, "cursor", &["menu", "{}"], &server, ""))?;
    expect(&output, &[r#"the cursor "again" came twice"#])
}

fn modern_task(setup: &Setup) -> Result<()> {
    let server = setup.peers.python_script("fastmcp_server.py");
    let output = run(
        setup,
        "modern-task",
        &["cook", r#"{"dish":"soup"}"#],
        &server,
        r#"{"guests":4}"#,
    )?;
    expect(
        &output,
        &[
            "version: 2026-07-28\ntool: menu\ntool: cook\n",
            "soup for 4",
        ],
    )
}
