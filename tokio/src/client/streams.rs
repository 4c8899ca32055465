//! A server on a pair of streams.

use std::future::{pending, poll_fn};
use std::io;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use mcp_wire::bridge::{ClientEvent, ClientSession, Limits};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::sync::CancellationToken;

use super::driver::{Driver, Transport};
use crate::lines::{self, LineReader};

/// How long one direction may go on when the other is over.
pub(super) const LINGER: Duration = Duration::from_millis(500);

pub(super) struct Streams {
    pub session: ClientSession,
    writer: Option<Waker>,
    is_closing: bool,
}

impl Streams {
    pub fn new(session: ClientSession) -> Self {
        Self {
            session,
            writer: None,
            is_closing: false,
        }
    }
}

impl Transport for Streams {
    fn session(&mut self) -> &mut ClientSession {
        &mut self.session
    }

    fn poll_event(&mut self, _: Instant) -> Option<ClientEvent> {
        self.session.poll_event()
    }

    fn poll_timeout(&self) -> Option<Instant> {
        self.session.poll_timeout().filter(|_| !self.is_closing)
    }

    fn handle_timeout(&mut self, now: Instant) {
        self.session.handle_timeout(now);
    }

    /// The writer takes the messages itself, so that the session knows which have not left.
    fn send(&mut self, _: Instant) {
        self.writer.take().into_iter().for_each(Waker::wake);
    }

    fn close(&mut self, _: Instant) {
        self.is_closing = true;
    }
}

/// It is empty only if the client is closed and has said all.
pub(super) async fn next_batch(driver: &Driver<Streams>) -> Vec<u8> {
    poll_fn(|context| {
        let (streams, mut batch) = (&mut driver.lock().transport, Vec::new());
        lines::fill(&mut batch, || streams.session.poll_transmit());
        if batch.is_empty() && !streams.is_closing {
            streams.writer = Some(context.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(batch)
    })
    .await
}

pub(super) async fn run(
    driver: &Driver<Streams>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
    limits: &Limits,
) {
    carry(
        driver,
        LineReader::new(input, limits),
        output,
        Vec::new(),
        pending(),
    )
    .await;
    driver.drive(|it, _| it.session.handle_close());
}

/// Sends `batch` and all that follows, until the client is closed or the server is gone, which `exit` may tell.
pub(super) async fn carry(
    driver: &Driver<Streams>,
    mut lines: LineReader<impl AsyncRead + Unpin>,
    mut output: impl AsyncWrite + Unpin,
    mut batch: Vec<u8>,
    exit: impl Future<Output = ()>,
) {
    let is_over = CancellationToken::new();
    let reading = async {
        let take = |line: &[u8]| driver.drive(|it, now| it.session.handle_input(line, now));
        while lines.read(take).await?.is_some() {
            // What a server said last must be read within `LINGER`.
            is_over
                .run_until_cancelled(driver.let_readers_catch_up())
                .await;
        }
        io::Result::Ok(())
    };
    let writing = async {
        loop {
            output.write_all(&batch).await?;
            output.flush().await?;
            batch = next_batch(driver).await;
            if batch.is_empty() {
                return output.shutdown().await;
            }
        }
    };
    // A server that has exited or reads no more may have answered before.
    let ending = async {
        let outcome = tokio::select! {
            outcome = writing => outcome,
            () = exit => Err(io::Error::other("it has exited")),
        };
        is_over.cancel();
        if outcome.is_err() {
            tokio::time::sleep(LINGER).await;
        }
        outcome
    };
    let closing = async {
        driver.is_closing.cancelled().await;
        tokio::time::sleep(LINGER).await;
    };
    let outcome = tokio::select! {
        biased;
        () = closing => Ok(()),
        outcome = ending => outcome,
        outcome = reading => outcome,
    };
    if let Err(error) = outcome {
        tracing::debug!(%error, "the server's stream has failed");
    }
}
