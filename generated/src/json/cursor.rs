//! A place in compact JSON. A copy of it looks ahead, so no walk needs a tree.
//!
//! Unlike `split`, it checks the text and its depth as it goes, so it can take a peer's.

use std::borrow::Cow;

use crate::syntax::read::scan::{self, Span, same_bytes};
use crate::syntax::read::{MAX_DEPTH, unquote};

/// The text is not compact JSON within the depth limit.
pub struct Broken;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

/// A member's key as it is written, with its quotes.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub quoted: &'a str,
    pub is_plain: bool,
}

#[inline]
fn content(quoted: &str, is_plain: bool) -> Cow<'_, str> {
    let plain = quoted.strip_prefix('"').filter(|_| is_plain);
    let plain = plain.and_then(|rest| rest.strip_suffix('"'));
    plain.map_or_else(|| unquote(quoted), Cow::Borrowed)
}

impl<'a> Key<'a> {
    /// What stands between the quotes.
    #[inline(always)]
    pub fn spelling(&self) -> &'a [u8] {
        match self.quoted.as_bytes() {
            [_, inner @ .., _] => inner,
            _ => &[],
        }
    }

    #[inline]
    pub fn name(&self) -> Cow<'a, str> {
        content(self.quoted, self.is_plain)
    }

    #[inline(always)]
    pub fn is(&self, name: &str) -> bool {
        match self.is_plain {
            true => same_bytes(self.spelling(), name.as_bytes()),
            false => self.is_when_unescaped(name),
        }
    }

    #[cold]
    fn is_when_unescaped(&self, name: &str) -> bool {
        self.name() == name
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let (at, depth) = (0, 0);
        Self { text, at, depth }
    }

    /// A cursor at `text`, which stands in for the value under this one.
    pub fn over<'b>(&self, text: &'b str) -> Cursor<'b> {
        let (at, depth) = (0, self.depth);
        Cursor { text, at, depth }
    }

    /// The first byte of the value, which tells its kind.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        scan::byte(self.text.as_bytes(), self.at)
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    #[inline(always)]
    pub fn since(&self, start: usize) -> &'a str {
        let head = self.text.split_at_checked(self.at).unwrap_or_default().0;
        head.split_at_checked(start).unwrap_or_default().1
    }

    #[inline]
    pub fn starts_with(&self, json: &str) -> bool {
        scan::has_word(self.text.as_bytes(), self.at, json.as_bytes())
    }

    pub fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// Moves past the string under the cursor, and says whether it has no escapes.
    #[inline(always)]
    pub fn skip_string(&mut self) -> Result<bool, Broken> {
        let Span { end, plain, .. } =
            scan::string(self.text.as_bytes(), self.at).map_err(|_| Broken)?;
        self.at = end;
        Ok(plain)
    }

    /// Moves past the value and gives its text.
    pub fn skip(&mut self) -> Result<&'a str, Broken> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        self.at = match self.peek() {
            b'-' | b'0'..=b'9' => scan::number_end(bytes, start).map_err(|_| Broken)?,
            b'"' => scan::string(bytes, start).map_err(|_| Broken)?.end,
            _ => match scan::value(bytes, start, MAX_DEPTH - self.depth) {
                Ok(span) if span.plain => span.end,
                _ => return Err(Broken),
            },
        };
        Ok(self.since(start))
    }

    /// The text of the value. The cursor stays.
    pub fn json(mut self) -> &'a str {
        self.skip().unwrap_or_default()
    }

    /// The content of the value, if it is a string.
    pub fn string(mut self) -> Option<Cow<'a, str>> {
        let start = self.at;
        if self.peek() != b'"' {
            return None;
        }
        let is_plain = self.skip_string().ok()?;
        Some(content(self.since(start), is_plain))
    }

    /// Moves into the object or array under the cursor.
    #[inline(always)]
    pub fn enter(&mut self) -> Result<(), Broken> {
        if self.depth == MAX_DEPTH {
            return Err(Broken);
        }
        self.depth += 1;
        self.at += 1;
        Ok(())
    }

    /// Moves to the next item, or out past the closing bracket.
    #[inline(always)]
    fn has_item(&mut self, opening: u8, closing: u8) -> Result<bool, Broken> {
        // No value ends in an opening bracket, so this tells the first item.
        let is_first = scan::byte(self.text.as_bytes(), self.at.wrapping_sub(1)) == opening;
        match self.peek() {
            b',' if !is_first => self.at += 1,
            next if next == closing => {
                self.depth -= 1;
                self.at += 1;
                return Ok(false);
            }
            _ if is_first => {}
            _ => return Err(Broken),
        }
        Ok(true)
    }

    /// Moves to the next element of the array that was entered, if there is one.
    #[inline(always)]
    pub fn next_element(&mut self) -> Result<bool, Broken> {
        self.has_item(b'[', b']')
    }

    /// Moves to the value of the next member of the object that was entered.
    #[inline(always)]
    pub fn next_key(&mut self) -> Result<Option<Key<'a>>, Broken> {
        if !self.has_item(b'{', b'}')? {
            return Ok(None);
        }
        let start = self.at;
        if self.peek() != b'"' {
            return Err(Broken);
        }
        let is_plain = self.skip_string()?;
        let quoted = self.since(start);
        if self.peek() != b':' {
            return Err(Broken);
        }
        self.at += 1;
        Ok(Some(Key { quoted, is_plain }))
    }

    /// The members, if the value is an object. A value is skipped only on the way to the next.
    pub fn members(mut self) -> Members<'a> {
        let is_open = self.peek() == b'{' && self.enter().is_ok();
        Members {
            cursor: is_open.then_some(self),
            is_at_value: false,
        }
    }

    /// The elements, if the value is an array.
    pub fn elements(mut self) -> impl Iterator<Item = Self> {
        let is_open = self.peek() == b'[' && self.enter().is_ok();
        let following = |mut cursor: Self| cursor.next_element().ok()?.then_some(cursor);
        let first = is_open.then_some(self).and_then(following);
        std::iter::successors(first, move |&(mut element)| {
            element.skip().ok()?;
            following(element)
        })
    }

    /// The first member called `name`.
    pub fn get(mut self, name: &str) -> Option<Self> {
        if self.peek() != b'{' {
            return None;
        }
        self.enter().ok()?;
        while !self.next_key().ok()??.is(name) {
            self.skip().ok()?;
        }
        Some(self)
    }

    /// The first member called `name`, unless it is `null`.
    pub fn get_set(self, name: &str) -> Option<Self> {
        self.get(name).filter(|value| value.peek() != b'n')
    }
}

pub struct Members<'a> {
    cursor: Option<Cursor<'a>>,
    is_at_value: bool,
}

impl<'a> Iterator for Members<'a> {
    type Item = (Key<'a>, Cursor<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let mut cursor = self.cursor.take()?;
        if std::mem::replace(&mut self.is_at_value, true) {
            cursor.skip().ok()?;
        }
        let key = cursor.next_key().ok()??;
        self.cursor = Some(cursor);
        Some((key, cursor))
    }
}
