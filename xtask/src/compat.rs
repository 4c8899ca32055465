//! Checks that a program written against the released API still compiles.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// The one line that names the released commit.
const RELEASED: &str = "RELEASED";

/// Each with its folder. One is checked once the released commit has it.
const CRATES: [(&str, &str); 2] = [("mcp-wire", "generated"), ("mcp-wire-tokio", "tokio")];

/// A later one may know lints that fail an unchanged crate, and an older one may not read rustdoc's JSON.
const CHECKER_VERSION: &str = "0.51.0";

pub fn run(root: &Path) -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(root);
    let released = shell.read_file(RELEASED)?;
    let released = released.trim();
    cmd!(shell, "git cat-file -e {released}")
        .quiet()
        .run()
        .with_context(|| {
            format!("this clone lacks the commit that {RELEASED} names; fetch all its history")
        })?;

    let found = cmd!(shell, "cargo semver-checks --version")
        .quiet()
        .ignore_stderr()
        .read();
    if !found.is_ok_and(|found| found.ends_with(CHECKER_VERSION)) {
        // Kept apart from any other version that is installed.
        let tools = root.join("target/tools");
        cmd!(
            shell,
            "cargo install cargo-semver-checks --locked --version {CHECKER_VERSION} --root {tools}"
        )
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
        .run()?;
        return check(&shell, &tools.join("bin/cargo-semver-checks"), released);
    }
    check(&shell, Path::new("cargo-semver-checks"), released)
}

fn check(shell: &Shell, checker: &Path, released: &str) -> Result<()> {
    for (package, folder) in CRATES {
        if cmd!(shell, "git ls-tree {released} {folder}/Cargo.toml")
            .quiet()
            .read()?
            .is_empty()
        {
            println!("{package} is not released yet");
            continue;
        }
        cmd!(shell, "{checker} semver-checks --package {package} --all-features --release-type minor --baseline-rev {released}")
            .run()
            .with_context(|| format!("{package} no longer has all that was released"))?;
    }
    Ok(())
}
