//! The entries of `extensions.toml`, which explains them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::Place;
use crate::input::config::Lint;
use crate::input::config::{Config, RevisionEntry, check_file_name, check_type_name};
use crate::input::files::{EXTENSIONS, table};
use crate::{Error, Files};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Extensions {
    extension: Vec<ExtensionEntry>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExtensionEntry {
    pub name: String,
    pub id: String,
    pub base: String,
    pub capability: Option<String>,
    pub peers: Option<Peers>,
    #[serde(default)]
    pub from_client: Vec<String>,
    #[serde(default)]
    pub from_server: Vec<String>,
    #[serde(default)]
    pub helpers: bool,
    #[serde(default)]
    pub dependencies: Vec<String>,
    #[serde(default)]
    pub modern_only: bool,
    #[serde(default)]
    pub needs_meta: bool,
    #[serde(default)]
    pub answers_at_once: bool,
    #[serde(default)]
    pub lints: BTreeMap<String, Lint>,
    #[serde(default)]
    pub inlined: BTreeMap<String, String>,
    #[serde(default)]
    pub result: Vec<AddedResult>,
    #[serde(default)]
    pub member: Vec<AddedMember>,
    #[serde(skip)]
    index: usize,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Peers {
    pub client: String,
    pub server: String,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddedResult {
    pub method: String,
    pub also: String,
    pub name: String,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddedMember {
    pub key: String,
    /// A definition, or `Definition.member`.
    #[serde(rename = "type")]
    pub ty: String,
    pub to: Vec<String>,
}

/// None, if there is no such file.
pub fn entries(inputs: &Files) -> Result<Vec<ExtensionEntry>, Error> {
    if !inputs.contains_key(EXTENSIONS) {
        return Ok(Vec::new());
    }
    let mut entries = table::<Extensions>(inputs, EXTENSIONS)?.extension;
    for (index, entry) in entries.iter_mut().enumerate() {
        entry.index = index;
    }
    for entry in &entries {
        check_file_name(&entry.name, &entry.place().join("name"))?;
        let earlier = &entries[..entry.index];
        if (earlier.iter()).any(|other| other.name == entry.name || other.id == entry.id) {
            return entry.place().fail("a name and an id are listed once");
        }
        for (index, name) in entry.dependencies.iter().enumerate() {
            let place = entry.place().join("dependencies").join(index);
            check_file_name(&name.replace('-', "_"), &place)?;
        }
        for (index, result) in entry.result.iter().enumerate() {
            let place = entry.place().join("result").join(index);
            check_type_name(&result.name, &place.join("name"))?;
        }
    }
    Ok(entries)
}

impl ExtensionEntry {
    pub fn place(&self) -> Place {
        Place::root(EXTENSIONS).join("extension").join(self.index)
    }

    /// The path of a file in the extension's folder.
    pub fn file(&self, name: &str) -> String {
        format!("ext/{}/{name}", self.name)
    }

    pub fn base_in<'c>(&self, config: &'c Config) -> Result<&'c RevisionEntry, Error> {
        let mut revisions = config.revisions.iter();
        let base = revisions.find(|revision| revision.name == self.base);
        let reason = || format!("there is no revision {}", self.base);
        base.ok_or_else(|| self.place().join("base").error(reason()))
    }
}

impl AddedResult {
    pub fn request(&self) -> String {
        format!("{}Request", self.name)
    }

    pub fn outcome(&self) -> String {
        format!("{}Outcome", self.name)
    }
}
