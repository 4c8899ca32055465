//! A tool call through the bridge's server side, beside a bare decode and encode of it.

use std::collections::VecDeque;
use std::fmt::Display;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use mcp_wire::bridge::{CallId, Limits, ServerEvent, ServerSession};
use mcp_wire::v2025_11_25 as old;
use mcp_wire::v2026_07_28::*;

use crate::rounds::{Times, take_turns};

/// How many requests with ids of their own each run goes through, in a ring.
const RING: usize = 16_384;
const CLIENTS: [ProtocolVersion; 2] = [PROTOCOL_VERSION, old::PROTOCOL_VERSION];
const IN_FLIGHT: [usize; 3] = [1, 10, 10_000];

const HELLO: &str = r#"{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{
    "protocolVersion":"2025-11-25","capabilities":{"elicitation":{"form":{}}},
    "clientInfo":{"name":"editor","version":"1.4.2"}}}"#;

/// Serves one call, and gives the response.
pub type Run = Box<dyn FnMut() -> String>;

/// One client's runs: the bare one, then one for each number of calls in flight.
pub struct Row {
    pub client: ProtocolVersion,
    pub runs: Vec<Run>,
}

fn identity() -> Implementation {
    Implementation::from_name_and_version("bench", "1")
}

fn bare<Request: Decode>(lines: Vec<String>, response: impl Display + 'static) -> Run {
    let mut next = 0;
    Box::new(move || {
        next = (next + 1) % RING;
        let request = Decoder::new().decode_slice::<Request>(lines[next].as_bytes());
        black_box(request.expect("it was written from this type"));
        black_box(&response).to_string()
    })
}

struct Bridged {
    session: ServerSession,
    lines: Vec<String>,
    next: usize,
    calls: VecDeque<CallId>,
    result: CallToolResult,
    now: Instant,
}

impl Bridged {
    fn read(&mut self) {
        self.next = (self.next + 1) % RING;
        self.session
            .handle_input(self.lines[self.next].as_bytes(), self.now);
        while let Some(event) = self.session.poll_event() {
            if let ServerEvent::Request { call, request } = event {
                black_box(&request);
                self.calls.push_back(call);
            }
        }
    }

    /// Takes a new call and answers the oldest.
    fn serve(&mut self) -> String {
        self.read();
        let call = self.calls.pop_front().expect("the call was refused");
        self.session
            .respond(call, Ok(black_box(&self.result)), self.now);
        self.session
            .poll_transmit()
            .expect("there is no response")
            .line
    }
}

fn bridged(era: Era, lines: Vec<String>, result: CallToolResult, in_flight: usize) -> Run {
    let limits = Limits::new().with_max_requests(in_flight);
    let mut bridged = Bridged {
        session: ServerSession::new(identity(), ServerCapabilities::new()).with_limits(limits),
        lines,
        next: 0,
        calls: VecDeque::new(),
        result,
        now: Instant::now(),
    };
    if era == Era::Legacy {
        bridged.session.handle_input(HELLO.as_bytes(), bridged.now);
        bridged.session.poll_transmit();
    }
    (1..in_flight).for_each(|_| bridged.read());
    Box::new(move || bridged.serve())
}

/// The runs for a 2026-07-28 `call` and its `response`, each checked to give the same result.
pub fn rows(call: &str, response: &str) -> Result<Vec<Row>> {
    let ClientMessage::Request(call) = call.parse()? else {
        bail!("the call is no request");
    };
    let outcome = CallToolRequest::parse_response(response)?.into_result()?;
    let result = CallToolResult::try_from(outcome)?;
    let response = ServerMessage::response(&call.id, result.clone());
    let mut rows = Vec::new();
    for client in CLIENTS {
        let line = |id| {
            Ok(client
                .encode(&ClientMessage::request(id, call.request.clone()))?
                .value)
        };
        let lines = (0..RING as u64).map(line).collect::<Result<Vec<_>>>()?;
        let era = client.era().context("an unknown version")?;
        let mut runs = vec![match era {
            Era::Modern => {
                // The session names the server in each modern result.
                let named = result
                    .clone()
                    .with_meta(ResultMetaObject::new().with_server_info(identity()));
                bare::<ClientMessage>(lines.clone(), ServerMessage::response(&call.id, named))
            }
            Era::Legacy => {
                let response: old::ServerMessage = response.clone().convert()?.value;
                bare::<old::ClientMessage>(lines.clone(), response)
            }
        }];
        runs.extend(IN_FLIGHT.map(|count| bridged(era, lines.clone(), result.clone(), count)));
        let result_of = |run: &mut Run| Ok(run().parse::<JsonValue>()?.get("result"));
        let results = runs.iter_mut().map(result_of).collect::<Result<Vec<_>>>()?;
        let is_same = results.iter().all(|it| it.is_some() && *it == results[0]);
        ensure!(is_same, "a {client} client gets {results:?}");
        rows.push(Row { client, runs });
    }
    Ok(rows)
}

fn id(client: &ProtocolVersion, run: usize) -> String {
    format!("Bridge/{client}/{run}")
}

pub fn time(rows: Vec<Row>, length: Duration, times: &mut Times) {
    for Row { client, runs } in rows {
        let runs = runs
            .into_iter()
            .map(|mut run| move || drop(black_box(run())));
        let taken = take_turns(&mut Vec::from_iter(runs), length);
        times.extend((0..).map(|run| id(&client, run)).zip(taken));
    }
}

/// Nothing, if no call was timed.
pub fn report(times: &Times) -> String {
    let row = |client: &ProtocolVersion| {
        let [bare, one, few, many] = [0, 1, 2, 3].map(|run| times.get(&id(client, run)));
        let (bare, one, few, many) = (bare?, one?, few?, many?);
        let (over_bare, over_few) = (one / bare, many / few);
        Some(format!(
            "| {client} | {bare:.0} ns | {one:.0} ns | {over_bare:.2}× | {few:.0} ns | {many:.0} ns | {over_few:.2}× |\n"
        ))
    };
    let head = "\n### A tool call through the bridge\n\n\
        | client | bare decode and encode | through `ServerSession` | ratio | 10 in flight | 10,000 in flight | ratio |\n\
        |---|--:|--:|--:|--:|--:|--:|\n";
    let rows: Option<String> = CLIENTS.iter().map(row).collect();
    rows.map_or_else(String::new, |rows| [head, &rows].concat())
}
