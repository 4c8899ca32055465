//! The command line.

use std::path::PathBuf;

/// Measures mcp-wire beside its rivals, and writes a report and a chart.
#[derive(clap::Parser)]
#[command(name = "cargo xtask bench", bin_name = "cargo xtask bench")]
pub struct Options {
    /// Use the 2026-07-28 messages in FOLDER's `.json` files instead of our own.
    pub folder: Option<PathBuf>,
    /// Run only the cases whose `work/message/subject` holds this text, or with `bridge`, `servers` or `builds` those tables.
    #[arg(long, value_name = "TEXT", default_value = "")]
    pub only: String,
    /// Milliseconds to measure each case for, in all its turns together.
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..))]
    pub millis: u64,
    /// Leave out the clean builds, which take most of the time.
    #[arg(long)]
    pub no_builds: bool,
    /// Put the tables and the chart of this run into docs/performance.md.
    #[arg(long, conflicts_with_all = ["folder", "only", "repeat"])]
    pub update_docs: bool,
    /// Measure nothing: check each case and run it N times, as for a profiler.
    #[arg(long, value_name = "N")]
    pub repeat: Option<u32>,
    /// Print one round's times as JSON.
    #[arg(long, hide = true)]
    pub one_round: bool,
}
