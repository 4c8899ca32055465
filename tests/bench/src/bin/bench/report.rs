//! The results as Markdown tables.

use std::collections::BTreeSet;

use mcp_wire_bench::cases::Work;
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
    let rows =
        results.chunk_by(|a, b| (a.case.work, &a.case.message) == (b.case.work, &b.case.message));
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
    let mean = speedups.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / speedups.len() as f64;
    Some(vec![
        work.title().to_owned(),
        times(Some(mean.exp())),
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

pub fn write(results: &[Measured], left_out: &[String]) -> String {
    let works: BTreeSet<_> = results.iter().map(|found| found.case.work).collect();
    let means = works.iter().filter_map(|&work| summary(results, work));
    let mut text = table("Speed-up", &["work", "geometric mean", "least"], means);
    for &work in &works {
        text += &detail(
            results,
            work,
            "Time",
            |found| duration(found.nanoseconds),
            true,
        );
        if matches!(work, Work::Decode | Work::Large) {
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
