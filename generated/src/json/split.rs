//! Splits compact JSON that was checked earlier into its direct children.

use std::borrow::Cow;

use crate::syntax::read::scan::trusted_string_end;
use crate::syntax::read::unquote;

/// The text of each element of an array; for an object, keys and values in turn.
pub fn elements(json: &str) -> impl Iterator<Item = &str> {
    let bytes = json.as_bytes();
    let mut at = 1;
    std::iter::from_fn(move || {
        let start = at;
        let mut depth = 0usize;
        loop {
            match bytes.get(at)? {
                b'"' => at = trusted_string_end(bytes, at) - 1,
                b',' | b':' | b']' | b'}' if depth == 0 => break,
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
        at += 1;
        json.get(start..at - 1).filter(|child| !child.is_empty())
    })
}

pub fn members(json: &str) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
    let mut parts = elements(json);
    std::iter::from_fn(move || Some((unquote(parts.next()?), parts.next()?)))
}
