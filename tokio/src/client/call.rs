//! A request as a future.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use mcp_wire::bridge::{CallError, CallId, ClientEvent, ClientSession, Reply};
use mcp_wire::v2026_07_28::*;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::oneshot;

use super::Client;
use super::driver::{self, Reader, Waiter};
#[cfg(feature = "validate_tools")]
use super::validation::Check;
use crate::runtime::Exclusive;

/// A call that the session has. To drop it cancels that.
pub(super) struct Sent {
    client: Client,
    call: CallId,
    outcome: oneshot::Receiver<Result<Reply, CallError>>,
}

impl Sent {
    pub fn begin(
        client: &Client,
        updates: Option<Reader>,
        send: impl FnOnce(&mut ClientSession, Instant) -> CallId,
    ) -> Result<Self, CallError> {
        let (sender, outcome) = oneshot::channel();
        let waiter = Waiter {
            outcome: sender,
            updates,
        };
        let (client, call) = (client.clone(), client.0.driver.begin(waiter, send)?);
        Ok(Self {
            client,
            call,
            outcome,
        })
    }

    /// `None` if the client was closed meanwhile.
    pub async fn failure(mut self) -> Option<CallError> {
        (&mut self.outcome).await.ok()?.err()
    }

    pub async fn outcome(&mut self) -> Result<Reply, CallError> {
        (&mut self.outcome).await.unwrap_or(Err(CallError::Closed))
    }
}

impl Drop for Sent {
    fn drop(&mut self) {
        self.client.0.driver.cancel(self.call);
    }
}

type Listener<'a> = Box<dyn FnMut(&ClientEvent) + Send + 'a>;

struct Plan<'a> {
    client: Client,
    request: RequestFromClient,
    time: Option<(Duration, Option<Duration>)>,
    wants_progress: bool,
    log_level: Option<LoggingLevel>,
    listeners: Vec<Listener<'a>>,
}

impl Plan<'_> {
    async fn carry_out(self) -> Result<Reply, CallError> {
        #[cfg(feature = "validate_tools")]
        if let Some(check) = Check::of(&self.client, &self.request, self.time.map(|(it, _)| it)) {
            return check.around(self.exchange()).await;
        }
        self.exchange().await
    }

    async fn exchange(mut self) -> Result<Reply, CallError> {
        if self.wants_progress || self.log_level.is_some() {
            let ask = |meta: &mut RequestMetaObject| {
                // The session makes it unique.
                let token = self.wants_progress.then(|| 0.into());
                meta.progress_token = meta.progress_token.take().or(token);
                meta.log_level = self.log_level.or(meta.log_level.take());
            };
            (self.client.look(|it| it.edit_meta(&mut self.request, ask)))
                .map_err(CallError::Refused)?;
        }
        // The wait comes off the whole, as a shorter `timeout` would also hold between reports of progress.
        let time = self
            .time
            .map(|(timeout, hard_limit)| (timeout, hard_limit.unwrap_or(timeout)));
        let patience = time.map(|(timeout, whole)| timeout.min(whole));
        let turn = self.client.turn(patience).await?;
        let (sender, updates) = (!self.listeners.is_empty()).then(driver::updates).unzip();
        let mut sent = Sent::begin(&self.client, sender, |session, now| match time {
            Some((timeout, whole)) => {
                session.request_within(self.request, timeout, Some(turn.left_of(whole)), now)
            }
            None => session.request(self.request, now),
        })?;
        if let Some(mut updates) = updates {
            loop {
                match updates.recv().await {
                    Ok(update) => self.listeners.iter_mut().for_each(|it| it(&update)),
                    Err(RecvError::Lagged(count)) => {
                        tracing::warn!(count, "a call has missed notifications")
                    }
                    Err(RecvError::Closed) => break,
                }
            }
        }
        sent.outcome().await.map_err(|error| match time {
            Some((_, whole)) => turn.restate(error, whole),
            None => error,
        })
    }
}

/// What [`Call::on_task_status`] hears of the task that a call has become.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskReport {
    /// The server's name for the task.
    pub task_id: String,
    /// What the server says that it is doing.
    pub message: Option<String>,
}

