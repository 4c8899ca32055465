use std::time::Duration;

use super::tasks::status;
use super::*;

impl Host {
    fn call_within(&mut self, timeout: u32, hard_limit: Option<u32>) -> (CallId, Value) {
        let (request, now) = (self.tool_call("a"), self.now);
        let hard_limit = hard_limit.map(|it| SECOND * it);
        (
            self.session
                .request_within(request, SECOND * timeout, hard_limit, now),
            only(self.sent()),
        )
    }

    /// Checks that the call has exactly `left`, and then fails with `limit`.
    #[track_caller]
    fn assert_times_out(&mut self, left: u32, limit: u32) -> CallId {
        assert_eq!(self.session.poll_timeout(), Some(self.now + SECOND * left));
        self.wait(SECOND * left - Duration::from_millis(1));
        assert_eq!(self.events(), []);
        self.wait(Duration::from_millis(1));
        let (call, outcome) = self.outcome();
        assert_eq!(outcome, Err(CallError::TimedOut(SECOND * limit)));
        call
    }
}

#[test]
fn progress_extends_a_call_up_to_its_hard_limit() {
    for version in ERAS {
        let mut host = Host::asking(version);
        let (_, sent) = host.call_within(10, Some(30));
        for step in 0..3 {
            host.wait(SECOND * 9);
            host.read(progress(&sent["params"]["_meta"]["progressToken"], step));
            // The token is the session's, so the user is not told.
            host.assert_quiet();
        }
        host.assert_times_out(3, 30);
        assert_eq!(only(host.sent())["params"]["requestId"], sent["id"]);

        host.call_within(10, Some(30));
        host.assert_times_out(10, 10);
    }
}

#[test]
fn progress_extends_nothing_without_a_hard_limit() {
    let limits = Limits::new().with_response_timeout(SECOND * 10);
    for (limits, left) in [(limits, 1), (limits.with_hard_limit(SECOND * 99), 10)] {
        let mut host = Host::open(MODERN, |it| it.with_limits(limits));
        host.ask(
            "tools/call",
            json!({"name": "a", "_meta": {"progressToken": "p"}}),
        );
        host.wait(SECOND * 9);
        host.read(progress("p", 1));
        assert_eq!(host.notifications().len(), 1);
        host.assert_times_out(left, 10);
    }
}

#[test]
fn a_calls_time_stands_still_while_its_question_is_open() {
    let mut host = Host::asking(MODERN);
    let ((_, sent), (other, _)) = (host.call_within(10, None), host.call_within(20, None));
    assert_eq!(sent["params"]["_meta"].get("progressToken"), None);
    host.wait(SECOND * 4);
    host.read(response(&sent["id"], asking(&["a"], "s")));
    let (question, _) = only(host.questions());
    assert_eq!(host.assert_times_out(16, 20), other);
    host.wait(SECOND * 100);
    host.answer(question);
    host.assert_times_out(6, 10);
}

#[test]
fn a_question_of_no_call_stops_the_time_of_all() {
    let mut host = Host::asking(LATEST_LEGACY);
    host.call_within(10, None);
    host.wait(SECOND * 4);
    host.read(elicit(1));
    host.read(elicit(2));
    let asked = host.questions();
    host.wait(SECOND * 50);
    host.call_within(20, None);
    host.answer(asked[0].0);
    host.wait(SECOND * 50);
    host.answer(asked[1].0);
    host.assert_times_out(6, 10);
    host.assert_times_out(14, 20);
}

#[test]
fn an_unanswered_question_fails_a_modern_call() {
    let mut host = Host::asking(MODERN);
    let (_, sent) = host.call_within(1, None);
    host.read(response(&sent["id"], asking(&["a"], "s")));
    let (question, _) = only(host.questions());
    host.wait(SECOND * 600);
    host.assert_withdrawn(question);
    host.assert_refused(-32603, "no answer from the client");
    host.assert_empty();
}

#[test]
fn a_task_ends_at_the_hard_limit_or_when_a_poll_gets_no_answer() {
    let limits = Limits::new().with_response_timeout(SECOND);
    let (mut host, _) = Host::following(limits.with_hard_limit(SECOND * 3));
    host.poll(status("working", json!({})));
    // The next poll would be too late, so it comes early.
    host.wait(SECOND / 2);
    host.serve("tasks/get", status("working", json!({})));
    assert_eq!(host.session.poll_timeout(), Some(host.now + SECOND / 2));
    host.wait(SECOND / 2);
    assert_eq!(host.outcome().1, Err(CallError::TimedOut(SECOND * 3)));
    assert_eq!(only(host.sent())["method"], "tasks/cancel");

    let (mut host, _) = Host::following(limits);
    host.wait(SECOND * 2);
    host.assert_times_out(1, 1);
}
