//! Checks every case, times it, and writes the report.

mod builds;
mod chart;
mod page;
mod report;

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use mcp_wire_bench::cases::{self, Case};
use mcp_wire_bench::messages::{self, Kind};
use mcp_wire_bench::options::Options;
use mcp_wire_bench::rounds::{self, Rounds, Times};
use mcp_wire_bench::{scaling, servers, sessions};
use xshell::{Shell, cmd};

/// The tables that are not of cases, by their names for `--only`.
const BRIDGE: &str = "bridge";
const SERVERS: &str = "servers";
const BUILDS: &str = "builds";

struct Measured {
    case: Case,
    nanoseconds: f64,
    allocations: u64,
    peak_bytes: u64,
}

fn wants(options: &Options, part: &str) -> bool {
    options.only.is_empty() || options.only == part
}

fn wants_cases(options: &Options) -> bool {
    ![BRIDGE, SERVERS, BUILDS].contains(&&*options.only)
}

/// The call is the first among the messages, and its result the shortest.
fn session_rows(options: &Options) -> Result<Vec<sessions::Row>> {
    let all = options
        .folder
        .as_deref()
        .map_or_else(messages::usual, messages::in_folder)?;
    let of = |kind| {
        all.iter()
            .filter(move |it| it.kind == kind)
            .map(|it| &it.text)
    };
    let result = of(Kind::CallToolResult).min_by_key(|text| text.len());
    match of(Kind::CallToolRequest).next().zip(result) {
        Some((call, result)) => sessions::rows(call, result),
        None => Ok(Vec::new()),
    }
}

fn one_round(options: &Options) -> Result<Times> {
    let (mut times, length) = (Times::new(), Duration::from_millis(options.millis));
    // These come first, as the rivals' large inputs leave the heap in pieces.
    if wants(options, BRIDGE) {
        sessions::time(session_rows(options)?, length * 4, &mut times);
        scaling::time(length, &mut times)?;
    }
    if wants_cases(options) {
        let cases = cases::all(options)?;
        for row in cases.chunk_by(Case::shares_row_with) {
            let mut runs = Vec::from_iter(row.iter().map(|case| || case.run()));
            for (case, time) in row.iter().zip(rounds::take_turns(&mut runs, length)) {
                times.insert(case.id(), time / case.inputs.len() as f64);
            }
        }
    }
    Ok(times)
}

/// The cases whose outcome is right, and why each other one is left out.
fn checked_cases(options: &Options) -> Result<(Vec<Case>, Vec<String>)> {
    let (mut cases, mut left_out) = (Vec::new(), Vec::new());
    for case in cases::all(options)? {
        match case.check() {
            Ok(()) => cases.push(case),
            Err(error) if case.subject.is_ours() => return Err(error),
            Err(error) => left_out.push(format!("{error:#}")),
        }
    }
    Ok((cases, left_out))
}

/// Gives the tables, and draws the chart into `out`.
fn report_cases(shell: &Shell, options: &Options, times: &Times, out: &Path) -> Result<String> {
    let (cases, left_out) = checked_cases(options)?;
    let heap = env::current_exe()?.with_file_name("heap");
    let arguments = env::args_os().skip(1);
    let (heaps, dense): (BTreeMap<String, (u64, u64)>, Vec<report::Peaks>) =
        serde_json::from_str(&cmd!(shell, "{heap} {arguments...}").read()?)?;
    let mut results = Vec::new();
    for case in cases {
        let &(allocations, peak_bytes) = heaps
            .get(&case.id())
            .context("the heap run missed a case")?;
        results.push(Measured {
            nanoseconds: rounds::time_of(times, &case.id())?,
            case,
            allocations,
            peak_bytes,
        });
    }
    chart::draw(&results, &out.join("performance.svg"))?;
    Ok(report::write(&results, &left_out) + &report::dense(&dense))
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.one_round {
        return Ok(serde_json::to_writer(
            std::io::stdout(),
            &one_round(&options)?,
        )?);
    }
    if let Some(count) = options.repeat {
        let (cases, left_out) = checked_cases(&options)?;
        cases
            .iter()
            .for_each(|case| (0..count).for_each(|_| case.run()));
        left_out
            .iter()
            .for_each(|line| println!("left out: {line}"));
        return Ok(());
    }

    let (shell, program) = (Shell::new()?, env::current_exe()?);
    let target = program.ancestors().nth(2).context("no target folder")?;
    let (out, mut text) = (shell.create_dir(target.join("report"))?, String::new());
    if wants_cases(&options) || wants(&options, BRIDGE) {
        let Rounds { median, best } = rounds::all(&shell)?;
        if wants_cases(&options) {
            text += &report_cases(&shell, &options, &median, &out)?;
        }
        if wants(&options, BRIDGE) {
            text += &(sessions::report(&median) + &scaling::report(&best)?);
        }
    }
    if wants(&options, SERVERS) {
        text += &servers::report(options.millis)?;
    }
    if wants(&options, BUILDS) && !options.no_builds {
        text += &builds::measure(&shell, &out.join("build"))?;
    }
    shell.write_file(out.join("report.md"), &text)?;
    if options.update_docs {
        page::update(&shell, &text, &out)?;
    }
    println!("{text}\nThe report is in {}", out.display());
    Ok(())
}
