//! The headers and media types that both sides know.

use http::header::{CONTENT_TYPE, HeaderMap, HeaderName};

pub(super) const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
pub(super) const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub(super) const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");

pub(super) const JSON: &str = "application/json";
pub(super) const EVENT_STREAM: &str = "text/event-stream";

/// The value of the first such header, if it is text.
pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

pub(super) fn has_type(headers: &HeaderMap, media_type: &str) -> bool {
    let named = text(headers, CONTENT_TYPE).and_then(|it| it.split(';').next());
    named.is_some_and(|it| it.trim().eq_ignore_ascii_case(media_type))
}
