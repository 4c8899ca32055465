//! The official conformance suite against `conformance-server` and `conformance-client`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Report, Setup, process};

const START_LIMIT: Duration = Duration::from_secs(10);
const RUN_LIMIT: Duration = Duration::from_secs(180);

struct Requirements {
    revision: &'static str,
    /// How many server scenarios the revision requires.
    count: usize,
    /// Scenarios that the suite runs without scoring, and that we require too.
    unscored: &'static [&'static str],
}

const REQUIREMENTS: [Requirements; 2] = [
    Requirements {
        revision: "2026-07-28",
        count: 37,
        unscored: &[
            "http-header-validation",
            "http-custom-header-server-validation",
            "json-schema-2020-12",
        ],
    },
    Requirements {
        revision: "2025-11-25",
        count: 30,
        unscored: &["json-schema-2020-12", "server-session-lifecycle"],
    },
];

/// The scenarios that `conformance-client` must pass.
const CLIENT_SCENARIOS: [(&str, &[&str]); 2] = [
    (
        "2026-07-28",
        &[
            "tools_call",
            "request-metadata",
            "sep-2322-client-request-state",
            "http-standard-headers",
            "http-custom-headers",
            "http-invalid-tool-headers",
            "json-schema-ref-no-deref",
            "json-schema-2020-12-preservation",
        ],
    ),
    (
        "2025-11-25",
        &[
            "initialize",
            "tools_call",
            "elicitation-sep1034-client-defaults",
            "sse-retry",
        ],
    ),
];

/// The same for extensions. The suite skips these if it is given a revision.
const EXTENSION_CLIENT_SCENARIOS: [&str; 4] = [
    "sep-2640-client-no-prefetch",
    "sep-2640-client-verify-digest",
    "sep-2640-client-verify-frontmatter",
    "sep-2640-client-verify-size",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Check {
    id: String,
    status: Status,
    error_message: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
enum Status {
    Success,
    Info,
    Skipped,
    Warning,
    Failure,
}

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    let mut server = Command::new(setup.binary("conformance-server"));
    let (_server, url) = process::serve(server.arg("127.0.0.1:0"), START_LIMIT)?;
    for Requirements {
        revision,
        count,
        unscored,
    } in REQUIREMENTS
    {
        let results = setup.scratch.join(format!("suite-{revision}"));
        let [node, suite] = setup.peers.node_program("conformance");
        let mut command = Command::new(node);
        command
            .current_dir(&setup.scratch)
            .arg(suite)
            .args(["server", "--url", &url, "--requirements", revision])
            .arg("--output-dir")
            .arg(&results);
        let ran = process::run(&mut command, "", &results, RUN_LIMIT);
        report.record(
            &format!("suite {revision}: {count} of {count} required scenarios"),
            check_required(setup, revision, count, &results).and(ran.map(drop)),
        );
        for scenario in unscored {
            let name = format!("suite {revision}: {scenario}");
            report.record(&name, check_scenario(&results, scenario));
        }
    }
    Ok(())
}

pub fn check_client(setup: &Setup, report: &mut Report) -> Result<()> {
    for (revision, scenarios) in CLIENT_SCENARIOS {
        for scenario in scenarios {
            let name = format!("client suite {revision}: {scenario}");
            report.record(&name, run_client(setup, Some(revision), scenario));
        }
    }
    for scenario in EXTENSION_CLIENT_SCENARIOS {
        report.record(
            &format!("client suite: {scenario}"),
            run_client(setup, None, scenario),
        );
    }
    Ok(())
}

fn run_client(setup: &Setup, revision: Option<&str>, scenario: &str) -> Result<()> {
    let group = revision.unwrap_or("extension");
    let results = setup.scratch.join(format!("client-{group}-{scenario}"));
    let [node, suite] = setup.peers.node_program("conformance");
    let mut command = Command::new(node);
    // The suite gives the command to a shell, so a path with a space in it would not do.
    command
        .current_dir(&setup.binaries)
        .arg(suite)
        .args(["client", "--command", "./conformance-client"])
        .args(["--scenario", scenario])
        .args(revision.into_iter().flat_map(|it| ["--spec-version", it]))
        .arg("--output-dir")
        .arg(&results);
    process::run(&mut command, "", &results, RUN_LIMIT)?;
    let folder = fs::read_dir(&results)?.next().context("it was not run")??;
    let file = folder.path().join("checks.json");
    judge(&serde_json::from_slice::<Vec<Check>>(&fs::read(file)?)?)
}

fn check_required(setup: &Setup, revision: &str, count: usize, results: &Path) -> Result<()> {
    let package = setup
        .peers
        .node_package("@modelcontextprotocol/conformance");
    let list = fs::read_to_string(package.join(format!("requirements/{revision}.yaml")))?;
    let after_heading = list.lines().skip_while(|line| *line != "server:").skip(1);
    let required: Vec<_> = after_heading
        .map_while(|line| line.strip_prefix("  - "))
        .collect();
    ensure!(
        required.len() == count,
        "the suite requires {}",
        required.len()
    );
    let faults: Vec<_> = required
        .iter()
        .filter_map(|name| {
            Some(format!(
                "{name}: {:#}",
                check_scenario(results, name).err()?
            ))
        })
        .collect();
    ensure!(
        faults.is_empty(),
        "{} passed\n{}",
        count - faults.len(),
        faults.join("\n")
    );
    Ok(())
}

/// Stricter than the suite: a warning fails, and so does a scenario that checked nothing.
pub fn check_scenario(results: &Path, scenario: &str) -> Result<()> {
    let file = folder_of(results, scenario)?.join("checks.json");
    judge(&serde_json::from_slice::<Vec<Check>>(&fs::read(file)?)?)
}

fn judge(checks: &[Check]) -> Result<()> {
    for Check {
        id,
        status,
        error_message,
    } in checks
    {
        let is_fault = matches!(status, Status::Warning | Status::Failure);
        ensure!(
            !is_fault,
            "{id}: {}",
            error_message.as_deref().unwrap_or("failed")
        );
    }
    let checked = checks.iter().any(|check| check.status == Status::Success);
    ensure!(checked, "it checked nothing");
    Ok(())
}

/// The suite names it `server-<scenario>-<time>`.
fn folder_of(results: &Path, scenario: &str) -> Result<PathBuf> {
    let start = format!("server-{scenario}-");
    let mut folders = fs::read_dir(results)
        .context("the suite left no results")?
        .flatten();
    let folder = folders.find(|folder| {
        let name = folder.file_name();
        let time = name.to_str().and_then(|name| name.strip_prefix(&start));
        time.is_some_and(|time| time.starts_with(|first: char| first.is_ascii_digit()))
    });
    Ok(folder.context("it was not run")?.path())
}
