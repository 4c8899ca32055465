//! All that can be said of a request before its body is read.

use std::fmt;

use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http::request::Parts;
use http::{HeaderMap, Method, StatusCode};

use super::Endpoint;
use super::accept::Accept;
use super::refusals::refusal;
use crate::http::Refusal;
use crate::streamable::headers::{self, JSON};

/// An HTTP request that is being read: from [`Endpoint::read_head`] to [`Endpoint::handle_request`].
pub struct Incoming {
    pub(super) request: Result<Request, Refusal>,
    max_body_bytes: usize,
}

pub(super) struct Request {
    pub verb: Verb,
    pub accept: Accept,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Post,
    Get,
    Delete,
}

fn too_large(limit: usize) -> Refusal {
    let message = format!("The body is too large: the limit is {limit} bytes");
    refusal(StatusCode::PAYLOAD_TOO_LARGE, message)
}

impl Incoming {
    /// Whether to read on. It is false once the request is sure to be refused, or needs no body.
    pub fn wants_more(&self) -> bool {
        self.request.as_ref().is_ok_and(|it| it.verb == Verb::Post)
    }

    /// Adds the next bytes of the body.
    pub fn push(&mut self, chunk: &[u8]) {
        match &mut self.request {
            Ok(request) if chunk.len() <= self.max_body_bytes - request.body.len() => {
                request.body.extend_from_slice(chunk);
            }
            Ok(_) => self.request = Err(too_large(self.max_body_bytes)),
            Err(_) => {}
        }
    }
}

/// Does not show the headers, which hold credentials.
impl fmt::Debug for Incoming {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let refusal = self.request.as_ref().err();
        (formatter
            .debug_struct("Incoming")
            .field("refusal", &refusal))
        .finish_non_exhaustive()
    }
}

impl<C> Endpoint<C> {
    /// Begins a request. Give the result the body for as long as it [wants more](Incoming::wants_more),
    /// and then hand it to [`Self::handle_request`]. If the body breaks off, drop it.
    pub fn read_head(&self, head: Parts) -> Incoming {
        Incoming {
            request: self.check_head(head),
            max_body_bytes: self.shared.limits.max_body_bytes,
        }
    }

    fn check_head(&self, head: Parts) -> Result<Request, Refusal> {
        self.sites.check(&head)?;
        let accept = Accept::of(&head.headers);
        let verb = match head.method {
            Method::POST => self
                .check_post(&head.headers, accept)
                .map(|()| Verb::Post)?,
            Method::GET => Verb::Get,
            Method::DELETE => Verb::Delete,
            _ => return Err(refusal(StatusCode::METHOD_NOT_ALLOWED, "Use POST")),
        };
        Ok(Request {
            verb,
            accept,
            headers: head.headers,
            body: Vec::new(),
        })
    }

    fn check_post(&self, headers: &HeaderMap, accept: Accept) -> Result<(), Refusal> {
        let encoding = headers::text(headers, CONTENT_ENCODING);
        let is_plain = encoding.is_none_or(|it| it.eq_ignore_ascii_case("identity"));
        // A page may post any other type, or none, without the browser asking the server first.
        if !headers::has_type(headers, JSON) || !is_plain {
            let message = "The Content-Type must be application/json, with no Content-Encoding";
            return Err(refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
        }
        if !accept.json && !accept.stream {
            let message = "The Accept header must allow application/json or text/event-stream";
            return Err(refusal(StatusCode::NOT_ACCEPTABLE, message));
        }
        let limit = self.shared.limits.max_body_bytes;
        let length = headers::text(headers, CONTENT_LENGTH).and_then(|it| it.parse::<u128>().ok());
        match length {
            Some(length) if length > limit as u128 => Err(too_large(limit)),
            _ => Ok(()),
        }
    }
}
