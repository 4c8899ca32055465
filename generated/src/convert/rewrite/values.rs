//! Any value, lists, maps and scalars.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::objects::UNDECLARED;
use super::repeats::Repeats;
use super::{Halt, Rewrite, Step, Trust};
use crate::convert::ChangeKind;
use crate::json::Cursor;
use crate::shape::{Bounds, Flaw, Meaning, Path, Shape, UNBOUNDED, is_short_integer};
use crate::syntax::read::{mend_surrogates, whole};

impl Rewrite<'_> {
    pub(super) fn value(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        match (json.peek(), from, to) {
            (b'{', Shape::Object(from), Shape::Object(to)) => self.object(json, from, to, path),
            (b'"', Shape::String(Bounds(None, None)), Shape::String(Bounds(None, None))) => {
                self.string(json, json.offset())
            }
            (b't' | b'f', Shape::Boolean, Shape::Boolean)
            | (b'{', Shape::Any | Shape::Map(Shape::Any), Shape::Map(Shape::Any))
            | (_, Shape::Any, Shape::Any)
            | (b'n', Shape::Nullable(_), Shape::Nullable(_)) => {
                self.out.push_str(json.skip()?);
                Ok(())
            }
            (_, Shape::Kept(inner), _) => self.kept(json, inner, to, path),
            (_, _, Shape::Kept(inner)) => self.value(json, from, inner, path),
            (first, Shape::Nullable(inner), _) if first != b'n' => {
                self.value(json, inner, to, path)
            }
            (first, _, Shape::Nullable(inner)) if first != b'n' => {
                self.value(json, from, inner, path)
            }
            (first, Shape::Union(union), _) if from.admits(first) => {
                self.variant(json, from, union, to, path)
            }
            (first @ (b'{' | b'['), ..) if !from.admits(first) && to.admits(first) => {
                self.source_flaw(false)?;
                self.value(json, &Shape::Any, to, path)
            }
            (first, _, Shape::Union(union)) if from.admits(first) => {
                self.counterpart(json, from, &[], to, union, path)
            }
            (b'[', _, Shape::Array(..)) => self.list(json, from, to, false, path),
            (b'{', Shape::Object(from), Shape::Map(_)) if self.plan.is_going_down() => {
                self.object(json, from, &UNDECLARED, path)
            }
            (b'{' | b'[', _, Shape::Any) | (b'{', _, Shape::Map(Shape::Any)) => {
                self.verbatim(json, from, path)
            }
            (b'{', _, Shape::Object(to)) => {
                self.require_free_form_or_checked(from)?;
                self.object(json, &UNDECLARED, to, path)
            }
            (b'{', Shape::Map(from), Shape::Map(to)) => self.map(json, from, to, None, path),
            (b'{', _, Shape::Map(to)) => {
                self.require_free_form_or_checked(from)?;
                self.map(json, &Shape::Any, to, None, path)
            }
            _ => self.leaf(json, from, to, path),
        }
    }

    fn require_free_form_or_checked(&self, from: &Shape) -> Step {
        match from {
            Shape::Any | Shape::Map(Shape::Any) => Ok(()),
            _ => self.require_checked(),
        }
    }

    /// Copies the text from `start` to the end of the string under the cursor.
    #[inline(always)]
    pub(super) fn string(&mut self, json: &mut Cursor<'_>, start: usize) -> Step {
        let is_plain = json.skip_string()?;
        let text = json.since(start);
        if !is_plain {
            self.require_whole_characters(text)?;
        }
        self.out.push_str(text);
        Ok(())
    }

    /// Parsers disagree about half a surrogate pair, which the typed reader replaces.
    #[inline(never)]
    fn require_whole_characters(&self, json: &str) -> Step {
        let is_broken = || json.contains("\\u") && mend_surrogates(json).is_some();
        match self.trust == Trust::Unchecked && is_broken() {
            true => Err(Halt::Unclean),
            false => Ok(()),
        }
    }

    fn kept(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        let meaning = from.as_object().map(|object| object.meaning);
        let is_free_form = matches!(meaning, Some(Meaning::FreeForm)) && json.peek() == b'{';
        match (self.trust, to) {
            (_, Shape::Kept(to)) if is_free_form && std::ptr::eq(from, *to) => {
                self.out.push_str(json.skip()?);
                Ok(())
            }
            (Trust::Unchecked, _) if !is_free_form => self.value(json, from, to, path),
            _ => self.with_trust(Trust::Free, |this| this.value(json, from, to, path)),
        }
    }

    /// Moves past a value that is not written. A peer's text must still fit its shape.
    pub(super) fn pass<'j>(
        &mut self,
        json: &mut Cursor<'j>,
        from: &'static Shape,
        path: &Path<'_>,
    ) -> Step<&'j str> {
        if self.trust != Trust::Unchecked || matches!(from, Shape::Any) {
            return Ok(json.skip()?);
        }
        let (start, mark) = (json.offset(), self.mark());
        if let Shape::Text(_) | Shape::Listed(_) = from {
            let text = json.skip()?;
            return from.flaw(text).map_or(Ok(text), |_| Err(Halt::Unclean));
        }
        let is_strict = std::mem::take(&mut self.is_strict);
        let outcome = self.value(json, from, from, path);
        self.is_strict = is_strict;
        self.rewind(mark);
        outcome.map_or(Err(Halt::Unclean), |()| Ok(json.since(start)))
    }

    pub(super) fn verbatim(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        let text = self.pass(json, from, path)?;
        self.out.push_str(text);
        Ok(())
    }

    pub(super) fn drop_value(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        kind: ChangeKind,
        path: &Path<'_>,
    ) -> Step {
        self.pass(json, from, path)?;
        self.note(kind, path)
    }

    /// Runs `write`, and drops the value instead if it cannot be said.
    pub(super) fn or_dropped(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        path: &Path<'_>,
        write: impl FnOnce(&mut Self, &mut Cursor<'_>) -> Step,
    ) -> Step<bool> {
        let (start, mark) = (*json, self.mark());
        match write(self, json) {
            Err(Halt::Unsayable) => {
                self.rewind(mark);
                *json = start;
                self.drop_value(json, from, ChangeKind::Dropped, path)?;
                Ok(false)
            }
            outcome => outcome.map(|()| true),
        }
    }

    /// Whether the target's reader would take the value for an absent one.
    #[inline]
    pub(super) fn means_absent(&self, json: &Cursor<'_>, to: &Shape) -> bool {
        match json.peek() {
            b'n' => !to.admits(b'n'),
            b'f' => self.in_capabilities && wants_object(to),
            _ => false,
        }
    }

    pub(super) fn list(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        to: &'static Shape,
        may_leave_out: bool,
        path: &Path<'_>,
    ) -> Step {
        let parts = |shape: &'static Shape| match shape {
            Shape::Array(item, bounds) => (*item, *bounds),
            _ => (&Shape::Any, UNBOUNDED),
        };
        let ((from_item, from_bounds), (to_item, to_bounds)) = (parts(from), parts(to));
        let (mut read, mut written) = (0, 0);
        json.enter()?;
        self.out.push('[');
        while json.next_element()? {
            let path = &Path::Index(path, read);
            let write =
                |this: &mut Self, json: &mut Cursor<'_>| this.value(json, from_item, to_item, path);
            let is_written = match may_leave_out {
                true => self.or_dropped(json, from_item, path, write)?,
                false => write(self, json).map(|()| true)?,
            };
            if is_written {
                self.out.push(',');
                written += 1;
            }
            read += 1;
        }
        self.close(']');
        let known = from_bounds.flaw(|| read as f64);
        self.judge(known, to_bounds.flaw(|| f64::from(written)), to, "", path)
    }

    /// Given the `required` keys, it leaves out any other entry that cannot be said.
    pub(super) fn map(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        to: &'static Shape,
        required: Option<&BTreeSet<Cow<'_, str>>>,
        path: &Path<'_>,
    ) -> Step {
        let (start, mark, mut repeats) = (*json, self.mark(), Repeats::default());
        json.enter()?;
        self.out.push('{');
        while let Some(key) = json.next_key()? {
            let path = &Path::Key(path, &key);
            if !key.is_plain {
                self.require_checked()?;
            }
            repeats.add(&key);
            if matches!(from, Shape::Any) && self.means_absent(json, to) {
                self.drop_value(json, from, ChangeKind::Dropped, path)?;
                continue;
            }
            let write = |this: &mut Self, json: &mut Cursor<'_>| {
                this.push_key(&key);
                this.value(json, from, to, path)?;
                this.out.push(',');
                Ok(())
            };
            match required.is_some_and(|required| !required.contains(&*key.name())) {
                true => self.or_dropped(json, from, path, write).map(drop)?,
                false => write(self, json)?,
            }
        }
        self.close('}');
        let Some(unique) = repeats.last_of_each(start) else {
            return Ok(());
        };
        self.require_checked()?;
        self.rewind(mark);
        self.map(&mut start.over(&unique), from, to, required, path)
    }

    /// A scalar, or a value of a kind that the target does not take.
    pub(super) fn leaf(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        let start = *json;
        let text = json.skip()?;
        let (known, found) = (from.flaw(text), to.flaw(text));
        if known.is_none() {
            if let Some(constant) = found.and_then(|_| self.renamed_constant(text, from, to)) {
                self.out.push_str(&constant);
                return Ok(());
            }
            let is_empty_object = text == "[]" || (text == "true" && self.in_capabilities);
            if found.is_some() && is_empty_object && wants_object(to) {
                return self.value(&mut start.over("{}"), &Shape::Any, to, path);
            }
            match start.peek() {
                b'-' | b'0'..=b'9' if found.is_none() && !is_short_integer(text) => {
                    return self.long_number(text, from, to, path);
                }
                b'"' if matches!(from, Shape::String(_)) => self.require_whole_characters(text)?,
                _ => {}
            }
        }
        self.out.push_str(text);
        self.judge(known, found, to, text, path)
    }

    /// What the source's own schema rejects was read tolerantly, and stays as it came.
    #[inline]
    fn judge(
        &mut self,
        known: Option<Flaw>,
        found: Option<Flaw>,
        to: &Shape,
        json: &str,
        path: &Path<'_>,
    ) -> Step {
        if let Some(flaw) = known {
            self.source_flaw(flaw.is_tolerated())?;
        }
        match found {
            Some(flaw) if known.is_none() || self.is_strict => {
                self.cannot_say(path, &flaw.describe(to, json))
            }
            _ => Ok(()),
        }
    }

    /// A typed number has a range, and a typed integer one spelling.
    fn long_number(&mut self, number: &str, from: &Shape, to: &Shape, path: &Path<'_>) -> Step {
        let is_finite = || number.parse().is_ok_and(f64::is_finite);
        // In free-form JSON no reader has held the number to the source's range.
        let is_unread = self.is_strict && self.trust == Trust::Free;
        match (if is_unread { &Shape::Any } else { from }, to) {
            (Shape::Integer(_) | Shape::Code(_), _) => self.require_checked()?,
            (Shape::Number(_), _) if !is_finite() => self.source_flaw(false)?,
            (Shape::Any, Shape::Number(_)) if !is_finite() => {
                return self.cannot_say(path, "expected a number within the limit of f64");
            }
            (Shape::Any, Shape::Integer(_)) => {
                let Some(integer) = whole(number).and_then(|value| i64::try_from(value).ok())
                else {
                    return self.cannot_say(
                        path,
                        "expected an integer within the limit of 64 signed bits",
                    );
                };
                self.out.push_str(&integer.to_string());
                return Ok(());
            }
            _ => {}
        }
        self.out.push_str(number);
        Ok(())
    }
}

fn wants_object(shape: &Shape) -> bool {
    matches!(shape, Shape::Object(_) | Shape::Map(_))
}
