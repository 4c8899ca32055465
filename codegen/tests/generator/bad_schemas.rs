//! A schema that we cannot honour gets one error, with its file and JSON Pointer.

use serde_json::{Value, json};

use crate::support::{
    assert_has, assert_refused, inputs, inputs_from, object, output, reference, string, strings,
    with,
};

/// `pointer` starts at the definitions.
#[track_caller]
fn refused(definitions: Value, pointer: &str, words: &str) {
    let place = format!("schema.json#/$defs{pointer}");
    assert_refused(&inputs(&definitions), &place, words);
}

fn list_of(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

#[test]
fn text_that_is_no_schema() {
    for (text, pointer, words) in [
        ("", "", "not JSON"),
        ("{\n\"$defs\": {,}}", "", "at line 2 column 11"),
        (r#"{"$defs": {}} x"#, "", "not JSON"),
        ("[]", "", "expected a schema"),
        (r#"{"$defs": []}"#, "", "`$defs` or `definitions`"),
        (
            r#"{"$defs": {}, "definitions": {}}"#,
            "/$defs",
            "at the root",
        ),
        (r#"{"$defs": {}, "type": "object"}"#, "/type", "at the root"),
    ] {
        assert_refused(&inputs_from(text), &format!("schema.json#{pointer}"), words);
    }
}

#[test]
fn a_key_twice() {
    for (definitions, pointer) in [
        (r#"{"A": true, "\u0041": {}}"#, "/A"),
        (
            r#"{"A": {"anyOf": [{"type": "null", "type": "string"}]}}"#,
            "/A/anyOf/0/type",
        ),
    ] {
        let inputs = inputs_from(&format!(r#"{{"$defs": {definitions}}}"#));
        assert_refused(&inputs, &format!("schema.json#/$defs{pointer}"), "twice");
    }
}

#[test]
fn a_definition_that_is_no_schema() {
    for value in [
        json!(false),
        json!(null),
        json!(7),
        json!("string"),
        json!([]),
    ] {
        refused(json!({ "A": value }), "/A", "expected a schema");
    }
}

#[test]
fn dangling_references() {
    for target in [
        json!("#/$defs/Gone"),
        json!("#/definitions/B"),
        json!("other.json#/$defs/B"),
        json!("#/$defs/A/properties/B"),
        json!("#"),
        json!(7),
    ] {
        let definitions = json!({ "A": object(json!({ "a/~b": { "$ref": target } })), "B": true });
        refused(
            definitions,
            "/A/properties/a~1~0b/$ref",
            "dangling reference",
        );
    }
}

#[test]
fn keywords_that_we_cannot_honour() {
    for (schema, keyword) in [
        (json!({ "type": "string", "pattern": "^a" }), "pattern"),
        (json!({ "not": {} }), "not"),
        (
            json!({ "type": "array", "uniqueItems": true }),
            "uniqueItems",
        ),
        (
            json!({ "type": "object", "additionalProperties": false }),
            "additionalProperties",
        ),
        (
            json!({ "type": "object", "properties": { "a": {} }, "additionalProperties": string() }),
            "additionalProperties",
        ),
        (json!({ "type": "string", "minimum": 1 }), "minimum"),
        (json!({ "type": "string", "maxLength": -1 }), "maxLength"),
        (json!({ "type": "Array", "items": {} }), "type"),
        (json!({ "$ref": "#/$defs/B", "type": "string" }), "type"),
        (json!({ "enum": [1] }), "enum"),
        (json!({ "enum": [] }), "enum"),
        (json!({ "anyOf": [] }), "anyOf"),
        (json!({ "const": "a" }), "const"),
        (json!({ "description": 7 }), "description"),
    ] {
        let definitions = json!({ "A": schema, "B": true });
        refused(
            definitions,
            &format!("/A/{keyword}"),
            &format!("`{keyword}`"),
        );
    }
    for types in [json!("null"), json!(["null", "null"])] {
        refused(json!({ "A": { "type": types } }), "/A", "`null`");
    }
    let undeclared = json!({ "type": "object", "properties": { "a": {} }, "required": ["b"] });
    refused(json!({ "A": undeclared }), "/A/required", "`b` is required");
}

#[test]
fn all_of_that_cannot_be_merged() {
    let member = |schema: Value| object(json!({ "a": schema }));
    let map = json!({ "type": "object", "additionalProperties": reference("B") });
    for (part, pointer, words) in [
        (string(), "", "anything but objects"),
        (map, "", "anything but objects"),
        (
            member(json!({ "type": "integer" })),
            "/properties/a/type",
            "disagree",
        ),
        (member(reference("B")), "/properties/a", "narrows"),
        (
            member(json!({ "type": ["string", "integer"] })),
            "/properties/a",
            "narrows",
        ),
    ] {
        let definitions = json!({ "A": { "allOf": [strings(["a"]), part] }, "B": string() });
        refused(definitions, &format!("/A/allOf/1{pointer}"), words);
    }
}

#[test]
fn unions_with_no_rule() {
    let optional = |key: &str| json!({ "type": "object", "properties": { key: string() } });
    let tagged = object(json!({ "type": { "const": "same" } }));
    for (first, second, words) in [
        (optional("a"), optional("b"), "tells B, C from the rest"),
        (strings(["a"]), strings(["a"]), "tells B, C from the rest"),
        (tagged.clone(), tagged, "tells B, C from the rest"),
        (
            string(),
            json!({ "enum": ["a"] }),
            "tells B, C from the rest",
        ),
        (
            list_of(string()),
            list_of(json!({})),
            "tells B, C from the rest",
        ),
        (string(), json!({}), "C is itself several kinds"),
        (
            string(),
            json!({ "type": ["integer", "boolean"] }),
            "C is itself several kinds",
        ),
    ] {
        let union = json!({ "anyOf": [reference("B"), reference("C")] });
        refused(json!({ "A": union, "B": first, "C": second }), "/A", words);
    }
    refused(
        json!({ "A": { "type": ["string", "integer", "null"] } }),
        "/A",
        "no rule",
    );
}

#[test]
fn cycles() {
    let itself = "nothing but itself";
    refused(json!({ "A": reference("A") }), "/A", itself);
    refused(
        json!({ "A": reference("B"), "B": reference("C"), "C": reference("B") }),
        "/B",
        itself,
    );
    refused(json!({ "A": list_of(reference("A")) }), "/A", itself);
    refused(
        json!({ "A": { "type": ["array", "null"], "items": reference("A") } }),
        "/A",
        itself,
    );
    refused(
        json!({ "A": { "anyOf": [reference("A")] } }),
        "/A",
        "no rule",
    );
    refused(
        json!({ "A": { "anyOf": [string(), reference("A")] } }),
        "/A",
        "no rule",
    );
    let merged = json!({ "allOf": [reference("A"), strings(["a"])] });
    refused(json!({ "A": merged }), "/A/allOf/0", "holds itself");
}

#[test]
fn a_struct_that_requires_itself() {
    let holds = |name| object(json!({ "next": reference(name) }));
    refused(
        json!({ "A": holds("B"), "B": holds("B") }),
        "/B",
        "requires itself",
    );
}

#[test]
fn at_most_64_members() {
    let wide = |count| json!({ "A": strings((0..count).map(|index| format!("m{index}"))) });
    let all_required = format!("0b{},", "1".repeat(64));
    assert_has(&output(&inputs(&wide(64))), "/read/", "A", &all_required);
    refused(wide(65), "/A/properties", "more than 64 members");
}

#[test]
fn deep_nesting() {
    let nested = |depth| json!({ "A": (0..depth).fold(string(), |item, _| list_of(item)) });
    assert_has(
        &output(&inputs(&nested(15))),
        "/types/",
        "A",
        &"Vec<".repeat(15),
    );
    refused(
        nested(16),
        &format!("/A{}", "/items".repeat(16)),
        "past 16 levels",
    );
    let endless = format!(r#"{{"$defs": {{"A": {}"#, r#"{"items":"#.repeat(100_000));
    assert_refused(&inputs_from(&endless), "schema.json#", "recursion limit");
}

#[test]
fn a_pointer_stops_at_what_the_file_has() {
    let merged = json!({ "allOf": [strings(["a"]), strings(["extra"])] });
    refused(json!({ "A": merged }), "/A", "`extra`");
}

#[test]
fn requests_that_break_the_conventions() {
    let request =
        |key: &str, member: Value| object(json!({ "method": { "const": "go" }, key: member }));
    refused(
        json!({ "Go": request("speed", string()) }),
        "/Go/properties/speed",
        "put it in `params`",
    );
    let constant = request("params", json!({ "const": "a" }));
    refused(
        json!({ "Go": constant }),
        "/Go/properties/params",
        "constant `params`",
    );
    let roles = r#"roles = { client_requests = "ClientRequest" }"#;
    assert_refused(
        &with(
            inputs(&json!({ "ClientRequest": string() })),
            "naming.toml",
            roles,
        ),
        "schema.json#/$defs/ClientRequest",
        "a union of requests",
    );
}
