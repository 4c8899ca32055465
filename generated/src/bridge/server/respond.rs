//! Takes the handler's results and errors to the client.

use std::time::Instant;

use serde::Serialize;

use super::ServerSession;
use super::call::{Call, Purpose};
use crate::bridge::abilities::Abilities;
use crate::bridge::limits::internal;
use crate::bridge::outbox::{Origin, Verdict};
use crate::bridge::result_line::{ResultKind, ResultLine};
use crate::bridge::{CallId, Transmit, translate};
use crate::syntax::read::excerpt;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

type Written = Result<ResultLine, RpcError>;

impl Origin {
    #[inline]
    pub(super) fn write(&self, result: impl Serialize) -> Written {
        let id = self.id.as_ref().ok_or_else(RpcError::invalid_request)?;
        ResultLine::write(id, result)
    }
}

impl ServerSession {
    /// Answers `call` with a 2026-07-28 result, a serde type of your own, or an error.
    ///
    /// An `InputRequiredResult` is checked against the client's capabilities. For a legacy client
    /// the session then gathers the answers, and hands you the retry as a new call. Any result
    /// ends a subscription. A call that is answered already, or was cancelled, takes no answer.
    pub fn respond<T: Serialize>(
        &mut self,
        call: CallId,
        outcome: Result<T, RpcError>,
        now: Instant,
    ) {
        let Some(call) = self.take(call.0) else {
            return;
        };
        let Some(origin) = &call.origin else {
            return;
        };
        match outcome.and_then(|result| origin.write(result)) {
            Ok(result) => self.conclude(call, result, now),
            Err(error) => self.fail_call(*call, error),
        }
    }

    /// [`Self::respond`] with an error, for where there is no result to give the type.
    pub fn fail(&mut self, call: CallId, error: impl Into<RpcError>) {
        if let Some(call) = self.take(call.0) {
            self.fail_call(*call, error.into());
        }
    }

    fn conclude(&mut self, mut call: Box<Call>, result: ResultLine, now: Instant) {
        let abilities = call.wishes.abilities;
        if let (Purpose::Legacy(legacy), ResultKind::InputRequired) = (&call.purpose, &result.kind)
        {
            return match check_required(&result, legacy.has_rounds, abilities) {
                Ok(required) => self.begin_round(call, required, now),
                Err(error) => {
                    let required = result.decode::<InputRequiredResult>().ok();
                    self.note_abandoned(required.and_then(|it| it.request_state), Some(&error));
                    self.fail_call(*call, error);
                }
            };
        }
        let Some(origin) = call.origin.take() else {
            return;
        };
        match (&call.purpose, &result.kind) {
            (Purpose::Modern { has_rounds }, ResultKind::InputRequired) => {
                let checked = check_required(&result, *has_rounds, abilities);
                self.send_modern_result(origin, checked.map(|_| result));
            }
            (Purpose::Modern { .. }, _) => self.send_modern_result(origin, Ok(result)),
            (Purpose::Legacy(legacy), _) => {
                self.send_legacy_result(origin, &legacy.method, Ok(result));
            }
            (Purpose::Discovery, _) => self.relay_discovery(origin, call.era, &result, now),
            (Purpose::Subscription(_), _) => self.close_subscription(origin, call.era, &result),
        }
    }

    pub(super) fn fail_call(&mut self, call: Call, mut error: RpcError) {
        let Some(origin) = call.origin else {
            return;
        };
        let names_uri = error
            .data
            .as_ref()
            .is_some_and(|data| data.get("uri").is_some());
        let is_about_resource = match &call.purpose {
            // In a retry, the fault may lie in the answers.
            Purpose::Legacy(legacy) if legacy.method == ReadResourceRequest::METHOD => {
                legacy.rounds == 0 || names_uri
            }
            Purpose::Subscription(_) => call.era == Era::Legacy && names_uri,
            _ => false,
        };
        match (&call.purpose, error.code) {
            (_, RpcError::INVALID_PARAMS) if is_about_resource => {
                error.code = RpcError::RESOURCE_NOT_FOUND;
            }
            // No legacy revision has this code, so the model is told instead.
            (Purpose::Legacy(legacy), RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY)
                if legacy.method == CallToolRequest::METHOD =>
            {
                let result = origin.write(CallToolResult::error(with_missing(&error)));
                return self.send_legacy_result(origin, CallToolRequest::METHOD, result);
            }
            _ => {}
        }
        self.refuse(origin, call.era, error);
    }

