//! The tasks that the server has started, their three methods, and who listens to them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use mcp_wire::ext::tasks::*;
use mcp_wire::v2026_07_28::*;

use crate::connection::Outbox;
use crate::{handlers, lock};

const POLL_INTERVAL_MS: i64 = 100;

/// Tasks are kept for as long as the server runs, as their `ttlMs` says.
#[derive(Clone, Default)]
pub struct Tasks(Arc<Mutex<HashMap<String, Entry>>>);

struct Entry {
    /// What every state of the task shares.
    task: Task,
    state: DetailedTask,
    answers: Vec<ElicitResult>,
    listeners: Vec<Outbox>,
}

impl Entry {
    /// Moves a task on and tells its listeners, unless it has ended.
    fn advance(&mut self, next: impl FnOnce(Task, SystemTime) -> DetailedTask) {
        if self.state.status().is_terminal() {
            return;
        }
        self.state = next(self.task.clone(), SystemTime::now());
        let params = TaskStatusNotificationParams::new(self.state.clone());
        let notification = TaskStatusNotification::new(params);
        (self.listeners).retain(|listener| listener.notify(notification.clone()));
    }

    fn update(&mut self, params: &UpdateTaskRequestParams) -> Result<(), RpcError> {
        let Some(waiting) = self.state.as_input_required_task() else {
            return Ok(());
        };
        let (mut open, mut answers) = (InputRequests::new(), Vec::new());
        for (key, request) in &waiting.input_requests {
            match params.input_response(key)? {
                Some(answer) => answers.push(answer),
                None => drop(open.insert(key, request.clone())),
            }
        }
        if answers.is_empty() {
            return Ok(());
        }
        self.answers.extend(answers);
        let actions: Vec<&str> = self
            .answers
            .iter()
            .map(|answer| answer.action.as_str())
            .collect();
        let result = CallToolResult::text(format!("Answered: {}", actions.join(", ")));
        self.advance(|task, now| match open.is_empty() {
            true => task.into_finished(Ok(result), now),
            false => task.into_input_required(open, now),
        });
        Ok(())
    }
}

impl Tasks {
    /// A new task, which can be polled from now on.
    pub fn start(&self) -> Result<Task, RpcError> {
        let mut id = [0; 16];
        getrandom::fill(&mut id)
            .map_err(|error| RpcError::internal_error().with_message(error.to_string()))?;
        let now = SystemTime::now();
        let task = Task::begin(BASE64_URL_SAFE_NO_PAD.encode(id), now)
            .with_poll_interval_ms(POLL_INTERVAL_MS);
        let entry = Entry {
            task: task.clone(),
            state: task.clone().into_working(now),
            answers: Vec::new(),
            listeners: Vec::new(),
        };
        lock(&self.0).insert(task.task_id.clone(), entry);
        Ok(task)
    }

    pub fn advance(
        &self,
        id: &str,
        next: impl FnOnce(Task, SystemTime) -> DetailedTask,
    ) -> Result<(), RpcError> {
        self.with(id, |entry| entry.advance(next))
    }

    fn with<T>(&self, id: &str, step: impl FnOnce(&mut Entry) -> T) -> Result<T, RpcError> {
        let mut entries = lock(&self.0);
        entries
            .get_mut(id)
            .map(step)
            .ok_or_else(|| handlers::unknown("task", id))
    }

    /// `None` if `request` is not one of the extension's.
    pub fn handle(
        &self,
        request: &RequestFromClient,
    ) -> Result<Option<ResultFromServer>, RpcError> {
        Ok(if let Some(get) = request.parse_as::<GetTaskRequest>()? {
            let state = self.with(&get.params.task_id, |entry| entry.state.clone())?;
            Some(GetTaskResult::new(state).into())
        } else if let Some(update) = request.parse_as::<UpdateTaskRequest>()? {
            self.with(&update.params.task_id, |entry| entry.update(&update.params))??;
            Some(UpdateTaskResult::new().into())
        } else if let Some(cancel) = request.parse_as::<CancelTaskRequest>()? {
            self.advance(&cancel.params.task_id, Task::into_cancelled)?;
            Some(CancelTaskResult::new().into())
        } else {
            None
        })
    }

    /// Acknowledges a subscription with `agreed` and those of `ids` that are tasks.
    pub fn listen(&self, outbox: &Outbox, agreed: SubscriptionFilter, mut ids: Vec<String>) {
        // Under the lock, so that no change falls between the acknowledgement and the listening.
        let mut entries = lock(&self.0);
        ids.sort();
        ids.dedup();
        ids.retain(|id| {
            let entry = entries.get_mut(id);
            entry
                .map(|entry| entry.listeners.push(outbox.clone()))
                .is_some()
        });
        let params = SubscriptionsAcknowledgedNotificationParams::new(agreed.with_task_ids(ids));
        outbox.notify(SubscriptionsAcknowledgedNotification::new(params));
    }
}
