//! A stdio host for servers of either era. It lists the tools and calls some, all at once.
//!
//! `cargo run --example client -- [--root DIR]… [--call TOOL ARGUMENTS]… TOOL ARGUMENTS SERVER [SERVER_ARGUMENT…]`
//!
//! `ARGUMENTS` is a JSON object. So is each answer to a form, on one line of standard input.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use mcp_wire::bridge::{CallError, CallId, ClientEvent, ClientSession, Limits, QuestionId, Reply};
use mcp_wire::v2026_07_28::*;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const USAGE: &str =
    "usage: client [--root DIR]... [--call TOOL ARGUMENTS]... TOOL ARGUMENTS SERVER [ARGUMENT...]";

const LIMITS: Limits = Limits::new()
    .with_response_timeout(Duration::from_secs(60))
    .with_hard_limit(Duration::from_secs(3600))
    .with_max_rounds(10);

/// A line, or `None` when there are no more.
enum Input {
    Server(Option<Vec<u8>>),
    User(Option<Vec<u8>>),
}

/// A thread reads, as a pipe has no timeout.
fn read(pipe: impl Read + Send + 'static, from: fn(Option<Vec<u8>>) -> Input, to: Sender<Input>) {
    let lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
    let mut inputs = lines.map(Some).chain([None]).map(from);
    thread::spawn(move || inputs.try_for_each(|input| to.send(input)));
}

fn start(command: &mut Command, sender: &Sender<Input>) -> Fallible<Child> {
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let output = server.stdout.take().ok_or("the server has no pipes")?;
    read(output, Input::Server, sender.clone());
    Ok(server)
}

/// To close its input asks a server to exit.
fn stop(server: &mut Child) -> io::Result<()> {
    server.stdin = None;
    let deadline = Instant::now() + Duration::from_secs(2);
    while server.try_wait()?.is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(10));
    }
    server.kill().and(server.wait().map(drop))
}

struct Host {
    session: ClientSession,
    command: Command,
    server: Child,
    inputs: (Sender<Input>, Receiver<Input>),
    outcomes: HashMap<CallId, Result<Reply, CallError>>,
    /// The open forms, and what the user has typed. Each line answers the oldest.
    forms: VecDeque<QuestionId>,
    typed: VecDeque<Option<Vec<u8>>>,
    has_asked: bool,
}

impl Host {
    /// Drives the session until `call` has ended.
    fn wait_for<R: McpRequest>(&mut self, call: CallId) -> Fallible<R::Result> {
        loop {
            while let Some(event) = self.session.poll_event() {
                self.take(event);
            }
            if self.answer_a_form()? {
                continue;
            }
            while let Some(message) = self.session.poll_transmit() {
                // If the server reads no more, its output will end too.
                (self.server.stdin).take_if(|pipe| writeln!(pipe, "{message}").is_err());
            }
            if let Some(outcome) = self.outcomes.remove(&call) {
                return Ok(outcome?.parse::<R>()?);
            }
            let left = |deadline| deadline - Instant::now();
            let left = self.session.poll_timeout().map_or(Duration::MAX, left);
            match self.inputs.1.recv_timeout(left) {
                Ok(Input::Server(Some(line))) => self.session.handle_input(&line, Instant::now()),
                Ok(Input::Server(None)) if self.session.may_have_died_of_probe() => {
                    stop(&mut self.server)?;
                    self.server = start(&mut self.command, &self.inputs.0)?;
                    self.session.reopen(Instant::now());
                }
                Ok(Input::Server(None)) => self.session.handle_close(),
                Ok(Input::User(line)) => self.typed.push_back(line),
                Err(_) => {}
            }
            self.session.handle_timeout(Instant::now());
        }
    }

    fn take(&mut self, event: ClientEvent) {
        match event {
            ClientEvent::Response { call, outcome } => _ = self.outcomes.insert(call, outcome),
            ClientEvent::Question {
                question, request, ..
            } => self.show(question, &request),
            ClientEvent::Withdrawn { question, .. } => {
                self.forms.retain(|open| *open != question);
                eprintln!("the server has withdrawn a form");
            }
            ClientEvent::TaskStatus {
                message: Some(message),
                ..
            } => eprintln!("{message}"),
            ClientEvent::Ignored { excerpt, .. } => eprintln!("the server said: {excerpt}"),
            ClientEvent::Lost { method, paths } => eprintln!("{method} lost {paths:?}"),
            _ => {}
        }
    }

