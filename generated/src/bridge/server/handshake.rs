//! `server/discover`, and the legacy session that stands in for it.

use std::collections::BTreeMap;
use std::time::Instant;

use super::ServerSession;
use super::call::{Call, Purpose, Wishes};
use crate::bridge::outbox::{Origin, Verdict};
use crate::bridge::payloads::withdraw_tasks;
use crate::bridge::result_line::ResultLine;
use crate::bridge::translate::{self, Context};
use crate::syntax::read::excerpt;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) struct Legacy {
    pub version: ProtocolVersion,
    pub context: Context,
    /// The server's, once `initialize` is answered.
    pub capabilities: Option<ServerCapabilities>,
    /// The subscription that stands for each resource that the client watches.
    pub watched: BTreeMap<String, u64>,
    /// The subscription that stands for the list changes that it gets unasked.
    pub lists: Option<u64>,
}

impl Legacy {
    /// Refuses what the server is known not to declare.
    pub fn require(
        &self,
        capability: &str,
        is_in: impl FnOnce(&ServerCapabilities) -> bool,
    ) -> Result<(), RpcError> {
        match self.capabilities.as_ref().is_none_or(is_in) {
            true => Ok(()),
            false => Err(RpcError::method_not_found().with_message(format!(
                "Method not found: the capability `{capability}` was not declared"
            ))),
        }
    }
}

pub(super) fn unknown_level(name: &str) -> RpcError {
    RpcError::invalid_params().with_message(format!("Unknown log level: {}", excerpt(name, 40)))
}

/// Reads a request that only legacy revisions have. 2025-11-25 only adds to the earlier ones.
pub(super) fn decode_legacy<R>(envelope: &Envelope<'_>) -> Result<R, RpcError>
where
    R: TryFrom<old::RequestFromClient, Error = RpcError>,
{
    match envelope.decode()? {
        old::ClientMessage::Request(message) => message.request.try_into(),
        _ => Err(RpcError::invalid_request()),
    }
}

impl ServerSession {
    pub(super) fn initialize(&mut self, origin: Origin, envelope: &Envelope<'_>, now: Instant) {
        let legacy = match self.negotiate(&origin, envelope) {
            Ok(legacy) => legacy,
            Err(error) if error.code == RpcError::UNSUPPORTED_PROTOCOL_VERSION => {
                return self.send_error(origin, error, Verdict::Malformed);
            }
            Err(error) => return self.refuse(origin, Era::Legacy, error),
        };
        let meta = legacy.context.meta.clone();
        self.end_legacy_subscriptions();
        self.legacy = Some(Box::new(legacy));
        match &self.discovery {
            Some(discovery) => self.welcome(origin, (**discovery).clone(), now),
            None => {
                let call = Call::new(
                    Some(origin),
                    Era::Legacy,
                    Purpose::Discovery,
                    Wishes::default(),
                );
                self.start(
                    call,
                    DiscoverRequest::new(RequestParams::new(meta)).into(),
                    now,
                );
            }
        }
    }

    fn negotiate(&self, origin: &Origin, envelope: &Envelope<'_>) -> Result<Legacy, RpcError> {
        if self.outbox.is_owed_reply(origin.stream) {
            let message = "Invalid request: `initialize` cannot be part of a batch";
            return Err(RpcError::invalid_request().with_message(message));
        }
        if self
            .legacy
            .as_ref()
            .is_some_and(|legacy| legacy.capabilities.is_some())
        {
            let message = "Invalid request: the session is initialized already";
            return Err(RpcError::invalid_request().with_message(message));
        }
        if self.discovery.is_none() {
            self.admit(origin)?;
        }
        let hello = decode_legacy::<old::InitializeRequest>(envelope)?.params;
        // A legacy client can do nothing with this error but show its message.
        let version =
            (hello.protocol_version.negotiate_legacy(&self.versions)).map_err(|error| {
                let ours: Vec<_> = self.versions.iter().map(ProtocolVersion::as_str).collect();
                let message = format!(
                    "{}: this server speaks only {}",
                    error.message,
                    ours.join(", ")
                );
                error.with_message(message)
            })?;
        let mut meta = translate::session_meta(hello, &version)?;
        withdraw_tasks(&mut meta.client_capabilities.extensions);
        Ok(Legacy {
            version,
            context: Context::new(meta),
            capabilities: None,
            watched: BTreeMap::new(),
            lists: None,
        })
    }

    /// Answers `initialize`.
    pub(super) fn welcome(&mut self, origin: Origin, mut discovery: DiscoverResult, now: Instant) {
        let Some(legacy) = &mut self.legacy else {
            return self.refuse(origin, Era::Legacy, RpcError::internal_error());
        };
        withdraw_tasks(&mut discovery.capabilities.extensions);
        legacy.capabilities = Some(discovery.capabilities.clone());
        discovery.instructions = self.instructions.clone().or(discovery.instructions);
        discovery.supported_versions = vec![legacy.version.clone()];
        // A modern server may keep its name to itself, and a legacy one may not.
        let meta = discovery.meta.get_or_insert_with(ResultMetaObject::new);
        meta.server_info.get_or_insert_with(translate::unnamed);
        let line = origin.write(discovery);
        self.send_legacy_result(origin, DiscoverRequest::METHOD, line);
        self.listen_for_lists(now);
    }

    pub(super) fn send_discovery(&mut self, origin: Origin, mut discovery: DiscoverResult) {
        discovery.instructions = self.instructions.clone().or(discovery.instructions);
        discovery.supported_versions = vec![PROTOCOL_VERSION];
        let line = origin.write(discovery);
        self.send_modern_result(origin, line);
    }

    pub(super) fn relay_discovery(
        &mut self,
        origin: Origin,
        era: Era,
        result: &ResultLine,
        now: Instant,
    ) {
        match (result.decode(), era) {
            (Ok(discovery), Era::Modern) => self.send_discovery(origin, discovery),
            (Ok(discovery), Era::Legacy) => self.welcome(origin, discovery, now),
            (Err(error), _) => self.refuse(origin, era, error),
        }
    }

    pub(super) fn set_level(&mut self, origin: Origin, envelope: &Envelope<'_>) {
        let set = self.legacy.as_mut().map_or(Ok(()), |legacy| {
            legacy.require("logging", |declared| declared.logging.is_some())?;
            match decode_legacy::<old::SetLevelRequest>(envelope)?
                .params
                .level
            {
                old::LoggingLevel::Unknown(name) => Err(unknown_level(&name)),
                level => translate::level_up(level)
                    .map(|level| legacy.context.meta.log_level = Some(level)),
            }
        });
        match set {
            Ok(()) => self.send_empty(origin),
            Err(error) => self.refuse(origin, Era::Legacy, error),
        }
    }
}
