//! What an HTTP client needs of the session that it carries.

use std::collections::BTreeSet;
use std::time::Duration;

use super::calls::CallState;
use super::clock::Clock;
use super::lifetime::Outgoing;
use super::reopening::{GoesOn, Probe};
use super::state::{State, Step};
use super::waiter::Plan;
use super::{CallError, ClientEvent, ClientSession};
use crate::bridge::ids::OurId;
use crate::bridge::{Instant, Limits, StreamId};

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
            // The calls that an opening holds have not been sent, and an earlier round has run.
            *may_have_run &= self.state.dialect().is_some();
            *may_have_run |= self.calls.waiter(id).is_some_and(|it| it.is_continued);
        }
        match self.state.dialect() {
            Some(_) => self.read_outcome(id, Err(error), now),
            None if self.opening_step(id).is_some() => self.fail_held(&error),
            None => {}
        }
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
            // It was open without a limit, and so waits without one for the server to come back.
            waiter.clock = Clock::start(Duration::MAX, None, now);
            let id = self.ids.request();
            self.send(Outgoing::new(id, waiter, request), now);
        }
    }

    /// A legacy server has forgotten the session, and never ran the requests on the streams `unrun`.
    /// Those of them that do not go on fail with `error`.
    pub(crate) fn renew(
        &mut self,
        goes_on: GoesOn,
        unrun: impl Iterator<Item = StreamId>,
        error: &CallError,
        now: Instant,
    ) {
        self.probe = Probe::Suspected;
        self.start_over(
            goes_on,
            BTreeSet::from_iter(unrun.map(OurId::of_stream)),
            error,
            now,
        );
    }
}
