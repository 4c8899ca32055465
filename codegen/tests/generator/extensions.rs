//! An extension that we cannot honour gets one error, in its own files.

use mcp_wire_codegen::Files;
use serde_json::{Value, json};

use crate::support::{
    assert_has, assert_refused, inputs, object, output, reference, string, strings, with,
};

const ENTRY: &str = "[[extension]]\nname = 'x'\nid = 'com.example/x'\nbase = '1'\n";
const OWN: &str = "ext/x/schema.json#/$defs";
const TABLE: &str = "extensions.toml#/extension/0";

/// An extension with these definitions and further lines in its entry, on a base of two types.
fn extended(definitions: Value, entry: &str) -> Files {
    let base = json!({ "Core": strings(["name"]), "Word": { "enum": ["a", "b"] } });
    let schema = json!({ "$defs": definitions }).to_string();
    let inputs = with(inputs(&base), "ext/x/schema.json", &schema);
    with(inputs, "extensions.toml", &format!("{ENTRY}{entry}"))
}

fn core(name: &str) -> Value {
    json!({ "$ref": format!("../../schema.json#/$defs/{name}") })
}

#[test]
fn it_refers_to_the_core_and_changes_nothing_of_it() {
    let inputs = extended(json!({ "A": object(json!({ "core": core("Core") })) }), "");
    let extended = output(&inputs);
    assert_has(&extended, "ext/x/types", "A", "#[non_exhaustive]");
    assert_has(&extended, "ext/x/types", "A", "pub core: Core,");
    let mut own = extended.iter().filter(|(path, _)| path.contains("/ext/"));
    assert!(own.all(|(_, text)| !text.contains("struct Core")));
    for (path, text) in output(&with(inputs, "extensions.toml", "")) {
        assert!(
            extended[&path] == text || path.ends_with("modules.rs"),
            "{path}"
        );
    }
}

#[test]
fn faults_in_its_schema() {
    let union = json!({ "anyOf": [reference("B"), reference("C")] });
    let over = |parts: Value| json!({ "A": { "allOf": parts }, "B": strings(["b"]), "C": strings(["c"]), "U": union });
    let call = object(json!({ "method": { "const": "x/y" } }));
    for (definitions, pointer, words) in [
        (json!({ "A": core("Gone") }), "/A", "dangling reference"),
        (
            json!({ "A": reference("Core") }),
            "/A",
            "dangling reference",
        ),
        (json!({ "Core": string() }), "/Core", "name clash"),
        (json!({ "A": { "not": string() } }), "/A/not", "`not`"),
        (json!({ "Call": call }), "/Call", "ends in `Request`"),
        (json!({ "YRequest": call }), "/YRequest", "no `YResult`"),
        (
            json!({ "YNotification": call }),
            "/YNotification",
            "nobody sends this",
        ),
        (
            over(json!([strings(["b"]), reference("U")])),
            "/A/allOf",
            "`b` both in B and beside it",
        ),
        (
            over(json!([reference("U"), { "anyOf": [reference("C"), reference("B")] }])),
            "/A/allOf/1",
            "more than one union",
        ),
        (
            over(json!([strings(["a"]), { "anyOf": [string(), reference("B")] }])),
            "/A/allOf",
            "String is no plain object",
        ),
        (
            over(json!([
                object(json!({ "a": core("Word") })),
                object(json!({ "a": { "const": "z", "type": "string" } }))
            ])),
            "/A/allOf/1/properties/a",
            "narrows",
        ),
    ] {
        assert_refused(
            &extended(definitions, ""),
            &format!("{OWN}{pointer}"),
            words,
        );
    }
}

