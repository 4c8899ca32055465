//! The official SDKs' clients on Streamable HTTP, each taking the named steps of its script.

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::{Setup, process};

const LIMIT: Duration = Duration::from_secs(60);
const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";

#[derive(Clone, Copy, Debug)]
enum Sdk {
    Python,
    TypeScript,
}

#[derive(Clone, Copy)]
pub struct Client {
    sdk: Sdk,
    mode: &'static str,
    version: &'static str,
}

pub const CLIENTS: [Client; 5] = [
    Client::new(Sdk::Python, "auto", MODERN),
    Client::new(Sdk::Python, "legacy", LEGACY),
    Client::new(Sdk::TypeScript, "auto", MODERN),
    Client::new(Sdk::TypeScript, "legacy", LEGACY),
    Client::new(Sdk::TypeScript, "v1", LEGACY),
];

impl Client {
    const fn new(sdk: Sdk, mode: &'static str, version: &'static str) -> Self {
        Self { sdk, mode, version }
    }

    pub fn is_modern(self) -> bool {
        self.version == MODERN
    }

    /// A name for its files in the check `purpose`.
    pub fn file_name(self, purpose: &str) -> String {
        format!("{purpose}-{:?}-{}", self.sdk, self.mode)
    }

    pub fn run(self, setup: &Setup, url: &str, steps: &[&str], log: &Path) -> Result<()> {
        process::run(&mut self.command(setup, url, steps), "", log, LIMIT).map(drop)
    }

    /// Does `meanwhile` once a step has printed a line. The step `pause` waits until that is done.
    pub fn run_with<T>(
        self,
        setup: &Setup,
        url: &str,
        steps: &[&str],
        log: &Path,
        meanwhile: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let log = log.with_extension("err");
        let with_log = |error| anyhow!("{error}\n{}", process::tail(&log).unwrap_or_default());
        let mut command = self.command(setup, url, steps);
        command.stdin(Stdio::piped()).stderr(File::create(&log)?);
        let (mut client, _) = process::serve(&mut command, LIMIT).map_err(with_log)?;
        let outcome = meanwhile()?;
        client.finish(LIMIT).map_err(with_log)?;
        Ok(outcome)
    }

    fn command(self, setup: &Setup, url: &str, steps: &[&str]) -> Command {
        let [program, script] = match self.sdk {
            Sdk::Python => setup.peers.python_script("http_client.py"),
            Sdk::TypeScript => setup.peers.node_script("http_client.mjs"),
        };
        let mut command = Command::new(program);
        command
            .current_dir(&setup.scratch)
            // One script imports another, which would leave a cache in the repository.
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .arg(script)
            .args([self.mode, self.version, url])
            .args(steps);
        command
    }
}

impl fmt::Display for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sdk, mode, version } = self;
        write!(formatter, "{sdk:?} client ({mode}, {version})")
    }
}
