//! The results as Markdown tables.

use std::collections::BTreeSet;

use mcp_wire_bench::cases::Work;
use mcp_wire_bench::dense;
use mcp_wire_bench::subjects::Subject;

use crate::Measured;

/// One message's results for one piece of work.
pub struct Row<'a>(pub &'a [Measured]);

impl Row<'_> {
    pub fn of(&self, subject: Subject) -> Option<&Measured> {
        self.0.iter().find(|found| found.case.subject == subject)
    }

    /// How many times faster we are than the fastest rival, or than the bare scan if none runs.
    fn speedup(&self) -> Option<f64> {
        let rivals = self.0.iter().filter(|found| found.case.subject.is_rival());
        let fastest = rivals.map(|rival| rival.nanoseconds).reduce(f64::min);
        let fastest = fastest.or_else(|| Some(self.of(Subject::Scan)?.nanoseconds))?;
        Some(fastest / self.of(Subject::Ours)?.nanoseconds)
    }
}

pub fn rows(results: &[Measured], work: Work) -> impl Iterator<Item = (&str, Row<'_>)> {
    let rows = results.chunk_by(|a, b| a.case.shares_row_with(&b.case));
    rows.filter(move |row| row[0].case.work == work)
        .map(|row| (row[0].case.message.as_str(), Row(row)))
}

pub fn table(title: &str, head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let lines: String = rows
        .map(|cells| format!("| {} |\n", cells.join(" | ")))
        .collect();
    format!(
        "\n### {title}\n\n| {} |\n|---|{}\n{lines}",
        head.join(" | "),
        "--:|".repeat(head.len() - 1)
    )
}

fn duration(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e3 => format!("{nanoseconds:.0} ns"),
        ..1e6 => format!("{:.1} µs", nanoseconds / 1e3),
        _ => format!("{:.1} ms", nanoseconds / 1e6),
    }
}

fn heap(found: &Measured) -> String {
    let share = found.peak_bytes as f64 / found.case.inputs[0].text.len() as f64;
    format!("{} / {share:.2}×", found.allocations)
}

fn times(ratio: Option<f64>) -> String {
    ratio.map_or("–".to_owned(), |ratio| format!("{ratio:.2}×"))
}

fn summary(results: &[Measured], work: Work) -> Option<Vec<String>> {
    let speedups: Vec<_> = rows(results, work)
        .filter_map(|(name, row)| Some((row.speedup()?, name)))
        .collect();
    let (least, name) = speedups.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let ratios: Vec<f64> = speedups.iter().map(|(ratio, _)| *ratio).collect();
    Some(vec![
        work.title().to_owned(),
        times(geometric_mean(&ratios)),
        format!("{} ({name})", times(Some(*least))),
    ])
}

fn detail(
    results: &[Measured],
    work: Work,
    title: &str,
    cell: fn(&Measured) -> String,
    with_speedup: bool,
) -> String {
    let here = results.iter().filter(|found| found.case.work == work);
    let subjects: BTreeSet<_> = here.map(|found| found.case.subject).collect();
    let mut head = vec!["message", "bytes"];
    head.extend(subjects.iter().map(|subject| subject.name()));
    head.extend(with_speedup.then_some("speed-up"));
    let lines = rows(results, work).map(|(name, row)| {
        let mut cells = vec![
            name.to_owned(),
            row.0[0].case.inputs[0].text.len().to_string(),
        ];
        cells.extend(
            subjects
                .iter()
                .map(|&subject| row.of(subject).map_or("–".to_owned(), cell)),
        );
        cells.extend(with_speedup.then(|| times(row.speedup())));
        cells
    });
    table(&format!("{title}: {}", work.title()), &head, lines)
}

