//! Takes the handler's notifications to a client that asked for them.

use super::ServerSession;
use super::call::Purpose;
use crate::bridge::payloads::{is_logged, set_tag};
use crate::bridge::result_line::write;
use crate::bridge::{CallId, Transmit, translate};
use crate::v2026_07_28::*;
use NotificationFromServer as Notification;

impl ServerSession {
    /// Sends a notification that belongs to `call`, if the client asked for it, and says whether
    /// it did.
    ///
    /// | notification | is sent |
    /// |---|---|
    /// | progress | with the call's token |
    /// | a log message | at or above the call's level |
    /// | an acknowledgement | once, and opens the subscription `call` |
    /// | a change | if the open subscription `call` agreed to it |
    /// | an extension's | for any call but a subscription that is not open yet |
    /// | a cancellation | for a subscription, which it ends without a response |
    ///
    /// The session sets the subscription's id.
    pub fn notify(
        &mut self,
        call: CallId,
        notification: impl Into<NotificationFromServer>,
    ) -> bool {
        self.notify_call(call.0, notification.into())
    }

    /// Sends a notification that belongs to no call, and says whether anything was sent.
    ///
    /// A change goes to each subscription that agreed to it. A log message goes only to a legacy
    /// client, which sets a level for the whole session. An extension's goes out once, untagged.
    pub fn broadcast(&mut self, notification: impl Into<NotificationFromServer>) -> bool {
        let mut notification = notification.into();
        let stands_alone = match &notification {
            Notification::CustomNotification(_) => true,
            Notification::LoggingMessageNotification(log) => {
                is_logged(&log.params.level, self.legacy_log_level())
            }
            _ => return self.announce(&notification),
        };
        let era = if self.legacy.is_some() {
            Era::Legacy
        } else {
            Era::Modern
        };
        set_tag(&mut notification, None);
        let transmit = (stands_alone && !self.is_closed).then(|| self.write_for(era, notification));
        transmit.flatten().map(|it| self.outbox.push(it)).is_some()
    }

    fn announce(&mut self, change: &Notification) -> bool {
        let mut has_legacy = false;
        let interested = self
            .listening
            .iter()
            .filter(|(_, call)| match &call.purpose {
                // A legacy client cannot tell its subscriptions apart, so once is enough.
                Purpose::Subscription(it) if it.filter.allows(change) => {
                    call.era == Era::Modern || !std::mem::replace(&mut has_legacy, true)
                }
                _ => false,
            });
        let keys: Vec<u64> = interested.map(|(key, _)| *key).collect();
        let sent = keys
            .into_iter()
            .filter(|&key| self.notify_call(key, change.clone()));
        sent.count() > 0
    }

    fn legacy_log_level(&self) -> Option<&LoggingLevel> {
        self.legacy.as_ref()?.context.meta.log_level.as_ref()
    }

    fn notify_call(&mut self, key: u64, mut notification: Notification) -> bool {
        let is_wanted = match &mut notification {
            Notification::SubscriptionsAcknowledgedNotification(acknowledged) => {
                self.open_subscription(key, &mut acknowledged.params.notifications)
            }
            Notification::CancelledNotification(_) => return self.tear_down(key, notification),
            other => self.wants(key, other),
        };
        let call = (self.working.get(key)).or_else(|| self.listening.get(&key));
        let Some(call) = call.filter(|_| is_wanted) else {
            return false;
        };
        let belonging = Transmit::new(MessageKind::Notification, String::new());
        let mut belonging = belonging.belonging_to(call.origin.as_ref());
        let is_tagged = matches!(call.purpose, Purpose::Subscription(_));
        set_tag(
            &mut notification,
            belonging.request_id.as_ref().filter(|_| is_tagged),
        );
        let Some(written) = self.write_for(call.era, notification) else {
            return false;
        };
        belonging.line = written.line;
        self.outbox.push(belonging);
        true
    }

    fn wants(&mut self, key: u64, notification: &Notification) -> bool {
        if let Some(Purpose::Subscription(open)) = self.listening.get(&key).map(|it| &it.purpose) {
            return matches!(notification, Notification::CustomNotification(_))
                || open.filter.allows(notification);
        }
        let session_level = self.legacy_log_level().cloned();
        let Some(call) = self.working.get_mut(key) else {
            return false;
        };
        match (notification, &mut call.purpose) {
            (_, Purpose::Subscription(_)) => false,
            (Notification::ProgressNotification(report), _)
                if call.wishes.progress_token.as_ref() != Some(&report.params.progress_token) =>
            {
                false
            }
            (Notification::ProgressNotification(report), Purpose::Legacy(legacy)) => {
                let has_grown = report.params.progress > legacy.progress;
                legacy.progress = legacy.progress.max(report.params.progress);
                has_grown || legacy.rounds == 0
            }
            (Notification::LoggingMessageNotification(log), Purpose::Legacy(_)) => {
                is_logged(&log.params.level, session_level.as_ref())
            }
            (Notification::LoggingMessageNotification(log), _) => {
                is_logged(&log.params.level, call.wishes.log_level.as_ref())
            }
            (Notification::ProgressNotification(_) | Notification::CustomNotification(_), _) => {
                true
            }
            _ => false,
        }
    }

    /// A server may cancel nothing but a subscription.
    fn tear_down(&mut self, key: u64, mut notification: Notification) -> bool {
        let call = (self.working.get(key)).or_else(|| self.listening.get(&key));
        if !call.is_some_and(|call| matches!(call.purpose, Purpose::Subscription(_))) {
            return false;
        }
        let Some((era, Some(origin))) = self.take(key).map(|call| (call.era, call.origin)) else {
            return false;
        };
        let (Era::Modern, Some(id), Notification::CancelledNotification(cancelled)) =
            (era, &origin.id, &mut notification)
        else {
            let message = "The server ended the subscription before it began";
            self.refuse(
                origin,
                era,
                RpcError::internal_error().with_message(message),
            );
            return false;
        };
        cancelled.params.request_id = id.clone();
        set_tag(&mut notification, Some(id));
        let line = ServerMessage::notification(notification).to_string();
        let mut last = Transmit::new(MessageKind::Notification, line).belonging_to(Some(&origin));
        last.ends_stream = self.outbox.release(origin.stream);
        self.outbox.push(last);
        true
    }

    /// `None`, and an event that says so, if the notification cannot be said.
    fn write_for(&mut self, era: Era, notification: Notification) -> Option<Transmit> {
        let method = notification.method().to_owned();
        let message = ServerMessage::notification(notification);
        let line = match self.legacy_version().filter(|_| era == Era::Legacy) {
            None => write(&message),
            Some(version) => translate::server_message_down(&message, version).map(|translated| {
                self.note_losses(&method, translated.lost);
                translated.value
            }),
        };
        if line.is_err() {
            self.note_losses(&method, vec![String::new()]);
        }
        Some(Transmit::new(MessageKind::Notification, line.ok()?))
    }
}
