//! Puts a report's tables into `docs/performance.md`, each below the comment that names it.

use std::path::Path;

use anyhow::Result;
use xshell::Shell;

/// The table under the heading `title`.
fn table<'a>(report: &'a str, title: &str) -> Option<&'a str> {
    let (_, rest) = report.split_once(&format!("### {title}\n\n"))?;
    rest.split("\n\n").next().map(str::trim_end)
}

pub fn update(shell: &Shell, report: &str, out: &Path) -> Result<()> {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let page = shell.read_file(docs.join("performance.md"))?;
    let (mut updated, mut lines) = (String::new(), page.lines().peekable());
    while let Some(line) = lines.next() {
        updated.extend([line, "\n"]);
        let title = line
            .strip_prefix("<!-- ")
            .and_then(|rest| rest.strip_suffix(" -->"));
        match title.map(|title| (title, table(report, title))) {
            Some((_, Some(table))) => {
                while lines.next_if(|line| line.starts_with('|')).is_some() {}
                updated.extend([table, "\n"]);
            }
            Some((title, None)) => {
                println!("This run has no table {title:?}, so the old one stays.")
            }
            None => {}
        }
    }
    shell.write_file(docs.join("performance.md"), updated)?;
    Ok(shell.copy_file(out.join("performance.svg"), docs)?)
}
