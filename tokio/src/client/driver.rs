//! Drives the session: takes each event to whoever waits for it, and keeps an alarm for its deadlines.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Instant;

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

pub(super) type Answerer =
    Arc<dyn Fn(InputRequest) -> BoxFuture<'static, Result<InputResponse, RpcError>> + Send + Sync>;

/// Notifications, and the statuses of a task.
pub(super) type Updates = broadcast::Receiver<Arc<ClientEvent>>;

pub(super) fn updates() -> (broadcast::Sender<Arc<ClientEvent>>, Updates) {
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
    pub updates: Option<broadcast::Sender<Arc<ClientEvent>>>,
}

pub(super) struct Driver<T: ?Sized = dyn Transport> {
    this: Weak<Driver>,
    runtime: Handle,
    answerer: Option<Answerer>,
    pub is_closing: CancellationToken,
    pub has_ended: CancellationToken,
    state: Mutex<State<T>>,
}

pub(super) struct State<T: ?Sized> {
    waiters: HashMap<CallId, Waiter>,
    questions: HashMap<QuestionId, AbortOnDropHandle<()>>,
    /// `None` once the client is closed.
    all: Option<broadcast::Sender<Arc<ClientEvent>>>,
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
                state.update(call, &update);
                state.all.as_ref().map(|it| it.send(update));
            }
            ClientEvent::TaskStatus { call, .. } => state.update(Some(call), &Arc::new(event)),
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
    fn update(&self, call: Option<CallId>, update: &Arc<ClientEvent>) {
        if let Some(updates) = call.and_then(|it| self.waiters.get(&it)?.updates.as_ref()) {
            updates.send(Arc::clone(update)).ok();
        }
    }
}
