//! How the sessions' time grows with two things that a peer chooses, such as calls and log messages.
//!
//! Each load has `n` of both. Ten times the load should take about ten times as long, not a hundred.

mod client;
mod server;

use std::fmt::Write;
use std::time::Instant;

use anyhow::{Result, ensure};
use mcp_wire::bridge::Limits;
use serde_json::{Value, json};

const SIZES: [usize; 2] = [1000, 10_000];
const ROUNDS: usize = 5;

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

fn milliseconds((name, run): Load, n: usize) -> Result<f64> {
    let start = Instant::now();
    let outcomes = run(n);
    ensure!(outcomes == n, "{name}: {outcomes} outcomes of {n}");
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

/// The sizes take turns, and the best turn of each counts.
pub fn report() -> Result<String> {
    let mut text = "\n### Ten times the load\n\n\
        | side | load | 1,000 of each | 10,000 of each | ratio |\n\
        |---|---|--:|--:|--:|\n"
        .to_owned();
    for (side, loads) in [("server", server::LOADS), ("client", client::LOADS)] {
        for &load in loads {
            let mut best = [f64::MAX; 2];
            for _ in 0..ROUNDS {
                for (n, best) in SIZES.into_iter().zip(&mut best) {
                    *best = best.min(milliseconds(load, n)?);
                }
            }
            let (name, [few, many]) = (load.0, best);
            let ratio = many / few;
            writeln!(
                text,
                "| {side} | {name} | {few:.1} ms | {many:.1} ms | {ratio:.1}× |"
            )?;
        }
    }
    Ok(text)
}
