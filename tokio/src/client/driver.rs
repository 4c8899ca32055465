//! Drives the session: takes each event to whoever waits for it, and keeps an alarm for its deadlines.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use mcp_wire::bridge::{CallError, CallId, ClientEvent, ClientSession, QuestionId, Reply};
use mcp_wire::v2026_07_28::*;
use tokio::runtime::Handle;
use tokio::sync::{broadcast, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::runtime::{Alarm, contained, lock, now};

/// How many notifications wait for one reader. Past that, it misses the oldest.
const MAX_UNREAD: usize = 1024;

/// How long the input waits for each notification that goes to a reader who is falling behind. One who
/// has stopped reading costs that for half a queue, and then no more.
const PAUSE: Duration = Duration::from_millis(1);

pub(super) type Answerer =
    Arc<dyn Fn(InputRequest) -> BoxFuture<'static, Result<InputResponse, RpcError>> + Send + Sync>;

/// Notifications, and the statuses of a task.
pub(super) type Updates = broadcast::Receiver<Arc<ClientEvent>>;
pub(super) type Readers = broadcast::Sender<Arc<ClientEvent>>;

pub(super) fn updates() -> (Readers, Updates) {
    broadcast::channel(MAX_UNREAD)
}

/// A session, with whatever carries its messages.
pub(super) trait Transport: Send + 'static {
    fn session(&mut self) -> &mut ClientSession;
    fn poll_event(&mut self, now: Instant) -> Option<ClientEvent>;
    fn poll_timeout(&self) -> Option<Instant>;
    fn handle_timeout(&mut self, now: Instant);
    /// Follows each step.
    fn send(&mut self, now: Instant);
    /// What the session has to say still goes out.
    fn close(&mut self, now: Instant);
}

pub(super) struct Waiter {
    pub outcome: oneshot::Sender<Result<Reply, CallError>>,
    pub updates: Option<Readers>,
}

pub(super) struct Driver<T: ?Sized = dyn Transport> {
    this: Weak<Driver>,
    runtime: Handle,
    answerer: Option<Answerer>,
    pub is_closing: CancellationToken,
    pub has_ended: CancellationToken,
    owed_pauses: AtomicU32,
    state: Mutex<State<T>>,
}

pub(super) struct State<T: ?Sized> {
    waiters: HashMap<CallId, Waiter>,
    questions: HashMap<QuestionId, AbortOnDropHandle<()>>,
    /// `None` once the client is closed.
    all: Option<Readers>,
    alarm: Alarm,
    pub transport: T,
}

/// Ends the client when the task that carries it is over, also with its runtime.
pub(super) struct Ending(Weak<Driver>);

impl Drop for Ending {
    fn drop(&mut self) {
        if let Some(driver) = self.0.upgrade() {
            driver.close();
            driver.has_ended.cancel();
        }
    }
}

impl<T: Transport> Driver<T> {
    pub fn new(answerer: Option<Answerer>, transport: impl FnOnce(Weak<Self>) -> T) -> Arc<Self> {
        Arc::new_cyclic(|this: &Weak<Self>| Self {
            this: this.clone(),
            runtime: Handle::current(),
            answerer,
            is_closing: CancellationToken::new(),
            has_ended: CancellationToken::new(),
            owed_pauses: AtomicU32::new(0),
            state: Mutex::new(State {
                waiters: HashMap::new(),
                questions: HashMap::new(),
                all: Some(updates().0),
                alarm: Alarm::default(),
                transport: transport(this.clone()),
            }),
        })
    }
}

