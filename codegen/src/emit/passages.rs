//! The lists of features in the manifests and the docs: passages of files that are otherwise hand-written.

use crate::Error;
use crate::error::Place;
use crate::input::config::RevisionEntry;
use crate::input::extension::ExtensionEntry;

const BEGIN: &str = "`cargo xtask regen` writes from here";
const END: &str = "`cargo xtask regen` writes to here";

/// The files that have a passage, by their path from the workspace's root.
pub const PASSAGES: [&str; 5] = [README, CRATE, ROOT, TESTS, SERDE_JSON_TESTS];

const README: &str = "README.md";
const CRATE: &str = "generated/Cargo.toml";
const ROOT: &str = "generated/src/lib.rs";
const TESTS: &str = "tests/Cargo.toml";
const SERDE_JSON_TESTS: &str = "tests/serde-json/Cargo.toml";

/// `text` with the lines between its two marks written anew.
pub fn fill_passage(
    path: &str,
    text: &str,
    revisions: &[RevisionEntry],
    extensions: &[ExtensionEntry],
) -> Result<String, Error> {
    let mut revisions = Vec::from_iter(revisions);
    revisions.sort_by(|a, b| b.name.cmp(&a.name));
    let passage = match path {
        CRATE => features(&revisions, extensions),
        README => table(&revisions, extensions, ""),
        ROOT => table(&revisions, extensions, "//! "),
        _ => {
            let names = revisions.iter().map(|it| feature(&it.name));
            let names = names.chain(extensions.iter().map(|it| it.name.clone()));
            names.map(|name| format!("    \"{name}\",")).collect()
        }
    };
    let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
    let marks = [BEGIN, END].map(|mark| lines.iter().position(|line| line.contains(mark)));
    match marks {
        [Some(begin), Some(end)] if begin < end => drop(lines.splice(begin + 1..end, passage)),
        _ => {
            let reason = format!("expected a comment \"{BEGIN}\" and a later one \"{END}\"");
            return Place::outside(path).fail(reason);
        }
    }
    Ok(lines.join("\n") + "\n")
}

fn feature(revision: &str) -> String {
    revision.replace('-', "_")
}

fn features(revisions: &[&RevisionEntry], extensions: &[ExtensionEntry]) -> Vec<String> {
    let line = |name: &str, enabled: Vec<String>| format!("{name} = {enabled:?}");
    let default = revisions.iter().filter(|it| it.default);
    let all = Vec::from_iter(revisions.iter().map(|it| feature(&it.name)));
    let mut lines = vec![line(
        "default",
        default.map(|it| feature(&it.name)).collect(),
    )];
    lines.extend(all.iter().map(|name| line(name, Vec::new())));
    lines.extend(extensions.iter().map(|entry| {
        let dependencies = entry.dependencies.iter().map(|name| format!("dep:{name}"));
        line(
            &entry.name,
            [feature(&entry.base)]
                .into_iter()
                .chain(dependencies)
                .collect(),
        )
    }));
    lines.push(line("bridge", all));
    lines
}

fn table(
    revisions: &[&RevisionEntry],
    extensions: &[ExtensionEntry],
    comment: &str,
) -> Vec<String> {
    let revisions = revisions.iter().map(|entry| {
        let (name, feature) = (&entry.name, feature(&entry.name));
        let default = if entry.default { " (default)" } else { "" };
        format!("| `{feature}`{default} | `v{feature}` | the revision {name} |")
    });
    let extensions = extensions.iter().map(|ExtensionEntry { name, id, .. }| {
        let id = super::docs::code(id).replace('|', "\\|");
        format!("| `{name}` | `ext::{name}` | the extension {id} |")
    });
    let head = [
        "",
        "| feature | module | has the types of |",
        "|---|---|---|",
    ]
    .map(str::to_owned);
    let rows = head
        .into_iter()
        .chain(revisions)
        .chain(extensions)
        .chain([String::new()]);
    rows.map(|row| format!("{comment}{row}").trim_end().to_owned())
        .collect()
}
