//! Standard input and output as a pair of streams.
//!
//! Each has a thread. tokio's own would keep the runtime from ending while a read or a write blocks.

use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;
use std::thread;

use tokio::io::duplex;
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::io::SyncIoBridge;

use super::Core;
use super::streams::{self, left_unread, unless_client_left};
use crate::lines::BATCH_BYTES;

/// Leaves the rest of the process an empty input, and standard error as its output.
#[cfg(unix)]
fn take_over() -> io::Result<(impl Read + Send, impl Write + Send)> {
    use std::fs::File;
    use std::os::fd::AsFd;
    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok((input, output))
}

#[cfg(not(unix))]
fn take_over() -> io::Result<(impl Read + Send, impl Write + Send)> {
    Ok((io::stdin(), io::stdout()))
}

/// Copies on a thread of its own, until either end is closed.
fn pump(
    name: &str,
    from: impl Read + Send + 'static,
    mut to: impl Write + Send + 'static,
) -> io::Result<oneshot::Receiver<io::Result<()>>> {
    let (report, outcome) = oneshot::channel();
    thread::Builder::new()
        .name(name.to_owned())
        .spawn(move || {
            let copied = io::copy(&mut BufReader::with_capacity(BATCH_BYTES, from), &mut to);
            report.send(copied.and_then(|_| to.flush()))
        })?;
    Ok(outcome)
}

pub(super) async fn serve(core: &Arc<Core>) -> io::Result<()> {
    let (stdin, stdout) = take_over()?;
    let ((input, to_input), (output, from_output)) = (duplex(BATCH_BYTES), duplex(BATCH_BYTES));
    let mut read = pump("mcp-stdin", stdin, SyncIoBridge::new(to_input))?;
    let mut written = pump("mcp-stdout", SyncIoBridge::new(from_output), stdout)?;
    // It stays open until the thread has written all, so that a shutdown waits for that.
    let connection = streams::open(core, "");
    let written = tokio::select! {
        biased;
        served = connection.serve(input, output) => {
            served?;
            timeout(core.closing_time(), written).await.map_err(|_| left_unread())?
        }
        broken = &mut written => broken,
    };
    let written = written.map_err(io::Error::other)?;
    unless_client_left(written.and(read.try_recv().unwrap_or(Ok(()))))
}
