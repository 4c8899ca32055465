//! Follows the task that a tool's call has become, until it has the tool's result.
//!
//! ```text
//!   Polling <──────────────> Resting <──────────────> Updating
//!            the server's      ^ │    all is answered
//!            interval          │ │
//!              a broken stream │ v a legacy server
//!                         AwaitingResult
//! ```

use std::time::Duration;

use super::call_state::{Call, CallState};
use super::polls::Asked;
use super::waiter::Plan;
use super::{CallError, ClientEvent, ClientSession, Help, Reply};
use crate::bridge::Instant;
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::requests::{INPUT_RESPONSES, edit_meta, with_meta};
use crate::bridge::results::{ResultKind, payload_of, result_in};
use crate::bridge::tasks::{self, TASK_ID, task_of};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

const LEGACY_STATUS: &str = "notifications/tasks/status";

const USUAL_INTERVAL: Duration = Duration::from_secs(1);

/// A server that says 0 is not asked without a pause.
const MIN_INTERVAL: Duration = Duration::from_millis(20);

/// A call with less than the interval left is polled this long before its end.
const LAST_CHANCE: Duration = Duration::from_millis(500);

/// How many requests in a row may fail for a reason that can pass. To repeat one does no harm.
const MAX_MISSES: usize = 3;

/// A `tasks/result` whose stream lasted this long was cut for being idle, which is no miss.
const IDLE_STREAM: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct Task {
    pub id: String,
    pub interval: Duration,
    pub step: Step,
    pub asked: Asked,
    message: Option<String>,
    misses: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    /// Until then.
    Resting(Instant),
    Polling,
    Updating,
    /// Since then.
    AwaitingResult(Instant),
}

impl Step {
    pub fn awaits_result(self) -> bool {
        matches!(self, Self::AwaitingResult(_))
    }
}

impl Task {
    pub fn alarm(&self) -> Option<Instant> {
        match self.step {
            Step::Resting(until) => Some(until),
            _ => None,
        }
    }
}

pub(super) fn text_in(task: &JsonValue, key: &str) -> Option<String> {
    Some(task.get(key)?.as_str()?.into_owned())
}

pub(super) fn interval_in(task: &JsonValue) -> Option<Duration> {
    let milliseconds = task.get("pollIntervalMs")?.as_f64()?;
    let interval = Duration::try_from_secs_f64(milliseconds / 1000.0).ok()?;
    Some(interval.max(MIN_INTERVAL))
}

pub(super) fn lacks(member: &str) -> CallError {
    CallError::Unreadable(internal(format!(
        "/result/{member}: it is missing, or of another type"
    )))
}

impl ClientSession {
    /// The task that the response `line` has in place of a result.
    pub(super) fn task_in(&self, line: &str) -> Option<JsonValue> {
        if self.state.legacy().is_some() {
            return result_in(line)?.get("task").filter(|it| !it.is_null());
        }
        ResultKind::of(line).is_task().then(|| result_in(line))?
    }

    /// Whether the server may answer this call with a task for the session to follow.
    pub(super) fn may_become_task(&self, call: &Call) -> bool {
        match &call.state {
            CallState::Sent(waiter, _) if self.help == Help::Tasks => match &waiter.plan {
                Plan::Repeat(repeat) if self.state.legacy().is_some() => repeat.is_task,
                _ => call.method == CallToolRequest::METHOD,
            },
            _ => false,
        }
    }

    /// From `Sent` to `Following`, if the response `line` is a task. Says whether it was.
    pub(super) fn follow_if_task(&mut self, id: OurId, line: &str, now: Instant) -> bool {
        let is_expected = self
            .calls
            .get(id)
            .is_some_and(|it| self.may_become_task(it));
        let Some(created) = &is_expected.then(|| self.task_in(line)).flatten() else {
            return false;
        };
        let Some(task_id) = text_in(created, TASK_ID) else {
            self.complete(id, Err(lacks(TASK_ID)), now);
            return true;
        };
        let Some(mut call) = self.calls.remove(id) else {
            return true;
        };
        let CallState::Sent(mut waiter, _) = call.state else {
            return true;
        };
        waiter.is_continued = true;
        let task = Box::new(Task {
            id: task_id,
            message: text_in(created, "statusMessage"),
            interval: interval_in(created).unwrap_or(USUAL_INTERVAL),
            step: Step::Polling,
            misses: 0,
            asked: Asked::default(),
        });
        call.state = CallState::Following(waiter, task);
        self.calls.insert(id, call);
        self.report_task(id);
        let is_working = text_in(created, "status").is_some_and(|it| it == "working");
        match is_working && self.state.legacy().is_none() {
            true => self.rest(id, now),
            false => self.ask_about_task(id, now),
        }
        true
    }

