//! A block of content in one call.

use super::*;

impl ContentBlock {
    /// Text.
    pub fn text(text: impl Into<String>) -> Self {
        TextContent::new(text).into()
    }

    /// An image, from its Base64 text.
    pub fn image(data: impl Into<String>, mime_type: impl Into<String>) -> Self {
        ImageContent::from_data_and_mime_type(data, mime_type).into()
    }

    /// An embedded resource.
    pub fn resource(resource: impl Into<ReadResourceContent>) -> Self {
        EmbeddedResource::new(resource).into()
    }

    /// The text, if this is text.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        Some(&self.as_text_content()?.text)
    }
}

impl From<&str> for ContentBlock {
    #[inline]
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<String> for ContentBlock {
    #[inline]
    fn from(text: String) -> Self {
        Self::text(text)
    }
}

#[cfg(feature = "base64")]
impl ImageContent {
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
