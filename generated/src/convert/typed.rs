//! Converts a typed value: one walk over the two revisions' tables serves every pair.

use std::collections::HashSet;

use super::{ConvertError, ConvertTo, Converted, Rewrite};
use crate::json::Node;
use crate::message::{Decoder, ProtocolVersion};
use crate::shape::{PathAllowance, Shape, Shaped, Violation, readable_json, violations};
use crate::syntax::read::{Read, located};

/// A type that converts to the types of its `Family` in any revision.
pub trait Convertible: Shaped + Read {
    type Family;
    const VERSION: ProtocolVersion;
}

impl<A: Convertible, B: Convertible<Family = A::Family>> ConvertTo<B> for A {
    fn convert(self) -> Result<Converted<B>, ConvertError> {
        convert(&self, None)
    }
}

/// `request_meta` is the JSON that fills the gaps in a request's `_meta`.
pub fn convert<A: Convertible, B: Convertible>(
    source: &A,
    request_meta: Option<&str>,
) -> Result<Converted<B>, ConvertError> {
    let json = to_json(source)?;
    let target = to_json(&B::VERSION)?;
    let rewrite = Rewrite::new(
        &target,
        PathAllowance::of(&json),
        B::VERSION < A::VERSION,
        request_meta.map(Node::new),
    );
    let Converted { value, dropped } = rewritten(&json, rewrite, A::SHAPE, B::SHAPE)?;
    let value = from_json(&value)?;
    Ok(Converted { value, dropped })
}

pub fn error(path: String, reason: &str) -> ConvertError {
    let message = located(&path, reason);
    ConvertError::new(path, message)
}

fn unconvertible(violation: Violation) -> ConvertError {
    error(violation.path, &violation.reason)
}

pub fn to_json(value: &impl Shaped) -> Result<String, ConvertError> {
    readable_json(value).map_err(unconvertible)
}

pub fn from_json<T: Read>(json: &str) -> Result<T, ConvertError> {
    Decoder::UNLIMITED
        .decode(json)
        .map_err(|refusal| ConvertError::new(refusal.path().to_owned(), refusal.to_string()))
}

pub fn rewritten<'a>(
    json: &'a str,
    mut rewrite: Rewrite<'a>,
    from: &'static Shape,
    to: &'static Shape,
) -> Result<Converted<String>, ConvertError> {
    let output = rewrite.value(Node::new(json), from, to)?;
    let mut faults = violations(&output, to, &mut rewrite.allowance);
    if !faults.is_empty() {
        // What the source's own schema rejects was read tolerantly, and stays as it came.
        let known = violations(&Node::new(json), from, &mut rewrite.allowance);
        let known: HashSet<&str> = known.iter().map(Violation::path).collect();
        faults.retain(|found| !known.contains(found.path()));
    }
    rewrite.allowance.check().map_err(unconvertible)?;
    match faults.into_iter().next() {
        Some(violation) => Err(rewrite.cannot_say_below(&violation)),
        None => Ok(Converted {
            value: output.to_string(),
            dropped: rewrite.dropped,
        }),
    }
}