/// Each kind of work on a message, as a multiple of our decode and encode of it.
fn conversions(results: &[Measured]) -> String {
    let subjects = [
        Subject::EncodeForLegacy,
        Subject::TextDown,
        Subject::TextUp,
        Subject::Validate,
    ];
    let (mut lines, mut columns) = (Vec::new(), subjects.map(|_| Vec::new()));
    for (name, row) in rows(results, Work::Conversion) {
        let Some(base) = row.of(Subject::RoundTrip).map(|base| base.nanoseconds) else {
            continue;
        };
        let mut cells = vec![name.to_owned(), duration(base)];
        for (subject, column) in subjects.into_iter().zip(&mut columns) {
            let ratio = row.of(subject).map(|found| found.nanoseconds / base);
            column.extend(ratio);
            cells.push(times(ratio));
        }
        lines.push(cells);
    }
    let worst = |ratios: &[f64]| ratios.iter().copied().reduce(f64::max);
    let summaries: [(_, Summary); 2] =
        [("**geometric mean**", geometric_mean), ("**worst**", worst)];
    for (name, summary) in summaries {
        let cells = columns.iter().map(|ratios| times(summary(ratios)));
        lines.push(
            [name.to_owned(), String::new()]
                .into_iter()
                .chain(cells)
                .collect(),
        );
    }
    let mut head = vec!["message", Subject::RoundTrip.name()];
    head.extend(subjects.map(Subject::name));
    table(
        "Conversion and validation over decode and encode",
        &head,
        lines.into_iter(),
    )
}

type Summary = fn(&[f64]) -> Option<f64>;

fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    let logarithms: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    (!ratios.is_empty()).then(|| (logarithms / ratios.len() as f64).exp())
}

/// Our time as a multiple of that of sonic-rs's untyped tree.
fn against_sonic(results: &[Measured]) -> String {
    let ratios = |work| {
        let ratio = |row: Row| {
            Some(row.of(Subject::Ours)?.nanoseconds / row.of(Subject::Sonic)?.nanoseconds)
        };
        Vec::from_iter(rows(results, work).filter_map(|(name, row)| Some((name, ratio(row)?))))
    };
    let line = |work: Work| {
        let figures = Vec::from_iter(ratios(work).into_iter().map(|(_, ratio)| ratio));
        let cells = figures
            .iter()
            .copied()
            .map(Some)
            .chain([geometric_mean(&figures)]);
        [work.title().to_owned()]
            .into_iter()
            .chain(cells.map(times))
            .collect()
    };
    let mut head = vec!["our time over sonic-rs's"];
    head.extend(ratios(Work::Decode).iter().map(|(name, _)| *name));
    head.push("geometric mean");
    let works = [Work::Decode, Work::Encode].into_iter();
    let works = works.filter(|&work| !ratios(work).is_empty());
    table("Time over sonic-rs", &head, works.map(line))
}

/// An input's name, and its peak heap for each of `dense::WORKS`.
pub type Peaks = (String, [f64; dense::WORKS.len()]);

pub fn dense(peaks: &[Peaks]) -> String {
    let head = [&["a long list of"], &dense::WORKS[..]].concat();
    let lines = peaks.iter().map(|(name, peaks)| {
        let cells = peaks.map(|peak| format!("{peak:.1}×"));
        [name.clone()].into_iter().chain(cells).collect()
    });
    match peaks {
        [] => String::new(),
        _ => table("Peak heap on dense input", &head, lines),
    }
}

pub fn write(results: &[Measured], left_out: &[String]) -> String {
    let works: BTreeSet<_> = results.iter().map(|found| found.case.work).collect();
    let means = works.iter().filter_map(|&work| summary(results, work));
    let mut text = table("Speed-up", &["work", "geometric mean", "least"], means);
    if works.contains(&Work::Decode) {
        text += &against_sonic(results);
    }
    if works.contains(&Work::Conversion) {
        text += &conversions(results);
    }
    for &work in &works {
        text += &detail(
            results,
            work,
            "Time",
            |found| duration(found.nanoseconds),
            work != Work::Conversion,
        );
        if matches!(work, Work::Decode | Work::Conversion | Work::Large) {
            text += &detail(
                results,
                work,
                "Allocations / peak heap over input",
                heap,
                false,
            );
        }
    }
    if !left_out.is_empty() {
        text += &table(
            "Left out, as the outcome was wrong",
            &["case"],
            left_out.iter().map(|line| vec![line.clone()]),
        );
    }
    text
}
