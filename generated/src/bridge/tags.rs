//! The member of `_meta` by which a message names its subscription.

use super::requests::META;
use crate::json::JsonObject;
use crate::message::meta_keys::SUBSCRIPTION_ID;
use crate::syntax::write::to_json;
use crate::v2026_07_28::*;
use NotificationFromServer as Notification;

/// The subscription that a notification names.
pub(super) fn tag_of(notification: &Notification) -> Option<RequestId> {
    let meta = match notification {
        Notification::CancelledNotification(it) => &it.params.meta,
        Notification::ProgressNotification(it) => &it.params.meta,
        Notification::SubscriptionsAcknowledgedNotification(it) => &it.params.meta,
        Notification::ResourceUpdatedNotification(it) => &it.params.meta,
        Notification::LoggingMessageNotification(it) => &it.params.meta,
        Notification::ResourceListChangedNotification(it) => &it.params.as_ref()?.meta,
        Notification::PromptListChangedNotification(it) => &it.params.as_ref()?.meta,
        Notification::ToolListChangedNotification(it) => &it.params.as_ref()?.meta,
        Notification::CustomNotification(it) => {
            let id = it.params.as_ref()?.get(META)?.get(SUBSCRIPTION_ID)?;
            return RequestId::from_json(id.as_json()).ok();
        }
    };
    meta.as_ref()?.subscription_id.clone()
}

/// Makes a notification name this subscription, or none.
pub(super) fn set_tag(notification: &mut Notification, id: Option<&RequestId>) {
    fn meta_in(params: &mut Option<NotificationParams>) -> &mut Option<NotificationMetaObject> {
        &mut params.get_or_insert_with(NotificationParams::new).meta
    }

    if id.is_none() && tag_of(notification).is_none() {
        return;
    }
    let slot = match notification {
        Notification::CancelledNotification(it) => &mut it.params.meta,
        Notification::ProgressNotification(it) => &mut it.params.meta,
        Notification::SubscriptionsAcknowledgedNotification(it) => &mut it.params.meta,
        Notification::ResourceUpdatedNotification(it) => &mut it.params.meta,
        Notification::LoggingMessageNotification(it) => &mut it.params.meta,
        Notification::ResourceListChangedNotification(it) => meta_in(&mut it.params),
        Notification::PromptListChangedNotification(it) => meta_in(&mut it.params),
        Notification::ToolListChangedNotification(it) => meta_in(&mut it.params),
        Notification::CustomNotification(it) => {
            let id = id.and_then(|id| to_json(id).ok());
            return set_in_meta(it.params.get_or_insert_default(), SUBSCRIPTION_ID, id);
        }
    };
    let mut meta = slot.take().unwrap_or_else(NotificationMetaObject::new);
    meta.subscription_id = id.cloned();
    *slot = (id.is_some() || !meta.extra.is_empty()).then_some(meta);
}

/// Sets or removes a member of the `_meta` of params that have no type.
pub(super) fn set_in_meta(params: &mut JsonObject, key: &str, json: Option<String>) {
    params.edit(|params| params.set_within(META, key, json.as_deref()));
}
