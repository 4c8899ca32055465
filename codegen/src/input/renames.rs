//! The entries under `renamed` in `conversions.toml`, which explains them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::files::CONVERSIONS;
use crate::error::Place;

/// By the revision that brought the new names.
#[derive(Default, Deserialize)]
pub struct Renames(pub BTreeMap<String, Renamed>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Renamed {
    pub members: BTreeMap<String, NewName>,
    pub methods: BTreeMap<String, String>,
    pub constants: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a member's new name, or `{ into = \"child\" }` with an optional `name`"
)]
pub enum NewName {
    Key(String),
    Moved { into: String, name: Option<String> },
}

impl NewName {
    /// The keys that now lead to the member that was `key`.
    pub fn keys(&self, key: &str) -> Vec<String> {
        match self {
            Self::Key(name) => vec![name.clone()],
            Self::Moved { into, name } => {
                vec![into.clone(), name.as_deref().unwrap_or(key).to_owned()]
            }
        }
    }
}

/// Whether the type of an entry, whose leading `*` matches any start, is `name`.
pub fn is_owner(pattern: &str, name: &str) -> bool {
    let end = pattern.strip_prefix('*');
    pattern == name || end.is_some_and(|end| name.ends_with(end))
}

impl Renames {
    pub fn place_of(since: &str) -> Place {
        Place::root(CONVERSIONS).join("renamed").join(since)
    }

    /// The type, the old key and the new name of each entry, oldest first.
    pub fn members(&self) -> impl Iterator<Item = (&str, &str, &NewName)> {
        let entries = self.0.values().flat_map(|renamed| &renamed.members);
        entries
            .filter_map(|(entry, new)| entry.split_once('.').map(|(owner, key)| (owner, key, new)))
    }

    /// What the member `key` of the type `owner` has been called, from `key` on.
    pub fn spellings(&self, owner: &str, key: &str) -> Vec<Vec<String>> {
        let mut spellings = vec![vec![key.to_owned()]];
        for (pattern, old, new) in self.members() {
            if is_owner(pattern, owner) && spellings.iter().any(|keys| *keys == [old]) {
                spellings.push(new.keys(old));
            }
        }
        spellings
    }

    /// The first name of that member that `is_declared`, or else `key`.
    pub fn key_in(&self, owner: &str, key: &str, is_declared: impl Fn(&str) -> bool) -> String {
        let mut spellings = self.spellings(owner, key).into_iter();
        let found = spellings.find(|keys| matches!(&keys[..], [key] if is_declared(key)));
        found.map_or_else(|| key.to_owned(), |keys| keys.concat())
    }

    /// What the member `key` of the type `owner` in `revision` was called at first, short of a move.
    pub fn first_key<'a>(&'a self, revision: &str, owner: &str, key: &'a str) -> &'a str {
        let steps = self
            .0
            .iter()
            .rev()
            .filter(|(since, _)| ***since <= *revision);
        let entries = steps.flat_map(|(_, renamed)| &renamed.members);
        entries.fold(key, |key, (entry, new)| {
            match (entry.split_once('.'), new) {
                (Some((pattern, old)), NewName::Key(new))
                    if new == key && is_owner(pattern, owner) =>
                {
                    old
                }
                _ => key,
            }
        })
    }

    /// What `method` was called at first.
    pub fn first_method<'a>(&'a self, method: &'a str) -> &'a str {
        let entries = self.0.values().rev().flat_map(|renamed| &renamed.methods);
        entries.fold(
            method,
            |name, (old, new)| if new == name { old } else { name },
        )
    }
}
