//! Finds a value's arm in the source's union, and its counterpart in the target's.

use super::stand_ins::choice_for;
use super::{Halt, Rewrite, Step, Trust};
use crate::json::Cursor;
use crate::shape::{Meaning, Object, Path, Pick, Shape, Union};
use crate::syntax::read::Clue;

impl Rewrite<'_> {
    /// A value of the source's `union`, which is the shape `from`.
    pub(super) fn variant(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        union: &Union,
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        let (start, mark, refusals) = (*json, self.mark(), self.refusals);
        let Some(guess) = union.guess(start) else {
            return self.catch_all(json, from, union, to, path);
        };
        let outcome = self.arm(json, guess, to, path);
        if self.trust == Trust::Unchecked {
            let is_right = !(self.met_unknown && guess.is_in_doubt())
                || union.is_first_told(start, guess.shape);
            return if is_right {
                outcome
            } else {
                Err(Halt::Unclean)
            };
        }
        let met_refusal = outcome == Err(Halt::Unsayable) || self.refusals > refusals;
        match union.reconsider(start, guess, met_refusal, self.met_unknown) {
            Some(right) if matches!(outcome, Ok(()) | Err(Halt::Unsayable)) => {
                self.rewind(mark);
                (self.refusals, *json) = (refusals, start);
                self.arm(json, right, to, path)
            }
            _ => outcome,
        }
    }

    fn arm(
        &mut self,
        json: &mut Cursor<'_>,
        from: Pick,
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        match (from.shape, to) {
            (Shape::Union(_), _) => self.value(json, from.shape, to, path),
            (_, Shape::Union(union)) => {
                self.counterpart(json, from.shape, from.clues, to, union, path)
            }
            _ => self.told(json, from.shape, from.clues, to, path),
        }
    }

    /// A value that no arm of the source takes. The target may know it.
    #[cold]
    fn catch_all(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        union: &Union,
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        self.source_flaw(union.keeps(*json))?;
        if std::ptr::eq(from, self.plan.source.client.requests) {
            if let Some(method) = union.tag_of(*json) {
                return self.custom_request(json, &method, path);
            }
        }
        match to {
            Shape::Union(target) if target.resolve(*json).is_none() && !self.is_strict => {
                self.verbatim(json, &Shape::Any, path)
            }
            _ => self.value(json, &Shape::Any, to, path),
        }
    }

    /// A value of the shape `from`, into the target's `union`, which is the shape `to`.
    pub(super) fn counterpart(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        clues: &[Clue],
        to: &'static Shape,
        union: &Union,
        path: &Path<'_>,
    ) -> Step {
        let (source, start, begin) = (from.as_object(), *json, self.out.len());
        let related = source.and_then(|source| {
            let mut arms = union.arms.iter().map(|arm| arm.shape);
            (arms.find(|arm| arm.has_family(source))).or_else(|| choice_for(source, union))
        });
        if let Some(arm) = related {
            self.value(json, from, arm, path)?;
            return self.spare_earlier_arms(start, begin, union, arm);
        }
        if let Some(pick) = union.resolve(*json) {
            self.told(json, from, clues, pick.shape, path)?;
            return self.spare_earlier_arms(start, begin, union, pick.shape);
        }
        match (json.peek(), union.wrong_tag(*json), source) {
            (b'[', Some(_), _) if json.elements().take(2).count() == 1 => {
                self.sole_element(json, from, to, path)
            }
            (b'{', Some(tag), Some(source)) => match self.stand_in_for(source, union) {
                Some(stand_in) => self.stand_in(json, source, stand_in, path),
                None => self.has_no(&Path::Name(path, tag), source.name),
            },
            (b'{', Some(tag), None) if to.admits(b'{') => {
                self.cannot_say(&Path::Name(path, tag), &union.describe_stray(*json))
            }
            (first, ..) if to.admits(first) => self.cannot_say(path, &union.describe_stray(*json)),
            _ => self.leaf(json, from, to, path),
        }
    }

    /// An unknown member of what was written as `arm`, from `begin` on, may tell an earlier arm.
    /// The target's reader then tries that one first, and gives up at a key that comes twice.
    #[inline]
    fn spare_earlier_arms(
        &mut self,
        source: Cursor<'_>,
        begin: usize,
        union: &Union,
        arm: &Shape,
    ) -> Step {
        let written = self.out.get(begin..).unwrap_or_default();
        if self.met_unknown && !union.is_first_told(source.over(written), arm) {
            let written = self.out.split_off(begin);
            self.without_repeats(&mut source.over(&written))?;
        }
        Ok(())
    }

    /// A variant that lost its telling member would silently turn into another.
    fn told(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        clues: &[Clue],
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        if let (Shape::Object(source), Shape::Object(target)) = (from, to) {
            let is_related =
                source.family == target.family || matches!(source.meaning, Meaning::TitledChoice);
            let is_lost =
                |clue: &&Clue| !is_related && !can_show(target, **clue) && clue.is_in(*json);
            if let Some(clue) = clues.iter().find(is_lost) {
                return self.has_no(&Path::Name(path, clue.key()), source.name);
            }
        }
        self.value(json, from, to, path)
    }

    /// A list of one block, where the target takes one block.
    fn sole_element(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        let Shape::Array(item, _) = from else {
            return self.leaf(json, from, to, path);
        };
        json.enter()?;
        self.value(json, item, to, &Path::Index(path, 0))?;
        match json.next_element()? {
            false => Ok(()),
            true => Err(Halt::Unclean),
        }
    }
}

/// Whether an object of this shape has a place for the clue. A constant is judged as a member,
/// but one that takes any string would only carry the name of the kind without the rest of it.
fn can_show(object: &Object, clue: Clue) -> bool {
    let member = object.member(clue.key());
    match clue {
        Clue::Is(..) => {
            !member.is_some_and(|it| matches!(it.shape, Shape::String(_) | Shape::Kept(_)))
        }
        Clue::Has(_) => member.is_some(),
        Clue::Within(_, inner) => member
            .and_then(|member| member.shape.as_object())
            .is_some_and(|outer| outer.member(inner).is_some()),
    }
}
