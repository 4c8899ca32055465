//! Follows the task that a tool's call has become, until it has the tool's result.
//!
//! ```text
//!                 the server's interval                  a legacy server
//!   ──> Resting <───────────────────────> Polling        ──> AwaitingResult
//!          ^                                 │
//!          └─────────── Updating <───────────┘ all is answered, in either state
//! ```

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use super::asking::required_in;
use super::calls::{Call, CallState, Plan};
use super::questions::Asker;
use super::{CallError, ClientEvent, ClientSession, Help, Reply};
use crate::bridge::QuestionId;
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::requests::{INPUT_RESPONSES, edit_meta, with_meta};
use crate::bridge::results::{ResultKind, payload_of, result_in};
use crate::bridge::tasks::{self, TASK_ID};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

const LEGACY_STATUS: &str = "notifications/tasks/status";

const USUAL_INTERVAL: Duration = Duration::from_secs(1);

/// A server that says 0 is not asked without a pause.
const MIN_INTERVAL: Duration = Duration::from_millis(20);

/// How many requests in a row may end without a response. To repeat one does no harm.
const MAX_MISSES: usize = 3;

const MAX_FORSAKEN: usize = 1024;

#[derive(Debug)]
pub(super) struct Task {
    pub id: String,
    message: Option<String>,
    interval: Duration,
    step: Step,
    misses: usize,
    /// What the last poll asked, so that nothing is asked twice. The session's own has no id.
    asked: BTreeMap<String, (InputRequest, Option<QuestionId>)>,
    /// Those that the server has yet to acknowledge.
    answers: InputResponses,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Resting(Instant),
    Polling,
    Updating,
    AwaitingResult,
}

impl Task {
    pub fn alarm(&self) -> Option<Instant> {
        match self.step {
            Step::Resting(until) => Some(until),
            _ => None,
        }
    }
}

/// The latest tool calls that were given up, to which a server may still answer with a task.
#[derive(Debug, Default)]
pub(super) struct Forsaken(VecDeque<OurId>);

fn text_in(task: &JsonValue, key: &str) -> Option<String> {
    Some(task.get(key)?.as_str()?.into_owned())
}

fn interval_in(task: &JsonValue) -> Option<Duration> {
    let milliseconds = task.get("pollIntervalMs")?.as_f64()?;
    let interval = Duration::try_from_secs_f64(milliseconds / 1000.0).ok()?;
    Some(interval.max(MIN_INTERVAL))
}

fn lacks(member: &str) -> CallError {
    CallError::Unreadable(internal(format!(
        "/result/{member}: it is missing, or of another type"
    )))
}

impl ClientSession {
    /// The task that the response `line` has in place of a result.
    fn task_in(&self, line: &str) -> Option<JsonValue> {
        if self.state.legacy().is_some() {
            return result_in(line)?.get("task").filter(|it| !it.is_null());
        }
        ResultKind::of(line).is_task().then(|| result_in(line))?
    }

