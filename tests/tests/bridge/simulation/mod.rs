//! Seeded runs in which the peer and the user do everything in any order, late, twice or never.

mod client;
mod server;

use std::collections::BTreeMap;

use fastrand::Rng;
use mcp_wire::bridge::Limits;
use serde_json::Value;

use crate::support::SECOND;

const SEEDS: u64 = 200;
const STEPS: usize = 150;

const LIMITS: Limits = Limits::new()
    .with_max_requests(5)
    .with_max_rounds(2)
    .with_max_subscriptions(2)
    .with_response_timeout(SECOND.saturating_mul(40))
    .with_input_timeout(SECOND.saturating_mul(25));

/// Mostly one of the latest, which is likely to be still open.
fn recent<T: Clone>(rng: &mut Rng, items: &[T]) -> Option<T> {
    let reach = if rng.u8(..5) == 0 { items.len() } else { 3 };
    rng.choice(&items[items.len().saturating_sub(reach)..])
        .cloned()
}

/// The messages in a line, which may be a batch.
fn elements(line: Value) -> Vec<Value> {
    match line {
        Value::Array(messages) => messages,
        message => vec![message],
    }
}

/// How often each thing happened, to show that the runs reach it.
#[derive(Default)]
struct Tally(BTreeMap<String, usize>);

impl Tally {
    fn note(&mut self, what: impl Into<String>) {
        *self.0.entry(what.into()).or_default() += 1;
    }

    #[track_caller]
    fn assert_reached(&self, things: &[&str]) {
        for thing in things {
            let counts = self.0.iter().filter(|(what, _)| what.contains(thing));
            let count: usize = counts.map(|(_, count)| count).sum();
            assert!(count >= 5, "{thing} happened {count} times: {:#?}", self.0);
        }
    }
}
