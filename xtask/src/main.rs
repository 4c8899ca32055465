//! The workspace's chores.

mod bench;
mod compat;
mod diff;
mod interop;
mod regen;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

const USAGE: &str = "\
Usage: cargo xtask <command>

  regen            write the generated crate from schema/
  regen --check    write nothing; fail if the committed output is stale
  diff A B         list what differs between two revisions, or a revision and a schema file
  compat           check the API against the commit that the file RELEASED names
  bench [...]      measure beside the rivals; `bench --help` lists its options
  interop [PART..] run the official conformance suite and SDKs against our programs";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments.as_slice() {
        ["regen"] => regen::run(&workspace()?, regen::Mode::Write),
        ["regen", "--check"] => regen::run(&workspace()?, regen::Mode::Check),
        ["diff", a, b] => diff::run(&workspace()?, [a, b]),
        ["compat"] => compat::run(&workspace()?),
        ["bench", options @ ..] => bench::run(&workspace()?, options),
        [] | ["help" | "--help" | "-h"] | [_, "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        ["diff", ..] => bail!("`diff` takes two arguments\n\n{USAGE}"),
        ["interop", parts @ ..] => interop::run(&workspace()?, parts),
        _ => bail!("unknown command `{}`\n\n{USAGE}", arguments.join(" ")),
    }
}

/// Asked of cargo at run time, since a binary in a shared target folder outlives its checkout.
fn workspace() -> Result<PathBuf> {
    let package = std::env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    let root = Path::new(&package)
        .parent()
        .context("xtask is not inside a workspace")?;
    Ok(root.to_owned())
}
