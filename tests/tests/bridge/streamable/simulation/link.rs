//! A network that cuts, delays and splits at any byte, with a proxy that refuses now and then.

use std::collections::VecDeque;
use std::time::Instant;

use axum::http::{HeaderMap, StatusCode, request};
use fastrand::Rng;
use mcp_wire::streamable::*;

/// What is on its way to the client.
enum Packet {
    Head(StatusCode, HeaderMap),
    Bytes(Vec<u8>),
    End,
    Cut(Failure),
}

/// The endpoint's end of a connection.
enum Far {
    Unsent(Box<request::Parts>, Vec<u8>),
    Arriving(Box<Incoming>, Vec<u8>),
    Answering(ExchangeId),
    /// The connection is gone, and the endpoint has yet to notice.
    Dead(ExchangeId),
    Closed,
}

/// Its two ends learn of a cut at different times.
struct Connection {
    /// `None` once the client has dropped it.
    near: Option<ExchangeId>,
    far: Far,
    packets: VecDeque<Packet>,
}

#[derive(Default)]
pub struct Link(Vec<Connection>);

fn some_of(rng: &mut Rng, bytes: &mut Vec<u8>) -> Vec<u8> {
    let length = if rng.bool() {
        bytes.len()
    } else {
        rng.usize(..=bytes.len())
    };
    bytes.drain(..length).collect()
}

impl Connection {
    fn cut(&mut self, rng: &mut Rng) {
        let mut failure = Failure::Broken;
        self.far = match std::mem::replace(&mut self.far, Far::Closed) {
            Far::Unsent(..) if rng.bool() => {
                failure = Failure::NoConnection;
                Far::Closed
            }
            // All of the request has left, and may still arrive.
            far @ (Far::Unsent(..) | Far::Arriving(..)) if rng.bool() => far,
            Far::Answering(exchange) | Far::Dead(exchange) => Far::Dead(exchange),
            _ => Far::Closed,
        };
        self.packets.truncate(rng.usize(..=self.packets.len()));
        self.packets.push_back(Packet::Cut(failure));
    }

    fn refuse(&mut self, rng: &mut Rng) {
        let Far::Unsent(..) = self.far else {
            return;
        };
        let status = rng.choice([429, 502, 503]).unwrap();
        // A gateway may give up on a request that it has passed on.
        if status == 429 || rng.bool() {
            self.far = Far::Closed;
        }
        let head = Packet::Head(status.try_into().unwrap(), HeaderMap::new());
        self.packets.extend([head, Packet::End]);
    }

    fn is_over_for_client(&self) -> bool {
        self.near.is_none() || matches!(self.packets.back(), Some(Packet::End | Packet::Cut(_)))
    }

    fn move_far(&mut self, rng: &mut Rng, endpoint: &mut Endpoint, now: Instant) {
        self.far = match std::mem::replace(&mut self.far, Far::Closed) {
            Far::Unsent(head, body) => Far::Arriving(Box::new(endpoint.read_head(*head)), body),
            Far::Arriving(mut incoming, mut body) => {
                incoming.push(&some_of(rng, &mut body));
                match body.is_empty() {
                    true => {
                        Far::Answering(endpoint.handle_request(*incoming, Caller::anonymous(), now))
                    }
                    false => Far::Arriving(incoming, body),
                }
            }
            Far::Answering(exchange) if self.is_over_for_client() => Far::Dead(exchange),
            Far::Answering(exchange) => self.take_response(endpoint, exchange),
            // Until it notices, it writes into the void.
            Far::Dead(exchange) if rng.bool() => {
                endpoint.poll_response(exchange);
                Far::Dead(exchange)
            }
            Far::Dead(exchange) => {
                endpoint.handle_hangup(exchange, now);
                Far::Closed
            }
            Far::Closed => Far::Closed,
        };
    }

    fn take_response(&mut self, endpoint: &mut Endpoint, exchange: ExchangeId) -> Far {
        while let Some(part) = endpoint.poll_response(exchange) {
            match part {
                ResponsePart::Whole(it) => self.packets.extend([
                    Packet::Head(it.status(), it.headers().clone()),
                    Packet::Bytes(it.body().to_vec()),
                    Packet::End,
                ]),
                ResponsePart::Head(it) => self
                    .packets
                    .push_back(Packet::Head(it.status(), it.headers().clone())),
                ResponsePart::Chunk(chunk) => match self.packets.back_mut() {
                    Some(Packet::Bytes(earlier)) => earlier.extend(chunk),
                    _ => self.packets.push_back(Packet::Bytes(chunk.to_vec())),
                },
                ResponsePart::End => self.packets.push_back(Packet::End),
            }
        }
        if self.is_over_for_client() {
            Far::Closed
        } else {
            Far::Answering(exchange)
        }
    }

    fn move_near(&mut self, rng: &mut Rng, client: &mut Client, now: Instant) {
        let Some((exchange, packet)) = self.near.zip(self.packets.pop_front()) else {
            return;
        };
        match packet {
            Packet::Head(status, headers) => {
                return client.handle_head(exchange, status, &headers, now);
            }
            Packet::Bytes(mut bytes) => {
                client.handle_chunk(exchange, &some_of(rng, &mut bytes), now);
                if !bytes.is_empty() {
                    self.packets.push_front(Packet::Bytes(bytes));
                }
                return;
            }
            Packet::End => client.handle_end(exchange, now),
            Packet::Cut(failure) => client.handle_failure(exchange, failure, "cut", now),
        }
        self.near = None;
    }
}

impl Link {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, action: Action) {
        match action {
            Action::Send(exchange, request) => {
                let (head, body) = request.into_parts();
                self.0.push(Connection {
                    near: Some(exchange),
                    far: Far::Unsent(Box::new(head), body.to_vec()),
                    packets: VecDeque::new(),
                });
            }
            Action::Abort(exchange) => self
                .0
                .iter_mut()
                .for_each(|it| _ = it.near.take_if(|it| *it == exchange)),
        }
    }

    /// Each connection moves a little, or does not.
    pub fn advance(
        &mut self,
        rng: &mut Rng,
        client: &mut Client,
        endpoint: &mut Endpoint,
        now: Instant,
    ) {
        rng.shuffle(&mut self.0);
        for connection in &mut self.0 {
            for _ in 0..rng.u8(..4) {
                connection.move_far(rng, endpoint, now);
            }
            for _ in 0..rng.u8(..4) {
                connection.move_near(rng, client, now);
            }
        }
        self.0
            .retain(|it| it.near.is_some() || !matches!(it.far, Far::Closed));
    }

    pub fn harm_one(&mut self, rng: &mut Rng) {
        let place = rng.usize(..self.0.len().max(1));
        match self.0.get_mut(place) {
            Some(it) if it.is_over_for_client() => {}
            Some(it) if rng.u8(..4) == 0 => it.refuse(rng),
            Some(it) => it.cut(rng),
            None => {}
        }
    }

    /// The endpoint's process is gone, and each connection to it.
    pub fn crash(&mut self) {
        for connection in self
            .0
            .iter_mut()
            .filter(|it| !matches!(it.far, Far::Unsent(..)))
        {
            connection.far = Far::Closed;
            if !connection.is_over_for_client() {
                connection.packets.push_back(Packet::Cut(Failure::Broken));
            }
        }
    }
}
