//! Time limits that progress extends, and that stand still while a question is open.

use std::time::Duration;

use crate::bridge::Instant;

/// One call's time limit. Its instants are those of the session's [`Stopwatch`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    timeout: Duration,
    hard_limit: Option<Duration>,
    /// When the server must have been heard from.
    due: Option<Instant>,
    /// When the hard limit is reached.
    end: Option<Instant>,
    stopped_at: Option<Instant>,
}

impl Clock {
    pub fn start(timeout: Duration, hard_limit: Option<Duration>, now: Instant) -> Self {
        Self {
            timeout,
            hard_limit,
            due: now.checked_add(timeout),
            end: hard_limit.and_then(|limit| now.checked_add(limit)),
            stopped_at: None,
        }
    }

    pub fn restarted(self, now: Instant) -> Self {
        Self::start(self.timeout, self.hard_limit, now)
    }

    pub fn deadline(&self) -> Option<Instant> {
        let earliest = self.due.into_iter().chain(self.end).min();
        earliest.filter(|_| self.stopped_at.is_none())
    }

    /// The limit that [`Self::deadline`] stands for.
    pub fn limit(&self) -> Duration {
        let is_hard = self.end.is_some() && self.deadline() == self.end;
        self.hard_limit.filter(|_| is_hard).unwrap_or(self.timeout)
    }

    /// The time until the hard limit, while that runs.
    pub fn left(&self, now: Instant) -> Option<Duration> {
        let end = self.end.filter(|_| self.stopped_at.is_none())?;
        Some(end.saturating_duration_since(now))
    }

    pub fn is_extensible(&self) -> bool {
        self.hard_limit.is_some_and(|limit| limit > self.timeout)
    }

    /// Gives the server the whole timeout again.
    pub fn rewind(&mut self, now: Instant) {
        self.due = self.stopped_at.unwrap_or(now).checked_add(self.timeout);
    }

    /// Progress counts only while the server is expected to say something.
    pub fn extend(&mut self, now: Instant) {
        if self.due.is_some() {
            self.rewind(now);
        }
    }

    /// Until the next [`Self::rewind`], only the hard limit holds.
    pub fn expect_nothing(&mut self) {
        self.due = None;
    }

    pub fn stop(&mut self, now: Instant) {
        self.stopped_at.get_or_insert(now);
    }

    pub fn resume(&mut self, now: Instant) {
        if let Some(stopped_at) = self.stopped_at.take() {
            let later = |it: Instant| it.checked_add(now.saturating_duration_since(stopped_at));
            (self.due, self.end) = (self.due.and_then(later), self.end.and_then(later));
        }
    }
}

/// The time by which calls wait. It stands still while a question is open that could be any call's,
/// which so costs the same however many calls there are.
#[derive(Debug, Default)]
pub(super) struct Stopwatch {
    behind: Duration,
    stopped_at: Option<Instant>,
}

impl Stopwatch {
    pub fn at(&self, now: Instant) -> Instant {
        let now = self.stopped_at.unwrap_or(now);
        now.checked_sub(self.behind).unwrap_or(now)
    }

    /// When it will show `reading`, unless it stands still.
    pub fn reaches(&self, reading: Instant) -> Option<Instant> {
        (reading.checked_add(self.behind)).filter(|_| self.stopped_at.is_none())
    }

    pub fn stop(&mut self, now: Instant) {
        self.stopped_at.get_or_insert(now);
    }

    pub fn resume(&mut self, now: Instant) {
        if let Some(stopped_at) = self.stopped_at.take() {
            let pause = now.saturating_duration_since(stopped_at);
            self.behind = self.behind.saturating_add(pause);
        }
    }
}
