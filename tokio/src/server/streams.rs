//! One client on a pair of streams.

use std::future::{pending, poll_fn};
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use mcp_wire::bridge::{CallId, ServerEvent, ServerSession};
use mcp_wire::v2026_07_28::*;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::Core;
use super::context::Origin;
use super::link::{Link, Machine, Progress};
use crate::lines::{self, BATCH_BYTES, LineReader};

/// How long the input waits for room. After that it is read all the same, as it may hold the very
/// cancellation or answer that makes room, and the session's limits refuse what is too much.
const PATIENCE: Duration = Duration::from_secs(1);

struct Streams {
    session: ServerSession,
    origin: Origin,
    max_requests: usize,
    working: usize,
    batch: Vec<u8>,
    /// Whether the writer has taken a batch since the last line was read.
    has_written: bool,
    is_ending: bool,
    reader: Option<Waker>,
    writer: Option<Waker>,
    /// `is_ending`, to wait for.
    ending: CancellationToken,
}

impl Streams {
    /// While the output is behind, a line comes in only for a batch that has gone out.
    fn has_room(&self) -> bool {
        self.working < self.max_requests && (self.batch.len() < BATCH_BYTES || self.has_written)
    }

    fn has_said_all(&self) -> bool {
        self.is_ending && self.session.is_idle()
    }
}

impl Machine for Streams {
    fn poll_event(&mut self) -> Option<(ServerEvent, Origin)> {
        Some((self.session.poll_event()?, self.origin.clone()))
    }

    fn poll_timeout(&self) -> Option<Instant> {
        self.session.poll_timeout()
    }

    fn handle_timeout(&mut self, now: Instant) {
        self.session.handle_timeout(now);
    }

    fn wake(&mut self, working: usize) {
        self.working = working;
        lines::fill(&mut self.batch, || self.session.poll_transmit());
        if self.has_room() {
            self.reader.take().into_iter().for_each(Waker::wake);
        }
        if !self.batch.is_empty() || self.has_said_all() {
            self.writer.take().into_iter().for_each(Waker::wake);
        }
    }

    fn is_open(&self, call: CallId) -> bool {
        self.session.is_open(call)
    }

    /// It is once all is written, and then the link is dropped.
    fn is_shut_down(&self) -> bool {
        false
    }

    fn respond(
        &mut self,
        call: CallId,
        outcome: Result<&ResultFromServer, RpcError>,
        now: Instant,
    ) {
        self.session.respond(call, outcome, now);
    }

    fn grant(&mut self, call: CallId, filter: Option<SubscriptionFilter>, _: Instant) {
        match filter {
            Some(filter) => self.session.grant(call, filter),
            None => self.session.acknowledge(call),
        }
    }

    fn notify(&mut self, call: CallId, notification: NotificationFromServer, _: Instant) {
        self.session.notify(call, notification);
    }

    fn report_progress(
        &mut self,
        call: CallId,
        (done, total, message): Progress<'_>,
        now: Instant,
    ) {
        self.session
            .report_progress(call, done, total, message, now);
    }

    fn broadcast(
        &mut self,
        pick: &dyn Fn(&str) -> bool,
        change: NotificationFromServer,
        _: Instant,
    ) {
        if pick(self.origin.caller()) {
            self.session.broadcast(change);
        }
    }

    fn disconnect(&mut self, caller: &str, now: Instant) {
        if caller == self.origin.caller() {
            self.session.handle_close();
            self.shut_down(now);
        }
    }

    fn shut_down(&mut self, now: Instant) {
        self.session.shut_down(now);
        self.is_ending = true;
        self.ending.cancel();
    }
}

/// The server counts it as open until it is dropped.
pub(super) struct Connection<'a> {
    core: &'a Core,
    link: Arc<Link<Streams>>,
}

