//! Keeps a key from being written twice, as two parsers could each take another of the values.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Rewrite, Step};
use crate::json::{Cursor, Key};

/// Notices cheaply when an object may have a key twice.
#[derive(Default)]
pub struct Repeats {
    hashes: u128,
    is_suspect: bool,
}

impl Repeats {
    #[inline]
    pub fn add(&mut self, key: &Key<'_>) {
        let spelling = key.spelling();
        let at = |index: usize| usize::from(spelling.get(index).copied().unwrap_or(0));
        let length = spelling.len();
        let hash = length + 3 * at(0) + 7 * at(length / 2) + 17 * at(length.wrapping_sub(1));
        let bit = 1 << (hash % 128);
        self.is_suspect |= self.hashes & bit != 0 || !key.is_plain;
        self.hashes |= bit;
    }

    pub fn suspect(&mut self) {
        self.is_suspect = true;
    }

    pub fn has_any(&self) -> bool {
        self.hashes != 0
    }

    /// The object with only the last member of each key, if it has a key twice.
    #[inline]
    pub fn last_of_each(&self, object: Cursor<'_>) -> Option<String> {
        self.is_suspect.then(|| last_of_each(object))?
    }
}

/// Where the last value of each key starts, and whether any key stands twice.
fn last_offsets(object: Cursor<'_>) -> (BTreeMap<Cow<'_, str>, usize>, bool) {
    let (mut last, mut has_repeat) = (BTreeMap::new(), false);
    for (key, value) in object.members() {
        has_repeat |= last.insert(key.name(), value.offset()).is_some();
    }
    (last, has_repeat)
}

#[cold]
fn last_of_each(object: Cursor<'_>) -> Option<String> {
    let (last, has_repeat) = last_offsets(object);
    has_repeat.then(|| {
        let mut unique = String::new();
        for (key, value) in object.members() {
            if last.get(&key.name()) == Some(&value.offset()) {
                let separator = if unique.is_empty() { "{" } else { "," };
                unique.extend([separator, key.quoted, ":", value.json()]);
            }
        }
        unique + "}"
    })
}

impl Rewrite<'_> {
    /// Copies a value with only the last member of each key, at every depth.
    #[cold]
    pub(super) fn without_repeats(&mut self, json: &mut Cursor<'_>) -> Step {
        match json.peek() {
            b'{' => {
                let (last, _) = last_offsets(*json);
                json.enter()?;
                self.out.push('{');
                while let Some(key) = json.next_key()? {
                    if last.get(&key.name()) != Some(&json.offset()) {
                        json.skip()?;
                        continue;
                    }
                    self.push_key(&key);
                    self.without_repeats(json)?;
                    self.out.push(',');
                }
                self.close('}');
            }
            b'[' => {
                json.enter()?;
                self.out.push('[');
                while json.next_element()? {
                    self.without_repeats(json)?;
                    self.out.push(',');
                }
                self.close(']');
            }
            _ => self.out.push_str(json.skip()?),
        }
        Ok(())
    }
}
