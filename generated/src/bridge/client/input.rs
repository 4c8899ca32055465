//! Sorts what the server sends.

use std::time::Instant;

use super::opening::State;
use super::{CallError, ClientEvent, ClientSession, Reply};
use crate::bridge::glimpse::Glimpse;
use crate::bridge::outbox::Origin;
use crate::bridge::payloads::number;
use crate::bridge::{StreamId, Transmit, translate};
use crate::message::Messages;
use crate::syntax::read::excerpt;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

const EXCERPT_CHARS: usize = 200;

/// Where a message stood.
#[derive(Clone, Copy)]
struct Place {
    /// The request of ours on whose stream it came, if the transport knows.
    request: Option<u64>,
    /// What its response is collected under, if it is a request in a batch.
    batch: StreamId,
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
        self.read_input(input, Some(stream.0), now);
    }

    /// The HTTP response on `stream` is over, or never began. If its request is still unanswered,
    /// it fails; if that was the probe, the server is taken for a legacy one.
    pub fn handle_stream_end(&mut self, stream: StreamId, now: Instant) {
        self.read_failure(stream.0, CallError::Closed, now);
    }

    fn read_input(&mut self, input: &[u8], request: Option<u64>, now: Instant) {
        let first = input.trim_ascii_start().first();
        let Some(first) = first.filter(|_| !matches!(self.state, State::Closed)) else {
            return;
        };
        let batch = StreamId(self.next_key());
        let place = Place { request, batch };
        let has_batches = self.version() == Some(ProtocolVersion::V2025_03_26);
        match self.limits.decoder.text(input) {
            Ok(text) if *first == b'[' && has_batches => self.read_batch(text, place, now),
            Ok(text) => self.read(text, place, now),
            Err(error) => {
                let glimpse = Glimpse::of_ends(input);
                if glimpse.has_method || glimpse.has_outcome {
                    self.fail_unreadable(
                        glimpse.id.as_ref(),
                        glimpse.has_method,
                        &error,
                        place,
                        now,
                    );
                }
                let start = input.get(..4 * EXCERPT_CHARS).unwrap_or(input);
                self.ignore(&String::from_utf8_lossy(start), error.into());
            }
        }
    }

    fn read_batch(&mut self, text: &str, place: Place, now: Instant) {
        let elements = match Decoder::UNLIMITED.decode::<Messages<JsonValue>>(text) {
            Ok(batch) => batch.into_vec(),
            Err(error) => return self.ignore(text, error.into()),
        };
        self.outbox.begin_batch(place.batch);
        for element in elements.into_iter().flatten() {
            self.read(element.as_json(), place, now);
        }
        self.outbox.release(place.batch);
    }

    fn read(&mut self, text: &str, place: Place, now: Instant) {
        let envelope = match Envelope::parse_with(&Decoder::UNLIMITED, text) {
            Ok(envelope) => envelope,
            Err(error) => return self.read_malformed(text, error, place, now),
        };
        let id = envelope.request_id();
        match (envelope.kind(), envelope.error()) {
            (MessageKind::Request, _) => self.read_request(&envelope, place, now),
            (MessageKind::Notification, _) => {
                if let Err(error) = self.read_notification(&envelope, place.request, now) {
                    self.ignore(text, error);
                }
            }
            (_, Some(error)) => match id.and_then(number).or(place.request) {
                Some(id) => self.read_error(id, error, now),
                None => match self.oldest_opening_request().filter(|_| id.is_none()) {
                    Some(id) => self.read_error(id, error, now),
                    None => self.ignore(text, error.clone()),
                },
            },
            (_, None) => match id.and_then(number) {
                Some(id) => self.read_result(id, &envelope, now),
                None => {
                    let message = "The response has an id that no request had";
                    self.ignore(text, RpcError::invalid_request().with_message(message));
                }
            },
        }
    }

    /// A line of JSON that a server logs may well have an `id`, and is still no message.
    fn read_malformed(&mut self, text: &str, error: DecodeError, place: Place, now: Instant) {
        let members = JsonObject::from_json(text).unwrap_or_default();
        let is_log = !members.is_empty() && !members.contains_key("jsonrpc");
        let id = error.request_id().filter(|_| !is_log);
        self.fail_unreadable(id, members.contains_key("method"), &error, place, now);
        self.ignore(text, error.into());
    }

    /// Refuses the server's request `id`, or fails the request of ours that this was to answer.
    fn fail_unreadable(
        &mut self,
        id: Option<&RequestId>,
        is_request: bool,
        error: &DecodeError,
        place: Place,
        now: Instant,
    ) {
        match (id, id.and_then(number)) {
            (Some(id), _) if is_request && self.is_legacy() => {
                let origin = self.outbox.owe(Some(id.clone()), place.batch);
                self.send_error(origin, error.clone().into());
            }
            (_, Some(id)) if !is_request => {
                self.read_failure(id, CallError::Unreadable(error.clone().into()), now);
            }
            _ => {}
        }
    }

    fn ignore(&mut self, text: &str, error: RpcError) {
        let excerpt = excerpt(text.trim_ascii(), EXCERPT_CHARS);
        self.events
            .push_back(ClientEvent::Ignored { excerpt, error });
    }

    /// A response to a request that is no longer open is late or repeated, and is dropped.
    fn read_result(&mut self, id: u64, envelope: &Envelope<'_>, now: Instant) {
        let Some(method) = self.exchanges.get(&id).map(|it| it.method.clone()) else {
            self.subscribed(id, true);
            return self.opening_result(id, envelope, now);
        };
        let response = match self.is_legacy() {
            true => translate::result_up(envelope, &method).map(|translated| {
                self.note_losses(&method, translated.lost);
                translated.value
            }),
            false => Ok(envelope.as_json().to_owned()),
        };
        let outcome = response.map(|response| Reply::new(method, response));
        self.complete(id, outcome.map_err(CallError::Unreadable), now);
    }

    fn read_error(&mut self, id: u64, error: &RpcError, now: Instant) {
        if !self.ask_to_visit(id, error, now) {
            let error = CallError::Server(translate::error_up(error.clone()));
            self.read_failure(id, error, now);
        }
    }

    fn read_failure(&mut self, id: u64, error: CallError, now: Instant) {
        if self.opening_id() == Some(id) {
            return self.opening_failed(error, now);
        }
        self.note_probe_answered(id);
        self.subscribed(id, false);
        self.complete(id, Err(error), now);
    }

    fn read_request(&mut self, envelope: &Envelope<'_>, place: Place, now: Instant) {
        if matches!(self.state, State::Modern) {
            let message = "A modern server sends no requests, and its client no responses";
            return self.ignore(
                envelope.as_json(),
                RpcError::invalid_request().with_message(message),
            );
        }
        let origin = self.outbox.owe(envelope.request_id().cloned(), place.batch);
        match (envelope.method(), envelope.request_id()) {
            (Some(old::PingRequest::METHOD), Some(id)) => {
                let line = McpResponse::new(id, Ok(JsonObject::new())).to_string();
                self.send_response(origin, MessageKind::Response, line);
            }
            _ => self.read_question(origin, envelope, place.request, now),
        }
    }

    pub(super) fn send_error(&mut self, origin: Origin, error: RpcError) {
        let line = translate::error_line(origin.id.clone(), error, None);
        self.send_response(origin, MessageKind::Error, line);
    }

    pub(super) fn send_response(&mut self, origin: Origin, kind: MessageKind, line: String) {
        self.outbox.respond(origin, Transmit::new(kind, line));
    }
}
