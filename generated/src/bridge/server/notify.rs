//! Takes the handler's notifications to a client that asked for them.

use super::ServerSession;
use super::calls::{Call, CallState};
use crate::bridge::dialect::Dialect;
use crate::bridge::interests::lists_of;
use crate::bridge::outbox::Origin;
use crate::bridge::requests::is_logged;
use crate::bridge::tags::set_tag;
use crate::bridge::tasks::{TASK_IDS, is_about_a_task};
use crate::bridge::{CallId, Instant, Transmit};
use crate::v2026_07_28::*;
use NotificationFromServer as Notification;

impl ServerSession {
    /// Sends a notification that belongs to `call`, if the client asked for it, and says whether
    /// it did.
    ///
    /// | notification | is sent |
    /// |---|---|
    /// | progress | with the call's token, if it is more than the last |
    /// | a log message | at or above the call's level |
    /// | an acknowledgement | once, and opens the subscription `call` |
    /// | a change | if the open subscription `call` agreed to it. A relaying session passes on any list change that was asked for |
    /// | a task's status | if the open subscription `call` was granted that task |
    /// | another extension's | for a request in flight, or an open subscription that was granted an extension's member. A relaying session passes it on for any open one |
    /// | a cancellation | for a subscription, which it ends without a response |
    ///
    /// The session sets the subscription's id. While the outbox is full, only an acknowledgement or
    /// a cancellation is sent, and [`ServerEvent::Overflowed`](super::ServerEvent::Overflowed) says so.
    pub fn notify(
        &mut self,
        call: CallId,
        notification: impl Into<NotificationFromServer>,
    ) -> bool {
        self.notify_call(call, notification.into())
    }

    /// Tells the client how far `call` has come, if it asked for progress, and says whether it did.
    ///
    /// Whether or not it did, the call gets more time if there is a
    /// [hard limit](crate::bridge::Limits::hard_limit).
    pub fn report_progress(
        &mut self,
        call: CallId,
        progress: f64,
        total: Option<f64>,
        message: Option<&str>,
        now: Instant,
    ) -> bool {
        self.extend(call, now);
        let Some(token) = self
            .calls
            .work_mut(call)
            .and_then(|it| it.progress_token.clone())
        else {
            return false;
        };
        let mut params = ProgressNotificationParams::new(progress, token);
        (params.total, params.message) = (total, message.map(str::to_owned));
        self.notify(call, ProgressNotification::new(params))
    }

    /// Sends a log message for `call`, if the client asked for its level, and says whether it did.
    pub fn log(&mut self, call: CallId, level: LoggingLevel, data: impl Into<JsonValue>) -> bool {
        let params = LoggingMessageNotificationParams::new(data, level);
        self.notify(call, LoggingMessageNotification::new(params))
    }

    /// Sends a notification that belongs to no call, and says whether anything was sent.
    ///
    /// A change goes to each subscription that agreed to it, and a task's status to each that was
    /// granted that task. A log message goes only to a legacy client, which sets a level for the
    /// whole session.
    ///
    /// Another extension's is not sent, as the client has not asked for it: see [`Self::notify`]
    /// and [`Self::send_unasked`]. Only a relaying session passes it on, untagged.
    pub fn broadcast(&mut self, notification: impl Into<NotificationFromServer>) -> bool {
        match notification.into() {
            Notification::CustomNotification(custom) if !is_about_a_task(&custom) => {
                self.is_relaying() && self.send_unasked(custom)
            }
            Notification::LoggingMessageNotification(log) => {
                is_logged(&log.params.level, self.legacy_log_level()) && self.send_alone(log.into())
            }
            change => self.announce(&change),
        }
    }

    /// Sends an extension's notification although the client has not asked for it, untagged, and
    /// says whether it did. A task's status is never sent so.
    ///
    /// On HTTP only a legacy client has a stream for it.
    pub fn send_unasked(&mut self, notification: impl Into<CustomNotification>) -> bool {
        let notification = notification.into();
        !is_about_a_task(&notification) && self.send_alone(notification.into())
    }

    fn send_alone(&mut self, notification: Notification) -> bool {
        !self.state.is_closed()
            && self.has_room()
            && self.send_notification(self.state.dialect(), None, None, notification)
    }

    fn announce(&mut self, change: &Notification) -> bool {
        let mut calls = self.calls.interests().wanting(change);
        // A legacy client cannot tell its subscriptions apart, so once is enough.
        let mut has_legacy = false;
        calls.retain(|&id| {
            let is_legacy = self.calls.get(id).is_some_and(|it| it.dialect.is_legacy());
            !(is_legacy && std::mem::replace(&mut has_legacy, true))
        });
        let sent = calls
            .into_iter()
            .filter(|&id| self.has_room() && self.send_on_call(id, change.clone()));
        sent.count() > 0
    }

