//! Typed structured content.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::*;
use crate::message;

impl CallToolResult {
    /// A result with `value` as its structured content and, for older clients, as JSON text.
    ///
    /// # Errors
    ///
    /// As for [`JsonValue::from_serialize`], or if it is no object where the revision needs one.
    pub fn structured(value: &impl Serialize) -> serde_json::Result<Self> {
        let json = JsonValue::from_serialize(value)?;
        let mut result = Self::text(json.as_json());
        let content = Decoder::UNLIMITED.decode(json.as_json());
        result.structured_content = Some(content.map_err(serde::ser::Error::custom)?);
        Ok(result)
    }

    /// Parses the structured content, if there is any, into a type of your own.
    ///
    /// # Errors
    ///
    /// If it does not fit. The error's path starts at this result.
    pub fn parse_structured_content<T: DeserializeOwned>(&self) -> Result<Option<T>, DecodeError> {
        let content = self.structured_content.as_ref();
        content
            .map(|content| message::parse(&content.to_json(), "/structuredContent"))
            .transpose()
    }
}
