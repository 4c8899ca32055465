//! Percent-encoding (RFC 3986).

/// With `%` among them, an escape that is already in the text stays one.
pub const RESERVED: &str = ":/?#[]@!$&'()*+,;=%";

/// The byte that an escape at `at` stands for.
#[inline]
pub fn escape_at(bytes: &[u8], at: usize) -> Option<u8> {
    let [b'%', high, low, ..] = *bytes.get(at..)? else {
        return None;
    };
    let value = char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?;
    value.try_into().ok()
}

/// Escapes all but the unreserved characters and those in `kept`.
#[inline]
pub fn encode(text: &str, kept: &str, output: &mut String) {
    for (at, byte) in text.bytes().enumerate() {
        let is_plain = match byte {
            b'%' => kept.contains('%') && escape_at(text.as_bytes(), at).is_some(),
            b'-' | b'.' | b'_' | b'~' => true,
            _ => byte.is_ascii_alphanumeric() || kept.as_bytes().contains(&byte),
        };
        match is_plain {
            true => output.push(byte.into()),
            false => output.push_str(&format!("%{byte:02X}")),
        }
    }
}

/// A `%` that starts no escape stands for itself. `None` if the outcome is not UTF-8.
#[inline]
pub fn decode(text: &str) -> Option<String> {
    let (bytes, mut decoded, mut at) = (text.as_bytes(), Vec::new(), 0);
    while let Some(&byte) = bytes.get(at) {
        let escaped = escape_at(bytes, at);
        decoded.push(escaped.unwrap_or(byte));
        at += if escaped.is_some() { 3 } else { 1 };
    }
    String::from_utf8(decoded).ok()
}

/// Whether `at` lies between two characters, however they are written.
#[inline]
pub fn is_boundary(text: &str, at: usize) -> bool {
    let escape = |back| escape_at(text.as_bytes(), at.checked_sub(back)?);
    let continues = escape(0).is_some_and(|byte| byte & 0xC0 == 0x80);
    text.is_char_boundary(at) && !continues && escape(1).is_none() && escape(2).is_none()
}
