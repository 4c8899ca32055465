//! A task's way from its start to its result, and the check that a client has declared tasks.

#[path = "tasks_serving.rs"]
mod serving;

use std::time::{Duration, SystemTime};

pub use serving::TaskRequest;

use super::*;
use crate::message::{self, payload};

/// The methods that only a client which declares the extension may call.
const METHODS: [&str; 3] = [
    CancelTaskRequest::METHOD,
    GetTaskRequest::METHOD,
    UpdateTaskRequest::METHOD,
];

/// Checks that a request about tasks declares the extension. That is one of its three methods, or
/// a `subscriptions/listen` with `taskIds`. Any other request passes.
///
/// Before you answer another request with a task, use [`ClientCapabilities::check_extension`].
///
/// # Errors
///
/// -32021 with the missing capability, or -32602 if `_meta` or `taskIds` does not fit.
pub fn check_request(request: &RequestFromClient) -> Result<(), RpcError> {
    let check = |meta: &RequestMetaObject| {
        (meta.client_capabilities).check_extension::<TasksExtensionCapability>()
    };
    match request {
        RequestFromClient::CustomRequest(call) if METHODS.contains(&call.method.as_str()) => {
            check(&call.parse_meta()?)
        }
        RequestFromClient::SubscriptionsListenRequest(listen) => {
            let ids = listen.params.notifications.task_ids();
            match ids.map_err(|error| error.below("/params/notifications"))? {
                Some(ids) if !ids.is_empty() => check(&listen.params.meta),
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

impl TaskStatus {
    /// Whether the task has ended, so that polling can stop.
    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}

/// A `$target` with what every form of a task has, taken from `$task`, and these further fields.
macro_rules! restate {
    ($task:ident as $target:ident { $($field:ident: $value:expr),* }) => {
        $target {
            $($field: $value,)*
            created_at: $task.created_at,
            last_updated_at: $task.last_updated_at,
            poll_interval_ms: $task.poll_interval_ms,
            status_message: $task.status_message,
            task_id: $task.task_id,
            ttl_ms: $task.ttl_ms,
            extra: $task.extra,
        }
    };
}

/// `time` in ISO 8601, held within the years from 1970 to 9999.
fn timestamp(time: SystemTime) -> String {
    const LATEST: Duration = Duration::from_secs(253_402_300_799);
    let since = time
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default();
    humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + since.min(LATEST)).to_string()
}

fn interval(milliseconds: Option<i64>) -> Option<Duration> {
    Some(Duration::from_millis(milliseconds?.try_into().ok()?))
}

/// What a handler's result means for its task.
enum Handled {
    Done(JsonObject),
    Asks(InputRequests),
}

impl Handled {
    fn of(result: &ResultFromServer) -> Result<Self, RpcError> {
        let written = JsonObject::from_serialize(result)?;
        let reason = match written
            .get("resultType")
            .and_then(JsonValue::as_str)
            .as_deref()
        {
            Some("input_required") => {
                let required: InputRequiredResult = message::retype(result)?;
                match required.input_requests.filter(|it| !it.is_empty()) {
                    Some(requests) => return Ok(Self::Asks(requests)),
                    None => "The task asked for input, with no request",
                }
            }
            Some("task") => "The task ended in another task",
            _ => return Ok(Self::Done(written)),
        };
        Err(RpcError::internal_error().with_message(reason))
    }
}

/// Each step takes the time, as the crate reads no clock, and sets `last_updated_at` to it.
impl Task {
    /// A working task that begins at `now`, and is kept for ever.
    pub fn begin(task_id: impl Into<String>, now: SystemTime) -> Self {
        Self::new(
            timestamp(now),
            timestamp(now),
            TaskStatus::Working,
            task_id,
            None,
        )
    }

    /// Sets [`Self::ttl_ms`].
    #[must_use]
    pub fn with_ttl_ms(mut self, ttl_ms: impl Into<Option<i64>>) -> Self {
        self.ttl_ms = ttl_ms.into();
        self
    }

    /// How long to wait between polls, unless the server gives no time or a negative one.
    pub fn poll_interval(&self) -> Option<Duration> {
        interval(self.poll_interval_ms)
    }

    /// The task as one that is running.
    pub fn into_working(mut self, now: SystemTime) -> DetailedTask {
        self.last_updated_at = timestamp(now);
        restate!(self as WorkingTask {}).into()
    }

    /// The task as one that waits for answers to `requests`.
    pub fn into_input_required(
        mut self,
        requests: impl Into<InputRequests>,
        now: SystemTime,
    ) -> DetailedTask {
        self.last_updated_at = timestamp(now);
        restate!(self as InputRequiredTask { input_requests: requests.into() }).into()
    }

    /// The task after what its request's handler gave. It is completed for any final result, even a
    /// tool's own failure, and asks the questions of an `InputRequiredResult`, whose state is yours
    /// to keep.
    ///
    /// It has failed, with the error's message as its own, for a JSON-RPC error or a result that a
    /// task cannot have: one with no JSON form, one that asks for input and has no question, or a task.
    pub fn into_finished(
        mut self,
        outcome: Result<impl Into<ResultFromServer>, RpcError>,
        now: SystemTime,
    ) -> DetailedTask {
        self.last_updated_at = timestamp(now);
        match outcome.and_then(|result| Handled::of(&result.into())) {
            Ok(Handled::Done(result)) => restate!(self as CompletedTask { result: result }).into(),
            Ok(Handled::Asks(requests)) => self.into_input_required(requests, now),
            Err(error) => {
                self.status_message = Some(error.message.clone());
                restate!(self as FailedTask { error: error }).into()
            }
        }
    }

    /// The task as one that was stopped.
    pub fn into_cancelled(mut self, now: SystemTime) -> DetailedTask {
        self.last_updated_at = timestamp(now);
        restate!(self as CancelledTask {}).into()
    }
}

impl CreateTaskResult {
    /// As [`Task::poll_interval`].
    pub fn poll_interval(&self) -> Option<Duration> {
        interval(self.poll_interval_ms)
    }
}

impl From<Task> for CreateTaskResult {
    fn from(task: Task) -> Self {
        restate!(task as CreateTaskResult { status: task.status, meta: None })
    }
}

/// Leaves out `_meta`, which is the result's and not the task's.
impl From<CreateTaskResult> for Task {
    fn from(result: CreateTaskResult) -> Self {
        restate!(result as Task { status: result.status })
    }
}

/// Leaves out the questions, the result or the error.
impl TryFrom<&DetailedTask> for Task {
    type Error = RpcError;

    /// Fails only for an unknown status whose object lacks what every task has.
    fn try_from(task: &DetailedTask) -> Result<Self, RpcError> {
        let mut plain: Self = message::retype(task)?;
        let detail = match task {
            DetailedTask::InputRequiredTask(_) => "inputRequests",
            DetailedTask::CompletedTask(_) => "result",
            DetailedTask::FailedTask(_) => "error",
            _ => return Ok(plain),
        };
        plain.extra.remove(detail);
        Ok(plain)
    }
}

impl From<InputResponse> for TaskInputResponse {
    fn from(response: InputResponse) -> Self {
        match response {
            InputResponse::CreateMessageResult(result) => result.into(),
            InputResponse::ListRootsResult(result) => result.into(),
            InputResponse::ElicitResult(result) => result.into(),
        }
    }
}

impl UpdateTaskRequestParams {
    /// A copy of the answer under `key`, if there is one, as the result that the task waits for.
    ///
    /// # Errors
    ///
    /// -32602 with the member's path, if it is not a `T`.
    pub fn input_response<T: Decode>(&self, key: &str) -> Result<Option<T>, RpcError> {
        let Some(response) = self.input_responses.get(key) else {
            return Ok(None);
        };
        let only = JsonObject::new().with(key, JsonValue::from_serialize(response)?);
        Ok(payload::decode_member(
            Some(&only),
            "/params/inputResponses",
            key,
        )?)
    }
}

impl DetailedTask {
    /// The task's id. Only one with an unknown status can lack it.
    pub fn task_id(&self) -> Option<std::borrow::Cow<'_, str>> {
        let id = match self {
            Self::WorkingTask(task) => &task.task_id,
            Self::InputRequiredTask(task) => &task.task_id,
            Self::CompletedTask(task) => &task.task_id,
            Self::FailedTask(task) => &task.task_id,
            Self::CancelledTask(task) => &task.task_id,
            Self::Unknown(task) => return task["taskId"].as_str(),
        };
        Some(id.into())
    }

    /// As [`Task::poll_interval`].
    pub fn poll_interval(&self) -> Option<Duration> {
        interval(match self {
            Self::WorkingTask(task) => task.poll_interval_ms,
            Self::InputRequiredTask(task) => task.poll_interval_ms,
            Self::CompletedTask(task) => task.poll_interval_ms,
            Self::FailedTask(task) => task.poll_interval_ms,
            Self::CancelledTask(task) => task.poll_interval_ms,
            Self::Unknown(task) => task["pollIntervalMs"].as_i64(),
        })
    }

    /// The status that the variant stands for.
    pub fn status(&self) -> TaskStatus {
        match self {
            Self::WorkingTask(_) => TaskStatus::Working,
            Self::InputRequiredTask(_) => TaskStatus::InputRequired,
            Self::CompletedTask(_) => TaskStatus::Completed,
            Self::FailedTask(_) => TaskStatus::Failed,
            Self::CancelledTask(_) => TaskStatus::Cancelled,
            Self::Unknown(task) => TaskStatus::from(&*task["status"].as_str().unwrap_or_default()),
        }
    }

    /// The result of the request `R` that started the task, or `None` while it has not ended.
    ///
    /// # Errors
    ///
    /// The error of a failed task. -32603 for a cancelled one, or with the member's path for a
    /// result that is not one of `R`.
    pub fn parse_result<R: McpRequest>(&self) -> Result<Option<R::Result>, RpcError> {
        match self {
            Self::CompletedTask(task) => {
                R::parse_result(&ResultMessage::<&JsonObject>::new(0, &task.result)).map(Some)
            }
            Self::FailedTask(task) => Err(task.error.clone()),
            Self::CancelledTask(_) => {
                Err(RpcError::internal_error().with_message("the task was cancelled"))
            }
            Self::WorkingTask(_) | Self::InputRequiredTask(_) | Self::Unknown(_) => Ok(None),
        }
    }
}
