//! Drives one session or one endpoint: a task for each request, and an alarm for its deadlines.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Instant;

use mcp_wire::bridge::{CallId, ServerEvent};
use mcp_wire::v2026_07_28::*;
use tokio::runtime::Handle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Core;
use super::context::{Origin, ServedCall};
use super::handlers;
use super::tools::Tools;
use crate::runtime::{Alarm, lock, now};

/// How far, of how much, and a message.
pub(super) type Progress<'a> = (f64, Option<f64>, Option<&'a str>);

/// A `ServerSession` or an `Endpoint`, with whatever waits for its bytes. The commands are theirs.
pub(super) trait Machine: Send + 'static {
    fn poll_event(&mut self) -> Option<(ServerEvent, Origin)>;
    fn poll_timeout(&self) -> Option<Instant>;
    fn handle_timeout(&mut self, now: Instant);
    /// Follows each step, after which so many handlers are at work.
    fn wake(&mut self, working: usize);
    fn is_open(&self, call: CallId) -> bool;
    fn is_shut_down(&self) -> bool;

    fn respond(&mut self, call: CallId, outcome: Result<&ResultFromServer, RpcError>, now: Instant);
    fn grant(&mut self, call: CallId, filter: Option<SubscriptionFilter>, now: Instant);
    fn notify(&mut self, call: CallId, notification: NotificationFromServer, now: Instant);
    fn report_progress(&mut self, call: CallId, progress: Progress<'_>, now: Instant);
    fn broadcast(
        &mut self,
        pick: &dyn Fn(&str) -> bool,
        change: NotificationFromServer,
        now: Instant,
    );
    fn disconnect(&mut self, caller: &str, now: Instant);
    fn shut_down(&mut self, now: Instant);
    fn set_tools(&mut self, _tools: &Tools) {}
    #[cfg(feature = "http-server")]
    fn release_connection(&mut self, _call: CallId, _now: Instant) {}
}

/// To drop it cancels its calls.
pub(super) struct Link<M: ?Sized = dyn Machine> {
    id: u64,
    core: Arc<Core>,
    this: Weak<Link>,
    pub runtime: Handle,
    has_ended: CancellationToken,
    state: Mutex<State<M>>,
}

pub(super) struct State<M: ?Sized> {
    working: HashMap<CallId, DropGuard>,
    listening: HashMap<CallId, DropGuard>,
    alarm: Alarm,
    pub machine: M,
}

impl<M: Machine + ?Sized> State<M> {
    fn forget_if_ended(&mut self, call: CallId) {
        if !self.machine.is_open(call) {
            self.working.remove(&call);
            self.listening.remove(&call);
        }
    }
}

/// What follows a step once the lock is free, as the user's subscriber or `Drop` may want that lock.
enum Sequel {
    Serve(Box<RequestFromClient>, ServedCall),
    Log(Box<ServerEvent>, Origin),
}

impl<M: Machine> Link<M> {
    pub fn new(core: &Arc<Core>, runtime: Handle, machine: M) -> Arc<Self> {
        let state = Mutex::new(State {
            working: HashMap::new(),
            listening: HashMap::new(),
            alarm: Alarm::default(),
            machine,
        });
        let mut links = lock(&core.links);
        links.last += 1;
        let link = Arc::new_cyclic(|this: &Weak<Self>| Self {
            id: links.last,
            core: Arc::clone(core),
            this: this.clone(),
            runtime,
            has_ended: CancellationToken::new(),
            state,
        });
        links
            .open
            .insert(link.id, (link.this.clone(), link.has_ended.clone()));
        let is_closed = links.is_closed;
        drop(links);
        link.drive(|machine, now| {
            machine.set_tools(&core.handlers.tools);
            if is_closed {
                machine.shut_down(now);
            }
        });
        link
    }
}

