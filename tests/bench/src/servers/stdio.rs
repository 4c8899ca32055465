//! A client that keeps 16 calls in flight on stdio. It writes each on its own, as the SDKs do.

use std::io::{BufRead, Write};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::messages::{Era, INITIALIZE, INITIALIZED, check_greeting};
use super::{Load, Process};

const IN_FLIGHT: usize = 16;

pub struct StdioLoad {
    process: Process,
    era: Era,
    last_id: u64,
}

impl StdioLoad {
    pub fn start(server: &str, era: Era) -> Result<Self> {
        let mut process = Process::start(server, &[])?;
        if era == Era::Legacy {
            writeln!(process.input, "{INITIALIZE}")?;
            process.output.read_line(&mut String::new())?;
            writeln!(process.input, "{INITIALIZED}")?;
        }
        Ok(Self {
            process,
            era,
            last_id: 0,
        })
    }

    fn send(&mut self) -> Result<()> {
        self.last_id += 1;
        let line = self.era.call(self.last_id) + "\n";
        Ok(self.process.input.write_all(line.as_bytes())?)
    }

    fn receive(&mut self) -> Result<()> {
        let mut line = String::new();
        self.process.output.read_line(&mut line)?;
        check_greeting(&line)
    }
}

impl Load for StdioLoad {
    fn process(&mut self) -> &mut Process {
        &mut self.process
    }

    fn run(&mut self, length: Duration) -> Result<u64> {
        let (first_id, start) = (self.last_id, Instant::now());
        (0..IN_FLIGHT).try_for_each(|_| self.send())?;
        while start.elapsed() < length {
            self.receive()?;
            self.send()?;
        }
        (0..IN_FLIGHT).try_for_each(|_| self.receive())?;
        Ok(self.last_id - first_id)
    }
}
