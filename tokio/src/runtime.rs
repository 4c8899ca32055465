//! What both sides need of tokio and of `std`.

use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};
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

/// Makes what is only used through `&mut` `Sync`, so that it can stand in a struct that tasks share.
pub struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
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
    /// Lets `ring` run on the `owner` by `deadline`. That must [`Self::clear`] it.
    pub fn set<T: Send + Sync + ?Sized + 'static>(
        &mut self,
        deadline: Option<Instant>,
        runtime: &Handle,
        owner: &Weak<T>,
        ring: fn(&T),
    ) {
        let is_sooner = |it: &Instant| self.0.as_ref().is_none_or(|(set, _)| it < set);
        let Some(deadline) = deadline.filter(is_sooner) else {
            return;
        };
        let owner = owner.clone();
        let task = runtime.spawn(async move {
            tokio::time::sleep_until(deadline.into()).await;
            owner.upgrade().as_deref().map(ring);
        });
        self.0 = Some((deadline, AbortOnDropHandle::new(task)));
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }
}
