//! The types that only one revision has, or that are another kind of thing in each.

use super::outcome::{Outcome, Verb};
use super::report::{Row, Section};
use super::way::describe;
use super::{Diff, from_side, only_in};
use crate::emit::code;
use crate::model::{Definition, Kind, Revision, Type};

fn kind_of(revision: &Revision, definition: &Definition) -> String {
    match &definition.kind {
        _ if definition.shared.is_some() => "the same in all revisions".to_owned(),
        Kind::Struct(_) => "a struct".to_owned(),
        Kind::Kept(_) => "free-form JSON".to_owned(),
        Kind::Enum(_) => "an enum".to_owned(),
        Kind::Union(_) => "a union".to_owned(),
        Kind::Alias(ty) => format!("another name of {}", code(&describe(revision, ty).0)),
    }
}

impl Diff<'_> {
    pub(super) fn types(&mut self) {
        for (side, way) in self.ways.into_iter().enumerate() {
            for (name, ours) in &way.from.definitions {
                let (subject, kind) = (code(&ours.rust_name), kind_of(way.from, ours));
                let is_new = |it: &&Definition| {
                    way.from
                        .counterpart(it)
                        .is_some_and(|it| std::ptr::eq(it, ours))
                };
                let renamed = way.to.counterpart(ours).filter(is_new);
                let mut others = way.to.definitions.iter();
                let row = match others.find(|(_, theirs)| theirs.rust_name == ours.rust_name) {
                    None if renamed.is_some() && side == 1 => continue,
                    None if let Some(new) = renamed => {
                        let change = format!("renamed to {}", code(&new.rust_name));
                        Row::new(subject, change, [Verb::Rename.into(), Verb::Rename.into()])
                    }
                    None => {
                        let outcomes = from_side(side, self.fate(side, ours), Outcome::NONE);
                        Row::new(subject, format!("{}: {kind}", only_in(side)), outcomes)
                            .breaking(side == 0)
                    }
                    Some((other, theirs)) if side == 0 && kind != kind_of(way.to, theirs) => {
                        let types = [name, other].map(|name| Type::Named(name.clone()));
                        let outcomes = [0, 1]
                            .map(|side| self.ways[side].value(&types[side], &types[1 - side]));
                        Row::new(
                            subject,
                            format!("was {kind}, is {}", kind_of(way.to, theirs)),
                            outcomes,
                        )
                    }
                    Some(_) => continue,
                };
                self.report.add(Section::Types, row);
            }
        }
    }

    fn fate(&self, side: usize, definition: &Definition) -> Outcome {
        let verbs = self.fates[side].get(&*definition.rust_name);
        let verbs = Vec::from_iter(verbs.into_iter().flatten().map(Verb::to_string));
        let mut others = self.ways[side].to.definitions.values();
        match self.ways[side].to.counterpart(definition) {
            _ if definition.shared.is_some() || matches!(definition.kind, Kind::Alias(_)) => {
                Verb::Keep.with("as what it names")
            }
            Some(other) => Verb::Rename.with(format!("to {}", code(&other.rust_name))),
            None if others.any(|it| it.family == definition.family) => {
                Verb::Keep.with("what fits, else refuse")
            }
            None if verbs.is_empty() => Outcome::noting("not converted"),
            None => Outcome::noting(verbs.join(" or ")),
        }
    }
}