pub(super) fn open<'a>(core: &'a Arc<Core>, caller: &str) -> Connection<'a> {
    let streams = Streams {
        session: core.session(),
        origin: Origin::named(caller),
        max_requests: core.limits.max_requests,
        working: 0,
        batch: Vec::new(),
        has_written: false,
        is_ending: false,
        reader: None,
        writer: None,
        ending: CancellationToken::new(),
    };
    let link = Link::new(core, Handle::current(), streams);
    Connection { core, link }
}

impl Connection<'_> {
    pub async fn serve(
        &self,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let Self { core, link } = self;
        let (ending, mut read_outcome) = (link.lock().machine.ending.clone(), Ok(()));
        let reading = async {
            read_outcome = read(link, LineReader::new(input, &core.limits)).await;
            link.drive(|it, now| {
                it.session.handle_input_end(now);
                it.shut_down(now);
            });
            pending().await
        };
        let written = tokio::select! {
            biased;
            written = write(link, output, &ending, core.closing_time()) => written,
            never = reading => never,
        };
        unless_client_left(written.and(read_outcome))
    }
}

/// A client that leaves is the usual end.
pub(super) fn unless_client_left(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| match error.kind() {
        ErrorKind::BrokenPipe | ErrorKind::ConnectionReset | ErrorKind::NotConnected => Ok(()),
        _ => Err(error),
    })
}

pub(super) fn left_unread() -> io::Error {
    io::Error::new(
        ErrorKind::TimedOut,
        "the client did not read its last responses",
    )
}

async fn read(
    link: &Link<Streams>,
    mut lines: LineReader<impl AsyncRead + Unpin>,
) -> io::Result<()> {
    let take = |line: &[u8]| {
        link.drive(|it, now| {
            it.has_written = false;
            it.session.handle_input(line, now)
        })
    };
    let mut is_patient = true;
    while lines.read(take).await?.is_some() {
        if link.lock().machine.has_room() {
            is_patient = true;
        } else if is_patient {
            is_patient = tokio::time::timeout(PATIENCE, room(link)).await.is_ok();
        }
    }
    Ok(())
}

async fn room(link: &Link<Streams>) {
    poll_fn(|context| {
        let streams = &mut link.lock().machine;
        if streams.has_room() {
            return Poll::Ready(());
        }
        streams.reader = Some(context.waker().clone());
        Poll::Pending
    })
    .await;
}

async fn write(
    link: &Link<Streams>,
    mut output: impl AsyncWrite + Unpin,
    ending: &CancellationToken,
    closing_time: Duration,
) -> io::Result<()> {
    let mut batch = Vec::new();
    loop {
        batch.clear();
        batch.shrink_to(2 * BATCH_BYTES);
        take_batch(link, &mut batch).await;
        if batch.is_empty() {
            return unless_stuck(output.shutdown(), ending, closing_time).await;
        }
        for piece in batch.chunks(BATCH_BYTES) {
            unless_stuck(output.write_all(piece), ending, closing_time).await?;
        }
        unless_stuck(output.flush(), ending, closing_time).await?;
    }
}

/// It stays empty only if all has been said.
async fn take_batch(link: &Link<Streams>, batch: &mut Vec<u8>) {
    poll_fn(|context| {
        link.drive(|it, _| {
            if it.batch.is_empty() && !it.has_said_all() {
                it.writer = Some(context.waker().clone());
                return Poll::Pending;
            }
            std::mem::swap(&mut it.batch, batch);
            it.has_written = true;
            Poll::Ready(())
        })
    })
    .await;
}

/// Until the end has begun, a client may take as long as it likes.
async fn unless_stuck(
    writing: impl Future<Output = io::Result<()>>,
    ending: &CancellationToken,
    closing_time: Duration,
) -> io::Result<()> {
    let stuck = async {
        ending.cancelled().await;
        tokio::time::sleep(closing_time).await;
    };
    tokio::select! {
        biased;
        outcome = writing => outcome,
        () = stuck => Err(left_unread()),
    }
}
