//! Types of every kind that people give their tools, for the tests of schemas and for the SDKs.
#![expect(missing_docs, reason = "a doc comment here becomes part of a schema")]

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Takes no arguments.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Nothing;

/// Ships a parcel.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Parcel {
    /// Where it goes.
    pub to: Address,
    pub stops: Vec<Stop>,
    pub grams: u32,
    pub size: (f32, f64),
}

/// A place.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Address {
    #[schemars(extend("x-mcp-header" = "Region"))]
    pub region: String,
    pub floor: i32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    #[schemars(range(min = 1, max = 23))]
    pub hour: u8,
    pub gate: char,
    pub at: Option<i64>,
}

/// Draws a shape.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Shape {
    Dot,
    Circle { radius: u16, colour: Option<Colour> },
}

#[derive(Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    Red,
    Green,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Speed {
    /// Within a day.
    Fast,
    /// Within a week.
    Slow,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Key {
    Number(u8),
    Name(String),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "by", content = "with")]
pub enum Payment {
    Cash,
    Card(u32),
}

/// Searches.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Search {
    pub query: String,
    /// At most so many.
    pub limit: Option<u32>,
    #[serde(default)]
    pub exact: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranks: Vec<Option<i8>>,
    pub colour: Option<Colour>,
    pub speed: Option<Speed>,
    pub key: Option<Key>,
    pub near: Option<Stop>,
    pub payment: Option<Payment>,
    pub anything: Option<serde_json::Value>,
}

/// Counts the stock.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Stock {
    pub counts: BTreeMap<String, u32>,
    pub by_colour: BTreeMap<Colour, bool>,
    pub colours: BTreeSet<Colour>,
    #[serde(flatten)]
    pub notes: BTreeMap<String, String>,
}

/// Plants a tree.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    pub label: usize,
    pub children: Vec<Tree>,
    pub graft: Option<Box<Tree>>,
}

/// Recurses, and has a variant that is no object.
#[derive(Serialize, Deserialize, JsonSchema)]
pub enum Term {
    Zero,
    Next(Box<Term>),
    Sum { terms: Vec<Term> },
}

/// Holds recursive types without being one.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Forest {
    pub trees: Vec<Tree>,
    pub term: Option<Term>,
}

/// A newtype.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Wrapped(pub Stop);

/// Finds someone.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Who {
    /// By number.
    Id {
        id: u8,
    },
    Name {
        first: String,
        last: String,
    },
}

/// Books a trip.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Trip {
    pub speed: Speed,
    #[serde(flatten)]
    pub shape: Shape,
    #[serde(flatten)]
    pub who: Who,
    pub legs: Vec<Leg>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Leg {
    pub at: (f64, String, Option<Speed>),
    pub by: Option<Way>,
    pub extras: Vec<serde_json::Value>,
    pub tags: serde_json::Map<String, serde_json::Value>,
    #[serde(flatten)]
    pub who: Who,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Way {
    Known(Speed),
    Other(String),
}

/// Filters, and recurses through a newtype variant.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
pub enum Filter {
    /// Equals a text.
    Is {
        value: String,
    },
    Over {
        value: u8,
    },
    Grown(Tree),
    Not {
        filter: Box<Filter>,
    },
}
