//! Content and the results that hold it, in one call.

use super::*;

impl ContentBlock {
    /// Text.
    pub fn text(text: impl Into<String>) -> Self {
        TextContent::new(text).into()
    }

    /// An image, from its Base64 text.
    pub fn image(data: impl Into<String>, mime_type: impl Into<String>) -> Self {
        ImageContent::new(data, mime_type).into()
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

impl CallToolResult {
    /// A result of one text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new([ContentBlock::text(text)])
    }

    /// A result of one image, from its Base64 text.
    pub fn image(data: impl Into<String>, mime_type: impl Into<String>) -> Self {
        Self::new([ContentBlock::image(data, mime_type)])
    }

    /// A result of one embedded resource.
    pub fn resource(resource: impl Into<ReadResourceContent>) -> Self {
        Self::new([ContentBlock::resource(resource)])
    }

    /// A failure of the tool itself, which the model gets to see.
    pub fn error(message: impl Into<String>) -> Self {
        Self::text(message).with_is_error(true)
    }

    /// A failure of the tool itself, telling `error` and each of its sources.
    #[inline]
    pub fn from_error(error: &dyn std::error::Error) -> Self {
        let causes = std::iter::successors(Some(error), |&error| error.source());
        Self::error(
            causes
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(": "),
        )
    }

    /// The first text in the content.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        self.content.iter().find_map(ContentBlock::as_text)
    }
}

impl ReadResourceContent {
    /// A resource that is text.
    pub fn text(uri: impl Into<String>, text: impl Into<String>) -> Self {
        TextResourceContents::new(text, uri).into()
    }

    /// A binary resource, from its Base64 text.
    pub fn blob(uri: impl Into<String>, blob: impl Into<String>) -> Self {
        BlobResourceContents::new(blob, uri).into()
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

macro_rules! by_role {
    ($($message:ident holds $content:ident),*) => {$(
        impl $message {
            /// A message from the user.
            pub fn user(content: impl Into<$content>) -> Self {
                Self::new(content, Role::User)
            }

            /// A message from the assistant.
            pub fn assistant(content: impl Into<$content>) -> Self {
                Self::new(content, Role::Assistant)
            }
        }
    )*};
}

by_role!(PromptMessage holds ContentBlock, SamplingMessage holds CreateMessageContent);
