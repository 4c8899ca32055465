//! Prints what differs between two schemas.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use mcp_wire_codegen::Schema;

pub fn run(root: &Path, sides: [&str; 2]) -> Result<()> {
    // A revision's name has neither a dot nor a slash.
    let read = |side: &str| {
        let text = side
            .contains(['.', '/', '\\'])
            .then(|| fs::read_to_string(side));
        text.transpose()
            .with_context(|| format!("{side}: cannot read it"))
    };
    let texts = [read(sides[0])?, read(sides[1])?];
    let [a, b] = [0, 1].map(|at| match &texts[at] {
        Some(text) => Schema::File {
            path: sides[at],
            text,
        },
        None => Schema::Revision(sides[at]),
    });
    let report = mcp_wire_codegen::diff(&crate::regen::inputs(root)?, a, b)?;
    Ok(io::stdout().write_all(report.as_bytes())?)
}
