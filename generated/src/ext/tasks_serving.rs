//! A task on the server's side: the requests about it, and the changes that it takes until it ends.

use std::time::SystemTime;

use super::*;
use crate::syntax::read::excerpt;

/// One of the extension's three requests.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TaskRequest {
    /// Answer with a [`GetTaskResult`].
    Get(GetTaskRequestParams),
    /// Use [`DetailedTask::take_answers`], and answer with an [`UpdateTaskResult`].
    Update(UpdateTaskRequestParams),
    /// Use [`DetailedTask::cancel`], and answer with a [`CancelTaskResult`].
    Cancel(CancelTaskRequestParams),
}

impl TaskRequest {
    /// `request` as one of these, or `None` if it has another method.
    ///
    /// # Errors
    ///
    /// Those of [`check_request`], which it calls, or -32602 if the params do not fit.
    pub fn parse(request: &RequestFromClient) -> Result<Option<Self>, RpcError> {
        check_request(request)?;
        let get = request
            .parse_as::<GetTaskRequest>()?
            .map(|it| Self::Get(it.params));
        let update = request
            .parse_as::<UpdateTaskRequest>()?
            .map(|it| Self::Update(it.params));
        let cancel = request
            .parse_as::<CancelTaskRequest>()?
            .map(|it| Self::Cancel(it.params));
        Ok(get.or(update).or(cancel))
    }

    /// The task that it is about.
    pub fn task_id(&self) -> &str {
        match self {
            Self::Get(params) => &params.task_id,
            Self::Update(params) => &params.task_id,
            Self::Cancel(params) => &params.task_id,
        }
    }

    /// The -32602 for a task that is unknown, expired or another caller's.
    pub fn unknown_task(&self) -> RpcError {
        let id = excerpt(self.task_id(), 80);
        RpcError::invalid_params().with_message(format!("Unknown or expired task: {id}"))
    }
}

impl From<&DetailedTask> for TaskStatusNotification {
    fn from(task: &DetailedTask) -> Self {
        Self::new(TaskStatusNotificationParams::new(task.clone()))
    }
}

/// A task that has ended ignores each of these changes. Those that give a `bool` say whether the
/// task changed, and so whether to send a [`TaskStatusNotification`].
impl DetailedTask {
    /// Says what the task is doing. Its open questions stay.
    pub fn report(&mut self, message: impl Into<String>, now: SystemTime) -> bool {
        let open = self
            .as_input_required_task()
            .map(|it| it.input_requests.clone());
        self.change(|task| {
            waiting_for(
                task.with_status_message(message),
                open.unwrap_or_default(),
                now,
            )
        })
    }

    /// Asks for input, in place of any that is still open. A client asks its user once for each key,
    /// so never use one twice in a task.
    pub fn ask(&mut self, requests: impl Into<InputRequests>, now: SystemTime) -> bool {
        self.change(|task| waiting_for(task, requests.into(), now))
    }

    /// Ends the task with what its handler gave, or asks the questions of an `InputRequiredResult`. See
    /// [`Task::into_finished`]. The message of [`Self::report`] is cleared.
    pub fn finish(
        &mut self,
        outcome: Result<impl Into<ResultFromServer>, RpcError>,
        now: SystemTime,
    ) -> bool {
        self.change(|task| unreported(task).into_finished(outcome, now))
    }

    /// Ends the task without a result. The message of [`Self::report`] is cleared.
    pub fn cancel(&mut self, now: SystemTime) -> bool {
        self.change(|task| unreported(task).into_cancelled(now))
    }

    /// Gives the answers in `update` to questions that are open, and closes those questions. When none is
    /// left, the task is working again. Other answers are ignored. If this gives any, the task has changed.
    ///
    /// # Errors
    ///
    /// -32602 with the member's path, if one is not what its question asks for. Nothing changes then.
    pub fn take_answers(
        &mut self,
        update: &UpdateTaskRequestParams,
        now: SystemTime,
    ) -> Result<InputResponses, RpcError> {
        let (mut answers, mut open) = (InputResponses::new(), InputRequests::new());
        for (key, request) in self
            .as_input_required_task()
            .into_iter()
            .flat_map(|it| &it.input_requests)
        {
            let answer: Option<InputResponse> = match request {
                InputRequest::ElicitRequest(_) => {
                    update.input_response::<ElicitResult>(key)?.map(Into::into)
                }
                InputRequest::ListRootsRequest(_) => update
                    .input_response::<ListRootsResult>(key)?
                    .map(Into::into),
                InputRequest::CreateMessageRequest(_) => update
                    .input_response::<CreateMessageResult>(key)?
                    .map(Into::into),
                InputRequest::CustomRequest(_) => update.input_response(key)?,
            };
            match answer {
                Some(answer) => _ = answers.insert(key, answer),
                None => _ = open.insert(key, request.clone()),
            }
        }
        if !answers.is_empty() {
            self.change(|task| waiting_for(task, open, now));
        }
        Ok(answers)
    }

    /// Whether its `ttlMs` has passed since it was created, so that a server may forget it, whatever
    /// its status. It reads `createdAt` in UTC, as [`Task::begin`] writes it.
    pub fn is_expired(&self, now: SystemTime) -> bool {
        let expiry = self.plain().and_then(|task| {
            let ttl = interval(task.ttl_ms.map(|it| it.max(0)))?;
            humantime::parse_rfc3339(&task.created_at)
                .ok()?
                .checked_add(ttl)
        });
        expiry.is_some_and(|expiry| expiry <= now)
    }

    /// Without a copy of its questions or its result.
    fn plain(&self) -> Option<Task> {
        macro_rules! plain {
            ($task:ident) => {
                Task {
                    created_at: $task.created_at.clone(),
                    last_updated_at: $task.last_updated_at.clone(),
                    poll_interval_ms: $task.poll_interval_ms,
                    status: self.status(),
                    status_message: $task.status_message.clone(),
                    task_id: $task.task_id.clone(),
                    ttl_ms: $task.ttl_ms,
                    extra: $task.extra.clone(),
                }
            };
        }
        Some(match self {
            Self::WorkingTask(task) => plain!(task),
            Self::InputRequiredTask(task) => plain!(task),
            Self::CompletedTask(task) => plain!(task),
            Self::FailedTask(task) => plain!(task),
            Self::CancelledTask(task) => plain!(task),
            Self::Unknown(_) => Task::try_from(self).ok()?,
        })
    }

    fn change(&mut self, next: impl FnOnce(Task) -> Self) -> bool {
        let running = self.plain().filter(|task| !task.status.is_terminal());
        running.map(|task| *self = next(task)).is_some()
    }
}

fn waiting_for(task: Task, requests: InputRequests, now: SystemTime) -> DetailedTask {
    match requests.is_empty() {
        true => task.into_working(now),
        false => task.into_input_required(requests, now),
    }
}

fn unreported(task: Task) -> Task {
    Task {
        status_message: None,
        ..task
    }
}
