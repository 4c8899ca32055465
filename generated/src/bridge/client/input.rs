//! Sorts what the server sends.

use super::call_state::CallState;
use super::state::State;
use super::waiter::Plan;
use super::{CallError, ClientEvent, ClientSession, Help, Reply};
use crate::bridge::dialect::{Dialect, visits_up};
use crate::bridge::ids::OurId;
use crate::bridge::inbound::{Inbound, Input};
use crate::bridge::outbox::{Origin, Room};
use crate::bridge::{Instant, StreamId, Transmit};
use crate::message::{BrokenMessage, Role};
use crate::syntax::read::excerpt;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

const EXCERPT_CHARS: usize = 200;

/// An event takes a hundred times what a useless element of a batch does.
const MAX_IGNORED_IN_BATCH: usize = 16;

/// Where a message stood.
#[derive(Clone, Copy)]
struct Place {
    /// The request of ours on whose stream it came, if the transport knows.
    request: Option<OurId>,
    /// What its response is collected under, if it is a request in a batch.
    line: StreamId,
}

impl ClientSession {
    /// Reads one line, or one event of a legacy server's GET stream. A blank one is skipped.
    pub fn handle_input(&mut self, input: &[u8], now: Instant) {
        self.read_input(input, None, now);
    }

    /// Reads the body of the HTTP response on `stream`, whatever its status, or one event of it.
    ///
    /// What comes there belongs to that request, also if it names none.
    pub fn handle_stream_input(&mut self, stream: StreamId, input: &[u8], now: Instant) {
        self.read_input(input, Some(OurId::of_stream(stream)), now);
    }

    /// The HTTP response on `stream` is over, or never began. If its request is still unanswered,
    /// it fails; if that was the probe, the server is taken for a legacy one.
    pub fn handle_stream_end(&mut self, stream: StreamId, now: Instant) {
        self.read_outcome(OurId::of_stream(stream), Err(CallError::Closed), now);
    }

    fn read_input(&mut self, input: &[u8], request: Option<OurId>, now: Instant) {
        if let State::Closed = self.state {
            return;
        }
        let line = self.line_ids.stream();
        let place = Place { request, line };
        let dialect = self.state.dialect().unwrap_or(Dialect::MODERN);
        match Input::read(input, &self.limits.decoder, dialect.version().has_batches()) {
            Some(Input::Single(message)) => {
                if let Some(ignored) = self.read(message, place, now) {
                    self.events.offer(ignored);
                }
            }
            Some(Input::Batch(messages)) => {
                self.outbox.begin_batch(line);
                let mut reports = 0..MAX_IGNORED_IN_BATCH;
                for message in messages {
                    let ignored = self.read(message, place, now);
                    if let Some(ignored) = ignored.filter(|_| reports.next().is_some()) {
                        self.events.offer(ignored);
                    }
                }
                self.outbox.release(line);
            }
            None => {}
        }
    }

    /// Gives the event for a message that was of no use.
    fn read(&mut self, message: Inbound<'_>, place: Place, now: Instant) -> Option<ClientEvent> {
        let bytes = message.bytes().trim_ascii();
        let read = match message {
            Inbound::Request(id, envelope) => self.read_request(id, &envelope, place, now),
            Inbound::Notification(envelope) => {
                self.read_notification(&envelope, place.request, now)
            }
            Inbound::Response(envelope) => self.read_response(&envelope, place.request, now),
            Inbound::Broken { error, message, .. } => {
                let error = RpcError::from(error);
                self.read_broken(message, error.clone(), place, now);
                Err(error)
            }
        };
        let error = read.err()?;
        // No character has more than four bytes.
        let start = bytes.get(..4 * EXCERPT_CHARS + 1).unwrap_or(bytes);
        let excerpt = excerpt(&String::from_utf8_lossy(start), EXCERPT_CHARS);
        Some(ClientEvent::Ignored { excerpt, error })
    }

    /// Refuses the server's request, or fails the request of ours that this was to answer.
    fn read_broken(&mut self, message: BrokenMessage, error: RpcError, place: Place, now: Instant) {
        // A line of JSON that a server logs may well have an `id`, and is still no message.
        let Some(id) = message.id.filter(|_| message.has_version) else {
            return;
        };
        match (message.role, OurId::named_by(&id)) {
            (Role::Call, _) => {
                if let Ok(Some(origin)) = self.owe(id, place) {
                    self.send_error(origin, error);
                }
            }
            (_, Some(id)) => self.read_outcome(id, Err(CallError::Unreadable(error)), now),
            (_, None) => {}
        }
    }

