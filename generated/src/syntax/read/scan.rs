//! Finds where a JSON value ends, checking its syntax and depth and building nothing.

use super::{Fault, Problem};

/// The extent of a checked value.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    /// A string has no escapes; anything else has no white space between its tokens.
    pub plain: bool,
}

type Scanned<T = usize> = Result<T, Fault>;

#[cold]
fn syntax<T>(at: usize, expected: &'static str) -> Scanned<T> {
    let problem = Problem::Syntax(expected);
    Err(Fault { at, problem })
}

/// The byte at `at`; past the end it is 0, which is valid nowhere in JSON.
#[inline(always)]
pub fn byte(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

#[inline(never)]
pub fn space_end(bytes: &[u8], mut at: usize) -> usize {
    while matches!(byte(bytes, at), b' ' | b'\n' | b'\r' | b'\t') {
        at += 1;
    }
    at
}

/// Flipping bit 1 moves the quote to 0x20, so one comparison finds it with the controls.
#[inline(always)]
pub const fn is_special(byte: u8) -> bool {
    ((byte ^ 2) <= 0x20) | (byte == b'\\')
}

/// Has the top bit of the word's first special byte set, and of none before it.
#[inline(always)]
fn specials(word: [u8; 8]) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(word);
    let low = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
    let backslash = (word ^ (ONES * b'\\' as u64)).wrapping_sub(ONES);
    (low | backslash) & !word & (ONES * 0x80)
}

/// Whether this is a few words that need no escape. Words overlap, so that no tail is left.
#[inline(always)]
pub fn is_short_and_plain(bytes: &[u8]) -> bool {
    match (bytes.last_chunk(), bytes.first_chunk(), bytes.last_chunk()) {
        (Some(_), ..) if bytes.len() > 128 => false,
        (Some(&last), ..) => {
            let words = bytes.chunks_exact(8).filter_map(<[u8]>::first_chunk);
            words.fold(specials(last), |hits, &word| hits | specials(word)) == 0
        }
        (_, Some(&[a, b, c, d]), Some(&[e, f, g, h])) => specials([a, b, c, d, e, f, g, h]) == 0,
        _ => !bytes.iter().any(|&byte| is_special(byte)),
    }
}

/// The offset of the first special byte in a window.
#[inline(always)]
fn special_in<const N: usize>(window: &[u8; N]) -> Option<usize> {
    let mut at = 0;
    while let Some(word) = window.get(at..).and_then(<[u8]>::first_chunk) {
        let hits = specials(*word);
        if hits != 0 {
            return Some(at + hits.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    None
}

/// The offset of the first quote, backslash or control character from `at` on, or of the end.
#[inline(always)]
pub fn plain_end(bytes: &[u8], at: usize) -> usize {
    // Most keys and values end within a few words.
    const SHORT: usize = 32;
    match bytes.get(at..).and_then(<[u8]>::first_chunk::<SHORT>) {
        Some(window) => match special_in(window) {
            Some(offset) => at + offset,
            None => long_plain_end(bytes, at + SHORT),
        },
        None => long_plain_end(bytes, at),
    }
}

#[inline(never)]
fn long_plain_end(bytes: &[u8], mut at: usize) -> usize {
    const BLOCK: usize = 64;
    // Without an early exit inside a block, the compiler turns the test into vector code.
    let is_plain = |block: &&[u8]| {
        !block
            .iter()
            .fold(false, |hit, &next| hit | is_special(next))
    };
    while let Some((window, rest)) = bytes.get(at..).and_then(<[u8]>::split_first_chunk::<BLOCK>) {
        if let Some(offset) = special_in(window) {
            return at + offset;
        }
        at += BLOCK * (1 + rest.chunks_exact(BLOCK).take_while(is_plain).count());
    }
    while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk::<8>) {
        if let Some(offset) = special_in(word) {
            return at + offset;
        }
        at += 8;
    }
    while !is_special(byte(bytes, at)) {
        at += 1;
    }
    at
}

/// Scans the string whose opening quote is at `start`.
#[inline(always)]
pub fn string(bytes: &[u8], start: usize) -> Scanned<Span> {
    let at = plain_end(bytes, start + 1);
    let plain = byte(bytes, at) == b'"';
    let end = if plain {
        at + 1
    } else {
        escaped_end(bytes, at)?
    };
    Ok(Span { start, end, plain })
}

#[inline(never)]
fn escaped_end(bytes: &[u8], mut at: usize) -> Scanned {
    loop {
        match (byte(bytes, at), byte(bytes, at + 1)) {
            (b'"', _) => return Ok(at + 1),
            (b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => at += 2,
            (b'\\', b'u') if code_unit(bytes, at).is_some() => at += 6,
            (b'\\', _) => return syntax(at, "a valid escape"),
            _ => return syntax(at, "a closing quote or a printable character"),
        }
        at = plain_end(bytes, at);
    }
}

/// The value of the `\uXXXX` escape at `at`.
pub fn code_unit(bytes: &[u8], at: usize) -> Option<u16> {
    let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
    digits.iter().try_fold(0, |unit, &digit| {
        Some((unit << 4) | char::from(digit).to_digit(16)? as u16)
    })
}

#[inline(always)]
fn digits_end(bytes: &[u8], mut at: usize) -> Scanned {
    if !byte(bytes, at).is_ascii_digit() {
        return syntax(at, "a digit");
    }
    while byte(bytes, at).is_ascii_digit() {
        at += 1;
    }
    Ok(at)
}

#[inline(always)]
pub fn number_end(bytes: &[u8], mut at: usize) -> Scanned {
    at += usize::from(byte(bytes, at) == b'-');
    at = match byte(bytes, at) {
        b'0' => at + 1,
        _ => digits_end(bytes, at)?,
    };
    if byte(bytes, at) == b'.' {
        at = digits_end(bytes, at + 1)?;
    }
    if matches!(byte(bytes, at), b'e' | b'E') {
        let sign = usize::from(matches!(byte(bytes, at + 1), b'+' | b'-'));
        at = digits_end(bytes, at + 1 + sign)?;
    }
    Ok(at)
}

#[inline(always)]
pub fn has_word(bytes: &[u8], at: usize, word: &[u8]) -> bool {
    bytes.get(at..at + word.len()) == Some(word)
}

/// `a == b`, without a call to `memcmp` for the length of most keys.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            2..=3 => same_ends::<2>(a, b),
            4..=8 => same_ends::<4>(a, b),
            9..=16 => same_ends::<8>(a, b),
            _ => a == b,
        }
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    plain: bool,
}

impl Scanner<'_> {
    #[inline(always)]
    fn token(&mut self) -> u8 {
        let next = byte(self.bytes, self.at);
        if next > b' ' {
            return next;
        }
        self.plain = false;
        self.at = space_end(self.bytes, self.at);
        byte(self.bytes, self.at)
    }

    #[inline(always)]
    fn key(&mut self) -> Scanned<()> {
        if self.token() != b'"' {
            return syntax(self.at, "a key");
        }
        self.at = string(self.bytes, self.at)?.end;
        if self.token() != b':' {
            return syntax(self.at, "`:`");
        }
        self.at += 1;
        Ok(())
    }
}

