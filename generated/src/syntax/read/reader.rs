//! The cursor, and how it reads single tokens.

use std::borrow::Cow;

use super::scan::{self, Span};
use super::{Fault, Heap, Problem, Read, Step, Stop, text};
use crate::syntax::Layout;

pub const MAX_DEPTH: usize = 128;

/// A skipped value this long is remembered, so that a late tag does not cost a second scan of it.
const WORTH_REMEMBERING: usize = 128;

pub struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    skipped: Span,
    fault: Fault,
    /// Where the `]` stands of the `[]` that was last entered as an object.
    empty_list_end: usize,
    /// Whether the object that was closed last had unknown members.
    pub(super) met_unknown: bool,
    pub heap: Heap,
}

/// A place to come back to.
#[derive(Clone, Copy)]
pub struct Mark {
    pub at: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    /// Runs `read` over the whole of `text`, which may start with a byte order mark.
    #[inline]
    pub fn run<T>(text: &'a str, read: impl FnOnce(&mut Self) -> Step<T>) -> Result<T, Fault> {
        Self::new(text).read_all(read)
    }

    /// [`Self::run`] for a reader whose heap matters.
    #[inline]
    pub fn read_all<T>(&mut self, read: impl FnOnce(&mut Self) -> Step<T>) -> Result<T, Fault> {
        let outcome = read(self).and_then(|value| self.end().map(|()| value));
        outcome.map_err(|Stop| self.fault)
    }

    /// Checks only that `text` is JSON within the depth limit.
    pub fn check(text: &'a str) -> Result<(), Fault> {
        Self::run(text, |reader| reader.skip().map(drop))
    }

    pub fn new(text: &'a str) -> Self {
        let at = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        let (start, end, plain) = (usize::MAX, 0, false);
        let problem = Problem::Syntax("a value");
        Self {
            text,
            at,
            depth: 0,
            skipped: Span { start, end, plain },
            fault: Fault { at, problem },
            empty_list_end: usize::MAX,
            met_unknown: false,
            heap: Heap::UNLIMITED,
        }
    }

    fn end(&mut self) -> Step {
        self.peek();
        if self.at < self.text.len() {
            return self.fail(Problem::Syntax("the end of the input"));
        }
        Ok(())
    }