    /// `stream` is the request of ours on whose stream it came.
    fn read_response(
        &mut self,
        envelope: &Envelope<'_>,
        stream: Option<OurId>,
        now: Instant,
    ) -> Result<(), RpcError> {
        let named = envelope.request_id().and_then(OurId::named_by);
        let Some(error) = envelope.error() else {
            let message = "The response has an id that no request had";
            let id = named.ok_or_else(|| RpcError::invalid_request().with_message(message))?;
            self.read_outcome(id, Ok(envelope.as_json()), now);
            return Ok(());
        };
        let opening = self.state.opening().and_then(|it| it.oldest_request());
        let opening = opening.filter(|_| envelope.request_id().is_none());
        let id = named.or(stream).or(opening).ok_or_else(|| error.clone())?;
        let dialect = self.state.dialect().unwrap_or(Dialect::MODERN);
        let converted = dialect.error_up(error.clone(), envelope.decoder());
        let visits =
            visits_up(error, envelope.decoder()).filter(|it| dialect.is_legacy() && !it.is_empty());
        let is_asked = visits.is_some_and(|visits| match self.help {
            Help::None => self.present_visits(id, visits, &converted, now),
            _ => self.ask_to_visit(id, visits, &converted, now),
        });
        match is_asked {
            true => self.note_answered(id),
            false => self.read_outcome(id, Err(CallError::Server(converted)), now),
        }
        Ok(())
    }

    /// A result is its whole line. What is for no open request is late or repeated, and is dropped.
    pub(super) fn read_outcome(
        &mut self,
        id: OurId,
        outcome: Result<&str, CallError>,
        now: Instant,
    ) {
        self.note_answered(id);
        let Some(dialect) = self.state.dialect() else {
            return self.read_opening(id, outcome, now);
        };
        let Some(call) = self.calls.get(id).filter(|call| call.state.is_running()) else {
            return self.read_own_outcome(id, outcome, now);
        };
        let (method, waiter) = (call.method.clone(), call.state.waiter());
        match (&call.state, waiter.map(|it| (it.call, &it.plan)), &outcome) {
            (CallState::Following(..), ..) => return self.read_about_task(id, outcome, now),
            // A server that knows no `ping` is alive too.
            (_, Some((call, Plan::Ping)), Ok(_) | Err(CallError::Server(_)))
                if dialect.is_legacy() =>
            {
                return self.complete(id, self.legacy_discovery(call), now);
            }
            _ => {}
        }
        if outcome
            .as_ref()
            .is_ok_and(|line| self.follow_if_task(id, line, now))
        {
            return;
        }
        let outcome = outcome.and_then(|line| {
            self.note_task_tools(&method, line);
            self.reply_up(line, method)
        });
        #[cfg(feature = "streamable")]
        let outcome = outcome.map(|reply| self.note_mirrors(reply));
        outcome.iter().for_each(|reply| self.state.learn(reply));
        self.complete(id, outcome, now);
    }

    /// `line` is a whole response to `method`.
    pub(super) fn reply_up(&mut self, line: &str, method: String) -> Result<Reply, CallError> {
        let dialect = self.state.dialect().unwrap_or(Dialect::MODERN);
        let translated = dialect.result_up(line, &method, &self.limits.decoder);
        let translated = translated.map_err(CallError::Unreadable)?;
        self.note_losses(&method, translated.lost);
        Ok(Reply::new(method, translated.value).within(&self.limits.decoder))
    }

    /// For a request that no call waits for.
    fn read_own_outcome(&mut self, id: OurId, outcome: Result<&str, CallError>, now: Instant) {
        self.subscribed(id, outcome.is_ok());
        self.read_pong(id, now);
        if let Ok(line) = outcome {
            self.cancel_if_forsaken(id, line);
        }
    }

    /// Takes on the duty to answer the server's request `id`. `None` if it is refused already.
    fn owe(&mut self, id: RequestId, place: Place) -> Result<Option<Origin>, RpcError> {
        if let State::Modern(..) = self.state {
            let message = "A modern server sends no requests, and its client no responses";
            return Err(RpcError::invalid_request().with_message(message));
        }
        match self.outbox.room_for_request(place.line, &self.limits) {
            Room::Free => Ok(Some(self.outbox.owe(id, place.line))),
            Room::Full(error) => {
                let origin = self.outbox.owe(id, place.line);
                self.send_error(origin, error);
                Ok(None)
            }
            Room::Overflowed(error) => Err(error),
        }
    }

    fn read_request(
        &mut self,
        id: RequestId,
        envelope: &Envelope<'_>,
        place: Place,
        now: Instant,
    ) -> Result<(), RpcError> {
        match self.owe(id, place)? {
            Some(origin) if envelope.method() == Some(old::PingRequest::METHOD) => {
                self.outbox.respond_empty(origin);
            }
            Some(origin) => self.read_question(origin, envelope, place.request, now),
            None => {}
        }
        Ok(())
    }

    pub(super) fn send_error(&mut self, origin: Origin, error: RpcError) {
        let line = Dialect::LATEST_LEGACY.error_line(Some(origin.id.clone()), error);
        self.outbox
            .respond(origin, Transmit::new(MessageKind::Error, line));
    }
}
