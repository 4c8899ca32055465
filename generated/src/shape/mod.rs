//! Each revision's schema as static tables, which validation, conversion and `JsonSchema` walk.
//! It uses `syntax` and `json`.

mod allowance;
#[cfg(feature = "schemars")]
pub(crate) mod json_schema;
mod resolve;
mod shared;
mod validate;

pub(crate) use allowance::PathAllowance;
pub(crate) use shared::shaped;
pub use validate::{Validate, Violation};
pub(crate) use validate::{readable_json, refusal, violations};

use crate::syntax::read::Clue;

/// A type that has a table.
pub trait Shaped: serde::Serialize {
    const SHAPE: &'static Shape;
}

pub enum Shape {
    Any,
    Boolean,
    Integer(Bounds),
    Number(Bounds),
    String(Bounds),
    /// One of these strings; another is kept in a catch-all variant.
    Listed(&'static [&'static str]),
    Text(&'static str),
    Code(i64),
    Array(&'static Shape, Bounds),
    Map(&'static Shape),
    Nullable(&'static Shape),
    /// JSON that is kept even where it breaks this shape.
    Kept(&'static Shape),
    Object(Object),
    Union(Union),
}

/// Limits on a number's value, or on a length.
#[derive(Clone, Copy)]
pub struct Bounds(pub Option<f64>, pub Option<f64>);

pub const UNBOUNDED: Bounds = Bounds(None, None);
pub const STRING: Shape = Shape::String(UNBOUNDED);
pub const INTEGER: Shape = Shape::Integer(UNBOUNDED);
pub const NUMBER: Shape = Shape::Number(UNBOUNDED);
pub const FREE_OBJECT: Shape = Shape::Map(&Shape::Any);

pub struct Object {
    pub name: &'static str,
    /// Objects of one family stand for each other across revisions.
    pub family: &'static str,
    pub members: &'static [Member],
    /// Whether its Rust type has `extra`.
    pub keeps_unknown: bool,
}

pub struct Member {
    pub key: &'static str,
    pub shape: &'static Shape,
    pub presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Optional,
    Required,
    /// Required, and this JSON stands in where it is absent.
    Defaulted(&'static str),
    /// Required, and this JSON is what its absence means in a revision that lacks it.
    Implied(&'static str),
}

type Text = &'static str;

pub const fn optional(key: Text, shape: &'static Shape) -> Member {
    let presence = Presence::Optional;
    Member {
        key,
        shape,
        presence,
    }
}

pub const fn required(key: Text, shape: &'static Shape) -> Member {
    let presence = Presence::Required;
    Member {
        key,
        shape,
        presence,
    }
}

pub const fn defaulted(key: Text, shape: &'static Shape, json: Text) -> Member {
    let presence = Presence::Defaulted(json);
    Member {
        key,
        shape,
        presence,
    }
}

pub const fn implied(key: Text, shape: &'static Shape, json: Text) -> Member {
    let presence = Presence::Implied(json);
    Member {
        key,
        shape,
        presence,
    }
}

impl Object {
    pub fn member(&self, key: &str) -> Option<&'static Member> {
        self.members.iter().find(|member| member.key == key)
    }
}

/// The same rule as the generated `Read` impl follows.
pub struct Union {
    /// The member whose string picks among the arms, and its value when it is absent.
    pub tag: Option<(&'static str, Option<&'static str>)>,
    pub arms: &'static [Arm],
    pub otherwise: Option<&'static Shape>,
    /// Whether the schema accepts a tag that no arm has.
    pub open: bool,
}

pub struct Arm {
    pub tags: &'static [&'static str],
    pub clues: &'static [Clue],
    pub shape: &'static Shape,
}

pub const fn arm(
    tags: &'static [&'static str],
    clues: &'static [Clue],
    shape: &'static Shape,
) -> Arm {
    Arm { tags, clues, shape }
}
