//! Forms and their typed answers.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::*;
use crate::message;

impl ElicitFormSchema {
    /// A form without fields.
    #[inline]
    pub fn empty() -> Self {
        Self::new(JsonMap::new())
    }

    /// Adds a field that the user may leave out.
    #[must_use]
    pub fn with_field(
        mut self,
        name: impl Into<String>,
        schema: impl Into<PrimitiveSchemaDefinition>,
    ) -> Self {
        self.properties.insert(name, schema);
        self
    }

    /// Adds a field that the user must fill in.
    #[must_use]
    pub fn with_required_field(
        mut self,
        name: impl Into<String>,
        schema: impl Into<PrimitiveSchemaDefinition>,
    ) -> Self {
        let name = name.into();
        let required = self.required.get_or_insert_default();
        if !required.contains(&name) {
            required.push(name.clone());
        }
        self.with_field(name, schema)
    }
}

impl ElicitResult {
    /// The user accepted, with an answer of a type of your own. Members that are `None` are left out.
    ///
    /// # Errors
    ///
    /// Unless `content` is an object of values that a form can hold.
    pub fn accept(content: &impl Serialize) -> serde_json::Result<Self> {
        let mut members = JsonObject::from_serialize(content)?;
        members.retain(|_, value| !value.is_null());
        let content: JsonMap<ElicitResultContent> =
            members.parse().map_err(serde::ser::Error::custom)?;
        Ok(Self::new(ElicitResultAction::Accept).with_content(content))
    }

    /// The user said no.
    #[inline]
    pub fn decline() -> Self {
        Self::new(ElicitResultAction::Decline)
    }

    /// The user went away without choosing.
    #[inline]
    pub fn cancel() -> Self {
        Self::new(ElicitResultAction::Cancel)
    }

    /// Parses the answer into a type of your own. It is `None` unless the user accepted.
    ///
    /// # Errors
    ///
    /// If it does not fit. The error's path starts at this result.
    pub fn parse_content<T: DeserializeOwned>(&self) -> Result<Option<T>, DecodeError> {
        if self.action != ElicitResultAction::Accept {
            return Ok(None);
        }
        message::parse_typed(self.content.as_ref().unwrap_or(&JsonMap::new()), "/content").map(Some)
    }
}
