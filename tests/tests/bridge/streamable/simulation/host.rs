//! The client's user, who checks all that the client tells.

use super::*;

pub struct Call {
    /// `None` for a subscription.
    pub name: Option<String>,
    progress: f64,
}

impl Run<'_> {
    pub fn call(&mut self) {
        self.names += 1;
        let name = format!("tool-é{}", self.names);
        let params = json!({"name": name, "_meta": {"progressToken": "p"}});
        self.ask("tools/call", params, Some(name));
    }

    fn ask(&mut self, method: &str, params: Value, name: Option<String>) {
        let request: RequestFromClient =
            typed(json!({"method": method, "params": with_meta(params)}));
        let call = self.client.session_mut().request(request, self.now);
        self.owed.insert(
            call,
            Call {
                name,
                progress: 0.0,
            },
        );
    }

    pub fn user_acts(&mut self) {
        match self.rng.u8(..10) {
            0 => {
                let call = self.rng.choice(self.owed.keys()).copied();
                self.owed.retain(|it, _| Some(*it) != call);
                call.into_iter()
                    .for_each(|it| self.client.session_mut().cancel(it));
            }
            1 => {
                let filter =
                    json!({"toolsListChanged": true, "resourceSubscriptions": ["file:///a"]});
                self.ask(
                    "subscriptions/listen",
                    json!({"notifications": filter}),
                    None,
                );
            }
            2..=5 => self.call(),
            _ => self.answer(),
        }
    }

    pub fn answer(&mut self) {
        if let Some((question, name)) = self.questions.pop_first() {
            let answer: ElicitResult =
                typed(json!({"action": "accept", "content": {"name": name}}));
            self.client
                .session_mut()
                .answer(question, answer, self.now)
                .unwrap();
        }
    }

    pub fn read_client(&mut self) {
        while let Some(event) = self.client.poll_event() {
            match event {
                ClientEvent::Response { call, outcome } => self.read_outcome(call, outcome),
                ClientEvent::Question {
                    question, request, ..
                } => {
                    let name = written(&request)["params"]["message"]
                        .as_str()
                        .unwrap()
                        .to_owned();
                    assert!(
                        self.questions.values().all(|it| *it != name),
                        "{name} asks twice"
                    );
                    self.questions.insert(question, name);
                }
                ClientEvent::Withdrawn { question, .. } => {
                    assert!(self.questions.remove(&question).is_some())
                }
                ClientEvent::Notification { call, notification } => {
                    self.tally.note(notification.method());
                    if let NotificationFromServer::ProgressNotification(report) = notification {
                        let last = &mut self.owed.get_mut(&call.unwrap()).unwrap().progress;
                        assert!(
                            report.params.progress
                                > std::mem::replace(last, report.params.progress)
                        );
                    }
                }
                // Each message that arrives is whole.
                ClientEvent::Ignored { error, .. } => {
                    assert_eq!(error.code, RpcError::INTERNAL_ERROR, "{error}")
                }
                other => panic!("{other:?}"),
            }
        }
        while let Some(action) = self.client.poll_transmit(self.now) {
            if let mcp_wire::streamable::Action::Send(_, request) = &action {
                let body = String::from_utf8_lossy(request.body());
                let is_hello = body.contains(r#""initialize""#);
                assert!(
                    !is_hello || self.version != MODERN,
                    "a modern server is taken for a legacy one"
                );
                if request.headers().contains_key("last-event-id") {
                    self.tally.note("resumed");
                }
                if is_hello && !self.runs.is_empty() {
                    self.tally.note("renewed");
                }
            }
            self.link.take(action);
        }
    }

    fn read_outcome(&mut self, call: CallId, outcome: Result<Reply, CallError>) {
        let Some(name) = self.owed.remove(&call).expect("a call ends twice").name else {
            return;
        };
        let what = match outcome.map(|reply| written(&reply)) {
            Ok(result) if result["isError"] == true => "no form without a session",
            Ok(result) => {
                assert_eq!(result["content"][0]["text"], name);
                if self.runs.contains(&(name, true)) {
                    "result after a form"
                } else {
                    "plain result"
                }
            }
            Err(
                CallError::Http {
                    may_have_run: false,
                    ..
                }
                | CallError::NotSent,
            ) => {
                self.unrun.insert(name);
                "has not run"
            }
            Err(CallError::Unreadable(error)) => panic!("{error}"),
            Err(CallError::Http { .. }) => "may have run",
            Err(CallError::Closed) => "closed",
            Err(CallError::TimedOut(_)) => "timed out",
            Err(_) => "error",
        };
        self.tally.note(what);
    }
}
