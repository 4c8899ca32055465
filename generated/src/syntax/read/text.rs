//! Turns checked JSON text into Rust text, and into compact JSON.

use std::borrow::Cow;

use super::scan::{byte, code_unit, plain_end, same_bytes, trusted_string_end};

/// `text.get(start..end)`, which the compiler does not inline.
#[inline(always)]
pub fn slice(text: &str, start: usize, end: usize) -> Option<&str> {
    let (head, _) = text.split_at_checked(end)?;
    Some(head.split_at_checked(start)?.1)
}

#[inline(always)]
pub fn is_text(found: &str, expected: &str) -> bool {
    same_bytes(found.as_bytes(), expected.as_bytes())
}

/// The content of a checked JSON string. Half a surrogate pair becomes U+FFFD.
pub fn unquote(quoted: &str) -> Cow<'_, str> {
    let bytes = quoted.as_bytes();
    let part = |start, end| slice(quoted, start, end).unwrap_or_default();
    let mut at = plain_end(bytes, 1);
    if byte(bytes, at) != b'\\' {
        return Cow::Borrowed(part(1, at));
    }
    let mut content = String::with_capacity(quoted.len());
    content.push_str(part(1, at));
    while byte(bytes, at) == b'\\' {
        let (character, length) = escape(bytes, at);
        content.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
        let start = at + length;
        at = plain_end(bytes, start);
        content.push_str(part(start, at));
    }
    Cow::Owned(content)
}

/// The character of the escape at `at`, if it is a whole one, and the escape's length.
#[inline]
fn escape(bytes: &[u8], at: usize) -> (Option<char>, usize) {
    let short = match byte(bytes, at + 1) {
        b'u' => {
            let units = [at, at + 6]
                .into_iter()
                .map_while(|at| code_unit(bytes, at));
            let character = char::decode_utf16(units).next().and_then(Result::ok);
            return (character, 6 * character.map_or(1, char::len_utf16));
        }
        b'b' => 8,
        b'f' => 12,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        other => other,
    };
    (Some(char::from(short)), 2)
}

/// Checked JSON with `\ufffd` for each half surrogate pair, or `None` if it has none.
pub fn mend_surrogates(json: &str) -> Option<String> {
    let mut mended: Option<String> = None;
    let mut at = 0;
    while let Some(distance) = json.get(at..).and_then(|rest| rest.find('\\')) {
        let start = at + distance;
        let (character, length) = escape(json.as_bytes(), start);
        at = start + length;
        if character.is_none() {
            let copy = mended.get_or_insert_with(|| json.to_owned());
            copy.replace_range(start..at, "\\ufffd");
        }
    }
    mended
}

/// Checked JSON without the white space between its tokens.
pub fn compact(json: &str) -> String {
    let bytes = json.as_bytes();
    let mut output = String::with_capacity(json.len());
    let (mut kept, mut at) = (0, 0);
    while let Some(&next) = bytes.get(at) {
        if next == b'"' {
            at = trusted_string_end(bytes, at);
            continue;
        }
        if next <= b' ' {
            output.push_str(json.get(kept..at).unwrap_or_default());
            kept = at + 1;
        }
        at += 1;
    }
    output.push_str(json.get(kept..).unwrap_or_default());
    output
}