impl<M: Machine + ?Sized> Link<M> {
    /// For what changes no session.
    pub fn lock(&self) -> MutexGuard<'_, State<M>> {
        lock(&self.state)
    }

    /// Takes output, which changes no session either but may be the last.
    #[cfg(feature = "http-server")]
    pub fn take<T>(&self, take: impl FnOnce(&mut M) -> T) -> T {
        let machine = &mut self.lock().machine;
        let output = take(machine);
        self.note_end(machine);
        output
    }

    /// Takes one step, and does all that follows from it.
    pub fn drive<T>(&self, step: impl FnOnce(&mut M, Instant) -> T) -> T {
        self.drive_state(|state, now| step(&mut state.machine, now))
    }

    /// [`Self::drive`] for a command, which may end `call`.
    pub fn command(&self, call: CallId, command: impl FnOnce(&mut M, Instant)) {
        self.drive_state(|state, now| {
            command(&mut state.machine, now);
            state.forget_if_ended(call);
        });
    }

    fn drive_state<T>(&self, step: impl FnOnce(&mut State<M>, Instant) -> T) -> T {
        let mut state = self.lock();
        let outcome = step(&mut state, now());
        let sequels = self.settle(&mut state);
        drop(state);
        for sequel in sequels {
            match sequel {
                Sequel::Serve(request, call) => handlers::spawn(&self.runtime, request, call),
                Sequel::Log(event, origin) => log(&event, origin.caller()),
            }
        }
        outcome
    }

    fn settle(&self, state: &mut State<M>) -> Vec<Sequel> {
        let mut sequels = Vec::new();
        while let Some((event, origin)) = state.machine.poll_event() {
            sequels.push(match event {
                ServerEvent::Request { call: id, request } => {
                    let cancellation = CancellationToken::new();
                    state.working.insert(id, cancellation.clone().drop_guard());
                    let (core, link) = (Arc::clone(&self.core), self.this.clone());
                    let call = ServedCall {
                        id,
                        origin,
                        cancellation,
                        core,
                        link,
                    };
                    Sequel::Serve(Box::new(request), call)
                }
                event => {
                    if let ServerEvent::Cancelled { call } = event {
                        state.forget_if_ended(call);
                    }
                    Sequel::Log(Box::new(event), origin)
                }
            });
        }
        state.machine.wake(state.working.len());
        let deadline = state.machine.poll_timeout();
        (state.alarm).set(deadline, &self.runtime, &self.this, Link::ring);
        self.note_end(&state.machine);
        sequels
    }

    fn note_end(&self, machine: &M) {
        if machine.is_shut_down() {
            self.has_ended.cancel();
        }
    }

    fn ring(&self) {
        self.drive_state(|state, now| {
            state.alarm.clear();
            state.machine.handle_timeout(now);
        });
    }

    pub fn respond(&self, call: CallId, outcome: Result<ResultFromServer, RpcError>) {
        self.drive_state(|state, now| {
            state.working.remove(&call).map(DropGuard::disarm);
            (state.machine).respond(call, outcome.as_ref().map_err(RpcError::clone), now);
        });
    }

    pub fn grant(&self, call: CallId, filter: Option<SubscriptionFilter>) {
        self.drive_state(|state, now| {
            state.listening.extend(state.working.remove_entry(&call));
            state.machine.grant(call, filter, now);
            state.forget_if_ended(call);
        });
    }
}

fn log(event: &ServerEvent, caller: &str) {
    match event {
        ServerEvent::Overflowed { .. } => {
            tracing::warn!(caller, "a client does not read, and misses messages")
        }
        ServerEvent::Lost { method, paths } => tracing::debug!(
            caller,
            method,
            ?paths,
            "the client's revision lacks these members"
        ),
        ServerEvent::Abandoned { error, .. } => {
            tracing::debug!(caller, ?error, "a question got no answer")
        }
        ServerEvent::Notification(it) => {
            tracing::debug!(caller, it.method, "a notification is not handled")
        }
        _ => {}
    }
}

impl<M: ?Sized> Drop for Link<M> {
    fn drop(&mut self) {
        lock(&self.core.links).open.remove(&self.id);
        self.has_ended.cancel();
    }
}

/// The links of one server.
#[derive(Default)]
pub(super) struct Links {
    open: HashMap<u64, (Weak<Link>, CancellationToken)>,
    last: u64,
    is_closed: bool,
}

impl Links {
    pub fn all(&self) -> Vec<Arc<Link>> {
        Vec::from_iter(self.open.values().filter_map(|(link, _)| link.upgrade()))
    }

    /// Lets each later one shut down at once, and gives the end of each that is open.
    pub fn close(&mut self) -> Vec<CancellationToken> {
        self.is_closed = true;
        Vec::from_iter(self.open.values().map(|(_, has_ended)| has_ended.clone()))
    }
}
