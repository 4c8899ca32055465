//! An entry under `renamed` must fit the two revisions that it stands between.

use mcp_wire_codegen::Files;
use serde_json::{Value, json};

use crate::made_up::edit;
use crate::support::{
    assert_refused, inputs, inputs_2026, object, output, reference, schema_2026, string, strings,
    with,
};

const REVISIONS: &str =
    r#"revision = [{ name = "2", schema = "2.json" }, { name = "1", schema = "schema.json" }]"#;

fn followed_by(inputs: Files, schema: &Value, renamed: &str) -> Files {
    let inputs = with(
        with(inputs, "revisions.toml", REVISIONS),
        "2.json",
        &schema.to_string(),
    );
    with(inputs, "conversions.toml", renamed)
}

fn sample(renamed: &str) -> Files {
    let item = |tag, members: Value| {
        let mut item = object(members);
        item["properties"]["type"] = json!({ "const": tag });
        item
    };
    let before = json!({
        "Item": item("a", json!({ "old": string(), "other": string(), "both": string(), "box": reference("Child") })),
        "Child": strings(["there"]),
        "Gone": strings(["old"]),
        "Level": { "enum": ["low", "high"] },
    });
    let since = json!({
        "Item": item("b", json!({ "new": string(), "both": string(), "crate": reference("Child") })),
        "Child": strings(["there", "old"]),
        "Level": { "enum": ["small", "high"] },
    });
    followed_by(inputs(&before), &json!({ "$defs": since }), renamed)
}

#[test]
fn each_revision_gets_its_own_names_in_one_order() {
    let renamed = r#"[renamed.2]
        members = { "*.old" = "new", "Item.other" = { into = "crate", name = "old" } }
        constants = { "Item.type" = "b", "Level.low" = "small" }"#;
    let table: String = output(&sample(renamed))["generated/src/revisions/renames.rs"]
        .split_whitespace()
        .collect();
    for expected in [
        r#"SINCE_1:Names=Names{members:&[("Item",&["old"]),("Item",&["other"])],methods:&[],constants:&["a","low"],}"#,
        r#"SINCE_2:Names=Names{members:&[("Item",&["new"]),("Item",&["crate","old"])],methods:&[],constants:&["b","small"],}"#,
    ] {
        assert!(table.contains(expected), "{table}");
    }
}

#[test]
fn a_stale_entry_stops_regeneration() {
    for (kind, entry, value, words) in [
        ("members", "Item.gone", r#""new""#, "1 has no `gone`"),
        ("members", "Item.old", r#""newer""#, "2 has no `newer`"),
        ("members", "Item.old", r#""both""#, "1 has `both` already"),
        ("members", "Item.both", r#""new""#, "2 still has `both`"),
        (
            "members",
            "Item.old",
            r#"{ into = "new" }"#,
            "2 has no `new/old`",
        ),
        ("members", "Gone.old", r#""new""#, "2 has no Gone"),
        ("members", "Never.old", r#""new""#, "applies to no type"),
        ("members", "*.there", r#""new""#, "applies to no type"),
        ("members", "old", r#""new""#, "applies to no type"),
        (
            "members",
            "Item._meta",
            r#""new""#,
            "before its revision is known",
        ),
        ("methods", "a", r#""b""#, "1 has no `a`"),
        ("constants", "Item.type", r#""c""#, "2 has no `c`"),
        ("constants", "Item.old", r#""b""#, "1 has no `old`"),
        (
            "constants",
            "Level.high",
            r#""small""#,
            "2 still has `high`",
        ),
    ] {
        let inputs = sample(&format!("renamed.2.{kind} = {{ {entry:?} = {value} }}"));
        assert_refused(
            &inputs,
            &format!("conversions.toml#/renamed/2/{kind}/{entry}"),
            words,
        );
    }
}

#[test]
fn entries_that_cannot_be_followed_stop_it_too() {
    for (renamed, place, words) in [
        ("renamed.3 = {}", "/renamed/3", "no revision 3"),
        ("renamed.1 = {}", "/renamed/1", "follows another"),
        (
            r#"renamed.2.members = { "Item.old" = "new", "Item.other" = "new" }"#,
            "/renamed/2/members/Item.other",
            "another entry",
        ),
        (
            r#"renamed.2.members = { "Item.box" = "crate", "Item.old" = { into = "crate" } }"#,
            "/renamed/2/members",
            "both a move into `crate`",
        ),
        (
            r#"renamed.2.members = { "Item.old" = { onto = "crate" } }"#,
            "",
            "a member's new name",
        ),
    ] {
        assert_refused(
            &sample(renamed),
            &format!("conversions.toml#{place}"),
            words,
        );
    }
}

fn after_2026(changes: &[(&str, &str)], conversions: &str) -> Files {
    let text = changes
        .iter()
        .fold(schema_2026().to_string(), |text, (old, new)| {
            text.replace(old, new)
        });
    let mut inputs = followed_by(
        inputs_2026(&schema_2026()),
        &text.parse().unwrap(),
        conversions,
    );
    edit(&mut inputs, "errata.toml", |text| {
        text.replace(r#"["1"]"#, r#"["1", "2"]"#)
    });
    inputs
}

#[test]
fn a_renamed_method_needs_types_of_one_family_and_keeps_its_entry() {
    let changes = [
        (r#""prompts/get""#, r#""prompts/fetch""#),
        ("GetPromptRe", "FetchPromptRe"),
    ];
    let mut inputs = after_2026(
        &changes,
        r#"renamed.2.methods = { "prompts/get" = "prompts/fetch" }"#,
    );
    assert_refused(
        &inputs,
        "conversions.toml#/renamed/2/methods/prompts~1get",
        "under `families`",
    );

    edit(&mut inputs, "naming.toml", |text| {
        format!("{text}\n[families]\nFetchPromptRequest = 'GetPromptRequest'")
    });
    let inputs = with(
        inputs,
        "methods.toml",
        r#""prompts/get" = { target = "name" }"#,
    );
    let table = &output(&inputs)["generated/src/revisions/methods.rs"];
    assert_eq!(
        table.matches(r#"target: Some("name")"#).count(),
        2,
        "{table}"
    );
}

#[test]
fn a_key_that_tells_a_requests_revision_must_stay() {
    let changes = [(
        "modelcontextprotocol/protocolVersion",
        "modelcontextprotocol/version",
    )];
    let inputs = after_2026(&changes, r#"objects.RequestMetaObject = "request_meta""#);
    assert_refused(
        &inputs,
        "2.json#/$defs/RequestMetaObject",
        "protocolVersion",
    );
}
