//! Checks a value against the letter of its schema.

use std::fmt;

use super::{Bounds, Object, PathAllowance, Presence, Shape, Shaped, Union};
use crate::json::Node;
use crate::syntax::read::{
    Decimal, MAX_DEPTH, Reader, excerpt, located, pointer_at, push_segment, whole,
};
use crate::syntax::write;

/// For those who want the letter of the schema, where reading is tolerant.
///
/// Every wire type has it. It cannot be implemented outside this crate.
///
/// ```
/// # #[cfg(feature = "2026_07_28")] {
/// use mcp_wire::v2026_07_28::*;
///
/// let text = TextContent::new("hi").with_annotations(Annotations::new().with_priority(7));
/// assert_eq!(text.validate()[0].path(), "/annotations/priority");
/// # }
/// ```
pub trait Validate: Shaped {
    /// Everything in the value's JSON that its schema rejects: numbers out of range, lists of the
    /// wrong size, catch-all variants and odd tool schemas. A `format`, such as `uri`, is not checked.
    ///
    /// Once the paths pass 32 times the value's size plus 1 MiB, a last entry says so.
    #[must_use]
    fn validate(&self) -> Vec<Violation> {
        match readable_json(self) {
            Ok(json) => {
                let mut allowance = PathAllowance::of(&json);
                let mut found = violations(&Node::new(&json), Self::SHAPE, &mut allowance);
                found.extend(allowance.check().err());
                found
            }
            Err(violation) => vec![violation],
        }
    }
}

/// A value built in code can hold a NaN, or nest deeper than any that was read.
pub fn readable_json(value: &(impl Shaped + ?Sized)) -> Result<String, Violation> {
    let json = write::to_json(value).map_err(|fault| Violation {
        path: fault.path,
        reason: fault.cause.to_string(),
    })?;
    match Reader::check(&json) {
        Ok(()) => Ok(json),
        Err(fault) => Err(Violation {
            path: pointer_at(&json, fault.at),
            reason: format!("nesting is deeper than the limit of {MAX_DEPTH} levels"),
        }),
    }
}

impl<T: Shaped> Validate for T {}

/// One way in which a value breaks its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub(crate) path: String,
    pub(crate) reason: String,
}

impl Violation {
    /// A JSON Pointer to the member, from the value that was validated.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&located(&self.path, &self.reason))
    }
}

impl std::error::Error for Violation {}

/// Every violation, as far as `allowance` goes.
pub fn violations(node: &Node<'_>, shape: &Shape, allowance: &mut PathAllowance) -> Vec<Violation> {
    Walk::run(node, shape, Wanted::All(allowance))
}

/// The first violation that reading does not tolerate.
pub fn refusal(node: &Node<'_>, shape: &Shape) -> Option<Violation> {
    Walk::run(node, shape, Wanted::FirstRefusal).pop()
}

enum Wanted<'a> {
    All(&'a mut PathAllowance),
    FirstRefusal,
}

struct Walk<'a> {
    wanted: Wanted<'a>,
    path: String,
    in_kept_json: bool,
    found: Vec<Violation>,
}

impl<'a> Walk<'a> {
    fn run(node: &Node<'_>, shape: &Shape, wanted: Wanted<'a>) -> Vec<Violation> {
        let mut walk = Self {
            wanted,
            path: String::new(),
            in_kept_json: false,
            found: Vec::new(),
        };
        walk.check(node, shape);
        walk.found
    }

    fn report(&mut self, tolerated: bool, expected: impl fmt::Display, found: impl fmt::Display) {
        let is_wanted = match &mut self.wanted {
            Wanted::All(allowance) => allowance.spend(&self.path),
            Wanted::FirstRefusal => !(tolerated || self.in_kept_json) && self.found.is_empty(),
        };
        if is_wanted {
            self.found.push(Violation {
                path: self.path.clone(),
                reason: format!("expected {expected}, found {found}"),
            });
        }
    }

    fn at(&mut self, key: &str, check: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        push_segment(&mut self.path, key);
        check(self);
        self.path.truncate(length);
    }

