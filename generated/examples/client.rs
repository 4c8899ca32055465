//! A stdio client for servers of either era. It lists the tools and calls one.
//!
//! `cargo run --example client --all-features -- TOOL ARGUMENTS SERVER [SERVER_ARGUMENT...]`
//!
//! `ARGUMENTS` is a JSON object. So is each answer to a form, on one line of standard input.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use mcp_wire::v2025_11_25 as old;
use mcp_wire::v2026_07_28::*;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_ROUNDS: usize = 10;

struct Connection {
    to_server: ChildStdin,
    from_server: Receiver<Vec<u8>>,
    era: Era,
    last_id: u64,
}

impl Connection {
    fn new(to_server: ChildStdin, stdout: ChildStdout) -> Self {
        // A thread reads, as a pipe has no timeout.
        let (sender, from_server) = mpsc::channel();
        let mut lines = BufReader::new(stdout).split(b'\n').map_while(Result::ok);
        thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Self {
            to_server,
            from_server,
            era: Era::Modern,
            last_id: 0,
        }
    }

    /// Probes with `server/discover`, and falls back to `initialize` unless the answer is modern.
    fn open(&mut self, meta: &RequestMetaObject) -> Fallible<ProtocolVersion> {
        let probe = DiscoverRequest::new(RequestParams::new(meta.clone()));
        let offered = match self.request(probe, PROBE_TIMEOUT) {
            Ok(discovery) => discovery.supported_versions,
            Err(error) if error.downcast_ref().is_some_and(is_modern) => return Err(error),
            Err(_) => return self.initialize(meta.clone()),
        };
        ProtocolVersion::latest_common(&[PROTOCOL_VERSION], &offered)
            .ok_or_else(|| "the server speaks no version that we do".into())
    }

    fn initialize(&mut self, meta: RequestMetaObject) -> Fallible<ProtocolVersion> {
        self.era = Era::Legacy;
        let capabilities: old::ClientCapabilities = meta.client_capabilities.convert()?.value;
        let client: old::Implementation = identity().convert()?.value;
        let params = old::InitializeRequestParams::new(capabilities, client, old::PROTOCOL_VERSION);
        self.last_id += 1;
        let hello = old::ClientMessage::request(self.last_id, old::InitializeRequest::new(params));
        writeln!(self.to_server, "{hello}")?;
        let welcome = self.response::<old::InitializeRequest>(TIMEOUT)?;
        // What this client uses is the same in every legacy revision.
        if welcome.protocol_version.era() != Some(Era::Legacy) {
            return Err(format!("the server speaks only {}", welcome.protocol_version).into());
        }
        let ready = old::ClientMessage::notification(old::InitializedNotification::new());
        writeln!(self.to_server, "{ready}")?;
        Ok(welcome.protocol_version)
    }

    fn request<R>(&mut self, request: R, timeout: Duration) -> Fallible<R::Result>
    where
        R: McpRequest + Into<RequestFromClient>,
    {
        self.last_id += 1;
        let message = ClientMessage::request(self.last_id, request);
        match self.era {
            Era::Modern => writeln!(self.to_server, "{message}")?,
            Era::Legacy => {
                let message: old::ClientMessage = message.convert()?.value;
                writeln!(self.to_server, "{message}")?;
            }
        }
        // A legacy result needs no conversion: it reads as a complete one.
        self.response::<R>(timeout)
    }

    /// Waits for the response to the last request, answering a legacy server's requests meanwhile.
    fn response<R: McpRequest>(&mut self, timeout: Duration) -> Fallible<R::Result> {
        let mut deadline = Instant::now() + timeout;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let line = self.from_server.recv_timeout(left);
            let line = line.map_err(|error| format!("no answer to {}: {error}", R::METHOD))?;
            let envelope = match Envelope::from_slice(&line) {
                Ok(envelope) => envelope,
                // Some servers print banners.
                Err(error) if error.request_id().is_none() => continue,
                Err(error) => return Err(error.into()),
            };
            match (envelope.kind(), envelope.request_id()) {
                (MessageKind::Notification, _) => {}
                (MessageKind::Request, Some(id)) => {
                    let response = McpResponse::new(id, answer_legacy(&envelope));
                    writeln!(self.to_server, "{response}")?;
                    // The user's time does not count against the server.
                    deadline = Instant::now() + timeout;
                }
                // A late answer to the probe.
                (_, Some(id)) if *id != self.last_id.into() => {}
                _ => return Ok(R::parse_response(envelope.as_json())?.into_result()?),
            }
        }
    }

    fn list_tools(&mut self, meta: &RequestMetaObject) -> Fallible<Vec<Tool>> {
        let (mut tools, mut params) = (Vec::new(), PaginatedRequestParams::new(meta.clone()));
        loop {
            let page = self.request(ListToolsRequest::new(params.clone()), TIMEOUT)?;
            tools.extend(page.tools);
            match page.next_cursor {
                Some(cursor) => params = params.with_cursor(cursor),
                None => return Ok(tools),
            }
        }
    }

    fn call_tool(&mut self, mut params: CallToolRequestParams) -> Fallible<CallToolResult> {
        for _ in 0..MAX_ROUNDS {
            let required = match self.request(CallToolRequest::new(params.clone()), TIMEOUT)? {
                CallToolOutcome::CallToolResult(result) => return Ok(result),
                CallToolOutcome::InputRequiredResult(required) => required,
            };
            let mut responses = InputResponses::new();
            for (key, request) in required.requests() {
                responses.insert(key, ask_user(request)?);
            }
            params = params.retry(&required, responses);
        }
        Err("the server keeps asking for input".into())
    }
}

