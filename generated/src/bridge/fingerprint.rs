use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Instant;

static SESSIONS: AtomicUsize = AtomicUsize::new(0);

/// Makes names that no other session gives, without a random number. They are no secret.
///
/// The session's place in the process tells it from the others there. The time, and what is named,
/// tell it from those of another process.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fingerprints {
    session: usize,
}

impl Fingerprints {
    pub fn new() -> Self {
        let session = SESSIONS.fetch_add(1, Ordering::Relaxed);
        Self { session }
    }

    pub fn of(self, named: impl Hash, now: Instant) -> String {
        let mut hasher = DefaultHasher::new();
        (self.session, now, named).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }
}
