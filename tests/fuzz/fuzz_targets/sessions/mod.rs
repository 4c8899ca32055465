//! Plays the input as a script for a server's and a client's session.
//!
//! A line that starts with one of a side's command bytes is what its user does. Any other comes
//! from its peer. `.` lets time pass. `tests/fuzz/seeds` has examples.

mod client;
mod server;

use std::time::{Duration, Instant};

use mcp_wire::bridge::Limits;
use mcp_wire::{Decode, Decoder};

/// Low enough for a short script to reach each.
const LIMITS: Limits = Limits::new()
    .with_max_requests(4)
    .with_max_rounds(2)
    .with_max_subscriptions(2)
    .with_max_unsent_bytes(2000)
    .with_response_timeout(Duration::from_secs(25))
    .with_input_timeout(Duration::from_secs(15))
    .with_decoder(Decoder::new().with_max_bytes(1000));

const PAUSE: Duration = Duration::from_secs(10);

trait Side {
    fn play(&mut self, line: &[u8], now: Instant);

    fn handle_timeout(&mut self, now: Instant);

    /// Takes the events and the messages, and checks them.
    fn observe(&mut self);

    /// Checks that nothing is left once all time has run out, and once the peer has gone.
    fn finish(self);
}

fn read<T: Decode>(json: &[u8]) -> Option<T> {
    Decoder::new().decode_slice(json).ok()
}

fn run(mut side: impl Side, script: &[u8]) {
    let mut now = Instant::now();
    for line in script.split(|&byte| byte == b'\n') {
        match line {
            b"." => {
                now += PAUSE;
                side.handle_timeout(now);
            }
            line => side.play(line, now),
        }
        // A line that ends in a space leaves what it causes in the queues.
        if !line.ends_with(b" ") {
            side.observe();
        }
    }
    side.observe();
    side.finish();
}

pub fn play(script: &[u8]) {
    run(server::Server::answering(), script);
    run(server::Server::relaying(), script);
    run(client::Client::new(), script);
    run(client::Client::host(), script);
}
