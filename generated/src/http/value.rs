//! Text in a header's value, with the Base64 sentinel.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

const START: &str = "=?base64?";
const END: &str = "?=";

/// Whether HTTP carries `text` unchanged.
pub(super) fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim_ascii() == text
}

/// `text` as the value of `Mcp-Name` or `Mcp-Param-*`: as it is where that is safe, else in Base64.
pub fn encode_value(text: &str) -> Cow<'_, str> {
    let looks_encoded = text.starts_with(START) && text.ends_with(END);
    match is_plain(text) && !looks_encoded {
        true => Cow::Borrowed(text),
        false => Cow::Owned(format!("{START}{}{END}", STANDARD.encode(text))),
    }
}

/// A header's value without the white space around it, unless it has bytes that HTTP forbids.
pub(super) fn field_text(value: &[u8]) -> Option<&str> {
    let allowed = value.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\t'));
    std::str::from_utf8(value.trim_ascii())
        .ok()
        .filter(|_| allowed)
}

/// The text that the value of `Mcp-Name` or `Mcp-Param-*` stands for.
///
/// `None` if it has bytes that a header may not, or its Base64 is broken or is not UTF-8.
pub fn decode_value(value: &[u8]) -> Option<Cow<'_, str>> {
    let text = field_text(value)?;
    match text
        .strip_prefix(START)
        .and_then(|rest| rest.strip_suffix(END))
    {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?)
            .ok()
            .map(Cow::Owned),
        None => Some(Cow::Borrowed(text)),
    }
}
