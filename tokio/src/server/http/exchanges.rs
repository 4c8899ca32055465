//! The endpoint, and the task that waits for each of its responses.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Instant;

use http::Extensions;
use mcp_wire::bridge::{CallId, ServerEvent};
use mcp_wire::streamable::{Endpoint, ExchangeId};
use mcp_wire::v2026_07_28::*;
use tokio::runtime::Handle;

use crate::runtime::lock;
use crate::server::context::Origin;
use crate::server::link::{Machine, Progress};
use crate::server::tools::Tools;

/// Who sent a request, as the endpoint keeps them: a session holds on to its latest.
pub(super) struct Sender {
    origin: Mutex<Origin>,
    runtime: Handle,
}

impl Sender {
    pub fn new(origin: Origin, runtime: Handle) -> Self {
        let origin = Mutex::new(origin);
        Self { origin, runtime }
    }

    pub fn take_extensions(&self) -> Option<Arc<Extensions>> {
        lock(&self.origin).extensions.take()
    }
}

/// The endpoint drops it under the lock, which the `Drop` of an extension may want.
impl Drop for Sender {
    fn drop(&mut self) {
        if let Some(extensions) = self.take_extensions() {
            self.runtime.spawn(async move { drop(extensions) });
        }
    }
}

pub(super) struct Exchanges {
    pub endpoint: Endpoint<Sender>,
    pub wakers: HashMap<ExchangeId, Waker>,
}

impl Exchanges {
    pub fn new(endpoint: Endpoint<Sender>) -> Self {
        let wakers = HashMap::new();
        Self { endpoint, wakers }
    }
}

impl Machine for Exchanges {
    fn poll_event(&mut self) -> Option<(ServerEvent, Origin)> {
        let (event, caller) = self.endpoint.poll_event()?;
        Some((event, lock(&caller.context().origin).clone()))
    }

    fn poll_timeout(&self) -> Option<Instant> {
        self.endpoint.poll_timeout()
    }

    fn handle_timeout(&mut self, now: Instant) {
        self.endpoint.handle_timeout(now);
    }

    fn wake(&mut self, _: usize) {
        while let Some(exchange) = self.endpoint.poll_readable() {
            self.wakers
                .remove(&exchange)
                .into_iter()
                .for_each(Waker::wake);
        }
    }

    fn is_open(&self, call: CallId) -> bool {
        self.endpoint.is_open(call)
    }

    fn is_shut_down(&self) -> bool {
        self.endpoint.is_shut_down()
    }

    fn respond(
        &mut self,
        call: CallId,
        outcome: Result<&ResultFromServer, RpcError>,
        now: Instant,
    ) {
        self.endpoint.respond(call, outcome, now);
    }

    fn grant(&mut self, call: CallId, filter: Option<SubscriptionFilter>, now: Instant) {
        match filter {
            Some(filter) => self.endpoint.grant(call, filter, now),
            None => self.endpoint.acknowledge(call, now),
        }
    }

    fn notify(&mut self, call: CallId, notification: NotificationFromServer, now: Instant) {
        self.endpoint.notify(call, notification, now);
    }

    fn report_progress(
        &mut self,
        call: CallId,
        (done, total, message): Progress<'_>,
        now: Instant,
    ) {
        self.endpoint
            .report_progress(call, done, total, message, now);
    }

    fn broadcast(
        &mut self,
        pick: &dyn Fn(&str) -> bool,
        change: NotificationFromServer,
        now: Instant,
    ) {
        (self.endpoint).broadcast_to(|it| pick(it.name()), change, now);
    }

    fn disconnect(&mut self, caller: &str, now: Instant) {
        self.endpoint.disconnect(|it| it.name() == caller, now);
    }

    fn shut_down(&mut self, now: Instant) {
        self.endpoint.shut_down(now);
    }

    /// The table has refused each tool that the endpoint would.
    fn set_tools(&mut self, tools: &Tools) {
        self.endpoint.set_tools(&tools.list()).ok();
    }

    fn release_connection(&mut self, call: CallId, now: Instant) {
        self.endpoint.release_connection(call, now);
    }
}
