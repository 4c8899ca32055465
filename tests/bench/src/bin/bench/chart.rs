//! Decoding times as a bar chart.

use std::path::Path;

use anyhow::Result;
use mcp_wire_bench::cases::Work;
use mcp_wire_bench::subjects::Subject;
use plotters::prelude::*;

use crate::{Measured, report};

const BARS: [(Subject, RGBColor); 4] = [
    (Subject::Ours, RGBColor(0, 114, 178)),
    (Subject::RustMcpSchema, RGBColor(230, 159, 0)),
    (Subject::Rmcp, RGBColor(204, 121, 167)),
    (Subject::Value, RGBColor(170, 170, 170)),
];
const BAR_WIDTH: f64 = 0.2;

pub fn draw(results: &[Measured], file: &Path) -> Result<()> {
    let rows: Vec<_> = report::rows(results, Work::Decode).collect();
    let against_ours = |row: &report::Row, subject| {
        Some(row.of(subject)?.nanoseconds / row.of(Subject::Ours)?.nanoseconds)
    };
    let heights = rows
        .iter()
        .flat_map(|(_, row)| BARS.map(|(subject, _)| against_ours(row, subject)));
    let top = heights.flatten().fold(1.0, f64::max) * 1.1;

    let area = SVGBackend::new(file, (880, 400)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(
            "Time to decode a message, as a multiple of mcp-wire's (lower is better)",
            ("sans-serif", 20),
        )
        .margin(12)
        .x_label_area_size(28)
        .y_label_area_size(40)
        .build_cartesian_2d(-0.5..rows.len().max(1) as f64 - 0.5, 0.0..top)?;
    let name = |x: &f64| {
        rows.get(*x as usize)
            .filter(|_| x.fract() == 0.0)
            .map_or("", |row| row.0)
            .to_owned()
    };
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .label_style(("sans-serif", 15))
        .x_labels(rows.len())
        .x_label_formatter(&name)
        .y_label_formatter(&|y| format!("{y:.0}×"))
        .draw()?;
    for (place, (subject, colour)) in (-2..).zip(BARS) {
        let bars = (0..).zip(&rows).filter_map(|(index, (_, row))| {
            let left = f64::from(index) + f64::from(place) * BAR_WIDTH;
            let corners = [(left, 0.0), (left + BAR_WIDTH, against_ours(row, subject)?)];
            Some(Rectangle::new(corners, colour.filled()))
        });
        let swatch = move |(x, y)| Rectangle::new([(x, y - 5), (x + 12, y + 5)], colour.filled());
        chart
            .draw_series(bars)?
            .label(subject.name())
            .legend(swatch);
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperRight)
        .label_font(("sans-serif", 15))
        .background_style(WHITE.mix(0.8))
        .draw()?;
    Ok(area.present()?)
}
