//! Takes the user's retry to the legacy server that waits for its answers.

use std::time::Instant;

use super::ClientSession;
use super::questions::{Input, Question};
use crate::bridge::abilities::Abilities;
use crate::bridge::limits::internal;
use crate::bridge::payloads::{answers, foreign_state, retry_of};
use crate::bridge::translate;
use crate::v2026_07_28::*;

const STATE_PREFIX: &str = "mcp-wire/";

/// What a retry must repeat.
#[derive(Debug, PartialEq)]
pub(super) enum Subject {
    Tool(String, JsonObject),
    Prompt(String, JsonMap<String>),
    Resource(String),
}

impl Subject {
    pub fn of(request: &RequestFromClient) -> Option<Self> {
        Some(match request {
            RequestFromClient::CallToolRequest(CallToolRequest { params, .. }) => Self::Tool(
                params.name.clone(),
                params.arguments.clone().unwrap_or_default(),
            ),
            RequestFromClient::GetPromptRequest(GetPromptRequest { params, .. }) => Self::Prompt(
                params.name.clone(),
                params.arguments.clone().unwrap_or_default(),
            ),
            RequestFromClient::ReadResourceRequest(read) => Self::Resource(read.params.uri.clone()),
            _ => return None,
        })
    }
}

/// It only names the parked call, so it needs no seal: all else stays in the session.
pub(super) fn request_state(key: u64) -> String {
    format!("{STATE_PREFIX}{key}")
}

fn key_in(state: &str) -> Option<u64> {
    let key = state.strip_prefix(STATE_PREFIX)?.parse().ok();
    key.filter(|&key| request_state(key) == state)
}

impl ClientSession {
    /// Says that no retry will follow the `InputRequiredResult` with this state.
    ///
    /// A legacy server, which is waiting for the answers, is told so at once and not when
    /// [`Limits::input_timeout`](crate::bridge::Limits::input_timeout) is up. For a modern one
    /// this does nothing.
    pub fn abandon(&mut self, request_state: &str) {
        if let Some(key) = key_in(request_state) {
            self.unpark(key, &internal("The client gave no answer"));
        }
    }

    pub(super) fn unpark(&mut self, key: u64, error: &RpcError) {
        if let Some(id) = self.parked.remove(key) {
            self.drop_exchange(id, error);
        }
    }

    /// Lets the retry `call` take over the parked exchange. A refused retry leaves that as it was.
    pub(super) fn resume(
        &mut self,
        call: u64,
        mut request: RequestFromClient,
        now: Instant,
    ) -> Result<(), RpcError> {
        let retry = retry_of(&mut request).ok_or_else(foreign_state)?;
        let (state, responses) = (
            retry.state.take(),
            retry.responses.take().unwrap_or_default(),
        );
        let key = state
            .as_deref()
            .and_then(key_in)
            .ok_or_else(foreign_state)?;
        let id = *self.parked.get(key).ok_or_else(foreign_state)?;
        let input = self.exchanges.get(&id).and_then(|it| it.input.as_deref());
        let input = input.filter(|it| Subject::of(&request).as_ref() == Some(&it.subject));
        let input = input.ok_or_else(foreign_state)?;
        let lines = self.write_answers(input, &responses)?;
        let has_visited = |it: &Question| match responses.get(&it.key) {
            Some(InputResponse::ElicitResult(answer)) => {
                answer.action == ElicitResultAction::Accept
            }
            _ => false,
        };
        let starts_over = input.starts_over && input.questions.iter().all(has_visited);
        let rounds = input.rounds;
        self.parked.remove(key);
        if starts_over {
            self.remove_exchange(id);
            self.calls.insert(call, now, call);
            return self.dispatch_legacy(call, request, rounds, now);
        }
        self.calls.insert(call, now, id);
        self.take_over(id, call, &request);
        self.send_answers(id, lines);
        match self
            .input_mut(id)
            .map(|it| (it.outcome.take(), it.questions.is_empty()))
        {
            Some((Some(outcome), _)) => self.complete(id, outcome, now),
            Some((None, false)) => self.present(id, now),
            _ => {}
        }
        Ok(())
    }

    /// The line that answers each question of `input`, where there is one.
    fn write_answers(
        &self,
        input: &Input,
        responses: &InputResponses,
    ) -> Result<Vec<Option<String>>, RpcError> {
        let version = &self.legacy()?.version;
        let write = |question: &Question| {
            let Some((id, response)) = question.id().zip(responses.get(&question.key)) else {
                return Ok(None);
            };
            let line = match answers(response, &question.request) {
                true => {
                    translate::answer_down(id, response.clone(), version).map_err(|it| it.message)
                }
                false => Err(format!(
                    "it does not answer `{}`",
                    question.request.method()
                )),
            };
            line.map(Some).map_err(|reason| {
                let message = format!("/params/inputResponses/{}: {reason}", question.key);
                RpcError::invalid_params().with_message(message)
            })
        };
        input.questions.iter().map(write).collect()
    }

    fn take_over(&mut self, id: u64, call: u64, request: &RequestFromClient) {
        let (Some(exchange), Some(meta)) = (self.exchanges.get_mut(&id), request.meta()) else {
            return;
        };
        exchange.call = Some(call);
        exchange.progress_token.clone_from(&meta.progress_token);
        exchange.log_level.clone_from(&meta.log_level);
        if let Some(input) = &mut exchange.input {
            input.abilities = Abilities::of(&meta.client_capabilities);
        }
        self.adjust_log_level(meta.log_level.as_ref());
    }

    /// A request of the server's that has no answer yet stays, and will be asked again.
    fn send_answers(&mut self, id: u64, lines: Vec<Option<String>>) {
        let questions = self
            .input_mut(id)
            .map(|input| std::mem::take(&mut input.questions));
        let mut open = Vec::new();
        for (question, line) in questions.into_iter().flatten().zip(lines) {
            match line {
                Some(line) => {
                    if let Some(origin) = self.settle(question) {
                        self.send_response(origin, MessageKind::Response, line);
                    }
                }
                None => open.extend(question.origin.is_some().then_some(question)),
            }
        }
        if let Some(input) = self.input_mut(id) {
            input.questions = open;
        }
    }
}
