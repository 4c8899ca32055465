use crate::json::JsonObject;

/// What the retry of a request must repeat.
#[derive(Debug, PartialEq)]
pub struct Subject {
    pub method: &'static str,
    /// The tool's or the prompt's name, or the resource's URI.
    pub target: String,
    pub arguments: JsonObject,
}
