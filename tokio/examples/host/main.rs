//! A host for any MCP server, which it starts or reaches at a URL.
//!
//! `host [--root DIR]… [--parallel] [--call TOOL JSON]… (URL | COMMAND [ARGUMENT…])`
//!
//! It prints the tools' names as one JSON list, and then a line for each call: its result, or
//! `{"error":"…"}`. A bearer token for the URL comes from `MCP_TOKEN`.

mod answers;
mod options;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{Client, Limits};

use options::{Options, Target};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const LIMITS: Limits = Limits::new()
    .with_response_timeout(Duration::from_secs(60))
    .with_hard_limit(Duration::from_secs(3600));

async fn connect(target: Target, roots: Vec<Root>) -> Fallible<Client> {
    let capabilities = ClientCapabilities::new()
        .with_elicitation(ClientElicitation::new().with_form(JsonObject::new()))
        .with_sampling(ClientSampling::new());
    let mut builder = Client::builder("host", "1.0.0")
        .with_limits(LIMITS)
        .with_capabilities(capabilities)
        .with_questions(answers::answer);
    if !roots.is_empty() {
        builder = builder.with_roots(roots);
    }
    if let Ok(token) = std::env::var("MCP_TOKEN") {
        builder = builder.with_bearer_token(token);
    }
    Ok(match target {
        Target::Url(url) => builder.connect_url(&url).await?,
        Target::Command(command) => builder.connect_child(*command).await?,
    })
}

async fn run() -> Fallible<()> {
    let Options {
        roots,
        is_parallel,
        calls,
        target,
    } = Options::parse(std::env::args_os().skip(1))?;
    let client = connect(target, roots).await?;

    let has_tools = client
        .server_capabilities()
        .is_some_and(|it| it.tools.is_some());
    let tools = match client.list_tools().await {
        Err(_) if !has_tools => Vec::new(),
        outcome => outcome?,
    };
    writeln!(
        io::stdout(),
        "{}",
        JsonValue::from_iter(tools.into_iter().map(|it| it.name))
    )?;

    let at_once = if is_parallel { calls.len().max(1) } else { 1 };
    let calls = stream::iter(calls).map(|(tool, arguments)| client.call_tool(tool, arguments));
    let mut outcomes = calls.buffered(at_once);
    while let Some(outcome) = outcomes.next().await {
        let line = match outcome {
            Ok(result) => JsonObject::from_serialize(&result)?,
            Err(error) => JsonObject::new().with("error", error.to_string()),
        };
        writeln!(io::stdout(), "{line}")?;
    }
    client.close().await;
    Ok(())
}

/// The server has a process group of its own, so these signals reach only the host.
async fn interruption() -> io::Result<()> {
    #[cfg(unix)]
    let mut termination =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut termination = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        outcome = tokio::signal::ctrl_c() => outcome,
        _ = termination.recv() => Ok(()),
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = tokio::select! {
        biased;
        Ok(()) = interruption() => Err("interrupted".into()),
        outcome = run() => outcome,
    };
    let outcome = outcome.inspect_err(|error| eprintln!("error: {error}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
