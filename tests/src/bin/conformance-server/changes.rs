//! What can change while the server runs, and the streams that listen for it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use mcp_wire::v2026_07_28::*;

use crate::lock;
use crate::outbox::Outbox;
use crate::resources::WATCHED_URI;

#[derive(Clone, Copy)]
pub enum Change {
    ToolList,
    PromptList,
    WatchedResource,
}

impl Change {
    pub fn is_in(self, filter: &SubscriptionFilter) -> bool {
        match self {
            Self::ToolList => filter.tools_list_changed == Some(true),
            Self::PromptList => filter.prompts_list_changed == Some(true),
            Self::WatchedResource => {
                let mut uris = filter.resource_subscriptions.iter().flatten();
                uris.any(|uri| uri == WATCHED_URI)
            }
        }
    }

    pub fn notification(self, meta: Option<NotificationMetaObject>) -> NotificationFromServer {
        let mut params = NotificationParams::new();
        params.meta = meta;
        match self {
            Self::ToolList => ToolListChangedNotification::new()
                .with_params(params)
                .into(),
            Self::PromptList => PromptListChangedNotification::new()
                .with_params(params)
                .into(),
            Self::WatchedResource => {
                let mut updated = ResourceUpdatedNotificationParams::new(WATCHED_URI);
                updated.meta = params.meta;
                ResourceUpdatedNotification::new(updated).into()
            }
        }
    }
}

struct Listener {
    meta: NotificationMetaObject,
    filter: SubscriptionFilter,
    outbox: Outbox,
}

#[derive(Default)]
pub struct Changes {
    tool_list: AtomicU64,
    prompt_list: AtomicU64,
    watched_resource: AtomicU64,
    listeners: Mutex<Vec<Listener>>,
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

    pub fn make(&self, change: Change) {
        self.counter(change).fetch_add(1, Ordering::SeqCst);
        for listener in lock(&self.listeners).iter() {
            if change.is_in(&listener.filter) {
                let meta = Some(listener.meta.clone());
                listener.outbox.notify(change.notification(meta));
            }
        }
    }

    /// Serves `subscriptions/listen` until the client hangs up.
    pub fn listen(&self, id: RequestId, asked: SubscriptionFilter, outbox: Outbox) {
        let filter = SubscriptionFilter {
            // The list of resources is fixed.
            resources_list_changed: None,
            extra: JsonObject::new(),
            ..asked
        };
        let meta = NotificationMetaObject::new().with_subscription_id(id);
        let agreed = SubscriptionsAcknowledgedNotificationParams::new(filter.clone());
        let agreed = SubscriptionsAcknowledgedNotification::new(agreed.with_meta(meta.clone()));
        // Under the lock, so that no change falls between the acknowledgment and the listening.
        let mut listeners = lock(&self.listeners);
        outbox.notify(agreed);
        listeners.retain(|listener| listener.outbox.is_open());
        listeners.push(Listener {
            meta,
            filter,
            outbox,
        });
    }
}
