//! Tool calls that are answered later. A server with replicas would keep these in its database.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use mcp_wire::ext::tasks::*;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{Context, ToolError};
use tokio::sync::oneshot;

use crate::{Notes, lock};

const LIFETIME: Duration = Duration::from_secs(600);

/// Under its user and its id, so that nobody finds another's.
#[derive(Default)]
pub struct Tasks(Mutex<HashMap<(String, String), Entry>>);

struct Entry {
    task: DetailedTask,
    /// To drop it stops the work.
    work: Option<oneshot::Sender<()>>,
}

pub fn start(
    context: &Context<Notes>,
    work: impl Future<Output = CallToolResult> + Send + 'static,
) -> Result<ResultFromServer, ToolError> {
    let mut id = [0; 16];
    getrandom::fill(&mut id)?;
    let created = Task::begin(hex::encode(id), SystemTime::now())
        .with_ttl_ms(LIFETIME.as_millis() as i64)
        .with_poll_interval_ms(200);
    let key = (context.caller().to_owned(), created.task_id.clone());
    let (keep_working, stopped) = oneshot::channel();
    let entry = Entry {
        task: created.clone().into_working(SystemTime::now()),
        work: Some(keep_working),
    };
    lock(&context.state().tasks.0).insert(key.clone(), entry);

    let server = context.server();
    tokio::spawn(async move {
        let (tasks, expiry) = (
            &server.state().tasks.0,
            tokio::time::Instant::now() + LIFETIME,
        );
        tokio::select! {
            _ = stopped => {}
            result = work => {
                if let Some(Entry { task, .. }) = lock(tasks).get_mut(&key) {
                    task.finish(Ok(result), SystemTime::now());
                    server.broadcast_to([&key.0], TaskStatusNotification::from(&*task));
                }
            }
            () = tokio::time::sleep_until(expiry) => {}
        }
        tokio::time::sleep_until(expiry).await;
        lock(tasks).remove(&key);
    });
    Ok(CreateTaskResult::from(created).into())
}

pub fn handle(
    request: &TaskRequest,
    context: &Context<Notes>,
) -> Result<ResultFromServer, RpcError> {
    let key = (context.caller().to_owned(), request.task_id().to_owned());
    let mut tasks = lock(&context.state().tasks.0);
    let Entry { task, work } = tasks.get_mut(&key).ok_or_else(|| request.unknown_task())?;
    Ok(match request {
        TaskRequest::Get(_) => GetTaskResult::new(task.clone()).into(),
        // These tasks ask nothing, so there is no answer to take.
        TaskRequest::Update(_) => UpdateTaskResult::new().into(),
        TaskRequest::Cancel(_) => {
            *work = None;
            if task.cancel(SystemTime::now()) {
                context
                    .server()
                    .broadcast_to([&key.0], TaskStatusNotification::from(&*task));
            }
            CancelTaskResult::new().into()
        }
        _ => return Err(RpcError::method_not_found()),
    })
}
