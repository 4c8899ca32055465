//! The members and constants that the two revisions call differently.

use std::collections::BTreeSet;

use super::objects::{Pair, Tally, UNDECLARED};
use super::{Rewrite, Step};
use crate::convert::ChangeKind;
use crate::json::Cursor;
use crate::message::Keys;
use crate::shape::{Handling, Member, Object, Path, Presence, Shape, is_text};
use crate::syntax::write::to_json;

/// Stands for a child that the target lacks: whatever is left in it is dropped.
const LACKING: Object = Object {
    keeps_unknown: false,
    ..UNDECLARED
};

/// The members that change their place, by the keys that lead to them from one object.
#[derive(Clone, Default)]
pub(super) struct Moves {
    /// Where they stand in the source.
    taken: Vec<Keys>,
    /// Where they go in the target, each with its converted value if it has one.
    placed: Vec<(Keys, Option<String>)>,
}

impl Moves {
    /// The keys of the children that one comes from or goes to.
    fn children(&self) -> BTreeSet<&'static str> {
        let all = self
            .taken
            .iter()
            .chain(self.placed.iter().map(|(keys, _)| keys));
        let mut children = BTreeSet::new();
        children.extend(all.filter_map(|keys| keys.first().filter(|_| keys.len() > 1)));
        children
    }

    fn within(&self, child: &str) -> Self {
        let rest = |keys: Keys| {
            keys.split_first()
                .filter(|it| *it.0 == child)
                .map(|it| it.1)
        };
        let placed = self
            .placed
            .iter()
            .filter_map(|(keys, json)| Some((rest(keys)?, json.clone())));
        Self {
            taken: self.taken.iter().copied().filter_map(rest).collect(),
            placed: placed.collect(),
        }
    }
}

/// The member that `keys` lead to, and the object that declares it.
fn along(object: &Object, keys: Keys) -> Option<(&Object, &'static Member)> {
    let (first, rest) = keys.split_first()?;
    let member = object.member(first)?;
    match rest {
        [] => Some((object, member)),
        _ => along(member.shape.as_object()?, rest),
    }
}

fn child_of<'o>(object: &'o Object, key: &str) -> Option<&'o Object> {
    Some(object.member(key)?.shape.as_object().unwrap_or(&UNDECLARED))
}