#[test]
fn stale_parts_of_its_entry() {
    for (entry, pointer, words) in [
        ("capability = 'Core'", "/capability", "no such object"),
        (
            "from_client = ['x/gone']",
            "/from_client/0",
            "no such method",
        ),
        (
            "inlined = { Gone = '/A' }",
            "/inlined/Gone",
            "has no `Gone`",
        ),
        (
            "inlined = { Core = '/B' }",
            "/inlined/Core",
            "nothing at /B",
        ),
        (
            "inlined = { Core = '/A' }",
            "/inlined/Core",
            "no copy of `Core`",
        ),
        (
            "result = [{ method = 'x', also = 'A', name = 'N' }]",
            "/result/0/method",
            "no such request",
        ),
        (
            "member = [{ key = 'k', type = 'B', to = ['Core'] }]",
            "/member/0/type",
            "no such definition",
        ),
        (
            "member = [{ key = 'k', type = 'A', to = ['Core.name'] }]",
            "/member/0/to",
            "neither a struct",
        ),
        (
            "member = [{ key = 'x/name', type = 'A', to = ['Core'] }]",
            "/member/0/key",
            "name clash",
        ),
    ] {
        let inputs = extended(json!({ "A": strings(["a"]) }), entry);
        assert_refused(&inputs, &format!("{TABLE}{pointer}"), words);
    }
    let inputs = extended(json!({}), "");
    for (table, place, words) in [
        (
            ENTRY.replace("'1'", "'2'"),
            format!("{TABLE}/base"),
            "no revision 2",
        ),
        (
            ENTRY.replace("'x'", "'X-y'"),
            format!("{TABLE}/name"),
            "snake_case",
        ),
        (
            ENTRY.replace("'x'", "'y'"),
            "ext/y/schema.json#".to_owned(),
            "missing",
        ),
        (
            ENTRY.repeat(2),
            "extensions.toml#/extension/1".to_owned(),
            "listed once",
        ),
    ] {
        assert_refused(
            &with(inputs.clone(), "extensions.toml", &table),
            &place,
            words,
        );
    }
}

#[test]
fn its_own_tables_apply_and_fail_when_stale() {
    let inputs = extended(json!({ "A": strings(["a"]) }), "");
    let named = with(
        inputs.clone(),
        "ext/x/naming.toml",
        "types = { A = 'Apple' }",
    );
    assert_has(&output(&named), "ext/x/types", "Apple", "pub a: String,");
    for (file, text, place, words) in [
        (
            "naming",
            "types = { B = 'Bean' }",
            "ext/x/naming.toml#/types/B",
            "stale entry",
        ),
        (
            "naming",
            "types = { A = 'a b' }",
            "ext/x/naming.toml#/types/A",
            "UpperCamelCase",
        ),
        (
            "reading",
            "kept = ['B']",
            "ext/x/reading.toml#/kept/B",
            "stale entry",
        ),
        (
            "reading",
            "kep = []",
            "ext/x/reading.toml#",
            "unknown field",
        ),
        (
            "errata",
            "erratum = [{ reason = 'r', edits = [{ op = 'remove', at = '/B' }] }]",
            "ext/x/schema.json#/$defs/B",
            "schema/ext/x/errata.toml",
        ),
    ] {
        let inputs = with(inputs.clone(), &format!("ext/x/{file}.toml"), text);
        assert_refused(&inputs, place, words);
    }
}

#[test]
fn an_entry_for_its_method_fails_when_stale() {
    let call = object(json!({ "method": { "const": "x/y" }, "params": strings(["key"]) }));
    let inputs = extended(json!({ "YNotification": call }), "from_client = ['x/y']");
    let table = |method: &str, target: &str| {
        let entry = format!("['{method}']\nextension = true\ntarget = '{target}'");
        with(inputs.clone(), "methods.toml", &entry)
    };
    assert!(output(&table("x/y", "key"))["generated/src/revisions/methods.rs"].contains("\"x/y\""));
    assert_refused(&table("x/z", "key"), "methods.toml#/x~1z", "no extension");
    assert_refused(&table("x/y", "other"), "methods.toml#/x~1y", "no extension");
}
