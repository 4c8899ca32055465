//! A stdio client for servers of either era. It lists the tools and calls one.
//!
//! `cargo run --example client -- TOOL ARGUMENTS SERVER [SERVER_ARGUMENT...]`
//!
//! `ARGUMENTS` is a JSON object. So is each answer to a form, on one line of standard input.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use mcp_wire::bridge::{ClientEvent, ClientSession, Limits};
use mcp_wire::v2026_07_28::*;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const LIMITS: Limits = Limits::new()
    .with_response_timeout(Duration::from_secs(60))
    .with_max_rounds(10);

struct Connection {
    session: ClientSession,
    to_server: ChildStdin,
    from_server: Receiver<Vec<u8>>,
}

impl Connection {
    fn new(to_server: ChildStdin, stdout: ChildStdout) -> Self {
        // A thread reads, as a pipe has no timeout.
        let (sender, from_server) = mpsc::channel();
        let mut lines = BufReader::new(stdout).split(b'\n').map_while(Result::ok);
        thread::spawn(move || lines.try_for_each(|line| sender.send(line)));

        let identity = Implementation::from_name_and_version("example-client", "1.0.0");
        let forms = ClientElicitation::new().with_form(JsonObject::new());
        let meta = RequestMetaObject::for_client(identity)
            .with_client_capabilities(ClientCapabilities::new().with_elicitation(forms));
        Self {
            session: ClientSession::new(meta).with_limits(LIMITS),
            to_server,
            from_server,
        }
    }

    /// Sends a request and waits for its result.
    fn request<R>(&mut self, request: R) -> Fallible<R::Result>
    where
        R: McpRequest + Into<RequestFromClient>,
    {
        let session = &mut self.session;
        let sent = session.request(request, Instant::now());
        loop {
            while let Some(message) = session.poll_transmit() {
                writeln!(self.to_server, "{message}")?;
            }
            while let Some(event) = session.poll_event() {
                match event {
                    ClientEvent::Response { call, outcome } if call == sent => {
                        return Ok(outcome?.parse::<R>()?);
                    }
                    ClientEvent::Ignored { excerpt, .. } => eprintln!("the server said: {excerpt}"),
                    _ => {}
                }
            }
            let left = |deadline| deadline - Instant::now();
            let left = session.poll_timeout().map_or(Duration::MAX, left);
            match self.from_server.recv_timeout(left) {
                Ok(line) => session.handle_input(&line, Instant::now()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => session.handle_close(),
            }
            session.handle_timeout(Instant::now());
        }
    }

    fn list_tools(&mut self) -> Fallible<Vec<Tool>> {
        let (mut tools, mut params) =
            (Vec::new(), PaginatedRequestParams::new(self.session.meta()));
        loop {
            let page = self.request(ListToolsRequest::new(params.clone()))?;
            tools.extend(page.tools);
            match page.next_cursor {
                Some(cursor) => params = params.with_cursor(cursor),
                None => return Ok(tools),
            }
        }
    }

    fn call_tool(&mut self, mut params: CallToolRequestParams) -> Fallible<CallToolResult> {
        for _ in 0..=LIMITS.max_rounds {
            let required = match self.request(CallToolRequest::new(params.clone()))? {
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

fn converse(mut connection: Connection, tool: &str, arguments: JsonObject) -> Fallible<()> {
    let meta = connection.session.meta();
    connection.request(DiscoverRequest::new(RequestParams::new(meta.clone())))?;
    let version = connection
        .session
        .version()
        .ok_or("the session is closed")?;
    println!("version: {version}");
    for tool in connection.list_tools()? {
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
