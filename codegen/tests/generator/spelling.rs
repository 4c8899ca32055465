//! The output depends on what the input says, not on how it was saved or on the run.

use mcp_wire_codegen::Files;
use serde_json::Value;

use crate::support::{SCHEMA, inputs_2026, inputs_from, output, read, schema_2026, with};

#[track_caller]
fn assert_same(expected: &Files, inputs: &Files, how: &str) {
    let found = output(inputs);
    assert!(expected.keys().eq(found.keys()), "{how}: other files");
    for (path, text) in expected {
        assert!(found[path] == *text, "{how}: {path} differs");
    }
}

/// With the keys of every object backwards, tabs for an indent, and `.0` after whole numbers.
fn backwards(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(",\n").replace('\n', "\n\t");
    match value {
        Value::Object(members) => {
            let members = members.iter().rev();
            let parts = members
                .map(|(key, member)| format!("{} : {}", Value::from(&**key), backwards(member)));
            format!("{{{}}}", join(parts.collect()))
        }
        Value::Array(items) => format!("[{}]", join(items.iter().map(backwards).collect())),
        Value::Number(number) if number.is_i64() => format!("{number}.0"),
        scalar => scalar.to_string().replace('/', "\\/"),
    }
}

#[test]
fn the_real_schema_however_it_is_saved() {
    let schema = schema_2026();
    let inputs = inputs_2026(&schema);
    let expected = output(&inputs);
    assert_same(&expected, &inputs, "a second run");
    let saved = format!("\u{feff}{}\n", backwards(&schema)).replace('\n', "\r\n");
    assert_same(
        &expected,
        &with(inputs, SCHEMA, &saved),
        "a BOM, CRLF, tabs, `.0` and keys backwards",
    );
}

#[test]
fn tables_saved_on_windows() {
    let errata = "[[erratum]]\nrevisions = ['1']\nreason = ''\n\
        edits = [{ op = 'note', at = ['/Tags'], text = '''One.\n\nTwo.''' }]\n";
    let inputs = with(
        inputs_from(&read("tests/cases/structs/schema.json")),
        "errata.toml",
        errata,
    );
    let mut saved = inputs.clone();
    for text in saved.values_mut() {
        *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    }
    assert_same(&output(&inputs), &saved, "a BOM and CRLF");
}