fn identity() -> Implementation {
    Implementation::new("example-client", "1.0.0")
}

/// Whether only a modern server sends `error`. There is one modern version, so none to retry with.
fn is_modern(error: &RpcError) -> bool {
    matches!(
        error.code,
        RpcError::UNSUPPORTED_PROTOCOL_VERSION | RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY
    )
}

fn ask_user(request: &InputRequest) -> Result<ElicitResult, RpcError> {
    let InputRequest::ElicitRequest(request) = request else {
        return Err(RpcError::method_not_found());
    };
    let ElicitRequestParams::ElicitRequestFormParams(form) = &request.params else {
        return Err(RpcError::invalid_params().with_message("This client shows only forms"));
    };
    let fields: Vec<_> = form.requested_schema.properties.keys().collect();
    eprintln!("{} {fields:?}", form.message);
    Ok(match io::stdin().lines().next() {
        Some(Ok(line)) if line.trim().is_empty() => ElicitResult::decline(),
        Some(Ok(line)) => ElicitResult::accept(&line.parse::<JsonObject>()?)?,
        _ => ElicitResult::cancel(),
    })
}

fn answer_legacy(envelope: &Envelope) -> Result<old::ResultFromClient, RpcError> {
    let old::ServerMessage::Request(message) = envelope.decode()? else {
        return Err(RpcError::invalid_request());
    };
    match message.request {
        old::RequestFromServer::PingRequest(_) => Ok(old::EmptyResult::new().into()),
        request => {
            let answer: old::ElicitResult = ask_user(&request.convert()?.value)?.convert()?.value;
            Ok(answer.into())
        }
    }
}

fn converse(mut connection: Connection, tool: &str, arguments: JsonObject) -> Fallible<()> {
    let forms = ClientElicitation::new().with_form(JsonObject::new());
    let meta = RequestMetaObject::for_client(identity())
        .with_client_capabilities(ClientCapabilities::new().with_elicitation(forms));
    println!("version: {}", connection.open(&meta)?);
    for tool in connection.list_tools(&meta)? {
        println!("tool: {}", tool.name);
    }
    let params = CallToolRequestParams::new(meta, tool).with_arguments(arguments);
    let result = connection.call_tool(params)?;
    let text = result.as_text().unwrap_or_default();
    if result.is_error == Some(true) {
        return Err(text.into());
    }
    match &result.structured_content {
        Some(content) => println!("structured: {content}"),
        None => println!("text: {text}"),
    }
    Ok(())
}

fn run() -> Fallible<()> {
    let command_line: Vec<String> = env::args().skip(1).collect();
    let [tool, arguments, program, rest @ ..] = command_line.as_slice() else {
        return Err("usage: client TOOL ARGUMENTS SERVER [SERVER_ARGUMENT...]".into());
    };
    let arguments = arguments.parse()?;
    let mut server = Command::new(program)
        .args(rest)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let pipes = server.stdin.take().zip(server.stdout.take());
    let (stdin, stdout) = pipes.ok_or("the server has no pipes")?;
    let outcome = converse(Connection::new(stdin, stdout), tool, arguments);
    // Its input is closed now, which asks it to exit.
    let deadline = Instant::now() + Duration::from_secs(2);
    while server.try_wait()?.is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(10));
    }
    server.kill()?;
    outcome
}

fn main() -> ExitCode {
    let outcome = run().inspect_err(|error| eprintln!("error: {error}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
