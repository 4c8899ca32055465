//! The official conformance suite against `conformance-server`.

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
