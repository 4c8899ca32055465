//! What a [`Converter`](super::Converter) gives.

use std::fmt;

use super::Converted;
use crate::syntax::read::located;

/// A converted value, and all that did not arrive as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conversion<T> {
    /// The value in the target's revision.
    pub value: T,
    /// What was dropped or replaced, routine or not.
    pub changes: Vec<Change>,
}

impl<T> Conversion<T> {
    /// The changes that cost the receiver something: those worth a line in a log.
    pub fn losses(&self) -> impl Iterator<Item = &Change> {
        let changes = self.changes.iter();
        changes.filter(|change| change.kind != ChangeKind::Routine)
    }

    pub(crate) fn unchanged(value: T) -> Self {
        let changes = Vec::new();
        Self { value, changes }
    }

    pub(crate) fn try_map<U, E>(
        self,
        map: impl FnOnce(T) -> Result<U, E>,
    ) -> Result<Conversion<U>, E> {
        let (value, changes) = (map(self.value)?, self.changes);
        Ok(Conversion { value, changes })
    }

    pub(crate) fn into_converted(self) -> Converted<T> {
        let Self { value, changes } = self;
        let dropped = changes.into_iter().map(|change| change.path).collect();
        Converted { value, dropped }
    }
}

/// One member or list item that did not arrive as it was. `Display` gives a line for a log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// A JSON Pointer into the source.
    pub path: String,
    /// What became of it.
    pub kind: ChangeKind,
}

/// What became of a member or a list item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Dropped, as on every such message, because the target has no use for it: `resultType`, a
    /// cache hint, the protocol's own keys in `_meta`.
    Routine,
    /// Dropped, because the target has no place for it.
    Dropped,
    /// Something that the target can hold stands in for it.
    Replaced,
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.kind {
            ChangeKind::Routine => "not needed",
            ChangeKind::Dropped => "dropped",
            ChangeKind::Replaced => "replaced by a stand-in",
        };
        formatter.write_str(&located(&self.path, outcome))
    }
}
