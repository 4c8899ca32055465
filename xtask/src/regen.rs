//! Brings the generated files up to date, or checks that they are.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use mcp_wire_codegen::{Files, HEADER, PASSAGES};
use walkdir::WalkDir;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    Check,
}

pub fn run(root: &Path, mode: Mode) -> Result<()> {
    // All of the output exists before anything is written, so a bad schema changes nothing.
    let inputs = inputs(root)?;
    let mut output = mcp_wire_codegen::generate(&inputs)?;
    for path in PASSAGES {
        let text = fs::read_to_string(root.join(path))
            .with_context(|| format!("{path}: cannot read it as UTF-8 text"))?;
        let text = mcp_wire_codegen::with_passage(&inputs, path, &text)?;
        output.insert(path.to_owned(), text);
    }
    sync(root, &output, mode)
}

/// The files below `folder`, by their path from it.
fn files_in(folder: &Path) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let parts = entry.path().strip_prefix(folder)?.iter();
            paths.push(
                parts
                    .map(|part| part.to_string_lossy())
                    .collect::<Vec<_>>()
                    .join("/"),
            );
        }
    }
    Ok(paths)
}

pub fn inputs(root: &Path) -> Result<Files> {
    let folder = root.join("schema");
    let paths = files_in(&folder)?
        .into_iter()
        .filter(|path| path.ends_with(".json") || path.ends_with(".toml"));
    let read = |path: String| {
        let text = fs::read_to_string(folder.join(&path))
            .with_context(|| format!("schema/{path}: cannot read it as UTF-8 text"))?;
        Ok((path, text))
    };
    paths.map(read).collect()
}

/// Any other file in the folder of a revision or an extension, and any that was generated for one
/// that is gone.
fn orphans(root: &Path, output: &Files) -> Result<Vec<String>> {
    let first_line = format!("// {HEADER}");
    let mut orphans = Vec::new();
    for below in files_in(&root.join("generated/src"))? {
        let path = format!("generated/src/{below}");
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let in_module =
            folders.any(|folder| output.contains_key(&format!("{folder}/types/mod.rs")));
        let has_header =
            || fs::read(root.join(&path)).is_ok_and(|text| text.starts_with(first_line.as_bytes()));
        if !output.contains_key(&path) && (in_module || has_header()) {
            orphans.push(path);
        }
    }
    Ok(orphans)
}

fn sync(root: &Path, output: &Files, mode: Mode) -> Result<()> {
    let mut stale = Vec::new();
    for path in orphans(root, output)? {
        stale.push(format!("orphaned: {path}"));
        if mode == Mode::Write {
            let file = root.join(&path);
            fs::remove_file(&file).with_context(|| format!("cannot remove {path}"))?;
            // This stops at the first folder that is not empty.
            let _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
    }
    for (path, text) in output {
        let file = root.join(path);
        stale.push(match fs::read(&file) {
            // Git may check text out with CRLF on Windows.
            Ok(found) if String::from_utf8_lossy(&found).replace("\r\n", "\n") == *text => continue,
            Ok(_) => format!("differs:  {path}"),
            Err(_) => format!("missing:  {path}"),
        });
        if mode == Mode::Write {
            let folder = file.parent().unwrap_or(root);
            fs::create_dir_all(folder)
                .and_then(|()| fs::write(&file, text))
                .with_context(|| format!("cannot write {path}"))?;
        }
    }
    match (mode, stale.len()) {
        (_, 0) => println!("{} generated files are up to date", output.len()),
        (Mode::Write, changed) => println!("updated {changed} of {} generated files", output.len()),
        (Mode::Check, _) => bail!(
            "the generated files are stale:\n  {}\nRun `cargo xtask regen` and commit the result.",
            stale.join("\n  ")
        ),
    }
    Ok(())
}
