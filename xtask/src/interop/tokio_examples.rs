//! The examples of `mcp-wire-tokio`: `host` with each real server on each transport that it has, and
//! `hello` with the official SDKs' clients.

use std::fs::{self, File};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::host::expect;
use super::http_clients::CLIENTS;
use super::process::{self, Running};
use super::{Report, Setup};

const LIMIT: Duration = Duration::from_secs(60);

/// A tool, its arguments, and what its line must hold.
type Call = (&'static str, Value, &'static str);

/// How a server is reached. One that listens has its path.
enum Way {
    Stdio,
    /// It takes a free port on loopback through `on_loopback.mjs`.
    Node(&'static str),
    /// Its last argument is the port.
    Python(&'static str),
}

struct Visit<'a> {
    name: String,
    server: Vec<PathBuf>,
    way: Way,
    options: &'a [&'a str],
    calls: &'a [Call],
}

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    hosts(setup, report)?;
    let hello = setup.binary("tokio-hello");
    let (_server, url) = process::serve(Command::new(&hello).arg("127.0.0.1:0"), LIMIT)?;
    for (transport, address) in [("stdio", &*hello.to_string_lossy()), ("HTTP", &url)] {
        for client in CLIENTS {
            let log = setup
                .scratch
                .join(client.file_name(&format!("hello-{transport}")));
            let outcome = client.run(setup, address, &["greet"], &log);
            report.record(
                &format!("{client} with the tokio hello over {transport}"),
                outcome,
            );
        }
    }
    Ok(())
}

