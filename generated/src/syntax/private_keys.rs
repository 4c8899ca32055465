//! The keys through which serde_json talks to its own types.

use super::read::{Problem, Rule};

/// Stands for a value's own text.
pub const RAW_MARKER: &str = "$serde_json::private::RawValue";

/// Stands for a number's digits, with the feature `arbitrary_precision`.
pub const NUMBER_MARKER: &str = "$serde_json::private::Number";

pub const PRIVATE_KEY: Problem = Problem::Broken(&Rule {
    reason: "this key is private to serde_json, which would read another value for its object",
    member: None,
});

#[inline]
pub fn is_private_key(key: &str) -> bool {
    key.starts_with("$serde_json::private::")
}
