//! A request to visit a URL, where it needs an id.

use super::*;

impl ElicitRequest {
    /// Asks the user to visit `url`, for what must not pass through the client.
    #[doc(alias = "url")]
    pub fn from_elicitation_id_message_and_url(
        elicitation_id: impl Into<String>,
        message: impl Into<String>,
        url: impl Into<String>,
    ) -> Self {
        Self::new(ElicitRequestUrlParams::from_elicitation_id_message_and_url(
            elicitation_id,
            message,
            url,
        ))
    }
}
