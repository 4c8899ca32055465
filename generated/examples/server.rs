//! A stdio server, written once against 2026-07-28, that also serves every legacy revision.
//!
//! `cargo run --example server [REVISION...]`, which speaks only the revisions named, if any are.
//!
//! Beyond `hello`, it has a tool with typed output, one that asks the user, and timeouts.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use mcp_wire::bridge::{ServerEvent, ServerSession};
use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Adds two integers.
#[derive(Deserialize, JsonSchema)]
struct Add {
    a: i32,
    b: i32,
}

#[derive(Serialize, JsonSchema)]
struct Total {
    sum: i64,
}

/// Asks the user for their name and greets them.
#[derive(JsonSchema)]
struct Greet {}

#[derive(Deserialize)]
struct Person {
    name: String,
}

/// All that the server does. Nothing here knows of legacy clients.
fn handle(request: &RequestFromClient) -> Result<ResultFromServer, RpcError> {
    match request {
        RequestFromClient::ListToolsRequest(_) => {
            let add = Tool::for_input::<Add>("add").with_output::<Total>();
            Ok(ListToolsResult::new([add, Tool::for_input::<Greet>("greet")]).into())
        }
        RequestFromClient::CallToolRequest(call) => match call.params.name.as_str() {
            "add" => add(&call.params).map(Into::into),
            "greet" => greet(&call.params).map(Into::into),
            name => Err(RpcError::invalid_params().with_message(format!("Unknown tool: {name}"))),
        },
        _ => Err(RpcError::method_not_found()),
    }
}

fn add(params: &CallToolRequestParams) -> Result<CallToolResult, RpcError> {
    let sum = match params.parse_arguments() {
        Ok(Add { a, b }) => i64::from(a) + i64::from(b),
        // As a result, so that the model sees its mistake.
        Err(error) => return Ok(CallToolResult::from_error(&error)),
    };
    Ok(CallToolResult::structured(&Total { sum })?)
}

fn greet(params: &CallToolRequestParams) -> Result<CallToolOutcome, RpcError> {
    let Some(answer) = params.input_response::<ElicitResult>("who")? else {
        let form = ElicitFormSchema::empty().with_required_field("name", StringSchema::new());
        let required = InputRequiredResult::new()
            .with_input_request("who", ElicitRequest::form("What is your name?", form));
        return Ok(required.into());
    };
    let name = answer.parse_content()?.map(|Person { name }| name);
    let greeting = format!("Hello, {}!", name.as_deref().unwrap_or("stranger"));
    Ok(CallToolResult::text(greeting).into())
}

fn main() -> io::Result<()> {
    let identity = Implementation::from_name_and_version("example-server", "1.0.0");
    let capabilities = ServerCapabilities::new().with_tools(ListChangedCapability::new());
    // Shorter results: a client finds the name in `server/discover`.
    let mut session = ServerSession::new(identity, capabilities).with_server_info_in_results(false);
    let versions: Vec<_> = env::args().skip(1).map(ProtocolVersion::from).collect();
    if let Some(unknown) = versions.iter().find(|version| version.era().is_none()) {
        return Err(io::Error::other(format!("there is no revision {unknown}")));
    }
    if !versions.is_empty() {
        session = session.with_versions(&versions);
    }

    // A thread reads, as standard input has no timeout.
    let (sender, lines) = mpsc::sync_channel(1);
    thread::spawn(move || {
        // Bytes, so that a line that is not UTF-8 gets its error too.
        let mut lines = io::stdin().lock().split(b'\n');
        lines.try_for_each(|line| sender.send(line))
    });
    loop {
        let left = |deadline| deadline - Instant::now();
        match lines.recv_timeout(session.poll_timeout().map_or(Duration::MAX, left)) {
            Ok(line) => _ = session.handle_input(&line?, Instant::now()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        session.handle_timeout(Instant::now());
        while let Some(event) = session.poll_event() {
            if let ServerEvent::Request { call, request } = event {
                session.respond(call, handle(&request), Instant::now());
            }
        }
        while let Some(message) = session.poll_transmit() {
            writeln!(io::stdout(), "{message}")?;
        }
    }
}
