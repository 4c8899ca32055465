//! A stdio gateway step that prefixes a server's tool names and loses nothing else, in either era.
//!
//! `cargo run --example gateway --all-features -- PREFIX SERVER [SERVER_ARGUMENT...]`
//!
//! Tool calls and tool lists are read and written again, with their unknown members and every
//! digit. All other messages pass byte for byte.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, thread};

use mcp_wire::v2026_07_28::{CallToolRequest, ListToolsRequest};
use mcp_wire::{Envelope, Era, JsonrpcErrorResponse, McpRequest, MessageKind, RequestId, RpcError};

/// Runs the same code on the types of the message's own era, so that nothing is converted.
macro_rules! in_era {
    ($era:expr, $body:block) => {
        match $era {
            Some(Era::Modern) => {
                use mcp_wire::v2026_07_28::*;
                $body
            }
            _ => {
                use mcp_wire::v2025_11_25::*;
                $body
            }
        }
    };
}

struct Gateway {
    prefix: String,
    /// The era of each `tools/list` that the server has yet to answer.
    listings: Mutex<HashMap<RequestId, Option<Era>>>,
}

impl Gateway {
    fn listings(&self) -> MutexGuard<'_, HashMap<RequestId, Option<Era>>> {
        self.listings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn for_server(&self, envelope: &Envelope) -> Result<String, RpcError> {
        match (envelope.method(), envelope.request_id()) {
            (Some(CallToolRequest::METHOD), Some(_)) => return self.strip_prefix(envelope),
            (Some(ListToolsRequest::METHOD), Some(id)) => {
                self.listings().insert(id.clone(), envelope.era());
            }
            _ => {}
        }
        Ok(envelope.as_json().to_owned())
    }

    fn strip_prefix(&self, call: &Envelope) -> Result<String, RpcError> {
        in_era!(call.era(), {
            let mut message: ClientMessage = call.decode()?;
            if let ClientMessage::Request(RequestMessage {
                request: RequestFromClient::CallToolRequest(call),
                ..
            }) = &mut message
            {
                let name = &call.params.name;
                let bare = name.strip_prefix(&self.prefix).ok_or_else(|| {
                    RpcError::invalid_params().with_message(format!("Unknown tool: {name}"))
                })?;
                call.params.name = bare.to_owned();
            }
            Ok(message.to_string())
        })
    }

    /// What to send in place of the server's `line`, if that is a tool list.
    fn for_client(&self, line: &[u8]) -> Option<String> {
        let envelope = Envelope::from_slice(line).ok()?;
        // The ids of the server's own requests have nothing to do with the client's.
        let id = envelope.request_id();
        let id = id.filter(|_| envelope.kind() != MessageKind::Request)?;
        let era = self.listings().remove(id)?;
        let listing = self.add_prefix(&envelope, era);
        Some(listing.unwrap_or_else(|error| refusal(id, error)))
    }

    fn add_prefix(&self, listing: &Envelope, era: Option<Era>) -> Result<String, RpcError> {
        in_era!(era, {
            let mut response = ListToolsRequest::parse_response(listing.as_json())?;
            if let McpResponse::Result(message) = &mut response {
                for tool in &mut message.result.tools {
                    tool.name.insert_str(0, &self.prefix);
                }
            }
            Ok(response.to_string())
        })
    }

    fn relay_to_server(&self, mut server: ChildStdin) -> io::Result<()> {
        for line in io::stdin().lock().split(b'\n') {
            let line = line?;
            match Envelope::from_slice(&line) {
                Ok(envelope) => match (self.for_server(&envelope), envelope.request_id()) {
                    (Ok(message), _) => writeln!(server, "{message}")?,
                    (Err(error), Some(id)) => writeln!(io::stdout(), "{}", refusal(id, error))?,
                    (Err(_), None) => {}
                },
                // Not forwarded, as the server might read a tool call into it.
                Err(error) if error.needs_response() && !line.trim_ascii().is_empty() => {
                    writeln!(io::stdout(), "{}", error.to_response())?;
                }
                Err(_) => {}
            }
        }
        Ok(())
    }
}

fn refusal(id: &RequestId, error: RpcError) -> String {
    JsonrpcErrorResponse::new(error).with_id(id).to_string()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let command_line: Vec<String> = env::args().skip(1).collect();
    let [prefix, program, rest @ ..] = command_line.as_slice() else {
        return Err("usage: gateway PREFIX SERVER [SERVER_ARGUMENT...]".into());
    };
    let mut server = Command::new(program)
        .args(rest)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let pipes = server.stdin.take().zip(server.stdout.take());
    let (stdin, stdout) = pipes.ok_or("the server has no pipes")?;

    let gateway = Arc::new(Gateway {
        prefix: prefix.clone(),
        listings: Mutex::default(),
    });
    let upstream = Arc::clone(&gateway);
    thread::spawn(move || upstream.relay_to_server(stdin));

    for line in BufReader::new(stdout).split(b'\n') {
        let line = line?;
        let mut line = gateway.for_client(&line).map_or(line, String::into_bytes);
        line.push(b'\n');
        io::stdout().write_all(&line)?;
    }
    match server.wait()? {
        status if status.success() => Ok(()),
        status => Err(format!("the server ended with {status}").into()),
    }
}
