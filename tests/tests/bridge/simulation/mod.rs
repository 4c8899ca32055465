//! Seeded runs in which the peer and the user do everything in any order, late, twice or never,
//! and some of the peer's lines are broken.

mod client;
mod host;
mod server;

use std::collections::BTreeMap;

use fastrand::Rng;
use mcp_wire::Decoder;
use mcp_wire::bridge::Limits;
use serde_json::Value;

use crate::support::{SECOND, nested};

const SEEDS: u64 = 200;
const STEPS: usize = 200;

const LIMITS: Limits = Limits::new()
    .with_decoder(Decoder::new().with_max_bytes(2000))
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

/// `message` as a line that cannot be read and still names its id, with its keys in any order.
fn broken(rng: &mut Rng, message: &Value) -> String {
    let unreadable = match rng.u8(..4) {
        0 => nested(130),
        1 => "NaN".to_owned(),
        2 => format!("{:?}", "x".repeat(3000)),
        _ => format!("{:?}", "x".repeat(140_000)),
    };
    let member = |(key, value): (&String, &Value)| match key.as_str() {
        "params" | "result" | "error" => format!(r#""{key}":{{"a":{unreadable}}}"#),
        _ => format!(r#""{key}":{value}"#),
    };
    let mut members = Vec::from_iter(message.as_object().unwrap().iter().map(member));
    rng.shuffle(&mut members);
    format!("{{{}}}", members.join(","))
}

fn cut_short(rng: &mut Rng, message: &Value) -> String {
    let line = message.to_string();
    line[..rng.usize(1..line.len())].to_owned()
}

/// The messages in a line, which may be a batch.
fn elements(line: Value) -> Vec<Value> {
    match line {
        Value::Array(messages) => messages,
        message => vec![message],
    }
}

/// How often each thing happened, to show that the runs reach it.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<String, usize>);

impl Tally {
    pub fn note(&mut self, what: impl Into<String>) {
        *self.0.entry(what.into()).or_default() += 1;
    }

    pub fn count(&self, thing: &str) -> usize {
        let counts = self.0.iter().filter(|(what, _)| what.contains(thing));
        counts.map(|(_, count)| count).sum()
    }

    #[track_caller]
    pub fn assert_reached(&self, things: &[&str]) {
        for thing in things {
            let count = self.count(thing);
            assert!(count >= 5, "{thing} happened {count} times: {:#?}", self.0);
        }
    }
}
