//! The variants that differ between two unions, and the values between two enums.

use super::outcome::{Outcome, Verb};
use super::report::{Row, Section};
use super::way::{Fit, Way, describe, innermost};
use super::{Diff, from_side, only_in, owner};
use crate::emit::code;
use crate::model::{Clue, Definition, Enum, Kind, Meaning, Role, Type, Union};

impl Way<'_> {
    fn is_same_variant(self, ours: &Type, theirs: &Type) -> bool {
        let (ours, theirs) = (self.from.resolve(ours), self.to.resolve(theirs));
        let families = [innermost(self.from, ours), innermost(self.to, theirs)]
            .map(|it| it.map(|it| &it.family));
        std::mem::discriminant(ours) == std::mem::discriminant(theirs) && families[0] == families[1]
    }

    /// The source's variant `index`, which the target lacks.
    fn lone_variant(self, [ours, theirs]: [&Union; 2], index: usize) -> Outcome {
        let ty = &ours.variants[index].ty;
        let Some(definition) =
            innermost(self.from, ty).filter(|_| self.from.struct_of(ty).is_some())
        else {
            let fits = theirs.variants.iter().map(|it| self.fit(ty, &it.ty));
            return match fits.max() {
                Some(Fit::All) => Verb::Keep.into(),
                Some(Fit::Some) => Verb::Keep.with("what fits, else refuse"),
                _ => Verb::Refuse.into(),
            };
        };
        let is_kind = ours.role != Role::Plain
            && (ours.clues(index).into_iter().flatten()).any(|clue| matches!(clue, Clue::Is(..)));
        match self.from.meanings.objects.get(&definition.rust_name) {
            Some(Meaning::StandIns(_)) => Verb::Refuse.with("(it has a stand-in)"),
            Some(Meaning::TitledChoice) => Verb::Keep.with("as `enum` with `enumNames`"),
            _ if ours.role == Role::Results && ours.clues(index).is_none_or(<[_]>::is_empty) => {
                Verb::Keep.with("as a generic result")
            }
            _ if is_kind && self.from.is_later && self.to.is_default => {
                Verb::Refuse.with("(the bridge passes it as it is)")
            }
            _ => Verb::Refuse.into(),
        }
    }
}

impl<'r> Diff<'r> {
    pub(super) fn variants(&mut self, pair: [&'r Definition; 2]) {
        match pair.map(|definition| &definition.kind) {
            // The methods have their own rows.
            [Kind::Union(old), Kind::Union(new)] if old.custom().is_none() => {
                self.of_unions(pair, [old, new])
            }
            [Kind::Enum(old), Kind::Enum(new)] => self.of_enums(pair, [old, new]),
            _ => {}
        }
    }

    fn of_unions(&mut self, pair: [&Definition; 2], unions: [&'r Union; 2]) {
        for (side, way) in self.ways.into_iter().enumerate() {
            let (ours, theirs) = (unions[side], unions[1 - side]);
            for (index, variant) in ours.variants.iter().enumerate() {
                if theirs
                    .variants
                    .iter()
                    .any(|it| way.is_same_variant(&variant.ty, &it.ty))
                {
                    continue;
                }
                let there = way.lone_variant([ours, theirs], index);
                self.note_fate(side, &variant.ty, there.verb);
                let subject = code(&describe(way.from, &variant.ty).0);
                let row = Row::new(
                    subject,
                    only_in(side),
                    from_side(side, there, Outcome::NONE),
                );
                self.report.add_to(Section::Variants, owner(pair), row);
            }
        }
    }

    fn of_enums(&mut self, pair: [&Definition; 2], enums: [&Enum; 2]) {
        for (side, way) in self.ways.into_iter().enumerate() {
            let theirs = || enums[1 - side].values.iter().map(|(_, text)| text);
            for (_, text) in &enums[side].values {
                let subject = code(&format!("{text:?}"));
                let row = match theirs().find(|new| *new == text || way.renames_constant(text, new))
                {
                    None => Row::new(
                        subject,
                        only_in(side),
                        from_side(side, Verb::Refuse.into(), Outcome::NONE),
                    ),
                    Some(new) if new != text && side == 0 => {
                        let change = format!("renamed to {}", code(&format!("{new:?}")));
                        Row::new(subject, change, [Verb::Rename.into(), Verb::Rename.into()])
                    }
                    Some(_) => continue,
                };
                self.report.add_to(Section::Variants, owner(pair), row);
            }
        }
    }
}