/// Scans the value at `start`, which may nest `room` levels, 128 at most.
pub fn value(bytes: &[u8], start: usize, room: usize) -> Scanned<Span> {
    if byte(bytes, start) == b'"' {
        return string(bytes, start);
    }
    let (at, plain) = (start, true);
    let mut scanner = Scanner { bytes, at, plain };
    // One bit for each open container, set for an object.
    let mut open = 0u128;
    let mut depth = 0;
    loop {
        let token = scanner.token();
        let at = scanner.at;
        match token {
            b'"' => scanner.at = string(bytes, at)?.end,
            b'{' | b'[' => {
                if depth == room {
                    let problem = Problem::TooDeep;
                    return Err(Fault { at, problem });
                }
                scanner.at += 1;
                // In ASCII each closing bracket stands two places after its opening one.
                if scanner.token() != token + 2 {
                    depth += 1;
                    open = (open << 1) | u128::from(token == b'{');
                    if token == b'{' {
                        scanner.key()?;
                    }
                    continue;
                }
                scanner.at += 1;
            }
            b'-' | b'0'..=b'9' => scanner.at = number_end(bytes, at)?,
            b't' if has_word(bytes, at, b"true") => scanner.at += 4,
            b'f' if has_word(bytes, at, b"false") => scanner.at += 5,
            b'n' if has_word(bytes, at, b"null") => scanner.at += 4,
            _ => return syntax(at, "a value"),
        }
        loop {
            if depth == 0 {
                let (end, plain) = (scanner.at, scanner.plain);
                return Ok(Span { start, end, plain });
            }
            let in_object = open & 1 == 1;
            let token = scanner.token();
            scanner.at += 1;
            match (token, in_object) {
                (b',', true) => break scanner.key()?,
                (b',', false) => break,
                (b'}', true) | (b']', false) => (depth, open) = (depth - 1, open >> 1),
                (_, true) => return syntax(scanner.at - 1, "`,` or `}`"),
                (_, false) => return syntax(scanner.at - 1, "`,` or `]`"),
            }
        }
    }
}

/// The end of the string at `start` in text that is known, or hoped, to be JSON. Nothing within it
/// is checked.
#[inline]
pub fn trusted_string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = plain_end(bytes, start + 1);
    loop {
        match bytes.get(at) {
            Some(b'"') => return at + 1,
            Some(next) => at = escapes_end(bytes, at + 1 + usize::from(*next == b'\\')),
            None => return bytes.len(),
        }
    }
}

/// The offset of the next quote, or of the backslash that escapes it. No escape is open at `start`.
#[inline(never)]
fn escapes_end(bytes: &[u8], start: usize) -> usize {
    const BLOCK: usize = 16;
    let rest = bytes.get(start..).unwrap_or_default();
    let has_no_quote = |block: &&[u8]| !block.iter().fold(false, |hit, &it| hit | (it == b'"'));
    let mut length = BLOCK * rest.chunks_exact(BLOCK).take_while(has_no_quote).count();
    length += rest
        .iter()
        .skip(length)
        .take_while(|&&it| it != b'"')
        .count();
    let before = rest.iter().take(length).rev();
    start + length - before.take_while(|&&it| it == b'\\').count() % 2
}
