//! Reads the members of a struct: declared ones once each, unknown ones into `extra`.

use super::{Problem, Read, Reader, Step, Stop};
use crate::syntax::Extra;

/// A struct's declared keys. A member's index is its place in `keys`.
pub struct Layout {
    pub keys: &'static [&'static str],
    /// Bit `index` is set for each member that must be there.
    pub required: u64,
}

pub struct Object<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    layout: &'static Layout,
    start: usize,
    /// The offset of the current key's quote, 0 before the first.
    key_at: usize,
    seen: u64,
    met_unknown: bool,
}

/// Stands for an unknown key that has escapes. The generator refuses it as a member's name.
const ESCAPED_KEY: &str = "\\";

impl<'a> Reader<'a> {
    #[inline]
    pub fn object<'r>(&'r mut self, layout: &'static Layout) -> Step<Object<'r, 'a>> {
        self.enter(b'{')?;
        Ok(Object {
            start: self.offset() - 1,
            reader: self,
            layout,
            key_at: 0,
            seen: 0,
            met_unknown: false,
        })
    }
}

impl<'a> Object<'_, 'a> {
    /// Moves to the value of the next member and gives its key.
    #[inline(never)]
    pub fn next_key(&mut self) -> Step<Option<&'a str>> {
        let Some((key, at)) = self.reader.compact_key(self.key_at == 0) else {
            return self.other_key();
        };
        self.key_at = at;
        Ok(Some(key))
    }

    #[inline(never)]
    fn other_key(&mut self) -> Step<Option<&'a str>> {
        if !self.reader.has_item(b'}', self.key_at == 0)? {
            return Ok(None);
        }
        if self.reader.peek() != b'"' {
            return self.reader.no_key();
        }
        self.key_at = self.reader.offset();
        let key = match self.reader.plain_string() {
            Some(key) => key,
            None => self.escaped_key()?,
        };
        self.reader.colon()?;
        Ok(Some(key))
    }

    #[cold]
    fn escaped_key(&mut self) -> Step<&'static str> {
        let key = self.reader.string()?;
        let declared = self.layout.keys.iter().find(|declared| **declared == key);
        Ok(declared.unwrap_or(&ESCAPED_KEY))
    }

    /// Notes that member `index` is here, which it may be only once.
    #[inline(always)]
    pub fn claim(&mut self, index: u32) -> Step {
        if self.seen & (1 << index) != 0 {
            return self.reader.fail(Problem::Repeated);
        }
        self.seen |= 1 << index;
        Ok(())
    }

    /// Claims a member for which `null` means absent. Says whether a value is left to read.
    #[inline(always)]
    pub fn claim_unless_null(&mut self, index: u32) -> Step<bool> {
        self.claim(index)?;
        Ok(!self.reader.null())
    }

    #[inline(never)]
    pub fn member<T: Read>(&mut self, index: u32, field: &mut T) -> Step {
        self.claim(index)?;
        field.read(self.reader)
    }

    /// A member that keeps its blank value when it is `null`.
    #[inline(never)]
    pub fn defaulted<T: Read>(&mut self, index: u32, field: &mut T) -> Step {
        match self.claim_unless_null(index)? {
            true => field.read(self.reader),
            false => Ok(()),
        }
    }

    /// An optional member for which `null` is a value.
    pub fn nullable<T: Read>(&mut self, index: u32, field: &mut Option<T>) -> Step {
        self.member(index, field.insert(T::blank()))
    }

    /// A count for which `null` and anything negative mean 0.
    pub fn at_least_zero(&mut self, index: u32, field: &mut u64) -> Step {
        if self.reader.peek() != b'-' {
            return self.defaulted(index, field);
        }
        self.claim(index)?;
        self.reader.number("an integer").map(drop)
    }

    /// An optional object, for which `true` means an empty one and `false` none.
    pub fn switch<T: Read>(
        &mut self,
        index: u32,
        field: &mut Option<T>,
        read: impl FnOnce(&mut T, &mut Reader<'_>) -> Step,
    ) -> Step {
        match self.claim_unless_null(index)?.then(|| self.reader.switch()) {
            None | Some(Some(false)) => {}
            Some(Some(true)) => *field = Some(T::blank()),
            Some(None) => read(field.insert(T::blank()), self.reader)?,
        }
        Ok(())
    }

    /// Like [`Self::switch`], and none either where the object has only `modes`, all of them `false`.
    pub fn modes<T: Read>(&mut self, index: u32, field: &mut Option<T>, modes: &Layout) -> Step {
        let start = self.reader.mark().at;
        self.switch(index, field, T::read)?;
        let json = self.reader.since(start);
        let are_all_off = |reader: &mut Reader<'_>| {
            reader.members(|reader, key| {
                let is_off = modes.keys.contains(&&*key) && reader.eat("false");
                is_off.then_some(()).ok_or(Stop)
            })
        };
        if json.contains("false") && Reader::run(json, are_all_off).is_ok() {
            *field = None;
        }
        Ok(())
    }

    /// An optional list of strings, which may come as one string with spaces between them.
    pub fn words(&mut self, index: u32, field: &mut Option<Vec<String>>) -> Step {
        if self.reader.peek() != b'"' {
            return self.member(index, field);
        }
        self.claim(index)?;
        let text = self.reader.string()?;
        *field = Some(text.split_ascii_whitespace().map(str::to_owned).collect());
        Ok(())
    }

    /// A required list, which may come as its one object.
    pub fn single<T: Read>(&mut self, index: u32, field: &mut Vec<T>) -> Step {
        if self.reader.peek() != b'{' {
            return self.defaulted(index, field);
        }
        let mut item = T::blank();
        self.member(index, &mut item)?;
        *field = vec![item];
        Ok(())
    }

    /// An optional member that goes to `extra` when it does not fit its field.
    pub fn lenient<T: Read>(
        &mut self,
        index: u32,
        field: &mut Option<T>,
        extra: &mut impl Extra,
    ) -> Step {
        let value = self.reader.mark();
        match self.member(index, field) {
            Err(Stop) if !self.reader.fault().is_final() => {
                *field = None;
                self.reader.seek(value);
                self.unknown(extra)
            }
            outcome => outcome,
        }
    }

    #[inline(never)]
    pub fn constant(&mut self, index: u32, text: &'static str) -> Step {
        self.claim(index)?;
        let at = self.reader.mark().at;
        if self.reader.peek() == b'"' && self.reader.string()? == text {
            return Ok(());
        }
        self.reader.fail_at(at, Problem::ExpectedText(text))
    }

    /// A constant that may be left out or `null`. Says whether it was there.
    pub fn optional_constant(&mut self, index: u32, text: &'static str) -> Step<bool> {
        match self.reader.null() {
            true => self.claim(index).map(|()| false),
            false => self.constant(index, text).map(|()| true),
        }
    }

    pub fn integer_constant(&mut self, index: u32, value: i64) -> Step {
        self.claim(index)?;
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
        extra.append(key, &self.reader.raw()?);
        Ok(())
    }

    /// An unknown member of the one struct that has no `extra`.
    pub fn discard(&mut self) -> Step {
        self.met_unknown = true;
        self.reader.skip().map(drop)
    }

    #[inline]
    pub fn finish(self) -> Step {
        self.reader.met_unknown = self.met_unknown;
        let missing = self.layout.required & !self.seen;
        match self.layout.keys.get(missing.trailing_zeros() as usize) {
            None => Ok(()),
            Some(key) => self.reader.fail_at(self.start, Problem::Missing(key)),
        }
    }
}
