//! What a handler does: the commands of a `ServerSession`, for whichever session has the call.

use serde::Serialize;

use super::peers::PeerId;
use super::{Caller, Endpoint};
use crate::bridge::{CallId, Instant, ServerSession};
use crate::v2026_07_28::*;

/// These are the commands of a [`ServerSession`], which describes them. A call that has ended takes none.
impl<C> Endpoint<C> {
    /// Answers `call`. See [`ServerSession::respond`].
    pub fn respond<T: Serialize>(
        &mut self,
        call: CallId,
        outcome: Result<T, RpcError>,
        now: Instant,
    ) {
        self.command(call, now, |session| session.respond(call, outcome, now));
    }

    /// Answers `call` with an error. See [`ServerSession::fail`].
    pub fn fail(&mut self, call: CallId, error: impl Into<RpcError>, now: Instant) {
        self.command(call, now, |session| session.fail(call, error));
    }

    /// Sends a notification that belongs to `call`, and says whether it was sent. See
    /// [`ServerSession::notify`].
    pub fn notify(
        &mut self,
        call: CallId,
        notification: impl Into<NotificationFromServer>,
        now: Instant,
    ) -> bool {
        self.command(call, now, |session| session.notify(call, notification))
    }

    /// Tells the client how far `call` has come. See [`ServerSession::report_progress`].
    pub fn report_progress(
        &mut self,
        call: CallId,
        progress: f64,
        total: Option<f64>,
        message: Option<&str>,
        now: Instant,
    ) -> bool {
        self.command(call, now, |it| {
            it.report_progress(call, progress, total, message, now)
        })
    }

    /// Sends a log message for `call`. See [`ServerSession::log`].
    pub fn log(
        &mut self,
        call: CallId,
        level: LoggingLevel,
        data: impl Into<JsonValue>,
        now: Instant,
    ) -> bool {
        self.command(call, now, |session| session.log(call, level, data))
    }

    /// Accepts the subscription `call`. See [`ServerSession::acknowledge`].
    pub fn acknowledge(&mut self, call: CallId, now: Instant) {
        self.command(call, now, |session| session.acknowledge(call));
    }

    /// Accepts a part of the subscription `call`. See [`ServerSession::grant`].
    pub fn grant(&mut self, call: CallId, filter: SubscriptionFilter, now: Instant) {
        self.command(call, now, |session| session.grant(call, filter));
    }

    /// The JSON-RPC id of `call`, for traces. See [`ServerSession::request_id`].
    pub fn request_id(&self, call: CallId) -> Option<&RequestId> {
        let peer = self.peers.get(*self.shared.calls.get(&call)?)?;
        peer.session.request_id(call)
    }

    /// Whether you can still do anything for `call`. See [`ServerSession::is_open`].
    pub fn is_open(&self, call: CallId) -> bool {
        self.shared.calls.contains_key(&call)
    }

    /// Each open subscription with what it was granted and whose it is. See
    /// [`ServerSession::subscriptions`].
    pub fn subscriptions(&self) -> impl Iterator<Item = (CallId, &SubscriptionFilter, &Caller<C>)> {
        self.peers.iter().flat_map(|peer| {
            let own = peer.session.subscriptions();
            own.map(|(call, filter)| (call, filter, &peer.caller))
        })
    }

    /// Sends a change to every client of this endpoint that asked for it, and says whether there was
    /// one. Another replica's are not among them. See [`ServerSession::broadcast`].
    pub fn broadcast(
        &mut self,
        notification: impl Into<NotificationFromServer>,
        now: Instant,
    ) -> bool {
        self.broadcast_to(|_| true, notification, now)
    }

    /// [`Self::broadcast`] to the callers that you `pick`. A legacy session has the caller of its
    /// latest request.
    pub fn broadcast_to(
        &mut self,
        pick: impl FnMut(&Caller<C>) -> bool,
        notification: impl Into<NotificationFromServer>,
        now: Instant,
    ) -> bool {
        let notification = notification.into();
        self.command_each(pick, now, |session| session.broadcast(notification.clone()))
    }

    /// Sends an extension's notification to the legacy sessions of the callers that you `pick`. See
    /// [`ServerSession::send_unasked`].
    pub fn send_unasked(
        &mut self,
        pick: impl FnMut(&Caller<C>) -> bool,
        notification: impl Into<CustomNotification>,
        now: Instant,
    ) -> bool {
        let notification = notification.into();
        self.command_each(pick, now, |session| {
            session.legacy_version().is_some() && session.send_unasked(notification.clone())
        })
    }

    /// Ends all that the callers whom you `pick` have open, as when a token is revoked. Their calls and
    /// subscriptions get an error and are cancelled, and their legacy sessions end.
    ///
    /// They may come back, so refuse them where you authenticate first.
    pub fn disconnect(&mut self, pick: impl FnMut(&Caller<C>) -> bool, now: Instant) {
        for peer in self.picked(pick) {
            self.end_peer(peer, now);
        }
    }

    /// Ends the HTTP response of `call` while the call goes on, and says whether it did.
    ///
    /// Only a 2025-11-25 client allows that. It comes back after a second for the rest, so that a long
    /// call holds no connection for longer than your platform likes.
    pub fn release_connection(&mut self, call: CallId, now: Instant) -> bool {
        let Some(&peer) = self.shared.calls.get(&call) else {
            return false;
        };
        let released = self.drive(peer, now, |peer, shared| {
            let channel = Some(peer.session.stream_of(call).filter(|_| peer.can_poll())?);
            let accept = shared.exchanges.undecided(*peer.attached.get(&channel)?);
            accept.is_none_or(|it| it.stream).then(|| {
                peer.begin_stream(channel, 0, shared, now);
                peer.disconnect(channel, shared, now);
            })
        });
        released.flatten().is_some()
    }

    fn command<T: Default>(
        &mut self,
        call: CallId,
        now: Instant,
        command: impl FnOnce(&mut ServerSession) -> T,
    ) -> T {
        let Some(&peer) = self.shared.calls.get(&call) else {
            return T::default();
        };
        let outcome = self.drive(peer, now, |peer, shared| {
            let outcome = command(&mut peer.session);
            if !peer.session.is_open(call) {
                shared.calls.remove(&call);
            }
            outcome
        });
        outcome.unwrap_or_default()
    }

    fn picked(&self, mut pick: impl FnMut(&Caller<C>) -> bool) -> Vec<PeerId> {
        let picked = self.peers.iter().filter(|it| pick(&it.caller));
        picked.map(|it| it.id).collect()
    }

    /// Says whether `command` said so for any session.
    fn command_each(
        &mut self,
        pick: impl FnMut(&Caller<C>) -> bool,
        now: Instant,
        command: impl Fn(&mut ServerSession) -> bool,
    ) -> bool {
        self.picked(pick).into_iter().fold(false, |any, peer| {
            any | (self.drive(peer, now, |it, _| command(&mut it.session)) == Some(true))
        })
    }
}
