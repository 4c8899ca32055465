//! Typed arguments of tools and prompts.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::*;
use crate::message;

const PATH: &str = "/params/arguments";

impl CallToolRequestParams {
    /// Parses the arguments into a type of your own. No arguments count as `{}`.
    ///
    /// # Errors
    ///
    /// If they do not fit, with the member's path. The specification asks a server to report this
    /// as the tool's own failure, for the model to see: use [`CallToolResult::from_error`].
    pub fn parse_arguments<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        message::parse_object(self.arguments.as_ref(), PATH)
    }

    /// Sets the arguments from a type of your own.
    ///
    /// # Errors
    ///
    /// As for [`JsonObject::from_serialize`].
    pub fn try_with_arguments(self, arguments: &impl Serialize) -> serde_json::Result<Self> {
        Ok(self.with_arguments(JsonObject::from_serialize(arguments)?))
    }
}

impl GetPromptRequestParams {
    /// Parses the arguments, which are all strings, into a type of your own.
    ///
    /// # Errors
    ///
    /// -32602 with the member's path, if they do not fit.
    pub fn parse_arguments<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        let members = self.arguments.iter().flatten();
        let object = members.map(|(key, value)| (key, value.as_str())).collect();
        message::parse_object(Some(&object), PATH)
    }
}

#[cfg(feature = "schemars")]
impl Tool {
    /// A tool whose arguments are a `T`, with its doc comment as the description.
    pub fn for_input<T: schemars::JsonSchema>(name: impl Into<String>) -> Self {
        let schema = crate::tool_schema::input::<T>();
        let description = schema.get("description");
        let mut tool = Self::new(schema, name);
        tool.description = description.and_then(|text| text.as_str().map(Into::into));
        tool
    }
}
