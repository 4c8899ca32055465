//! Picks a union's variant by looking ahead for its tag or for a telling member.

use std::borrow::Cow;
use std::mem::take;

use super::text::is_text;
use super::{Problem, Reader, Step, Stop};

/// A sign that an object is one particular variant. A `null` member is no sign.
#[derive(Clone, Copy)]
// The key then has one place in all variants.
#[repr(u8)]
pub enum Clue {
    Has(&'static str),
    /// The member is an object that has the second member.
    Within(&'static str, &'static str),
    /// The member is this string.
    Is(&'static str, &'static str),
}

impl Clue {
    #[inline]
    pub fn key(self) -> &'static str {
        let (Self::Has(key) | Self::Within(key, _) | Self::Is(key, _)) = self;
        key
    }
}

/// Among a union's variants, which are numbered in order of precedence. One applies if any of its
/// clues does, or if it has none.
///
/// The generator sees to it that a later variant either does not declare an earlier one's
/// telling member or refuses its value. That is why a clean reading needs no second look.
pub struct Choice {
    /// Each with the number of its arm.
    pub clues: &'static [(u32, Clue)],
    /// Bit `arm` is set for each that has no clue.
    pub clueless: u64,
    /// The arm to read when none applies.
    pub otherwise: Option<u32>,
    pub expected: &'static str,
}

type ReadArm<'f, 'a> = &'f mut dyn FnMut(&mut Reader<'a>, u32) -> Step;

impl<'a> Reader<'a> {
    /// The string member `key` of the object under the cursor, which does not move.
    pub fn tag(&mut self, key: &'static str, absent: Option<&'static str>) -> Step<Cow<'a, str>> {
        let start = self.mark();
        let tag = match (self.find(key)?, absent) {
            (true, Some(absent)) if self.null() => Cow::Borrowed(absent),
            (true, _) => self.string()?,
            (false, Some(absent)) => Cow::Borrowed(absent),
            (false, None) => return self.fail_at(start.at, Problem::Missing(key)),
        };
        self.seek(start);
        Ok(tag)
    }

    /// Like [`Self::tag`], and empty where the member is missing or no string.
    pub fn tag_if_any(&mut self, key: &'static str) -> Step<Cow<'a, str>> {
        let start = self.mark();
        let tag = match self.find(key)? && self.peek() == b'"' {
            true => self.string()?,
            false => Cow::Borrowed(""),
        };
        self.seek(start);
        Ok(tag)
    }

    /// An object whose tag `key` names no variant. A second tag could hide a known one.
    pub fn refuse_second_tag(&mut self, key: &'static str) -> Step {
        let start = self.mark();
        let mut seen = false;
        self.members(|reader, found| {
            if found == key && std::mem::replace(&mut seen, true) {
                return reader.fail(Problem::Repeated);
            }
            reader.skip().map(drop)
        })?;
        self.seek(start);
        Ok(())
    }

    /// Moves to the value of member `key` of the object under the cursor.
    fn find(&mut self, key: &str) -> Step<bool> {
        self.enter(b'{')?;
        let mut first = true;
        while let Some(found) = self.next_key(take(&mut first))? {
            if is_text(&found, key) {
                return Ok(true);
            }
            self.skip()?;
        }
        Ok(false)
    }

    /// Reads the variant that the first clue names. Only if that fails, or leaves unknown members
    /// that might tell otherwise, are all the keys weighed, so their order never matters.
    pub fn choose(&mut self, choice: &Choice, read: ReadArm<'_, 'a>) -> Step {
        let (start, heap) = (self.mark(), self.heap);
        let mut applying = self.survey(choice, true)?;
        let guess = applying.trailing_zeros();
        let mut guess_fault = None;
        if applying != 0 {
            self.seek(start);
            match read(self, guess) {
                Ok(()) if guess == 0 || !self.met_unknown => return Ok(()),
                Ok(()) => {}
                Err(Stop) => guess_fault = Some(self.fault()),
            }
            let end = self.mark();
            self.seek(start);
            applying = self.survey(choice, false)?;
            if guess_fault.is_none() && applying.trailing_zeros() == guess {
                self.seek(end);
                return Ok(());
            }
        }
        let mut first_fault = None;
        for arm in (0..u64::BITS).filter(|arm| (applying | choice.clueless) & (1 << arm) != 0) {
            self.seek(start);
            self.heap = heap;
            let fault = match guess_fault {
                Some(fault) if arm == guess => fault,
                _ if read(self, arm).is_ok() => return Ok(()),
                _ => self.fault(),
            };
            if fault.is_final() {
                return Err(self.stop(fault));
            }
            self.seek(start);
            self.refuse_repeat_of_member_at(fault.at)?;
            first_fault.get_or_insert(fault);
        }
        self.seek(start);
        match (first_fault, choice.otherwise) {
            (Some(fault), _) => Err(self.stop(fault)),
            (None, Some(arm)) => read(self, arm),
            (None, None) => self.expected(choice.expected),
        }
    }

    /// A later arm would keep only the last of two such members, and so hide the faulty one.
    #[cold]
    fn refuse_repeat_of_member_at(&mut self, offset: usize) -> Step {
        if self.peek() != b'{' {
            return Ok(());
        }
        let mut faulty = None;
        self.members(|reader, key| {
            if faulty.as_ref() == Some(&key) {
                return reader.fail(Problem::Repeated);
            }
            let start = reader.offset();
            reader.skip()?;
            if (start..reader.offset()).contains(&offset) {
                faulty = Some(key);
            }
            Ok(())
        })
    }

    /// One bit for each arm with a clue in this object, or in this array's first element.
    fn survey(&mut self, choice: &Choice, stop_at_first: bool) -> Step<u64> {
        if self.peek() == b'[' && choice.otherwise.is_some() {
            self.enter(b'[')?;
            if self.peek() != b'{' {
                return Ok(0);
            }
        }
        self.enter(b'{')?;
        let (mut applying, mut first) = (0, true);
        while let Some(key) = self.next_key(take(&mut first))? {
            let value = self.mark();
            for &(arm, clue) in choice
                .clues
                .iter()
                .filter(|(_, clue)| is_text(clue.key(), &key))
            {
                applying |= u64::from(self.shows(clue)?) << arm;
                self.seek(value);
            }
            if stop_at_first && applying != 0 {
                break;
            }
            self.skip()?;
        }
        Ok(applying)
    }

    fn shows(&mut self, clue: Clue) -> Step<bool> {
        Ok(match clue {
            Clue::Has(_) => !self.null(),
            Clue::Within(_, inner) => self.peek() == b'{' && self.find(inner)? && !self.null(),
            Clue::Is(_, text) => self.is_string(text)?,
        })
    }
}
