//! A value's place in compact JSON, and the edits that mend what a model or a client has sent.

use std::borrow::Cow;
use std::ops::Range;

use super::{Coercion, Cursor, Key};
use crate::syntax::read::{Reader, whole};

/// What models write for "nothing", in any letter case.
const NOTHING: [&str; 6] = ["", "n/a", "nil", "none", "null", "undefined"];

#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// Set for a member of an object.
    pub key: Option<Key<'a>>,
    pub value: Cursor<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mend {
    /// `7.0` becomes `7`.
    Whole,
    /// A member that says "nothing" goes.
    Drop,
    /// A string gives way to the JSON that it holds.
    Unquote,
}

#[derive(Clone)]
pub struct Edit {
    pub span: Range<usize>,
    /// Empty for a member or an element that goes, with its comma.
    pub text: String,
}

impl<'a> Site<'a> {
    pub fn root(json: &'a str) -> Self {
        let (key, value) = (None, Cursor::new(json));
        Self { key, value }
    }

    /// The offset of the value.
    pub fn at(&self) -> usize {
        self.value.offset()
    }

    /// The offset of the key, or else of the value.
    pub fn start(&self) -> usize {
        self.at() - self.key.map_or(0, |key| key.quoted.len() + ":".len())
    }

    pub fn span(&self) -> Range<usize> {
        self.at()..self.at() + self.value.json().len()
    }

    pub fn name(&self) -> Option<Cow<'a, str>> {
        self.key.map(|key| key.name())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let members = self.value.members().map(|(key, value)| (Some(key), value));
        let elements = self.value.elements().map(|value| (None, value));
        (members.chain(elements)).map(|(key, value)| Self { key, value })
    }

    /// The values from this one down to that at the offset `at`.
    pub fn route_to(self, at: usize) -> Option<Vec<Self>> {
        let (mut route, mut site) = (vec![self], self);
        while site.at() != at {
            site = site.children().take_while(|it| it.at() <= at).last()?;
            route.push(site);
        }
        Some(route)
    }

    /// Visits each value from this one down that holds no other, in the order of the text.
    pub fn each_leaf(self, visit: &mut dyn FnMut(Self)) {
        let mut children = self.children().peekable();
        match children.peek() {
            None => visit(self),
            Some(_) => children.for_each(|child| child.each_leaf(visit)),
        }
    }

    /// What may be done with this value if it is refused, and the edit that does it.
    pub fn mend(&self, coercion: Coercion) -> Option<(Mend, Edit)> {
        let is_lenient = coercion != Coercion::None;
        let text = self.value.string().filter(|_| is_lenient);
        let says_nothing = |text: &str| NOTHING.iter().any(|it| it.eq_ignore_ascii_case(text));
        let is_blank = self.value.starts_with("null")
            || (is_lenient && ["[]", "{}"].iter().any(|it| self.value.starts_with(it)))
            || text.as_ref().is_some_and(|text| says_nothing(text.trim()));
        if is_blank && self.key.is_some() {
            return Some((Mend::Drop, self.remove()));
        }
        if matches!(self.value.peek(), b'-' | b'0'..=b'9') {
            let digits = Some(self.value.json()).filter(|it| it.contains(['.', 'e', 'E']))?;
            return Some((Mend::Whole, self.replace(whole(digits)?.to_string())));
        }
        let text = text?;
        if let Some(value) = boolean(&text) {
            return Some((Mend::Unquote, self.replace(value.to_string())));
        }
        let held = Reader::run(&text, Reader::raw).ok()?;
        (!held.starts_with('"')).then(|| (Mend::Unquote, self.replace(held)))
    }

    pub fn remove(&self) -> Edit {
        let (span, text) = (self.start()..self.span().end, String::new());
        Edit { span, text }
    }

    /// `name` needs no escape.
    pub fn rename(&self, name: &str) -> Edit {
        let (span, text) = (self.start()..self.at(), format!("\"{name}\":"));
        Edit { span, text }
    }

    pub fn replace(&self, text: impl Into<String>) -> Edit {
        let (span, text) = (self.span(), text.into());
        Edit { span, text }
    }
}

/// In any letter case, as models write Python's `True` too.
pub fn boolean(text: &str) -> Option<bool> {
    let words = [("false", false), ("true", true)];
    let word = words
        .iter()
        .find(|(it, _)| it.eq_ignore_ascii_case(text.trim_ascii()));
    word.map(|&(_, value)| value)
}

/// `edits` are in the order of the text, and do not overlap.
pub fn edited<'e>(json: &str, edits: impl IntoIterator<Item = &'e Edit>) -> String {
    let (mut output, mut at) = (String::with_capacity(json.len()), 0);
    for Edit { span, text } in edits {
        output.push_str(json.get(at..span.start).unwrap_or_default());
        output.push_str(text);
        at = span.end;
        if text.is_empty() && output.ends_with(',') {
            output.pop();
        } else if text.is_empty() && json.as_bytes().get(at) == Some(&b',') {
            at += 1;
        }
    }
    output + json.get(at..).unwrap_or_default()
}
