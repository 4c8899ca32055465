//! One `ServerSession` with its HTTP streams: a modern POST, or a legacy client's whole session.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use mcp_wire::bridge::{CallId, ServerEvent, ServerSession, StreamId, Transmit};
use mcp_wire::v2026_07_28::*;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::handlers::{self, Context};
use crate::{Server, lock};

/// The messages of one HTTP response.
pub type Stream = UnboundedReceiver<Transmit>;

/// Every connection that is open, and the legacy ones by their `Mcp-Session-Id`.
#[derive(Default)]
pub struct Connections {
    all: Mutex<Vec<Weak<Connection>>>,
    pub sessions: Mutex<HashMap<String, Arc<Connection>>>,
}

impl Connections {
    /// Does the same to each session.
    pub fn for_each(&self, step: impl Fn(&mut ServerSession)) {
        let all: Vec<_> = lock(&self.all).iter().filter_map(Weak::upgrade).collect();
        for connection in all {
            connection.drive(&step);
        }
    }
}

pub struct Connection {
    server: Arc<Server>,
    state: Mutex<State>,
}

struct State {
    session: ServerSession,
    /// Under `None`, a legacy client's GET stream.
    streams: HashMap<Option<StreamId>, UnboundedSender<Transmit>>,
}

impl State {
    fn open(&mut self, id: Option<StreamId>) -> Stream {
        let (sender, stream) = mpsc::unbounded_channel();
        self.streams.insert(id, sender);
        stream
    }
}

impl Connection {
    pub fn open(server: &Arc<Server>) -> Arc<Self> {
        let state = State {
            session: ServerSession::from_discovery(handlers::discover()),
            streams: HashMap::new(),
        };
        let connection = Arc::new(Self {
            server: Arc::clone(server),
            state: Mutex::new(state),
        });
        let mut all = lock(&server.connections.all);
        all.retain(|known| known.strong_count() > 0);
        all.push(Arc::downgrade(&connection));
        connection
    }

    /// Gives the stream of the response, if `body` is owed one.
    pub fn post(self: &Arc<Self>, body: &[u8]) -> Option<Stream> {
        let mut state = lock(&self.state);
        let id = state.session.handle_input(body, Instant::now());
        let stream = id.map(|id| state.open(Some(id)));
        self.flush(&mut state);
        stream
    }

    /// The stream for what belongs to no request.
    pub fn get(&self) -> Stream {
        lock(&self.state).open(None)
    }

    pub fn close(self: &Arc<Self>) {
        self.drive(ServerSession::handle_close);
        lock(&self.state).streams.clear();
    }

    pub fn drive<T>(self: &Arc<Self>, step: impl FnOnce(&mut ServerSession) -> T) -> T {
        let mut state = lock(&self.state);
        let outcome = step(&mut state.session);
        self.flush(&mut state);
        outcome
    }

    fn flush(self: &Arc<Self>, state: &mut State) {
        let mut ended = Vec::new();
        while let Some(event) = state.session.poll_event() {
            match event {
                ServerEvent::Request { call, request } => {
                    let connection = Arc::clone(self);
                    // Handlers may block.
                    tokio::task::spawn_blocking(move || {
                        Outbox { connection, call }.serve(&request)
                    });
                }
                ServerEvent::StreamEnded(id) => ended.push(Some(id)),
                _ => {}
            }
        }
        while let Some(message) = state.session.poll_transmit() {
            ended.extend(message.ends_stream.then_some(message.stream));
            if let Some(stream) = state.streams.get(&message.stream) {
                // A client that hung up wants no more.
                stream.send(message).ok();
            }
        }
        for id in ended {
            state.streams.remove(&id);
        }
    }
}

/// The way to the client of one call or subscription.
#[derive(Clone)]
pub struct Outbox {
    connection: Arc<Connection>,
    call: CallId,
}

impl Outbox {
    /// Whether it was sent: the client asked for it, and is still there.
    pub fn notify(&self, notification: impl Into<NotificationFromServer>) -> bool {
        (self.connection).drive(|session| session.notify(self.call, notification))
    }

    /// Accepts a subscription as far as the capabilities go.
    pub fn acknowledge(&self) {
        (self.connection).drive(|session| session.acknowledge(self.call));
    }

    pub fn grant(&self, filter: SubscriptionFilter) {
        (self.connection).drive(|session| session.grant(self.call, filter));
    }

    fn serve(&self, request: &RequestFromClient) {
        let context = Context {
            server: &self.connection.server,
            outbox: self,
        };
        if let Some(outcome) = handlers::serve(&context, request).transpose() {
            (self.connection).drive(|session| session.respond(self.call, outcome, Instant::now()));
        }
    }
}
