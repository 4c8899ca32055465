//! The one way to set a member in JSON text.

use super::split::item_end;
use crate::syntax::read::scan::{self, Span};
use crate::syntax::read::unquote;

/// Text that ends in a compact object, whose members can be changed. Whatever is not set stays as
/// it was written.
///
/// Keys are found however they are spelt. One that is set must need no escape.
#[derive(Debug)]
pub struct ObjectText {
    text: String,
    /// Where the object starts.
    start: usize,
    members: Vec<Member>,
}

/// Its offsets count from the start of the object.
#[derive(Debug)]
struct Member {
    key: Span,
    end: usize,
}

impl Member {
    #[inline]
    fn new(start: usize, key: &str, json: &str) -> Self {
        let (end, plain) = (start + key.len() + r#""""#.len(), true);
        let (key, end) = (Span { start, end, plain }, end + ":".len() + json.len());
        Self { key, end }
    }
}

impl ObjectText {
    /// Any value but an object counts as an empty one.
    #[inline]
    pub fn of(compact: &str) -> Self {
        let object = Some(compact).filter(|it| it.starts_with('{'));
        Self::at(object.unwrap_or("{}").to_owned(), 0)
    }

    #[inline]
    pub fn at(text: String, start: usize) -> Self {
        let bytes = text.as_bytes().get(start..).unwrap_or_default();
        let (mut members, mut end) = (Vec::new(), 0);
        while let Some([b'{' | b',', b'"']) = bytes.get(end..end + 2) {
            let Ok(key) = scan::string(bytes, end + 1) else {
                break;
            };
            end = item_end(bytes, key.end + 1).unwrap_or(bytes.len());
            members.push(Member { key, end });
        }
        Self {
            text,
            start,
            members,
        }
    }

    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    #[inline]
    pub fn into_text(self) -> String {
        self.text
    }

    #[inline]
    fn part(&self, start: usize, end: usize) -> &str {
        let part = self.text.get(self.start + start..self.start + end);
        part.unwrap_or_default()
    }

    #[inline]
    fn is_named(&self, member: &Member, name: &str) -> bool {
        let Span { start, end, plain } = member.key;
        match plain {
            true => end - start == name.len() + 2 && self.part(start + 1, end - 1) == name,
            false => unquote(self.part(start, end)) == name,
        }
    }

    /// Of a key that stands twice the last counts, as for most parsers.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&str> {
        let member = self.members.iter().rfind(|it| self.is_named(it, key))?;
        Some(self.part(member.key.end + 1, member.end))
    }

    #[inline]
    pub fn remove(&mut self, key: &str) {
        if self.get(key).is_some() {
            let others = self.members.iter().filter(|it| !self.is_named(it, key));
            let others = Vec::from_iter(others.map(|it| self.part(it.key.start, it.end)));
            let text = [
                self.text.get(..=self.start).unwrap_or_default(),
                &others.join(","),
                "}",
            ];
            *self = Self::at(text.concat(), self.start);
        }
    }

    /// Makes this the last member, and the only one with its key.
    #[inline]
    pub fn set(&mut self, key: &str, json: &str) {
        self.remove(key);
        self.text.pop();
        self.text
            .reserve(key.len() + json.len() + r#","":}}"#.len());
        if !self.members.is_empty() {
            self.text.push(',');
        }
        let start = self.text.len() - self.start;
        self.text.extend(["\"", key, "\":", json, "}"]);
        self.members.push(Member::new(start, key, json));
    }

    /// Like [`Self::set`], for a member that tells a reader what the others are.
    pub fn set_first(&mut self, key: &str, json: &str) {
        self.remove(key);
        let comma = if self.members.is_empty() { "" } else { "," };
        let text = ["\"", key, "\":", json, comma].concat();
        self.text.insert_str(self.start + 1, &text);
        for Member { key, end } in &mut self.members {
            for offset in [&mut key.start, &mut key.end, end] {
                *offset += text.len();
            }
        }
        self.members.insert(0, Member::new(1, key, json));
    }

    /// Sets or removes a member of the object under `outer`, which is left out if it then has none.
    #[inline]
    pub fn set_within(&mut self, outer: &str, key: &str, json: Option<&str>) {
        let mut inner = Self::of(self.get(outer).unwrap_or_default());
        match json {
            Some(json) => inner.set(key, json),
            None => inner.remove(key),
        }
        match inner.members.is_empty() {
            true => self.remove(outer),
            false => self.set(outer, &inner.text),
        }
    }
}
