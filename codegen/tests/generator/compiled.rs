//! Compiles the output for made-up inputs, and runs the tests in `tests/compiled` against it.
//!
//! One copy of the crate takes it all: the small cases, two further revisions and an extension.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use mcp_wire_codegen::{Files, with_passage};

use crate::made_up::{self, edit};
use crate::support::{SCHEMA, files_in, inputs_from, output, read};

const CASES: [&str; 4] = ["recursion", "structs", "tables", "unions"];
const PROBE: &str = r#"
[package]
name = "probe"
edition = "2024"

[lib]
path = "probe.rs"
doctest = false

[dependencies]
mcp-wire = { path = "../generated", features = ["bridge", "http", "schemars", "seal", "widgets"] }
schemars = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"

[[bin]]
name = "newer-server"
path = "newer_server.rs"
"#;

/// Built with the probe, so that the crate is built once.
const EXAMPLES: [&str; 4] = ["bridge", "client", "hello", "server"];

/// A case's module, as that of a revision whose version the crate has.
fn case_files(case: &str) -> impl Iterator<Item = (String, String)> {
    let own = files_in(&format!("tests/cases/{case}"));
    let mut inputs = inputs_from(&own[SCHEMA]);
    inputs.extend(own);
    edit(&mut inputs, "revisions.toml", |text| {
        text.replace(r#""1""#, r#""2026-07-28""#)
    });
    output(&inputs).into_iter().filter_map(move |(path, text)| {
        let below = path.strip_prefix("generated/src/v2026_07_28/")?;
        Some((format!("generated/src/{case}/{below}"), text))
    })
}

fn workspace() -> Files {
    let copies = files_in("../generated").into_iter();
    let mut files: Files = copies
        .map(|(path, text)| (format!("generated/{path}"), text))
        .collect();
    let (mut inputs, probe) = (made_up::inputs(), files_in("tests/compiled"));
    inputs.extend(probe.clone());
    files.extend(output(&inputs));
    for path in ["generated/Cargo.toml", "generated/src/lib.rs"] {
        edit(&mut files, path, |text| {
            with_passage(&inputs, path, text).unwrap()
        });
    }
    // The copy goes without the official extensions, whose features the hand-written code names.
    edit(&mut files, "generated/Cargo.toml", |text| {
        text.replace(
            "[features]\n",
            "[features]\napps = []\nskills = []\ntasks = []\n",
        )
    });
    for case in CASES {
        files.extend(case_files(case));
        let module =
            format!("#[cfg(feature = \"widgets\")]\n#[allow(unused_imports)]\npub mod {case};\n");
        edit(&mut files, "generated/src/lib.rs", |text| {
            text.to_owned() + &module
        });
    }

    let mut root: toml::Table = read("../Cargo.toml").parse().unwrap();
    for list in ["members", "default-members"] {
        root["workspace"][list] = vec!["generated", "probe"].into();
    }
    files.insert("Cargo.toml".to_owned(), root.to_string());
    files.insert("Cargo.lock".to_owned(), read("../Cargo.lock"));
    let examples = EXAMPLES.map(|name| {
        format!("[[bin]]\nname = '{name}'\npath = '../generated/examples/{name}.rs'\n")
    });
    files.insert(
        "probe/Cargo.toml".to_owned(),
        PROBE.to_owned() + &examples.concat(),
    );
    let sources = probe.into_iter().filter(|(path, _)| path.ends_with(".rs"));
    files.extend(sources.map(|(path, text)| (format!("probe/{path}"), text)));
    files
}

/// Gives what it printed. A warning fails, since the project allows none.
#[track_caller]
fn cargo(folder: &Path, arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder).args(arguments.split(' '));
    command.env("CARGO_TARGET_DIR", folder.join("target"));
    let ran = command
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&[ran.stderr, ran.stdout].concat()).into_owned();
    let warns = printed.contains("warning: `mcp-wire`");
    assert!(
        ran.status.success() && !warns,
        "cargo {arguments}:\n{printed}"
    );
    printed
}

/// The copy's folder, once its programs are built.
static COPY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
    let (files, copy) = (workspace(), folder.join("generated"));
    fs::create_dir_all(&copy).unwrap();
    for path in files_in(copy.to_str().unwrap()).keys() {
        if !files.contains_key(&format!("generated/{path}")) {
            fs::remove_file(copy.join(path)).unwrap();
        }
    }
    for (path, text) in files {
        let file = folder.join(path);
        // An untouched file spares the next run its build.
        if fs::read_to_string(&file).ok().as_ref() != Some(&text) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
    }
    cargo(&folder, "build --package probe --bins");
    folder
});

pub fn program(name: &str) -> PathBuf {
    COPY.join("target/debug").join(name)
}

#[test]
fn made_up_inputs_compile_and_work() {
    let sources = files_in("tests/compiled").into_values();
    let tests: usize = sources.map(|text| text.matches("#[test]").count()).sum();
    let printed = cargo(&COPY, "test --package probe --lib");
    assert!(printed.contains(&format!(" {tests} passed")), "{printed}");
    cargo(
        &COPY,
        "build --package mcp-wire --no-default-features --features 2027_06_01",
    );
}
