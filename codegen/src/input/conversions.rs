//! `conversions.toml`, which explains its own entries.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::renames::Renames;
use super::table::Table;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conversions {
    pub members: Table<Handling>,
    pub objects: Table<Meaning>,
    pub renamed: Renames,
    pub retired_codes: Vec<RetiredCode>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Handling {
    Routine,
    Essential,
    Kept,
    KeptGoingUp,
    Droppable,
    Structured,
    Subschemas,
    Words,
    Items,
    Fields,
}

#[derive(Clone, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    RequestMeta,
    RequestParams,
    Capabilities,
    Modes(String),
    Initialize,
    Discover,
    Error,
    ErrorResponse,
    TitledChoice,
    StandIns(Vec<Map<String, Value>>),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RetiredCode {
    pub since: String,
    pub code: i64,
    pub now: Option<i64>,
}
