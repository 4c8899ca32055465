//! The endpoint's handler, which checks that no tool runs twice.

use super::*;

/// A request that the handler has.
pub struct Work {
    name: String,
    is_retry: bool,
    progress: f64,
}

impl Run<'_> {
    pub fn handler_acts(&mut self, is_hurried: bool) {
        let Some(call) = self.rng.choice(self.working.keys()).copied() else {
            return;
        };
        let work = self.working.get_mut(&call).unwrap();
        let result = match if is_hurried { 9 } else { self.rng.u8(..10) } {
            0 => {
                self.endpoint.release_connection(call, self.now);
                return;
            }
            1..=4 => {
                for _ in 0..self.rng.u8(1..6) {
                    work.progress += 1.0;
                    self.endpoint
                        .report_progress(call, work.progress, None, None, self.now);
                }
                return;
            }
            5 | 6 if !work.is_retry => {
                let mut params = form();
                params["message"] = json!(work.name);
                asking_for("elicitation/create", params)
            }
            _ => text(&work.name),
        };
        self.working.remove(&call);
        self.endpoint.respond(call, Ok(result), self.now);
    }

    pub fn read_endpoint(&mut self) {
        while let Some((event, _)) = self.endpoint.poll_event() {
            match event {
                ServerEvent::Request { call, request } => {
                    self.read_request(call, &written(&request))
                }
                ServerEvent::Cancelled { call } => _ = self.working.remove(&call),
                ServerEvent::Overflowed { .. } => self.tally.note("overflowed"),
                _ => {}
            }
        }
    }

    fn read_request(&mut self, call: CallId, request: &Value) {
        let Some(name) = request["params"]["name"].as_str().map(str::to_owned) else {
            return self.endpoint.acknowledge(call, self.now);
        };
        let answer = request["params"]["inputResponses"].get("q");
        assert!(
            answer.is_none_or(|it| it["content"]["name"] == name),
            "{request}"
        );
        let is_retry = answer.is_some();
        assert!(
            self.runs.insert((name.clone(), is_retry)),
            "{name} runs twice"
        );
        let progress = if is_retry { 1000.0 } else { 0.0 };
        self.working.insert(
            call,
            Work {
                name,
                is_retry,
                progress,
            },
        );
    }
}
