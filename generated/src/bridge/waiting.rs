use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Things that all wait equally long, under keys that grow. So the first is the next to expire,
/// and no timer needs a place of its own.
#[derive(Debug)]
pub(super) struct Waiting<T>(BTreeMap<u64, (Instant, T)>);

impl<T> Waiting<T> {
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, key: u64, since: Instant, value: T) {
        self.0.insert(key, (since, value));
    }

    pub fn get(&self, key: u64) -> Option<&T> {
        self.0.get(&key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        self.0.get_mut(&key).map(|(_, value)| value)
    }

    pub fn remove(&mut self, key: u64) -> Option<T> {
        self.0.remove(&key).map(|(_, value)| value)
    }

    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.0.keys().copied()
    }

    pub fn deadline(&self, timeout: Duration) -> Option<Instant> {
        let (_, (since, _)) = self.0.first_key_value()?;
        since.checked_add(timeout)
    }

    /// The key of the first, if its time is up.
    pub fn expired(&self, timeout: Duration, now: Instant) -> Option<u64> {
        let is_due = self.deadline(timeout)? <= now;
        self.keys().next().filter(|_| is_due)
    }
}
