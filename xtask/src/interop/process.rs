//! Child processes that cannot hang the run or outlive it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use wait_timeout::ChildExt;

/// A child that gets SIGKILL when this is dropped.
pub struct Running(Child);

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.spawn();
        let program = command.get_program().to_string_lossy();
        Ok(Self(
            child.with_context(|| format!("cannot start {program}"))?,
        ))
    }

    /// Sends SIGTERM, which `std` cannot.
    pub fn terminate(&self) -> Result<()> {
        let line = format!("kill -TERM {}", self.0.id());
        let status = Command::new("sh").args(["-c", &line]).status()?;
        ensure!(status.success(), "`{line}` ended with {status}");
        Ok(())
    }

    /// Closes its input, and waits for it to end with success.
    pub fn finish(&mut self, limit: Duration) -> Result<()> {
        drop(self.0.stdin.take());
        match self.0.wait_timeout(limit)? {
            Some(status) if status.success() => Ok(()),
            Some(status) => bail!("it ended with {status}"),
            None => bail!("it did not end within {limit:?}"),
        }
    }

    pub fn has_ended(&mut self) -> Result<bool> {
        Ok(self.0.try_wait()?.is_some())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // These fail only if it is gone already.
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Starts a program and gives the first line that it prints.
pub fn serve(command: &mut Command, limit: Duration) -> Result<(Running, String)> {
    let mut server = Running::start(command.stdout(Stdio::piped()))?;
    let stdout = server.0.stdout.take().context("it has no output")?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(BufReader::new(stdout).lines().next()));
    let line = receiver.recv_timeout(limit).ok().flatten();
    Ok((server, line.context("it printed no first line")??))
}

/// Runs `command` to success on a short `input`, and gives what it printed.
///
/// Its output goes to `log` with the extensions `out` and `err`: a pipe could fill up, or be held
/// open by a grandchild.
pub fn run(command: &mut Command, input: &str, log: &Path, limit: Duration) -> Result<String> {
    let (out, err) = (log.with_extension("out"), log.with_extension("err"));
    command
        .stdin(Stdio::piped())
        .stdout(File::create(&out)?)
        .stderr(File::create(&err)?);
    let mut child = Running::start(command)?;
    if let Some(mut stdin) = child.0.stdin.take() {
        // If it ended without reading, its status says more than a broken pipe.
        stdin.write_all(input.as_bytes()).ok();
    }
    if let Err(fault) = child.finish(limit) {
        bail!("{fault}\n{}{}", tail(&out)?, tail(&err)?);
    }
    Ok(fs::read_to_string(out)?)
}

pub fn tail(log: &Path) -> Result<String> {
    let bytes = fs::read(log)?;
    let start = bytes.len().saturating_sub(4000);
    Ok(String::from_utf8_lossy(&bytes[start..]).into_owned())
}
