//! Finds the hand-written files that fit a revision.

use std::collections::BTreeSet;

use super::{Kind, Revision, Struct, Type};
use crate::input::config::Config;
use crate::input::helpers::{HelperEntry, Need, Part};

pub struct Helper {
    /// Its path below `helpers`, without the ending.
    pub file: String,
    pub entry: HelperEntry,
}

impl Helper {
    pub fn module(&self) -> String {
        format!("{}_helpers", self.file.replace('/', "_"))
    }

    /// The first thing that it needs or uses, and that `revision` lacks.
    pub fn unmet_in(&self, revision: &Revision) -> Option<String> {
        let is_there = |used: &&String| revision.helpers.iter().any(|it| it.file == **used);
        let need = self.entry.needs.iter().find(|need| !is_met(revision, need));
        need.map(Need::to_string)
            .or_else(|| self.entry.uses.iter().find(|used| !is_there(used)).cloned())
    }

    /// Whether its macro is applied to this struct for its members.
    pub fn is_for(&self, body: &Struct) -> bool {
        let each = &self.entry.each;
        !each.is_empty() && each.iter().all(|part| has_member(body, part))
    }
}

fn has_member(body: &Struct, part: &Part) -> bool {
    let field = body.field(&part.name);
    field.is_some_and(|field| field.is_option() == part.is_optional)
}

fn is_met(revision: &Revision, need: &Need) -> bool {
    let (Need::Type(name) | Need::Part(name, _) | Need::Outline(name, _)) = need;
    let is_outline = |parts: &[String], found: BTreeSet<&String>| found == parts.iter().collect();
    match (need, revision.kind(&Type::Named(name.clone()))) {
        (Need::Type(_), _) => revision.definitions.contains_key(name),
        (Need::Part(_, part), Some(Kind::Struct(body))) => has_member(body, part),
        (Need::Part(_, part), Some(Kind::Union(union))) => {
            union.variants.iter().any(|it| it.name == part.name)
        }
        (Need::Part(_, part), Some(Kind::Enum(listed))) => {
            listed.values.iter().any(|(_, text)| *text == part.name)
        }
        (Need::Outline(_, parts), Some(Kind::Struct(body))) => {
            let arguments = body.fields.iter().filter(|field| field.is_argument());
            is_outline(parts, arguments.map(|field| &field.key).collect())
        }
        (Need::Outline(_, parts), Some(Kind::Union(union))) => {
            is_outline(parts, union.variants.iter().map(|it| &it.name).collect())
        }
        _ => false,
    }
}

pub fn fitting(revision: &Revision, config: &Config) -> Vec<Helper> {
    let mut fitting = Vec::from_iter(config.helpers.iter().filter(|(_, entry)| {
        entry
            .only
            .as_ref()
            .is_none_or(|only| *only == revision.name)
            && entry.needs.iter().all(|need| is_met(revision, need))
    }));
    // Each round leaves out those that use one which the last left out.
    for _ in 0..fitting.len() {
        let files: BTreeSet<_> = fitting.iter().map(|(file, _)| *file).collect();
        fitting.retain(|(_, entry)| entry.uses.iter().all(|used| files.contains(used)));
    }
    let helpers = fitting.into_iter().filter_map(|(file, _)| {
        let (file, entry) = (file.clone(), config.helpers.get(file)?.clone());
        Some(Helper { file, entry })
    });
    helpers.collect()
}
