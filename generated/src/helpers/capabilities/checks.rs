//! Whether declared capabilities allow a request.

use super::*;
use crate::protocol::capabilities;

impl ClientCapabilities {
    /// Checks that a client with these capabilities can be sent `request`.
    ///
    /// # Errors
    ///
    /// From 2026-07-28, -32021 with what is missing. Before that, the client's own answer: -32601
    /// for the method, or -32602 for a mode or option of it.
    #[inline]
    pub fn check_request(&self, request: &RequestFromServer) -> Result<(), RpcError> {
        capabilities::check_client(self, [request], &PROTOCOL_VERSION)
    }
}

impl ServerCapabilities {
    /// Checks that a server with these capabilities can be sent `request`.
    ///
    /// This is the sender's check. A 2025-11-25 receiver that did not declare tasks for a request
    /// must ignore its `task`, and not refuse it.
    ///
    /// # Errors
    ///
    /// -32601, naming the missing capability.
    #[inline]
    pub fn check_request(&self, request: &RequestFromClient) -> Result<(), RpcError> {
        capabilities::check_server(self, request)
    }
}
