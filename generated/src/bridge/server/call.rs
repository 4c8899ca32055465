//! What is kept of a request while the handler has it, and how it begins and ends.

use std::time::Instant;

use super::rounds::LegacyCall;
use super::subscriptions::Subscription;
use super::{ServerEvent, ServerSession};
use crate::bridge::CallId;
use crate::bridge::abilities::Abilities;
use crate::bridge::outbox::Origin;
use crate::message::{Era, ProgressToken, RpcError};
use crate::v2026_07_28::{LoggingLevel, RequestFromClient, RequestMetaObject};

#[derive(Debug)]
pub(super) struct Call {
    /// `None` for a legacy client's subscription, once no request of the client's waits for it.
    pub origin: Option<Origin>,
    pub era: Era,
    pub purpose: Purpose,
    pub wishes: Wishes,
}

#[derive(Debug)]
pub(super) enum Purpose {
    /// A relayed `server/discover` or `initialize`.
    Discovery,
    Subscription(Box<Subscription>),
    Modern {
        has_rounds: bool,
    },
    Legacy(LegacyCall),
}

/// What a request's `_meta` allows the server to send.
#[derive(Debug, Default)]
pub(super) struct Wishes {
    pub abilities: Abilities,
    pub progress_token: Option<ProgressToken>,
    pub log_level: Option<LoggingLevel>,
}

impl Wishes {
    #[inline]
    pub fn of(meta: &RequestMetaObject) -> Self {
        Self {
            abilities: Abilities::of(&meta.client_capabilities),
            progress_token: meta.progress_token.clone(),
            log_level: meta.log_level.clone(),
        }
    }
}

impl Call {
    #[inline]
    pub fn new(origin: Option<Origin>, era: Era, purpose: Purpose, wishes: Wishes) -> Box<Self> {
        Box::new(Self {
            origin,
            era,
            purpose,
            wishes,
        })
    }
}

impl ServerSession {
    /// Whether there is room for one more request, and its id is free.
    #[inline]
    pub(super) fn admit(&self, origin: &Origin) -> Result<(), RpcError> {
        if (origin.id.as_ref()).is_some_and(|id| self.keys.contains_key(id)) {
            let message = "Invalid request: a request with this id is still in flight";
            return Err(RpcError::invalid_request().with_message(message));
        }
        let in_flight = self.working.len() + self.rounds.len();
        self.limits.admit_request(in_flight)
    }

    /// Hands `request` to the handler.
    #[inline]
    pub(super) fn start(
        &mut self,
        call: Box<Call>,
        request: RequestFromClient,
        now: Instant,
    ) -> u64 {
        let key = self.next_key();
        self.file(call.origin.as_ref(), key);
        self.subscriptions += usize::from(matches!(call.purpose, Purpose::Subscription(_)));
        self.working.insert(key, now, call);
        let call = CallId(key);
        self.events
            .push_back(ServerEvent::Request { call, request });
        key
    }

    #[inline]
    pub(super) fn file(&mut self, origin: Option<&Origin>, key: u64) {
        if let Some(id) = origin.and_then(|origin| origin.id.clone()) {
            self.keys.insert(id, key);
        }
    }

    #[inline]
    pub(super) fn unfile(&mut self, origin: Option<&Origin>) {
        if let Some(id) = origin.and_then(|origin| origin.id.as_ref()) {
            self.keys.remove(id);
        }
    }

    /// Takes a call that the handler has out of every table.
    #[inline]
    pub(super) fn take(&mut self, key: u64) -> Option<Box<Call>> {
        let call = (self.working.remove(key)).or_else(|| self.listening.remove(&key))?;
        self.unfile(call.origin.as_ref());
        if let Purpose::Subscription(subscription) = &call.purpose {
            self.forget_subscription(subscription);
        }
        Some(call)
    }

    /// Ends a call or a round from outside, with an error for the client or without a word.
    pub(super) fn withdraw(&mut self, key: u64, error: Option<RpcError>) {
        let call = match self.take(key) {
            Some(call) => {
                let event = ServerEvent::Cancelled { call: CallId(key) };
                self.events.push_back(event);
                Some(call)
            }
            None => self.abandon_round(key, error.as_ref()),
        };
        match (call, error) {
            (Some(call), Some(error)) => self.fail_call(*call, error),
            (Some(call), None) => call
                .origin
                .into_iter()
                .for_each(|it| self.leave_unanswered(it)),
            (None, _) => {}
        }
    }

    pub(super) fn leave_unanswered(&mut self, origin: Origin) {
        if self.outbox.release(origin.stream) {
            self.events
                .push_back(ServerEvent::StreamEnded(origin.stream));
        }
    }
}
