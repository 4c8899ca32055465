//! The `_meta` that stands in for a session.

use super::*;

impl RequestMetaObject {
    /// A request's `_meta` with this revision's version, `client`, and no capabilities.
    #[inline]
    pub fn for_client(client: Implementation) -> Self {
        Self::new(ClientCapabilities::new(), PROTOCOL_VERSION).with_client_info(client)
    }

    /// Sets [`Self::client_capabilities`].
    #[must_use]
    #[inline]
    pub fn with_client_capabilities(mut self, client_capabilities: ClientCapabilities) -> Self {
        self.client_capabilities = client_capabilities;
        self
    }
}