fn hosts(setup: &Setup, report: &mut Report) -> Result<()> {
    let (peers, wide) = (&setup.peers, setup.scratch.join("tokio-files"));
    let root = wide.join("my röot #1");
    fs::create_dir_all(&root)?;
    fs::write(root.join("note.txt"), "for the server")?;
    fs::write(wide.join("secret.txt"), "not for the server")?;
    let root_name = root.to_string_lossy();
    let options = &["--root", &root_name, "--parallel"];
    let mut visit = |name: &str, server: &[PathBuf], arguments: &[&str], way, calls| {
        let name = [&[name], arguments].concat().join(" ");
        let server = server
            .iter()
            .cloned()
            .chain(arguments.iter().map(PathBuf::from))
            .collect();
        let visit = Visit {
            name,
            server,
            way,
            options,
            calls,
        };
        report.record(
            &format!("the tokio host with {}", visit.name),
            visit.run(setup),
        );
    };

    let calls = [
        (
            "trigger-long-running-operation",
            json!({"duration": 0.3, "steps": 2}),
            "operation completed",
        ),
        ("trigger-elicitation-request", json!({}), "Name: text"),
        (
            "trigger-sampling-request",
            json!({"prompt": "Ready?"}),
            "sampled",
        ),
        (
            "simulate-research-query",
            json!({"topic": "python", "ambiguous": true}),
            "Research Report: python (",
        ),
        ("get-roots-list", json!({}), "my%20r%C3%B6ot%20%231"),
        ("echo", json!({"message": "Zoë"}), "Echo: Zoë"),
    ];
    for (transport, way) in [
        ("stdio", Way::Stdio),
        ("streamableHttp", Way::Node("mcp")),
        ("sse", Way::Node("sse")),
    ] {
        visit(
            "server-everything",
            &peers.everything(),
            &[transport],
            way,
            &calls,
        );
    }

    let calls = [
        ("sampleLLM", json!({"prompt": "Ready?"}), "sampl"),
        ("add", json!({"a": 2, "b": 3}), "is 5"),
        ("no-such-tool", json!({}), r#"{"error":""#),
    ];
    for (script, way) in [("index", Way::Stdio), ("sse", Way::Node("sse"))] {
        let server = peers.node_script(&format!(
            "node_modules/server-everything-2025/dist/{script}.js"
        ));
        visit(
            &format!("server-everything 2025.1.14 {script}"),
            &server,
            &[],
            way,
            &calls,
        );
    }

    let calls = [
        (
            "read_text_file",
            json!({"path": wide.join("secret.txt")}),
            "Access denied",
        ),
        (
            "read_text_file",
            json!({"path": root.join("note.txt")}),
            r#""for the server""#,
        ),
    ];
    let server = [
        &peers.node_program("mcp-server-filesystem")[..],
        std::slice::from_ref(&wide),
    ]
    .concat();
    visit("server-filesystem", &server, &[], Way::Stdio, &calls);

    let calls = [("add", json!({"a": 2, "b": 3}), r#""text":"5""#)];
    let server = peers.old_python_script("python_server.py");
    visit("the Python SDK 1.2.0", &server, &[], Way::Stdio, &calls);
    visit(
        "the Python SDK 1.2.0",
        &server,
        &["sse"],
        Way::Python("sse"),
        &calls,
    );

    let calls = [
        ("menu", json!({}), r#""soup""#),
        ("cook", json!({"dish": "stew"}), "stew for 1"),
    ];
    let server = peers.python_script("fastmcp_server.py");
    visit("FastMCP", &server, &[], Way::Stdio, &calls);
    visit("FastMCP", &server, &["http"], Way::Python("mcp"), &calls);
    // On that transport it speaks a legacy revision, which lacks its tasks.
    visit(
        "FastMCP",
        &server,
        &["sse"],
        Way::Python("sse"),
        &calls[..1],
    );
    Ok(())
}

impl Visit<'_> {
    fn run(&self, setup: &Setup) -> Result<()> {
        let log = setup
            .scratch
            .join(format!("tokio-{}", self.name.replace([' ', '.'], "-")));
        let mut host = Command::new(setup.binary("tokio-host"));
        host.current_dir(&setup.scratch).args(self.options);
        for (tool, arguments, _) in self.calls {
            host.args(["--call", tool, &arguments.to_string()]);
        }
        let listening = self.listen(setup, File::create(log.with_extension("log"))?)?;
        match &listening {
            Some((_, url)) => host.arg(url),
            None => host.args(&self.server),
        };
        let output = process::run(&mut host, "", &log, LIMIT)?;
        let mut lines = output.lines();
        let names: Vec<String> = serde_json::from_str(lines.next().unwrap_or_default())?;
        ensure!(
            names.iter().any(|it| it == self.calls[0].0),
            "it listed {names:?}"
        );
        ensure!(
            lines.clone().count() == self.calls.len(),
            "it printed\n{output}"
        );
        lines
            .zip(self.calls)
            .try_for_each(|(line, (.., held))| expect(line, &[held]))
    }

    fn listen(&self, setup: &Setup, log: File) -> Result<Option<(Running, String)>> {
        let mut command = Command::new(&self.server[0]);
        command.current_dir(&setup.scratch).stderr(log.try_clone()?);
        let (server, port, path) = match self.way {
            Way::Stdio => return Ok(None),
            Way::Node(path) => {
                let [_, preload] = setup.peers.node_script("on_loopback.mjs");
                command.arg("--import").arg(preload).args(&self.server[1..]);
                let (server, port) = process::serve(&mut command, LIMIT)?;
                (server, port.parse()?, path)
            }
            Way::Python(path) => {
                let port = std::net::TcpListener::bind("127.0.0.1:0")?
                    .local_addr()?
                    .port();
                let mut server = Running::start(
                    command
                        .args(&self.server[1..])
                        .arg(port.to_string())
                        .stdout(log),
                )?;
                let start = Instant::now();
                while TcpStream::connect(("127.0.0.1", port)).is_err() {
                    ensure!(
                        !server.has_ended()? && start.elapsed() < LIMIT,
                        "the server did not listen"
                    );
                    std::thread::sleep(Duration::from_millis(20));
                }
                (server, port, path)
            }
        };
        Ok(Some((server, format!("http://127.0.0.1:{port}/{path}"))))
    }
}
