//! Forms and their typed answers.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::*;
use crate::message;
use crate::toolkit::answer;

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

    /// The form for a struct, with its fields in their order.
    ///
    /// A field is required unless it is an `Option` or has a default. It keeps its doc comment,
    /// range, length and default. An enum without data is a choice, whose titles are the variants'
    /// doc comments, and from 2025-11-25 a list or set of one is a multiple choice.
    ///
    /// # Errors
    ///
    /// -32603 with the field's name, for what a form cannot hold: nesting, any other list, a `pattern`.
    #[cfg(feature = "schemars")]
    pub fn for_type<T: schemars::JsonSchema + DeserializeOwned>() -> Result<Self, DecodeError> {
        use crate::toolkit::schemas::{Fields, form};
        form::build(&Fields::of::<T>())
    }

    /// Checks an accepted answer: that the required fields are there, and each value's type,
    /// range, length, format and choice. Members that the form does not ask for pass.
    ///
    /// # Errors
    ///
    /// -32602 for the first that does not fit. The error's path starts at `answer`.
    #[inline]
    pub fn check_answer(&self, answer: &ElicitResult) -> Result<(), DecodeError> {
        if answer.action != ElicitResultAction::Accept {
            return Ok(());
        }
        let none = JsonMap::new();
        let content = answer::object_of(answer.content.as_ref().unwrap_or(&none), "/content")?;
        answer::check(&answer::object_of(self, "")?, &content)
    }

    /// Gives each field that an accepted answer left out its default, if it has one.
    #[inline]
    pub fn fill_defaults(&self, answer: &mut ElicitResult) {
        if answer.action != ElicitResultAction::Accept {
            return;
        }
        for (name, field) in &self.properties {
            let Some(default) = answer::default_of::<ElicitResultContent>(field) else {
                continue;
            };
            let content = answer.content.get_or_insert_default();
            if !content.contains_key(name) {
                content.insert(name, default);
            }
        }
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