    fn report_task(&mut self, id: OurId) {
        if let Some(CallState::Following(waiter, task)) = self.calls.state(id) {
            let (call, task_id, message) = (waiter.call, task.id.clone(), task.message.clone());
            self.events.offer(ClientEvent::TaskStatus {
                call,
                task_id,
                message,
            });
        }
    }

    pub(super) fn note_message(&mut self, id: OurId, status: &JsonValue) {
        let message = text_in(status, "statusMessage");
        if let Some(task) = self.calls.task_mut(id).filter(|it| it.message != message) {
            task.message = message;
            self.report_task(id);
        }
    }

    /// Reads the notification if it is a legacy server's `notifications/tasks/status`.
    pub(super) fn read_legacy_task_status(&mut self, envelope: &Envelope<'_>) {
        let is_status = envelope.method() == Some(LEGACY_STATUS);
        let Some(status) = &is_status.then(|| payload_of(envelope)).flatten() else {
            return;
        };
        if let Some(id) = text_in(status, TASK_ID).and_then(|it| self.calls.following(&it)) {
            self.note_message(id, status);
        }
    }

    /// A task that the user has subscribed to need not wait for its poll.
    pub(super) fn poll_if_changed(&mut self, status: &CustomNotification, now: Instant) {
        let id = task_of(status).and_then(|it| self.calls.following(&it));
        if let Some(id) = id.filter(|_| self.state.modern().is_some()) {
            self.ask_if_resting(id, now);
        }
    }

    fn rest(&mut self, id: OurId, now: Instant) {
        let Some(mut call) = self.calls.remove(id) else {
            return;
        };
        if let CallState::Following(waiter, task) = &mut call.state {
            let now = self.stopwatch.at(now);
            let last = waiter
                .clock
                .left(now)
                .and_then(|it| it.checked_sub(LAST_CHANCE));
            let pause = last
                .filter(|it| *it >= MIN_INTERVAL)
                .map_or(task.interval, |it| it.min(task.interval));
            let until = now.checked_add(pause).or(now.checked_add(USUAL_INTERVAL));
            task.step = until.map_or(Step::Polling, Step::Resting);
            waiter.clock.expect_nothing();
        }
        self.calls.insert(id, call);
    }

    fn ask_if_resting(&mut self, id: OurId, now: Instant) {
        if self.calls.state(id).is_some_and(|it| it.alarm().is_some()) {
            self.ask_about_task(id, now);
        }
    }

    /// A server need not take some of the answers without the others.
    fn has_answers(&self, state: &CallState) -> bool {
        let CallState::Following(waiter, task) = state else {
            return false;
        };
        !task.asked.answers.is_empty() && !self.questions.are_open_for(waiter.call)
    }

    /// Sends the task's next request.
    pub(super) fn ask_about_task(&mut self, earlier: OurId, now: Instant) {
        let Some(mut call) = self.calls.remove(earlier) else {
            return;
        };
        let has_answers = self.has_answers(&call.state);
        let CallState::Following(waiter, task) = &mut call.state else {
            return;
        };
        waiter.clock.rewind(self.stopwatch.at(now));
        let plan = Some(&waiter.plan);
        let sent = if self.state.legacy().is_some() {
            // It is answered only when the task has ended.
            waiter.clock.expect_nothing();
            task.step = Step::AwaitingResult(now);
            let params = old::TaskRequestParams::new(task.id.as_str());
            Ok(self.send_own(old::GetTaskPayloadRequest::new(params)))
        } else if has_answers {
            task.step = Step::Updating;
            self.send_about_task(tasks::UPDATE, &task.id, Some(&task.asked.answers), plan)
        } else {
            task.step = Step::Polling;
            self.send_about_task(tasks::GET, &task.id, None, plan)
        };
        self.calls.insert(*sent.as_ref().unwrap_or(&earlier), call);
        if let Err(error) = sent {
            self.fail(earlier, CallError::Refused(error), now);
        }
    }