    /// The first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        let bytes = self.text.as_bytes();
        let next = scan::byte(bytes, self.at);
        if next > b' ' {
            return next;
        }
        self.at = scan::space_end(bytes, self.at);
        scan::byte(bytes, self.at)
    }

    #[inline]
    pub fn mark(&mut self) -> Mark {
        self.peek();
        let (at, depth) = (self.at, self.depth);
        Mark { at, depth }
    }

    #[inline]
    pub fn seek(&mut self, mark: Mark) {
        (self.at, self.depth) = (mark.at, mark.depth);
    }

    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.at
    }

    #[inline(always)]
    pub fn since(&self, start: usize) -> &'a str {
        text::slice(self.text, start, self.at).unwrap_or_default()
    }

    pub fn fault(&self) -> Fault {
        self.fault
    }

    #[cold]
    pub fn stop(&mut self, fault: Fault) -> Stop {
        self.fault = fault;
        Stop
    }

    #[cold]
    pub fn fail_at<T>(&mut self, at: usize, problem: Problem) -> Step<T> {
        Err(self.stop(Fault { at, problem }))
    }

    /// Stops at the next token.
    #[cold]
    pub fn fail<T>(&mut self, problem: Problem) -> Step<T> {
        self.peek();
        self.fail_at(self.at, problem)
    }

    #[cold]
    pub fn expected<T>(&mut self, expected: &'static str) -> Step<T> {
        self.fail(Problem::Expected(expected))
    }

    #[inline]
    pub fn value<T: Read>(&mut self) -> Step<T> {
        let mut value = T::blank();
        value.read(self)?;
        Ok(value)
    }

    /// Moves past `word` if it is next.
    #[inline(always)]
    pub fn eat(&mut self, word: &str) -> bool {
        self.peek();
        let found = scan::has_word(self.text.as_bytes(), self.at, word.as_bytes());
        if found {
            self.at += word.len();
        }
        found
    }

    #[inline(always)]
    pub fn null(&mut self) -> bool {
        self.peek() == b'n' && self.eat("null")
    }

    /// Moves past the next value, checking it.
    pub fn skip(&mut self) -> Step<Span> {
        self.peek();
        if self.at != self.skipped.start {
            let scanned = scan::value(self.text.as_bytes(), self.at, MAX_DEPTH - self.depth);
            let span = scanned.map_err(|fault| self.stop(fault))?;
            if span.end - span.start < WORTH_REMEMBERING {
                self.at = span.end;
                return Ok(span);
            }
            self.skipped = span;
        }
        self.at = self.skipped.end;
        Ok(self.skipped)
    }

    /// The next value as compact JSON.
    pub fn raw(&mut self) -> Step<Cow<'a, str>> {
        let span = self.skip()?;
        let json = self.since(span.start);
        Ok(match span.plain || json.starts_with('"') {
            true => Cow::Borrowed(json),
            false => Cow::Owned(text::compact(json)),
        })
    }

    /// The next string, if it has no escapes; otherwise the cursor stays.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        let end = scan::plain_end(bytes, self.at + 1);
        if scan::byte(bytes, end) != b'"' {
            return None;
        }
        let content = text::slice(self.text, self.at + 1, end)?;
        self.at = end + 1;
        Some(content)
    }

    #[inline(always)]
    pub fn string(&mut self) -> Step<Cow<'a, str>> {
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        self.string_at_quote()
    }

    /// Whether the next value is the string `content`. The cursor moves past any string.
    #[inline(always)]
    pub(super) fn is_string(&mut self, content: &str) -> Step<bool> {
        Ok(self.peek() == b'"' && text::is_text(&self.string_at_quote()?, content))
    }

    #[inline(always)]
    fn string_at_quote(&mut self) -> Step<Cow<'a, str>> {
        if self.at != self.skipped.start {
            if let Some(content) = self.plain_string() {
                return Ok(Cow::Borrowed(content));
            }
        }
        self.long_or_escaped_string()
    }

    #[inline(never)]
    fn long_or_escaped_string(&mut self) -> Step<Cow<'a, str>> {
        let span = self.skip()?;
        Ok(match span.plain {
            true => Cow::Borrowed(
                self.text
                    .get(span.start + 1..span.end - 1)
                    .unwrap_or_default(),
            ),
            false => text::unquote(self.since(span.start)),
        })
    }

    /// The next number, if it is a few digits and nothing else; otherwise the cursor stays.
    #[inline(always)]
    pub fn small_integer(&mut self) -> Option<u32> {
        let (mut value, mut length) = (0u32, 0);
        for &next in self.text.as_bytes().get(self.at..)? {
            match next {
                // A digit after a leading zero is no JSON.
                b'0'..=b'9' if length < 9 && (value != 0 || length == 0) => {
                    value = value * 10 + u32::from(next - b'0');
                    length += 1;
                }
                b',' | b'}' | b']' if length != 0 => {
                    self.at += length;
                    return Some(value);
                }
                _ => break,
            }
        }
        None
    }

    /// The text of the next number; anything else is not what was `expected`.
    #[inline]
    pub fn number(&mut self, expected: &'static str) -> Step<&'a str> {
        if !matches!(self.peek(), b'-' | b'0'..=b'9') {
            return self.expected(expected);
        }
        let start = self.at;
        let end = scan::number_end(self.text.as_bytes(), start);
        self.at = end.map_err(|fault| self.stop(fault))?;
        Ok(self.since(start))
    }

    /// PHP, Lua and Zig write an empty object as `[]`.
    #[cold]
    fn admit_other_than(&mut self, bracket: u8) -> Step {
        if bracket == b'[' {
            return self.expected("an array");
        }
        let bytes = self.text.as_bytes();
        let end = scan::space_end(bytes, self.at + 1);
        if [self.at, end].map(|at| scan::byte(bytes, at)) != *b"[]" {
            return self.expected("an object");
        }
        self.empty_list_end = end;
        Ok(())
    }

    /// For an item of an object that is no key: either the end of a `[]`, or no JSON.
    #[cold]
    fn no_key(&mut self) -> Step<bool> {
        if self.at != self.empty_list_end {
            return self.fail(Problem::Syntax("a key"));
        }
        self.has_item(b']', true)
    }

    /// Whether the cursor is outside every object and array.
    pub fn is_at_root(&self) -> bool {
        self.depth == 0
    }

    /// Moves into the object or array that `bracket` opens. `[]` counts as an object too.
    #[inline(always)]
    pub fn enter(&mut self, bracket: u8) -> Step {
        if self.peek() != bracket {
            self.admit_other_than(bracket)?;
        }
        if self.depth == MAX_DEPTH {
            return self.fail(Problem::TooDeep);
        }
        self.depth += 1;
        self.at += 1;
        Ok(())
    }

    /// Moves to the next item of a container, or out of it past the closing `bracket`.
    #[inline(always)]
    pub fn has_item(&mut self, bracket: u8, first: bool) -> Step<bool> {
        let next = self.peek();
        if next == bracket {
            self.depth -= 1;
            self.at += 1;
            return Ok(false);
        }
        if !first {
            if next != b',' {
                return self.fail(Problem::Syntax("`,` or a closing bracket"));
            }
            self.at += 1;
        }
        Ok(true)
    }

    #[inline(always)]
    pub(super) fn colon(&mut self) -> Step {
        if self.peek() != b':' {
            return self.fail(Problem::Syntax("`:`"));
        }
        self.at += 1;
        Ok(())
    }

    /// Moves from a key's quote past its colon, if it is one of `layout`'s and is written compactly.
    #[inline(always)]
    pub(super) fn declared_key(&mut self, layout: &Layout) -> Option<usize> {
        let (index, length) = layout.starting(self.text.as_bytes().get(self.at + 1..)?)?;
        self.at += 1 + length;
        Some(index)
    }

    /// Moves to the quote of the object's next key, or out of the object.
    #[inline(always)]
    pub(super) fn has_key(&mut self, first: bool) -> Step<bool> {
        match (first, self.text.as_bytes().get(self.at..self.at + 2)) {
            (false, Some(b",\"")) => self.at += 1,
            _ if !self.has_item(b'}', first)? => return Ok(false),
            _ if self.peek() != b'"' => return self.no_key(),
            _ => {}
        }
        Ok(true)
    }

    /// Moves to the value of the object's next member and gives its key.
    #[inline(always)]
    pub fn next_key(&mut self, first: bool) -> Step<Option<Cow<'a, str>>> {
        if !self.has_key(first)? {
            return Ok(None);
        }
        let key = self.string_at_quote()?;
        self.colon()?;
        Ok(Some(key))
    }

    /// Reads an object, calling `member` at the value of each member.
    #[inline]
    pub fn members(&mut self, mut member: impl FnMut(&mut Self, Cow<'a, str>) -> Step) -> Step {
        self.enter(b'{')?;
        let mut first = true;
        while let Some(key) = self.next_key(std::mem::take(&mut first))? {
            member(self, key)?;
        }
        Ok(())
    }
}
