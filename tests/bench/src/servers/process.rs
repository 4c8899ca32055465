//! A server's process, and what it has used.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use sysinfo::{Pid, ProcessesToUpdate, System};

pub struct Process {
    child: Child,
    pub input: ChildStdin,
    pub output: BufReader<ChildStdout>,
}

impl Process {
    /// Starts the program `name` that was built beside this one.
    pub fn start(name: &str, arguments: &[&str]) -> Result<Self> {
        let mut child = Command::new(std::env::current_exe()?.with_file_name(name))
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .context("no pipes")?;
        let output = BufReader::new(output);
        Ok(Self {
            child,
            input,
            output,
        })
    }

    /// That of all its threads, in the kernel too.
    pub fn time(&self) -> Result<Duration> {
        self.read(|it| it.accumulated_cpu_time())
            .map(Duration::from_millis)
    }

    /// Its resident bytes.
    pub fn memory(&self) -> Result<u64> {
        self.read(sysinfo::Process::memory)
    }

    fn read(&self, figure: fn(&sysinfo::Process) -> u64) -> Result<u64> {
        let (mut system, id) = (System::new(), Pid::from_u32(self.child.id()));
        system.refresh_processes(ProcessesToUpdate::Some(&[id]), true);
        system
            .process(id)
            .map(figure)
            .context("the server has ended")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
