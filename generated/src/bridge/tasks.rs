//! What the sessions know of the Tasks extension, whether or not its feature is on.

use crate::json::{JsonObject, JsonValue};
use crate::v2026_07_28::*;

pub(super) const RESULT_TYPE: &str = "task";
pub(super) const GET: &str = "tasks/get";
pub(super) const UPDATE: &str = "tasks/update";
pub(super) const CANCEL: &str = "tasks/cancel";
pub(super) const TASK_ID: &str = "taskId";

/// The member of a subscription's filter.
pub(super) const TASK_IDS: &str = "taskIds";

const STATUS_NOTIFICATION: &str = "notifications/tasks";

/// The extension's settings, of which it has none.
pub(super) struct Tasks;

impl Tasks {
    const ID: &str = "io.modelcontextprotocol/tasks";

    #[inline]
    pub fn are_in(extensions: &Option<JsonMap<JsonObject>>) -> bool {
        (extensions.as_ref()).is_some_and(|all| all.contains_key(Self::ID))
    }

    pub fn declare(capabilities: &mut ClientCapabilities) {
        if !Self::are_in(&capabilities.extensions) {
            let extensions = capabilities.extensions.get_or_insert_default();
            extensions.insert(Self::ID, JsonObject::new());
        }
    }

    /// -32021 for a client that has not declared them.
    pub fn missing() -> RpcError {
        let mut required = ClientCapabilities::new();
        Self::declare(&mut required);
        RpcError::missing_capabilities(&required)
    }
}

/// The extension has reserved the names below its own too.
pub(super) fn is_about_a_task(notification: &CustomNotification) -> bool {
    let rest = notification.method.strip_prefix(STATUS_NOTIFICATION);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The task that a notification is about.
pub(super) fn task_of(notification: &CustomNotification) -> Option<String> {
    let params = notification
        .params
        .as_ref()
        .filter(|_| is_about_a_task(notification))?;
    Some(params.get(TASK_ID)?.as_str()?.into_owned())
}

pub(super) fn task_ids_in(filter: &SubscriptionFilter) -> impl Iterator<Item = String> + use<> {
    let listed = (!filter.extra.is_empty())
        .then(|| filter.extra.get(TASK_IDS))
        .flatten();
    let ids = listed.and_then(JsonValue::to_array).into_iter().flatten();
    ids.filter_map(|id| Some(id.as_str()?.into_owned()))
}
