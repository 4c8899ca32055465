//! The official extensions, and a user's own.

mod own;