    /// For a notification that the client wants, and else misses.
    fn has_room(&mut self) -> bool {
        let admitted = self.outbox.admit(&self.limits);
        admitted.inspect_err(|_| self.note_drop()).is_ok()
    }

    fn legacy_log_level(&self) -> Option<&LoggingLevel> {
        self.state.profile()?.meta.log_level.as_ref()
    }

    fn notify_call(&mut self, id: CallId, notification: Notification) -> bool {
        let progress = match notification {
            Notification::SubscriptionsAcknowledgedNotification(agreed) => {
                return self.open_subscription(id, agreed);
            }
            Notification::CancelledNotification(cancelled) => return self.tear_down(id, cancelled),
            Notification::ProgressNotification(ref report) => Some(report.params.progress),
            _ => None,
        };
        let is_sent =
            self.wants(id, &notification) && self.has_room() && self.send_on_call(id, notification);
        if let Some(work) = self.calls.work_mut(id).filter(|_| is_sent) {
            work.progress = progress.or(work.progress);
        }
        is_sent
    }

    fn wants(&self, id: CallId, notification: &Notification) -> bool {
        let Some(Call { state, dialect, .. }) = self.calls.get(id) else {
            return false;
        };
        match (state, notification) {
            (_, Notification::CustomNotification(status)) if is_about_a_task(status) => {
                let granted = self.calls.interests().in_task(status);
                granted.is_some_and(|calls| calls.contains(&id))
            }
            (
                CallState::Discovering | CallState::Working(_),
                Notification::CustomNotification(_),
            ) => true,
            // Only the user knows which of an extension's members asks for which notification.
            (CallState::Listening(it), Notification::CustomNotification(_)) => {
                let is_asked = |key| key != TASK_IDS && it.asked.extra.contains_key(key);
                self.is_relaying() || it.agreed().extra.keys().any(is_asked)
            }
            (CallState::Working(work), Notification::ProgressNotification(report)) => {
                work.progress_token.as_ref() == Some(&report.params.progress_token)
                    && work
                        .progress
                        .is_none_or(|last| report.params.progress > last)
            }
            (CallState::Working(work), Notification::LoggingMessageNotification(log)) => {
                let least = match dialect.is_legacy() {
                    true => self.legacy_log_level(),
                    false => work.log_level.as_ref(),
                };
                is_logged(&log.params.level, least)
            }
            // A legacy server behind a gateway may send what it did not declare.
            (CallState::Listening(it), change) => {
                it.has_agreed_to(change)
                    || (self.is_relaying() && lists_of(&it.asked).allows(change))
            }
            _ => false,
        }
    }

    /// Sends a notification on the stream of the call `id`, tagged if that is a subscription.
    pub(super) fn send_on_call(&mut self, id: CallId, notification: Notification) -> bool {
        let Some(call) = self.calls.get(id) else {
            return false;
        };
        let (dialect, origin) = (call.dialect, call.origin.clone());
        let subscription = call.state.subscription().and(origin.as_ref());
        self.send_notification(dialect, origin.as_ref(), subscription, notification)
    }

    pub(super) fn send_notification(
        &mut self,
        dialect: Dialect,
        origin: Option<&Origin>,
        subscription: Option<&Origin>,
        notification: Notification,
    ) -> bool {
        let Some(written) = self.write_notification(dialect, subscription, notification) else {
            return false;
        };
        self.outbox.push(written.belonging_to(origin));
        true
    }

    /// A server may cancel nothing but a subscription.
    fn tear_down(&mut self, id: CallId, mut cancelled: CancelledNotification) -> bool {
        let subscription = self.calls.get(id).and_then(|it| it.state.subscription());
        let call = subscription
            .is_some()
            .then(|| self.calls.remove(id))
            .flatten();
        let ended = call.and_then(|call| Some((call.dialect, self.end_subscription(call)?)));
        let Some((dialect, origin)) = ended else {
            return false;
        };
        cancelled.params.request_id = origin.id.clone();
        let Some(mut last) = self.write_notification(dialect, Some(&origin), cancelled.into())
        else {
            self.leave_unanswered(origin.stream);
            return false;
        };
        last.ends_stream = self.outbox.release(origin.stream);
        self.outbox.push(last.belonging_to(Some(&origin)));
        true
    }

    /// `None`, and an event that says so, if the notification cannot be said.
    fn write_notification(
        &mut self,
        dialect: Dialect,
        subscription: Option<&Origin>,
        mut notification: Notification,
    ) -> Option<Transmit> {
        set_tag(&mut notification, subscription.map(|it| &it.id));
        let message = ServerMessage::notification(notification);
        let (line, lost) = match dialect.down(&message) {
            Ok(translated) => (Some(translated.value), translated.lost),
            Err(_) => (None, vec![String::new()]),
        };
        self.note_losses(message.method().unwrap_or_default(), lost);
        Some(Transmit::new(MessageKind::Notification, line?))
    }
}