/// A request, as a future of its final result. It is sent when first polled, and cancelled when dropped.
///
/// It borrows only what its callbacks do, so it can be spawned. Those run wherever it is polled, in the
/// server's order and ahead of the result.
#[must_use = "a call is sent only when it is awaited"]
pub struct Call<'a, T> {
    stage: Exclusive<Stage<'a>>,
    parse: fn(&Reply) -> Result<T, RpcError>,
}

enum Stage<'a> {
    Planned(Box<Plan<'a>>),
    Running(BoxFuture<'a, Result<Reply, CallError>>),
    Ended,
}

impl<'a, T> Call<'a, T> {
    pub(super) fn new(
        client: &Client,
        request: impl Into<RequestFromClient>,
        parse: fn(&Reply) -> Result<T, RpcError>,
    ) -> Self {
        let stage = Stage::Planned(Box::new(Plan {
            client: client.clone(),
            request: request.into(),
            time: None,
            wants_progress: false,
            log_level: None,
            listeners: Vec::new(),
        }));
        let stage = Exclusive::new(stage);
        Self { stage, parse }
    }

    /// Gives the call `timeout` in place of the client's, for all its rounds and its task. The time stands
    /// still while a question is open. It runs while the call waits for its turn among
    /// [too many calls](crate::Limits::max_requests).
    ///
    /// With a `hard_limit`, getting its turn and any progress start `timeout` anew, until the call has
    /// taken that long in all.
    pub fn within(self, timeout: Duration, hard_limit: Option<Duration>) -> Self {
        self.plan(|it| it.time = Some((timeout, hard_limit)))
    }

    /// Asks the server for progress, and gives each report to `take`.
    pub fn on_progress(
        self,
        mut take: impl FnMut(&ProgressNotificationParams) + Send + 'a,
    ) -> Self {
        self.plan(|it| it.wants_progress = true)
            .listen(move |update| {
                if let Some(report) =
                    notification_in(update).and_then(|it| it.as_progress_notification())
                {
                    take(&report.params);
                }
            })
    }

    /// Asks the server for its log messages from `level` up, and gives each to `take`.
    ///
    /// On stdio or any pair of streams, a log message does not name its call. It goes to the oldest call
    /// in flight that asked for its level.
    pub fn on_log(
        self,
        level: LoggingLevel,
        mut take: impl FnMut(&LoggingMessageNotificationParams) + Send + 'a,
    ) -> Self {
        self.plan(|it| it.log_level = Some(level))
            .listen(move |update| {
                if let Some(log) =
                    notification_in(update).and_then(|it| it.as_logging_message_notification())
                {
                    take(&log.params);
                }
            })
    }

    /// If the server runs the call as a task, tells `take` so, and then of each new message.
    pub fn on_task_status(self, mut take: impl FnMut(&TaskReport) + Send + 'a) -> Self {
        self.listen(move |update| {
            if let ClientEvent::TaskStatus {
                task_id, message, ..
            } = update
            {
                let (task_id, message) = (task_id.clone(), message.clone());
                take(&TaskReport { task_id, message });
            }
        })
    }

    fn listen(self, listener: impl FnMut(&ClientEvent) + Send + 'a) -> Self {
        self.plan(|it| it.listeners.push(Box::new(listener)))
    }

    fn plan(mut self, edit: impl FnOnce(&mut Plan<'a>)) -> Self {
        if let Stage::Planned(plan) = self.stage.get() {
            edit(plan);
        }
        self
    }
}

pub(super) fn notification_in(update: &ClientEvent) -> Option<&NotificationFromServer> {
    match update {
        ClientEvent::Notification { notification, .. } => Some(notification),
        _ => None,
    }
}

impl<T> Future for Call<'_, T> {
    type Output = Result<T, CallError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let stage = self.stage.get();
        *stage = match std::mem::replace(stage, Stage::Ended) {
            Stage::Planned(plan) => Stage::Running(plan.carry_out().boxed()),
            begun => begun,
        };
        let Stage::Running(running) = stage else {
            return Poll::Pending;
        };
        let reply = ready!(running.poll_unpin(context));
        *stage = Stage::Ended;
        Poll::Ready((self.parse)(&reply?).map_err(CallError::Unreadable))
    }
}

impl<T> fmt::Debug for Call<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Call").finish_non_exhaustive()
    }
}
