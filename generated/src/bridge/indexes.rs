//! What lets a table find its entries without a walk over all of them.
//!
//! Each kind of tree adds about 25 KB to a program, so one is used only for an order or a peer's key.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::marker::PhantomData;
use std::ops::Deref;

use super::Instant;
use super::ids::Numbered;

/// By an id that we gave. No peer chooses those, so the hash needs no random key.
pub(crate) type IdMap<Id, V> = HashMap<Id, V, BuildHasherDefault<DefaultHasher>>;
pub(crate) type IdSet<Id> = HashSet<Id, BuildHasherDefault<DefaultHasher>>;

/// Unlike `collect`, this brings no sort of its own.
pub(crate) fn set_of<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(items);
    set
}

/// An emptied map keeps its first node, which adds up over thousands of idle sessions.
pub(crate) fn free_if_empty<K, V>(map: &mut BTreeMap<K, V>) {
    if map.is_empty() {
        *map = BTreeMap::new();
    }
}

/// Deadlines in order. An entry without one waits for ever.
#[derive(Debug, PartialEq)]
pub(crate) struct Timers<Id>(BTreeSet<(Instant, u64)>, PhantomData<Id>);

impl<Id> Default for Timers<Id> {
    fn default() -> Self {
        Self(BTreeSet::new(), PhantomData)
    }
}

impl<Id: Numbered> Timers<Id> {
    #[inline]
    pub fn insert(&mut self, deadline: Option<Instant>, id: Id) {
        if let Some(deadline) = deadline {
            self.0.insert((deadline, id.number()));
        }
    }

    #[inline]
    pub fn remove(&mut self, deadline: Option<Instant>, id: Id) {
        if let Some(deadline) = deadline {
            self.0.remove(&(deadline, id.number()));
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
        (deadline <= now).then(|| Id::from_number(id))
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
