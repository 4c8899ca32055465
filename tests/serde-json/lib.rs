//! The part of `tests/src/lib.rs` that these tests use. The rest would bring tokio.

#[path = "../src/typed_tools.rs"]
pub mod typed_tools;
