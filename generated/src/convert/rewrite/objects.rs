//! Objects, member by member: what is kept, what is dropped and what is filled.

use super::renames::Moves;
use super::repeats::Repeats;
use super::{Rewrite, Step};
use crate::convert::ChangeKind;
use crate::json::{Cursor, Key};
use crate::shape::{Bounds, Handling, MISSING, Meaning, Member, Object, Path, Presence, Shape};
use crate::syntax::read::{excerpt, unquote};

/// Stands for free-form JSON where an object's members are looked up.
pub const UNDECLARED: Object = Object::plain("", &[]);

/// What was met so far in one object.
pub(super) struct Tally<'j> {
    pub object: Cursor<'j>,
    /// The source's members, one bit each.
    seen: u64,
    /// The target's members, one bit each.
    pub written: u64,
    /// The keys that the source does not declare.
    unknown: Repeats,
    /// A structured value that was dropped.
    structured: Option<&'j str>,
}

impl<'j> Tally<'j> {
    pub fn of(object: Cursor<'j>) -> Self {
        Self {
            object,
            seen: 0,
            written: 0,
            unknown: Repeats::default(),
            structured: None,
        }
    }
}

/// The two shapes of the object that is being rewritten.
#[derive(Clone, Copy)]
pub struct Pair<'t> {
    pub from: &'t Object,
    pub to: &'t Object,
}

