//! Checks every case, times it with criterion, and writes the report.

mod builds;
mod chart;
mod page;
mod report;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use clap::Parser;
use criterion::{Criterion, SamplingMode};
use mcp_wire_bench::cases::{self, Case};
use mcp_wire_bench::messages::{self, Kind};
use mcp_wire_bench::options::Options;
use mcp_wire_bench::{scaling, servers, sessions};
use serde::Deserialize;
use xshell::{Shell, cmd};

/// The best round counts, so a busy spell on the machine costs no subject its result.
const ROUNDS: usize = 3;

struct Measured {
    case: Case,
    nanoseconds: f64,
    allocations: u64,
    peak_bytes: u64,
}

#[derive(Deserialize)]
struct Estimates {
    median: Estimate,
}

#[derive(Deserialize)]
struct Estimate {
    point_estimate: f64,
}

/// The median nanoseconds for one message.
fn time(case: &Case, length: Duration, folder: &Path) -> Result<f64> {
    Shell::new()?.remove_path(folder)?;
    let mut criterion = Criterion::default()
        .output_directory(folder)
        .warm_up_time(length / 4)
        .measurement_time(length)
        .sample_size(20)
        .nresamples(1001);
    let mut group = criterion.benchmark_group("case");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("run", |bencher| bencher.iter(|| case.run()));
    group.finish();
    let estimates: Estimates =
        serde_json::from_slice(&fs::read(folder.join("case/run/new/estimates.json"))?)?;
    Ok(estimates.median.point_estimate / case.inputs.len() as f64)
}

/// The sessions' tables. The call is the first among the messages, and its result the shortest.
fn bridge(options: &Options) -> Result<String> {
    let length = Duration::from_millis(options.millis) * ROUNDS as u32;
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
    let one_call = match of(Kind::CallToolRequest).next().zip(result) {
        Some((call, result)) => sessions::report(&mut sessions::rows(call, result)?, length)?,
        None => String::new(),
    };
    Ok(one_call + &scaling::report()?)
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.only == "bridge" {
        println!("{}", bridge(&options)?);
        return Ok(());
    }
    if options.only == "servers" {
        println!("{}", servers::report(options.millis)?);
        return Ok(());
    }
    let (mut cases, mut left_out) = (Vec::new(), Vec::new());
    for case in cases::all(&options)? {
        match case.check() {
            Ok(()) => cases.push(case),
            Err(error) if case.subject.is_ours() => return Err(error),
            Err(error) => left_out.push(format!("{error:#}")),
        }
    }
    if let Some(count) = options.repeat {
        cases
            .iter()
            .for_each(|case| (0..count).for_each(|_| case.run()));
        left_out
            .iter()
            .for_each(|line| println!("left out: {line}"));
        return Ok(());
    }

    let (shell, program) = (Shell::new()?, env::current_exe()?);
    let out = shell.create_dir(
        program
            .ancestors()
            .nth(2)
            .context("no target folder")?
            .join("report"),
    )?;
    let (heap, arguments) = (program.with_file_name("heap"), env::args_os().skip(1));
    let (heaps, dense): (BTreeMap<String, (u64, u64)>, Vec<report::Peaks>) =
        serde_json::from_str(&cmd!(shell, "{heap} {arguments...}").read()?)?;
    let mut results = Vec::new();
    for case in cases {
        let &(allocations, peak_bytes) = heaps
            .get(&case.id())
            .context("the heap run missed a case")?;
        results.push(Measured {
            case,
            nanoseconds: f64::MAX,
            allocations,
            peak_bytes,
        });
    }
    let length = Duration::from_millis(options.millis);
    for round in 1..=ROUNDS {
        for result in &mut results {
            println!("round {round} of {ROUNDS}: {}", result.case.id());
            let nanoseconds = time(&result.case, length, &out.join("criterion"))?;
            result.nanoseconds = result.nanoseconds.min(nanoseconds);
        }
    }

    let mut text = report::write(&results, &left_out) + &report::dense(&dense);
    if options.only.is_empty() {
        text += &bridge(&options)?;
        text += &servers::report(options.millis)?;
    }
    if !options.no_builds && options.only.is_empty() {
        text += &builds::measure(&shell, &out.join("build"))?;
    }
    chart::draw(&results, &out.join("performance.svg"))?;
    shell.write_file(out.join("report.md"), &text)?;
    if options.update_docs {
        page::update(&shell, &text, &out)?;
    }
    println!("{text}\nThe report and the chart are in {}", out.display());
    Ok(())
}
