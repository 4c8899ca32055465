//! Whole servers, each in a process of its own: the processor time of one `greet` call, and the memory
//! of a session.

mod http;
mod messages;
mod process;
mod stdio;

use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;

use http::HttpLoad;
use messages::Era;
use process::Process;
use stdio::StdioLoad;

const OURS: &str = "hello";
const RMCP: &str = "rmcp-hello";
const AXUM: &str = "axum-fixed";

/// The subjects take turns, so that a busy spell on the machine costs each the same.
const TURNS: u32 = 20;
/// Each has new processes for every row. A busy spell can outlast a round, so the best one counts.
const ROUNDS: u32 = 7;
const IDLE_SESSIONS: usize = 3_000;

/// Calls on a server, each of whose results is checked.
trait Load {
    fn process(&mut self) -> &mut Process;
    /// Gives the number of calls.
    fn run(&mut self, length: Duration) -> Result<u64>;
}

#[derive(Clone, Copy)]
struct Cost {
    microseconds: f64,
    calls_a_second: f64,
}

/// What a server does between its turns, such as keep-alives, counts too.
fn measure<const N: usize>(mut loads: [impl Load; N], turn: Duration) -> Result<[Cost; N]> {
    let (mut starts, mut calls) = ([Duration::ZERO; N], [0; N]);
    for (load, start) in loads.iter_mut().zip(&mut starts) {
        load.run(turn)?;
        *start = load.process().time()?;
    }
    for _ in 0..TURNS {
        for (load, calls) in loads.iter_mut().zip(&mut calls) {
            *calls += load.run(turn)?;
        }
    }
    let mut costs = [Cost {
        microseconds: 0.0,
        calls_a_second: 0.0,
    }; N];
    for (index, cost) in costs.iter_mut().enumerate() {
        let (time, calls) = (
            loads[index].process().time()? - starts[index],
            calls[index] as f64,
        );
        cost.microseconds = time.as_secs_f64() * 1e6 / calls;
        cost.calls_a_second = calls / (turn * TURNS).as_secs_f64();
    }
    Ok(costs)
}

/// One era's costs.
#[derive(Clone, Copy)]
struct Rows {
    stdio: [Cost; 2],
    http: [Cost; 3],
    streams: [Cost; 2],
}

impl Rows {
    fn measure(era: Era, turn: Duration) -> Result<Self> {
        let stdio = |server| StdioLoad::start(server, era);
        let http = |server| HttpLoad::start(server, era);
        let streams = |count| http(OURS)?.with_streams(count);
        Ok(Self {
            stdio: measure([stdio(OURS)?, stdio(RMCP)?], turn / 4)?,
            http: measure([http(AXUM)?, http(OURS)?, http(RMCP)?], turn / 4)?,
            // Long turns, as keep-alives are seconds apart.
            streams: measure([streams(10)?, streams(10_000)?], turn)?,
        })
    }

    fn best(self, other: Self) -> Self {
        Self {
            stdio: best(self.stdio, other.stdio),
            http: best(self.http, other.http),
            streams: best(self.streams, other.streams),
        }
    }
}

fn best<const N: usize>(one: [Cost; N], other: [Cost; N]) -> [Cost; N] {
    std::array::from_fn(|index| Cost {
        microseconds: one[index].microseconds.min(other[index].microseconds),
        calls_a_second: one[index].calls_a_second.max(other[index].calls_a_second),
    })
}

fn in_rounds(turn: Duration) -> Result<[(Era, Rows); 2]> {
    let [first, second] = Era::BOTH.map(|era| Rows::measure(era, turn).map(|rows| (era, rows)));
    let mut eras = [first?, second?];
    for _ in 1..ROUNDS {
        for (era, rows) in &mut eras {
            *rows = rows.best(Rows::measure(*era, turn)?);
        }
    }
    Ok(eras)
}

fn idle_kibibytes(server: &str) -> Result<f64> {
    let mut load = HttpLoad::start(server, Era::Legacy)?;
    load.run(Duration::from_millis(200))?;
    let before = load.process().memory()?;
    load.open_sessions(IDLE_SESSIONS)?;
    Ok(load.process().memory()?.saturating_sub(before) as f64 / 1024.0 / IDLE_SESSIONS as f64)
}

/// A subject's turn is `millis` long at most.
pub fn report(millis: u64) -> Result<String> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    let (mut text, eras) = (String::new(), in_rounds(Duration::from_millis(millis))?);
    let time = |cost: Cost| format!("{:.1} µs", cost.microseconds);
    let ratio = |of: Cost, to: Cost| format!("{:.2}×", of.microseconds / to.microseconds);

    text += "\n### A call on stdio\n\n| client | mcp-wire-tokio | rmcp | its time over ours | our calls a second over its |\n|---|--:|--:|--:|--:|\n";
    for (era, rows) in eras {
        let [ours, rmcp] = rows.stdio;
        let (speed_up, rate) = (ratio(rmcp, ours), ours.calls_a_second / rmcp.calls_a_second);
        writeln!(
            text,
            "| {era} | {} | {} | {speed_up} | {rate:.2}× |",
            time(ours),
            time(rmcp)
        )?;
    }

    text += "\n### A call on HTTP\n\n| client | axum, fixed reply | mcp-wire-tokio | over axum | rmcp | over axum |\n|---|--:|--:|--:|--:|--:|\n";
    for (era, rows) in eras {
        let [axum, ours, rmcp] = rows.http;
        let cells = [
            time(axum),
            time(ours),
            ratio(ours, axum),
            time(rmcp),
            ratio(rmcp, axum),
        ];
        writeln!(text, "| {era} | {} |", cells.join(" | "))?;
    }

    text += "\n### A call beside open streams\n\n| client | 10 streams | 10,000 streams | ratio |\n|---|--:|--:|--:|\n";
    for (era, rows) in eras {
        let [few, many] = rows.streams;
        writeln!(
            text,
            "| {era} | {} | {} | {} |",
            time(few),
            time(many),
            ratio(many, few)
        )?;
    }

    let (ours, rmcp) = (idle_kibibytes(OURS)?, idle_kibibytes(RMCP)?);
    text += "\n### An idle legacy session\n\n| mcp-wire-tokio | rmcp |\n|--:|--:|\n";
    writeln!(text, "| {ours:.1} KiB | {rmcp:.1} KiB |")?;
    Ok(text)
}
