//! `conversions.toml` reaches the tables, and an entry that does not fit says where it is.

use mcp_wire_codegen::{Files, generate};
use serde_json::json;

use crate::support::{assert_refused, inputs, string, with};

fn sample(table: &str) -> Files {
    let properties = json!({ "name": string(), "note": string() });
    let item = json!({ "type": "object", "properties": properties, "required": ["name"] });
    with(inputs(&json!({ "Item": item })), "conversions.toml", table)
}

#[test]
fn entries_reach_the_tables() {
    let table = r#"members = { "*.note" = "kept_going_up" }
        objects.Item.stand_ins = [{ type = "text", text = "{ \"{name}\"" }]"#;
    let output = generate(&sample(table)).unwrap();
    let shapes = output.iter().find(|(path, _)| path.ends_with("shapes.rs"));
    let shapes: String = shapes.unwrap().1.split_whitespace().collect();
    for expected in [
        r#"optional("note",&shape::STRING).with(shape::Handling::KeptGoingUp)"#,
        r#"tag:"text""#,
        r#"Json("{\"type\":\"text\",\"text\":\"{\\\""),shape::Piece::Content("name"),shape::Piece::Json("\\\"\",")"#,
    ] {
        assert!(shapes.contains(expected), "{expected} in {shapes}");
    }
}

#[test]
fn a_stale_entry_stops_regeneration() {
    for (table, place, words) in [
        (
            r#"members = { "Item.gone" = "routine" }"#,
            "/members/Item.gone",
            "applies to nothing",
        ),
        (
            r#"members = { "Item.name" = "items" }"#,
            "/members/Item.name",
            "does not fit",
        ),
        (
            r#"objects.Gone = "capabilities""#,
            "/objects/Gone",
            "applies to nothing",
        ),
        (
            r#"objects.Item = "initialize""#,
            "/objects/Item",
            "no `protocolVersion`",
        ),
        (
            r#"objects.Item.modes = "form""#,
            "/objects/Item",
            "no `form`",
        ),
        (
            r#"objects.Item.stand_ins = [{ type = "a", b = "{note}" }]"#,
            "/objects/Item",
            "`note` is no required string",
        ),
        (
            r#"objects.Item.stand_ins = [{ b = "{name}" }]"#,
            "/objects/Item",
            "needs a `type`",
        ),
        (
            r#"retired_codes = [{ since = "2", code = 1 }]"#,
            "/retired_codes/0",
            "no revision 2",
        ),
        (r#"objects.Item = "odd""#, "", "unknown variant"),
    ] {
        assert_refused(&sample(table), &format!("conversions.toml#{place}"), words);
    }
}