impl Rewrite<'_> {
    pub(super) fn object(
        &mut self,
        json: &mut Cursor<'_>,
        from: &Object,
        to: &Object,
        path: &Path<'_>,
    ) -> Step {
        let pair = Pair { from, to };
        self.out.push('{');
        match (from.meaning, to.meaning) {
            (Meaning::Initialize, Meaning::Discover) => self.discovery(json, pair, path),
            (Meaning::Discover, Meaning::Initialize) => self.initialization(json, pair, path),
            (Meaning::TitledChoice, _) if from.family != to.family => {
                self.named_choice(json, pair, path)
            }
            (_, Meaning::Error) => self.rpc_error(json, pair, path),
            (_, Meaning::Capabilities) => {
                let outer = std::mem::replace(&mut self.in_capabilities, true);
                let outcome = self.members(json, pair, &[], path);
                self.in_capabilities = outer;
                outcome
            }
            _ => self.members(json, pair, &[], path),
        }
    }

    /// Writes the rest of an open object and closes it. The caller has dealt with the `done` keys.
    #[inline]
    pub(super) fn members(
        &mut self,
        json: &mut Cursor<'_>,
        pair: Pair<'_>,
        done: &[&str],
        path: &Path<'_>,
    ) -> Step {
        self.members_with(json, pair, done, None, path)
    }

    /// [`Self::members`] for a child, with the `moves` between it and its parent.
    pub(super) fn members_with(
        &mut self,
        json: &mut Cursor<'_>,
        pair: Pair<'_>,
        done: &[&str],
        moves: Option<&Moves>,
        path: &Path<'_>,
    ) -> Step {
        let (start, mark, mut tally) = (*json, self.mark(), Tally::of(*json));
        for name in done {
            self.require_checked()?;
            tally.written |= pair.to.bit_of(name);
        }
        let with_renamed;
        let skipped = match self.plan.has_renames() {
            true => {
                with_renamed = self.renamed_members(pair, done, moves, &mut tally, path)?;
                &with_renamed
            }
            false => done,
        };
        json.enter()?;
        while let Some(key) = json.next_key()? {
            match skipped.iter().find(|name| key.is(name)) {
                None => self.member(json, &key, pair, &mut tally, path)?,
                Some(name) => {
                    tally.seen |= pair.from.bit_of(name);
                    json.skip()?;
                }
            }
        }
        if let Some(unique) = tally.unknown.last_of_each(start) {
            self.require_checked()?;
            self.rewind(mark);
            return self.members_with(&mut start.over(&unique), pair, done, moves, path);
        }
        self.fill(&start, pair, &mut tally, mark.0, path)?;
        self.close('}');
        if let (Meaning::RequestMeta, Meaning::RequestMeta) = (pair.from.meaning, pair.to.meaning) {
            self.name_target_version(mark.0.saturating_sub(1));
        }
        if let Some(structured) = tally.structured {
            self.structured_as_text(structured, mark.0.saturating_sub(1));
        }
        self.met_unknown = tally.unknown.has_any();
        Ok(())
    }

    #[inline]
    pub(super) fn member<'j>(
        &mut self,
        json: &mut Cursor<'j>,
        key: &Key<'j>,
        pair: Pair<'_>,
        tally: &mut Tally<'j>,
        path: &Path<'_>,
    ) -> Step {
        let path = &Path::Key(path, key);
        let source = pair.from.find(key);
        match source {
            Some((bit, _)) if tally.seen & bit != 0 => tally.unknown.suspect(),
            Some((bit, _)) => tally.seen |= bit,
            None => tally.unknown.add(key),
        }
        if !key.is_plain {
            self.require_checked()?;
        }
        let source = source.map(|(_, member)| member);
        let Some((bit, target)) = pair.to.find(key) else {
            return self.undeclared(json, key, source, pair, tally, path);
        };
        let is_text = |shape| matches!(shape, &Shape::String(Bounds(None, None)));
        let is_written = match source {
            Some(source)
                if json.peek() == b'"'
                    && key.is_plain
                    && is_text(source.shape)
                    && is_text(target.shape) =>
            {
                self.string(json, json.offset() - key.quoted.len() - 1)?;
                true
            }
            _ => self.declared(json, source, target, pair, tally, path)?,
        };
        if is_written {
            self.out.push(',');
            tally.written |= bit;
        }
        Ok(())
    }

    /// A member that the target declares. Says whether it was written.
    pub(super) fn declared<'j>(
        &mut self,
        json: &mut Cursor<'j>,
        source: Option<&Member>,
        target: &Member,
        pair: Pair<'_>,
        tally: &mut Tally<'j>,
        path: &Path<'_>,
    ) -> Step<bool> {
        let (from, to) = (
            source.map_or(&Shape::Any, |source| source.shape),
            target.shape,
        );
        let handling = match std::ptr::eq(pair.from, pair.to) {
            true => Handling::Plain,
            false => target.handling,
        };
        if handling == Handling::Structured && !to.admits(json.peek()) {
            return self
                .drop_structured(json, source, tally, path)
                .map(|()| false);
        }
        if self.means_absent(json, to) || has_no_mode(*json, from, to) {
            let is_empty_list = json.peek() == b'n' && target.presence == Presence::Required;
            if is_empty_list && matches!(to, Shape::Array(..)) {
                self.pass(json, from, path)?;
                self.push_name(target.key);
                self.out.push_str("[]");
                return Ok(true);
            }
            return self
                .drop_value(json, from, ChangeKind::Dropped, path)
                .map(|()| false);
        }
        let owner = &tally.object;
        let write = |this: &mut Self, json: &mut Cursor<'_>| {
            this.push_name(target.key);
            match (handling, json.peek()) {
                (Handling::Items, b'[') if from.admits(b'[') => {
                    this.list(json, from, to, this.plan.stand_ins, path)
                }
                (Handling::Fields, b'{') if this.plan.stand_ins => {
                    this.fields(json, *owner, from, to, path)
                }
                (Handling::Structured, _) => this.verbatim(json, from, path),
                (Handling::Subschemas, b'{') => this.subschemas(json, from, path),
                (Handling::Words, b'"') => this.words(json, from, path),
                _ => this.value(json, from, to, path),
            }
        };
        let is_vendors = source.is_none() && !matches!(pair.to.meaning, Meaning::FreeForm);
        if handling == Handling::Droppable {
            let outer = std::mem::replace(&mut self.is_strict, true);
            let outcome = self.or_dropped(json, from, path, write);
            self.is_strict = outer;
            outcome
        } else if is_vendors && self.plan.stand_ins {
            self.or_dropped(json, from, path, write)
        } else {
            write(self, json).map(|()| true)
        }
    }

    /// A member that the target does not declare.
    pub(super) fn undeclared<'j>(
        &mut self,
        json: &mut Cursor<'j>,
        key: &Key<'j>,
        source: Option<&Member>,
        pair: Pair<'_>,
        tally: &mut Tally<'j>,
        path: &Path<'_>,
    ) -> Step {
        let (from, handling) = source.map_or((&Shape::Any, Handling::Kept), |source| {
            (source.shape, source.handling)
        });
        let is_kept = match handling {
            Handling::Kept => true,
            Handling::KeptGoingUp => self.plan.keeps_meta || !self.plan.is_going_down(),
            _ => matches!(pair.from.meaning, Meaning::FreeForm),
        };
        if is_kept && pair.to.keeps_unknown {
            self.push_key(key);
            self.verbatim(json, from, path)?;
            self.out.push(',');
            return Ok(());
        }
        if source.is_some_and(|source| says_what_it_is(source, *json)) {
            return self.cannot_say(path, &format!("it has no {}", excerpt(json.json(), 40)));
        }
        match handling {
            Handling::Essential => self.cannot_say(
                path,
                "it lacks this member, and without it this is another request",
            ),
            Handling::Structured => self.drop_structured(json, source, tally, path),
            Handling::Routine => self.drop_value(json, from, ChangeKind::Routine, path),
            _ => self.drop_value(json, from, ChangeKind::Dropped, path),
        }
    }

    fn drop_structured<'j>(
        &mut self,
        json: &mut Cursor<'j>,
        source: Option<&Member>,
        tally: &mut Tally<'j>,
        path: &Path<'_>,
    ) -> Step {
        let from = source.map_or(&Shape::Any, |source| source.shape);
        let value = self.pass(json, from, path)?;
        // Where the source does not declare the member, its `null` is no value.
        tally.structured = (source.is_some() || value != "null").then_some(value);
        self.note(ChangeKind::Dropped, path)
    }

    /// Adds what the target needs and the source did not have. The members start at `begin`.
    pub(super) fn fill(
        &mut self,
        object: &Cursor<'_>,
        pair: Pair<'_>,
        tally: &mut Tally<'_>,
        begin: usize,
        path: &Path<'_>,
    ) -> Step {
        for member in pair.from.lacking(tally.seen) {
            self.source_flaw(member.presence != Presence::Required)?;
        }
        if let Meaning::RequestMeta = pair.to.meaning {
            self.fill_from_session(object, pair.to, tally, path)?;
        }
        for member in pair.to.lacking(tally.written) {
            self.fill_member(object, member, pair, begin, &Path::Name(path, member.key))?;
        }
        Ok(())
    }

    fn fill_member(
        &mut self,
        object: &Cursor<'_>,
        member: &Member,
        pair: Pair<'_>,
        begin: usize,
        path: &Path<'_>,
    ) -> Step {
        let source = pair.from.member(member.key);
        match member.presence {
            // It says what the object is, so a reader wants it first.
            Presence::Implied(json) => {
                self.out
                    .insert_str(begin, &["\"", member.key, "\":", json, ","].concat());
            }
            Presence::Defaulted(json) => self.push_member(member.key, json),
            _ if matches!(pair.to.meaning, Meaning::RequestMeta) && source.is_none() => {
                return self
                    .cannot_say(path, "the request needs the context of its `LegacySession`");
            }
            _ if leads_to_request_meta(member.shape) => {
                self.push_name(member.key);
                self.value(&mut object.over("{}"), &Shape::Any, member.shape, path)?;
                self.out.push(',');
            }
            _ if !self.is_strict
                && source.is_some_and(|source| source.presence == Presence::Required) => {}
            _ => return self.cannot_say(path, MISSING),
        }
        Ok(())
    }
}

/// Whether the object would be another thing without this value.
fn says_what_it_is(member: &Member, value: Cursor<'_>) -> bool {
    match (member.presence, member.shape) {
        (Presence::Implied(json), _) => {
            !value.starts_with(json) && value.string() != Some(unquote(json))
        }
        (Presence::Required, Shape::Text(_) | Shape::Code(_)) => {
            member.handling != Handling::Routine
        }
        _ => false,
    }
}

/// Whether a capability names modes, and not the one that is all that the target has.
fn has_no_mode(value: Cursor<'_>, from: &Shape, to: &Shape) -> bool {
    match (from, to) {
        (
            Shape::Object(
                modes @ Object {
                    meaning: Meaning::Modes(usual),
                    ..
                },
            ),
            Shape::Map(_),
        ) => {
            let is_named = |name| value.get_set(name).is_some();
            !is_named(*usual) && modes.members.iter().any(|mode| is_named(mode.key))
        }
        _ => false,
    }
}

fn leads_to_request_meta(shape: &Shape) -> bool {
    shape.as_object().is_some_and(|object| {
        matches!(object.meaning, Meaning::RequestMeta)
            || object
                .lacking(0)
                .any(|member| leads_to_request_meta(member.shape))
    })
}
