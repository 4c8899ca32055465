//! A resource's contents in one call.

use super::*;

impl ReadResourceContent {
    /// A resource that is text.
    pub fn text(uri: impl Into<String>, text: impl Into<String>) -> Self {
        TextResourceContents::from_uri_and_text(uri, text).into()
    }

    /// A binary resource, from its Base64 text.
    pub fn blob(uri: impl Into<String>, blob: impl Into<String>) -> Self {
        BlobResourceContents::from_uri_and_blob(uri, blob).into()
    }

    /// Sets the MIME type of either kind.
    #[must_use]
    pub fn with_mime_type(self, mime_type: impl Into<String>) -> Self {
        match self {
            Self::TextResourceContents(text) => text.with_mime_type(mime_type).into(),
            Self::BlobResourceContents(blob) => blob.with_mime_type(mime_type).into(),
        }
    }

    /// The resource's URI.
    #[inline]
    pub fn uri(&self) -> &str {
        match self {
            Self::TextResourceContents(text) => &text.uri,
            Self::BlobResourceContents(blob) => &blob.uri,
        }
    }

    /// The text, if this is text.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        Some(&self.as_text_resource_contents()?.text)
    }
}

impl ReadResourceResult {
    /// All contents that are text, with a line break between each two.
    #[inline]
    pub fn all_text(&self) -> String {
        Vec::from_iter(
            self.contents
                .iter()
                .filter_map(ReadResourceContent::as_text),
        )
        .join("\n")
    }
}

#[cfg(feature = "base64")]
impl BlobResourceContents {
    /// From the bytes of the resource.
    pub fn from_uri_and_bytes(uri: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self::from_uri_and_blob(uri, crate::toolkit::binary::encode(bytes.as_ref()))
    }

    /// The bytes that [`Self::blob`] holds.
    ///
    /// # Errors
    ///
    /// If it is not Base64. Line breaks, missing padding and the alphabet for URLs are read.
    pub fn to_bytes(&self) -> Result<Vec<u8>, DecodeError> {
        crate::toolkit::binary::decode(&self.blob, "/blob")
    }
}
