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
pub(super) type Reader = broadcast::Sender<Arc<ClientEvent>>;

pub(super) fn updates() -> (Reader, Updates) {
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
    pub updates: Option<Reader>,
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
    /// Those of all notifications. Each has its own queue, so that the input can wait for each.
    readers: Vec<Reader>,
    is_closed: bool,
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
                readers: Vec::new(),
                is_closed: false,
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
            if state.is_closed {
                return Err(CallError::NotSent);
            }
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
        let (mut state, (reader, updates)) = (self.lock(), updates());
        state.readers.retain(|it| it.receiver_count() > 0);
        if !state.is_closed {
            state.readers.push(reader);
        }
        updates
    }

    pub fn close(&self) {
        // First, so that the end of a child that follows is not taken for its death.
        self.is_closing.cancel();
        self.drive_state(|state, now| {
            if !std::mem::replace(&mut state.is_closed, true) {
                for (call, _) in state.waiters.drain() {
                    state.transport.session().cancel(call);
                }
                state.readers.clear();
                state.questions.clear();
                state.transport.close(now);
            }
        });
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
        let (mut state, now) = (self.lock(), now());
        let outcome = step(&mut state, now);
        let mut remarks = Vec::new();
        while let Some(event) = state.transport.poll_event(now) {
            remarks.extend(self.deliver(&mut state, event, now));
        }
        state.transport.send(now);
        let deadline = state.transport.poll_timeout();
        (state.alarm).set(deadline, &self.runtime, &self.this, Driver::ring);
        // The user's subscriber may want the lock.
        drop(state);
        remarks.iter().for_each(log);
        outcome
    }

    fn ring(&self) {
        self.drive_state(|state, now| {
            state.alarm.clear();
            state.transport.handle_timeout(now);
        });
    }

    /// Gives back an event that nobody waits for.
    fn deliver(
        &self,
        state: &mut State<T>,
        event: ClientEvent,
        now: Instant,
    ) -> Option<ClientEvent> {
        match event {
            ClientEvent::Response { call, outcome } => {
                state.waiters.remove(&call)?.outcome.send(outcome).ok();
            }
            ClientEvent::Notification { call, .. } => {
                let own = call.and_then(|it| state.reader_of(it));
                self.offer(own.into_iter().chain(&state.readers), event);
            }
            ClientEvent::TaskStatus { call, .. } => self.offer(state.reader_of(call), event),
            ClientEvent::Question {
                question, request, ..
            } => {
                let Some(answerer) = self.answerer.as_ref().filter(|_| !state.is_closed) else {
                    let session = state.transport.session();
                    session.refuse(question, RpcError::method_not_found(), now);
                    return None;
                };
                let task = self.ask(answerer, question, request);
                state.questions.insert(question, task);
            }
            ClientEvent::Withdrawn { question, .. } => drop(state.questions.remove(&question)),
            remark => return Some(remark),
        }
        None
    }

    fn offer<'a>(&self, readers: impl IntoIterator<Item = &'a Reader>, update: ClientEvent) {
        let (update, mut is_behind) = (Arc::new(update), false);
        for reader in readers {
            reader.send(Arc::clone(&update)).ok();
            is_behind |= (MAX_UNREAD / 2..MAX_UNREAD).contains(&reader.len());
        }
        self.owed_pauses.fetch_add(is_behind.into(), Relaxed);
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
    fn reader_of(&self, call: CallId) -> Option<&Reader> {
        self.waiters.get(&call)?.updates.as_ref()
    }
}

fn log(remark: &ClientEvent) {
    match remark {
        ClientEvent::Ignored { excerpt, error } => {
            tracing::warn!(excerpt, %error, "the server's input is ignored")
        }
        ClientEvent::Lost { method, paths } => {
            tracing::info!(method, ?paths, "a message has lost these members")
        }
        _ => {}
    }
}
