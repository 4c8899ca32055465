//! The endpoint, and the task that waits for each of its responses.

use std::collections::HashMap;
use std::sync::Mutex;
use std::task::Waker;
use std::time::Instant;

use mcp_wire::bridge::{CallId, ServerEvent};
use mcp_wire::streamable::{Endpoint, ExchangeId};
use mcp_wire::v2026_07_28::*;

use crate::runtime::lock;
use crate::server::context::Origin;
use crate::server::link::{Machine, Progress};
use crate::server::tools::Tools;

pub(super) struct Exchanges {
    pub endpoint: Endpoint<Mutex<Origin>>,
    pub wakers: HashMap<ExchangeId, Waker>,
}

impl Exchanges {
    pub fn new(endpoint: Endpoint<Mutex<Origin>>) -> Self {
        let wakers = HashMap::new();
        Self { endpoint, wakers }
    }
}

impl Machine for Exchanges {
    fn poll_event(&mut self) -> Option<(ServerEvent, Origin)> {
        let (event, caller) = self.endpoint.poll_event()?;
        Some((event, lock(caller.context()).clone()))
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

    fn broadcast(&mut self, caller: Option<&str>, change: NotificationFromServer, now: Instant) {
        (self.endpoint).broadcast_to(
            |it| caller.is_none_or(|name| name == it.name()),
            change,
            now,
        );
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
