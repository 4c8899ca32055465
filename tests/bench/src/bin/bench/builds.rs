//! Clean builds of the same small programs on our crates and on a rival.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::report::table;

const ROUNDS: usize = 3;

struct Profile {
    /// Cargo's name for its folder.
    folder: &'static str,
    time_row: &'static str,
    size_row: Option<&'static str>,
    arguments: &'static [&'static str],
}

const PROFILES: [Profile; 3] = [
    // Cargo builds a crate incrementally only if it comes from a path, as ours do here.
    Profile {
        folder: "debug",
        time_row: "debug time",
        size_row: Some("debug binary"),
        arguments: &["--config", r#"profile.dev.package."*".incremental=false"#],
    },
    Profile {
        folder: "debug",
        time_row: "debug time, ours from a path",
        size_row: None,
        arguments: &[],
    },
    Profile {
        folder: "release",
        time_row: "release time",
        size_row: Some("release binary"),
        arguments: &["--release"],
    },
];

struct Comparison {
    title: &'static str,
    binary: &'static str,
    /// Each one's name and folder. The rival is the last.
    programs: &'static [(&'static str, &'static str)],
}

const COMPARISONS: [Comparison; 2] = [
    Comparison {
        title: "Clean build",
        binary: "echo",
        programs: &[
            ("mcp-wire", "mcp-wire"),
            ("rust-mcp-schema", "rust-mcp-schema"),
        ],
    },
    Comparison {
        title: "Clean build of a server",
        binary: "hello",
        programs: &[
            ("the bridge", "hello"),
            ("mcp-wire-tokio", "hello-tokio"),
            ("rmcp", "hello-rmcp"),
        ],
    },
];

fn seconds_to_build(shell: &Shell, folder: &str, profile: &Profile, target: &Path) -> Result<f64> {
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
    let manifest = programs.join(folder).join("Cargo.toml");
    let fetch = cmd!(shell, "cargo fetch --quiet --manifest-path {manifest}");
    fetch.quiet().run()?;
    shell.remove_path(target)?;
    let (arguments, start) = (profile.arguments, Instant::now());
    cmd!(
        shell,
        "cargo build --quiet {arguments...} --manifest-path {manifest} --target-dir {target}"
    )
    .run()?;
    Ok(start.elapsed().as_secs_f64())
}

/// Each figure, and then each of ours over the rival's.
fn row(name: &str, unit: &str, figures: &[f64]) -> Vec<String> {
    let (ours, rival) = figures.split_at(figures.len() - 1);
    let ratios = ours.iter().map(|ours| format!("{:.2}×", ours / rival[0]));
    let figures = figures.iter().map(|figure| format!("{figure:.1} {unit}"));
    [name.to_owned()]
        .into_iter()
        .chain(figures)
        .chain(ratios)
        .collect()
}

impl Comparison {
    /// The programs take turns, and the best turn of each counts.
    fn measure(&self, shell: &Shell, target: &Path) -> Result<String> {
        let count = self.programs.len();
        let mut figures =
            PROFILES.map(|profile| (profile, vec![f64::MAX; count], vec![0.0; count]));
        for _ in 0..ROUNDS {
            for (profile, seconds, megabytes) in &mut figures {
                let binary = [self.binary, EXE_SUFFIX].concat();
                let binary = target.join(profile.folder).join(binary);
                for (index, (_, folder)) in self.programs.iter().enumerate() {
                    seconds[index] =
                        seconds[index].min(seconds_to_build(shell, folder, profile, target)?);
                    megabytes[index] = fs::metadata(&binary)?.len() as f64 / 1e6;
                }
            }
        }
        let mut rows = Vec::new();
        for (profile, seconds, megabytes) in figures {
            rows.push(row(profile.time_row, "s", &seconds));
            rows.extend(profile.size_row.map(|name| row(name, "MB", &megabytes)));
        }
        let names = self.programs.iter().map(|(name, _)| *name);
        let ours = names.clone().take(self.programs.len() - 1);
        let ratios = Vec::from_iter(ours.map(|name| format!("{name} over it")));
        let head = [""]
            .into_iter()
            .chain(names)
            .chain(ratios.iter().map(String::as_str));
        Ok(table(self.title, &Vec::from_iter(head), rows.into_iter()))
    }
}

pub fn measure(shell: &Shell, target: &Path) -> Result<String> {
    COMPARISONS
        .iter()
        .map(|it| it.measure(shell, target))
        .collect()
}
