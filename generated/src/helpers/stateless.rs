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

    /// Whether the request asked for log messages of this level. Without a level it asked for none.
    #[inline]
    pub fn wants_log(&self, level: &LoggingLevel) -> bool {
        self.log_level.as_ref().is_some_and(|least| level >= least)
    }
}
