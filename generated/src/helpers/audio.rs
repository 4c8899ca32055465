//! Audio in one call.

use super::*;

impl ContentBlock {
    /// Audio, from its Base64 text.
    pub fn audio(data: impl Into<String>, mime_type: impl Into<String>) -> Self {
        AudioContent::new(data, mime_type).into()
    }
}

impl CallToolResult {
    /// A result of one piece of audio, from its Base64 text.
    pub fn audio(data: impl Into<String>, mime_type: impl Into<String>) -> Self {
        Self::new([ContentBlock::audio(data, mime_type)])
    }
}
