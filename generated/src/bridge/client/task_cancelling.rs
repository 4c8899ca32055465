//! Cancels the task of a call that was given up, also one that the server names only afterwards.

use std::collections::VecDeque;

use super::ClientSession;
use super::call_state::{Call, CallState};
use super::following::text_in;
use super::waiter::Plan;
use crate::bridge::ids::OurId;
use crate::bridge::tasks::{self, TASK_ID};
use crate::v2025_11_25 as old;

const MAX_FORSAKEN: usize = 1024;

/// The latest tool calls that were given up, to which a server may still answer with a task.
#[derive(Debug, Default)]
pub(super) struct Forsaken(VecDeque<OurId>);

impl ClientSession {
    /// Whether `call` asks a legacy server for a task, and so must get no `notifications/cancelled`.
    pub(super) fn asks_for_task(&self, call: &Call) -> bool {
        self.state.legacy().is_some() && self.may_become_task(call)
    }

    /// Cancels the task that `call` has, or may still get.
    pub(super) fn cancel_task_of(&mut self, id: OurId, call: &Call) {
        if let CallState::Following(waiter, task) = &call.state {
            self.cancel_task(&task.id, Some(&waiter.plan));
        } else if self.may_become_task(call) {
            let Forsaken(ids) = &mut self.forsaken;
            if ids.len() == MAX_FORSAKEN {
                ids.pop_front();
            }
            ids.push_back(id);
        }
    }

    fn cancel_task(&mut self, task_id: &str, plan: Option<&Plan>) {
        match self.state.legacy().map(|it| &it.task_tools) {
            // The call has ended for the user, whether or not this can be said.
            None => _ = self.send_about_task(tasks::CANCEL, task_id, None, plan),
            Some(Some(tools)) if tools.can_cancel => {
                let params = old::TaskRequestParams::new(task_id);
                self.send_own(old::CancelTaskRequest::new(params));
            }
            Some(_) => {}
        }
    }

    /// `line` is a response that no call waits for.
    pub(super) fn cancel_if_forsaken(&mut self, id: OurId, line: &str) {
        let Some(place) = self.forsaken.0.iter().position(|it| *it == id) else {
            return;
        };
        self.forsaken.0.remove(place);
        let task_id = self.task_in(line).and_then(|it| text_in(&it, TASK_ID));
        if let Some(task_id) = task_id.filter(|it| self.calls.following(it).is_none()) {
            self.cancel_task(&task_id, None);
        }
    }
}
