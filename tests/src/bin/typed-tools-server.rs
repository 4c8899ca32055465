//! A stdio server whose tools give back their arguments, after a trip through a Rust type.

use std::io::{self, BufRead, Write};
use std::time::Instant;

use mcp_wire::bridge::{ServerEvent, ServerSession};
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::typed_tools::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

type Run = fn(&CallToolRequestParams) -> Result<CallToolResult, RpcError>;

fn echo<T: JsonSchema + Serialize + DeserializeOwned>(name: &str) -> (Tool, Run) {
    (Tool::for_input::<T>(name).with_output::<T>(), |params| {
        Ok(CallToolResult::structured(&params.parse_arguments::<T>()?)?)
    })
}

fn tools() -> [(Tool, Run); 12] {
    [
        (Tool::for_input::<Nothing>("unit"), |params| {
            let Nothing = params.parse_arguments()?;
            Ok(CallToolResult::text("null"))
        }),
        echo::<Parcel>("nested"),
        echo::<Shape>("enum"),
        echo::<Trip>("flattened"),
        echo::<Filter>("variants"),
        echo::<Search>("options"),
        echo::<Stock>("maps"),
        echo::<Tree>("recursive"),
        echo::<Term>("recursive_enum"),
        echo::<Forest>("recursive_inside"),
        (
            Tool::for_input::<Forest>("list").with_output::<Vec<Tree>>(),
            |params| {
                Ok(CallToolResult::structured(
                    &params.parse_arguments::<Forest>()?.trees,
                )?)
            },
        ),
        (Tool::for_input::<Vec<u8>>("no_object"), |params| {
            Ok(CallToolResult::structured(
                &params.parse_arguments::<Vec<u8>>()?,
            )?)
        }),
    ]
}

fn handle(request: RequestFromClient) -> Result<ResultFromServer, RpcError> {
    match request {
        RequestFromClient::ListToolsRequest(_) => {
            Ok(ListToolsResult::new(tools().map(|(tool, _)| tool)).into())
        }
        RequestFromClient::CallToolRequest(call) => {
            let found = tools()
                .into_iter()
                .find(|(tool, _)| tool.name == call.params.name);
            let (_, run) = found.ok_or_else(RpcError::invalid_params)?;
            Ok(run(&call.params)?.into())
        }
        _ => Err(RpcError::method_not_found()),
    }
}

fn main() -> io::Result<()> {
    let identity = Implementation::from_name_and_version("typed-tools", "1.0.0");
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
