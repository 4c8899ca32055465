//! What both sides need of tokio and of `std`.

use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use futures_util::FutureExt;
use mcp_wire::RpcError;
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;

/// tokio's clock, which a test can pause.
pub fn now() -> Instant {
    tokio::time::Instant::now().into_std()
}

/// One panic must not take every other call with it.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the user's code. What it panics with may be secret, so only the panic hook shows that.
pub async fn contained<T>(work: impl Future<Output = T>) -> Result<T, RpcError> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|_| {
        tracing::error!("a handler panicked");
        RpcError::internal_error().with_message("The handler panicked")
    })
}

/// One task that sleeps until the earliest deadline.
///
/// Most deadlines are met and the next lies later, so it may ring in vain, and is seldom set.
#[derive(Default)]
pub struct Alarm(Option<(Instant, AbortOnDropHandle<()>)>);

impl Alarm {
    pub fn is_late_for(&self, deadline: Instant) -> bool {
        self.0.as_ref().is_none_or(|(set, _)| deadline < *set)
    }

    /// `ring` must [`Self::clear`] it.
    pub fn set(
        &mut self,
        deadline: Instant,
        runtime: &Handle,
        ring: impl FnOnce() + Send + 'static,
    ) {
        let task = runtime.spawn(async move {
            tokio::time::sleep_until(deadline.into()).await;
            ring();
        });
        self.0 = Some((deadline, AbortOnDropHandle::new(task)));
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }
}
