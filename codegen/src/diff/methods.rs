//! The methods that differ.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::{Outcome, Verb};
use super::report::{Row, Section};
use super::{Diff, from_side, only_in};
use crate::emit::code;
use crate::model::{Kind, Revision, Sender, Struct, Type};

struct Call<'r> {
    senders: BTreeSet<Sender>,
    ty: &'r Type,
    body: &'r Struct,
}

fn calls(revision: &Revision) -> BTreeMap<&str, Call<'_>> {
    let mut calls = BTreeMap::new();
    for side in &revision.sides {
        let variants = [&side.requests, &side.notifications].map(|it| revision.variants(it));
        for ty in variants.into_iter().flatten().map(|variant| &variant.ty) {
            if let Some((body, method)) = revision
                .struct_of(ty)
                .and_then(|it| Some((it, it.method()?)))
            {
                let senders = BTreeSet::new();
                let call = calls.entry(method).or_insert(Call { senders, ty, body });
                call.senders.insert(side.sender);
            }
        }
    }
    calls
}

impl Call<'_> {
    fn describe(&self, revision: &Revision) -> String {
        let senders = self.senders.iter().map(|it| it.to_string().to_lowercase());
        let senders = Vec::from_iter(senders).join(" or ");
        match &self.body.result {
            None => format!("a {senders}'s notification"),
            Some(_) if self.senders.contains(&Sender::Server) && !revision.is_legacy() => {
                "a server's request inside a result".to_owned()
            }
            Some(_) => format!("a {senders}'s request"),
        }
    }

    /// Its variants, or else itself.
    fn results(&self, revision: &Revision) -> String {
        let result = self
            .body
            .result
            .iter()
            .map(|name| Type::Named(name.clone()));
        let types = result.flat_map(|ty| match revision.kind(&ty) {
            Some(Kind::Union(union)) => union.variants.iter().map(|it| it.ty.clone()).collect(),
            _ => vec![ty],
        });
        let names = types.map(|ty| code(&super::way::describe(revision, &ty).0));
        Vec::from_iter(BTreeSet::from_iter(names)).join(" or ")
    }
}

impl<'r> Diff<'r> {
    pub(super) fn methods(&mut self) {
        let calls = self.ways.map(|way| calls(way.from));
        for (side, way) in self.ways.into_iter().enumerate() {
            for (method, call) in &calls[side] {
                let other_name = way.from.method_in(way.to, method);
                match calls[1 - side].get(other_name) {
                    None => self.lone_method(side, method, call),
                    Some(other) if side == 0 => self.method([method, other_name], [call, other]),
                    Some(_) => {}
                }
            }
        }
    }

    fn lone_method(&mut self, side: usize, method: &str, call: &Call<'r>) {
        let revision = self.ways[side].from;
        self.note_fate(side, call.ty, Some(Verb::Refuse));
        self.note_fate_of_result(side, call, Verb::Refuse);
        let is_custom = revision.is_later && self.ways[side].to.is_default;
        let there = Verb::Refuse.with(if is_custom {
            "(the bridge passes it as a custom one)"
        } else {
            ""
        });
        let change = format!("{}: {}", only_in(side), call.describe(revision));
        let row = Row::new(code(method), change, from_side(side, there, Outcome::NONE));
        self.report.add(Section::Methods, row);
    }

    fn note_fate_of_result(&mut self, side: usize, call: &Call<'r>, verb: Verb) {
        let revision = self.ways[side].from;
        let results = revision
            .sides
            .iter()
            .flat_map(|it| revision.variants(&it.results));
        let is_it =
            |ty: &Type| matches!(ty, Type::Named(name) if call.body.result.as_ref() == Some(name));
        for variant in results.filter(|variant| is_it(&variant.ty)) {
            self.note_fate(side, &variant.ty, Some(verb));
        }
    }

    fn method(&mut self, names: [&str; 2], calls: [&Call<'r>; 2]) {
        let revisions = self.ways.map(|way| way.from);
        let kinds = [0, 1].map(|side| calls[side].describe(revisions[side]));
        let results = [0, 1].map(|side| calls[side].results(revisions[side]));
        let mut add = |change: String, outcomes| {
            self.report
                .add(Section::Methods, Row::new(code(names[0]), change, outcomes))
        };
        if names[0] != names[1] {
            add(
                format!("renamed to {}", code(names[1])),
                [Verb::Rename.into(), Verb::Rename.into()],
            );
        }
        if kinds[0] != kinds[1] {
            let outcomes = [0, 1].map(|side| {
                let (ours, theirs) = (calls[side], calls[1 - side]);
                match ours.senders.difference(&theirs.senders).next() {
                    _ if ours.body.result.is_some() != theirs.body.result.is_some() => {
                        Verb::Refuse.into()
                    }
                    Some(sender) => {
                        Verb::Refuse.with(format!("from a {}", sender.to_string().to_lowercase()))
                    }
                    None => Verb::Keep.into(),
                }
            });
            add(format!("was {}, is {}", kinds[0], kinds[1]), outcomes);
        }
        if results[0] != results[1] {
            let outcomes = [0, 1].map(|side| {
                let mut ours = results[side].split(" or ");
                match ours.all(|name| results[1 - side].contains(name)) {
                    true => Verb::Keep.into(),
                    false => Verb::Keep.with("what fits, else refuse"),
                }
            });
            add(
                format!("was answered by {}, is by {}", results[0], results[1]),
                outcomes,
            );
        }
        self.meet(calls.map(|call| call.ty));
    }
}
