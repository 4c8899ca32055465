//! Derives a request's mirrored headers from its body, and checks received ones against it.

use std::borrow::Cow;

use super::value::{field_text, is_plain};
use super::{
    METHOD_HEADER, NAME_HEADER, PARAM_HEADER_PREFIX, PROTOCOL_VERSION_HEADER, ParamHeaders,
    decode_value, encode_value,
};
use crate::json::Node;
use crate::message::{Envelope, Era, MessageKind, RpcError};
use crate::syntax::read::{Reader, compact, excerpt, whole};

const CALL_TOOL: &str = "tools/call";
const NAMED_METHODS: [&str; 3] = [CALL_TOOL, "prompts/get", "resources/read"];

/// JavaScript's greatest safe integer, which bounds an integer in a header.
const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// What the body says a header must be.
enum Mirrored {
    Absent,
    /// Sent as it is.
    Token(String),
    /// Sent with the Base64 sentinel where needed.
    Text(String),
    Integer(i128),
    /// A value that no header can mirror, and why.
    Impossible(&'static str),
}

fn mirrored(envelope: &Envelope<'_>, params: &ParamHeaders) -> Vec<(String, Mirrored)> {
    let token = |text: Option<String>| text.map_or(Mirrored::Absent, Mirrored::Token);
    let method = envelope.method().unwrap_or_default();
    let version = envelope
        .protocol_version()
        .filter(|_| envelope.era() == Some(Era::Modern));
    let mut headers = vec![
        (
            PROTOCOL_VERSION_HEADER.to_owned(),
            token(version.map(|version| version.to_string())),
        ),
        (
            METHOD_HEADER.to_owned(),
            token(envelope.method().map(str::to_owned)),
        ),
    ];
    if NAMED_METHODS.contains(&method) {
        let name = envelope.target().map(str::to_owned);
        headers.push((
            NAME_HEADER.to_owned(),
            name.map_or(Mirrored::Absent, Mirrored::Text),
        ));
    }
    if method == CALL_TOOL && !params.0.is_empty() {
        let json = compact(envelope.payload().unwrap_or("{}"));
        let payload = Node::new(&json);
        headers.extend(params.0.iter().map(|param| {
            let keys = std::iter::once("arguments").chain(param.keys.iter().map(|key| &**key));
            (
                format!("{PARAM_HEADER_PREFIX}{}", param.name),
                argument(&payload, keys),
            )
        }));
    }
    headers
}

fn argument<'k>(mut node: &Node<'_>, keys: impl Iterator<Item = &'k str>) -> Mirrored {
    for key in keys {
        let Node::Object(members) = node else {
            return Mirrored::Absent;
        };
        let mut found = members.iter().filter(|(found, _)| found == key);
        node = match (found.next(), found.next()) {
            (None, _) => return Mirrored::Absent,
            (Some((_, value)), None) => value,
            _ => return Mirrored::Impossible("the body gives its argument twice"),
        };
    }
    match node {
        // Arrays and objects break the tool's schema, which is for the tool to report.
        Node::Null | Node::Array(_) | Node::Object(_) => Mirrored::Absent,
        Node::Boolean(value) => Mirrored::Text(value.to_string()),
        Node::String(_) => Mirrored::Text(node.as_str().unwrap_or_default().into_owned()),
        Node::Number(digits) => match whole(digits) {
            Some(integer) if integer.unsigned_abs() <= MAX_SAFE_INTEGER => {
                Mirrored::Integer(integer)
            }
            _ => Mirrored::Impossible("its argument is not an integer within ±(2^53 - 1)"),
        },
    }
}

fn mismatch(name: &str, reason: &str) -> RpcError {
    RpcError::header_mismatch().with_message(format!("Header mismatch: {name}: {reason}"))
}

/// The headers that a client must send with this request, as names and values that are safe to send.
///
/// `params` counts only for `tools/call`. A legacy request has no version in its body, so its
/// `MCP-Protocol-Version` is for you to add.
///
/// # Errors
///
/// -32020 if the method, the version or an argument cannot be put in a header.
pub fn request_headers(
    envelope: &Envelope<'_>,
    params: &ParamHeaders,
) -> Result<Vec<(String, String)>, RpcError> {
    let mut headers = Vec::new();
    for (name, value) in mirrored(envelope, params) {
        let value = match value {
            Mirrored::Absent => continue,
            Mirrored::Token(text) if is_plain(&text) => text,
            Mirrored::Token(_) => return Err(mismatch(&name, "a header cannot hold this text")),
            Mirrored::Text(text) => encode_value(&text).into_owned(),
            Mirrored::Integer(integer) => integer.to_string(),
            Mirrored::Impossible(reason) => return Err(mismatch(&name, reason)),
        };
        headers.push((name, value));
    }
    Ok(headers)
}

/// A server's check that a modern request's `headers` mirror its body. Names match in any case.
///
/// Legacy requests have no mirrored headers, so do not call it for those. Other messages always
/// pass. A body that lacks its version or name passes too, as decoding it gives the better error.
///
/// # Errors
///
/// -32020 if such a header is missing, repeated or malformed, or differs from the body.
pub fn check_headers(
    envelope: &Envelope<'_>,
    params: &ParamHeaders,
    headers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
) -> Result<(), RpcError> {
    if envelope.kind() != MessageKind::Request {
        return Ok(());
    }
    let headers: Vec<_> = headers.into_iter().collect();
    mirrored(envelope, params)
        .iter()
        .try_for_each(|(name, expected)| {
            let mut values = headers
                .iter()
                .filter(|(found, _)| found.as_ref().eq_ignore_ascii_case(name));
            match (values.next(), values.next()) {
                (value, None) => check(name, expected, value.map(|(_, value)| value.as_ref())),
                _ => Err(mismatch(name, "it was sent twice")),
            }
        })
}

fn check(name: &str, expected: &Mirrored, value: Option<&[u8]>) -> Result<(), RpcError> {
    let text = match (expected, value) {
        (Mirrored::Impossible(reason), _) => return Err(mismatch(name, reason)),
        (Mirrored::Absent, Some(_)) if name.starts_with(PARAM_HEADER_PREFIX) => {
            return Err(mismatch(name, "the body has no such argument"));
        }
        (Mirrored::Absent, _) => return Ok(()),
        (_, None) => return Err(mismatch(name, "it is missing")),
        (Mirrored::Token(_), Some(value)) => field_text(value).map(Cow::Borrowed),
        (_, Some(value)) => decode_value(value),
    };
    let text = text.ok_or_else(|| mismatch(name, "its value is malformed"))?;
    let body = match expected {
        Mirrored::Token(body) | Mirrored::Text(body) if *body != text => body.clone(),
        Mirrored::Integer(body) if integer(&text) != Some(*body) => body.to_string(),
        _ => return Ok(()),
    };
    let reason = format!(
        "it is \"{}\" and the body has \"{}\"",
        excerpt(&text, 40),
        excerpt(&body, 40)
    );
    Err(mismatch(name, &reason))
}

/// `42.0` equals `42`.
fn integer(text: &str) -> Option<i128> {
    whole(Reader::run(text, |reader| reader.number("")).ok()?)
}