    /// Sends an error under a code that the client's era has.
    pub(super) fn refuse(&mut self, origin: Origin, era: Era, mut error: RpcError) {
        match (era, error.code) {
            (Era::Modern, _) => error = translate::error_up(error),
            (Era::Legacy, RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY) => {
                (error.code, error.message) = (RpcError::INVALID_REQUEST, with_missing(&error));
            }
            (Era::Legacy, _) if error.is_modern() => error.code = RpcError::INTERNAL_ERROR,
            (Era::Legacy, _) => {}
        }
        let verdict = match era {
            Era::Modern => Verdict::ModernError(error.code),
            Era::Legacy => Verdict::Served,
        };
        self.send_error(origin, error, verdict);
    }

    pub(super) fn send_error(&mut self, origin: Origin, error: RpcError, verdict: Verdict) {
        let line = translate::error_line(origin.id.clone(), error, self.legacy_version());
        let response = Transmit::new(MessageKind::Error, line).with_verdict(verdict);
        self.outbox.respond(origin, response);
    }

    #[inline]
    fn send_result(&mut self, origin: Origin, line: String) {
        let response = Transmit::new(MessageKind::Response, line);
        self.outbox.respond(origin, response);
    }

    #[inline]
    pub(super) fn send_modern_result(&mut self, origin: Origin, result: Written) {
        match result {
            Ok(mut result) => {
                if let Some(signature) = &self.signature {
                    result.sign(signature);
                }
                self.send_result(origin, result.line);
            }
            Err(error) => self.refuse(origin, Era::Modern, error),
        }
    }

    pub(super) fn send_legacy_result(&mut self, origin: Origin, method: &str, result: Written) {
        let version = self.legacy_version().unwrap_or(&old::PROTOCOL_VERSION);
        let translated = result.and_then(|result| match &result.kind {
            ResultKind::Other(kind) => Err(internal(format!(
                "A result of the type `{}` cannot be said in {version}",
                excerpt(kind, 40)
            ))),
            _ => translate::result_down(&result.line, method, version),
        });
        match translated {
            Ok(translated) => {
                self.note_losses(method, translated.lost);
                self.send_result(origin, translated.value);
            }
            Err(error) => self.refuse(origin, Era::Legacy, error),
        }
    }

    /// A legacy revision's empty result.
    pub(super) fn send_empty(&mut self, origin: Origin) {
        match &origin.id {
            Some(id) => {
                let line = McpResponse::new(id, Ok(JsonObject::new())).to_string();
                self.send_result(origin, line);
            }
            None => self.leave_unanswered(origin),
        }
    }
}

/// What the specification asks of an `InputRequiredResult`.
fn check_required(
    result: &ResultLine,
    has_rounds: bool,
    abilities: Abilities,
) -> Result<InputRequiredResult, RpcError> {
    if !has_rounds {
        return Err(internal(
            "The server asked for input, which this method does not allow",
        ));
    }
    let required: InputRequiredResult = result.decode()?;
    if required.requests().next().is_none() && required.request_state.is_none() {
        return Err(internal(
            "The server asked for input, with no request and no state",
        ));
    }
    abilities.check(&required)?;
    Ok(required)
}

/// The message of a -32021 with what it lacks, for a client that does not know its `data`.
fn with_missing(error: &RpcError) -> String {
    let data = error.data.as_ref();
    match data.and_then(|data| data.get("requiredCapabilities")) {
        Some(missing) => format!("{}: {missing}", error.message),
        None => error.message.clone(),
    }
}
