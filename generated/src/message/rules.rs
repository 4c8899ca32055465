//! JSON-RPC's rules that no single member's type holds.

use crate::syntax::read::{Problem, Rule};

const fn rule(reason: &'static str, member: Option<&'static str>) -> Rule {
    Rule { reason, member }
}

pub const NO_KIND: Problem = Problem::Broken(&rule(
    "expected `method`, `result` or `error`, found none",
    None,
));

pub const TWO_KINDS: Problem = Problem::Broken(&rule(
    "expected one of `method`, `result` and `error`, found more",
    None,
));

pub const NEEDS_ID: Problem = Problem::Broken(&rule(
    "expected an id, as this method is a request, found none",
    Some("id"),
));

pub const NEEDS_NO_ID: Problem = Problem::Broken(&rule(
    "expected no id, as this method is a notification, found one",
    Some("id"),
));

pub const NOT_A_RESPONSE: Problem = Problem::Broken(&rule(
    "expected a response, found a message with `method`",
    None,
));

pub const NOT_A_CALL: Problem = Problem::Broken(&rule(
    "expected a message with `method`, found a response",
    None,
));

pub const EMPTY_BATCH: Problem =
    Problem::Broken(&rule("expected a message in the batch, found none", None));

/// An element of one byte becomes an error of hundreds, so the size limit alone is too loose.
pub const MAX_BATCH: usize = 100_000;

pub const LONG_BATCH: Problem = Problem::Broken(&rule(
    "the batch is longer than the limit of 100000 messages",
    None,
));
