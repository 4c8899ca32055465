//! Our client and our endpoint in seeded runs over a bad link, while the server restarts now and then.
//!
//! Each call has a tool of its own name, which its form, its answer and its result repeat.

mod handler;
mod host;
mod link;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant, UNIX_EPOCH};

use fastrand::Rng;
use mcp_wire::bridge::*;
use mcp_wire::streamable::{Client, Endpoint, EndpointLimits};
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::simulation::Tally;
use crate::support::*;
use handler::Work;
use host::Call;
use link::Link;

const SEEDS: u64 = 60;
const STEPS: usize = 400;

const LIMITS: Limits = Limits::new()
    .with_max_requests(8)
    .with_response_timeout(SECOND.saturating_mul(25))
    .with_input_timeout(SECOND.saturating_mul(20));

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sessions {
    Local,
    Sealed,
    None,
}

struct Run<'a> {
    rng: Rng,
    tally: &'a mut Tally,
    version: &'static str,
    sessions: Sessions,
    start: Instant,
    now: Instant,
    client: Client,
    endpoint: Endpoint,
    link: Link,
    owed: BTreeMap<CallId, Call>,
    questions: BTreeMap<QuestionId, String>,
    working: BTreeMap<CallId, Work>,
    /// Each tool that any endpoint has been asked to run, and whether as a retry.
    runs: BTreeSet<(String, bool)>,
    /// The tools of which the client has said that they have not run.
    unrun: BTreeSet<String>,
    names: usize,
}

impl<'a> Run<'a> {
    fn new(seed: u64, tally: &'a mut Tally) -> Self {
        let mut rng = Rng::with_seed(seed);
        let version = rng
            .choice([
                MODERN,
                MODERN,
                LATEST_LEGACY,
                LATEST_LEGACY,
                "2025-06-18",
                BATCHING,
            ])
            .unwrap();
        let sessions = rng
            .choice([
                Sessions::Local,
                Sessions::Local,
                Sessions::Sealed,
                Sessions::None,
            ])
            .unwrap();
        let meta = typed(json!({VERSION: MODERN, CAPABILITIES: client_capabilities()}));
        let session = ClientSession::new(meta)
            .with_limits(LIMITS)
            .with_questions_as_events();
        let now = Instant::now();
        let mut run = Self {
            client: Client::new(session, "http://localhost/mcp").unwrap(),
            endpoint: Endpoint::new(ServerSession::relaying(), &[0; 32]),
            link: Link::default(),
            owed: BTreeMap::new(),
            questions: BTreeMap::new(),
            working: BTreeMap::new(),
            runs: BTreeSet::new(),
            unrun: BTreeSet::new(),
            names: 0,
            start: now,
            rng,
            tally,
            version,
            sessions,
            now,
        };
        run.restart();
        run
    }

    fn restart(&mut self) {
        // A modern server serves legacy clients too, so that a wrong fallback would work and show.
        let versions = [self.version.into(), LATEST_LEGACY.into()];
        let versions = &versions[..if self.version == MODERN { 2 } else { 1 }];
        let template = ServerSession::from_discovery(typed(discovery(server_capabilities())));
        let template = template.with_versions(versions).with_limits(LIMITS);
        let limits = EndpointLimits::new()
            .with_max_unread_bytes(600)
            .with_max_replay_bytes(3000)
            .with_max_awaited_bytes(2000);
        let endpoint =
            Endpoint::new(template, &[(); 32].map(|()| self.rng.u8(..))).with_limits(limits);
        let wall_time = UNIX_EPOCH + (self.now - self.start);
        self.endpoint = match self.sessions {
            Sessions::Local => endpoint,
            Sessions::Sealed => {
                endpoint.with_sealed_sessions(StateKey::new(&[7; 32]), wall_time, self.now)
            }
            Sessions::None => endpoint.without_sessions(),
        };
        self.working.clear();
        self.link.crash();
    }

    fn step(&mut self, time: Duration) {
        self.now += time;
        if self.client.poll_timeout().is_some_and(|it| it <= self.now) {
            self.client.handle_timeout(self.now);
        }
        if self
            .endpoint
            .poll_timeout()
            .is_some_and(|it| it <= self.now)
        {
            self.endpoint.handle_timeout(self.now);
        }
        self.read_client();
        self.link.advance(
            &mut self.rng,
            &mut self.client,
            &mut self.endpoint,
            self.now,
        );
        self.read_endpoint();
        self.read_client();
    }

