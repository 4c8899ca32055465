//! The bridge's two sides, back to back.

use std::collections::HashMap;
use std::time::Instant;

use mcp_wire::bridge::{CallId, ClientEvent, ClientSession, Reply, ServerEvent, ServerSession};
use mcp_wire::v2026_07_28::*;

/// What a gateway changes on the way. Whatever the peers speak, it sees 2026-07-28.
pub trait Rewrite {
    /// Edits a request, or refuses it.
    fn request(&self, _: &mut RequestFromClient) -> Result<(), RpcError> {
        Ok(())
    }

    /// Gives a result in place of the server's.
    fn result(&self, _: &Reply) -> Result<Option<ResultFromServer>, RpcError> {
        Ok(None)
    }
}

pub struct Sessions {
    /// Faces the client.
    pub front: ServerSession,
    /// Faces the server. It opens with the client's first request, whose `_meta` says who asks.
    pub back: Option<ClientSession>,
    /// For each call in front, the one in the back that serves it.
    backward: HashMap<CallId, CallId>,
    /// And the other way round.
    forward: HashMap<CallId, CallId>,
}

impl Sessions {
    pub fn new() -> Self {
        Self {
            front: ServerSession::relaying(),
            back: None,
            backward: HashMap::new(),
            forward: HashMap::new(),
        }
    }

    pub fn handle_server_input(&mut self, line: &[u8], now: Instant) {
        match &mut self.back {
            Some(back) => back.handle_input(line, now),
            None => eprintln!("the server said: {}", String::from_utf8_lossy(line)),
        }
    }

    /// Whether requests wait for the server's era to be known.
    pub fn is_opening(&self) -> bool {
        (self.back.as_ref()).is_some_and(|back| back.version().is_none() && !back.is_idle())
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let back = self.back.as_ref().and_then(ClientSession::poll_timeout);
        back.into_iter().chain(self.front.poll_timeout()).min()
    }

    /// Passes each side's events to the other, until neither has any.
    pub fn advance(&mut self, rewrite: &impl Rewrite, now: Instant) {
        self.front.handle_timeout(now);
        if let Some(back) = &mut self.back {
            back.handle_timeout(now);
        }
        loop {
            if let Some(event) = self.front.poll_event() {
                self.pass_to_server(event, rewrite, now);
            } else if let Some(event) = self.back.as_mut().and_then(ClientSession::poll_event) {
                self.pass_to_client(event, rewrite, now);
            } else {
                return;
            }
        }
    }

    fn pass_to_server(&mut self, event: ServerEvent, rewrite: &impl Rewrite, now: Instant) {
        match (event, &mut self.back) {
            (ServerEvent::Request { call, mut request }, back) => {
                if let Err(error) = rewrite.request(&mut request) {
                    return self.front.fail(call, error);
                }
                let back = back.get_or_insert_with(|| ClientSession::new(client_of(&request)));
                let sent = back.request(request, now);
                self.backward.insert(call, sent);
                self.forward.insert(sent, call);
            }
            (ServerEvent::Cancelled { call }, Some(back)) => {
                if let Some(sent) = self.backward.remove(&call) {
                    self.forward.remove(&sent);
                    back.cancel(sent);
                }
            }
            (ServerEvent::Abandoned { request_state, .. }, Some(back)) => {
                request_state.iter().for_each(|state| back.abandon(state));
            }
            (ServerEvent::Notification(notification), Some(back)) => {
                if let Err(error) = back.notify(notification) {
                    eprintln!("left out a notification: {error}");
                }
            }
            (ServerEvent::Lost { method, paths }, _) => eprintln!("{method} lost {paths:?}"),
            _ => {}
        }
    }

    fn pass_to_client(&mut self, event: ClientEvent, rewrite: &impl Rewrite, now: Instant) {
        match event {
            ClientEvent::Response { call, outcome } => {
                let Some(call) = self.forward.remove(&call) else {
                    return;
                };
                self.backward.remove(&call);
                match outcome {
                    Ok(reply) => match rewrite.result(&reply).transpose() {
                        Some(rewritten) => self.front.respond(call, rewritten, now),
                        None => self.front.respond(call, Ok(reply), now),
                    },
                    Err(error) => self.front.fail(call, error),
                }
            }
            ClientEvent::Notification { call, notification } => {
                match call.map(|call| self.forward.get(&call)) {
                    Some(Some(&call)) => _ = self.front.notify(call, notification),
                    Some(None) => {}
                    None => _ = self.front.broadcast(notification),
                }
            }
            ClientEvent::Ignored { excerpt, .. } => eprintln!("the server said: {excerpt}"),
            ClientEvent::Lost { method, paths } => eprintln!("{method} lost {paths:?}"),
            _ => {}
        }
    }
}

/// Who sent `request` and what they can do, without what holds for that request alone.
fn client_of(request: &RequestFromClient) -> RequestMetaObject {
    let mut client = RequestMetaObject::new(ClientCapabilities::new(), PROTOCOL_VERSION);
    if let Some(meta) = request.meta() {
        client.client_capabilities = meta.client_capabilities.clone();
        client.client_info = meta.client_info.clone();
    }
    client
}
