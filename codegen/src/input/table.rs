//! A look-up table from a TOML file that knows which of its entries were never used.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

/// A key with a leading `*` matches any start. An exact key wins over those.
#[derive(Deserialize)]
#[serde(from = "BTreeMap<String, T>")]
pub struct Table<T> {
    entries: BTreeMap<String, T>,
    used: RefCell<BTreeSet<String>>,
}

impl<T> Table<T> {
    /// The entry for `key`, and the start that its `*` matched.
    fn find<'k>(&self, key: &'k str) -> Option<(&T, &'k str)> {
        let exact = self.entries.get_key_value(key).map(|entry| (entry, ""));
        let ((pattern, value), start) = exact.or_else(|| {
            let mut entries = self.entries.iter();
            entries.find_map(|entry| Some((entry, key.strip_suffix(entry.0.strip_prefix('*')?)?)))
        })?;
        self.used.borrow_mut().insert(pattern.clone());
        Some((value, start))
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        self.find(key).map(|(value, _)| value)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &T)> {
        self.entries.iter()
    }

    /// Looks without counting the entry as used.
    pub fn peek(&self, key: &str) -> Option<&T> {
        self.entries.get(key)
    }

    pub fn unused(&self) -> Vec<&str> {
        let used = self.used.borrow();
        self.keys().filter(|key| !used.contains(*key)).collect()
    }
}

impl Table<String> {
    /// The name for `key`, with a `*` in it replaced by what the key's `*` matched.
    pub fn name(&self, key: &str) -> Option<String> {
        self.find(key).map(|(name, start)| name.replace('*', start))
    }
}

impl<T> From<BTreeMap<String, T>> for Table<T> {
    fn from(entries: BTreeMap<String, T>) -> Self {
        let used = RefCell::default();
        Self { entries, used }
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        BTreeMap::new().into()
    }
}

/// A table of keys alone.
#[derive(Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct List(pub Table<()>);

impl List {
    pub fn has(&self, key: &str) -> bool {
        self.0.get(key).is_some()
    }
}

impl From<Vec<String>> for List {
    fn from(keys: Vec<String>) -> Self {
        let entries: BTreeMap<_, _> = keys.into_iter().map(|key| (key, ())).collect();
        Self(entries.into())
    }
}
