//! Reads the members of a struct: declared ones once each, unknown ones into `extra`.

use super::{Problem, Reader, Step};
use crate::syntax::{Extra, Layout};

/// The index of a member that the layout does not declare.
const UNKNOWN: usize = usize::MAX;

/// An object that is being read, with the cursor at the value of one of its members.
pub struct Object<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    /// The offset of the current key's quote, 0 before the first.
    pub(super) key_at: usize,
    met_unknown: bool,
}

/// What reads the members of one object.
pub trait Members<'a> {
    /// Reads the value of the member with this `index` in the layout, or else [`UNKNOWN`].
    fn read_member(&mut self, index: usize, object: &mut Object<'_, 'a>) -> Step;
}

impl<'a> Reader<'a> {
    /// Reads an object. All structs share this loop, so that each costs little code.
    #[inline(never)]
    pub fn object(&mut self, layout: &Layout, members: &mut dyn Members<'a>) -> Step {
        self.enter(b'{')?;
        let (start, mut seen) = (self.offset() - 1, 0u64);
        let mut object = Object {
            reader: self,
            key_at: 0,
            met_unknown: false,
        };
        while let Some(index) = object.next_key(layout)? {
            if index != UNKNOWN {
                let bit = 1u64.wrapping_shl(index as u32);
                if seen & bit != 0 {
                    return object.reader.fail(Problem::Repeated);
                }
                seen |= bit;
            }
            members.read_member(index, &mut object)?;
        }
        self.met_unknown = object.met_unknown;
        match layout.missing(seen) {
            None => Ok(()),
            Some(key) => self.fail_at(start, Problem::Missing(key)),
        }
    }
}

impl Object<'_, '_> {
    /// Moves to the value of the next member and gives its index.
    #[inline(always)]
    fn next_key(&mut self, layout: &Layout) -> Step<Option<usize>> {
        if !self.reader.has_key(self.key_at == 0)? {
            return Ok(None);
        }
        self.key_at = self.reader.offset();
        match self.reader.declared_key(layout) {
            Some(index) => Ok(Some(index)),
            None => self.other_key(layout).map(Some),
        }
    }

    /// An unknown key, or one with escapes or with white space before its colon.
    #[inline(never)]
    fn other_key(&mut self, layout: &Layout) -> Step<usize> {
        let key = self.reader.string()?;
        self.reader.colon()?;
        Ok(layout.index_of(&key).unwrap_or(UNKNOWN))
    }

    #[inline(never)]
    pub fn constant(&mut self, text: &'static str) -> Step {
        let at = self.reader.mark().at;
        if self.reader.is_string(text)? {
            return Ok(());
        }
        self.reader.fail_at(at, Problem::ExpectedText(text))
    }

    /// A constant that may be left out or `null`. Says whether it was there.
    pub fn optional_constant(&mut self, text: &'static str) -> Step<bool> {
        match self.reader.null() {
            true => Ok(false),
            false => self.constant(text).map(|()| true),
        }
    }

    pub fn integer_constant(&mut self, value: i64) -> Step {
        let at = self.reader.mark().at;
        match self.reader.value::<i64>() {
            Ok(found) if found == value => Ok(()),
            _ => self.reader.fail_at(at, Problem::ExpectedInteger(value)),
        }
    }

    #[inline(never)]
    pub fn unknown(&mut self, extra: &mut impl Extra) -> Step {
        self.met_unknown = true;
        let key_and_colon = self.reader.since(self.key_at);
        let key = key_and_colon.trim_end_matches(|last| last != '"');
        let json = self.reader.raw()?;
        (self.reader).take_heap(extra.heap_for(key.len() + json.len()))?;
        extra.append(key, &json);
        Ok(())
    }

    /// An unknown member of the one struct that has no `extra`.
    pub fn discard(&mut self) -> Step {
        self.met_unknown = true;
        self.reader.skip().map(drop)
    }
}
