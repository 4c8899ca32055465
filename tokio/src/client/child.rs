//! A server that is a child process, through all its lives.

use std::collections::VecDeque;
use std::future::pending;
use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use mcp_wire::Decoder;
use mcp_wire::bridge::{CallError, Limits};
use tokio::process::{ChildStderr, Command};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::builder::open;
use super::driver::Driver;
use super::process::Child;
use super::streams::{self, LINGER, Streams};
use super::{Client, ClientBuilder, ConnectError};
use crate::lines::LineReader;

/// After so many deaths in a row, each within `SHORT_LIFE`, only a new call starts the server again.
const MAX_DEATHS: u32 = 3;
const SHORT_LIFE: Duration = Duration::from_secs(10);

/// How much of standard error an error shows.
const LAST_LINES: usize = 20;
const LINE_BYTES: usize = 4096;

impl ClientBuilder {
    /// Starts a server, and connects to its standard input and output. `command` is that of `std` or tokio.
    ///
    /// Its standard error is logged. If it ends, the calls in flight fail, and it is started anew for
    /// the next call or for a subscription. After 3 quick deaths in a row, the subscriptions fail.
    ///
    /// To close the client closes the server's input. On Unix, the server and the processes that it has
    /// started get SIGTERM after 2 seconds at most, and SIGKILL after 2 more. Windows ends them after the first 2.
    ///
    /// # Errors
    ///
    /// If it cannot be started, ends, refuses or is silent, with the end of its standard error.
    pub async fn connect_child(self, command: impl Into<Command>) -> Result<Client, ConnectError> {
        let (mut command, limits) = (command.into(), self.limits());
        let streams = Streams::new(self.session()?);
        let child = Child::start(&mut command).map_err(ConnectError::Setup)?;
        let (client, task) = self.start(
            |_| streams,
            |driver| async move { supervise(&driver, command, child, &limits).await },
        );
        let Err(error) = open(&client).await else {
            return Ok(client);
        };
        client.close().await;
        let Ended { status, stderr } = task.await.unwrap_or_default();
        let exit_status =
            status.filter(|_| matches!(error, CallError::Closed | CallError::NotSent));
        Err(ConnectError::Opening {
            error,
            exit_status,
            stderr,
        })
    }
}

#[derive(Default)]
struct Ended {
    status: Option<ExitStatus>,
    stderr: String,
}

/// Returns when the client is closed, with how the last child ended.
async fn supervise(
    driver: &Driver<Streams>,
    mut command: Command,
    first: Child,
    limits: &Limits,
) -> Ended {
    let (mut child, mut batch, mut deaths) = (Ok(first), Vec::new(), 0);
    loop {
        let birth = Instant::now();
        let mut reopen = || {
            deaths = if birth.elapsed() < SHORT_LIFE {
                deaths + 1
            } else {
                1
            };
            driver.drive(|it, now| {
                let gives_up = deaths >= MAX_DEATHS && !it.session.may_have_died_of_probe();
                it.session.reopen(now);
                if gives_up {
                    // Only the subscriptions are left to fail.
                    it.session.handle_close();
                    it.session.reopen(now);
                    deaths = 0;
                }
            });
        };
        let ended = match child {
            Ok(child) => live(driver, child, batch, limits, reopen).await,
            Err(error) => {
                tracing::warn!(%error, "the server cannot be started anew");
                reopen();
                Ended::default()
            }
        };
        batch = streams::next_batch(driver).await;
        if batch.is_empty() || driver.is_closing.is_cancelled() {
            return ended;
        }
        child = Child::start(&mut command);
    }
}

/// One child's life. `reopen` follows its death at once, as its remains may take seconds to end.
async fn live(
    driver: &Driver<Streams>,
    child: Child,
    batch: Vec<u8>,
    limits: &Limits,
    reopen: impl FnOnce(),
) -> Ended {
    let Child {
        stdin,
        mut stdout,
        stderr,
        mut process,
    } = child;
    let (mut last_lines, is_over) = (VecDeque::new(), CancellationToken::new());
    let life = async {
        // A process that it has started may hold its output open.
        let lines = LineReader::new(&mut stdout, limits);
        streams::carry(driver, lines, stdin, batch, process.exit()).await;
        let has_died = !driver.is_closing.is_cancelled();
        if has_died {
            reopen();
        }
        let draining = async {
            tokio::io::copy(&mut stdout, &mut tokio::io::sink())
                .await
                .ok();
            pending().await
        };
        let status = tokio::select! {
            status = process.end() => status,
            never = draining => never,
        };
        is_over.cancel();
        (status, has_died)
    };
    let logging = async {
        let mut logging = std::pin::pin!(log(stderr, &mut last_lines));
        if is_over.run_until_cancelled(&mut logging).await.is_none() {
            timeout(LINGER, logging).await.ok();
        }
    };
    let ((status, has_died), ()) = tokio::join!(life, logging);
    let stderr = Vec::from(last_lines).join("\n");
    if has_died {
        tracing::warn!(?status, stderr, "the server has ended");
    }
    Ended { status, stderr }
}

async fn log(stderr: ChildStderr, last_lines: &mut VecDeque<String>) -> io::Result<()> {
    let limits = Limits::new().with_decoder(Decoder::new().with_max_bytes(LINE_BYTES));
    let mut lines = LineReader::new(stderr, &limits);
    let text =
        |line: &[u8]| String::from_utf8_lossy(line.get(..LINE_BYTES).unwrap_or(line)).into_owned();
    while let Some(line) = lines.read(text).await? {
        if !line.is_empty() {
            tracing::info!(target: "mcp_wire_tokio::stderr", line);
            last_lines.drain(..usize::from(last_lines.len() == LAST_LINES));
            last_lines.push_back(line);
        }
    }
    Ok(())
}
