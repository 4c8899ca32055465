//! What a legacy session says once, and a modern request each time.

use super::extensions::{MODERN_ONLY, NEEDING_META};
use super::{CONVERTER, Dialect, READ_AS, lines};
use crate::bridge::ids::OurId;
use crate::bridge::results::{result_in, write};
use crate::convert::tables::Sender;
use crate::json::split::most_items;
use crate::message::payload::decode_at;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::meta_legacy_session_helpers::LegacySession;
use crate::v2026_07_28::*;

const SUPPORTED_VERSIONS: &str = "supportedVersions";

impl Dialect {
    /// The `_meta` of a client that said `hello`, less what it cannot use in this revision.
    pub fn hello_up(
        self,
        hello: old::InitializeRequestParams,
        decoder: &Decoder,
    ) -> Result<RequestMetaObject, RpcError> {
        // Some of what is free-form there is typed in 2026-07-28.
        let capabilities = write(&hello.capabilities)?;
        decoder.admit_items("/params/capabilities", || most_items(&capabilities))?;
        let message = old::ClientMessage::request(0, old::InitializeRequest::new(hello));
        let line = CONVERTER.encode(&message, self.0)?.value;
        drop(message);
        let hello: old::InitializeRequest = Decoder::UNLIMITED.decode(&line)?;
        let mut meta = LegacySession::new(hello.params)?.value.meta;
        meta.protocol_version = PROTOCOL_VERSION;
        withdraw_modern_only(&mut meta.client_capabilities.extensions);
        Ok(meta)
    }

    /// The line of `initialize` for the client that `meta` describes.
    pub fn hello_down(self, id: OurId, mut meta: RequestMetaObject) -> Result<String, RpcError> {
        withdraw_modern_only(&mut meta.client_capabilities.extensions);
        let client: old::Implementation = meta.client_info.unwrap_or_else(unnamed).convert()?.value;
        let capabilities: old::ClientCapabilities = meta.client_capabilities.convert()?.value;
        let hello = old::InitializeRequestParams::new(capabilities, client, self.0.clone());
        let message = old::ClientMessage::request(id.on_wire(), old::InitializeRequest::new(hello));
        Ok(CONVERTER.encode(&message, self.0)?.value)
    }

    /// The result of `initialize`, with its version as the only supported one.
    pub fn welcome_up(line: &str, decoder: &Decoder) -> Result<DiscoverResult, RpcError> {
        let welcome = lines(Sender::Server, CONVERTER, decoder)
            .decode_response::<DiscoverRequest>(line, READ_AS)?;
        welcome.value.into_result()
    }

    /// Makes what a server of this revision declared say the same in 2026-07-28.
    pub fn capabilities_up(self, declared: &mut ServerCapabilities) {
        withdraw_modern_only(&mut declared.extensions);
        // Where it has no such capability, a server completes arguments without declaring it.
        let has_arguments = declared.prompts.is_some() || declared.resources.is_some();
        if has_arguments && !self.defines(Sender::Server, &["completions"]) {
            declared.completions.get_or_insert_default();
        }
    }
}

/// The versions in the result of `server/discover`, which every modern revision lists alike.
pub fn offered_in(line: &str, decoder: &Decoder) -> Result<Vec<ProtocolVersion>, RpcError> {
    let offered = result_in(line).and_then(|result| result.get(SUPPORTED_VERSIONS));
    let path = format!("/result/{SUPPORTED_VERSIONS}");
    let offered = decode_at(decoder, offered.as_ref().map(JsonValue::as_json), path);
    Ok(offered.map_err(|error| error.with_code(RpcError::INTERNAL_ERROR))?)
}

/// Some extensions do not apply under a legacy version, whatever either side declares.
pub fn withdraw_modern_only(extensions: &mut Option<JsonMap<JsonObject>>) {
    extensions.take_if(|declared| {
        let withdrawn = MODERN_ONLY.iter().filter_map(|id| declared.remove(id));
        withdrawn.count() > 0 && declared.is_empty()
    });
}

/// Whether the client declares an extension that lives in `_meta`.
pub fn needs_meta(client: &ClientCapabilities) -> bool {
    let declared = client.extensions.as_ref();
    declared.is_some_and(|all| NEEDING_META.iter().any(|id| all.contains_key(id)))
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
