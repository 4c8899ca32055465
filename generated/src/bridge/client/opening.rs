//! Finds the server's era: `server/discover` first, and `initialize` unless the answer is modern.

use std::time::Instant;

use super::{CallError, ClientSession, Reply};
use crate::bridge::limits::internal;
use crate::bridge::payloads::withdraw_tasks;
use crate::bridge::{Transmit, translate};
use crate::syntax::read::excerpt;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

#[derive(Debug)]
pub(super) enum State {
    New,
    Opening(Opening),
    Modern,
    Legacy(Box<Legacy>),
    Closed,
}

#[derive(Debug)]
pub(super) struct Opening {
    /// The request whose answer is awaited.
    id: u64,
    since: Instant,
    step: Step,
}

#[derive(Debug)]
enum Step {
    Probe {
        is_second: bool,
    },
    Initialize {
        /// A server that was only slow to start still answers the probe, and may refuse this.
        probe: Option<u64>,
        is_probe_open: bool,
        late_discovery: Option<Reply>,
    },
}

#[derive(Debug)]
pub(super) struct Legacy {
    pub version: ProtocolVersion,
    pub discovery: DiscoverResult,
    /// The last one that was set.
    pub log_level: Option<LoggingLevel>,
}

impl ClientSession {
    pub(super) fn legacy(&self) -> Result<&Legacy, RpcError> {
        match &self.state {
            State::Legacy(legacy) => Ok(legacy),
            _ => Err(internal("The session is not open")),
        }
    }

    pub(super) fn is_legacy(&self) -> bool {
        matches!(self.state, State::Legacy(_))
    }

    pub(super) fn hold(&mut self, call: u64, request: RequestFromClient, now: Instant) {
        let is_discovery = matches!(request, RequestFromClient::DiscoverRequest(_));
        self.held.insert(call, request);
        match self.state {
            State::New if self.versions.contains(&PROTOCOL_VERSION) => {
                let id = if is_discovery { call } else { self.next_id() };
                self.probe(id, false, now);
            }
            State::New => self.initialize(ProtocolVersion::ENABLED, None, now),
            _ => {}
        }
    }

    fn probe(&mut self, id: u64, is_second: bool, since: Instant) {
        let request = DiscoverRequest::new(RequestParams::new(self.meta()));
        self.send_request(id, ClientMessage::request(id, request).to_string());
        let step = Step::Probe { is_second };
        self.state = State::Opening(Opening { id, since, step });
    }

    /// Asks for the latest legacy revision of ours among those `offered`.
    fn initialize(&mut self, offered: &[ProtocolVersion], probe: Option<u64>, since: Instant) {
        let legacy = offered
            .iter()
            .filter(|version| version.era() == Some(Era::Legacy));
        let Some(version) = legacy
            .filter(|it| self.versions.contains(it))
            .max()
            .cloned()
        else {
            return self.fail_held(&CallError::Refused(self.no_common_version(offered)));
        };
        let (id, mut meta) = (self.next_id(), self.meta());
        withdraw_tasks(&mut meta.client_capabilities.extensions);
        match translate::initialize_line(id, meta, &version) {
            Ok(line) => self.send_request(id, line),
            Err(error) => return self.fail_held(&CallError::Refused(error)),
        }
        let step = Step::Initialize {
            probe,
            is_probe_open: false,
            late_discovery: None,
        };
        self.state = State::Opening(Opening { id, since, step });
    }

    fn has_legacy_version(&self) -> bool {
        self.versions
            .iter()
            .any(|version| *version != PROTOCOL_VERSION)
    }

    fn no_common_version(&self, offered: &[ProtocolVersion]) -> RpcError {
        let list = |versions: &[ProtocolVersion]| {
            let names: Vec<_> = versions.iter().map(ProtocolVersion::as_str).collect();
            excerpt(&names.join(", "), 160)
        };
        let (theirs, ours) = (list(offered), list(&self.versions));
        internal(format!(
            "The server speaks [{theirs}], and this client [{ours}]"
        ))
    }

    pub(super) fn opening_deadline(&self) -> Option<Instant> {
        let State::Opening(opening) = &self.state else {
            return None;
        };
        // Without a revision to fall back on, there is no reason to hurry.
        let timeout = match opening.step {
            Step::Probe { is_second: false } if self.has_legacy_version() => {
                self.limits.probe_timeout
            }
            _ => self.limits.response_timeout,
        };
        opening.since.checked_add(timeout)
    }

    /// The request that opens the session, while its answer is awaited.
    pub(super) fn opening_id(&self) -> Option<u64> {
        match &self.state {
            State::Opening(opening) => Some(opening.id),
            _ => None,
        }
    }

    /// The probe that `initialize` followed, and whether it is still unanswered.
    fn earlier_probe(&mut self) -> Option<(u64, &mut bool)> {
        match &mut self.state {
            State::Opening(Opening {
                step:
                    Step::Initialize {
                        probe,
                        is_probe_open,
                        ..
                    },
                ..
            }) => Some(((*probe)?, is_probe_open)),
            _ => None,
        }
    }

    /// The request that an error without an id means while the session opens.
    pub(super) fn oldest_opening_request(&mut self) -> Option<u64> {
        let probe = self
            .earlier_probe()
            .and_then(|(id, is_open)| is_open.then_some(id));
        probe.or(self.opening_id())
    }

    pub(super) fn note_probe_answered(&mut self, id: u64) {
        if let Some((probe, is_open)) = self.earlier_probe() {
            *is_open &= probe != id;
        }
    }

