//! A prompt's message in one call.

use super::*;

impl PromptMessage {
    /// A message from the user. A string is text.
    pub fn user(content: impl Into<ContentBlock>) -> Self {
        Self::from_role_and_content(Role::User, content)
    }

    /// A message from the assistant. A string is text.
    pub fn assistant(content: impl Into<ContentBlock>) -> Self {
        Self::from_role_and_content(Role::Assistant, content)
    }
}
