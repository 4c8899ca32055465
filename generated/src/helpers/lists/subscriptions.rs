//! What a subscription asked for.

use super::*;
use crate::toolkit::covers;

impl SubscriptionFilter {
    /// Whether `notification` is a change that this filter asks for. An update passes for a
    /// resource that is listed, and for one below or within it: `a/b/c`, `a/b#c` and `a/b?c` for
    /// `a/b`, but not `a/bc`.
    ///
    /// No other notification passes. The acknowledgement is sent whatever the filter says.
    #[inline]
    pub fn allows(&self, notification: &NotificationFromServer) -> bool {
        use NotificationFromServer as Notification;
        let asked = match notification {
            Notification::PromptListChangedNotification(_) => self.prompts_list_changed,
            Notification::ResourceListChangedNotification(_) => self.resources_list_changed,
            Notification::ToolListChangedNotification(_) => self.tools_list_changed,
            Notification::ResourceUpdatedNotification(update) => {
                let mut listed = self.resource_subscriptions.iter().flatten();
                return listed.any(|uri| covers(uri, &update.params.uri));
            }
            _ => None,
        };
        asked == Some(true)
    }
}
