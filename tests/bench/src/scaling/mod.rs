//! How the sessions' time grows with two things that a peer chooses, such as calls and log messages.
//!
//! Each load has `n` of both. Ten times the load should take about ten times as long, not a hundred.

mod client;
mod server;

use std::fmt::Write;
use std::time::Duration;

use anyhow::{Result, ensure};
use mcp_wire::bridge::Limits;
use serde_json::{Value, json};

use crate::rounds::{Times, take_turns, time_of};

const SIZES: [usize; 2] = [1000, 10_000];

const LIMITS: Limits = Limits::new()
    .with_max_requests(usize::MAX)
    .with_max_subscriptions(usize::MAX);

/// Its name, and what runs it and counts the outcomes, of which there must be `n`.
type Load = (&'static str, fn(usize) -> usize);

fn request(id: usize, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

fn response(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

fn uri(number: usize) -> String {
    format!("file:///{number}")
}

fn loads() -> impl Iterator<Item = (&'static str, Load)> {
    let sides = [("server", server::LOADS), ("client", client::LOADS)];
    (sides.into_iter()).flat_map(|(side, loads)| loads.iter().map(move |&load| (side, load)))
}

fn id(side: &str, name: &str, n: usize) -> String {
    format!("Load/{side}/{name}/{n}")
}

pub fn time(length: Duration, times: &mut Times) -> Result<()> {
    for (side, (name, run)) in loads() {
        for n in SIZES {
            let outcomes = run(n);
            ensure!(outcomes == n, "{name}: {outcomes} outcomes of {n}");
        }
        let taken = take_turns(&mut SIZES.map(|n| move || _ = run(n)), length);
        times.extend(SIZES.map(|n| id(side, name, n)).into_iter().zip(taken));
    }
    Ok(())
}

pub fn report(times: &Times) -> Result<String> {
    let mut text = "\n### Ten times the load\n\n\
        | side | load | 1,000 of each | 10,000 of each | ratio |\n\
        |---|---|--:|--:|--:|\n"
        .to_owned();
    for (side, (name, _)) in loads() {
        let [few, many] = SIZES.map(|n| time_of(times, &id(side, name, n)));
        let (few, many) = (few? / 1e6, many? / 1e6);
        let ratio = many / few;
        writeln!(
            text,
            "| {side} | {name} | {few:.1} ms | {many:.1} ms | {ratio:.1}× |"
        )?;
    }
    Ok(text)
}
