//! Audio in one call.

use super::*;

impl ContentBlock {
    /// Audio, from its Base64 text.
    pub fn audio(data: impl Into<String>, mime_type: impl Into<String>) -> Self {
        AudioContent::from_data_and_mime_type(data, mime_type).into()
    }
}

impl CallToolResult {
    /// A result of one piece of audio, from its Base64 text.
    pub fn audio(data: impl Into<String>, mime_type: impl Into<String>) -> Self {
        Self::new([ContentBlock::audio(data, mime_type)])
    }
}

#[cfg(feature = "base64")]
impl AudioContent {
    /// From the bytes of a file.
    pub fn from_bytes(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self::from_data_and_mime_type(crate::toolkit::binary::encode(bytes.as_ref()), mime_type)
    }

    /// The bytes that [`Self::data`] holds.
    ///
    /// # Errors
    ///
    /// If it is not Base64. Line breaks, missing padding and the alphabet for URLs are read.
    pub fn to_bytes(&self) -> Result<Vec<u8>, DecodeError> {
        crate::toolkit::binary::decode(&self.data, "/data")
    }
}
