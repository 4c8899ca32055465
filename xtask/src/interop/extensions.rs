//! The official extensions: the suite's scenarios for them, and the Python SDK with a view.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::{Report, Setup, process, suite};

const START_LIMIT: Duration = Duration::from_secs(10);
const LIMIT: Duration = Duration::from_secs(60);

/// The suite skips `tasks-status-notifications`, so a script of ours stands in for it.
const SCENARIOS: [&str; 12] = [
    "sep-2640-skills-directory",
    "sep-2640-skills-enumeration",
    "sep-2640-skills-manifest",
    "tasks-capability-negotiation",
    "tasks-dispatch-and-envelope",
    "tasks-lifecycle",
    "tasks-mrtr-composition",
    "tasks-mrtr-input",
    "tasks-request-headers",
    "tasks-request-state-removal",
    "tasks-required-task-error",
    "tasks-wire-fields",
];

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    let mut server = Command::new(setup.binary("conformance-server"));
    let (_server, url) = process::serve(server.arg("127.0.0.1:0"), START_LIMIT)?;
    for scenario in SCENARIOS {
        report.record(
            &format!("suite: {scenario}"),
            run_scenario(setup, &url, scenario),
        );
    }
    let outcome = python(
        setup,
        "task_notifications.py",
        "task-notifications",
        |script| script.arg(&url),
    );
    report.record("notifications/tasks on a subscription", outcome);

    for (mode, version) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let outcome = python(
            setup,
            "python_view_client.py",
            &format!("view-{mode}"),
            |script| {
                script
                    .args([mode, version])
                    .arg(setup.binary("example-view"))
            },
        );
        report.record(
            &format!("Python client ({mode}, {version}) with the example's view"),
            outcome,
        );
    }
    Ok(())
}

/// A skipped scenario ends as well as a passed one, so its checks are read too.
fn run_scenario(setup: &Setup, url: &str, scenario: &str) -> Result<()> {
    let results = setup.scratch.join(scenario);
    let [node, suite] = setup.peers.node_program("conformance");
    let mut command = Command::new(node);
    command
        .current_dir(&setup.scratch)
        .arg(suite)
        .args(["server", "--url", url, "--scenario", scenario])
        .arg("--output-dir")
        .arg(&results);
    let ran = process::run(&mut command, "", &results, LIMIT);
    suite::check_scenario(&results, scenario).and(ran.map(drop))
}

fn python(
    setup: &Setup,
    script: &str,
    log: &str,
    add_arguments: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<()> {
    let [python, script] = setup.peers.python_script(script);
    let mut command = Command::new(python);
    // No bytecode beside the scripts, which are in the repository.
    add_arguments(command.current_dir(&setup.scratch).arg("-B").arg(script));
    process::run(&mut command, "", &setup.scratch.join(log), LIMIT).map(drop)
}
