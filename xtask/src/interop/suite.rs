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
        unscored: &[
            "json-schema-2020-12",
            "server-session-lifecycle",
            "server-sse-polling",
        ],
    },
];

/// A revision for which the suite has no requirements, with the number of its server scenarios.
const OLD_REVISION: (&str, usize) = ("2025-06-18", 27);

/// The scenarios that `conformance-client` must pass.
const CLIENT_SCENARIOS: [(&str, &[&str]); 3] = [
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
            "json-schema-2020-12-preservation",
        ],
    ),
    ("2025-06-18", &["initialize", "tools_call"]),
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
        let ran = run_server(setup, &url, &["--requirements", revision], &results);
        report.record(
            &format!("suite {revision}: {count} of {count} required scenarios"),
            check_all(&required(setup, revision)?, count, &results).and(ran),
        );
        for scenario in unscored {
            let name = format!("suite {revision}: {scenario}");
            report.record(&name, check_scenario(&results, scenario));
        }
    }

    let (revision, count) = OLD_REVISION;
    let results = setup.scratch.join(format!("suite-{revision}"));
    let selection = ["--suite", "all", "--spec-version", revision];
    let ran = run_server(setup, &url, &selection, &results);
    report.record(
        &format!("suite {revision}: {count} of {count} scenarios"),
        check_all(&listed(setup, revision)?, count, &results).and(ran),
    );
    Ok(())
}

fn suite(setup: &Setup) -> Command {
    let [node, suite] = setup.peers.node_program("conformance");
    let mut command = Command::new(node);
    command.current_dir(&setup.scratch).arg(suite);
    command
}

fn run_server(setup: &Setup, url: &str, selection: &[&str], results: &Path) -> Result<()> {
    let mut command = suite(setup);
    command
        .args(["server", "--url", url])
        .args(selection)
        .arg("--output-dir")
        .arg(results);
    process::run(&mut command, "", results, RUN_LIMIT).map(drop)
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
    let mut command = suite(setup);
    // The suite gives the command to a shell, so a path with a space in it would not do.
    command
        .current_dir(&setup.binaries)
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

/// The server scenarios that the suite requires for `revision`.
fn required(setup: &Setup, revision: &str) -> Result<Vec<String>> {
    let package = setup
        .peers
        .node_package("@modelcontextprotocol/conformance");
    let list = fs::read_to_string(package.join(format!("requirements/{revision}.yaml")))?;
    Ok(names_under("server:", &list))
}

/// All server scenarios that the suite has for `revision`.
fn listed(setup: &Setup, revision: &str) -> Result<Vec<String>> {
    let mut command = suite(setup);
    command.args(["list", "--spec-version", revision]);
    let log = setup.scratch.join(format!("list-{revision}"));
    let list = process::run(&mut command, "", &log, RUN_LIMIT)?;
    Ok(names_under("Server scenarios", &list))
}

fn names_under(heading: &str, list: &str) -> Vec<String> {
    let from_heading = list.lines().skip_while(|line| !line.starts_with(heading));
    from_heading
        .skip(1)
        .map_while(|line| line.strip_prefix("  - ")?.split(' ').next())
        .map(str::to_owned)
        .collect()
}

fn check_all(scenarios: &[String], count: usize, results: &Path) -> Result<()> {
    ensure!(
        scenarios.len() == count,
        "the suite has {}",
        scenarios.len()
    );
    let faults: Vec<_> = scenarios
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
