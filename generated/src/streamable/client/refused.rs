//! A response without a status of success, and what it says.

use std::time::Duration;

use http::header::{DATE, RETRY_AFTER};
use http::{HeaderMap, StatusCode};

use crate::bridge::StreamId;
use crate::message::{Envelope, RpcError};
use crate::streamable::headers;

/// What servers on the official SDKs' examples say under 400 where 404 is due.
const SESSION_IS_GONE: [&str; 3] = [
    "no valid session id",
    "server not initialized",
    "invalid or missing session id",
];

/// What legacy servers say under 400 to a modern request.
const WANTS_LEGACY: [&str; 3] = [
    "session id",
    "not initialized",
    "unsupported protocol version",
];

pub(super) struct Refused {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// The JSON-RPC error in its body.
    pub error: Option<RpcError>,
    /// Whether that names our request, and so is no word of the transport's.
    pub has_id: bool,
    /// That error's message or else the body, on one line.
    pub words: String,
}

impl Refused {
    /// `stream` is that of the request that it refuses.
    pub fn new(
        status: StatusCode,
        headers: HeaderMap,
        body: &[u8],
        stream: Option<StreamId>,
    ) -> Box<Self> {
        let envelope = Envelope::from_slice(body)
            .ok()
            .filter(|it| it.error().is_some());
        let error = envelope.as_ref().and_then(Envelope::error).cloned();
        let text = error.as_ref().map_or_else(
            || String::from_utf8_lossy(body),
            |it| it.message.as_str().into(),
        );
        let words = text.split(|it: char| it.is_whitespace() || it.is_control());
        let id = envelope.as_ref().and_then(Envelope::request_id);
        Box::new(Self {
            words: Vec::from_iter(words.filter(|it| !it.is_empty())).join(" "),
            has_id: id
                .zip(stream)
                .is_some_and(|(id, stream)| stream.is_named_by(id)),
            status,
            headers,
            error,
        })
    }

    pub fn code(&self) -> Option<i64> {
        Some(self.error.as_ref()?.code)
    }

    pub fn is_modern(&self) -> bool {
        self.error.as_ref().is_some_and(RpcError::is_modern)
    }

    pub fn reason(&self) -> String {
        let usual = self
            .status
            .canonical_reason()
            .filter(|_| self.words.is_empty());
        let reason = usual.unwrap_or(&self.words);
        match self.retry_after() {
            Some(pause) => format!("try again after {pause:?}: {reason}"),
            None => reason.to_owned(),
        }
    }

    /// A date counts from the response's own, as no clock is read here.
    pub fn retry_after(&self) -> Option<Duration> {
        let text = headers::text(&self.headers, RETRY_AFTER)?;
        if let Ok(seconds) = text.parse() {
            return Duration::try_from_secs_f64(seconds).ok();
        }
        let until = httpdate::parse_http_date(text).ok()?;
        let date = httpdate::parse_http_date(headers::text(&self.headers, DATE)?).ok()?;
        Some(until.duration_since(date).unwrap_or_default())
    }

    /// A proxy also gives 503 when the server breaks off in the middle, but then names no time.
    pub fn is_before_any_work(&self) -> bool {
        match self.status {
            StatusCode::SERVICE_UNAVAILABLE => self.headers.contains_key(RETRY_AFTER),
            StatusCode::SEE_OTHER => false,
            status => !status.is_server_error(),
        }
    }

    /// Some servers send a handler's own error under 404 too, which is the answer to a call that ran.
    pub fn denies_the_session(&self) -> bool {
        let words = self.words.to_ascii_lowercase();
        match self.status {
            StatusCode::NOT_FOUND => !self.has_id || words.contains("session"),
            StatusCode::BAD_REQUEST => SESSION_IS_GONE.iter().any(|it| words.contains(it)),
            _ => false,
        }
    }

    /// What a server that has become modern says to a legacy request, whose session it ignores.
    pub fn wants_modern(&self) -> bool {
        let is_for_modern = matches!(
            self.code(),
            Some(RpcError::UNSUPPORTED_PROTOCOL_VERSION | RpcError::HEADER_MISMATCH)
        );
        self.status == StatusCode::BAD_REQUEST && is_for_modern
    }

    /// What a server that has been rolled back says to a modern request.
    pub fn wants_legacy(&self) -> bool {
        let words = self.words.to_ascii_lowercase();
        let is_from_transport =
            self.status == StatusCode::BAD_REQUEST && !self.has_id && !self.is_modern();
        is_from_transport && WANTS_LEGACY.iter().any(|it| words.contains(it))
    }
}
