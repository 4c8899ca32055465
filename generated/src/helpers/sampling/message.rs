//! A message for a model in one call.

use super::*;

impl CreateMessageContent {
    /// Text.
    pub fn text(text: impl Into<String>) -> Self {
        TextContent::new(text).into()
    }

    /// The text, if this is one block of text.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        Some(&self.as_text_content()?.text)
    }
}

impl From<&str> for CreateMessageContent {
    #[inline]
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<String> for CreateMessageContent {
    #[inline]
    fn from(text: String) -> Self {
        Self::text(text)
    }
}

impl SamplingMessage {
    /// A message from the user. A string is text.
    pub fn user(content: impl Into<CreateMessageContent>) -> Self {
        Self::from_role_and_content(Role::User, content)
    }

    /// A message from the assistant. A string is text.
    pub fn assistant(content: impl Into<CreateMessageContent>) -> Self {
        Self::from_role_and_content(Role::Assistant, content)
    }
}
