//! What an HTTP client needs of the session that it carries.

use super::call_state::CallState;
use super::lifetime::Outgoing;
use super::reopening::{GoesOn, Probe};
use super::state::{State, Step};
use super::waiter::{Plan, Waiter};
use super::{CallError, ClientEvent, ClientSession};
use crate::bridge::ids::OurId;
use crate::bridge::indexes::set_of;
use crate::bridge::{Instant, Limits, StreamId};

/// The opening's `error` for a call that it has held.
fn never_sent(mut error: CallError) -> CallError {
    if let CallError::Http { may_have_run, .. } = &mut error {
        *may_have_run = false;
    }
    error
}

impl ClientSession {
    pub(crate) fn carry(&mut self) {
        self.carriage = Some(Box::default());
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn report(&mut self, event: ClientEvent) {
        self.events.offer(event);
    }

    pub(crate) fn poll_answered(&mut self) -> Option<StreamId> {
        self.carriage.as_mut()?.answered.pop().map(OurId::stream)
    }

    /// Whether it has been closed or reopened since this was last asked.
    pub(crate) fn take_forgotten(&mut self) -> bool {
        (self.carriage.as_mut()).is_some_and(|it| std::mem::take(&mut it.has_forgotten))
    }

    fn opening_step(&self, id: OurId) -> Option<Step> {
        let State::Opening(opening) = &self.state else {
            return None;
        };
        Some(opening.step).filter(|it| it.request().is_some_and(|(asked, _)| asked == id))
    }

    /// Whether a call or the opening waits for the response on `stream`.
    pub(crate) fn awaits(&self, stream: StreamId) -> bool {
        let id = OurId::of_stream(stream);
        self.opening_step(id).is_some() || self.calls.state(id).is_some_and(CallState::is_running)
    }

    /// The server has taken the request on `stream`. If that is the probe, its time starts now.
    pub(crate) fn handle_stream_start(&mut self, stream: StreamId, now: Instant) {
        let id = OurId::of_stream(stream);
        if let Some(step @ Step::Probing(_, _, attempt)) = self.opening_step(id) {
            self.carriage
                .iter_mut()
                .for_each(|it| it.accepted_probe = Some(id));
            self.state
                .enter(step, self.probe_deadline(id, attempt, now));
        }
    }

    /// Like [`Self::handle_stream_end`], for a cause that says nothing of the server's era.
    pub(crate) fn fail_stream(&mut self, stream: StreamId, mut error: CallError, now: Instant) {
        let id = OurId::of_stream(stream);
        if let CallError::Http { may_have_run, .. } = &mut error {
            // An earlier round or page has.
            *may_have_run |= self.calls.waiter(id).is_some_and(|it| it.is_continued);
        }
        match self.state.dialect() {
            Some(_) => self.read_outcome(id, Err(error), now),
            None if self.opening_step(id).is_some() => self.fail_held(&never_sent(error)),
            None => {}
        }
    }

    /// Whether a subscription that has been open waits for the request on `stream`, which is its own or
    /// that of the opening. If so, the other calls that wait for it fail with `error`.
    pub(crate) fn outlasts(&mut self, stream: StreamId, error: &CallError, now: Instant) -> bool {
        let id = OurId::of_stream(stream);
        if self.opening_step(id).is_none() {
            return self.calls.waiter(id).is_some_and(Waiter::is_lasting);
        }
        for (id, held) in self.calls.take_held() {
            match held.state {
                CallState::Held(waiter, _) if !waiter.is_lasting() => {
                    self.finish(waiter, Err(never_sent(error.clone())), now);
                }
                _ => self.calls.insert(id, held),
            }
        }
        self.calls.in_flight() > 0
    }

    /// Whether a subscription waits for the `resources/subscribe` on `stream`.
    pub(crate) fn is_subscribing_on(&self, stream: StreamId) -> bool {
        self.watches.awaits(OurId::of_stream(stream))
    }

    /// Tells a legacy server again what it has been told for the whole session. A replica that has
    /// taken the session up knows none of it, and no message says that one has.
    pub(crate) fn repeat_settings(&mut self) {
        self.send_log_level();
        self.subscribe_again();
    }

    /// Whether `stream` is that of a modern subscription that has been acknowledged.
    pub(crate) fn is_listening_on(&self, stream: StreamId) -> bool {
        let state = self.calls.state(OurId::of_stream(stream));
        matches!(state, Some(CallState::Listening(_, None)))
    }

    /// Makes the subscription on `stream` anew, as that has broken.
    pub(crate) fn listen_again(&mut self, stream: StreamId, now: Instant) {
        let call = self.calls.remove(OurId::of_stream(stream));
        let Some(mut waiter) = call.and_then(|it| it.state.into_waiter()) else {
            return;
        };
        // What has changed meanwhile will not be announced.
        self.clear_cache();
        if let Plan::Subscription(request) = &waiter.plan {
            let request = (**request).clone();
            waiter.make_lasting(now);
            let id = self.ids.request();
            self.send(Outgoing::new(id, waiter, request), now);
        }
    }

    /// The server has forgotten the session or changed its era, and never ran the requests on the streams `unrun`.
    /// Those of them that do not go on fail with `error`.
    pub(crate) fn renew(
        &mut self,
        goes_on: GoesOn,
        unrun: impl Iterator<Item = StreamId>,
        error: &CallError,
        now: Instant,
    ) {
        self.probe = match self.state.modern() {
            Some(_) => Probe::Due,
            None => Probe::Suspected,
        };
        self.start_over(goes_on, set_of(unrun.map(OurId::of_stream)), error, now);
    }
}
