//! Takes the handler's results and errors to the client.

use serde::Serialize;

use super::ServerSession;
use super::calls::{Call, CallState, Work};
use crate::bridge::dialect::{Dialect, needs_meta, with_missing};
use crate::bridge::limits::internal;
use crate::bridge::outbox::{Origin, Status};
use crate::bridge::results::{ResultKind, ResultLine};
use crate::bridge::tasks::{self, Tasks};
use crate::bridge::{CallId, Instant, Transmit};
use crate::convert::tables::Sender;
use crate::syntax::read::excerpt;
use crate::v2026_07_28::*;

/// What the Tasks extension asks of a task in place of a result.
fn check_task(work: &Work, dialect: Dialect) -> Result<(), RpcError> {
    // A legacy revision cannot say it at all, and one with tasks of its own has its own rules.
    if dialect.is_legacy() || dialect.brings(Sender::Client, tasks::GET) {
        return Ok(());
    }
    if !work.method.has_tasks() {
        return Err(internal(
            "The server answered with a task, which this method does not allow",
        ));
    }
    work.abilities
        .tasks
        .then_some(())
        .ok_or_else(Tasks::missing)
}

impl ServerSession {
    /// Answers `call` with a 2026-07-28 result, a serde type of your own, or an error.
    ///
    /// The result gets the `resultType` and the cache hints that it lacks. If it is that of another
    /// method, or lacks the member that it is about, the client gets -32603. It gets that
    /// for input or a task where the method allows none too, and -32021 for a task if it has not
    /// declared the extension.
    ///
    /// An `InputRequiredResult` is checked against the client's capabilities. For a legacy client
    /// the session then gathers the answers, and hands you the retry as a new call. Any other
    /// result ends a subscription. A call that is answered already, or was cancelled, takes no answer.
    pub fn respond<T: Serialize>(
        &mut self,
        call: CallId,
        outcome: Result<T, RpcError>,
        now: Instant,
    ) {
        let Some(entry) = self.calls.remove_for_answer(call) else {
            return;
        };
        // Without a request, it is a legacy client's subscription, whose result goes nowhere.
        let origin = entry.origin.as_ref();
        let id = origin.map_or(&RequestId::Integer(0), |it| &it.id);
        match outcome.and_then(|result| ResultLine::write(id, &result)) {
            Ok(result) => self.conclude(call, entry, result, now),
            Err(error) => self.fail_call(entry, error),
        }
    }

    /// [`Self::respond`] with an error, for where there is no result to give the type.
    pub fn fail(&mut self, call: CallId, error: impl Into<RpcError>) {
        if let Some(call) = self.calls.remove_for_answer(call) {
            self.fail_call(call, error.into());
        }
    }

    fn conclude(&mut self, id: CallId, mut call: Box<Call>, mut result: ResultLine, now: Instant) {
        match &call.state {
            CallState::Working(_)
                if result.kind == ResultKind::InputRequired && call.dialect.is_legacy() =>
            {
                self.begin_round(id, call, result, now);
            }
            CallState::Working(work) => {
                if let Some(origin) = call.origin.take() {
                    let checked = self.check_result(work, call.dialect, &mut result);
                    let method = work.method.name();
                    let line =
                        checked.and_then(|()| self.result_line(call.dialect, method, result));
                    self.send_response(origin, call.dialect, line);
                }
            }
            CallState::Discovering => self.relay_discovery(call, result, now),
            _ => self.close_subscription(call, result),
        }
    }

    #[inline]
    fn check_result(
        &self,
        work: &Work,
        dialect: Dialect,
        result: &mut ResultLine,
    ) -> Result<(), RpcError> {
        result.fit(&work.method)?;
        match result.kind {
            // The questions of a later revision's own method are in its types.
            ResultKind::InputRequired if dialect.brings(Sender::Client, work.method.name()) => {
                Ok(())
            }
            ResultKind::InputRequired => self.check_required(work, dialect, &result.decode()?),
            ResultKind::Other(_) if result.kind.is_task() => check_task(work, dialect),
            _ => Ok(()),
        }
    }

    /// What the specification asks of an `InputRequiredResult`.
    pub(super) fn check_required(
        &self,
        work: &Work,
        dialect: Dialect,
        required: &InputRequiredResult,
    ) -> Result<(), RpcError> {
        let requests = || required.requests().map(|(_, request)| request);
        if requests().next().is_none() && required.request_state.is_none() {
            let message = "The server asked for input, with no request and no state";
            return Err(internal(message));
        }
        if let Some(custom) = requests().find(|it| matches!(it, InputRequest::CustomRequest(_))) {
            return Err(internal(format!(
                "The server asked for input of an unknown kind: {} has no input request `{}`",
                dialect.version(),
                excerpt(custom.method(), 40)
            )));
        }
        let is_declarable = dialect.defines(Sender::Client, &["sampling", "context"]);
        // A gateway only passes on what a server asked, perhaps in a revision that allows it.
        let abilities = match is_declarable && !self.is_relaying() {
            true => work.abilities,
            false => work.abilities.with_context(),
        };
        abilities.check(requests(), &PROTOCOL_VERSION)
    }

