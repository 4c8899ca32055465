//! The one classifier of broken input: whom a message that cannot be read was meant for.
//!
//! It goes by quotes and brackets alone, so neither depth nor a bad byte or number hides a member.

use super::RequestId;
use crate::json::split::item_end;
use crate::syntax::read::scan::byte;
use crate::syntax::read::{Read, Reader};

/// How much of each end is looked at, of input that is past the size limit.
pub const END_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A request or a notification, whose id is its sender's.
    Call,
    /// Its id is the reader's.
    Response,
    /// No member tells.
    Unknown,
}

/// What can still be told of a message that was refused.
#[derive(Debug)]
pub struct BrokenMessage {
    /// Its id, if it has exactly one that is usable.
    pub id: Option<RequestId>,
    pub role: Role,
    /// Whether it has `jsonrpc`. A line of JSON that a program logs does not.
    pub has_version: bool,
}

impl BrokenMessage {
    /// Input that is no object, or is cut short, names nothing.
    pub fn of(input: &[u8]) -> Self {
        let mut seen = Seen::default();
        let rest = opened(input).and_then(|members| seen.read(members));
        match rest.is_some_and(|rest| rest.trim_ascii().is_empty()) {
            true => seen.classify(),
            false => Seen::default().classify(),
        }
    }

    /// In constant time. Peers put the short members before the payload or after it, and a reader
    /// may have stopped at the limit.
    pub fn of_oversize(input: &[u8]) -> Self {
        let (head, tail) = match input.len() > 2 * END_BYTES {
            true => (input.get(..END_BYTES), input.get(input.len() - END_BYTES..)),
            false => (Some(input), None),
        };
        let mut seen = Seen::default();
        if let Some(members) = head.and_then(opened) {
            seen.read(members);
            seen.read(tail.and_then(last_members).unwrap_or_default());
        }
        // What tells may stand in between. So may `jsonrpc`.
        let mut message = seen.classify();
        message.id.take_if(|_| message.role == Role::Unknown);
        message.has_version = true;
        message
    }
}

/// What follows the opening brace.
fn opened(input: &[u8]) -> Option<&[u8]> {
    let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
    input.trim_ascii_start().strip_prefix(b"{")
}

/// The members that follow the payload, found from the last brace backwards. If that closes an
/// object which is short or has no long object in it, the message was cut short there.
fn last_members(tail: &[u8]) -> Option<&[u8]> {
    let (mut start, mut depth, mut in_string) = (tail.len(), 0usize, false);
    for (at, next) in tail.iter().enumerate().rev() {
        match next {
            b'"' => {
                let before = tail.iter().take(at).rev();
                in_string ^= before.take_while(|&&it| it == b'\\').count() % 2 == 0;
            }
            _ if in_string => {}
            b'}' | b']' => depth += 1,
            b'{' | b'[' if depth <= 1 => return None,
            b'{' | b'[' => depth -= 1,
            b',' if depth == 1 => start = at + 1,
            _ => {}
        }
    }
    let (before, members) = tail.split_at_checked(start)?;
    let is_closed = |text: &[u8]| text.trim_ascii_end().ends_with(b"}");
    (is_closed(before.strip_suffix(b",")?) && is_closed(members)).then_some(members)
}

#[derive(Default)]
struct Seen {
    id: Option<RequestId>,
    has_id: bool,
    has_version: bool,
    has_method: bool,
    has_params: bool,
    has_outcome: bool,
}

impl Seen {
    /// Notes each member, and gives what follows the closing brace if it gets that far.
    fn read<'a>(&mut self, mut members: &'a [u8]) -> Option<&'a [u8]> {
        loop {
            let colon = item_end(members, 0).filter(|&end| byte(members, end) == b':')?;
            let end = item_end(members, colon + 1);
            let value = end.and_then(|end| members.get(colon + 1..end));
            self.note(members.get(..colon)?, value.unwrap_or_default());
            match members.get(end?..)? {
                [b',', rest @ ..] => members = rest,
                [b'}', rest @ ..] => return Some(rest),
                _ => return None,
            }
        }
    }

    fn note(&mut self, key: &[u8], value: &[u8]) {
        let is_set = value.trim_ascii() != b"null";
        match decode::<String>(key).as_deref() {
            Some("id") if std::mem::replace(&mut self.has_id, true) => self.id = None,
            Some("id") => self.id = decode(value),
            Some("jsonrpc") => self.has_version = true,
            Some("method") => self.has_method |= is_set,
            Some("params") => self.has_params |= is_set,
            Some("result" | "error") => self.has_outcome = true,
            _ => {}
        }
    }

    fn classify(self) -> BrokenMessage {
        let role = match (self.has_method, self.has_outcome, self.has_params) {
            (true, ..) | (false, false, true) => Role::Call,
            (false, true, _) => Role::Response,
            (false, false, false) => Role::Unknown,
        };
        BrokenMessage {
            id: self.id,
            role,
            has_version: self.has_version,
        }
    }
}

fn decode<T: Read>(json: &[u8]) -> Option<T> {
    Reader::run(std::str::from_utf8(json).ok()?, Reader::value).ok()
}
