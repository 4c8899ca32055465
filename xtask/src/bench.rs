//! Starts the benchmark, which is a workspace of its own.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(root: &Path, options: &[&str]) -> Result<()> {
    let (shell, manifest) = (Shell::new()?, root.join("tests/bench/Cargo.toml"));
    cmd!(
        shell,
        "cargo build --release --bins --manifest-path {manifest}"
    )
    .run()?;
    let bench = cmd!(
        shell,
        "cargo run --quiet --release --bin bench --manifest-path {manifest}"
    );
    Ok(bench.arg("--").args(options).quiet().run()?)
}
