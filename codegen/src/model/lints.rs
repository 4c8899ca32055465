//! Finds the members that the entries of `lints.toml`, and an extension's `lints`, are about.

use std::collections::BTreeMap;

use super::{Kind, Revision};
use crate::Error;
use crate::error::Place;
use crate::input::config::Lint;
use crate::input::files::{EXTENSIONS, LINTS};

pub struct LintedMember {
    /// The Rust name of its struct, or `None` for any.
    pub owner: Option<String>,
    pub key: String,
    pub lint: Lint,
}

/// Those of one struct come first.
pub fn lints(
    revisions: &[Revision],
    extensions: &[Revision],
    entries: &BTreeMap<String, Lint>,
) -> Result<Vec<LintedMember>, Error> {
    let mut members = find(revisions, entries, &Place::root(LINTS))?;
    for (index, revision) in extensions.iter().enumerate() {
        let place = Place::root(EXTENSIONS)
            .join("extension")
            .join(index)
            .join("lints");
        if let Some(extension) = &revision.extension {
            members.extend(find(
                std::slice::from_ref(revision),
                &extension.entry.lints,
                &place,
            )?);
        }
    }
    members.sort_by_key(|member| member.owner.is_none());
    Ok(members)
}

fn find(
    revisions: &[Revision],
    entries: &BTreeMap<String, Lint>,
    place: &Place,
) -> Result<Vec<LintedMember>, Error> {
    let members = entries.iter().map(|(entry, &lint)| {
        let (owner, key) = entry.split_once('.').unwrap_or_default();
        let definitions = revisions.iter().flat_map(|revision| &revision.definitions);
        let found = definitions
            .filter(|(name, _)| owner == "*" || *name == owner)
            .find(|(_, definition)| matches!(&definition.kind, Kind::Struct(body) if body.declares(key)));
        let Some((_, definition)) = found else {
            return place.join(entry).fail("stale entry: it applies to nothing in any revision");
        };
        let owner = (owner != "*").then(|| definition.rust_name.clone());
        Ok(LintedMember { owner, key: key.to_owned(), lint })
    });
    members.collect()
}
