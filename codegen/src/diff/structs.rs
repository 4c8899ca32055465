//! The members that differ between two structs.

use std::collections::BTreeSet;

use super::member::{Member, along, body, member};
use super::outcome::Verb;
use super::report::{Row, Section};
use super::{Diff, from_side, only_in, owner};
use crate::emit::code;
use crate::model::{Definition, Kind, Meaning};

impl<'r> Diff<'r> {
    pub(super) fn members(&mut self, pair: [&'r Definition; 2]) {
        let [Some(old), Some(new)] = pair.map(body) else {
            return;
        };
        let renamed = self.renamed_members(pair);
        let keys = [old, new].into_iter().flat_map(|body| {
            let constants = body.constants.iter().map(|it| &it.key);
            // The method has its own row.
            let constants = constants.filter(|_| body.method().is_none());
            constants.chain(body.fields.iter().map(|it| &it.key))
        });
        for key in BTreeSet::from_iter(keys) {
            let is_left = |side: usize| {
                !renamed[side].contains(&key) && !self.has_moved_into(side, pair[side], key)
            };
            match [0, 1].map(|side| member([old, new][side], key).filter(|_| is_left(side))) {
                [Some(old), Some(new)] => {
                    self.member(pair, [key, key], [(pair[0], old), (pair[1], new)])
                }
                [Some(old), None] => self.lone_member(0, pair, key, old),
                [None, Some(new)] => self.lone_member(1, pair, key, new),
                [None, None] => {}
            }
        }
    }

    /// The keys that lead from `owner` to each member that the two revisions call differently.
    fn spellings(&self, owner: &Definition) -> Vec<[&'r Vec<String>; 2]> {
        let [old, new] = self.ways.map(|way| &way.from.names.members);
        let own = old
            .iter()
            .zip(new)
            .filter(|(old, new)| old.family == owner.family && old != new);
        own.map(|(old, new)| [&old.keys, &new.keys]).collect()
    }

    /// Adds their rows, and gives their keys in each of `pair`.
    fn renamed_members(&mut self, pair: [&'r Definition; 2]) -> [Vec<&'r String>; 2] {
        let mut renamed = [Vec::new(), Vec::new()];
        for keys in self.spellings(pair[0]) {
            let found = [0, 1].map(|side| along(self.ways[side].from, pair[side], keys[side]));
            if let [Some(old), Some(new)] = found {
                self.member(pair, [&keys[0].join("/"), &keys[1].join("/")], [old, new]);
                for side in [0, 1] {
                    renamed[side].extend(keys[side].first().filter(|_| keys[side].len() == 1));
                }
            }
        }
        renamed
    }

    /// Whether the member `key` of `child` stands for one of a parent in the other revision.
    fn has_moved_into(&self, side: usize, child: &Definition, key: &str) -> bool {
        let revision = self.ways[side].from;
        revision.definitions.values().any(|parent| {
            let spellings = self.spellings(parent).into_iter().map(|keys| keys[side]);
            let mut moved =
                spellings.filter(|keys| keys.len() > 1 && keys.last().is_some_and(|it| it == key));
            moved.any(|keys| {
                along(revision, parent, keys).is_some_and(|it| std::ptr::eq(it.0, child))
            })
        })
    }

    fn add_member(&mut self, pair: [&Definition; 2], row: Row, is_in_api: bool) {
        // A type that is kept as any JSON has no fields.
        let is_typed = pair.iter().any(|it| matches!(it.kind, Kind::Struct(_)));
        self.report.add_to(
            Section::Members,
            owner(pair),
            row.breaking(is_in_api && is_typed),
        );
    }

    fn lone_member(
        &mut self,
        side: usize,
        pair: [&'r Definition; 2],
        key: &str,
        member: Member<'r>,
    ) {
        let (way, spellings) = (self.ways[side], self.spellings(pair[0]));
        let is_child = spellings
            .iter()
            .any(|it| matches!(&it[side][..], [child, _, ..] if child == key));
        let meaning = way.from.meanings.objects.get(&pair[side].rust_name);
        let is_handshake = matches!(meaning, Some(Meaning::Initialize | Meaning::Discover));
        let (there, back) = match member {
            _ if is_handshake
                && meaning.is_some_and(|it| it.needs().contains(&key))
                && pair[0].rust_name != pair[1].rust_name =>
            {
                (Verb::Rename.into(), Verb::Rename.into())
            }
            _ if is_child => (
                Verb::Drop.with("what has not moved"),
                Verb::Fill.with("with what has moved"),
            ),
            _ => (
                way.undeclared([pair[side], pair[1 - side]], key, member),
                self.ways[1 - side].lacking(pair[side], member),
            ),
        };
        if let Member::Field(field) = member {
            self.note_fate(
                side,
                &field.ty,
                if is_child {
                    Some(Verb::Rename)
                } else {
                    there.verb
                },
            );
        }
        let (text, api) = member.describe(way.from);
        let row = Row::new(
            code(key),
            format!("{}: {text}", only_in(side)),
            from_side(side, there, back),
        );
        self.add_member(pair, row, !api.is_empty());
    }

    fn member(
        &mut self,
        pair: [&'r Definition; 2],
        keys: [&str; 2],
        found: [(&'r Definition, Member<'r>); 2],
    ) {
        let members = found.map(|(_, member)| member);
        let values = match members {
            [Member::Field(old), Member::Field(new)] => self.meet([&old.ty, &new.ty]).map(Some),
            _ => [None, None],
        };
        let [old, new] = [0, 1].map(|side| members[side].describe(self.ways[side].from));
        let mut changes = Vec::new();
        if keys[0] != keys[1] {
            let has_moved =
                !std::ptr::eq(found[0].0, pair[0]) || !std::ptr::eq(found[1].0, pair[1]);
            let verb = if has_moved { "moved" } else { "renamed" };
            changes.push(format!("{verb} to {}", code(keys[1])));
        }
        changes.extend((old.0 != new.0).then(|| format!("was {}, is {}", old.0, new.0)));
        changes.extend(
            (changes.is_empty() && old.1 != new.1).then(|| "has another name in Rust".to_owned()),
        );
        let outcomes = [0, 1].map(|side| {
            let (target, ordered) = (found[1 - side].0, [members[side], members[1 - side]]);
            let outcome = self.ways[side].declared(
                target,
                members[1 - side].key(),
                ordered,
                values[side].clone(),
            );
            match keys[0] != keys[1] && outcome == Verb::Keep.into() {
                true => Verb::Rename.into(),
                false => outcome,
            }
        });
        if !changes.is_empty() {
            let row = Row::new(code(keys[0]), changes.join("; "), outcomes);
            self.add_member(pair, row, old.1 != new.1 || keys[0] != keys[1]);
        }
    }
}
