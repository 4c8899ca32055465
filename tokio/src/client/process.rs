//! A child process, and its end with all that it has started.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// How long each step of the end waits before the next, harder one.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The fields drop in this order, so its input is closed before its end is awaited.
pub(super) struct Child {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
    pub process: Process,
}

impl Child {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let (mut child, family) = Family::found(command.kill_on_drop(true)).map_err(|error| {
            let program = command.as_std().get_program();
            io::Error::new(error.kind(), format!("Cannot start {program:?}: {error}"))
        })?;
        let pipes = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let process = Process {
            child,
            family: Some(family),
        };
        Ok(Self {
            stdin,
            stdout,
            stderr,
            process,
        })
    }
}

pub(super) struct Process {
    child: tokio::process::Child,
    /// `None` once it has been ended.
    family: Option<Family>,
}

impl Process {
    pub async fn exit(&mut self) {
        self.child.wait().await.ok();
    }

    /// Its input must be closed.
    pub async fn end(mut self) -> Option<ExitStatus> {
        tokio::task::spawn_blocking(move || self.end_here())
            .await
            .ok()?
    }

    /// It blocks, so that it also works while the runtime ends.
    fn end_here(&mut self) -> Option<ExitStatus> {
        let family = self.family.take()?;
        let mut has_exited = || !matches!(self.child.try_wait(), Ok(None));
        wait_until(&mut has_exited);
        if family.terminate() && !wait_until(|| has_exited() && family.is_empty()) {
            family.kill();
        }
        // It may have left its family.
        self.child.start_kill().ok();
        wait_until(|| !matches!(self.child.try_wait(), Ok(None)));
        self.child.try_wait().ok()?
    }
}

/// For a `main` that returns without closing its client.
impl Drop for Process {
    fn drop(&mut self) {
        self.end_here();
    }
}

fn wait_until(mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() >= PATIENCE {
            return false;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    true
}

/// A process group.
#[cfg(unix)]
struct Family(rustix::process::Pid);

#[cfg(unix)]
impl Family {
    fn found(command: &mut Command) -> io::Result<(tokio::process::Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let leader = child
            .id()
            .and_then(|it| rustix::process::Pid::from_raw(it.try_into().ok()?));
        Ok((child, Self(leader.ok_or(io::ErrorKind::NotFound)?)))
    }

    /// Says whether any member got it.
    fn terminate(&self) -> bool {
        rustix::process::kill_process_group(self.0, rustix::process::Signal::TERM).is_ok()
    }

    fn is_empty(&self) -> bool {
        rustix::process::test_kill_process_group(self.0).is_err()
    }

    fn kill(&self) {
        rustix::process::kill_process_group(self.0, rustix::process::Signal::KILL).ok();
    }
}

/// A job object, whose members end when it is dropped. Windows has no gentler way.
#[cfg(windows)]
struct Family {
    _job: win32job::Job,
}

#[cfg(windows)]
impl Family {
    fn found(command: &mut Command) -> io::Result<(tokio::process::Child, Self)> {
        let job = win32job::Job::create_with_limit_info(
            win32job::ExtendedLimitInfo::new().limit_kill_on_job_close(),
        )?;
        let child = command.spawn()?;
        job.assign_process(child.raw_handle().ok_or(io::ErrorKind::NotFound)? as isize)?;
        Ok((child, Self { _job: job }))
    }

    fn terminate(&self) -> bool {
        false
    }

    fn is_empty(&self) -> bool {
        true
    }

    fn kill(&self) {}
}
