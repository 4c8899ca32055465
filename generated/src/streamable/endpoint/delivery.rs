//! Takes what a session has to say to the user and to its client's connections.

use http::StatusCode;

use super::accept::Accept;
use super::events::{self, Channel};
use super::peers::Peer;
use super::refusals::{empty, json};
use super::{Caller, Shared};
use crate::bridge::limits::internal;
use crate::bridge::{Instant, ServerEvent, StreamId, Transmit};
use crate::message::MessageKind;
use crate::streamable::ExchangeId;
use crate::v2025_11_25 as old;

impl<C> Peer<C> {
    /// The exchange for a POST that the session has read, and will answer on `stream` if at all.
    pub fn await_response(
        &mut self,
        stream: Option<StreamId>,
        (caller, accept): (&Caller<C>, Accept),
        shared: &mut Shared<C>,
        now: Instant,
    ) -> ExchangeId {
        let Some(stream) = stream else {
            return shared.exchanges.answered(empty(StatusCode::ACCEPTED));
        };
        let exchange = shared.exchanges.waiting((self.id, Some(stream)), accept);
        let deadline = now.checked_add(shared.limits.stream_delay);
        (shared.exchanges).set_deadline(exchange, deadline.filter(|_| accept.stream));
        self.callers.insert(stream, caller.clone());
        self.attached.insert(Some(stream), exchange);
        exchange
    }

    pub fn flush(&mut self, shared: &mut Shared<C>, now: Instant) {
        loop {
            while let Some(event) = self.session.poll_event() {
                self.tell(event, shared, now);
            }
            match self.session.poll_transmit() {
                Some(message) => self.deliver(message, shared, now),
                None => return,
            }
        }
    }

    /// Ends all that it has open. A call gets an error and never a 404, after which its client
    /// would send it again.
    pub fn close(&mut self, shared: &mut Shared<C>, now: Instant) {
        self.session.abort_all(|| internal("The session has ended"));
        self.flush(shared, now);
        self.disconnect(None, shared, now);
    }

    fn tell(&mut self, event: ServerEvent, shared: &mut Shared<C>, now: Instant) {
        let mut caller = &self.caller;
        match event {
            ServerEvent::StreamEnded(stream) => return self.end(Some(stream), shared, now),
            ServerEvent::Request { call, .. } => {
                shared.calls.insert(call, self.id);
                let stream = self.session.stream_of(call);
                caller = stream
                    .and_then(|it| self.callers.get(&it))
                    .unwrap_or(caller);
            }
            ServerEvent::Cancelled { call } => _ = shared.calls.remove(&call),
            ServerEvent::Abandoned { .. } => {}
            _ => return shared.events.offer((event, caller.clone())),
        }
        shared.events.push((event, caller.clone()));
    }

    fn deliver(&mut self, message: Transmit, shared: &mut Shared<C>, now: Instant) {
        let channel = message.stream;
        let exchange = self.attached.get(&channel).copied();
        let undecided = exchange.and_then(|it| Some((it, shared.exchanges.undecided(it)?)));
        let is_response = matches!(message.kind, MessageKind::Response | MessageKind::Error);
        let can_stream = match (undecided, &self.kept) {
            (Some((_, accept)), _) => accept.stream,
            (None, _) if exchange.is_some() => true,
            (None, Some(kept)) => channel.is_none() || kept.replay.is_resumable(channel),
            (None, None) => false,
        };
        let (status, ends_stream) = (message.http_status(), message.ends_stream);
        match undecided {
            Some((exchange, accept))
                if is_response && (accept.json || status != StatusCode::OK) =>
            {
                let is_result = message.kind == MessageKind::Response;
                (shared.exchanges).answer(exchange, json(status, message.line), is_result);
                self.attached.remove(&channel);
            }
            _ if can_stream => self.write(channel, message, shared, now),
            _ if is_response => {}
            _ => self.divert(message, shared, now),
        }
        if ends_stream {
            self.end(channel, shared, now);
        }
    }

    /// For a message that its request's response cannot carry.
    fn divert(&mut self, message: Transmit, shared: &mut Shared<C>, now: Instant) {
        if self.attached.contains_key(&None) {
            return self.write(None, message, shared, now);
        }
        if let (MessageKind::Request, Some(id), Some(stream)) =
            (message.kind, message.request_id, message.stream)
        {
            let reason = "The server must ask for input, and this client has no event stream open";
            self.session.abort(id, stream, internal(reason));
        }
    }

    fn write(&mut self, channel: Channel, message: Transmit, shared: &mut Shared<C>, now: Instant) {
        self.begin_stream(channel, 0, shared, now);
        let exchange = self.attached.get(&channel).copied();
        let event = match &mut self.kept {
            Some(kept) => kept.replay.record(
                channel,
                message.line,
                exchange.is_some(),
                &shared.limits,
                now,
            ),
            None => events::message(None, message.line),
        };
        let Some(exchange) = exchange else {
            return;
        };
        // A call has only so many questions and one response, and cannot do without any.
        let may_be_many = message.kind == MessageKind::Notification && !message.ends_stream;
        if may_be_many && !shared.exchanges.has_room(exchange, &shared.limits) {
            shared.exchanges.cut_stream(exchange);
            self.attached.remove(&channel);
            return (shared.events).offer((ServerEvent::Overflowed, self.caller.clone()));
        }
        shared.exchanges.write(exchange, event);
        if let Some(kept) = &mut self.kept {
            kept.replay.note_sent(channel);
        }
    }

    /// Whether its client reads an event without a message, and comes back for the rest of a stream.
    pub fn can_poll(&self) -> bool {
        self.kept.is_some() && self.session.legacy_version() == Some(&old::PROTOCOL_VERSION)
    }

    /// Makes the response on `channel` a stream that goes on after `number` events, unless it is one.
    pub fn begin_stream(
        &mut self,
        channel: Channel,
        number: u64,
        shared: &mut Shared<C>,
        now: Instant,
    ) {
        let exchange = self.attached.get(&channel).copied();
        let Some(exchange) = exchange.filter(|&it| shared.exchanges.undecided(it).is_some()) else {
            return;
        };
        shared.exchanges.begin_stream(exchange, &shared.limits, now);
        let can_poll = self.can_poll();
        if let Some(kept) = self.kept.as_mut().filter(|_| can_poll) {
            (shared.exchanges).write(exchange, kept.replay.prime(channel, number));
        }
    }

    /// Nothing more comes on `channel`.
    fn end(&mut self, channel: Channel, shared: &mut Shared<C>, now: Instant) {
        if let Some(stream) = channel {
            self.callers.remove(&stream);
        }
        if let Some(kept) = &mut self.kept {
            kept.replay.end(channel, &shared.limits, now);
        }
        self.disconnect(channel, shared, now);
    }

    /// Ends the response that carries `channel`, if there is one.
    pub fn disconnect(&mut self, channel: Channel, shared: &mut Shared<C>, now: Instant) {
        let Some(exchange) = self.attached.remove(&channel) else {
            return;
        };
        match shared.exchanges.undecided(exchange) {
            Some(accept) if !accept.stream => {
                return (shared.exchanges).answer(exchange, empty(StatusCode::ACCEPTED), false);
            }
            Some(_) => shared.exchanges.begin_stream(exchange, &shared.limits, now),
            None => {}
        }
        shared.exchanges.end_stream(exchange);
    }
}
