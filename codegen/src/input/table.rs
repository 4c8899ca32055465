//! A look-up table from a TOML file that knows which of its entries were never used.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::renames::is_owner;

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

impl<T: Clone> Table<T> {
    /// Gives the member `new` of `owner` what the table says of its member `old`.
    pub fn follow(&mut self, owner: &str, old: &str, new: &str) {
        let followed = self.entries.iter().filter_map(|(key, value)| {
            let (listed, _) = key.split_once('.').filter(|(_, key)| *key == old)?;
            let both = [(listed, owner), (owner, listed)].into_iter();
            let mut narrower = both.filter(|(wide, narrow)| is_owner(wide, narrow));
            Some((format!("{}.{new}", narrower.next()?.1), value.clone()))
        });
        for (key, value) in Vec::from_iter(followed) {
            if !self.entries.contains_key(&key) {
                // Nobody wrote it, so it cannot be stale.
                self.used.get_mut().insert(key.clone());
                self.entries.insert(key, value);
            }
        }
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
