//! Any name in a schema becomes a Rust name of its own, or is refused with a way out.

use serde_json::{Value, json};

use crate::support::{
    assert_has, assert_refused, inputs, object, output, reference, string, strings, with,
};

#[track_caller]
fn refused(definitions: Value, pointer: &str, words: &str) {
    let place = format!("schema.json#/$defs{pointer}");
    assert_refused(&inputs(&definitions), &place, words);
}

#[test]
fn odd_members_keep_their_keys() {
    let fields = [
        ("type", "type_"),
        ("Self", "self_"),
        ("crate", "crate_"),
        ("async", "async_"),
        ("gen", "gen_"),
        ("1st", "x1st"),
        ("$schema", "schema"),
        ("two words", "two_words"),
        ("a\"b\n", "a_b"),
        ("größe", "gr_e"),
        ("x\u{202e}y", "x_y"),
        ("io.example/clientInfo", "client_info"),
    ];
    let output = output(&inputs(
        &json!({ "A": strings(fields.map(|(key, _)| key)) }),
    ));
    for (key, field) in fields {
        assert_has(&output, "/types/", "A", &format!("pub {field}: String,"));
        assert_has(&output, "/read/", "A", &format!("read::key({key:?})"));
    }
}

#[test]
fn odd_values_keep_their_strings() {
    let variants = [
        ("+1", "X1"),
        ("self", "Self_"),
        ("text/plain", "TextPlain"),
        ("a\"b", "AB"),
    ];
    let output = output(&inputs(
        &json!({ "A": { "enum": variants.map(|(text, _)| text) } }),
    ));
    for (text, variant) in variants {
        assert_has(
            &output,
            "/types/",
            "A",
            &format!("{text:?} => Self::{variant},"),
        );
    }
}

#[test]
fn members_without_a_name_of_their_own() {
    for (keys, at, words) in [
        (&["extra"][..], "extra", "the field for unknown members"),
        (&[""], "", "no ASCII letter or digit"),
        (&["名前"], "名前", "no ASCII letter or digit"),
        (
            &["fooBar", "foo_bar"],
            "foo_bar",
            r#"same name as "fooBar""#,
        ),
        (&["a/id", "b/id"], "b/id", r#"same name as "a/id""#),
        (&["1a", "x1a"], "x1a", "name clash: `x1a`"),
    ] {
        let inputs = inputs(&json!({ "A": strings(keys) }));
        let place = format!("schema.json#/$defs/A/properties/{}", at.replace('/', "~1"));
        assert_refused(&inputs, &place, words);
        assert_refused(&inputs, &place, "under `members` in schema/naming.toml");
        let named = with(
            inputs,
            "naming.toml",
            &format!(r#"members."A.{at}" = "other""#),
        );
        assert_has(&output(&named), "/types/", "A", "pub other: String,");
    }
}

#[test]
fn values_without_a_name_of_their_own() {
    for (second, pointer, words) in [
        ("unknown", "/enum", "the catch-all variant"),
        ("", "/enum/1", "no ASCII letter or digit"),
        ("-1", "/enum/1", r#"same name as "1""#),
        ("x1", "/enum/1", r#"same name as "1""#),
    ] {
        let inputs = inputs(&json!({ "A": { "enum": ["1", second] } }));
        assert_refused(&inputs, &format!("schema.json#/$defs/A{pointer}"), words);
        let named = with(
            inputs,
            "naming.toml",
            &format!(r#"members."A.{second}" = "Other""#),
        );
        assert_has(
            &output(&named),
            "/types/",
            "A",
            &format!("{second:?} => Self::Other,"),
        );
    }
    refused(
        json!({ "A": { "enum": ["a", "a"] } }),
        "/A/enum/1",
        "listed twice",
    );
}

#[test]
fn definitions_that_clash() {
    let both = |first: &str, second: &str| json!({ first: strings(["a"]), second: strings(["b"]) });
    refused(
        both("URL", "Url"),
        "/Url",
        "same name as schema/schema.json#/$defs/URL",
    );
    refused(
        both("A_B", "Ab"),
        "/Ab",
        "taken by schema/schema.json#/$defs/A_B",
    );
    refused(both("A", "Option"), "/Option", "Rust's prelude");
    refused(both("A", "Envelope"), "/Envelope", "a hand-written item");
    let inline = json!({ "A": object(json!({ "b": strings(["c"]) })), "AB": string() });
    refused(
        inline,
        "/A/properties/b",
        "would be `AB`, like schema/schema.json#/$defs/AB",
    );
    let union =
        json!({ "A": { "anyOf": [string(), reference("Unknown")] }, "Unknown": strings(["a"]) });
    refused(union, "/A/anyOf/1", "the catch-all variant");
    for name in ["", "1A", "Größe", "A<B>"] {
        refused(
            json!({ name: string() }),
            &format!("/{name}"),
            "a definition's name",
        );
    }
}

#[test]
fn any_kind_of_definition_can_be_renamed() {
    for (schema, code) in [
        (strings(["a"]), "pub struct Choice"),
        (
            object(json!({ "a": { "const": "a" } })),
            "pub struct Choice",
        ),
        (json!({ "enum": ["a"] }), "pub enum Choice"),
        (json!({ "type": ["string", "integer"] }), "pub enum Choice"),
        (string(), "pub type Choice = String;"),
    ] {
        let inputs = inputs(&json!({ "Option": schema, "User": reference("Option") }));
        let output = output(&with(inputs, "naming.toml", r#"types.Option = "Choice""#));
        assert_has(&output, "/types/", "Choice", code);
        assert_has(&output, "/types/", "User", "pub type User = Choice;");
    }
}

#[test]
fn equal_inline_shapes_are_one_type() {
    let owner = object(json!({ "scope": { "enum": ["near", "far"] } }));
    let output = output(&inputs(&json!({ "A": owner, "B": owner })));
    assert_has(&output, "/types/", "B", "pub scope: AScope,");
}
