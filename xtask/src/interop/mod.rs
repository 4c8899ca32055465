//! Runs the official conformance suite and SDKs against our programs.
//!
//! All that it installs and writes is under `interop/` in cargo's target folder.

mod bridge;
mod extensions;
mod host;
mod http_clients;
mod nginx;
mod peers;
mod process;
mod remote;
mod replicas;
mod sdks;
mod suite;
mod tokio_examples;
mod typed_tools;
mod worker;

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Deserialize;
use xshell::{Shell, cmd};

use peers::Peers;

/// What every check needs.
struct Setup {
    peers: Peers,
    /// The repository.
    root: PathBuf,
    /// The folder for what is installed or built, and kept between runs.
    home: PathBuf,
    /// The folder of our own binaries.
    binaries: PathBuf,
    /// An empty folder for logs and results, in which the peers run.
    scratch: PathBuf,
}

impl Setup {
    fn binary(&self, name: &str) -> PathBuf {
        self.binaries.join(format!("{name}{EXE_SUFFIX}"))
    }
}

/// Lets every check run, so that one failure does not hide another.
#[derive(Default)]
struct Report {
    failures: usize,
}

impl Report {
    fn record(&mut self, name: &str, outcome: Result<()>) {
        match outcome {
            Ok(()) => println!("ok      {name}"),
            Err(error) => {
                println!("FAILED  {name}: {error:#}");
                self.failures += 1;
            }
        }
    }
}

#[derive(Deserialize)]
struct Metadata {
    target_directory: PathBuf,
}

type Part = fn(&Setup, &mut Report) -> Result<()>;

/// What can be run alone, by name.
const PARTS: &[(&str, Part)] = &[
    ("suite", suite::check),
    ("extensions", extensions::check),
    ("client-suite", suite::check_client),
    ("bridge", bridge::check),
    ("sdks", |setup, report| {
        sdks::check(setup, report);
        Ok(())
    }),
    ("host", |setup, report| {
        host::check(setup, report);
        Ok(())
    }),
    ("typed-tools", typed_tools::check),
    ("remote", remote::check),
    ("tokio", tokio_examples::check),
    ("replicas", replicas::check),
    ("worker", worker::check),
];

/// Runs the parts that are `wanted`, or all if none is named.
pub fn run(root: &Path, wanted: &[&str]) -> Result<()> {
    let names: Vec<&str> = PARTS.iter().map(|(name, _)| *name).collect();
    for name in wanted {
        let known = names.join(", ");
        ensure!(names.contains(name), "no part `{name}`; there are {known}");
    }
    let shell = Shell::new()?;
    shell.change_dir(root);
    let cargo = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    // With a test among the targets, features are as for `cargo test`, whose build then serves.
    cmd!(shell, "{cargo} build --workspace --bins --test examples").run()?;
    let metadata = cmd!(shell, "{cargo} metadata --format-version 1 --no-deps").read()?;
    let target = serde_json::from_str::<Metadata>(&metadata)?.target_directory;

    let home = target.join("interop");
    shell.remove_path(home.join("run"))?;
    let setup = Setup {
        scratch: shell.create_dir(home.join("run"))?,
        peers: Peers::install(&shell, &root.join("tests/interop"), &home)?,
        binaries: target.join("debug"),
        root: root.to_owned(),
        home,
    };

    let start = Instant::now();
    let mut report = Report::default();
    for (name, check) in PARTS {
        if wanted.is_empty() || wanted.contains(name) {
            check(&setup, &mut report)?;
        }
    }
    let Report { failures } = report;
    ensure!(
        failures == 0,
        "{failures} failed; the logs are in {}",
        setup.scratch.display()
    );
    println!("all passed in {:.0?}", start.elapsed());
    Ok(())
}
