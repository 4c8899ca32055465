use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::iter::once_with;

use serde::{Serialize, Serializer};

use crate::syntax::read::{Problem, Read, Reader, Step};
use crate::syntax::write::{Map, View, Write};

/// Up to this many members, a search beats hashing.
const SEARCHED: usize = 16;

/// The most that one entry of [`Positions`] takes beside its key, which is while the table grows.
const POSITION_HEAP: usize = 4 * size_of::<(String, usize)>();

/// A JSON object whose members all have the type `V`, in the order they came.
///
/// The order matters to people, as with the fields of a form, but not to equality.
#[derive(Clone)]
pub struct JsonMap<V> {
    members: Vec<(String, V)>,
    positions: Positions,
}

/// Where each key stands, once there are many. Boxed, as most maps never need it.
#[derive(Clone)]
#[expect(clippy::box_collection)]
struct Positions(Option<Box<HashMap<String, usize>>>);

impl Positions {
    fn rebuild(&mut self, keys: &mut dyn ExactSizeIterator<Item = &str>) {
        let many = keys.len() > SEARCHED;
        self.0 = many.then(|| Box::new(keys.map(str::to_owned).zip(0..).collect()));
    }

    fn remove(&mut self, key: &str, position: usize) {
        if let Some(positions) = &mut self.0 {
            positions.remove(key);
            let later = positions.values_mut().filter(|other| **other > position);
            later.for_each(|other| *other -= 1);
        }
    }
}

impl<V> JsonMap<V> {
    /// An empty map.
    pub const fn new() -> Self {
        Self {
            members: Vec::new(),
            positions: Positions(None),
        }
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether there are no members.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    fn position(&self, key: &str) -> Option<usize> {
        match &self.positions.0 {
            Some(positions) => positions.get(key).copied(),
            None => self.members.iter().position(|(found, _)| found == key),
        }
    }

    fn reindex(&mut self) {
        let mut keys = self.members.iter().map(|(key, _)| key.as_str());
        self.positions.rebuild(&mut keys);
    }

    fn push(&mut self, key: String, value: impl FnOnce() -> V) {
        if let Some(positions) = &mut self.positions.0 {
            positions.insert(key.clone(), self.members.len());
        }
        self.members.extend(once_with(|| (key, value())));
        if self.members.len() == SEARCHED + 1 {
            self.reindex();
        }
    }

    /// Whether there is a member `key`.
    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// The member `key`.
    pub fn get(&self, key: &str) -> Option<&V> {
        let (_, value) = self.members.get(self.position(key)?)?;
        Some(value)
    }

    /// The member `key`, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        let position = self.position(key)?;
        self.members.get_mut(position).map(|(_, value)| value)
    }

    /// Sets a member and gives its old value. A new key goes last; a known one keeps its place.
    pub fn insert(&mut self, key: impl Into<String>, value: impl Into<V>) -> Option<V> {
        let key = key.into();
        if let Some(old) = self.get_mut(&key) {
            return Some(std::mem::replace(old, value.into()));
        }
        self.push(key, || value.into());
        None
    }

    /// The map with this member set.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<V>) -> Self {
        self.insert(key, value);
        self
    }

    /// Takes a member out. The others keep their order, so this takes linear time.
    pub fn remove(&mut self, key: &str) -> Option<V> {
        let position = self.position(key)?;
        let (_, value) = self.members.remove(position);
        self.positions.remove(key, position);
        Some(value)
    }

    /// Keeps only the members that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut V) -> bool) {
        self.members.retain_mut(|(key, value)| keep(key, value));
        self.reindex();
    }

    /// Removes every member.
    pub fn clear(&mut self) {
        *self = Self::new();
    }

    /// The members, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, &V)> + ExactSizeIterator {
        self.members
            .iter()
            .map(|(key, value)| (key.as_str(), value))
    }

    /// The members, in order, with values to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&str, &mut V)> {
        let members = self.members.iter_mut();
        members.map(|(key, value)| (key.as_str(), value))
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.iter().map(|(key, _)| key)
    }

    /// The values, in order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator {
        self.iter().map(|(_, value)| value)
    }

    /// The values, in order, to change.
    pub fn values_mut(&mut self) -> impl ExactSizeIterator<Item = &mut V> {
        self.iter_mut().map(|(_, value)| value)
    }
}

