//! Derives a request's mirrored headers from its body, and checks received ones against it.

use std::borrow::Cow;

use super::value::{field_text, is_plain};
use super::{
    METHOD_HEADER, NAME_HEADER, PARAM_HEADER_PREFIX, PROTOCOL_VERSION_HEADER, ParamHeaders,
    decode_value, encode_value,
};
use crate::json::Node;
use crate::message::{Envelope, Era, MessageKind, ProtocolVersion, RpcError, method};
use crate::syntax::is_private_key;
use crate::syntax::read::{Reader, compact, excerpt, whole};

/// JavaScript's greatest safe integer, which bounds an integer in a header.
const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// What the body says a header must be.
enum Mirrored<'a> {
    Absent,
    /// The body lacks what it must have, for which there is a better error than a mismatch.
    LeftToDecoding,
    /// Sent as it is.
    Token(Cow<'a, str>),
    /// Sent with the Base64 sentinel where needed.
    Text(Cow<'a, str>),
    Integer(i128),
    /// A value that no header can mirror, and why.
    Impossible(&'static str),
}

fn mirrored<'a>(
    envelope: &'a Envelope<'_>,
    params: &ParamHeaders,
) -> Vec<(Cow<'static, str>, Mirrored<'a>)> {
    let token = |text: Option<Cow<'a, str>>| text.map_or(Mirrored::LeftToDecoding, Mirrored::Token);
    let method = method(envelope.method().unwrap_or_default());
    let version = envelope
        .protocol_version()
        .filter(|_| envelope.era() == Some(Era::Modern));
    let respelling = method.respelling_in(version.as_ref().map(ProtocolVersion::as_str));
    let mut headers = Vec::with_capacity(3 + params.0.len());
    headers.push((
        PROTOCOL_VERSION_HEADER.into(),
        token(version.map(|it| it.as_str().to_owned().into())),
    ));
    headers.push((
        METHOD_HEADER.into(),
        token(envelope.method().map(Cow::from)),
    ));
    let payload = || compact(envelope.payload().unwrap_or("{}"));
    if let Some(key) = method.target.filter(|_| method.mirrors_target) {
        let name = match envelope.target() {
            Some(name) => Mirrored::Text(name.into()),
            None if method.is_modern_request => Mirrored::LeftToDecoding,
            None => match argument(&Node::new(&payload()), [key]) {
                Mirrored::Absent => Mirrored::Absent,
                _ => Mirrored::Impossible("the body has no string for it"),
            },
        };
        headers.push((NAME_HEADER.into(), name));
    }
    if method.mirrors_arguments && !params.0.is_empty() {
        let json = payload();
        let payload = Node::new(&json);
        headers.extend(params.0.iter().map(|param| {
            let arguments = respelling.map_or(&["arguments"][..], |it| it.arguments);
            let keys = arguments
                .iter()
                .copied()
                .chain(param.keys.iter().map(|key| &**key));
            (
                format!("{PARAM_HEADER_PREFIX}{}", param.name).into(),
                argument(&payload, keys),
            )
        }));
    }
    headers
}

/// serde reads a struct from a list and an enum from an object, so a value of the wrong shape is
/// not simply absent: the handler could find an argument in it that no header showed.
fn argument<'k>(mut node: &Node<'_>, keys: impl IntoIterator<Item = &'k str>) -> Mirrored<'static> {
    for (depth, key) in keys.into_iter().enumerate() {
        let members = match node {
            Node::Object(members) => members,
            Node::Null => return Mirrored::Absent,
            // Decoding reads `[]` for params or arguments as `{}`.
            Node::Array(elements) if elements.is_empty() && depth <= 1 => return Mirrored::Absent,
            _ => return Mirrored::Impossible("the body has no object on the way to its argument"),
        };
        if members.iter().any(|(found, _)| is_private_key(found)) {
            return Mirrored::Impossible(
                "the body has a private key of serde_json beside its argument",
            );
        }
        let mut found = members.iter().filter(|(found, _)| found == key);
        node = match (found.next(), found.next()) {
            (None, _) => return Mirrored::Absent,
            (Some((_, value)), None) => value,
            _ => return Mirrored::Impossible("the body gives its argument twice"),
        };
    }
    match node {
        Node::Null => Mirrored::Absent,
        Node::Array(_) | Node::Object(_) => {
            Mirrored::Impossible("its argument is no string, integer or boolean")
        }
        Node::Boolean(value) => Mirrored::Text(value.to_string().into()),
        Node::String(_) => Mirrored::Text(node.as_str().unwrap_or_default().into_owned().into()),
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
            Mirrored::Absent | Mirrored::LeftToDecoding => continue,
            Mirrored::Token(text) if is_plain(&text) => text.into_owned(),
            Mirrored::Token(_) => return Err(mismatch(&name, "a header cannot hold this text")),
            Mirrored::Text(text) => encode_value(&text).into_owned(),
            Mirrored::Integer(integer) => integer.to_string(),
            Mirrored::Impossible(reason) => return Err(mismatch(&name, reason)),
        };
        headers.push((name.into_owned(), value));
    }
    Ok(headers)
}

/// A server's check that a modern request's `headers` mirror its body. Names match in any case.
///
/// Legacy requests have no mirrored headers, so do not call it for those. Other messages always
/// pass. For a method of the core protocol, a body that lacks its version or name passes too, as
/// decoding it gives the better error.
///
/// # Errors
///
/// -32020 if such a header is missing, repeated or malformed, or differs from the body, or the
/// body has a list or an object where a mirrored value belongs, or the reverse. -32602 if a custom
/// request fails [`Envelope::check_request`]. The status is 400 for both.
pub fn check_headers(
    envelope: &Envelope<'_>,
    params: &ParamHeaders,
    headers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
) -> Result<(), RpcError> {
    if envelope.kind() != MessageKind::Request {
        return Ok(());
    }
    if !method(envelope.method().unwrap_or_default()).is_modern_request {
        envelope.check_request()?;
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

fn check(name: &str, expected: &Mirrored<'_>, value: Option<&[u8]>) -> Result<(), RpcError> {
    let text = match (expected, value) {
        (Mirrored::Impossible(reason), _) => return Err(mismatch(name, reason)),
        (Mirrored::Absent, Some(_)) => {
            return Err(mismatch(name, "the body has no such argument"));
        }
        (Mirrored::Absent | Mirrored::LeftToDecoding, _) => return Ok(()),
        (_, None) => return Err(mismatch(name, "it is missing")),
        (Mirrored::Token(_), Some(value)) => field_text(value).map(Cow::Borrowed),
        (_, Some(value)) => decode_value(value),
    };
    let text = text.ok_or_else(|| mismatch(name, "its value is malformed"))?;
    let body = match expected {
        Mirrored::Token(body) | Mirrored::Text(body) if *body != text => body.to_string(),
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
