//! The official SDKs against the example `worker`, as WebAssembly inside workerd.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use xshell::{Shell, cmd};

use super::http_clients::CLIENTS;
use super::{Report, Setup, process};

const START_LIMIT: Duration = Duration::from_secs(30);
const TARGET: &str = "wasm32-unknown-unknown";

/// What workerd says once it listens.
#[derive(Deserialize)]
struct Listening {
    port: u16,
}

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    let folder = setup.scratch.join("worker");
    build(setup, &folder)?;

    let log = folder.join("workerd.err");
    let mut command = Command::new(workerd(setup)?);
    command
        .current_dir(&folder)
        .args(["serve", "worker.capnp", "--verbose", "--control-fd=1"])
        .arg("--socket-addr=http=127.0.0.1:0")
        .stderr(File::create(&log)?);
    let (_workerd, line) = process::serve(&mut command, START_LIMIT).with_context(|| {
        let said = process::tail(&log).unwrap_or_default();
        format!("workerd did not start\n{said}")
    })?;
    let Listening { port } = serde_json::from_str(&line)?;

    let url = format!("http://127.0.0.1:{port}/mcp");
    for client in CLIENTS {
        let log = folder.join(client.file_name("greet"));
        report.record(
            &format!("{client} with the example in workerd"),
            client.run(setup, &url, &["greet"], &log),
        );
    }
    Ok(())
}

/// Puts all that `worker.capnp` names in `folder`. A debug build is the quicker one.
fn build(setup: &Setup, folder: &Path) -> Result<()> {
    let shell = Shell::new()?;
    let example = setup.root.join("generated/examples/worker");
    let (wasm_cargo, output) = (setup.root.join(".ci/wasm-cargo"), setup.home.join("worker"));
    shell.change_dir(&example);
    cmd!(
        shell,
        "{wasm_cargo} build --locked --target {TARGET} --target-dir {output}"
    )
    .run()?;

    let (module, bindings) = (
        output.join(TARGET).join("debug/mcp_worker.wasm"),
        folder.join("pkg"),
    );
    let cargo = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let output = setup.home.join("bindgen");
    shell.change_dir(setup.root.join("tests/interop/bindgen"));
    cmd!(
        shell,
        "{cargo} run --locked --target-dir {output} -- {module} {bindings}"
    )
    .run()?;

    for file in ["worker.capnp", "worker.js"] {
        fs::copy(example.join(file), folder.join(file))?;
    }
    Ok(())
}

/// The package's own program is a wrapper, whose end would leave this one running.
fn workerd(setup: &Setup) -> Result<PathBuf> {
    let [node, package] = setup.peers.node_script("node_modules/workerd");
    let mut command = Command::new(node);
    command
        .args(["--print", "require(process.argv[1]).default"])
        .arg(package);
    let log = setup.scratch.join("find-workerd");
    let path = process::run(&mut command, "", &log, START_LIMIT)?;
    Ok(path.trim_end().into())
}
