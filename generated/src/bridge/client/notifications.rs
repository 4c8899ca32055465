//! Finds the call that each of the server's notifications belongs to.

use std::time::Instant;

use super::exchange::Exchange;
use super::opening::State;
use super::{CallError, ClientEvent, ClientSession};
use crate::bridge::payloads::{is_logged, number, tag_of};
use crate::bridge::{CallId, translate};
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;
use NotificationFromServer as Notification;

impl ClientSession {
    /// `stream` is the request of ours on whose stream it came.
    pub(super) fn read_notification(
        &mut self,
        envelope: &Envelope<'_>,
        stream: Option<u64>,
        now: Instant,
    ) -> Result<(), RpcError> {
        let notification = match self.state {
            State::Legacy(_) => {
                let Some(translated) = translate::notification_up(envelope)? else {
                    return Ok(());
                };
                self.note_losses(translated.value.method(), translated.lost);
                translated.value
            }
            State::Modern => match envelope.decode()? {
                ServerMessage::Notification(message) => message.notification,
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        match notification {
            Notification::ProgressNotification(report) => self.read_progress(report),
            Notification::LoggingMessageNotification(log) => self.read_log(log, stream),
            other if self.is_legacy() => self.read_from_legacy(other, stream),
            other => self.read_from_modern(other, stream, now),
        }
        Ok(())
    }

    pub(super) fn deliver(&mut self, call: Option<u64>, notification: impl Into<Notification>) {
        let (call, notification) = (call.map(CallId), notification.into());
        self.events
            .push_back(ClientEvent::Notification { call, notification });
    }

    fn read_progress(&mut self, mut report: ProgressNotification) {
        let id = self.tokens.get(&report.params.progress_token);
        let exchange = id.and_then(|id| self.exchanges.get(id));
        if let Some((call, token)) = exchange.and_then(|it| it.call.zip(it.progress_token.clone()))
        {
            report.params.progress_token = token;
            self.deliver(Some(call), report);
        }
    }

    fn read_log(&mut self, log: LoggingMessageNotification, stream: Option<u64>) {
        let level = &log.params.level;
        let wanting = |it: &Exchange| it.call.filter(|_| is_logged(level, it.log_level.as_ref()));
        let call = match stream {
            Some(id) => self.exchanges.get(&id).and_then(wanting),
            None => self.exchanges.values().find_map(wanting),
        };
        // A legacy server also logs between calls, at the level that the session set.
        let session_level = self.legacy().ok().and_then(|it| it.log_level.as_ref());
        if call.is_some() || (stream.is_none() && is_logged(level, session_level)) {
            self.deliver(call, log);
        }
    }

    fn read_from_legacy(&mut self, notification: Notification, stream: Option<u64>) {
        match notification {
            Notification::CancelledNotification(cancelled) => {
                self.withdraw_question(&cancelled.params.request_id);
            }
            Notification::CustomNotification(custom) => {
                self.deliver(stream.and_then(|id| self.call_of(id)), custom);
            }
            change => self.announce(&change),
        }
    }

    fn read_from_modern(&mut self, notification: Notification, stream: Option<u64>, now: Instant) {
        let named = match &notification {
            Notification::CancelledNotification(it) => Some(it.params.request_id.clone()),
            other => tag_of(other),
        };
        let Some(named) = named else {
            return self.deliver(stream.and_then(|id| self.call_of(id)), notification);
        };
        // What still comes for a subscription that has ended is dropped.
        let Some(call) = number(&named).filter(|id| self.subscriptions.contains(id)) else {
            return;
        };
        match notification {
            Notification::CancelledNotification(_) => {
                self.complete(call, Err(CallError::Closed), now)
            }
            Notification::SubscriptionsAcknowledgedNotification(_) => {
                if self.calls.remove(call).is_some() {
                    self.deliver(Some(call), notification);
                }
            }
            _ => self.deliver(Some(call), notification),
        }
    }

    /// A legacy server has one level, so it is set to the lowest that any call in flight wants.
    pub(super) fn adjust_log_level(&mut self, wanted: Option<&LoggingLevel>) {
        let (State::Legacy(legacy), Some(wanted)) = (&mut self.state, wanted) else {
            return;
        };
        if legacy.discovery.capabilities.logging.is_none()
            || legacy.log_level.as_ref() == Some(wanted)
        {
            return;
        }
        let in_flight = self
            .exchanges
            .values()
            .filter_map(|it| it.log_level.as_ref());
        let lowest = in_flight.fold(wanted, Ord::min).clone();
        if legacy.log_level.replace(lowest.clone()).as_ref() != Some(&lowest) {
            if let Ok(level) = translate::level_down(lowest) {
                self.send_own(old::SetLevelRequest::new(old::SetLevelRequestParams::new(
                    level,
                )));
            }
        }
    }
}