    /// It has the `_meta` of the call, by which a server may know whose task it is.
    pub(super) fn send_about_task(
        &mut self,
        method: &str,
        task_id: &str,
        answers: Option<&InputResponses>,
        plan: Option<&Plan>,
    ) -> Result<OurId, RpcError> {
        let mut params = JsonObject::new().with(TASK_ID, task_id);
        if let Some(answers) = answers {
            params.insert(INPUT_RESPONSES, JsonValue::from_serialize(answers)?);
        }
        let meta = match plan {
            Some(Plan::Repeat(repeat)) => with_meta(&repeat.request, RequestMetaObject::clone)?,
            _ => self.meta(),
        };
        let mut request = CustomRequest::new(method)
            .with_params(params)
            .with_meta(meta)
            .into();
        edit_meta(&mut request, |meta| meta.progress_token = None)?;
        let id = self.ids.request();
        let line = self.request_line(id, request)?;
        self.send_request(id, line);
        Ok(id)
    }

    /// Reads the outcome of the task's request `id`. A result is its whole line.
    pub(super) fn read_about_task(
        &mut self,
        id: OurId,
        outcome: Result<&str, CallError>,
        now: Instant,
    ) {
        let Some(task) = self.calls.task_mut(id) else {
            return;
        };
        let may_pass = match &outcome {
            Err(CallError::Server(error)) => error.code == RpcError::INTERNAL_ERROR,
            Err(CallError::Http { status, .. }) => {
                status.is_none_or(|it| matches!(it, 429 | 500..))
            }
            other => matches!(other, Err(CallError::Closed)),
        };
        let was_idle = match task.step {
            Step::AwaitingResult(since) => now.saturating_duration_since(since) >= IDLE_STREAM,
            _ => false,
        };
        task.misses = if may_pass && !was_idle {
            task.misses + 1
        } else {
            0
        };
        let was_polled = task.step == Step::Polling && outcome.is_ok();
        let read = match (task.step, outcome) {
            (Step::AwaitingResult(_), Ok(line)) => Ok(Some(self.tool_reply(line))),
            (Step::AwaitingResult(_), Err(error @ CallError::Server(_))) => Ok(Some(Err(error))),
            (_, Err(_)) if may_pass && task.misses < MAX_MISSES => Ok(None),
            (_, Err(error)) => Err(error),
            (Step::Updating, Ok(_)) => {
                task.asked.note_acknowledged(now);
                Ok(None)
            }
            (_, Ok(line)) => self.read_poll(id, line, now),
        };
        self.rest(id, now);
        match read {
            Ok(Some(outcome)) => {
                if let Some(waiter) = self.calls.remove(id).and_then(|it| it.state.into_waiter()) {
                    self.finish(waiter, outcome, now);
                }
            }
            Ok(None) if was_polled => self.update_if_answered(id, now),
            Ok(None) => {}
            Err(error) => self.fail(id, error, now),
        }
    }

    fn update_if_answered(&mut self, id: OurId, now: Instant) {
        if self.calls.state(id).is_some_and(|it| self.has_answers(it)) {
            self.ask_if_resting(id, now);
        }
    }

    pub(super) fn tool_reply(&mut self, line: &str) -> Result<Reply, CallError> {
        self.reply_up(line, CallToolRequest::METHOD.to_owned())
    }

    /// Takes the user's answer, if the call `id` follows a task.
    pub(super) fn answer_in_task(
        &mut self,
        id: OurId,
        key: &str,
        response: &InputResponse,
        now: Instant,
    ) {
        let Some(task) = self.calls.task_mut(id) else {
            return;
        };
        task.asked.answers.insert(key, response.clone());
        self.update_if_answered(id, now);
    }
}
