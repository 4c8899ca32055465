//! Whole servers, each in a process of its own: the processor time of one `greet` call, and the memory
//! of a session.

mod http;
mod messages;
mod process;
mod stdio;

use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;

use crate::rounds::median;
use http::HttpLoad;
use messages::Era;
use process::Process;
use stdio::StdioLoad;

const OURS: &str = "hello";
const RMCP: &str = "rmcp-hello";
const AXUM: &str = "axum-fixed";

/// The subjects take turns, so that a busy spell on the machine costs each the same.
const TURNS: u32 = 20;
/// Each has new processes, and the median counts.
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

fn in_rounds<L: Load, const N: usize>(
    start: impl Fn() -> Result<[L; N]>,
    turn: Duration,
) -> Result<[Cost; N]> {
    let rounds = (0..ROUNDS).map(|_| measure(start()?, turn / 4));
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    let of = |figure: &dyn Fn(&[Cost; N]) -> f64| median(rounds.iter().map(figure).collect());
    Ok(std::array::from_fn(|index| Cost {
        microseconds: of(&|costs| costs[index].microseconds),
        calls_a_second: of(&|costs| costs[index].calls_a_second),
    }))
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
    let (mut text, turn) = (String::new(), Duration::from_millis(millis));
    let time = |cost: Cost| format!("{:.1} µs", cost.microseconds);
    let ratio = |of: Cost, to: Cost| format!("{:.2}×", of.microseconds / to.microseconds);

    text += "\n### A call on stdio\n\n| client | mcp-wire-tokio | rmcp | its time over ours | our calls a second over its |\n|---|--:|--:|--:|--:|\n";
    for era in Era::BOTH {
        let [ours, rmcp] = in_rounds(
            || Ok([StdioLoad::start(OURS, era)?, StdioLoad::start(RMCP, era)?]),
            turn,
        )?;
        let (speed_up, rate) = (ratio(rmcp, ours), ours.calls_a_second / rmcp.calls_a_second);
        writeln!(
            text,
            "| {era} | {} | {} | {speed_up} | {rate:.2}× |",
            time(ours),
            time(rmcp)
        )?;
    }

    text += "\n### A call on HTTP\n\n| client | axum, fixed reply | mcp-wire-tokio | over axum | rmcp | over axum |\n|---|--:|--:|--:|--:|--:|\n";
    for era in Era::BOTH {
        let start = |server| HttpLoad::start(server, era);
        let [axum, ours, rmcp] =
            in_rounds(|| Ok([start(AXUM)?, start(OURS)?, start(RMCP)?]), turn)?;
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
    for era in Era::BOTH {
        let start = |streams| HttpLoad::start(OURS, era)?.with_streams(streams);
        // One long round, as keep-alives are seconds apart.
        let [few, many] = measure([start(10)?, start(10_000)?], turn)?;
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
