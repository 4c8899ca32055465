//! Splits JSON into its direct children, by its quotes and brackets alone.

use std::borrow::Cow;

use crate::syntax::read::scan::trusted_string_end;
use crate::syntax::read::unquote;

/// The offset of the `,`, `:` or closing bracket that follows the key or value at `at`.
#[inline]
pub fn item_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0usize;
    loop {
        match bytes.get(at)? {
            b'"' => at = trusted_string_end(bytes, at) - 1,
            b',' | b':' | b']' | b'}' if depth == 0 => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// The text of each element of an array; for an object, keys and values in turn.
#[inline]
pub fn elements(json: &str) -> impl Iterator<Item = &str> + Clone {
    let mut at = 1;
    std::iter::from_fn(move || {
        let start = at;
        at = item_end(json.as_bytes(), start)? + 1;
        json.get(start..at - 1).filter(|child| !child.is_empty())
    })
}

/// The members of a compact object that was checked earlier.
pub fn members(json: &str) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
    let mut parts = elements(json);
    std::iter::from_fn(move || Some((unquote(parts.next()?), parts.next()?)))
}

/// No fewer than the members and elements at all depths.
pub fn most_items(json: &str) -> usize {
    let starts = json.bytes().filter(|it| matches!(it, b',' | b'[' | b'{'));
    starts.count()
}
