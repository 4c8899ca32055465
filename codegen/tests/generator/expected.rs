//! Each folder of `tests/cases` has a small schema, any tables, and a `<Type>.rs` for each type
//! worth showing. `UPDATE_EXPECT=1` rewrites those; add an empty one to show a further type.

use std::fs;
use std::path::Path;

use expect_test::expect_file;

use crate::support::{SCHEMA, inputs_from, items, output, read, with};

fn check(case: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/cases")
        .join(case);
    let (mut inputs, mut types) = (inputs_from(&read(folder.join(SCHEMA))), Vec::new());
    for entry in fs::read_dir(&folder).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file.strip_suffix(".rs") {
            types.push(name.to_owned());
        } else if file.ends_with(".toml") {
            inputs = with(inputs, &file, &read(folder.join(&file)));
        }
    }
    assert!(!types.is_empty(), "{case} shows no type");
    let output = output(&inputs);
    for name in types {
        let mut code = without_schema(&items(&output, "/types/", &name));
        if !code.contains(&format!("pub type {name} =")) {
            code = code + "\n" + &items(&output, "/read/", &name);
        }
        println!("comparing {case}/{name}.rs");
        expect_file![folder.join(format!("{name}.rs"))].assert_eq(&code);
    }
}

/// The folded schema would only repeat the file beside it.
fn without_schema(code: &str) -> String {
    let (before, rest) = code.split_once("///\n/// <details>").unwrap();
    before.to_owned() + rest.split_once("</details>\n").unwrap().1
}

#[test]
fn structs() {
    check("structs");
}

#[test]
fn unions() {
    check("unions");
}

#[test]
fn recursion() {
    check("recursion");
}

#[test]
fn tables() {
    check("tables");
}