impl Rewrite<'_> {
    /// Writes the members of an open object that have another name or place in the target. Gives
    /// the source's keys that need no more work, with those that were `done`.
    pub(super) fn renamed_members<'k>(
        &mut self,
        pair: Pair<'_>,
        done: &[&'k str],
        inherited: Option<&Moves>,
        tally: &mut Tally<'_>,
        path: &Path<'_>,
    ) -> Step<Vec<&'k str>> {
        let (mut moves, object) = (inherited.cloned().unwrap_or_default(), tally.object);
        let names = self.plan.source.names.members.iter();
        for (&(family, from), &(_, to)) in names.zip(self.plan.target.names.members) {
            let is_renamed = (pair.from.family == family || pair.to.family == family)
                && !std::ptr::eq(pair.from, pair.to)
                && from != to
                && !to.is_empty();
            let is_open = !moves.taken.contains(&from) && !done.iter().any(|key| from == [*key]);
            if !is_renamed || !is_open {
                continue;
            }
            let target = along(pair.to, to);
            // One that is kept where it is not declared comes back from there too.
            let is_kept = target.is_some_and(|(_, member)| member.handling == Handling::Kept);
            if is_kept || along(pair.from, from).is_some() {
                let json = self.take(object, pair.from, from, target, tally, path)?;
                moves.taken.push(from);
                moves.placed.push((to, json));
            }
        }
        let mut done = done.to_vec();
        done.extend(
            moves
                .taken
                .iter()
                .filter(|keys| keys.len() == 1)
                .copied()
                .flatten(),
        );
        for (keys, json) in &moves.placed {
            let [key] = keys else { continue };
            // In the source this key means something else, so it must not pass for the member.
            if !moves.taken.contains(keys) && object.get(key).is_some() {
                self.require_checked()?;
                self.note(ChangeKind::Dropped, &Path::Name(path, key))?;
                done.push(key);
            }
            if let Some(json) = json {
                self.push_member(key, json);
                tally.written |= pair.to.bit_of(key);
            }
        }
        for key in moves.children() {
            if self.child(key, pair, &moves.within(key), tally, path)? {
                done.push(key);
            }
        }
        Ok(done)
    }

    /// Converts the member of `object` that `keys` lead to. Gives its value, if one is left.
    fn take<'j>(
        &mut self,
        object: Cursor<'j>,
        from: &Object,
        keys: Keys,
        target: Option<(&Object, &Member)>,
        tally: &mut Tally<'j>,
        path: &Path<'_>,
    ) -> Step<Option<String>> {
        let Some((name, rest)) = keys.split_first() else {
            return Ok(None);
        };
        let Some((key, mut json)) = object.members().find(|(key, _)| key.is(name)) else {
            return Ok(None);
        };
        // Only the typed reader knows whether the key comes again.
        self.require_checked()?;
        let (path, source, begin) = (&Path::Key(path, &key), from.member(name), self.out.len());
        if !rest.is_empty() {
            let child = child_of(from, name).unwrap_or(&UNDECLARED);
            return self.take(json, child, rest, target, tally, path);
        }
        self.out.push('{');
        let to = target.map_or(&UNDECLARED, |(to, _)| to);
        match (target, Pair { from, to }) {
            (Some((_, target)), pair) => {
                _ = self.declared(&mut json, source, target, pair, tally, path)?
            }
            (None, pair) => self.undeclared(&mut json, &key, source, pair, tally, path)?,
        }
        self.close('}');
        let written = self.out.split_off(begin);
        let member = Cursor::new(&written).members().next();
        Ok(member.map(|(_, value)| value.json().to_owned()))
    }

    /// Writes the child `key`, which members leave or enter. Says whether that was needed.
    fn child(
        &mut self,
        key: &'static str,
        pair: Pair<'_>,
        moves: &Moves,
        tally: &mut Tally<'_>,
        path: &Path<'_>,
    ) -> Step<bool> {
        let (object, target) = (tally.object, pair.to.member(key));
        let found = object.get(key).filter(|child| child.peek() == b'{');
        let is_required = target.is_some_and(|it| it.presence != Presence::Optional);
        let is_entered = moves.placed.iter().any(|(_, json)| json.is_some());
        let was_empty = found.is_some_and(|child| child.starts_with("{}"));
        if (found.is_none() || was_empty) && !is_required && !is_entered {
            return Ok(false);
        }
        self.require_checked()?;
        if found.is_none() {
            self.drop_if_present(object, key, path)?;
        }
        let from = child_of(pair.from, key).unwrap_or(&UNDECLARED);
        let to = child_of(pair.to, key).unwrap_or(&LACKING);
        let (mut json, begin) = (found.unwrap_or(object.over("{}")), self.out.len());
        self.push_name(key);
        let inside = self.out.len();
        self.out.push('{');
        self.members_with(
            &mut json,
            Pair { from, to },
            &[],
            Some(moves),
            &Path::Name(path, key),
        )?;
        // A child that held only what has left it was only there for that.
        let is_emptied = self.out.get(inside..) == Some("{}");
        if target.is_none() || (is_emptied && !is_required) {
            self.out.truncate(begin);
        } else {
            self.out.push(',');
            tally.written |= pair.to.bit_of(key);
        }
        Ok(true)
    }

    /// What the target writes for the source's constant or method `json`, if `to` takes that.
    #[cold]
    pub(super) fn renamed_constant(&self, json: &str, from: &Shape, to: &Shape) -> Option<String> {
        let (Shape::Text(_) | Shape::Listed(_)) = from else {
            return None;
        };
        let (source, target) = (self.plan.source.names, self.plan.target.names);
        let names = source.constants.iter().zip(target.constants);
        let names = names.chain(source.methods.iter().zip(target.methods));
        let renamed = names.filter(|(old, _)| is_text(json, old));
        let mut written = renamed.filter_map(|(_, new)| to_json(new).ok());
        written.find(|new| to.flaw(new).is_none())
    }
}
