//! A request to visit a URL.

use super::*;

impl ElicitRequest {
    /// Asks the user to visit `url`, for what must not pass through the client.
    #[doc(alias = "url")]
    pub fn from_message_and_url(message: impl Into<String>, url: impl Into<String>) -> Self {
        Self::new(ElicitRequestUrlParams::from_message_and_url(message, url))
    }
}
