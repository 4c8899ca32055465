//! An erratum or table entry that does not fit gets one error, which says where.

use mcp_wire_codegen::{Files, corrected_schemas};
use serde_json::json;

use crate::support::{assert_refused, inputs, object, reference, string, strings, with};

fn sample(file: &str, text: &str) -> Files {
    let definitions = json!({
        "Item": object(json!({ "level": reference("Level"), "name": string() })),
        "Level": { "enum": ["low", "high"] },
        "Other": strings(["other"]),
        "Tree": { "anyOf": [reference("Item"), { "type": "array", "items": reference("Tree") }] },
    });
    with(inputs(&definitions), file, text)
}

fn erratum(revisions: &str, edits: &str) -> Files {
    let text =
        format!(r#"erratum = [{{ revisions = {revisions}, reason = "Why.", edits = [{edits}] }}]"#);
    sample("errata.toml", &text)
}

#[test]
fn each_edit_applies_once_and_is_then_stale() {
    for (edit, at, pointer, expected) in [
        (
            r#"op = "replace", was = "low", now = "least""#,
            "/Level/enum/0",
            "/Level/enum",
            json!(["least", "high"]),
        ),
        (
            r#"op = "append", item = "top""#,
            "/Level/enum",
            "/Level/enum",
            json!(["low", "high", "top"]),
        ),
        (
            r#"op = "withdraw", item = "low""#,
            "/Level/enum",
            "/Level/enum",
            json!(["high"]),
        ),
        (
            r#"op = "add", value = true"#,
            "/Item/properties/a~1b",
            "/Item/properties/a~1b",
            json!(true),
        ),
        (
            r#"op = "remove""#,
            "/Item/properties/name/type",
            "/Item/properties/name",
            json!({}),
        ),
        (
            r#"op = "rename", to = "Rank""#,
            "/Level",
            "/Item/properties/level",
            reference("Rank"),
        ),
        (
            r#"op = "inline""#,
            "/Level",
            "/Item/properties/level/enum",
            json!(["low", "high"]),
        ),
    ] {
        let edit = format!(r#"{{ at = "{at}", {edit} }}"#);
        let schemas = corrected_schemas(&erratum(r#"["1"]"#, &edit)).unwrap();
        assert_eq!(
            schemas["1"]["$defs"].pointer(pointer),
            Some(&expected),
            "{edit}"
        );
        let twice = erratum(r#"["1"]"#, &format!("{edit}, {edit}"));
        let place = format!("schema.json#/$defs{at}");
        assert_refused(&twice, &place, "stale erratum for 1");
        assert_refused(&twice, &place, r#"schema/errata.toml: "Why.""#);
    }
}

#[test]
fn errata_that_cannot_apply() {
    for (edit, pointer, words) in [
        (
            r#"{ op = "note", at = ["/Gone"], text = "" }"#,
            "/Gone",
            "nothing here",
        ),
        (
            r#"{ op = "rename", at = "/Level", to = "Item" }"#,
            "/Level",
            "has this already",
        ),
        (
            r#"{ op = "inline", at = "/Tree" }"#,
            "/Tree",
            "refers to itself",
        ),
    ] {
        assert_refused(
            &erratum(r#"["1"]"#, edit),
            &format!("schema.json#/$defs{pointer}"),
            words,
        );
    }
    assert_refused(
        &erratum(r#"["2"]"#, ""),
        "errata.toml#/erratum/0",
        "no revision 2",
    );
    assert_refused(&erratum("[]", ""), "errata.toml#/erratum/0", "no revision");
}

#[test]
fn an_unused_entry_in_any_table() {
    let name = r#""Name""#;
    let tables = [
        ("naming.toml", "types", name),
        ("naming.toml", "inline", name),
        ("naming.toml", "members", name),
        ("naming.toml", "variants", name),
        ("naming.toml", "aliases", r#""Item.gone""#),
        ("naming.toml", "orders", "[]"),
        (
            "naming.toml",
            "shared",
            r#"{ type = "Name", outline = [] }"#,
        ),
        ("naming.toml", "results", name),
        ("naming.toml", "further_results", name),
        ("naming.toml", "families", name),
        ("reading.toml", "constants", name),
        ("reading.toml", "implied", name),
        ("reading.toml", "presets", "0"),
        ("reading.toml", "defaults", "0"),
        ("reading.toml", "tells", "[]"),
    ];
    for (file, table, value) in tables {
        let inputs = sample(file, &format!("{table}.Gone = {value}"));
        assert_refused(&inputs, &format!("{file}#/{table}/Gone"), "stale entry");
    }
    for list in ["versions", "at_least_zero", "kept", "lenient", "closed"] {
        let inputs = sample("reading.toml", &format!(r#"{list} = ["Gone"]"#));
        assert_refused(
            &inputs,
            &format!("reading.toml#/{list}/Gone"),
            "stale entry",
        );
    }
    let inputs = sample("helpers.toml", r#"gone.needs = ["Item.gone"]"#);
    assert_refused(&inputs, "helpers.toml#/gone", "stale entry");
}

#[test]
fn entries_that_the_schema_has_outgrown() {
    for (file, entry, place, words) in [
        (
            "naming.toml",
            r#"orders.Level = ["low"]"#,
            "schema.json#/$defs/Level/enum",
            r#""high" has no place"#,
        ),
        (
            "naming.toml",
            r#"shared.Item = { type = "Item", outline = ["name"] }"#,
            "schema.json#/$defs/Item",
            "hand-written Item",
        ),
        (
            "reading.toml",
            r#"presets."Item.level" = "top""#,
            "schema.json#/$defs/Item/properties/level",
            "does not fit",
        ),
        (
            "reading.toml",
            r#"tells."Tree.Item" = ["nmae"]"#,
            "reading.toml#/tells",
            "Tree.Item has no member `nmae`",
        ),
    ] {
        assert_refused(&sample(file, entry), place, words);
    }
}

#[test]
fn names_that_are_not_rust() {
    for (entry, pointer) in [
        (r#"types.Item = "my item""#, "/types/Item"),
        (r#"types.Item = "*Item""#, "/types/Item"),
        (r#"variants."Tree.Item" = "Self""#, "/variants/Tree.Item"),
        (r#"families.Item = """#, "/families/Item"),
        (r#"aliases."1a" = "Item.name""#, "/aliases/1a"),
        (
            r#"shared.Other = { type = "a::B", outline = ["other"] }"#,
            "/shared/Other",
        ),
        (
            r#"topics = [{ name = "../up", words = ["Item"] }]"#,
            "/topics/0",
        ),
        (
            r#"topics = [{ name = "mod", words = ["Item"] }]"#,
            "/topics/0",
        ),
    ] {
        assert_refused(
            &sample("naming.toml", entry),
            &format!("naming.toml#{pointer}"),
            "expected a Rust",
        );
    }
    assert_refused(
        &sample("helpers.toml", "a-b = {}"),
        "helpers.toml#/a-b",
        "expected a Rust",
    );
}

#[test]
fn tables_that_cannot_be_read() {
    assert_refused(&sample("naming.toml", "\n[types"), "naming.toml#", "line 2");
    assert_refused(
        &sample("reading.toml", "leniant = []"),
        "reading.toml#",
        "unknown field `leniant`",
    );
    let entry = |name: &str, file: &str| format!(r#"{{ name = "{name}", schema = "{file}" }},"#);
    for (entries, place, words) in [
        (String::new(), "revisions.toml#/revision", "at least one"),
        (entry("1", "gone.json"), "gone.json#", "missing"),
        (
            entry("1.0", "schema.json"),
            "revisions.toml#/revision/0",
            "a name is",
        ),
        (
            entry("1", "schema.json").repeat(2),
            "revisions.toml#/revision/1",
            "listed once",
        ),
    ] {
        assert_refused(
            &sample("revisions.toml", &format!("revision = [{entries}]")),
            place,
            words,
        );
    }
}
