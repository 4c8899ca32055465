//! Finds the server's era: `server/discover` first, and `initialize` unless the answer is modern.

use super::call_state::{Call, CallState};
use super::lifetime::Outgoing;
use super::state::{Asked, Attempt, Discovered, Legacy, State, Step};
use super::task_tools::TaskTools;
use super::{CallError, ClientSession, Help, Reply};
use crate::bridge::dialect::{self, Dialect};
use crate::bridge::ids::OurId;
use crate::bridge::limits::internal;
use crate::bridge::{Instant, Transmit};
use crate::syntax::read::excerpt;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

fn versions_in(error: &CallError, decoder: &Decoder) -> Vec<ProtocolVersion> {
    match error {
        CallError::Server(error) => dialect::supported_in(error, decoder).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn is_modern_refusal(error: &CallError) -> bool {
    matches!(error, CallError::Server(error) if error.is_modern())
}

impl ClientSession {
    /// Keeps a request until the session is ready for it. The first one begins the opening.
    pub(super) fn hold(
        &mut self,
        Outgoing {
            id,
            waiter,
            request,
            ..
        }: Outgoing,
        now: Instant,
    ) {
        let method = request.method().to_owned();
        let as_probe = matches!(request, RequestFromClient::DiscoverRequest(_)).then_some(id);
        let state = CallState::Held(waiter, Box::new(request));
        self.calls.insert(id, Call::new(method, state));
        match self.state {
            State::Legacy(_) => self.survey_tools(now),
            _ if self.state.is_being_opened() => {}
            _ => self.begin(as_probe, now),
        }
    }

    /// Sends what a legacy session has held, as far as it is ready now.
    pub(super) fn release_held(&mut self, now: Instant) {
        for (id, held) in self.calls.take_held() {
            if let CallState::Held(waiter, request) = held.state {
                self.dispatch_or_fail(Outgoing::new(id, waiter, *request), now);
            }
        }
    }

    /// A server takes only one `initialize`, so an overdue one gets a little more time first.
    fn begin(&mut self, as_probe: Option<OurId>, now: Instant) {
        let deadline = now.checked_add(self.limits.probe_timeout);
        match self.state.opening().map(|it| it.is_initialize_open()) {
            Some(true) => self.state.enter(Step::AwaitingLateAnswer, deadline),
            _ => self.begin_anew(as_probe, now),
        }
    }

    fn begin_anew(&mut self, as_probe: Option<OurId>, now: Instant) {
        let modern = self.nearest_modern(ProtocolVersion::ENABLED);
        match modern.filter(|_| !self.probe.is_left_out()) {
            Some(dialect) => self.probe(as_probe, dialect, Attempt::First, now),
            None => self.initialize(ProtocolVersion::ENABLED, Attempt::First, now),
        }
    }

    fn probe(&mut self, id: Option<OurId>, dialect: Dialect, attempt: Attempt, now: Instant) {
        let id = id.unwrap_or_else(|| self.ids.request());
        let request = DiscoverRequest::new(RequestParams::new(self.meta()));
        match dialect.down(&ClientMessage::request(id.on_wire(), request)) {
            Ok(line) => self.send_request(id, line.value),
            Err(error) => return self.fail_held(&CallError::Refused(error)),
        }
        self.probe.note_sent(self.can_fall_back(attempt));
        let step = Step::Probing(id, dialect, attempt);
        self.state
            .enter(step, self.probe_deadline(id, attempt, now));
    }

    /// Unless silence leads to `initialize`, there is no reason to hurry.
    pub(super) fn probe_deadline(
        &self,
        id: OurId,
        attempt: Attempt,
        now: Instant,
    ) -> Option<Instant> {
        now.checked_add(match self.falls_back_on_silence(id, attempt) {
            true => self.limits.probe_timeout,
            false => self.limits.response_timeout,
        })
    }

    fn falls_back_on_silence(&self, probe: OurId, attempt: Attempt) -> bool {
        self.can_fall_back(attempt) && self.has_reached_server(probe)
    }

    fn can_fall_back(&self, attempt: Attempt) -> bool {
        attempt == Attempt::First && self.latest_legacy(ProtocolVersion::ENABLED).is_some()
    }

    /// The modern revision of ours among those `offered` that is nearest to 2026-07-28.
    fn nearest_modern(&self, offered: &[ProtocolVersion]) -> Option<Dialect> {
        Dialect::all_in(&self.versions).find(|it| !it.is_legacy() && offered.contains(it.version()))
    }

    /// The latest legacy revision of ours among those `offered`.
    fn latest_legacy(&self, offered: &[ProtocolVersion]) -> Option<Dialect> {
        Dialect::all_in(&self.versions).rfind(|it| it.is_legacy() && offered.contains(it.version()))
    }

    fn initialize(&mut self, offered: &[ProtocolVersion], attempt: Attempt, now: Instant) {
        let Some(dialect) = self.latest_legacy(offered) else {
            return self.fail_held(&self.no_common_version(offered));
        };
        let id = self.ids.request();
        match dialect.hello_down(id, self.legacy_meta()) {
            Ok(line) => self.send_request(id, line),
            Err(error) => return self.fail_held(&CallError::Refused(error)),
        }
        let deadline = now.checked_add(self.limits.response_timeout);
        let step = Step::Initializing(id, dialect, attempt);
        self.state.enter(step, deadline);
    }

    fn no_common_version(&self, offered: &[ProtocolVersion]) -> CallError {
        let list = |versions: &[ProtocolVersion]| {
            let names: Vec<_> = versions.iter().map(ProtocolVersion::as_str).collect();
            excerpt(&names.join(", "), 160)
        };
        let (theirs, ours) = (list(offered), list(&self.versions));
        CallError::Refused(internal(format!(
            "The server speaks [{theirs}], and this client [{ours}]"
        )))
    }

    /// Reads the outcome of the request `id` while the session opens. A result is its whole line.
    pub(super) fn read_opening(
        &mut self,
        id: OurId,
        outcome: Result<&str, CallError>,
        now: Instant,
    ) {
        let Some(opening) = self.state.opening() else {
            return;
        };
        match opening.step {
            Step::Probing(probe, dialect, attempt) if probe == id => {
                self.read_probe(outcome, dialect, attempt, now)
            }
            Step::Initializing(hello, dialect, attempt) if hello == id => {
                if let Err(error) = outcome.and_then(|line| self.welcome(line, now)) {
                    self.initialize_failed(&error, dialect, attempt, now);
                }
            }
            _ => match (opening.take_earlier(id), outcome) {
                (Some(Asked::Probe(dialect)), Ok(line)) => self.read_late_probe(line, dialect, now),
                (Some(Asked::Initialize), outcome) => self.read_late_welcome(outcome, now),
                _ => {}
            },
        }
    }

    fn read_probe(
        &mut self,
        outcome: Result<&str, CallError>,
        asked: Dialect,
        attempt: Attempt,
        now: Instant,
    ) {
        // Some legacy servers answer any method with `{}`.
        let error = match outcome.and_then(|line| self.discovery_in(line, asked)) {
            Ok((Some(discovered), _)) => return self.open_modern(discovered, now),
            Ok((None, offered)) => return self.initialize(&offered, Attempt::Second, now),
            Err(error) => error,
        };
        match &error {
            CallError::Server(refusal)
                if refusal.code == RpcError::UNSUPPORTED_PROTOCOL_VERSION =>
            {
                let offered = versions_in(&error, &self.limits.decoder);
                match (self.nearest_modern(&offered), attempt) {
                    (Some(dialect), Attempt::First) => {
                        self.probe(None, dialect, Attempt::Second, now)
                    }
                    // No fallback, unless the server itself names a legacy revision.
                    (None, _) if self.latest_legacy(&offered).is_some() => {
                        self.initialize(&offered, Attempt::Second, now);
                    }
                    _ => self.fail_held(&error),
                }
            }
            _ if is_modern_refusal(&error) => {
                let (dialect, outcome) = (asked, Some(Err(error)));
                self.open_modern(Discovered { dialect, outcome }, now);
            }
            _ if self.can_fall_back(attempt) => {
                self.initialize(ProtocolVersion::ENABLED, Attempt::First, now);
            }
            _ => self.fail_held(&error),
        }
    }

    /// The modern revision that a probe's result leads to, if any, and the versions that it offers.
    fn discovery_in(
        &self,
        line: &str,
        asked: Dialect,
    ) -> Result<(Option<Discovered>, Vec<ProtocolVersion>), CallError> {
        let offered =
            dialect::offered_in(line, &self.limits.decoder).map_err(CallError::Unreadable)?;
        // A server may answer in a revision of its own, whichever it was asked in.
        let dialect = offered.contains(asked.version()).then_some(asked);
        let Some(dialect) = dialect.or_else(|| self.nearest_modern(&offered)) else {
            return Ok((None, offered));
        };
        let read = || {
            let reply = Reply::new(
                DiscoverRequest::METHOD,
                asked
                    .result_up(line, DiscoverRequest::METHOD, &self.limits.decoder)?
                    .value,
            )
            .within(&self.limits.decoder);
            reply.parse::<DiscoverRequest>().map(|_| reply)
        };
        let reply = (dialect == asked).then(read).transpose();
        let outcome = reply.map_err(CallError::Unreadable)?.map(Ok);
        Ok((Some(Discovered { dialect, outcome }), offered))
    }

    /// A modern server that was only slow to start answers the probe after all.
    fn read_late_probe(&mut self, line: &str, asked: Dialect, now: Instant) {
        let discovered = self.discovery_in(line, asked).ok().and_then(|(it, _)| it);
        if let (Some(_), Some(opening)) = (&discovered, self.state.opening()) {
            opening.late_discovery = discovered;
            if !opening.is_initialize_open() {
                self.open_by_late_probe(now);
            }
        }
    }

    fn read_late_welcome(&mut self, outcome: Result<&str, CallError>, now: Instant) {
        let is_welcome = outcome.and_then(|line| self.welcome(line, now)).is_ok();
        if is_welcome || self.open_by_late_probe(now) {
            return;
        }
        if self.state.opening().map(|it| it.step) == Some(Step::AwaitingLateAnswer) {
            self.begin_anew(None, now);
        }
    }

    /// Says whether there was a late result to open the session with.
    fn open_by_late_probe(&mut self, now: Instant) -> bool {
        let Some(late) = self.state.opening().and_then(|it| it.late_discovery.take()) else {
            return false;
        };
        self.open_modern(late, now);
        true
    }

    /// A version that the server names in place of the one that was `asked` for is tried once.
    fn initialize_failed(
        &mut self,
        error: &CallError,
        asked: Dialect,
        attempt: Attempt,
        now: Instant,
    ) {
        if self.open_by_late_probe(now) {
            return;
        }
        let mut offered = versions_in(error, &self.limits.decoder);
        offered.retain(|it| it != asked.version() && self.versions.contains(it));
        let modern = self
            .nearest_modern(&offered)
            .filter(|_| attempt == Attempt::First);
        let can_initialize = attempt != Attempt::Last && self.latest_legacy(&offered).is_some();
        match (modern, can_initialize) {
            // Without a modern code, a server that has just failed the probe would again.
            (Some(dialect), _) if is_modern_refusal(error) || !can_initialize => {
                self.probe(None, dialect, Attempt::Second, now)
            }
            (_, true) => self.initialize(&offered, Attempt::Last, now),
            _ => self.fail_held(error),
        }
    }

    /// The calls that have waited as long have failed already. Later ones still need a session.
    pub(super) fn opening_timed_out(&mut self, now: Instant) {
        let Some(opening) = self.state.opening() else {
            return;
        };
        let step = opening.step;
        opening.note_overdue();
        match step {
            _ if self.open_by_late_probe(now) => {}
            Step::Probing(id, _, attempt) if self.falls_back_on_silence(id, attempt) => {
                self.initialize(ProtocolVersion::ENABLED, Attempt::First, now);
            }
            _ if self.calls.in_flight() == 0 => {
                self.fail_held(&CallError::TimedOut(self.limits.response_timeout))
            }
            Step::AwaitingLateAnswer => self.begin_anew(None, now),
            _ => self.begin(None, now),
        }
    }

    fn welcome(&mut self, line: &str, now: Instant) -> Result<(), CallError> {
        let mut discovery =
            Dialect::welcome_up(line, &self.limits.decoder).map_err(CallError::Unreadable)?;
        let offered = std::mem::replace(&mut discovery.supported_versions, vec![PROTOCOL_VERSION]);
        let dialect = self.latest_legacy(&offered);
        let dialect = dialect.ok_or_else(|| self.no_common_version(&offered))?;
        dialect.capabilities_up(&mut discovery.capabilities);
        let ready = old::ClientMessage::notification(old::InitializedNotification::new());
        self.outbox
            .push(Transmit::new(MessageKind::Notification, ready.to_string()));
        let legacy = Legacy {
            dialect,
            discovery,
            log_level: None,
            knows_roots: self.roots.is_some(),
            settling: self.roots.is_some().then(|| self.begin_settling(now)),
            task_tools: TaskTools::declared_in(line).filter(|_| self.help == Help::Tasks),
        };
        self.open(State::Legacy(Box::new(legacy)), None, now);
        Ok(())
    }

    fn open_modern(&mut self, Discovered { dialect, outcome }: Discovered, now: Instant) {
        let mut state = State::Modern(dialect, None);
        outcome
            .iter()
            .flatten()
            .for_each(|reply| state.learn(reply));
        self.open(state, outcome, now);
    }

    /// Sends what was held, in order. The probe's outcome serves the calls that ask the same.
    fn open(&mut self, state: State, probed: Option<Result<Reply, CallError>>, now: Instant) {
        let State::Opening(opening) = std::mem::replace(&mut self.state, state) else {
            return;
        };
        self.probe.note_opened(self.state.dialect());
        // Each was written once already, so none fails.
        let mut notifications = opening.notifications.into_iter().peekable();
        for (id, held) in self.calls.take_all() {
            let CallState::Held(waiter, request) = held.state else {
                continue;
            };
            let call = waiter.call;
            while let Some((_, earlier)) = notifications.next_if(|(place, _)| *place < call) {
                _ = self.send_notification(earlier);
            }
            match (*request, &probed) {
                (RequestFromClient::DiscoverRequest(_), Some(outcome)) => {
                    self.tell(call, outcome.clone())
                }
                (request, _) => self.dispatch_or_fail(Outgoing::new(id, waiter, request), now),
            }
        }
        notifications.for_each(|(_, later)| _ = self.send_notification(later));
    }

    /// The next request will try again from the start.
    pub(super) fn fail_held(&mut self, error: &CallError) {
        // A server that the probe has wedged says nothing.
        if !matches!(error, CallError::TimedOut(_)) {
            self.probe.note_refused();
        }
        self.state.enter(Step::Idle, None);
        if let Some(opening) = self.state.opening() {
            opening.notifications.clear();
        }
        self.fail_all(error);
    }
}
