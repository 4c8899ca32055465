//! What keeps the methods of the sealed traits out of the public API.

/// A bound lets users call the methods of its sealed supertrait, but they cannot make this argument.
pub struct Private(pub(super) ());
