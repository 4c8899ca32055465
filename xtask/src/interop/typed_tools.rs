//! The official SDKs, and Ajv, against tools whose schemas come from Rust types.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::{Report, Setup, process};

const LIMIT: Duration = Duration::from_secs(60);

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    let python = setup.peers.python_script("typed_tools.py");
    let typescript = setup.peers.node_script("typed_tools.mjs");
    let cases = python[1].with_extension("json");
    for (sdk, [program, script], mode, version) in [
        ("Python", &python, "auto", "2026-07-28"),
        ("Python", &python, "legacy", "2025-11-25"),
        ("TypeScript", &typescript, "auto", "2026-07-28"),
        ("TypeScript", &typescript, "legacy", "2025-11-25"),
        ("TypeScript", &typescript, "v1", "2025-11-25"),
    ] {
        let mut command = Command::new(program);
        command
            .current_dir(&setup.scratch)
            .arg(script)
            .args([mode, version]);
        command.arg(setup.binary("typed-tools-server")).arg(&cases);
        let log = setup.scratch.join(format!("{sdk}-typed-tools-{mode}"));
        report.record(
            &format!("{sdk} client ({mode}, {version}) with tools from Rust types"),
            process::run(&mut command, "", &log, LIMIT).map(drop),
        );
    }
    Ok(())
}