impl<V> Default for JsonMap<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: fmt::Debug> fmt::Debug for JsonMap<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}

impl<V: PartialEq> PartialEq for JsonMap<V> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self
                .iter()
                .all(|(key, value)| other.get(key) == Some(value))
    }
}

impl<V: Eq> Eq for JsonMap<V> {}

impl<K: Into<String>, T: Into<V>, V> Extend<(K, T)> for JsonMap<V> {
    fn extend<I: IntoIterator<Item = (K, T)>>(&mut self, members: I) {
        for (key, value) in members {
            self.insert(key, value);
        }
    }
}

impl<K: Into<String>, T: Into<V>, V> FromIterator<(K, T)> for JsonMap<V> {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(members: I) -> Self {
        let mut map = Self::new();
        map.extend(members);
        map
    }
}

impl<K: Into<String>, T: Into<V>, V, const N: usize> From<[(K, T); N]> for JsonMap<V> {
    fn from(members: [(K, T); N]) -> Self {
        members.into_iter().collect()
    }
}

impl<K: Into<String>, T: Into<V>, V> From<BTreeMap<K, T>> for JsonMap<V> {
    fn from(members: BTreeMap<K, T>) -> Self {
        members.into_iter().collect()
    }
}

impl<K: Into<String>, T: Into<V>, V, S> From<HashMap<K, T, S>> for JsonMap<V> {
    fn from(members: HashMap<K, T, S>) -> Self {
        members.into_iter().collect()
    }
}

impl<V> IntoIterator for JsonMap<V> {
    type Item = (String, V);
    type IntoIter = std::vec::IntoIter<(String, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.members.into_iter()
    }
}

impl<'a, V> IntoIterator for &'a JsonMap<V> {
    type Item = (&'a str, &'a V);
    type IntoIter =
        std::iter::Map<std::slice::Iter<'a, (String, V)>, fn(&(String, V)) -> (&str, &V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.members.iter().map(|(key, value)| (key, value))
    }
}

impl<V> JsonMap<V> {
    /// Adds the member whose key has just been read. Its value is made where it will stay.
    fn admit(
        &mut self,
        reader: &mut Reader<'_>,
        key: Cow<'_, str>,
        value: impl FnOnce() -> V,
    ) -> Step {
        if self.contains_key(&key) {
            return reader.fail(Problem::Repeated);
        }
        reader.make_room(&mut self.members)?;
        if self.len() >= SEARCHED {
            reader.take_heap(POSITION_HEAP + key.len())?;
        }
        self.push(key.into_owned(), value);
        Ok(())
    }
}

impl<V: Read> JsonMap<V> {
    #[inline]
    fn read_last(&mut self, reader: &mut Reader<'_>) -> Step {
        let last = self.members.last_mut();
        last.map_or(Ok(()), |(_, value)| value.read(reader))
    }

    /// Reads a map of objects, in which `true` means an empty one and `false` none.
    pub(crate) fn read_switches(&mut self, reader: &mut Reader<'_>) -> Step {
        let mut off = JsonMap::<()>::new();
        reader.members(|reader, key| {
            if self.contains_key(&key) || off.contains_key(&key) {
                return reader.fail(Problem::Repeated);
            }
            match reader.switch() {
                Some(false) => off.admit(reader, key, || ()),
                Some(true) => self.admit(reader, key, V::blank),
                None => (self.admit(reader, key, V::blank)).and_then(|()| self.read_last(reader)),
            }
        })
    }
}

impl<V: Read> Read for JsonMap<V> {
    fn blank() -> Self {
        Self::new()
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        reader.members(|reader, key| {
            self.admit(reader, key, V::blank)?;
            self.read_last(reader)
        })
    }
}

impl<V: Serialize> Serialize for JsonMap<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<V: Write> Write for JsonMap<V> {
    #[inline]
    fn json_view(&self) -> View<'_> {
        View::Map(self)
    }
}

impl<V: Write> Map for JsonMap<V> {
    fn count(&self) -> usize {
        self.len()
    }

    fn member(&self, index: usize) -> (&str, View<'_>) {
        let member = self.members.get(index);
        member.map_or(("", View::Null), |(key, value)| (key, value.json_view()))
    }
}
