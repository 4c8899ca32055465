//! Clean builds of the same small program on our crate and on `rust-mcp-schema`.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::ROUNDS;
use crate::report::table;

/// Seconds and bytes.
fn build(shell: &Shell, program: &str, profile: &str, target: &Path) -> Result<(f64, f64)> {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("programs")
        .join(program)
        .join("Cargo.toml");
    cmd!(shell, "cargo fetch --quiet --manifest-path {manifest}")
        .quiet()
        .run()?;
    shell.remove_path(target)?;
    let (start, release) = (
        Instant::now(),
        (profile == "release").then_some("--release"),
    );
    cmd!(
        shell,
        "cargo build --quiet {release...} --manifest-path {manifest} --target-dir {target}"
    )
    .run()?;
    let seconds = start.elapsed().as_secs_f64();
    let binary = fs::metadata(target.join(profile).join(format!("echo{EXE_SUFFIX}")))?;
    Ok((seconds, binary.len() as f64))
}

pub fn measure(shell: &Shell, target: &Path) -> Result<String> {
    let mut rows = Vec::new();
    for profile in ["debug", "release"] {
        let mut best = [(f64::MAX, 0.0); 2];
        for _ in 0..ROUNDS {
            for (best, program) in best.iter_mut().zip(["mcp-wire", "rust-mcp-schema"]) {
                let (seconds, bytes) = build(shell, program, profile, target)?;
                *best = (seconds.min(best.0), bytes);
            }
        }
        let [ours, theirs] = best;
        let mut row = |what, unit, ours: f64, theirs: f64| {
            let ratio = format!("{:.2}×", ours / theirs);
            rows.push(vec![
                format!("{profile} {what}"),
                format!("{ours:.1} {unit}"),
                format!("{theirs:.1} {unit}"),
                ratio,
            ]);
        };
        row("time", "s", ours.0, theirs.0);
        row("binary", "MB", ours.1 / 1e6, theirs.1 / 1e6);
    }
    Ok(table(
        "Clean build",
        &["", "mcp-wire", "rust-mcp-schema", "ratio"],
        rows.into_iter(),
    ))
}
