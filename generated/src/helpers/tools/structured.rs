//! Typed structured content.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::*;
use crate::message;
use crate::syntax::read::excerpt;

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
        let json = self.structured_json();
        json.map(|json| message::parse(&json, "/structuredContent"))
            .transpose()
    }

    pub(crate) fn structured_json(&self) -> Option<Cow<'_, str>> {
        match &self.structured_content {
            Some(content) => Some(content.to_json()),
            // Where a legacy revision keeps one that is no object.
            None => self.extra.get("structuredContent").map(JsonValue::to_json),
        }
    }

    /// Parses the structured content or, if there is none, the JSON in the first text. That is how
    /// an output that is no object, such as a list, comes through a legacy revision.
    ///
    /// # Errors
    ///
    /// If the tool failed, if there is neither, or if it does not fit.
    pub fn parse_output<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        let refuse = |path: &str, reason: &str| {
            DecodeError::new(RpcError::INVALID_PARAMS, path.to_owned(), reason)
        };
        if self.is_error == Some(true) {
            let said = excerpt(&self.all_text(), 160);
            return Err(refuse("/isError", &format!("the tool failed: {said}")));
        }
        if let Some(output) = self.parse_structured_content()? {
            return Ok(output);
        }
        let mut blocks = self.content.iter().enumerate();
        let Some((index, text)) = blocks.find_map(|(at, block)| Some((at, block.as_text()?)))
        else {
            return Err(refuse(
                "/content",
                "expected structured content or text, found neither",
            ));
        };
        let path = format!("/content/{index}/text");
        let json = Decoder::UNLIMITED.decode::<JsonValue>(text);
        message::parse(
            json.map_err(|error| refuse(&path, error.message()))?
                .as_json(),
            &path,
        )
    }
}