    fn check(&mut self, node: &Node<'_>, shape: &Shape) {
        match (shape, node) {
            (Shape::Any, _)
            | (Shape::Boolean, Node::Boolean(_))
            | (Shape::Nullable(_), Node::Null) => {}
            (Shape::Nullable(inner), _) => self.check(node, inner),
            (Shape::Kept(inner), _) => {
                let outer = std::mem::replace(&mut self.in_kept_json, true);
                self.check(node, inner);
                self.in_kept_json = outer;
            }
            (Shape::Integer(_), Node::Number(digits)) if !Decimal::new(digits).is_whole() => {
                self.report(false, "an integer", found(node));
            }
            (Shape::Integer(bounds) | Shape::Number(bounds), Node::Number(digits)) => {
                self.bounded(*bounds, "", || digits.parse().unwrap_or_default());
            }
            (Shape::String(bounds), Node::String(_)) => {
                let length = || node.as_str().map_or(0, |text| text.chars().count()) as f64;
                self.bounded(*bounds, " characters", length);
            }
            (Shape::Listed(values), Node::String(_)) => {
                if !node.as_str().is_some_and(|text| values.contains(&&*text)) {
                    self.report(true, format_args!("one of {values:?}"), found(node));
                }
            }
            (Shape::Text(text), _) if node.as_str().is_some_and(|found| found == *text) => {}
            (Shape::Code(code), Node::Number(digits)) if whole(digits) == Some((*code).into()) => {}
            (Shape::Array(item, bounds), Node::Array(elements)) => {
                self.bounded(*bounds, " items", || elements.len() as f64);
                for (index, element) in elements.iter().enumerate() {
                    self.at(&index.to_string(), |walk| walk.check(element, item));
                }
            }
            (Shape::Map(item), Node::Object(members)) => {
                for (key, value) in members {
                    self.at(key, |walk| walk.check(value, item));
                }
            }
            (Shape::Object(object), Node::Object(_)) => self.object(node, object),
            (Shape::Union(union), _) if shape.admits(node) => self.union(node, union),
            _ => self.report(false, expectation(shape), found(node)),
        }
    }

    fn bounded(&mut self, Bounds(min, max): Bounds, unit: &str, measure: impl Fn() -> f64) {
        if let Some(min) = min.filter(|&min| measure() < min) {
            self.report(true, format_args!("at least {min}{unit}"), measure());
        }
        if let Some(max) = max.filter(|&max| measure() > max) {
            self.report(true, format_args!("at most {max}{unit}"), measure());
        }
    }

    fn object(&mut self, node: &Node<'_>, object: &Object) {
        for member in object.members {
            self.at(member.key, |walk| {
                match (node.get(member.key), member.presence) {
                    (Some(value), _) => walk.check(value, member.shape),
                    (None, Presence::Optional) => {}
                    (None, presence) => {
                        walk.report(presence != Presence::Required, "this member", "none")
                    }
                }
            });
        }
    }

    fn union(&mut self, node: &Node<'_>, union: &Union) {
        match (union.resolve(node), union.tag) {
            (Some((shape, _)), _) => self.check(node, shape),
            (None, Some((key, _))) if union.candidates(node).next().is_none() => {
                let has_tag = union.tag_of(node).is_some();
                if !(union.open && has_tag) {
                    let mut tags: Vec<_> = union.arms.iter().flat_map(|arm| arm.tags).collect();
                    tags.dedup();
                    let tag = node.get(key).map_or_else(|| "none".to_owned(), found);
                    self.at(key, |walk| {
                        walk.report(has_tag, format_args!("one of {tags:?}"), tag)
                    });
                }
            }
            (None, _) => self.report(false, "a member that tells the variant", "none"),
        }
    }
}

fn expectation(shape: &Shape) -> String {
    match shape {
        Shape::Any => "any value".to_owned(),
        Shape::Boolean => "a boolean".to_owned(),
        Shape::Integer(_) => "an integer".to_owned(),
        Shape::Number(_) => "a number".to_owned(),
        Shape::String(_) | Shape::Listed(_) => "a string".to_owned(),
        Shape::Text(text) => format!("{text:?}"),
        Shape::Code(code) => code.to_string(),
        Shape::Array(..) => "an array".to_owned(),
        Shape::Map(_) | Shape::Object(_) => "an object".to_owned(),
        Shape::Nullable(inner) | Shape::Kept(inner) => expectation(inner),
        Shape::Union(union) => {
            let mut kinds: Vec<_> = union
                .arms
                .iter()
                .map(|arm| expectation(arm.shape))
                .collect();
            kinds.dedup();
            kinds.join(" or ")
        }
    }
}

fn found(node: &Node<'_>) -> String {
    match node {
        Node::Array(_) => "an array".to_owned(),
        Node::Object(_) => "an object".to_owned(),
        Node::Number(text) | Node::String(text) => excerpt(text, 40),
        Node::Null | Node::Boolean(_) => node.to_string(),
    }
}
