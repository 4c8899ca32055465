//! What lets a table find its entries without a walk over all of them.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use super::Instant;

/// An emptied map keeps its first node, which adds up over thousands of idle sessions.
pub(crate) fn free_if_empty<K, V>(map: &mut BTreeMap<K, V>) {
    if map.is_empty() {
        *map = BTreeMap::new();
    }
}

/// Deadlines in order. An entry without one waits for ever.
#[derive(Debug, PartialEq)]
pub(crate) struct Timers<Id>(BTreeSet<(Instant, Id)>);

impl<Id> Default for Timers<Id> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<Id: Copy + Ord> Timers<Id> {
    #[inline]
    pub fn insert(&mut self, deadline: Option<Instant>, id: Id) {
        if let Some(deadline) = deadline {
            self.0.insert((deadline, id));
        }
    }

    #[inline]
    pub fn remove(&mut self, deadline: Option<Instant>, id: Id) {
        if let Some(deadline) = deadline {
            self.0.remove(&(deadline, id));
        }
    }

    /// Moves the timer whose deadline is kept in `place`.
    #[inline]
    pub fn reset(&mut self, place: &mut Option<Instant>, deadline: Option<Instant>, id: Id) {
        if *place != deadline {
            self.remove(std::mem::replace(place, deadline), id);
            self.insert(deadline, id);
        }
    }

    /// See [`free_if_empty`].
    pub fn shrink(&mut self) {
        if self.0.is_empty() {
            self.0 = BTreeSet::new();
        }
    }

    pub fn next(&self) -> Option<Instant> {
        self.0.first().map(|&(deadline, _)| deadline)
    }

    pub fn expired(&self, now: Instant) -> Option<Id> {
        let &(deadline, id) = self.0.first()?;
        (deadline <= now).then_some(id)
    }
}

/// The ids that share each key. No group is empty.
#[derive(Debug, PartialEq)]
pub(crate) struct Groups<K, Id>(BTreeMap<K, BTreeSet<Id>>);

impl<K, Id> Default for Groups<K, Id> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord, Id: Ord> Groups<K, Id> {
    pub fn insert(&mut self, key: K, id: Id) {
        self.0.entry(key).or_default().insert(id);
    }

    /// Says whether that was the last of its group.
    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q, id: &Id) -> bool
    where
        K: Borrow<Q>,
    {
        let group = self.0.get_mut(key);
        let was_last = group.is_some_and(|group| group.remove(id) && group.is_empty());
        if was_last {
            self.0.remove(key);
        }
        was_last
    }

    pub fn remove_group<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<BTreeSet<Id>>
    where
        K: Borrow<Q>,
    {
        self.0.remove(key)
    }
}

impl<K, Id> Deref for Groups<K, Id> {
    type Target = BTreeMap<K, BTreeSet<Id>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
