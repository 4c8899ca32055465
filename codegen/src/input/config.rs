//! The TOML tables under `schema/`. Each file explains its own entries.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::conversions::Conversions;
use super::errata::{Errata, Erratum};
use super::files::{
    CONVERSIONS, ERRATA, HELPERS, LINTS, METHODS, NAMING, READING, REVISIONS, optional_table, table,
};
use super::helpers::HelperEntry;
use super::methods::MethodEntry;
use super::renames::{NewName, Renames};
use super::table::{List, Table};
use crate::error::Place;
use crate::{Error, Files};

pub struct Config {
    pub revisions: Vec<RevisionEntry>,
    pub errata: Vec<Erratum>,
    pub lints: BTreeMap<String, Lint>,
    pub methods: BTreeMap<String, MethodEntry>,
    pub naming: Naming,
    pub reading: Reading,
    pub conversions: Conversions,
    pub helpers: Table<HelperEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Revisions {
    revision: Vec<RevisionEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RevisionEntry {
    pub name: String,
    pub schema: String,
    /// A revision whose errata this one takes, as far as they still fit.
    pub errata_from: Option<String>,
    #[serde(default)]
    pub default: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Naming {
    pub topics: Vec<Topic>,
    pub roles: Table<String>,
    pub types: Table<String>,
    pub inline: Table<String>,
    pub members: Table<String>,
    pub variants: Table<String>,
    pub aliases: Table<String>,
    pub orders: Table<Vec<String>>,
    pub constructors: Table<Vec<String>>,
    pub shared: Table<Shared>,
    pub results: Table<String>,
    pub further_results: Table<String>,
    pub families: Table<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lint {
    Uri,
    FileUri,
    ToolName,
    UniqueNames,
    MetaKeys,
    ExtensionIds,
    ImageUri,
    InputSchema,
    Skill,
    Asks,
    None,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    pub name: String,
    pub words: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shared {
    #[serde(rename = "type")]
    pub rust_type: String,
    pub outline: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    pub versions: List,
    pub at_least_zero: List,
    pub kept: List,
    pub lenient: List,
    pub loose: List,
    pub words: List,
    pub single: List,
    pub untagged: List,
    pub switches: List,
    pub modes: List,
    pub closed: List,
    pub constants: Table<String>,
    pub implied: Table<String>,
    pub presets: Table<Value>,
    pub defaults: Table<Value>,
    pub tells: Table<Vec<String>>,
    pub untold: List,
}

impl Config {
    pub fn parse(inputs: &Files) -> Result<Self, Error> {
        let mut config = Self {
            revisions: table::<Revisions>(inputs, REVISIONS)?.revision,
            errata: table::<Errata>(inputs, ERRATA)?.erratum,
            lints: optional_table(inputs, LINTS)?,
            methods: optional_table(inputs, METHODS)?,
            naming: table(inputs, NAMING)?,
            reading: table(inputs, READING)?,
            conversions: optional_table(inputs, CONVERSIONS)?,
            helpers: table(inputs, HELPERS)?,
        };
        config.check_revision_names()?;
        config.check_rust_names()?;
        config.follow_renames();
        Ok(config)
    }

    /// Whether `revision` came after the default one, for which the tables were written.
    pub fn is_later(&self, revision: &str) -> bool {
        let mut revisions = self.revisions.iter();
        revisions.any(|entry| entry.default && *entry.name < *revision)
    }

    /// The revision `name`, the one that it takes errata from, and so on.
    pub fn lineage<'c>(&'c self, name: &str) -> Vec<&'c String> {
        let named = |name: &str| self.revisions.iter().find(|entry| entry.name == name);
        let entries =
            std::iter::successors(named(name), |entry| named(entry.errata_from.as_ref()?));
        // The limit ends a circle.
        entries
            .take(self.revisions.len())
            .map(|entry| &entry.name)
            .collect()
    }

    /// A renamed member keeps its entries.
    fn follow_renames(&mut self) {
        let (reading, conversions) = (&mut self.reading, &mut self.conversions);
        for (owner, old, new) in conversions.renamed.members() {
            let NewName::Key(new) = new else { continue };
            conversions.members.follow(owner, old, new);
            reading.presets.follow(owner, old, new);
            reading.defaults.follow(owner, old, new);
            for List(list) in [
                &mut reading.at_least_zero,
                &mut reading.loose,
                &mut reading.modes,
                &mut reading.single,
                &mut reading.versions,
                &mut reading.words,
            ] {
                list.follow(owner, old, new);
            }
        }
    }

    fn check_revision_names(&self) -> Result<(), Error> {
        let names: Vec<&String> = self.revisions.iter().map(|entry| &entry.name).collect();
        if names.is_empty() {
            return Place::root(REVISIONS)
                .join("revision")
                .fail("expected at least one revision");
        }
        for (index, name) in names.iter().enumerate() {
            let plain = name
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'z' | b'-'));
            if !plain || name.is_empty() || names[..index].contains(name) {
                let place = Place::root(REVISIONS).join("revision").join(index);
                return place.fail("a name is digits, small letters and `-`, and is listed once");
            }
        }
        for (index, entry) in self.revisions.iter().enumerate() {
            if let Some(other) = entry
                .errata_from
                .as_ref()
                .filter(|other| !names.contains(other))
            {
                let place = Place::root(REVISIONS).join("revision").join(index);
                return place
                    .join("errata_from")
                    .fail(format!("there is no revision {other}"));
            }
        }
        let mut defaults = (0..).zip(&self.revisions).filter(|(_, it)| it.default);
        if let Some((index, _)) = defaults.nth(1) {
            let place = Place::root(REVISIONS).join("revision").join(index);
            return place
                .join("default")
                .fail("only one revision is the default");
        }
        for since in self.conversions.renamed.0.keys() {
            if !names.contains(&since) || names.iter().all(|name| *name >= since) {
                let reason =
                    format!("stale entry: there is no revision {since} that follows another");
                return Renames::place_of(since).fail(reason);
            }
        }
        for (index, erratum) in self.errata.iter().enumerate() {
            let place = Place::root(ERRATA).join("erratum").join(index);
            if erratum.revisions.is_empty() {
                return place.fail("stale erratum: it lists no revision");
            }
            if let Some(name) = erratum.revisions.iter().find(|name| !names.contains(name)) {
                return place.fail(format!("stale erratum: there is no revision {name}"));
            }
        }
        Ok(())
    }

    /// The emitters take these names as they are.
    fn check_rust_names(&self) -> Result<(), Error> {
        let (naming, root) = (&self.naming, Place::root(NAMING));
        let tables = [
            ("types", &naming.types),
            ("inline", &naming.inline),
            ("variants", &naming.variants),
            ("families", &naming.families),
        ];
        for (table, entries) in tables {
            for (key, name) in entries.iter() {
                // Only these tables replace a `*`, and it stands for part of a name.
                let is_pattern = key.starts_with('*') && ["inline", "families"].contains(&table);
                let name = name.replace('*', if is_pattern { "X" } else { "*" });
                check_type_name(&name, &root.join(table).join(key))?;
            }
        }
        for alias in naming.aliases.keys() {
            check_type_name(alias, &root.join("aliases").join(alias))?;
        }
        for (key, shared) in naming.shared.iter() {
            check_type_name(&shared.rust_type, &root.join("shared").join(key))?;
        }
        for (index, topic) in naming.topics.iter().enumerate() {
            check_file_name(&topic.name, &root.join("topics").join(index))?;
        }
        for file in self.helpers.keys() {
            let place = Place::root(HELPERS).join(file);
            (file.split('/')).try_for_each(|name| check_file_name(name, &place))?;
        }
        Ok(())
    }

    pub fn check_all_used(&self) -> Result<(), Error> {
        let Some((file, table, key)) = self.unused().next() else {
            return Ok(());
        };
        let place = Place::root(file).below(table).join(key);
        place.fail("stale entry: it applies to nothing in any revision")
    }

    /// The file, table and key of each entry that nothing has used.
    pub fn unused(&self) -> impl Iterator<Item = (&'static str, &'static str, &str)> {
        let (naming, reading) = (&self.naming, &self.reading);
        let tables = [
            (NAMING, "/roles", naming.roles.unused()),
            (NAMING, "/types", naming.types.unused()),
            (NAMING, "/inline", naming.inline.unused()),
            (NAMING, "/members", naming.members.unused()),
            (NAMING, "/variants", naming.variants.unused()),
            (NAMING, "/aliases", naming.aliases.unused()),
            (NAMING, "/orders", naming.orders.unused()),
            (NAMING, "/constructors", naming.constructors.unused()),
            (NAMING, "/shared", naming.shared.unused()),
            (NAMING, "/results", naming.results.unused()),
            (NAMING, "/further_results", naming.further_results.unused()),
            (NAMING, "/families", naming.families.unused()),
            (READING, "/versions", reading.versions.0.unused()),
            (READING, "/at_least_zero", reading.at_least_zero.0.unused()),
            (READING, "/kept", reading.kept.0.unused()),
            (READING, "/lenient", reading.lenient.0.unused()),
            (READING, "/loose", reading.loose.0.unused()),
            (READING, "/words", reading.words.0.unused()),
            (READING, "/single", reading.single.0.unused()),
            (READING, "/untagged", reading.untagged.0.unused()),
            (READING, "/switches", reading.switches.0.unused()),
            (READING, "/modes", reading.modes.0.unused()),
            (READING, "/closed", reading.closed.0.unused()),
            (READING, "/constants", reading.constants.unused()),
            (READING, "/implied", reading.implied.unused()),
            (READING, "/presets", reading.presets.unused()),
            (READING, "/defaults", reading.defaults.unused()),
            (READING, "/tells", reading.tells.unused()),
            (READING, "/untold", reading.untold.0.unused()),
            (CONVERSIONS, "/members", self.conversions.members.unused()),
            (CONVERSIONS, "/objects", self.conversions.objects.unused()),
            (HELPERS, "", self.helpers.unused()),
        ];
        let tables = tables.into_iter();
        tables.flat_map(|(file, table, keys)| keys.into_iter().map(move |key| (file, table, key)))
    }
}

fn is_identifier(name: &str, allowed: fn(u8) -> bool) -> bool {
    name.bytes().all(allowed) && syn::parse_str::<syn::Ident>(name).is_ok()
}

pub fn check_type_name(name: &str, place: &Place) -> Result<(), Error> {
    let is_capital = name.starts_with(|first: char| first.is_ascii_uppercase());
    match is_capital && is_identifier(name, |byte| byte.is_ascii_alphanumeric()) {
        true => Ok(()),
        false => place.fail("expected a Rust name in UpperCamelCase"),
    }
}

pub fn check_file_name(name: &str, place: &Place) -> Result<(), Error> {
    match is_identifier(
        name,
        |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'),
    ) {
        true => Ok(()),
        false => place.fail("expected a Rust module's name in snake_case"),
    }
}
