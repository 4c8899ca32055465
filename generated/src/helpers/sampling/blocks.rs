//! A model's answer, where it can have several blocks.

use super::*;

impl CreateMessageResult {
    /// Every text block of the content, with a line break between each two.
    #[inline]
    pub fn all_text(&self) -> String {
        let blocks = self
            .content
            .as_sampling_message_content_block()
            .into_iter()
            .flatten();
        let texts = blocks.filter_map(|block| Some(block.as_text_content()?.text.as_str()));
        Vec::from_iter(self.content.as_text().into_iter().chain(texts)).join("\n")
    }
}