    /// Reads a result that comes while the session opens.
    pub(super) fn opening_result(&mut self, id: u64, envelope: &Envelope<'_>, now: Instant) {
        self.note_probe_answered(id);
        let State::Opening(opening) = &mut self.state else {
            return;
        };
        let reply = Reply::new(DiscoverRequest::METHOD, envelope.as_json());
        let offered = reply
            .parse::<DiscoverRequest>()
            .map(|it| it.supported_versions);
        match (&mut opening.step, offered) {
            (
                Step::Initialize {
                    probe,
                    late_discovery,
                    ..
                },
                Ok(offered),
            ) if *probe == Some(id) && offered.contains(&PROTOCOL_VERSION) => {
                *late_discovery = Some(reply);
            }
            _ if id != opening.id => {}
            (Step::Initialize { .. }, _) => {
                if let Err(error) = self.welcome(envelope, now) {
                    self.opening_failed(error, now);
                }
            }
            (Step::Probe { .. }, Ok(offered)) if offered.contains(&PROTOCOL_VERSION) => {
                self.open(State::Modern, Some(Ok(reply)), now);
            }
            (Step::Probe { .. }, Ok(offered)) => self.initialize(&offered, None, now),
            // Some legacy servers answer any method with `{}`.
            (Step::Probe { .. }, Err(error)) => {
                self.opening_failed(CallError::Unreadable(error), now)
            }
        }
    }

    /// The request that opens the session got an error, no answer, or one that cannot be read.
    pub(super) fn opening_failed(&mut self, error: CallError, now: Instant) {
        let State::Opening(Opening { id, step, .. }) =
            std::mem::replace(&mut self.state, State::New)
        else {
            return;
        };
        let modern = match &error {
            CallError::Server(error) if error.is_modern() => Some(error),
            _ => None,
        };
        let offered = modern
            .and_then(RpcError::supported_versions)
            .unwrap_or_default();
        let offers_ours = offered.contains(&PROTOCOL_VERSION);
        match (step, modern.map(|error| error.code)) {
            (
                Step::Initialize {
                    late_discovery: Some(reply),
                    ..
                },
                _,
            ) => {
                self.open(State::Modern, Some(Ok(reply)), now);
            }
            (Step::Probe { is_second: false } | Step::Initialize { probe: Some(_), .. }, _)
                if offers_ours =>
            {
                let id = self.next_id();
                self.probe(id, true, now);
            }
            (Step::Probe { is_second: false }, None) if self.has_legacy_version() => {
                self.initialize(ProtocolVersion::ENABLED, Some(id), now);
                if let Some((_, is_open)) = self.earlier_probe() {
                    *is_open = matches!(error, CallError::TimedOut(_));
                }
            }
            (Step::Probe { .. }, Some(RpcError::UNSUPPORTED_PROTOCOL_VERSION)) => {
                // No fallback, unless the server itself names a legacy revision.
                match ProtocolVersion::latest_common(&self.versions, &offered) {
                    Some(_) if !offers_ours => self.initialize(&offered, None, now),
                    _ => self.fail_held(&error),
                }
            }
            (Step::Probe { .. }, Some(_)) => self.open(State::Modern, Some(Err(error)), now),
            _ => self.fail_held(&error),
        }
    }

    fn welcome(&mut self, envelope: &Envelope<'_>, now: Instant) -> Result<(), CallError> {
        let mut discovery = translate::discovery_up(envelope).map_err(CallError::Unreadable)?;
        let offered = std::mem::replace(&mut discovery.supported_versions, vec![PROTOCOL_VERSION]);
        let version = ProtocolVersion::latest_common(&self.versions, &offered);
        let Some(version) = version.filter(|version| version.era() == Some(Era::Legacy)) else {
            return Err(CallError::Refused(self.no_common_version(&offered)));
        };
        withdraw_tasks(&mut discovery.capabilities.extensions);
        let ready = old::ClientMessage::notification(old::InitializedNotification::new());
        self.outbox
            .push(Transmit::new(MessageKind::Notification, ready.to_string()));
        let legacy = Legacy {
            version,
            discovery,
            log_level: None,
        };
        self.open(State::Legacy(Box::new(legacy)), None, now);
        Ok(())
    }

    /// Sends the requests that were held. The probe's outcome serves those that ask the same.
    fn open(&mut self, state: State, probed: Option<Result<Reply, CallError>>, now: Instant) {
        self.state = state;
        let mut notifications = std::mem::take(&mut self.held_notifications)
            .into_iter()
            .peekable();
        for (call, request) in std::mem::take(&mut self.held) {
            while let Some((_, earlier)) = notifications.next_if(|(after, _)| *after < call) {
                self.outbox.push(earlier);
            }
            match (request, &probed) {
                (RequestFromClient::DiscoverRequest(_), Some(outcome)) => {
                    self.finish(call, outcome.clone())
                }
                (request, _) => {
                    if let Err(error) = self.dispatch(call, request, now) {
                        self.finish(call, Err(CallError::Refused(error)));
                    }
                }
            }
        }
        notifications.for_each(|(_, later)| self.outbox.push(later));
    }

    /// The next request will try again from the start.
    fn fail_held(&mut self, error: &CallError) {
        self.state = State::New;
        self.held_notifications.clear();
        for call in std::mem::take(&mut self.held).into_keys() {
            self.finish(call, Err(error.clone()));
        }
    }
}
