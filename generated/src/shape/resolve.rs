//! Finds the arm of a union that a JSON value belongs to.

use std::borrow::Cow;

use super::validate::is_readable;
use super::{Arm, Object, Shape, Union, is_text};
use crate::json::Cursor;
use crate::syntax::read::Clue;
use crate::syntax::read::scan::same_bytes;

/// The shape that a value is read as.
#[derive(Clone, Copy)]
pub struct Pick {
    pub shape: &'static Shape,
    /// What told it from the other arms.
    pub clues: &'static [Clue],
    doubt: Doubt,
}

/// What could show that a guess was wrong.
#[derive(Clone, Copy, PartialEq)]
enum Doubt {
    Nothing,
    Refusal,
    RefusalOrUnknownMember,
}

impl Clue {
    /// Whether the value of the member that this clue is about shows it.
    fn is_shown_by(self, member: Cursor<'_>) -> bool {
        match self {
            Self::Has(_) => member.peek() != b'n',
            Self::Within(_, inner) => member.get_set(inner).is_some(),
            Self::Is(_, text) => member.peek() == b'"' && is_text(member.json(), text),
        }
    }

    pub fn is_in(self, object: Cursor<'_>) -> bool {
        let member = object.get(self.key());
        member.is_some_and(|member| self.is_shown_by(member))
    }
}

impl Arm {
    #[inline]
    pub fn has_tag(&self, tag: &str) -> bool {
        let mut tags = self.tags.iter();
        tags.any(|known| same_bytes(known.as_bytes(), tag.as_bytes()))
    }
}

impl Pick {
    /// Whether a member that this arm does not declare could tell another.
    pub fn is_in_doubt(self) -> bool {
        self.doubt == Doubt::RefusalOrUnknownMember
    }

    fn of(arm: &Arm, doubt: Doubt) -> Self {
        let Arm { shape, clues, .. } = *arm;
        Self {
            shape,
            clues,
            doubt,
        }
    }
}

/// The arms that a value has the kind and the tag for.
#[derive(Clone)]
pub struct Candidates<'a> {
    arms: std::slice::Iter<'static, Arm>,
    first: u8,
    tag: Option<Cow<'a, str>>,
}

impl Iterator for Candidates<'_> {
    type Item = &'static Arm;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let tag = self.tag.as_deref();
        self.arms.find(|arm| match arm.tags {
            [] => arm.shape.admits(self.first),
            _ => tag.is_some_and(|tag| arm.has_tag(tag)),
        })
    }
}

impl Candidates<'_> {
    /// One bit for each candidate with a clue in this object, or in this array's first element.
    fn survey(&self, value: Cursor<'_>, stop_at_first: bool) -> u64 {
        let object = value.elements().next().unwrap_or(value);
        let mut told = 0;
        for (key, member) in object.members() {
            for (bit, arm) in (0..u64::BITS).zip(self.clone()) {
                let shows = |clue: &Clue| key.is(clue.key()) && clue.is_shown_by(member);
                told |= u64::from(arm.clues.iter().any(shows)) << bit;
                if stop_at_first && told != 0 {
                    return told;
                }
            }
        }
        told
    }

    /// Those that the members of `value` allow, in order of precedence.
    fn told(self, value: Cursor<'_>) -> impl Iterator<Item = &'static Arm> {
        let told = self.survey(value, false);
        let applies = move |bit: u32, arm: &Arm| arm.clues.is_empty() || told & (1 << bit) != 0;
        let numbered = (0..u64::BITS).zip(self);
        numbered.filter_map(move |(bit, arm)| applies(bit, arm).then_some(arm))
    }
}

impl Union {
    #[inline]
    pub fn arm_tagged(&self, tag: &str) -> Option<&'static Object> {
        let arm = self.arms.iter().find(|arm| arm.has_tag(tag))?;
        arm.shape.as_object()
    }

    pub fn tag_of<'a>(&self, value: Cursor<'a>) -> Option<Cow<'a, str>> {
        let (key, absent) = self.tag.filter(|_| value.peek() == b'{')?;
        match value.get_set(key) {
            Some(tag) => tag.string(),
            None => absent.map(Cow::Borrowed),
        }
    }

    pub fn candidates<'a>(&self, value: Cursor<'a>) -> Candidates<'a> {
        Candidates {
            arms: self.arms.iter(),
            first: value.peek(),
            tag: self.tag_of(value),
        }
    }

    /// Whether reading puts `value`, which no arm takes, in the catch-all.
    pub fn keeps(&self, value: Cursor<'_>) -> bool {
        let may_be_kept =
            self.tag_of(value).is_some() || (self.keeps_untagged && value.peek() == b'{');
        may_be_kept && self.candidates(value).next().is_none()
    }

    fn fallback(&self) -> Option<Pick> {
        self.otherwise.map(|shape| Pick {
            shape,
            clues: &[],
            doubt: Doubt::Nothing,
        })
    }

    /// The arm that `value` is read as. `None` is the catch-all.
    pub fn resolve(&self, value: Cursor<'_>) -> Option<Pick> {
        let mut told = self.candidates(value).told(value).peekable();
        let Some(first) = told.next() else {
            return self.fallback();
        };
        let readable = |arm: &&Arm| is_readable(value, arm.shape);
        let arm = match told.peek().is_none() || readable(&first) {
            true => first,
            false => told.find(readable).unwrap_or(first),
        };
        Some(Pick::of(arm, Doubt::Nothing))
    }

    /// The arm that the first clue names, which spares a look at the rest of the value. Walk the
    /// value as that arm, and then [`Self::reconsider`].
    pub fn guess(&self, value: Cursor<'_>) -> Option<Pick> {
        let mut candidates = self.candidates(value);
        let mut rest = candidates.clone();
        let Some(first) = rest.next() else {
            return self.fallback();
        };
        if first.clues.is_empty() {
            let doubt = match first.tags.is_empty() && rest.next().is_some() {
                true => Doubt::Refusal,
                false => Doubt::Nothing,
            };
            return Some(Pick::of(first, doubt));
        }
        match candidates.survey(value, true) {
            0 => (rest.find(|arm| arm.clues.is_empty()))
                .map_or(self.fallback(), |arm| Some(Pick::of(arm, Doubt::Nothing))),
            1 => Some(Pick::of(first, Doubt::Refusal)),
            told => (candidates.nth(told.trailing_zeros() as usize))
                .map(|arm| Pick::of(arm, Doubt::RefusalOrUnknownMember)),
        }
    }

    /// The right arm, if what the walk met shows that `guess` was not it.
    ///
    /// The generator sees to it that a later arm either does not declare an earlier one's telling
    /// member or refuses its value. That is why a clean walk needs no second look.
    #[inline]
    pub fn reconsider(
        &self,
        value: Cursor<'_>,
        guess: Pick,
        met_refusal: bool,
        met_unknown: bool,
    ) -> Option<Pick> {
        let is_in_doubt = match guess.doubt {
            Doubt::Nothing => false,
            Doubt::Refusal => met_refusal,
            Doubt::RefusalOrUnknownMember => {
                met_refusal || (met_unknown && !self.is_first_told(value, guess.shape))
            }
        };
        let right = is_in_doubt.then(|| self.resolve(value))??;
        (!std::ptr::eq(right.shape, guess.shape)).then_some(right)
    }

    /// Whether no arm that goes before `shape` has a clue in `value`.
    pub fn is_first_told(&self, value: Cursor<'_>, shape: &Shape) -> bool {
        let first = self.candidates(value).told(value).next();
        first.is_none_or(|arm| std::ptr::eq(arm.shape, shape))
    }
}
