//! What the reader notes when it stops. Words and paths are worked out later, from the offset.

use super::{MAX_DEPTH, respelling_hint};

/// Reading or writing stopped. The reader holds the [`Fault`], and a sink its own reason.
#[derive(Debug)]
pub struct Stop;

pub type Step<T = ()> = Result<T, Stop>;

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// The offset of the wrong value, or of the object that lacks a member.
    pub at: usize,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    Syntax(&'static str),
    TooDeep,
    /// The value would take more heap than this limit.
    TooLarge(usize),
    Expected(&'static str),
    ExpectedText(&'static str),
    ExpectedInteger(i64),
    Missing(&'static str),
    Repeated,
    Broken(&'static Rule),
}

/// A rule of a higher floor, which well-formed JSON can break.
#[derive(Debug, PartialEq)]
pub struct Rule {
    pub reason: &'static str,
    /// The member to blame, below the place of the fault.
    pub member: Option<&'static str>,
}

impl Fault {
    /// Whether no other reading of the same text can be right.
    pub fn is_final(&self) -> bool {
        matches!(
            self.problem,
            Problem::Syntax(_) | Problem::TooDeep | Problem::TooLarge(_) | Problem::Repeated
        )
    }

    /// Says what was expected and what `text` has instead.
    pub fn describe(&self, text: &str) -> String {
        let rest = text.get(self.at..).unwrap_or_default();
        match self.problem {
            Problem::Syntax(expected) => {
                let found = match rest {
                    "" => "the end of the input".to_owned(),
                    _ => format!("`{}`", excerpt(rest, 16)),
                };
                format!(
                    "not JSON: expected {expected} at byte {}, found {found}",
                    self.at
                )
            }
            Problem::TooDeep => format!("nesting is deeper than the limit of {MAX_DEPTH} levels"),
            Problem::TooLarge(limit) => {
                format!("decoding would take more memory than the heap limit of {limit} bytes")
            }
            Problem::Expected(expected) => {
                format!("expected {expected}, found {}", describe_value(rest))
            }
            Problem::ExpectedText(text) => {
                format!("expected {text:?}, found {}", describe_value(rest))
            }
            Problem::ExpectedInteger(value) => {
                format!("expected {value}, found {}", describe_value(rest))
            }
            Problem::Missing(key) => {
                let hint = respelling_hint(rest, key);
                format!("expected the member {key:?}, found none{hint}")
            }
            Problem::Repeated => "expected this member once, found it twice".to_owned(),
            Problem::Broken(rule) => rule.reason.to_owned(),
        }
    }
}

/// Names the value that starts `rest`.
pub fn describe_value(rest: &str) -> String {
    let scalar = || {
        let end = super::scan::value(rest.as_bytes(), 0, 0).map_or(0, |span| span.end);
        excerpt(rest.get(..end).unwrap_or_default(), 40)
    };
    match rest.as_bytes().first() {
        Some(b'{') => "an object".to_owned(),
        Some(b'[') => "an array".to_owned(),
        Some(b'"') => format!("the string {}", scalar()),
        Some(b'-' | b'0'..=b'9') => format!("the number {}", scalar()),
        _ => scalar(),
    }
}

/// At most `limit` characters of a peer's text, safe to put on one line of a log.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut rest = text.chars();
    let mut short = String::new();
    for character in rest.by_ref().take(limit) {
        if character.is_control() {
            short.extend(character.escape_default());
        } else {
            short.push(character);
        }
    }
    if rest.next().is_some() {
        short.push('…');
    }
    short
}
