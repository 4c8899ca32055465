//! Finds the call that each of the server's notifications belongs to.

use std::collections::BTreeSet;

use super::state::State;
use super::{CallError, ClientEvent, ClientSession};
use crate::bridge::dialect::level_down;
use crate::bridge::ids::OurId;
use crate::bridge::requests::is_logged;
use crate::bridge::tags::tag_of;
use crate::bridge::{CallId, Instant};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;
use NotificationFromServer as Notification;

impl ClientSession {
    /// `stream` is the request of ours on whose stream it came.
    pub(super) fn read_notification(
        &mut self,
        envelope: &Envelope<'_>,
        stream: Option<OurId>,
        now: Instant,
    ) -> Result<(), RpcError> {
        let Some(dialect) = self.state.dialect() else {
            return Ok(());
        };
        let name = envelope.method().unwrap_or_default();
        if dialect.is_legacy() && dialect.is_obsolete(name) {
            self.read_legacy_task_status(envelope);
            return Ok(());
        }
        let translated = dialect.notification_up(envelope)?;
        self.note_losses(translated.value.method(), translated.lost);
        self.cache.invalidate(&translated.value);
        if let Notification::CustomNotification(custom) = &translated.value {
            self.poll_if_changed(custom, now);
        }
        match translated.value {
            Notification::ProgressNotification(report) => self.read_progress(report, now),
            Notification::LoggingMessageNotification(log) => self.read_log(log, stream),
            other if dialect.is_legacy() => self.read_from_legacy(other, stream, now),
            other => self.read_from_modern(other, stream, now),
        }
        Ok(())
    }

    fn deliver(&mut self, call: Option<CallId>, notification: impl Into<Notification>) {
        let notification = notification.into();
        let opens_subscription = matches!(
            notification,
            Notification::SubscriptionsAcknowledgedNotification(_)
        );
        let event = ClientEvent::Notification { call, notification };
        match opens_subscription && call.is_some() {
            true => self.events.push(event),
            false => self.events.offer(event),
        }
    }

    /// Delivers what the session says on these subscriptions in a legacy server's name.
    pub(super) fn deliver_tagged(&mut self, calls: BTreeSet<CallId>, notification: Notification) {
        let call = None;
        self.events
            .push_for(calls, ClientEvent::Notification { call, notification });
    }

    fn waiting_on(&self, stream: Option<OurId>) -> Option<CallId> {
        self.calls.get(stream?)?.awaiting()
    }

    fn read_progress(&mut self, mut report: ProgressNotification, now: Instant) {
        let id = self.calls.with_token(&report.params.progress_token);
        let Some((id, waiter)) = id.and_then(|id| Some((id, self.calls.waiter(id)?))) else {
            return;
        };
        let own = waiter.progress_token.clone().map(|it| (waiter.call, it));
        if waiter.clock.is_extensible() {
            let reading = self.stopwatch.at(now);
            self.calls.edit_clock(id, |clock| clock.extend(reading));
        }
        if let Some((call, token)) = own {
            report.params.progress_token = token;
            self.deliver(Some(call), report);
        }
    }

    fn read_log(&mut self, log: LoggingMessageNotification, stream: Option<OurId>) {
        let level = &log.params.level;
        let id = stream.or_else(|| self.calls.logging_at(level));
        let waiter = id.and_then(|id| self.calls.waiter(id));
        let call = waiter
            .filter(|it| is_logged(level, it.log_level.as_ref()))
            .map(|it| it.call);
        // A legacy server also logs between calls, at the level that the session set.
        let session_level = self.state.legacy().and_then(|it| it.log_level.as_ref());
        if call.is_some() || (stream.is_none() && is_logged(level, session_level)) {
            self.deliver(call, log);
        }
    }

    fn read_from_legacy(
        &mut self,
        notification: Notification,
        stream: Option<OurId>,
        now: Instant,
    ) {
        if let Notification::ToolListChangedNotification(_) = notification {
            self.note_tools_changed();
        }
        match notification {
            Notification::CancelledNotification(it) => {
                self.withdraw_from_round(&it.params.request_id);
                self.take_back_question(&it.params.request_id, now);
            }
            Notification::CustomNotification(custom) => {
                self.deliver(self.waiting_on(stream), custom)
            }
            change if self.events.has_room() => {
                self.deliver_tagged(self.calls.interests().wanting(&change), change);
            }
            _ => {}
        }
    }

    fn read_from_modern(
        &mut self,
        notification: Notification,
        stream: Option<OurId>,
        now: Instant,
    ) {
        let named = match &notification {
            Notification::CancelledNotification(it) => Some(it.params.request_id.clone()),
            other => tag_of(other),
        };
        let Some(named) = named else {
            return self.deliver(self.waiting_on(stream), notification);
        };
        // What still comes for a subscription that has ended is dropped.
        let is_open = |id: &OurId| self.calls.state(*id).is_some_and(|it| it.is_subscription());
        let Some(id) = OurId::named_by(&named).filter(is_open) else {
            return;
        };
        match notification {
            Notification::CancelledNotification(_) => {
                self.complete(id, Err(CallError::Closed), now)
            }
            Notification::SubscriptionsAcknowledgedNotification(_)
                if self.calls.listen(id, |_| true).is_none() => {}
            _ => self.deliver(self.waiting_on(Some(id)), notification),
        }
    }

    /// A legacy server has one level. If the call `id` wants messages, that is set to the lowest
    /// that any call in flight wants.
    pub(super) fn adjust_log_level(&mut self, id: OurId) {
        let wanted = self.calls.waiter(id).and_then(|it| it.log_level.as_ref());
        let (State::Legacy(legacy), Some(_)) = (&mut self.state, wanted) else {
            return;
        };
        let lowest = self.calls.lowest_log_level();
        if legacy.discovery.capabilities.logging.is_none() || legacy.log_level.as_ref() == lowest {
            return;
        }
        legacy.log_level = lowest.cloned();
        self.send_log_level();
    }

    pub(super) fn send_log_level(&mut self) {
        let level = self.state.legacy().and_then(|it| it.log_level.clone());
        if let Some(Ok(level)) = level.map(level_down) {
            let params = old::SetLevelRequestParams::new(level);
            self.send_own(old::SetLevelRequest::new(params));
        }
    }
}
