//! Reads what a modern server says of a task: how it has ended, or what it asks.

use std::collections::BTreeMap;
use std::time::Duration;

use super::asking::required_in;
use super::following::{interval_in, lacks, text_in};
use super::questions::Asker;
use super::waiter::Plan;
use super::{CallError, ClientSession, Reply};
use crate::bridge::dialect::Dialect;
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::results::{ResultKind, result_in};
use crate::bridge::{Instant, QuestionId};
use crate::v2026_07_28::*;

/// A server may go on showing a question whose answer it has. After this long it wants another.
const TIME_TO_APPLY: Duration = Duration::from_secs(30);

const MAX_ANSWERED: usize = 1024;

/// What a task has asked, so that the user is not asked the same with every poll.
#[derive(Debug, Default)]
pub(super) struct Asked {
    /// What the session answers itself has no id.
    pending: BTreeMap<String, (InputRequest, Option<QuestionId>)>,
    /// To those, until the server has acknowledged them.
    pub answers: InputResponses,
    answered: BTreeMap<String, (InputRequest, Instant)>,
}

impl Asked {
    pub fn note_acknowledged(&mut self, now: Instant) {
        if self.answered.len() >= MAX_ANSWERED {
            self.answered.clear();
        }
        let pending = std::mem::take(&mut self.pending).into_iter();
        self.answered
            .extend(pending.map(|(key, (request, _))| (key, (request, now))));
        self.answers.clear();
    }

    /// Forgets what is not among `requests`, and gives the questions of that.
    fn keep_only(&mut self, requests: &InputRequests) -> Vec<QuestionId> {
        let mut gone = Vec::new();
        self.pending.retain(|key, (request, question)| {
            let is_kept = requests.get(key) == Some(request);
            gone.extend(question.filter(|_| !is_kept));
            is_kept
        });
        self.answers.retain(|key, _| self.pending.contains_key(key));
        gone
    }

    fn is_new(&self, key: &str, request: &InputRequest, now: Instant) -> bool {
        let answered = self
            .answered
            .get(key)
            .filter(|(earlier, _)| earlier == request);
        let is_being_applied =
            answered.is_some_and(|(_, at)| now.saturating_duration_since(*at) < TIME_TO_APPLY);
        !is_being_applied && !self.pending.contains_key(key)
    }
}

fn object_in(task: &JsonValue, key: &str) -> Option<JsonValue> {
    task.get(key).filter(|it| it.as_json().starts_with('{'))
}

/// The error of a task that has none of its own.
fn stopped(task: &JsonValue, words: &str) -> RpcError {
    let message = text_in(task, "statusMessage").map(|it| format!("{words}: {it}"));
    internal(message.unwrap_or_else(|| words.to_owned()))
}

impl ClientSession {
    /// Gives the task's outcome once it has ended. After an error it may still run.
    pub(super) fn read_poll(
        &mut self,
        id: OurId,
        line: &str,
        now: Instant,
    ) -> Result<Option<Result<Reply, CallError>>, CallError> {
        let task = &result_in(line).ok_or_else(|| lacks("status"))?;
        let error = match &*text_in(task, "status").ok_or_else(|| lacks("status"))? {
            "completed" => return Ok(Some(self.result_of(task))),
            "failed" => self.error_of(task),
            "cancelled" => stopped(task, "The task was cancelled"),
            status => {
                let requests =
                    object_in(task, "inputRequests").filter(|_| status == "input_required");
                let requests = requests.map(|it| self.requests_up(&it)).transpose()?;
                self.note_message(id, task);
                if let Some(known) = self.calls.task_mut(id) {
                    known.interval = interval_in(task).unwrap_or(known.interval);
                }
                let asked = self.ask_what_is_new(id, requests.unwrap_or_default(), now);
                return asked.map(|()| None).map_err(CallError::Refused);
            }
        };
        Ok(Some(Err(CallError::Server(error))))
    }

    /// As if the tool's call had been answered with `result`, so that a later revision's is converted.
    fn reply_with(&mut self, result: &str) -> Result<Reply, CallError> {
        self.tool_reply(&format!(r#"{{"jsonrpc":"2.0","id":0,"result":{result}}}"#))
    }

    fn result_of(&mut self, task: &JsonValue) -> Result<Reply, CallError> {
        let result = object_in(task, "result").ok_or_else(|| lacks("result"))?;
        let reply = self.reply_with(result.as_json())?;
        match ResultKind::of(reply.as_json()) {
            ResultKind::Complete => Ok(reply),
            _ => Err(CallError::Unreadable(internal(
                "/result/result: a completed task must have a final result",
            ))),
        }
    }

    fn error_of(&self, task: &JsonValue) -> RpcError {
        let decoder = &self.limits.decoder;
        let error = object_in(task, "error").and_then(|it| decoder.decode(it.as_json()).ok());
        let error = error.unwrap_or_else(|| stopped(task, "The task failed"));
        let dialect = self.state.dialect().unwrap_or(Dialect::MODERN);
        dialect.error_up(error, decoder)
    }

    fn requests_up(&mut self, requests: &JsonValue) -> Result<InputRequests, CallError> {
        let result = format!(r#"{{"resultType":"input_required","inputRequests":{requests}}}"#);
        let required = required_in(&self.reply_with(&result)?)?;
        Ok(required.input_requests.unwrap_or_default())
    }

    /// It also withdraws what is no longer among `requests`.
    fn ask_what_is_new(
        &mut self,
        id: OurId,
        mut requests: InputRequests,
        now: Instant,
    ) -> Result<(), RpcError> {
        let mut asked = self
            .calls
            .task_mut(id)
            .map(|it| std::mem::take(&mut it.asked))
            .unwrap_or_default();
        for question in asked.keep_only(&requests) {
            self.withdraw_question(question, now);
        }
        requests.retain(|key, request| asked.is_new(key, request, now));
        let Some((call, Plan::Repeat(repeat))) =
            self.calls.waiter(id).map(|it| (it.call, &it.plan))
        else {
            return Ok(());
        };
        self.admit_requests(&repeat.request, &requests)?;
        for (key, request) in requests {
            let question = match self.own_answer(&request) {
                Some(response) => asked.answers.insert(&key, response).and(None),
                None => Some(self.open_question(
                    Some(call),
                    request.clone(),
                    Asker::Key(key.clone()),
                    now,
                )),
            };
            asked.pending.insert(key, (request, question));
        }
        if let Some(task) = self.calls.task_mut(id) {
            task.asked = asked;
        }
        Ok(())
    }
}