    /// The response in the client's revision.
    #[inline]
    pub(super) fn result_line(
        &mut self,
        dialect: Dialect,
        method: &str,
        mut result: ResultLine,
    ) -> Result<String, RpcError> {
        match (dialect.is_legacy(), &result.kind, &self.identity) {
            (true, ResultKind::Other(kind), _) => {
                let (kind, version) = (excerpt(kind, 40), dialect.version());
                let message = format!("A result of the type `{kind}` cannot be said in {version}");
                return Err(internal(message));
            }
            (false, _, Some(identity)) => result.name_server(identity),
            _ => {}
        }
        let (kind, line) = result.finish();
        let profile = self.state.profile().filter(|_| dialect.is_legacy());
        let keeps_meta = profile.is_some_and(|it| needs_meta(&it.meta.client_capabilities));
        let translated = dialect.result_down(line, method, &kind, keeps_meta)?;
        self.note_losses(method, translated.lost);
        Ok(translated.value)
    }

    /// [`Self::result_line`] for a result that the session gives.
    pub(super) fn own_result_line(
        &mut self,
        id: &RequestId,
        dialect: Dialect,
        method: &str,
        result: &impl Serialize,
    ) -> Result<String, RpcError> {
        self.result_line(dialect, method, ResultLine::write(id, result)?)
    }

    /// Gives the handler's error to each request that waits for `call`.
    pub(super) fn fail_call(&mut self, mut call: Box<Call>, mut error: RpcError) {
        let (dialect, origins) = (call.dialect, call.take_origins());
        let names_uri = error.data.as_ref().and_then(|it| it.get("uri")).is_some();
        let (method, is_retry) = match &call.state {
            CallState::Working(work) | CallState::AwaitingInput(work, _) => {
                (work.method.name(), work.rounds > 0)
            }
            CallState::Discovering => (DiscoverRequest::METHOD, false),
            _ => (SubscriptionsListenRequest::METHOD, false),
        };
        let is_about_resource = match method {
            // In a retry, the fault may lie in the answers.
            ReadResourceRequest::METHOD => names_uri || !is_retry,
            SubscriptionsListenRequest::METHOD => names_uri,
            _ => false,
        };
        let not_found = |version: &ProtocolVersion| version.code_for(RpcError::RESOURCE_NOT_FOUND);
        if is_about_resource && Some(error.code) == not_found(&PROTOCOL_VERSION) {
            error.code = not_found(dialect.version()).unwrap_or(error.code);
        }
        // No legacy revision has this code, so the model is told instead.
        let is_for_model = dialect.is_legacy()
            && method == CallToolRequest::METHOD
            && error.code == RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY;
        for origin in origins {
            let line = match is_for_model {
                true => {
                    let result = CallToolResult::error(with_missing(&error));
                    self.own_result_line(&origin.id, dialect, method, &result)
                }
                false => Err(error.clone()),
            };
            self.send_response(origin, dialect, line);
        }
        self.note_unserved(&call);
    }

    #[inline]
    pub(super) fn send_response(
        &mut self,
        origin: Origin,
        dialect: Dialect,
        line: Result<String, RpcError>,
    ) {
        match line {
            Ok(line) => self.outbox.respond_with_result(origin, line),
            Err(error) => self.refuse(origin, dialect, error),
        }
    }

    /// Sends an error under a code that the client's revision has.
    pub(super) fn refuse(&mut self, origin: Origin, dialect: Dialect, error: RpcError) {
        let error = dialect.error_down(error);
        let status = match dialect.is_legacy() {
            true => Status::Served,
            false => Status::ModernError(error.code),
        };
        self.send_error(origin, error, status);
    }

    /// For a legacy request that breaks a rule of the session.
    pub(super) fn refuse_invalid(&mut self, origin: Origin, reason: &str) {
        let error = RpcError::invalid_request().with_message(format!("Invalid request: {reason}"));
        self.send_error(origin, error, Status::Served);
    }

    pub(super) fn send_error(&mut self, origin: Origin, error: RpcError, status: Status) {
        let response = self.error_message(Some(origin.id.clone()), error, status);
        self.outbox.respond(origin, response);
    }

    pub(super) fn error_message(
        &self,
        id: Option<RequestId>,
        error: RpcError,
        status: Status,
    ) -> Transmit {
        let line = self.state.dialect().error_line(id, error);
        Transmit::new(MessageKind::Error, line).with_status(status)
    }
}
