//! JSON Pointers (RFC 6901), worked out from an offset once something has gone wrong.

use super::scan::trusted_string_end;
use super::{excerpt, unquote};

pub fn push_segment(pointer: &mut String, mut key: &str) {
    pointer.push('/');
    while let Some(at) = key.bytes().position(|next| matches!(next, b'~' | b'/')) {
        let (plain, rest) = key.split_at_checked(at).unwrap_or_default();
        pointer.push_str(plain);
        pointer.push_str(if rest.starts_with('~') { "~0" } else { "~1" });
        key = rest.get(1..).unwrap_or_default();
    }
    pointer.push_str(key);
}

/// `reason` behind its path, which holds a peer's keys and so is cut short.
pub fn located(path: &str, reason: &str) -> String {
    match path {
        "" => reason.to_owned(),
        _ => [&excerpt(path, 160), ": ", reason].concat(),
    }
}

enum Place<'a> {
    BeforeKey,
    Member(&'a str),
    Element(usize),
}

/// The pointer to the value that starts or ends at `offset`. The text may be cut short there.
pub fn pointer_at(text: &str, offset: usize) -> String {
    let bytes = text.as_bytes();
    let mut places = Vec::new();
    let mut at = 0;
    while let Some(&next) = bytes.get(at).filter(|_| at < offset) {
        let start = at;
        at = match next {
            b'"' => trusted_string_end(bytes, at),
            _ => at + 1,
        };
        match (next, places.last_mut()) {
            (b'"', Some(place @ Place::BeforeKey)) => {
                *place = Place::Member(text.get(start..at).unwrap_or_default());
            }
            (b',', Some(Place::Element(index))) => *index += 1,
            (b',', Some(place)) => *place = Place::BeforeKey,
            (b'{', _) => places.push(Place::BeforeKey),
            (b'[', _) => places.push(Place::Element(0)),
            (b'}' | b']', _) => drop(places.pop()),
            _ => {}
        }
    }
    let mut pointer = String::new();
    for place in places {
        match place {
            Place::BeforeKey => {}
            Place::Member(key) => push_segment(&mut pointer, &unquote(key)),
            Place::Element(index) => push_segment(&mut pointer, &index.to_string()),
        }
    }
    pointer
}