    fn show(&mut self, question: QuestionId, request: &InputRequest) {
        let elicit = request.as_elicit_request();
        let Some(form) = elicit.and_then(|it| it.params.as_elicit_request_form_params()) else {
            let error = RpcError::invalid_params().with_message("This client shows only forms");
            return self.session.refuse(question, error, Instant::now());
        };
        let fields: Vec<_> = form.requested_schema.properties.keys().collect();
        eprintln!("{} {fields:?}", form.message);
        self.forms.push_back(question);
        if !std::mem::replace(&mut self.has_asked, true) {
            read(io::stdin(), Input::User, self.inputs.0.clone());
        }
    }

    /// Says whether there was a form and an answer for it.
    fn answer_a_form(&mut self) -> Fallible<bool> {
        let (Some(&form), Some(line)) = (self.forms.front(), self.typed.front()) else {
            return Ok(false);
        };
        let answer = match line {
            Some(line) if line.trim_ascii().is_empty() => ElicitResult::decline(),
            Some(line) => ElicitResult::accept(&std::str::from_utf8(line)?.parse::<JsonObject>()?)?,
            None => ElicitResult::cancel(),
        };
        // The end of the input stays, and cancels every further form.
        self.typed.drain(..usize::from(line.is_some()));
        self.forms.pop_front();
        self.session.answer(form, answer, Instant::now())?;
        Ok(true)
    }

    fn converse(&mut self, calls: Vec<(&String, JsonObject)>) -> Fallible<()> {
        let meta = self.session.meta();
        let discover = DiscoverRequest::new(RequestParams::new(meta.clone()));
        let opening = self.session.request(discover, Instant::now());
        self.wait_for::<DiscoverRequest>(opening)?;
        println!(
            "version: {}",
            self.session.version().ok_or(CallError::Closed)?
        );

        let list = ListToolsRequest::new(PaginatedRequestParams::new(meta.clone()));
        let listing = self.session.list(list, Instant::now());
        for tool in self.wait_for::<ListToolsRequest>(listing)?.tools {
            println!("tool: {}", tool.name);
        }

        let send = |(tool, arguments)| {
            let params = CallToolRequestParams::new(meta.clone(), tool).with_arguments(arguments);
            (self.session).request(CallToolRequest::new(params), Instant::now())
        };
        let mut failures = Vec::new();
        for call in Vec::from_iter(calls.into_iter().map(send)) {
            failures.extend(self.print_result(call).err().map(|error| error.to_string()));
        }
        match failures.is_empty() {
            true => Ok(()),
            false => Err(failures.join("\n").into()),
        }
    }

    fn print_result(&mut self, call: CallId) -> Fallible<()> {
        let result = CallToolResult::try_from(self.wait_for::<CallToolRequest>(call)?)?;
        match &result.structured_content {
            _ if result.is_error == Some(true) => return Err(result.all_text().into()),
            Some(content) => println!("structured: {content}"),
            None => println!("text: {}", result.all_text()),
        }
        Ok(())
    }
}

fn run() -> Fallible<()> {
    let command_line: Vec<String> = env::args().skip(1).collect();
    let (mut rest, mut roots, mut calls) = (command_line.as_slice(), Vec::new(), Vec::new());
    let mut command = loop {
        rest = match rest {
            [option, folder, rest @ ..] if option == "--root" => {
                let path =
                    fs::canonicalize(folder).map_err(|error| format!("{folder}: {error}"))?;
                roots.push(Root::from_path(path).ok_or("a root must have a Unicode path")?);
                rest
            }
            [option, tool, arguments, rest @ ..] if option == "--call" => {
                calls.push((tool, arguments.parse()?));
                rest
            }
            [tool, arguments, program, rest @ ..] => {
                calls.push((tool, arguments.parse()?));
                let mut command = Command::new(program);
                command.args(rest);
                break command;
            }
            _ => return Err(USAGE.into()),
        };
    };

    let identity = Implementation::from_name_and_version("example-client", "1.0.0");
    let forms = ClientElicitation::new().with_form(JsonObject::new());
    let meta = RequestMetaObject::for_client(identity)
        .with_client_capabilities(ClientCapabilities::new().with_elicitation(forms));
    let mut session = ClientSession::new(meta)
        .with_limits(LIMITS)
        .with_tasks_followed();
    if !roots.is_empty() {
        session = session.with_roots(roots);
    }
    let inputs = mpsc::channel();
    let mut host = Host {
        session,
        server: start(&mut command, &inputs.0)?,
        command,
        inputs,
        outcomes: HashMap::new(),
        forms: VecDeque::new(),
        typed: VecDeque::new(),
        has_asked: false,
    };
    let outcome = host.converse(calls);
    stop(&mut host.server)?;
    outcome
}

fn main() -> ExitCode {
    let outcome = run().inspect_err(|error| eprintln!("error: {error}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
