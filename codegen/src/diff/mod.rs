//! Beside the last stage: what differs between two models, and what a conversion will do about it.
//! It uses `model`, and from `emit` how code is quoted in Markdown.

mod member;
mod methods;
mod outcome;
mod report;
mod structs;
mod types;
mod variants;
mod way;

use std::collections::{BTreeMap, BTreeSet};

use crate::emit::code;
use crate::model::{Definition, Kind, Revision, Type, error_codes};
use outcome::{Outcome, Verb};
use report::{Report, Row, Section};
use way::Way;

/// `titles` name the two. `marks_breaks` takes `b` for a new file of the released `a`.
pub fn report(a: &Revision, b: &Revision, titles: [&str; 2], marks_breaks: bool) -> String {
    let is_going_up = a.name <= b.name;
    let ways = [Way::new(a, b, is_going_up), Way::new(b, a, !is_going_up)];
    let mut diff = Diff {
        ways,
        report: Report::default(),
        pairs: Vec::new(),
        fates: Default::default(),
    };
    for old in a.definitions.values().filter(|it| it.shared.is_none()) {
        diff.pairs.extend(b.counterpart(old).map(|new| [old, new]));
    }
    diff.methods();
    let mut done = 0;
    while let Some(&pair) = diff.pairs.get(done) {
        diff.members(pair);
        diff.variants(pair);
        done += 1;
    }
    diff.types();
    diff.error_codes();
    diff.helpers();
    diff.report.markdown(titles, marks_breaks)
}

/// Whatever comes in twos is for the first revision and then the second, or the way from each.
struct Diff<'r> {
    ways: [Way<'r>; 2],
    report: Report,
    /// The definitions that a conversion takes for each other.
    pairs: Vec<[&'r Definition; 2]>,
    /// What becomes of the definitions that the other revision lacks, by their Rust names.
    fates: [BTreeMap<&'r str, BTreeSet<Verb>>; 2],
}

/// The word for what only the revision `side` has.
fn only_in(side: usize) -> &'static str {
    ["removed", "added"][side]
}

/// `there` for the way from `side`, and `back` for the other.
fn from_side(side: usize, there: Outcome, back: Outcome) -> [Outcome; 2] {
    match side {
        0 => [there, back],
        _ => [back, there],
    }
}

fn owner([old, new]: [&Definition; 2]) -> String {
    match old.rust_name == new.rust_name {
        true => code(&old.rust_name),
        false => format!("{} to {}", code(&old.rust_name), code(&new.rust_name)),
    }
}

impl<'r> Diff<'r> {
    /// Notes what becomes of a value of `ty`, and so of all in it that the other revision lacks.
    fn note_fate(&mut self, side: usize, ty: &'r Type, verb: Option<Verb>) {
        let Way { from, to, .. } = self.ways[side];
        let Some((definition, verb)) = way::innermost(from, ty).zip(verb) else {
            return;
        };
        let fates = &mut self.fates[side];
        if to.counterpart(definition).is_some()
            || !fates.entry(&definition.rust_name).or_default().insert(verb)
        {
            return;
        }
        // What is kept as another type has rows of its own for its parts.
        let parts = match &definition.kind {
            _ if self
                .pairs
                .iter()
                .any(|pair| std::ptr::eq(pair[side], definition)) =>
            {
                Vec::new()
            }
            Kind::Struct(body) | Kind::Kept(body) => body.fields.iter().map(|it| &it.ty).collect(),
            Kind::Union(union) => union.variants.iter().map(|it| &it.ty).collect(),
            _ => Vec::new(),
        };
        for part in parts {
            self.note_fate(side, part, Some(verb));
        }
    }

    /// Notes that values of these types meet, and gives what becomes of each.
    fn meet(&mut self, types: [&'r Type; 2]) -> [Outcome; 2] {
        let inner = [0, 1].map(|side| way::innermost(self.ways[side].from, types[side]));
        if let [Some(old), Some(new)] = inner {
            let is_known =
                |pair: &[&Definition; 2]| std::ptr::eq(pair[0], old) && std::ptr::eq(pair[1], new);
            if old.is_like(new) && old.shared.is_none() && !self.pairs.iter().any(is_known) {
                self.pairs.push([old, new]);
            }
        }
        [0, 1].map(|side| {
            let outcome = self.ways[side].value(types[side], types[1 - side]);
            self.note_fate(side, types[side], outcome.verb);
            outcome
        })
    }

    fn error_codes(&mut self) {
        let retired = self.ways.map(|way| &way.from.meanings.retired_codes);
        let codes = self.ways.map(|way| error_codes(way.from));
        let all = codes
            .iter()
            .flatten()
            .chain(retired.into_iter().flatten().map(|(code, _)| code));
        for number in BTreeSet::from_iter(all) {
            let entries = retired.map(|all| all.iter().find(|(old, _)| old == number));
            let is_defined = [0, 1].map(|side| codes[side].contains(number));
            let (change, outcomes) = match (entries, is_defined) {
                ([None, Some((_, now))] | [Some((_, now)), None], _) => {
                    let side = usize::from(entries[0].is_some());
                    let there = now.map_or(Verb::Refuse.into(), |now| {
                        Verb::Rename.with(format!("to {now}"))
                    });
                    (
                        ["retired", "in use"][side],
                        from_side(side, there, Outcome::NONE),
                    )
                }
                (_, [true, false]) => (
                    "no longer in the schema",
                    [Verb::Keep.into(), Verb::Keep.into()],
                ),
                (_, [false, true]) => ("new in the schema", [Verb::Keep.into(), Verb::Keep.into()]),
                _ => continue,
            };
            self.report.add(
                Section::ErrorCodes,
                Row::new(number.to_string(), change, outcomes).harmless(),
            );
        }
    }

    fn helpers(&mut self) {
        let [old, new] = self.ways.map(|way| way.from);
        let lost = old.helpers.iter().filter_map(|helper| {
            let unmet = code(&helper.unmet_in(new)?);
            Some(format!("{}, for lack of {unmet}", code(&helper.file)))
        });
        self.report.lost_helpers = lost.collect();
    }
}
