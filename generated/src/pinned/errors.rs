//! The errors whose data is a type of one revision.

use crate::message::RpcError;

impl RpcError {
    /// An error with the code [`Self::MISSING_REQUIRED_CLIENT_CAPABILITY`].
    #[cfg(feature = "2026_07_28")]
    pub fn missing_required_client_capability(
        required: &crate::v2026_07_28::ClientCapabilities,
    ) -> Self {
        Self::missing_capabilities(required)
    }

    /// An error with the code [`Self::URL_ELICITATION_REQUIRED`].
    #[cfg(feature = "2025_11_25")]
    pub fn url_elicitation_required(
        elicitations: &[crate::v2025_11_25::ElicitRequestUrlParams],
    ) -> Self {
        Self::new(Self::URL_ELICITATION_REQUIRED, "URL elicitation required")
            .with_datum("elicitations", &elicitations)
    }
}
