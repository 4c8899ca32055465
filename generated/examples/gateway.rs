//! A stdio gateway step that prefixes a server's tool names, for peers of any revision.
//!
//! `cargo run --example gateway -- PREFIX SERVER [SERVER_ARGUMENT...]`
//!
//! Nothing is passed on as it came: what the server gets was read, checked and written again as one
//! line. Params and results keep their unknown members and every digit.

mod relay;

use std::env;
use std::process::ExitCode;

use mcp_wire::bridge::Reply;
use mcp_wire::v2026_07_28::*;

struct Prefix(String);

impl relay::Rewrite for Prefix {
    fn request(&self, request: &mut RequestFromClient) -> Result<(), RpcError> {
        if let RequestFromClient::CallToolRequest(call) = request {
            let name = &call.params.name;
            let unknown =
                || RpcError::invalid_params().with_message(format!("Unknown tool: {name}"));
            call.params.name = name.strip_prefix(&self.0).ok_or_else(unknown)?.to_owned();
        }
        Ok(())
    }

    fn result(&self, reply: &Reply) -> Result<Option<ResultFromServer>, RpcError> {
        if reply.method() != ListToolsRequest::METHOD {
            return Ok(None);
        }
        let mut listing = reply.parse::<ListToolsRequest>()?;
        for tool in &mut listing.tools {
            tool.name.insert_str(0, &self.0);
        }
        Ok(Some(listing.into()))
    }
}

fn main() -> ExitCode {
    let command_line: Vec<_> = env::args_os().skip(1).collect();
    relay::exit(match command_line.as_slice() {
        [prefix, program, arguments @ ..] => {
            let prefix = Prefix(prefix.to_string_lossy().into_owned());
            relay::run(&prefix, program, arguments)
        }
        _ => Err("usage: gateway PREFIX SERVER [SERVER_ARGUMENT...]".into()),
    })
}
