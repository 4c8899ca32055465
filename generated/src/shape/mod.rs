//! Each revision's schema as static tables, which validation, conversion and `JsonSchema` walk.
//! It uses `syntax` and `json`.

mod flaw;
#[cfg(feature = "schemars")]
pub(crate) mod json_schema;
pub(crate) mod lint;
mod meaning;
mod path;
mod resolve;
mod shared;
mod validate;

pub(crate) use flaw::{Flaw, MISSING, is_short_integer, is_text};
pub(crate) use meaning::{Handling, Meaning, Piece, StandIn};
pub(crate) use path::{Path, PathAllowance};
pub(crate) use resolve::Pick;
pub(crate) use shared::shaped;
pub use validate::{Validate, Violation};
pub(crate) use validate::{check_depth, written};

use crate::json::Key;
use crate::syntax::read::Clue;
use crate::syntax::write::Write;

/// A type that has a table.
pub trait Shaped: serde::Serialize + Write + Sized {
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
    pub meaning: Meaning,
}

pub struct Member {
    pub key: &'static str,
    pub shape: &'static Shape,
    pub presence: Presence,
    pub handling: Handling,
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

const fn member(key: Text, shape: &'static Shape, presence: Presence) -> Member {
    Member {
        key,
        shape,
        presence,
        handling: Handling::Plain,
    }
}

pub const fn optional(key: Text, shape: &'static Shape) -> Member {
    member(key, shape, Presence::Optional)
}

pub const fn required(key: Text, shape: &'static Shape) -> Member {
    member(key, shape, Presence::Required)
}

pub const fn defaulted(key: Text, shape: &'static Shape, json: Text) -> Member {
    member(key, shape, Presence::Defaulted(json))
}

pub const fn implied(key: Text, shape: &'static Shape, json: Text) -> Member {
    member(key, shape, Presence::Implied(json))
}

impl Member {
    pub const fn with(self, handling: Handling) -> Self {
        Self { handling, ..self }
    }
}

impl Shape {
    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    /// Whether this is, or has as an arm, an object of the same family as `other`.
    pub fn has_family(&self, other: &Object) -> bool {
        match self {
            Self::Object(object) => object.family == other.family,
            Self::Union(union) => union.arms.iter().any(|arm| arm.shape.has_family(other)),
            _ => false,
        }
    }
}

/// A set of an object's members has one bit for each, in the order of `members`.
impl Object {
    /// An object that is a family of its own and keeps unknown members.
    pub const fn plain(name: Text, members: &'static [Member]) -> Self {
        Self {
            name,
            family: name,
            members,
            keeps_unknown: true,
            meaning: Meaning::Plain,
        }
    }

    pub fn member(&self, name: &str) -> Option<&'static Member> {
        self.members.iter().find(|member| member.key == name)
    }

    fn with_bits(&self) -> impl Iterator<Item = (u64, &'static Member)> + use<> {
        let numbered = self.members.iter().enumerate();
        numbered.map(|(index, member)| (1u64.wrapping_shl(index as u32), member))
    }

    /// The member that `key` names, and its bit.
    #[inline(always)]
    pub fn find(&self, key: &Key<'_>) -> Option<(u64, &'static Member)> {
        self.with_bits().find(|(_, member)| key.is(member.key))
    }

    /// The bit of the member `name`, or none.
    pub fn bit_of(&self, name: &str) -> u64 {
        let found = self.with_bits().find(|(_, member)| member.key == name);
        found.map_or(0, |(bit, _)| bit)
    }

    /// The members that are needed and are not in the set `present`.
    #[inline]
    pub fn lacking(&self, present: u64) -> impl Iterator<Item = &'static Member> + use<> {
        self.with_bits().filter_map(move |(bit, member)| {
            let is_needed = !matches!(member.presence, Presence::Optional);
            (is_needed && present & bit == 0).then_some(member)
        })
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
    /// Whether reading keeps an object whose tag is missing or is no string.
    pub keeps_untagged: bool,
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
