//! Streamable HTTP for both eras, without I/O: an [`Endpoint`] for servers.
// It stands on the bridge's sessions.

mod client;
mod endpoint;
mod headers;
mod origin;

pub use crate::http::challenge::Challenge;
pub use client::{Action, Client, Failure, InvalidUrl};
pub use endpoint::{Caller, Endpoint, EndpointLimits, Incoming, ResponsePart};

/// One HTTP request with its response. Neither side gives the same one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExchangeId(u64);

impl ExchangeId {
    const BEFORE_FIRST: Self = Self(0);

    fn advance(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}
