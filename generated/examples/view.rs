//! A stdio server whose tool has a view, for clients of every revision.
//!
//! `cargo run --example view --features apps,bridge`

use std::error::Error;
use std::io::{self, BufRead, Write};
use std::time::{Instant, SystemTime};

use mcp_wire::bridge::{ServerEvent, ServerSession};
use mcp_wire::ext::apps::*;
use mcp_wire::v2026_07_28::*;

const TOOL: &str = "time";

fn handle(view: &View, request: RequestFromClient) -> Result<ResultFromServer, RpcError> {
    Ok(match request {
        RequestFromClient::ListToolsRequest(list) => {
            let schema = JsonObject::new().with("type", "object");
            let tool =
                Tool::from_name_and_input_schema(TOOL, schema).with_description("Tells the time.");
            match list.params.meta.client_capabilities.shows_views() {
                true => ListToolsResult::new([tool.with_view(view)]).into(),
                false => ListToolsResult::new([tool]).into(),
            }
        }
        RequestFromClient::CallToolRequest(call) if call.params.name == TOOL => {
            let seconds = SystemTime::UNIX_EPOCH
                .elapsed()
                .unwrap_or_default()
                .as_secs();
            // The text is for the model, and for a client that shows no views.
            CallToolResult::text(format!("It is {seconds} seconds after the start of 1970."))
                .with_structured_content(JsonObject::new().with("seconds", seconds))
                .into()
        }
        RequestFromClient::CallToolRequest(_) => {
            return Err(RpcError::invalid_params().with_message("Unknown tool"));
        }
        RequestFromClient::ListResourcesRequest(_) => {
            ListResourcesResult::new([view.to_resource("clock")]).into()
        }
        RequestFromClient::ReadResourceRequest(read) if read.params.uri == view.uri => {
            view.to_result().into()
        }
        RequestFromClient::ReadResourceRequest(read) => {
            return Err(RpcError::resource_not_found(
                read.params.uri,
                &PROTOCOL_VERSION,
            ));
        }
        _ => return Err(RpcError::method_not_found()),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let view = View::new("ui://clock/view.html", include_str!("view.html"))?
        .with_policy(McpUiResourceMeta::new().with_prefers_border(true));
    let capabilities = ServerCapabilities::new()
        .with_tools(ListChangedCapability::new())
        .with_views();
    let identity = Implementation::from_name_and_version("clock", "1.0.0");
    let mut session = ServerSession::new(identity, capabilities);
    for line in io::stdin().lock().split(b'\n') {
        session.handle_input(&line?, Instant::now());
        while let Some(event) = session.poll_event() {
            if let ServerEvent::Request { call, request } = event {
                session.respond(call, handle(&view, request), Instant::now());
            }
        }
        while let Some(message) = session.poll_transmit() {
            writeln!(io::stdout(), "{message}")?;
        }
    }
    Ok(())
}
