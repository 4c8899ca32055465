//! The time that a session is given.

/// A reading of a clock that never goes back: that of `std`, except on `wasm32-unknown-unknown`.
///
/// That target has no clock, so there it is a type of this crate. Make it from the time since any fixed
/// start: `Instant::from(Duration::from_millis(date_now))`. You can compare two, subtract one from
/// another and add a `Duration`. It also has `checked_add`, `checked_sub` and `saturating_duration_since`.
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub type Instant = std::time::Instant;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use without_a_clock::Instant;

/// The earlier of two deadlines, where `None` is never.
pub(crate) fn earlier(one: Option<Instant>, other: Option<Instant>) -> Option<Instant> {
    one.into_iter().chain(other).min()
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod without_a_clock {
    use std::ops::{Add, Sub};
    use std::time::Duration;

    /// The time since a fixed start of your choice, as this target has no clock.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Instant(Duration);

    impl Instant {
        /// `None` if that is too late to be said.
        pub fn checked_add(&self, duration: Duration) -> Option<Self> {
            self.0.checked_add(duration).map(Self)
        }

        /// `None` if that is before the start.
        pub fn checked_sub(&self, duration: Duration) -> Option<Self> {
            self.0.checked_sub(duration).map(Self)
        }

        /// Zero if `earlier` is not earlier.
        pub fn saturating_duration_since(&self, earlier: Self) -> Duration {
            self.0.saturating_sub(earlier.0)
        }
    }

    impl From<Duration> for Instant {
        fn from(since_start: Duration) -> Self {
            Self(since_start)
        }
    }

    impl Add<Duration> for Instant {
        type Output = Self;

        fn add(self, duration: Duration) -> Self {
            Self(self.0.saturating_add(duration))
        }
    }

    impl Sub for Instant {
        type Output = Duration;

        fn sub(self, earlier: Self) -> Duration {
            self.saturating_duration_since(earlier)
        }
    }
}