impl<T: Transport + ?Sized> Driver<T> {
    /// For what causes no event.
    pub fn lock(&self) -> MutexGuard<'_, State<T>> {
        lock(&self.state)
    }

    /// Takes one step, and does all that follows from it.
    pub fn drive<R>(&self, step: impl FnOnce(&mut T, Instant) -> R) -> R {
        self.drive_state(|state, now| step(&mut state.transport, now))
    }

    pub fn begin(
        &self,
        waiter: Waiter,
        send: impl FnOnce(&mut ClientSession, Instant) -> CallId,
    ) -> Result<CallId, CallError> {
        self.drive_state(|state, now| {
            state.all.as_ref().ok_or(CallError::Closed)?;
            let call = send(state.transport.session(), now);
            state.waiters.insert(call, waiter);
            Ok(call)
        })
    }

    /// It does nothing for a call that has ended.
    pub fn cancel(&self, call: CallId) {
        self.drive_state(|state, _| {
            if state.waiters.remove(&call).is_some() {
                state.transport.session().cancel(call);
            }
        });
    }

    pub fn all_notifications(&self) -> Updates {
        let all = self.lock().all.as_ref().map(broadcast::Sender::subscribe);
        all.unwrap_or_else(|| broadcast::channel(1).1)
    }

    pub fn close(&self) {
        self.drive_state(|state, now| {
            if state.all.take().is_some() {
                for (call, _) in state.waiters.drain() {
                    state.transport.session().cancel(call);
                }
                state.questions.clear();
                state.transport.close(now);
            }
        });
        self.is_closing.cancel();
    }

    /// Follows each piece of input, so that a burst does not overrun a reader that keeps up.
    pub async fn let_readers_catch_up(&self) {
        let pauses = self.owed_pauses.swap(0, Relaxed);
        if pauses > 0 {
            tokio::time::sleep(PAUSE * pauses).await;
        }
    }

    pub fn end_on_drop(&self) -> Ending {
        Ending(self.this.clone())
    }

    fn drive_state<R>(&self, step: impl FnOnce(&mut State<T>, Instant) -> R) -> R {
        let state = &mut *self.lock();
        let now = now();
        let outcome = step(state, now);
        self.settle(state, now);
        outcome
    }

    fn settle(&self, state: &mut State<T>, now: Instant) {
        while let Some(event) = state.transport.poll_event(now) {
            self.deliver(state, event, now);
        }
        state.transport.send(now);
        if let Some(deadline) = state
            .transport
            .poll_timeout()
            .filter(|&it| state.alarm.is_late_for(it))
        {
            let this = self.this.clone();
            state.alarm.set(deadline, &self.runtime, move || {
                this.upgrade().iter().for_each(|it| it.ring())
            });
        }
    }

    fn ring(&self) {
        self.drive_state(|state, now| {
            state.alarm.clear();
            state.transport.handle_timeout(now);
        });
    }

    fn deliver(&self, state: &mut State<T>, event: ClientEvent, now: Instant) {
        match event {
            ClientEvent::Response { call, outcome } => {
                // Its updates end first, so that none is taken to come after it.
                let waiter = state.waiters.remove(&call).map(|it| it.outcome);
                waiter.map(|it| it.send(outcome));
            }
            ClientEvent::Notification { call, .. } => {
                let update = Arc::new(event);
                self.offer(state.updates_of(call), &update);
                self.offer(state.all.as_ref(), &update);
            }
            ClientEvent::TaskStatus { call, .. } => {
                self.offer(state.updates_of(Some(call)), &Arc::new(event))
            }
            ClientEvent::Question {
                question, request, ..
            } => match self.answerer.as_ref().filter(|_| state.all.is_some()) {
                Some(answerer) => {
                    _ = state
                        .questions
                        .insert(question, self.ask(answerer, question, request))
                }
                None => {
                    state
                        .transport
                        .session()
                        .refuse(question, RpcError::method_not_found(), now)
                }
            },
            ClientEvent::Withdrawn { question, .. } => drop(state.questions.remove(&question)),
            ClientEvent::Ignored { excerpt, error } => {
                tracing::warn!(excerpt, %error, "the server's input is ignored")
            }
            ClientEvent::Lost { method, paths } => {
                tracing::info!(method, ?paths, "a message has lost these members")
            }
            _ => {}
        }
    }

    fn offer(&self, readers: Option<&Readers>, update: &Arc<ClientEvent>) {
        let readers = readers.filter(|it| it.send(Arc::clone(update)).is_ok());
        if readers.is_some_and(|it| (MAX_UNREAD / 2..MAX_UNREAD).contains(&it.len())) {
            self.owed_pauses.fetch_add(1, Relaxed);
        }
    }

    fn ask(
        &self,
        answerer: &Answerer,
        question: QuestionId,
        request: InputRequest,
    ) -> AbortOnDropHandle<()> {
        let (this, answerer) = (self.this.clone(), Arc::clone(answerer));
        let asking = async move {
            let answer = contained(async { answerer(request).await }).await;
            let Some(driver) = this.upgrade() else { return };
            driver.drive_state(|state, now| {
                state.questions.remove(&question);
                let session = state.transport.session();
                if let Err(error) = answer.and_then(|it| session.answer(question, it?, now)) {
                    session.refuse(question, error, now);
                }
            });
        };
        AbortOnDropHandle::new(self.runtime.spawn(asking.in_current_span()))
    }
}

impl<T: ?Sized> State<T> {
    fn updates_of(&self, call: Option<CallId>) -> Option<&Readers> {
        self.waiters.get(&call?)?.updates.as_ref()
    }
}
