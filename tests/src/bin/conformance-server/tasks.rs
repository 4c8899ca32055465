//! The tasks that the server has started, and their three methods.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::SystemTime;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use mcp_wire::ext::tasks::*;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::Server;

use crate::{Shared, lock};

const POLL_INTERVAL_MS: i64 = 100;

/// Tasks are kept for as long as the server runs, as their `ttlMs` says.
#[derive(Default)]
pub struct Tasks(Mutex<HashMap<String, Entry>>);

struct Entry {
    task: DetailedTask,
    /// What the user did with each form so far.
    actions: Vec<String>,
}

/// A new task, which can be polled from now on.
pub fn start(server: &Server<Shared>) -> Result<Task, RpcError> {
    let mut id = [0; 16];
    getrandom::fill(&mut id)
        .map_err(|error| RpcError::internal_error().with_message(error.to_string()))?;
    let now = SystemTime::now();
    let task =
        Task::begin(BASE64_URL_SAFE_NO_PAD.encode(id), now).with_poll_interval_ms(POLL_INTERVAL_MS);
    let entry = Entry {
        task: task.clone().into_working(now),
        actions: Vec::new(),
    };
    lock(&server.state().tasks.0).insert(task.task_id.clone(), entry);
    Ok(task)
}

/// `step` says whether it changed the task.
pub fn change(
    server: &Server<Shared>,
    id: &str,
    step: impl FnOnce(&mut DetailedTask, SystemTime) -> bool,
) {
    if let Some(Entry { task, .. }) = lock(&server.state().tasks.0).get_mut(id)
        && step(task, SystemTime::now())
    {
        server.broadcast(TaskStatusNotification::from(&*task));
    }
}

pub fn handle(
    server: &Server<Shared>,
    request: &TaskRequest,
) -> Result<ResultFromServer, RpcError> {
    let (mut entries, now) = (lock(&server.state().tasks.0), SystemTime::now());
    let entry = entries.get_mut(request.task_id());
    let Entry { task, actions } = entry.ok_or_else(|| request.unknown_task())?;
    let (has_changed, result) = match request {
        TaskRequest::Get(_) => (false, GetTaskResult::new(task.clone()).into()),
        TaskRequest::Cancel(_) => (task.cancel(now), CancelTaskResult::new().into()),
        TaskRequest::Update(update) => {
            let answers = task.take_answers(update, now)?;
            let forms = answers.values().filter_map(InputResponse::as_elicit_result);
            actions.extend(forms.map(|form| form.action.as_str().to_owned()));
            if !answers.is_empty() && task.status() == TaskStatus::Working {
                let result = CallToolResult::text(format!("Answered: {}", actions.join(", ")));
                task.finish(Ok(result), now);
            }
            (!answers.is_empty(), UpdateTaskResult::new().into())
        }
        _ => return Err(RpcError::method_not_found()),
    };
    if has_changed {
        server.broadcast(TaskStatusNotification::from(&*task));
    }
    Ok(result)
}

pub fn exists(shared: &Shared, id: &str) -> bool {
    lock(&shared.tasks.0).contains_key(id)
}
