//! Which arguments of a modern server's tools travel in headers too. Only its list of tools says so.

use std::collections::BTreeMap;

use super::{ClientEvent, ClientSession, Reply};
use crate::bridge::Instant;
use crate::bridge::limits::internal;
use crate::http::ParamHeaders;
use crate::json::{Cursor, ObjectText};
use crate::syntax::read::{compact, excerpt};
use crate::v2026_07_28::*;

/// In two generations, as a server that lists ever new names would else fill the session. Each has
/// room for a whole list, so the latest list is always known.
#[derive(Debug, Default)]
pub(super) struct Mirrors {
    current: BTreeMap<String, ParamHeaders>,
    earlier: BTreeMap<String, ParamHeaders>,
    /// Of the tools that the current one has learnt.
    bytes: usize,
}

impl Mirrors {
    /// Gives the event for a tool that must be left out.
    fn learn(&mut self, tool: &JsonValue, max_bytes: usize) -> Option<ClientEvent> {
        let name = tool.get("name")?.as_str()?.into_owned();
        self.current.remove(&name);
        self.earlier.remove(&name);
        match ParamHeaders::of_tool(&name, &tool.get("inputSchema")?) {
            Ok(headers) if headers == ParamHeaders::none() => {}
            Ok(headers) => {
                if self.bytes > max_bytes {
                    (self.earlier, self.bytes) = (std::mem::take(&mut self.current), 0);
                }
                self.bytes = self.bytes.saturating_add(tool.as_json().len());
                self.current.insert(name, headers);
            }
            Err(fault) => {
                return Some(ClientEvent::Ignored {
                    excerpt: excerpt(tool.as_json(), 200),
                    error: internal(format!("A tool is left out of the list: {fault}")),
                });
            }
        }
        None
    }
}

impl ClientSession {
    pub(crate) fn mirrored_by(&self, tool: &str) -> Option<&ParamHeaders> {
        let mirrors = &self.carriage.as_ref()?.mirrors;
        mirrors
            .current
            .get(tool)
            .or_else(|| mirrors.earlier.get(tool))
    }

    /// Lists the tools for their headers alone, unless that is under way.
    pub(crate) fn list_tools_again(&mut self, now: Instant) {
        if let Some(carriage) = self.carriage.as_mut().filter(|it| !it.is_listing_tools) {
            carriage.is_listing_tools = true;
            self.cache
                .invalidate(&ToolListChangedNotification::new().into());
            self.send_survey(now);
        }
    }

    pub(crate) fn is_listing_tools(&self) -> bool {
        self.carriage.as_ref().is_some_and(|it| it.is_listing_tools)
    }

    /// Learns from `reply` if it is a page of tools, and leaves out those that break the rules.
    pub(super) fn note_mirrors(&mut self, reply: Reply) -> Reply {
        let is_list = reply.method() == ListToolsRequest::METHOD && self.state.modern().is_some();
        let Some(carriage) = self.carriage.as_mut().filter(|_| is_list) else {
            return reply;
        };
        let response = compact(reply.as_json());
        let list = Cursor::new(&response)
            .get("result")
            .and_then(|it| it.get("tools"));
        let list = list.map(|it| JsonValue::from_compact(it.json().to_owned()));
        let mut tools = list.and_then(|it| it.to_array()).unwrap_or_default();
        let listed = tools.len();
        tools.retain(|tool| {
            let event = carriage
                .mirrors
                .learn(tool, self.limits.decoder.max_bytes());
            event.map(|it| self.events.offer(it)).is_none()
        });
        if tools.len() == listed {
            return reply;
        }
        let mut response = ObjectText::of(&response);
        response.set_within(
            "result",
            "tools",
            Some(JsonValue::from_iter(tools).as_json()),
        );
        Reply::new(reply.method(), response.into_text()).within(reply.decoder())
    }
}
