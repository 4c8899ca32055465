//! Official SDKs of different eras, with the `bridge` example between them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::{Report, Setup, process};

const LIMIT: Duration = Duration::from_secs(60);

fn words<const N: usize>(words: [impl Into<OsString>; N]) -> Vec<OsString> {
    words.map(Into::into).into()
}

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    let (peers, bridge) = (&setup.peers, words([setup.binary("example-bridge")]));
    let legacy_server = words(peers.node_script("typescript_server.mjs"));
    let python_server = words(peers.python_script("python_server.py"));
    let modern_only = words([setup.binary("example-server"), "2026-07-28".into()]);
    let legacy_client = |server: &[OsString], log| {
        let arguments = [&words(["v1", "2025-11-25"]), server].concat();
        run(
            setup,
            peers.node_script("typescript_client.mjs"),
            &arguments,
            log,
        )
    };

    let through = |server: &[OsString]| [&bridge, server].concat();
    let python_guest = peers.python_script("python_guest.py");
    report.record(
        "modern Python client, bridge, legacy TypeScript server",
        run(setup, python_guest, &through(&legacy_server), "bridge-up"),
    );
    report.record(
        "legacy TypeScript client, refused by the modern-only server",
        is_refused(legacy_client(&modern_only, "bridge-none")),
    );
    report.record(
        "legacy TypeScript client, bridge, modern-only server",
        legacy_client(&through(&modern_only), "bridge-down"),
    );
    let typescript_guest = peers.node_script("typescript_guest.mjs");
    report.record(
        "legacy TypeScript client, bridge, Python server",
        run(
            setup,
            typescript_guest,
            &through(&python_server),
            "bridge-python",
        ),
    );
    Ok(())
}

fn run(
    setup: &Setup,
    [program, script]: [PathBuf; 2],
    arguments: &[OsString],
    log: &str,
) -> Result<()> {
    let mut command = Command::new(program);
    command
        .current_dir(&setup.scratch)
        .arg(script)
        .args(arguments);
    // One script imports another, which would leave a cache in the repository.
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    process::run(&mut command, "", &setup.scratch.join(log), LIMIT).map(drop)
}

fn is_refused(outcome: Result<()>) -> Result<()> {
    let Err(error) = outcome else {
        bail!("it was served");
    };
    ensure!(error.to_string().contains("speaks only 2026-07-28"), error);
    Ok(())
}
