//! A stdio server, written once against 2026-07-28, that also serves every legacy revision.
//!
//! `cargo run --example server --all-features`
//!
//! It leaves out the batches of 2025-03-26; see that module's `ClientMessages` for those.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};

use mcp_wire::v2026_07_28::*;
use mcp_wire::{LegacySession, v2025_11_25 as old};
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

fn discover(version: ProtocolVersion) -> DiscoverResult {
    let capabilities = ServerCapabilities::new().with_tools(ListChangedCapability::new());
    let identity = Implementation::new("example-server", "1.0.0");
    DiscoverResult::new(capabilities, [version])
        .with_meta(ResultMetaObject::new().with_server_info(identity))
}

/// All that the server does. Nothing here knows of legacy clients.
fn handle(request: &RequestFromClient) -> Result<ResultFromServer, RpcError> {
    match request {
        RequestFromClient::DiscoverRequest(_) => Ok(discover(PROTOCOL_VERSION).into()),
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
        let capabilities = &params.meta.client_capabilities;
        capabilities.check_input_required(&required)?;
        return Ok(required.into());
    };
    let name = answer.parse_content()?.map(|Person { name }| name);
    let greeting = format!("Hello, {}!", name.as_deref().unwrap_or("stranger"));
    Ok(CallToolResult::text(greeting).into())
}

fn serve_modern(envelope: &Envelope) -> Result<ResultFromServer, RpcError> {
    // Before the params, which another version may shape differently.
    if let Some(version) = envelope.protocol_version() {
        version.check_supported(&[PROTOCOL_VERSION])?;
    }
    match envelope.decode()? {
        ClientMessage::Request(message) => handle(&message.request),
        _ => Err(RpcError::invalid_request()),
    }
}

/// Serves a legacy client through [`handle`]. It reads all of them as 2025-11-25, which only adds
/// to the earlier revisions, and writes each its own.
#[derive(Default)]
struct Legacy {
    session: Option<LegacySession>,
    /// The calls that wait for the client, by the id of the server's request.
    waiting: HashMap<RequestId, Round>,
    last_id: u64,
}

/// An input-required round, which the server plays on the client's behalf.
struct Round {
    call_id: RequestId,
    params: CallToolRequestParams,
    required: InputRequiredResult,
    responses: InputResponses,
}

impl Round {
    fn unanswered(&self) -> Option<(&str, &InputRequest)> {
        let mut requests = self.required.requests();
        requests.find(|(key, _)| !self.responses.contains_key(key))
    }
}

impl Legacy {
    fn request(&mut self, envelope: &Envelope) -> Result<String, RpcError> {
        let old::ClientMessage::Request(RequestMessage { id, request, .. }) = envelope.decode()?
        else {
            return Err(RpcError::invalid_request());
        };
        match (request, &self.session) {
            (old::RequestFromClient::InitializeRequest(hello), _) => {
                let mut session = LegacySession::new(hello.params)?.value;
                let version = &mut session.meta.protocol_version;
                *version = version.negotiate_legacy(ProtocolVersion::ENABLED)?;
                // Going down turns a `DiscoverResult` into an `InitializeResult`.
                let response = ServerMessage::response(id, discover(version.clone()));
                self.session = Some(session);
                self.encode(response)
            }
            (old::RequestFromClient::PingRequest(_), _) => {
                Ok(old::ServerMessage::response(id, old::EmptyResult::new()).to_string())
            }
            (request, Some(session)) => self.serve(id, session.convert(request)?.value),
            // Without a session, this is a modern request that lacks its `_meta`.
            (_, None) => Ok(McpResponse::new(id, serve_modern(envelope)).to_string()),
        }
    }

    fn serve(&mut self, id: RequestId, request: RequestFromClient) -> Result<String, RpcError> {
        match (handle(&request), request) {
            (
                Ok(ResultFromServer::InputRequiredResult(required)),
                RequestFromClient::CallToolRequest(call),
            ) => self.advance(Round {
                call_id: id,
                params: call.params,
                required,
                responses: InputResponses::new(),
            }),
            // No legacy revision has this code, so tell the model instead.
            (Err(error), _) if error.code == RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY => self
                .encode(ServerMessage::response(
                    id,
                    CallToolResult::error(error.message),
                )),
            (result, _) => self.encode(ServerMessage::response(id, result?)),
        }
    }

    /// Asks the round's next question or, with all answered, calls the tool again.
    fn advance(&mut self, round: Round) -> Result<String, RpcError> {
        let Some((_, question)) = round.unanswered() else {
            let retry = CallToolRequest::new(round.params.retry(&round.required, round.responses));
            return self.serve(round.call_id, retry.into());
        };
        self.last_id += 1;
        let line = self.encode(ServerMessage::request(self.last_id, question.clone()))?;
        self.waiting.insert(self.last_id.into(), round);
        Ok(line)
    }

    fn resume(&mut self, mut round: Round, answer: &Envelope) -> Result<String, RpcError> {
        let answer: McpResponse<old::ResultFromClient> = answer.decode()?;
        let answer: InputResponse = answer.into_result()?.convert()?.value;
        if let Some(key) = round.unanswered().map(|(key, _)| key.to_owned()) {
            round.responses.insert(key, answer);
        }
        self.advance(round)
    }

    fn encode(&self, message: ServerMessage) -> Result<String, RpcError> {
        let session = self
            .session
            .as_ref()
            .ok_or_else(RpcError::invalid_request)?;
        Ok(session.meta.protocol_version.encode(&message)?.value)
    }
}

/// The line to write for a line that was read, if any.
fn reply(legacy: &mut Legacy, line: &[u8]) -> Option<String> {
    let envelope = match Envelope::from_slice(line) {
        Ok(envelope) => envelope,
        Err(error) if error.needs_response() => return Some(error.to_response().to_string()),
        Err(_) => return None,
    };
    // A notification has no id and gets no reply.
    let id = envelope.request_id()?;
    let (id, line) = match (envelope.kind(), envelope.era()) {
        (MessageKind::Request, Some(Era::Legacy)) => (id.clone(), legacy.request(&envelope)),
        (MessageKind::Request, _) => {
            return Some(McpResponse::new(id, serve_modern(&envelope)).to_string());
        }
        _ => {
            let round = legacy.waiting.remove(id)?;
            (round.call_id.clone(), legacy.resume(round, &envelope))
        }
    };
    Some(line.unwrap_or_else(|error| ServerMessage::error(id, error).to_string()))
}

fn main() -> io::Result<()> {
    let mut legacy = Legacy::default();
    // Bytes, so that a line that is not UTF-8 gets its error too.
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        if let Some(reply) = reply(&mut legacy, &line) {
            writeln!(io::stdout(), "{reply}")?;
        }
    }
    Ok(())
}
