//! Compiles the output for made-up inputs, and runs `tests/compiled/probe.rs` against it.
//!
//! One copy of the crate takes it all: the small cases, a further revision and an extension.

use std::fs;
use std::path::Path;
use std::process::Command;

use mcp_wire_codegen::Files;
use serde_json::{Value, json};

use crate::growth::{call, join};
use crate::support::{
    SCHEMA, files_in, inputs_from, object, output, read, real_inputs, reference, schema_2026,
    string,
};

const CASES: [&str; 4] = ["recursion", "structs", "tables", "unions"];
const FEATURES: &str = "[features]\n2027_01_01 = []\nwidgets = ['2026_07_28']\n";
const PROBE: &str = r#"
[package]
name = "probe"
edition = "2024"

[lib]
path = "probe.rs"
doctest = false

[dependencies]
mcp-wire = { path = "../generated", features = ["2027_01_01", "widgets"] }
"#;

/// Parts of the names of what 2026-07-28 deprecates.
const DEPRECATED: [&str; 8] = [
    "CreateMessage",
    "Logging",
    "Model",
    "Root",
    "Sampling",
    "ToolChoice",
    "ToolResultContent",
    "ToolUse",
];

fn is_deprecated(name: &str) -> bool {
    DEPRECATED.iter().any(|word| name.contains(word))
}

/// Takes out each member and variant that refers to what is gone.
fn prune(schema: &mut Value) {
    let is_gone = |schema: &Value| schema["$ref"].as_str().is_some_and(is_deprecated);
    match schema {
        Value::Array(items) => {
            items.retain(|item| !is_gone(item));
            items.iter_mut().for_each(prune);
        }
        Value::Object(members) => {
            members.retain(|_, member| !is_gone(member));
            members.values_mut().for_each(prune);
        }
        _ => {}
    }
}

fn further_schema() -> Value {
    let mut schema = schema_2026();
    let definitions = &mut schema["$defs"];
    (definitions.as_object_mut().unwrap()).retain(|name, _| !is_deprecated(name));
    prune(definitions);
    // The published files write a union of one as a copy of its variant, or as a reference.
    definitions["InputResponse"] = definitions["ElicitResult"].clone();
    definitions["InputRequest"] = reference("ElicitRequest");
    for owner in ["ClientCapabilities", "ServerCapabilities"] {
        let members = definitions[owner]["properties"].as_object_mut().unwrap();
        members.retain(|key, _| !["logging", "roots", "sampling"].contains(&key.as_str()));
    }

    let video = object(json!({ "type": { "const": "video" }, "data": string() }));
    join(definitions, "ContentBlock", "VideoContent", video);
    let mut search = call("tools/search");
    search["properties"]["params"]["properties"]["_meta"] = reference("RequestMetaObject");
    join(definitions, "ClientRequest", "SearchToolsRequest", search);
    definitions["SearchToolsResult"] = definitions["ListToolsResult"].clone();
    schema
}

fn edit(files: &mut Files, path: &str, edit: impl FnOnce(&str) -> String) {
    let text = files.get_mut(path).unwrap();
    *text = edit(text);
}

fn made_up_inputs() -> Files {
    let mut inputs = real_inputs();
    inputs.extend(files_in("tests/compiled"));
    inputs.insert("further.json".to_owned(), further_schema().to_string());
    let entry =
        "[[revision]]\nname = '2027-01-01'\nschema = 'further.json'\nerrata_from = '2026-07-28'\n";
    edit(&mut inputs, "revisions.toml", |text| {
        format!("{entry}{text}")
    });
    let tells = "[tells]\n'ResultFromServer.ListToolsResult' = ['tools']\n";
    edit(&mut inputs, "reading.toml", |text| {
        text.replace("[tells]\n", tells)
    });
    inputs
}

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
    files.extend(output(&made_up_inputs()));
    for case in CASES {
        files.extend(case_files(case));
        let module =
            format!("#[cfg(feature = \"widgets\")]\n#[allow(unused_imports)]\npub mod {case};\n");
        edit(&mut files, "generated/src/lib.rs", |text| {
            text.to_owned() + &module
        });
    }
    edit(&mut files, "generated/Cargo.toml", |text| {
        text.replace("[features]\n", FEATURES)
    });

    let mut root: toml::Table = read("../Cargo.toml").parse().unwrap();
    root["workspace"]["members"] = vec!["generated", "probe"].into();
    files.insert("Cargo.toml".to_owned(), root.to_string());
    files.insert("Cargo.lock".to_owned(), read("../Cargo.lock"));
    files.insert("probe/Cargo.toml".to_owned(), PROBE.to_owned());
    files.insert("probe/probe.rs".to_owned(), read("tests/compiled/probe.rs"));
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

#[test]
fn made_up_inputs_compile_and_work() {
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
    let tests = read("tests/compiled/probe.rs").matches("#[test]").count();
    let printed = cargo(&folder, "test --package probe");
    assert!(printed.contains(&format!(" {tests} passed")), "{printed}");
    cargo(
        &folder,
        "build --package mcp-wire --no-default-features --features 2027_01_01",
    );
}
