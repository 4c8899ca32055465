//! A stdio server with one typed tool, for clients of every revision.

use std::io::{self, BufRead, Write};
use std::time::Instant;

use mcp_wire::bridge::{ServerEvent, ServerSession};
use mcp_wire::v2026_07_28::*;

/// Greets someone by name.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Greet {
    name: String,
}

fn handle(request: RequestFromClient) -> Result<ResultFromServer, RpcError> {
    match request {
        RequestFromClient::ListToolsRequest(_) => {
            Ok(ListToolsResult::new([Tool::for_input::<Greet>("greet")]).into())
        }
        RequestFromClient::CallToolRequest(call) if call.params.name == "greet" => {
            match call.params.parse_arguments() {
                Ok(Greet { name }) => Ok(CallToolResult::text(format!("Hello, {name}!")).into()),
                Err(mistake) => Ok(CallToolResult::from_error(&mistake).into()),
            }
        }
        RequestFromClient::CallToolRequest(call) => Err(call.params.unknown_tool()),
        _ => Err(RpcError::method_not_found()),
    }
}

fn main() -> io::Result<()> {
    let identity = Implementation::from_name_and_version("hello", "1.0.0");
    let capabilities = ServerCapabilities::new().with_tools(ListChangedCapability::new());
    let mut session = ServerSession::new(identity, capabilities);
    for line in io::stdin().lock().split(b'\n') {
        session.handle_input(&line?, Instant::now());
        while let Some(event) = session.poll_event() {
            if let ServerEvent::Request { call, request } = event {
                session.respond(call, handle(request), Instant::now());
            }
        }
        while let Some(message) = session.poll_transmit() {
            writeln!(io::stdout(), "{message}")?;
        }
    }
    Ok(())
}
