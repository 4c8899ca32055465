//! Which tools of a 2025-11-25 server run only as tasks. Only its list of tools says so.

use std::collections::BTreeSet;

use super::ClientSession;
use super::pages::Pages;
use super::waiter::{Plan, Spare, Waiter};
use crate::bridge::Instant;
use crate::bridge::requests::META;
use crate::bridge::results::{payload_of, result_in, write};
use crate::bridge::tasks::TASK_ID;
use crate::json::{Cursor, ObjectText};
use crate::v2026_07_28::*;

const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";

/// A server that lists ever new names would else fill the session.
const MAX_NAMES: usize = 10_000;

#[derive(Debug)]
pub(super) struct TaskTools {
    pub can_cancel: bool,
    names: BTreeSet<String>,
    list: List,
}

#[derive(Debug, PartialEq)]
enum List {
    Unknown,
    /// The user has asked for the first page, and nothing has changed since.
    Begun,
    /// The session reads it, for the calls that it holds.
    Surveyed {
        has_changed: bool,
    },
    Known,
}

impl TaskTools {
    /// `welcome` is the response to `initialize`.
    pub fn declared_in(welcome: &str) -> Option<Self> {
        let tasks = result_in(welcome)?.get("capabilities")?.get("tasks")?;
        let is_declared = |it: JsonValue| it.to_object().is_some() || it.as_bool() == Some(true);
        let call = tasks.get("requests")?.get("tools")?.get("call")?;
        is_declared(call).then(|| Self {
            can_cancel: tasks.get("cancel").is_some_and(is_declared),
            names: BTreeSet::new(),
            list: List::Unknown,
        })
    }

    pub fn are_known(&self) -> bool {
        self.list == List::Known
    }
}

/// The task that a legacy server's request is for.
pub(super) fn related_task(request: &Envelope<'_>) -> Option<String> {
    let related = payload_of(request)?.get(META)?.get(RELATED_TASK)?;
    Some(related.get(TASK_ID)?.as_str()?.into_owned())
}

/// The answer to a task's request must name that task too.
pub(super) fn relate_to_task(response: String, task_id: &str) -> Result<String, RpcError> {
    let related = write(&JsonObject::new().with(TASK_ID, task_id))?;
    let mut response = ObjectText::at(response, 0);
    let mut result = ObjectText::of(response.get("result").unwrap_or_default());
    result.set_within(META, RELATED_TASK, Some(&related));
    response.set("result", result.text());
    Ok(response.into_text())
}

impl ClientSession {
    fn task_tools(&mut self) -> Option<&mut TaskTools> {
        self.state.legacy_mut()?.task_tools.as_mut()
    }

    /// Learns from the response `line`, if it is a page of tools, whoever asked for it.
    pub(super) fn note_task_tools(&mut self, method: &str, line: &str) {
        let known = self
            .task_tools()
            .filter(|_| method == ListToolsRequest::METHOD);
        let Some((known, page)) = known.and_then(|it| Some((it, result_in(line)?))) else {
            return;
        };
        let page = Cursor::new(page.as_json());
        for tool in page.get("tools").into_iter().flat_map(Cursor::elements) {
            let support = tool
                .get("execution")
                .and_then(|it| it.get("taskSupport")?.string());
            match (
                tool.get("name").and_then(Cursor::string),
                support.as_deref(),
            ) {
                (Some(name), Some("required")) if known.names.len() < MAX_NAMES => {
                    known.names.insert(name.into_owned());
                }
                (Some(_), Some("required")) | (None, _) => {}
                (Some(name), _) => _ = known.names.remove(&*name),
            }
        }
        if known.list == List::Begun && page.get_set("nextCursor").is_none() {
            known.list = List::Known;
        }
    }

    pub(super) fn note_tools_changed(&mut self) {
        if let Some(known) = self.task_tools() {
            known.list = match known.list {
                List::Surveyed { .. } => List::Surveyed { has_changed: true },
                _ => List::Unknown,
            };
        }
    }

    /// Notes it if `request`, which is being sent, is for the first page of the tools.
    pub(super) fn note_listing(&mut self, request: &RequestFromClient) {
        let is_first = request
            .as_list_tools_request()
            .is_some_and(|it| it.params.cursor.is_none());
        if let Some(known) = self
            .task_tools()
            .filter(|it| is_first && it.list == List::Unknown)
        {
            known.names.clear();
            known.list = List::Begun;
        }
    }

    /// Lists the tools for a call that is held because the user has not.
    pub(super) fn survey_tools(&mut self, now: Instant) {
        let is_settling = self.state.legacy().is_some_and(|it| it.settling.is_some());
        let Some(known) = self
            .task_tools()
            .filter(|it| matches!(it.list, List::Unknown | List::Begun) && !is_settling)
        else {
            return;
        };
        known.names.clear();
        known.list = List::Surveyed { has_changed: false };
        self.send_survey(now);
    }

    pub(super) fn send_survey(&mut self, now: Instant) {
        let request = ListToolsRequest::new(PaginatedRequestParams::new(self.meta()));
        let waiter = Waiter {
            call: self.ids.call(),
            progress_token: None,
            log_level: None,
            clock: self.usual_clock(now),
            plan: Plan::ToolSurvey(Pages::of(request.clone())),
            ticket: None,
            is_continued: false,
            spare: Spare::None,
        };
        self.send_next(waiter, request.into(), now);
    }

    /// The calls that waited go on also if the list has failed or changed, and the next one tries again.
    pub(super) fn tools_surveyed(&mut self, has_list: bool, now: Instant) {
        self.carriage
            .iter_mut()
            .for_each(|it| it.is_listing_tools = false);
        let survey = self
            .task_tools()
            .map(|it| std::mem::replace(&mut it.list, List::Known));
        self.release_held(now);
        if !has_list || survey == Some(List::Surveyed { has_changed: true }) {
            self.note_tools_changed();
        }
    }

    /// `line` is the request that `plan` holds, in the server's revision.
    pub(super) fn ask_for_task_if_required(&mut self, line: String, plan: &mut Plan) -> String {
        let (Some(known), Plan::Repeat(repeat)) = (self.task_tools(), plan) else {
            return line;
        };
        let call = repeat.request.as_call_tool_request();
        repeat.is_task = call.is_some_and(|it| known.names.contains(&it.params.name));
        if !repeat.is_task {
            return line;
        }
        let mut request = ObjectText::at(line, 0);
        request.set_within("params", "task", Some("{}"));
        request.into_text()
    }
}
