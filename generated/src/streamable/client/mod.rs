//! The client's side: one session, and the HTTP requests that carry it.

mod credentials;
mod errands;
mod location;
mod old_transport;
mod receiving;
mod refusals;
mod refused;
mod renewal;
mod retrying;
mod secrets;
mod sending;

pub use location::InvalidUrl;

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, Request, Uri};

use super::ExchangeId;
use crate::bridge::{ClientEvent, ClientSession, Instant};
use credentials::Credentials;
use errands::{Errand, Errands, Kind, State};
use renewal::Loss;
use secrets::Secrets;

/// How long the last messages and the DELETE may take.
const CLOSING_TIME: Duration = Duration::from_secs(5);

/// What a [`Client`] wants of your HTTP library.
///
/// It will get no more variants, as you must act on each.
#[allow(clippy::large_enum_variant)] // The large one is the usual one.
pub enum Action {
    /// Make this request now, beside those that are open. Do not let the library follow redirects,
    /// time out, or retry what the server may have read.
    Send(ExchangeId, Request<Bytes>),
    /// Drop this request with its connection, if it is still open. Nothing more is wanted of it.
    Abort(ExchangeId),
}

/// Does not show the URL or the headers, which may hold secrets.
impl fmt::Debug for Action {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Send(exchange, request) => {
                write!(formatter, "Send({exchange:?}, {} ..)", request.method())
            }
            Self::Abort(exchange) => write!(formatter, "Abort({exchange:?})"),
        }
    }
}

/// How an HTTP request has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// No byte of it has left: the name did not resolve, or TCP or TLS did not connect. It is tried again.
    NoConnection,
    /// Anything else, and whenever you are not sure. The server may have run it.
    Broken,
}

/// Carries a [`ClientSession`] to the server at one URL, whatever revision and transport that has.
///
/// Make your calls on [`session_mut`](Self::session_mut), and leave that session's own `handle_*` and
/// `poll_*` methods to the client.
///
/// | when | call |
/// |---|---|
/// | a response arrives | [`handle_head`](Self::handle_head), [`handle_chunk`](Self::handle_chunk) and [`handle_end`](Self::handle_end) |
/// | a request fails | [`handle_failure`](Self::handle_failure) |
/// | the time of [`poll_timeout`](Self::poll_timeout) has come | [`handle_timeout`](Self::handle_timeout) |
/// | you have called any of these, or a command | [`poll_event`](Self::poll_event) and then [`poll_transmit`](Self::poll_transmit), until they give `None` |
///
/// One client serves one user.
pub struct Client {
    session: ClientSession,
    url: Uri,
    credentials: Credentials,
    secrets: Secrets,
    phase: Phase,
    link: Link,
    errands: Errands,
    aborts: VecDeque<ExchangeId>,
    last_exchange: ExchangeId,
    fruitless_sessions: u32,
    /// Set when `poll_transmit` has caused an event, which the user would else sleep on.
    wake_at: Option<Instant>,
}

/// ```text
///        404, or an HTTP+SSE stream ends
///   Open <──────────────────────────────> Lost          any ── `close` ──> Closing
///        the stragglers are in
/// ```
enum Phase {
    Open,
    /// Nothing is sent meanwhile.
    Lost(Loss),
    /// Until then at most.
    Closing(Option<Instant>),
}

/// What belongs to one legacy session.
#[derive(Default)]
struct Link {
    session_id: Option<HeaderValue>,
    version: Option<HeaderValue>,
    opened_at: Option<Instant>,
    /// Where an HTTP+SSE server takes its POSTs.
    old_endpoint: Option<Uri>,
}

impl Client {
    /// A client of the server at `url`. It sends nothing before the session's first request.
    ///
    /// # Errors
    ///
    /// If `url` is no `http` or `https` URL, or has a user's name or password in it.
    pub fn new(mut session: ClientSession, url: &str) -> Result<Self, InvalidUrl> {
        let url = location::parse(url)?;
        session.carry();
        Ok(Self {
            session,
            secrets: Secrets::of(&url),
            url,
            credentials: Credentials::default(),
            phase: Phase::Open,
            link: Link::default(),
            errands: Errands::default(),
            aborts: VecDeque::new(),
            last_exchange: ExchangeId::BEFORE_FIRST,
            fruitless_sessions: 0,
            wake_at: None,
        })
    }

    /// The session, for what it knows.
    pub fn session(&self) -> &ClientSession {
        &self.session
    }

    /// The session, for your requests, answers and cancellations.
    pub fn session_mut(&mut self) -> &mut ClientSession {
        &mut self.session
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.session.poll_event()
    }

    /// When to call [`Self::handle_timeout`], if anything waits.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let phase = match &self.phase {
            Phase::Open => None,
            Phase::Lost(loss) => loss.deadline,
            Phase::Closing(deadline) => deadline.filter(|_| self.errands.count() > 0),
        };
        let own = [phase, self.wake_at, self.session.poll_timeout()];
        own.into_iter()
            .chain(self.errands.deadlines())
            .flatten()
            .min()
    }

    /// Does what is due by `now`: retries, resumptions, and the session's time limits.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.session.handle_timeout(now);
        self.take_messages(now);
        while let Some(errand) = self.errands.take_due(now) {
            self.errand_is_due(errand, now);
        }
        if matches!(self.phase, Phase::Closing(Some(deadline)) if deadline <= now) {
            self.discard(|_| true);
        }
        self.settle(now);
        self.wake_at = None;
    }

    /// Fails every call, ends every stream, and tells a legacy server that its session is over.
    ///
    /// Keep driving the client until it [is closed](Self::is_closed), which takes 5 seconds at most.
    pub fn close(&mut self, now: Instant) {
        self.take_messages(now);
        let has_session = match self.phase {
            Phase::Open => self.link.session_id.is_some(),
            Phase::Lost(_) => false,
            Phase::Closing(_) => return,
        };
        self.session.handle_close();
        self.session.take_forgotten();
        self.discard(|it| {
            it.history.is_done || !matches!(it.kind, Kind::Signal | Kind::Notification)
        });
        if has_session {
            let delete = self.errands.make(Kind::Delete, State::Queued);
            self.errands.put(delete);
        }
        self.phase = Phase::Closing(now.checked_add(CLOSING_TIME));
    }

    /// Whether nothing is left to do after [`Self::close`].
    pub fn is_closed(&self) -> bool {
        matches!(self.phase, Phase::Closing(_))
            && self.errands.count() == 0
            && self.aborts.is_empty()
    }

    /// For the crate's own tests: the number of things that it holds, or what is unsound.
    #[cfg(feature = "_invariants")]
    #[doc(hidden)]
    pub fn check_invariants(&self) -> Result<usize, &'static str> {
        self.errands.check()?;
        Ok(self.session.check_invariants()? + self.errands.count())
    }

    /// Does what follows from the session's latest input.
    fn settle(&mut self, now: Instant) {
        self.take_answers(None, now);
        self.resend_if_tools_are_known(now);
        self.renew_if_settled(now);
    }

    fn discard(&mut self, is_unwanted: impl Fn(&Errand) -> bool) {
        let errands = self.errands.take_where(is_unwanted);
        self.aborts
            .extend(errands.iter().filter_map(|it| it.exchange()));
    }

    fn forget_connection(&mut self) {
        self.discard(|_| true);
        (self.phase, self.link) = (Phase::Open, Link::default());
    }
}

/// Does not show the headers, the session's id or the URL's path, which may be secrets.
impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Client"))
            .field("host", &self.url.host())
            .field("version", &self.session.version())
            .finish_non_exhaustive()
    }
}
