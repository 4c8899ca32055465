//! `server/discover`, and the legacy session that stands in for it.

use super::ServerSession;
use super::calls::{Call, CallState};
use super::profile::{Hello, Profile};
use super::state::{State, Welcome};
use crate::bridge::Instant;
use crate::bridge::dialect::{self, Dialect};
use crate::bridge::limits::internal;
use crate::bridge::outbox::{Origin, Status};
use crate::bridge::results::{Method, ResultLine};
use crate::syntax::read::excerpt;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

pub(super) fn unknown_level(name: &str) -> RpcError {
    RpcError::invalid_params().with_message(format!("Unknown log level: {}", excerpt(name, 40)))
}

/// Reads a request that only legacy revisions have. 2025-11-25 only adds to the earlier ones.
pub(super) fn decode_session_request<R>(envelope: &Envelope<'_>) -> Result<R, RpcError>
where
    R: TryFrom<old::RequestFromClient, Error = RpcError>,
{
    match envelope.decode()? {
        old::ClientMessage::Request(message) => message.request.try_into(),
        _ => Err(RpcError::invalid_request()),
    }
}

fn under_id(response: &str, id: &RequestId) -> Result<String, RpcError> {
    Envelope::parse_with(&Decoder::UNLIMITED, response)?.forward_as(id)
}

impl ServerSession {
    pub(super) fn initialize(&mut self, origin: Origin, envelope: &Envelope<'_>, now: Instant) {
        let hello =
            || decode_session_request::<old::InitializeRequest>(envelope).map(|it| it.params);
        match &self.state {
            _ if self.outbox.is_batch(origin.stream) => {
                self.refuse_invalid(origin, "`initialize` cannot be part of a batch");
            }
            State::New => match hello().and_then(|hello| self.negotiate(&origin, hello)) {
                Ok(profile) => self.begin_session(origin, profile, now),
                Err(error) if error.is_modern() => {
                    self.send_error(origin, error, Status::Malformed)
                }
                Err(error) => self.send_error(origin, error, Status::Served),
            },
            // Some tunnels send it again whenever they reconnect.
            State::Legacy(profile, welcome)
                if (hello().and_then(|mut it| Hello::of(&mut it)))
                    .is_ok_and(|it| profile.said(&it)) =>
            {
                let again = under_id(&welcome.line, &origin.id);
                self.send_response(origin, self.state.dialect(), again);
            }
            State::Initializing(..) => {
                self.refuse_invalid(origin, "an earlier `initialize` still waits for its result");
            }
            _ => self.refuse_invalid(origin, "the session is initialized already"),
        }
    }

    fn negotiate(
        &self,
        origin: &Origin,
        hello: old::InitializeRequestParams,
    ) -> Result<Profile, RpcError> {
        // A legacy client can do nothing with this error but show its message.
        let version = hello.protocol_version.negotiate_legacy(&self.versions);
        let version = version.map_err(|mut error| {
            let ours: Vec<_> = self.versions.iter().map(ProtocolVersion::as_str).collect();
            error.message += &format!(": this server speaks only {}", ours.join(", "));
            if !self.speaks(Era::Legacy) {
                error.message += ", without `initialize`";
            }
            error
        })?;
        let dialect = Dialect::all_in(&[version]).next();
        let dialect = dialect.ok_or_else(RpcError::internal_error)?;
        if self.is_relaying() {
            self.admit(origin, dialect)?;
        }
        Profile::new(dialect, hello, &self.limits.decoder)
    }

    fn begin_session(&mut self, origin: Origin, profile: Profile, now: Instant) {
        let dialect = profile.dialect;
        match self.discovery.as_deref().cloned() {
            Some(discovery) => {
                self.state.initialize(profile, self.ids.call());
                self.welcome(origin, discovery, now);
            }
            None => {
                let request = DiscoverRequest::new(RequestParams::new(profile.meta.clone()));
                let call = Call::new(Some(origin), dialect, CallState::Discovering);
                let call = self.start(call, Box::new(request.into()), now);
                self.state.initialize(profile, call);
            }
        }
    }

    /// Answers `initialize`.
    fn welcome(&mut self, origin: Origin, mut discovery: DiscoverResult, now: Instant) {
        let dialect = self.state.dialect();
        dialect::withdraw_modern_only(&mut discovery.capabilities.extensions);
        self.carrier.narrow(&mut discovery.capabilities);
        let meta = discovery.meta.get_or_insert_with(ResultMetaObject::new);
        meta.server_info.get_or_insert_with(dialect::unnamed);
        let line = self.discovery_line(&RequestId::Integer(0), dialect, &mut discovery);
        let response = line.clone().and_then(|line| under_id(&line, &origin.id));
        self.send_response(origin, dialect, response);
        let Ok(mut line) = line else {
            return self.end_unopened_session();
        };
        line.shrink_to_fit();
        let capabilities = discovery.capabilities;
        self.state.welcome(Welcome { capabilities, line });
        self.listen_for_lists(now);
    }

    pub(super) fn send_discovery(
        &mut self,
        origin: Origin,
        dialect: Dialect,
        mut discovery: DiscoverResult,
    ) {
        let line = self.discovery_line(&origin.id, dialect, &mut discovery);
        self.send_response(origin, dialect, line);
    }

    fn discovery_line(
        &mut self,
        id: &RequestId,
        dialect: Dialect,
        discovery: &mut DiscoverResult,
    ) -> Result<String, RpcError> {
        if let Some(instructions) = &self.instructions {
            discovery.instructions = Some(instructions.to_string());
        }
        discovery.supported_versions = match dialect.is_legacy() {
            true => vec![dialect.version().clone()],
            false => self.modern_versions(),
        };
        self.own_result_line(id, dialect, DiscoverRequest::METHOD, discovery)
    }

    /// The handler has answered a relayed `server/discover` or `initialize`.
    pub(super) fn relay_discovery(
        &mut self,
        mut call: Box<Call>,
        mut result: ResultLine,
        now: Instant,
    ) {
        let fitted = result.fit(&Method::named(DiscoverRequest::METHOD));
        let discovery = match fitted.and_then(|()| result.decode()) {
            Ok(discovery) => discovery,
            Err(error) => return self.fail_call(call, error),
        };
        match call.origin.take() {
            Some(origin) if call.dialect.is_legacy() => self.welcome(origin, discovery, now),
            Some(origin) => self.send_discovery(origin, call.dialect, discovery),
            None => {}
        }
    }

    /// `call` has ended without a result.
    pub(super) fn note_unserved(&mut self, call: &Call) {
        if matches!(call.state, CallState::Discovering) && call.dialect.is_legacy() {
            self.end_unopened_session();
        }
    }

    /// The requests that did not wait for the result of `initialize` fail with it.
    fn end_unopened_session(&mut self) {
        let Some(initialize) = self.state.refuse() else {
            return;
        };
        let later = self.calls.after(Some(initialize));
        let legacy = later.filter(|(_, call)| call.dialect.is_legacy());
        for call in Vec::from_iter(legacy.map(|(call, _)| call)) {
            let error = internal("The session did not open: `initialize` failed");
            self.end_with_error(call, error);
        }
    }

    /// Refuses what the server is known not to declare.
    pub(super) fn require(
        &self,
        capability: &str,
        is_in: impl FnOnce(&ServerCapabilities) -> bool,
    ) -> Result<(), RpcError> {
        match self.state.declared().is_none_or(is_in) {
            true => Ok(()),
            false => Err(RpcError::method_not_found().with_message(format!(
                "Method not found: the capability `{capability}` was not declared"
            ))),
        }
    }

    pub(super) fn set_level(&mut self, origin: Origin, envelope: &Envelope<'_>) {
        let declared = self.require("logging", |declared| declared.logging.is_some());
        let request =
            declared.and_then(|()| decode_session_request::<old::SetLevelRequest>(envelope));
        let level = request.and_then(|request| match request.params.level {
            old::LoggingLevel::Unknown(name) => Err(unknown_level(&name)),
            level => dialect::level_up(level),
        });
        match level {
            Ok(level) => {
                if let Some(profile) = self.state.profile_mut() {
                    profile.meta.log_level = Some(level);
                }
                self.outbox.respond_empty(origin);
            }
            Err(error) => self.send_error(origin, error, Status::Served),
        }
    }
}
