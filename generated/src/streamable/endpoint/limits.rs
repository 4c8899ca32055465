use std::time::Duration;

use crate::bridge::limits::setters;

/// What an [`Endpoint`](super::Endpoint) holds at most, and how long it waits. `Duration::MAX` waits
/// for ever.
///
/// Each of its sessions also has the [`Limits`](crate::bridge::Limits) of the endpoint's `template`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EndpointLimits {
    /// The body of one request. Past it, the status is 413. The default is 16 MiB.
    pub max_body_bytes: usize,
    /// Legacy sessions, of which each counts once more for every 16 KiB of its `initialize`. Past it, a
    /// new one gets 503. The default is 10,000.
    pub max_sessions: usize,
    /// Responses that are open or unread. Past it, a request gets 503. The default is 65,536.
    pub max_exchanges: usize,
    /// What one stream holds for a client that does not read. Past it, that stream ends. The default
    /// is 4 MiB. A question or a response always fits.
    pub max_unread_bytes: usize,
    /// The events that a legacy session keeps in case a stream breaks. An event is forgotten once this many
    /// bytes of others have followed it. Each counts as its size plus 64 bytes. The default is 1 MiB.
    pub max_replay_bytes: usize,
    /// Like [`Self::max_replay_bytes`], for the events of calls whose client has lost its stream and has
    /// yet to come back. The default is 16 MiB.
    pub max_awaited_bytes: usize,
    /// How long a legacy session keeps an event for a replay, at most. The default is 2 minutes.
    pub replay_timeout: Duration,
    /// How long a legacy session is kept with no request, call or open stream. The default is 30 minutes.
    pub idle_timeout: Duration,
    /// How long a sealed session id holds, and its session with it. The default is 7 days.
    pub sealed_lifetime: Duration,
    /// How long a handler may be silent before its response becomes a stream. The default is 3 seconds.
    pub stream_delay: Duration,
    /// The time between a stream's keep-alives. The default is 10 seconds.
    pub keep_alive: Duration,
}

impl EndpointLimits {
    /// The default limits.
    pub const fn new() -> Self {
        Self {
            max_body_bytes: 16 << 20,
            max_sessions: 10_000,
            max_exchanges: 65_536,
            max_unread_bytes: 4 << 20,
            max_replay_bytes: 1 << 20,
            max_awaited_bytes: 16 << 20,
            replay_timeout: Duration::from_secs(120),
            idle_timeout: Duration::from_secs(30 * 60),
            sealed_lifetime: Duration::from_secs(7 * 24 * 3600),
            stream_delay: Duration::from_secs(3),
            keep_alive: Duration::from_secs(10),
        }
    }

    setters! {
        with_max_body_bytes(max_body_bytes: usize),
        with_max_sessions(max_sessions: usize),
        with_max_exchanges(max_exchanges: usize),
        with_max_unread_bytes(max_unread_bytes: usize),
        with_max_replay_bytes(max_replay_bytes: usize),
        with_max_awaited_bytes(max_awaited_bytes: usize),
        with_replay_timeout(replay_timeout: Duration),
        with_idle_timeout(idle_timeout: Duration),
        with_sealed_lifetime(sealed_lifetime: Duration),
        with_stream_delay(stream_delay: Duration),
        with_keep_alive(keep_alive: Duration),
    }
}

impl Default for EndpointLimits {
    fn default() -> Self {
        Self::new()
    }
}
