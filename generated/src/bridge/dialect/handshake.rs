//! What a legacy session says once, and a modern request each time.

use super::{CONVERTER, Dialect, READ_AS};
use crate::bridge::ids::OurId;
use crate::bridge::requests::withdraw_tasks;
use crate::pinned::LegacySession;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

impl Dialect {
    /// The `_meta` of a client that said `hello`, less what it cannot use in this revision.
    pub fn hello_up(
        self,
        hello: old::InitializeRequestParams,
    ) -> Result<RequestMetaObject, RpcError> {
        let message = old::ClientMessage::request(0, old::InitializeRequest::new(hello));
        let line = CONVERTER.encode(&message, self.0)?.value;
        drop(message);
        let hello: old::InitializeRequest = Decoder::UNLIMITED.decode(&line)?;
        let mut meta = LegacySession::new(hello.params)?.value.meta;
        meta.protocol_version = PROTOCOL_VERSION;
        withdraw_tasks(&mut meta.client_capabilities.extensions);
        Ok(meta)
    }

    /// The line of `initialize` for the client that `meta` describes.
    pub fn hello_down(self, id: OurId, mut meta: RequestMetaObject) -> Result<String, RpcError> {
        withdraw_tasks(&mut meta.client_capabilities.extensions);
        let client: old::Implementation = meta.client_info.unwrap_or_else(unnamed).convert()?.value;
        let capabilities: old::ClientCapabilities = meta.client_capabilities.convert()?.value;
        let hello = old::InitializeRequestParams::new(capabilities, client, self.0.clone());
        let message = old::ClientMessage::request(id.on_wire(), old::InitializeRequest::new(hello));
        Ok(CONVERTER.encode(&message, self.0)?.value)
    }

    /// The result of `initialize`, with its version as the only supported one.
    pub fn welcome_up(line: &str) -> Result<DiscoverResult, RpcError> {
        let welcome = CONVERTER.decode_response::<DiscoverRequest>(line, READ_AS)?;
        welcome.value.into_result()
    }

    /// Makes what a server of this revision declared say the same in 2026-07-28.
    pub fn capabilities_up(self, declared: &mut ServerCapabilities) {
        withdraw_tasks(&mut declared.extensions);
        let has_arguments = declared.prompts.is_some() || declared.resources.is_some();
        if has_arguments && !self.has_completions_capability() {
            declared.completions.get_or_insert_default();
        }
    }
}

/// A modern peer may keep its name to itself, and a legacy one may not.
pub fn unnamed() -> Implementation {
    Implementation::from_name_and_version("unnamed", "unknown")
}

pub fn level_up(level: old::LoggingLevel) -> Result<LoggingLevel, RpcError> {
    Ok(level.convert()?.value)
}

pub fn level_down(level: LoggingLevel) -> Result<old::LoggingLevel, RpcError> {
    Ok(level.convert()?.value)
}
