//! What can change while the server runs.

use std::sync::atomic::{AtomicU64, Ordering};

use mcp_wire::v2026_07_28::*;

use crate::resources::WATCHED_URI;

#[derive(Clone, Copy)]
pub enum Change {
    ToolList,
    PromptList,
    WatchedResource,
}

impl Change {
    pub fn notification(self) -> NotificationFromServer {
        match self {
            Self::ToolList => ToolListChangedNotification::new().into(),
            Self::PromptList => PromptListChangedNotification::new().into(),
            Self::WatchedResource => {
                let updated = ResourceUpdatedNotificationParams::new(WATCHED_URI);
                ResourceUpdatedNotification::new(updated).into()
            }
        }
    }
}

#[derive(Default)]
pub struct Changes {
    tool_list: AtomicU64,
    prompt_list: AtomicU64,
    watched_resource: AtomicU64,
}

impl Changes {
    fn counter(&self, change: Change) -> &AtomicU64 {
        match change {
            Change::ToolList => &self.tool_list,
            Change::PromptList => &self.prompt_list,
            Change::WatchedResource => &self.watched_resource,
        }
    }

    /// How often `change` has been made, which shows in the thing that it changes.
    pub fn count(&self, change: Change) -> u64 {
        self.counter(change).load(Ordering::SeqCst)
    }

    /// Gives the new count.
    pub fn make(&self, change: Change) -> u64 {
        self.counter(change).fetch_add(1, Ordering::SeqCst) + 1
    }
}
