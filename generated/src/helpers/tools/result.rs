//! A tool's result in one call.

use super::*;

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

    /// The first text in the content. [`Self::all_text`] gives the others too.
    #[inline]
    pub fn as_text(&self) -> Option<&str> {
        self.content.iter().find_map(ContentBlock::as_text)
    }

    /// Every text block of the content, with a line break between each two.
    #[inline]
    pub fn all_text(&self) -> String {
        Vec::from_iter(self.content.iter().filter_map(ContentBlock::as_text)).join("\n")
    }
}
