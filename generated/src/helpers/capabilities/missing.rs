//! The error that names the capabilities which a client lacks.

use super::*;

impl RpcError {
    /// An error with the code [`Self::MISSING_REQUIRED_CLIENT_CAPABILITY`].
    pub fn missing_required_client_capability(required: &ClientCapabilities) -> Self {
        Self::missing_capabilities(required)
    }
}
