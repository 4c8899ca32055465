//! An extension's own `naming.toml` and `reading.toml`, laid over the project's.

use toml::{Table, Value};

use super::ExtensionEntry;
use crate::error::Place;
use crate::input::config::{Config, Naming, Reading};
use crate::input::files::{NAMING, READING, table};
use crate::{Error, Files};

pub struct Tables {
    pub config: Config,
    /// The extension's own tables, by the name of the project's.
    own: Vec<(&'static str, Table)>,
}

impl Tables {
    /// `is_own` tells the extension's definitions. Another revision may have the same names for
    /// other things, so the project's entries for those names are left out.
    pub fn of(
        inputs: &Files,
        entry: &ExtensionEntry,
        is_own: &dyn Fn(&str) -> bool,
    ) -> Result<Self, Error> {
        let (mut layered, mut own) = (inputs.clone(), Vec::new());
        for file in [NAMING, READING] {
            let mut all: Table = table(inputs, file)?;
            for (_, entries) in all.iter_mut() {
                let is_kept = |key: &str| !is_own(key.split('.').next().unwrap_or(key));
                match entries {
                    Value::Table(entries) => entries.retain(|key, _| is_kept(key)),
                    Value::Array(keys) => keys.retain(|key| key.as_str().is_none_or(is_kept)),
                    _ => {}
                }
            }
            let added = own_table(inputs, file, &entry.file(file))?;
            lay_over(&mut all, added.clone());
            layered.insert(file.to_owned(), all.to_string());
            own.push((file, added));
        }
        let config = Config::parse(&layered)?;
        Ok(Self { config, own })
    }

    pub fn check_all_used(&self) -> Result<(), Error> {
        for (file, name, key) in self.config.unused() {
            let tables = self.own.iter().filter(|(own, _)| *own == file);
            let mut entries = tables.filter_map(|(_, own)| own.get(name.trim_start_matches('/')));
            if entries.any(|entries| has(entries, key)) {
                let place = Place::root(file).below(name).join(key);
                return place.fail("stale entry: it applies to nothing in the extension");
            }
        }
        Ok(())
    }
}

fn own_table(inputs: &Files, kind: &str, file: &str) -> Result<Table, Error> {
    if !inputs.contains_key(file) {
        return Ok(Table::new());
    }
    // Read as its kind first, so that a fault is reported with its own line.
    match kind {
        NAMING => drop(table::<Naming>(inputs, file)?),
        _ => drop(table::<Reading>(inputs, file)?),
    }
    table(inputs, file)
}

fn lay_over(all: &mut Table, added: Table) {
    for (name, added) in added {
        match (all.get_mut(&name), added) {
            (Some(Value::Table(entries)), Value::Table(added)) => entries.extend(added),
            // An empty list takes the project's away.
            (Some(Value::Array(keys)), Value::Array(added)) if !added.is_empty() => {
                drop(keys.splice(..0, added))
            }
            (_, added) => drop(all.insert(name, added)),
        }
    }
}

fn has(entries: &Value, key: &str) -> bool {
    let mut keys = entries.as_array().into_iter().flatten();
    entries.get(key).is_some() || keys.any(|listed| listed.as_str() == Some(key))
}