    fn held(&self) -> [usize; 2] {
        [
            self.client.check_invariants().unwrap(),
            self.endpoint.check_invariants().unwrap(),
        ]
    }

    fn play(&mut self) {
        for _ in 0..STEPS {
            match self.rng.u8(..100) {
                0 if self.rng.bool() => self.restart(),
                1 if self.rng.bool() => self.endpoint.shut_down(self.now),
                2..=4 => {
                    _ = self
                        .endpoint
                        .broadcast(from_server(updated("file:///a")), self.now)
                }
                5..=19 => self.link.harm_one(&mut self.rng),
                20..=39 => self.user_acts(),
                40..=69 => self.handler_acts(false),
                _ => {}
            }
            let longest = if self.rng.u8(..50) == 0 { 20_000 } else { 300 };
            let time = Duration::from_millis(self.rng.u64(..longest));
            self.step(time);
            self.held();
            self.restart_if_shut_down();
        }
    }

    fn restart_if_shut_down(&mut self) {
        if self.endpoint.is_shut_down() {
            self.tally.note("shut down");
            self.restart();
        }
    }

    /// On a link that does no more harm, until no call is open.
    fn calm_down(&mut self, time: Duration) {
        for _ in 0..2000 {
            if self.owed.values().all(|it| it.name.is_none()) {
                return;
            }
            self.answer();
            self.handler_acts(true);
            self.step(time);
        }
        panic!("a call never ends");
    }

    /// After a long quiet, each subscription hears of a change and nothing else is held. What a
    /// session leaks would go with it, so this looks before the client closes.
    fn rest(&mut self) {
        self.calm_down(SECOND / 4);
        for _ in 0..400 {
            self.step(5 * SECOND);
            self.restart_if_shut_down();
        }
        let (wanted, granted) = (self.owed.len(), self.endpoint.subscriptions().count());
        let (listeners, needed) = match (self.version, self.sessions) {
            // Each has a call and a request, and at the endpoint a session and its caller too.
            (MODERN, _) => (wanted, [2 * wanted, 4 * wanted]),
            (_, Sessions::None) => (0, [wanted, 0]),
            // Beside them are the GET stream, and the one resource or the session.
            _ => (wanted, [wanted + 2, granted + 2]),
        };
        let held = self.held();
        assert!(held[0] <= needed[0] && held[1] <= needed[1], "{held:?}");

        let before = self.tally.count("list_changed");
        (self.endpoint).broadcast(from_server(tools_changed()), self.now);
        (0..100).for_each(|_| self.step(SECOND / 100));
        assert_eq!(self.tally.count("list_changed") - before, listeners);
    }

    fn finish(&mut self) {
        self.restart();
        (0..200).for_each(|_| self.step(SECOND / 2));
        let mut last = Tally::default();
        std::mem::swap(self.tally, &mut last);
        self.call();
        self.calm_down(SECOND / 100);
        std::mem::swap(self.tally, &mut last);
        assert_eq!(
            last.count("plain result"),
            1,
            "the two have not found each other again"
        );

        self.client.close(self.now);
        (0..100).for_each(|_| self.step(SECOND / 10));
        assert!(self.client.is_closed() && self.link.is_empty());
        assert!(self.owed.is_empty() && self.questions.is_empty() && self.working.is_empty());
        self.step(1800 * SECOND);
        assert_eq!(self.held(), [0, 0]);
        assert_eq!(
            [self.client.poll_timeout(), self.endpoint.poll_timeout()],
            [None, None]
        );
        let lie = self.runs.iter().find(|(name, _)| self.unrun.contains(name));
        assert_eq!(lie, None, "a call has run that was said not to have");
    }
}

#[test]
fn each_call_ends_once_none_runs_twice_and_nothing_is_left() {
    let mut tally = Tally::default();
    for seed in 0..SEEDS {
        let mut run = Run::new(seed, &mut tally);
        println!("seed {seed}: {} with {:?}", run.version, run.sessions);
        run.play();
        run.rest();
        run.finish();
    }
    tally.assert_reached(&[
        "plain result",
        "result after a form",
        "has not run",
        "may have run",
        "closed",
        "timed out",
        "resumed",
        "renewed",
        "overflowed",
        "shut down",
        "notifications/progress",
        "notifications/resources/updated",
    ]);
}