    /// Whether the server may answer this call with a task for the session to follow.
    fn may_become_task(&self, call: &Call) -> bool {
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
        let CallState::Sent(waiter, _) = call.state else {
            return true;
        };
        let task = Box::new(Task {
            id: task_id,
            message: text_in(created, "statusMessage"),
            interval: interval_in(created).unwrap_or(USUAL_INTERVAL),
            step: Step::Polling,
            misses: 0,
            asked: BTreeMap::new(),
            answers: InputResponses::new(),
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

    fn note_message(&mut self, id: OurId, status: &JsonValue) {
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

    fn rest(&mut self, id: OurId, now: Instant) {
        let Some(mut call) = self.calls.remove(id) else {
            return;
        };
        if let CallState::Following(waiter, task) = &mut call.state {
            let now = self.stopwatch.at(now);
            let until = now
                .checked_add(task.interval)
                .or(now.checked_add(USUAL_INTERVAL));
            task.step = until.map_or(Step::Polling, Step::Resting);
            waiter.clock.expect_nothing();
        }
        self.calls.insert(id, call);
    }

    /// Sends the task's next request. The response to an earlier one no longer counts.
    pub(super) fn ask_about_task(&mut self, earlier: OurId, now: Instant) {
        let Some(mut call) = self.calls.remove(earlier) else {
            return;
        };
        let CallState::Following(waiter, task) = &mut call.state else {
            return;
        };
        let sent = if self.state.legacy().is_some() {
            // It is answered only when the task has ended.
            waiter.clock.expect_nothing();
            task.step = Step::AwaitingResult;
            let params = old::TaskRequestParams::new(task.id.as_str());
            Ok(self.send_own(old::GetTaskPayloadRequest::new(params)))
        } else {
            waiter.clock.rewind(self.stopwatch.at(now));
            // A server need not take some of the answers without the others.
            let is_answered = !task.answers.is_empty() && !self.questions.are_open_for(waiter.call);
            task.step = if is_answered {
                Step::Updating
            } else {
                Step::Polling
            };
            let answers = Some(&task.answers).filter(|_| is_answered);
            let method = if is_answered {
                tasks::UPDATE
            } else {
                tasks::GET
            };
            self.send_about_task(method, &task.id, answers, Some(&waiter.plan))
        };
        self.calls.insert(*sent.as_ref().unwrap_or(&earlier), call);
        if let Err(error) = sent {
            self.fail(earlier, CallError::Refused(error), now);
        }
    }

    /// It has the `_meta` of the call, by which a server may know whose task it is.
    fn send_about_task(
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
        task.misses = if outcome.is_ok() { 0 } else { task.misses + 1 };
        let read = match (task.step, outcome) {
            (Step::AwaitingResult, Ok(line)) => Ok(Some(self.tool_reply(line))),
            (Step::AwaitingResult, Err(error @ CallError::Server(_))) => Ok(Some(Err(error))),
            (Step::Polling | Step::Updating, Err(CallError::Closed))
                if task.misses < MAX_MISSES =>
            {
                Ok(None)
            }
            (_, Err(error)) => Err(error),
            (Step::Updating, Ok(_)) => {
                task.answers.clear();
                Ok(None)
            }
            (_, Ok(line)) => self.read_poll(id, line, now),
        };
        match read {
            Ok(Some(outcome)) => {
                if let Some(waiter) = self.calls.remove(id).and_then(|it| it.state.into_waiter()) {
                    self.finish(waiter, outcome, now);
                }
            }
            Ok(None) => self.rest(id, now),
            Err(error) => self.fail(id, error, now),
        }
    }

    fn tool_reply(&mut self, line: &str) -> Result<Reply, CallError> {
        self.reply_up(line, CallToolRequest::METHOD.to_owned())
    }

    /// As if the tool's call had been answered with `result`.
    fn reply_with(&mut self, id: OurId, result: &str) -> Result<Reply, CallError> {
        let id = id.on_wire();
        self.tool_reply(&format!(
            r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#
        ))
    }

    /// Gives the task's outcome once it has ended. After an error it may still run.
    fn read_poll(
        &mut self,
        id: OurId,
        line: &str,
        now: Instant,
    ) -> Result<Option<Result<Reply, CallError>>, CallError> {
        let polled = &result_in(line).ok_or_else(|| lacks("status"))?;
        let member = |key| polled.get(key).filter(|it| it.as_json().starts_with('{'));
        let stopped = |words: &str| {
            let message = text_in(polled, "statusMessage").map(|it| format!("{words}: {it}"));
            internal(message.unwrap_or_else(|| words.to_owned()))
        };
        let requests = match &*text_in(polled, "status").ok_or_else(|| lacks("status"))? {
            "completed" => {
                let result = member("result").ok_or_else(|| lacks("result"));
                return Ok(Some(
                    result.and_then(|it| self.reply_with(id, it.as_json())),
                ));
            }
            "failed" => {
                let error =
                    member("error").and_then(|it| Decoder::UNLIMITED.decode(it.as_json()).ok());
                let error = error.unwrap_or_else(|| stopped("The task failed"));
                let error = self
                    .state
                    .dialect()
                    .into_iter()
                    .fold(error, |error, it| it.error_up(error));
                return Ok(Some(Err(CallError::Server(error))));
            }
            "cancelled" => {
                return Ok(Some(Err(CallError::Server(stopped(
                    "The task was cancelled",
                )))));
            }
            "input_required" => {
                let requests = member("inputRequests").unwrap_or_else(|| JsonObject::new().into());
                let result =
                    format!(r#"{{"resultType":"input_required","inputRequests":{requests}}}"#);
                required_in(&self.reply_with(id, &result)?)?.input_requests
            }
            _ => None,
        };
        self.note_message(id, polled);
        if let Some(task) = self.calls.task_mut(id) {
            task.interval = interval_in(polled).unwrap_or(task.interval);
        }
        let asked = self.ask_for_task(id, requests.unwrap_or_default(), now);
        asked.map(|()| None).map_err(CallError::Refused)
    }

    /// Asks what is new among `requests`, and withdraws what is no longer among them.
    fn ask_for_task(
        &mut self,
        id: OurId,
        requests: InputRequests,
        now: Instant,
    ) -> Result<(), RpcError> {
        let Some(task) = self.calls.task_mut(id) else {
            return Ok(());
        };
        let (mut asked, gone): (BTreeMap<_, _>, BTreeMap<_, _>) = std::mem::take(&mut task.asked)
            .into_iter()
            .partition(|(key, (request, _))| requests.get(key) == Some(request));
        task.answers.retain(|key, _| asked.contains_key(key));
        for question in gone.into_values().filter_map(|(_, question)| question) {
            self.withdraw_question(question, now);
        }
        let new = Vec::from_iter(
            requests
                .into_iter()
                .filter(|(key, _)| !asked.contains_key(key)),
        );
        let Some((call, Plan::Repeat(repeat))) =
            self.calls.waiter(id).map(|it| (it.call, &it.plan))
        else {
            return Ok(());
        };
        self.admit_requests(
            &repeat.request,
            &Vec::from_iter(new.iter().map(|(_, it)| it)),
        )?;
        let mut own = InputResponses::new();
        for (key, request) in new {
            let question = match self.own_answer(&request) {
                Some(response) => own.insert(&key, response).and(None),
                None => Some(self.open_question(
                    Some(call),
                    request.clone(),
                    Asker::Key(key.clone()),
                    now,
                )),
            };
            asked.insert(key, (request, question));
        }
        if let Some(task) = self.calls.task_mut(id) {
            task.asked = asked;
            task.answers.extend(own);
        }
        Ok(())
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
        task.answers.insert(key, response.clone());
        if (self.calls.waiter(id)).is_some_and(|it| !self.questions.are_open_for(it.call)) {
            self.ask_about_task(id, now);
        }
    }

    /// Cancels the task that `call` has or may still get. Says whether that takes the place of
    /// `notifications/cancelled`, which neither era allows for a task.
    pub(super) fn cancel_task_of(&mut self, id: OurId, call: &Call) -> bool {
        if let CallState::Following(waiter, task) = &call.state {
            return self.cancel_task(&task.id, Some(&waiter.plan));
        }
        if !self.may_become_task(call) {
            return false;
        }
        let Forsaken(ids) = &mut self.forsaken;
        if ids.len() == MAX_FORSAKEN {
            ids.pop_front();
        }
        ids.push_back(id);
        self.state.legacy().is_some()
    }

    fn cancel_task(&mut self, task_id: &str, plan: Option<&Plan>) -> bool {
        let Some(legacy) = self.state.legacy() else {
            return self
                .send_about_task(tasks::CANCEL, task_id, None, plan)
                .is_ok();
        };
        let can_cancel = legacy.task_tools.as_ref().is_some_and(|it| it.can_cancel);
        if can_cancel {
            self.send_own(old::CancelTaskRequest::new(old::TaskRequestParams::new(
                task_id,
            )));
        }
        can_cancel
    }

    /// `line` is a response that no call waits for.
    pub(super) fn cancel_if_forsaken(&mut self, id: OurId, line: &str) {
        let Some(place) = self.forsaken.0.iter().position(|it| *it == id) else {
            return;
        };
        self.forsaken.0.remove(place);
        let task_id = self.task_in(line).and_then(|it| text_in(&it, TASK_ID));
        if let Some(task_id) = task_id.filter(|it| self.calls.following(it).is_none()) {
            self.cancel_task(&task_id, None);
        }
    }
}
