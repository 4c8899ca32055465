//! Arguments and results against a tool's schemas.

mod limits;

use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::typed_tools::*;
use schemars::JsonSchema;
use serde_json::{Value, json};

use super::mending::call;

#[derive(JsonSchema)]
#[expect(dead_code)]
struct Note {
    #[schemars(length(min = 1))]
    title: String,
    #[schemars(range(max = 5))]
    stars: Option<u8>,
    #[schemars(email)]
    owner: Option<String>,
    #[schemars(length(min = 1))]
    label: Option<String>,
    shape: Option<Shape>,
    key: Option<Key>,
    stops: Option<Vec<Stop>>,
    counts: Option<std::collections::BTreeMap<String, u8>>,
    any: Option<Value>,
}

fn notes() -> ToolValidator {
    let tool = Tool::for_input::<Note>("t").with_output::<Note>();
    tool.validator().unwrap()
}

/// For a schema of the one argument `it`.
fn validator(it: Value, rest: Value) -> Result<ToolValidator, DecodeError> {
    let mut schema = rest;
    schema["type"] = json!("object");
    schema["properties"] = json!({"it": it});
    Tool::from_name_and_input_schema("t", &schema).validator()
}

fn fits(validator: &ToolValidator, it: impl Into<Value>) -> bool {
    call(&json!({"it": it.into()}))
        .check_arguments(validator)
        .is_ok()
}

fn said(outcome: Result<(), DecodeError>) -> String {
    outcome
        .unwrap_err()
        .message()
        .replace("/params/arguments", "")
}

#[test]
fn an_error_names_each_member_and_what_it_needs() {
    let notes = notes();
    for (member, value, expected) in [
        (
            "title",
            json!(""),
            r#"/title: "" is shorter than 1 character"#,
        ),
        ("title", json!(null), "/title: expected string, found null"),
        (
            "stars",
            json!(6),
            "/stars: 6 is greater than the maximum of 5",
        ),
        (
            "stars",
            json!("5"),
            r#"/stars: expected integer, found "5""#,
        ),
        (
            "owner",
            json!("ada"),
            r#"/owner: expected the format email, found "ada""#,
        ),
        (
            "key",
            json!(true),
            "/key: expected integer or string, found true",
        ),
        (
            "shape",
            json!({"kind": "oval"}),
            r#"/shape/kind: expected "dot" or "circle", found "oval""#,
        ),
        (
            "shape",
            json!({"kind": "circle"}),
            "/shape/radius: a required member is missing",
        ),
        (
            "counts",
            json!({"a": null}),
            "/counts/a: expected integer, found null",
        ),
        (
            "stops",
            json!([{"hour": 1, "gate": "a", "x/": 1}]),
            "/stops/0/x~1: there is no such member",
        ),
    ] {
        let mut arguments = json!({"title": "t"});
        arguments[member] = value;
        assert_eq!(said(call(&arguments).check_arguments(&notes)), expected);
    }
    let none = call(&Value::Null).check_arguments(&notes).unwrap_err();
    assert_eq!(
        (none.code(), none.path()),
        (-32602, "/params/arguments/title")
    );

    let many = json!({"title": "t", "stops": vec!["x".repeat(5000); 20]});
    let many = said(call(&many).check_arguments(&notes));
    assert!(many.contains("; /stops/7: expected object") && many.ends_with("; and 12 more"));
    assert!(many.len() < 800, "{many}");
}

#[test]
fn null_is_absent_as_it_is_for_the_parser() {
    let arguments = json!({
        "title": "t", "stars": null, "key": null,
        "shape": {"kind": "circle", "radius": 1, "colour": null},
        "stops": [{"hour": 1, "gate": "a", "at": null}],
    });
    let mut sent = call(&arguments);
    assert_eq!(sent.check_arguments(&notes()), Ok(()));
    assert_eq!(sent.mend_arguments(&notes()), Ok(()));
    assert_eq!(sent, call(&arguments));
}

#[test]
fn mended_arguments_meet_their_rules_and_keep_all_else() {
    let mend = |json: &str| {
        let mut sent = call(&Value::Null).with_arguments(json.parse::<JsonObject>().unwrap());
        let outcome = sent.mend_arguments(&notes());
        let left = sent.arguments.unwrap().to_string();
        assert!(outcome.is_ok() || left == json);
        outcome.map(|()| left)
    };
    assert_eq!(
        mend(r#"{"title":"5","stars":"5","owner":"","key":"5","any":["5",1.50],"shape":"None","stops":"[{\"hour\":\"2\",\"gate\":\"1\",\"at\":\"\"}]"}"#).unwrap(),
        r#"{"title":"5","stars":5,"key":"5","any":["5",1.50],"stops":[{"hour":2,"gate":"1"}]}"#
    );
    assert_eq!(
        mend(r#"{"title":"t","shape":{"kind":"circle","radius":"3"}}"#).unwrap(),
        r#"{"title":"t","shape":{"kind":"circle","radius":3}}"#
    );
    for (json, expected) in [
        (
            r#"{"title":"t","stars":"6"}"#,
            "/stars: 6 is greater than the maximum of 5",
        ),
        (
            r#"{"title":"t","label":""}"#,
            r#"/label: "" is shorter than 1 character"#,
        ),
        (
            r#"{"title":"t","stops":[{"hour":"","gate":"a"}]}"#,
            r#"/stops/0/hour: expected integer, found """#,
        ),
    ] {
        assert_eq!(said(mend(json).map(drop)), expected);
    }
}

#[test]
fn a_result_needs_structured_content_that_fits() {
    let check = |content: Value| {
        CallToolResult::structured(&content)
            .unwrap()
            .check_output(&notes())
    };
    let mut note = json!({"title": "t", "owner": "no format is checked"});
    for key in ["stars", "label", "shape", "key", "stops", "counts", "any"] {
        note[key] = Value::Null;
    }
    assert_eq!(check(note.clone()), Ok(()));
    note["stars"] = json!(6);
    assert_eq!(check(note).unwrap_err().path(), "/structuredContent/stars");
    let text = CallToolResult::text("t");
    assert_eq!(
        text.check_output(&notes()).unwrap_err().path(),
        "/structuredContent"
    );
    assert_eq!(CallToolResult::error("t").check_output(&notes()), Ok(()));
    let without = mcp_wire::v2024_11_05::Tool::for_input::<Note>("t").validator();
    assert_eq!(text.check_output(&without.unwrap()), Ok(()));
}

#[test]
fn dialects_and_references_within_the_schema_are_followed() {
    let draft_7 = json!({"$schema": "http://json-schema.org/draft-07/schema#"});
    let pair = validator(json!({"items": [{"type": "string"}]}), draft_7).unwrap();
    assert!(fits(&pair, json!(["a", 1])) && !fits(&pair, json!([1])));
    let defined = json!({"$id": "https://example.invalid/t", "$defs": {
        "a": {"$anchor": "small", "maximum": 1},
        "b": {"$id": "b", "$ref": "t#small"},
        "c": {"$dynamicAnchor": "c", "maximum": 1},
    }});
    for it in [
        json!({"$ref": "#/$defs/a"}),
        json!({"$ref": "b"}),
        json!({"$dynamicRef": "#c"}),
    ] {
        let small = validator(it, defined.clone()).unwrap();
        assert!(fits(&small, 1) && !fits(&small, 2));
    }
    let unknown = validator(json!({}), json!({"$schema": "https://example.invalid/s"}));
    assert_eq!(unknown.unwrap_err().path(), "/inputSchema/$schema");
    let invalid = validator(json!({"type": "text"}), json!({}));
    assert_eq!(
        invalid.unwrap_err().path(),
        "/inputSchema/properties/it/type"
    );
}

#[test]
fn lookaheads_at_the_start_of_a_pattern_hold() {
    for (pattern, taken, refused) in [
        (
            r"^(?!\.)(?!.*\.\.)[a-z.]+$",
            "a.b",
            &[".a", "a..b", "A"][..],
        ),
        (
            r"^(?=.*[A-Z)|])(?=.*(\d|\())\S{3,}$",
            "aB1",
            &["ab1", "aBc", "B1"],
        ),
        (r"^a|b", "xb", &["xa"]),
    ] {
        let checked = validator(json!({"pattern": pattern, "minLength": 1}), json!({})).unwrap();
        assert!(fits(&checked, taken) && fits(&checked, 7), "{pattern}");
        assert_eq!(
            refused.iter().find(|it| fits(&checked, **it)),
            None,
            "{pattern}"
        );
    }
}

#[test]
fn an_error_speaks_of_the_variant_that_the_members_tell() {
    #[derive(JsonSchema)]
    #[expect(dead_code)]
    struct Holds {
        term: Option<Result<u8, Colour>>,
        who: Option<Who>,
        shape: Option<Shape>,
        filter: Option<Filter>,
    }
    let holds = Tool::for_input::<Holds>("t").validator().unwrap();
    for (arguments, expected) in [
        (
            json!({"term": {"Err": "blue"}}),
            r#"/term/Err: expected "red" or "green", found "blue""#,
        ),
        (
            json!({"term": {"Other": 1}}),
            "/term: expected the member `Ok` or `Err`",
        ),
        (
            json!({"who": {"first": "A", "last": 1}}),
            "/who/last: expected string, found 1",
        ),
        (
            json!({"shape": {}}),
            "/shape/kind: a required member is missing",
        ),
        (
            json!({"filter": {"op": "or"}}),
            r#"/filter/op: expected "is" or "over" or "grown" or "not", found "or""#,
        ),
        (json!({"shape": 1}), "/shape: expected object, found 1"),
    ] {
        assert_eq!(said(call(&arguments).check_arguments(&holds)), expected);
    }
}

#[test]
fn only_a_value_of_another_sort_is_mended() {
    let mended = |it: Value, sent: Value| {
        let mut sent = call(&json!({"it": sent}));
        let outcome = sent.mend_arguments(&validator(it, json!({})).unwrap());
        outcome.ok().map(|()| json!(sent.arguments))
    };
    assert_eq!(
        mended(json!({"enum": [1, 2]}), json!("1")),
        Some(json!({"it": 1}))
    );
    assert_eq!(
        mended(json!({"enum": ["none"]}), json!("")),
        Some(json!({}))
    );
    assert_eq!(mended(json!({"enum": ["none"]}), json!("None")), None);
    let short = json!({"anyOf": [{"type": "integer"}, {"type": "string", "maxLength": 2}]});
    assert_eq!(mended(short, json!("12345")), None);
    let map = json!({"additionalProperties": {"type": "integer"}});
    assert_eq!(mended(map, json!({"it": "none"})), None);
}

#[test]
fn patterns_are_read_as_javascript_writes_them() {
    let draft_7 = json!({"$schema": "http://json-schema.org/draft-07/schema#"});
    for pattern in [r"^[\w-.]+$", r"^(?=.{1,253}$)\w-\w\.\w$"] {
        let checked = validator(json!({"pattern": pattern}), draft_7.clone()).unwrap();
        assert!(
            fits(&checked, "a-b.c") && !fits(&checked, "a,b.c"),
            "{pattern}"
        );
    }
    let invalid = validator(json!({"pattern": "("}), draft_7.clone()).unwrap_err();
    assert_eq!(invalid.path(), "/inputSchema/properties/it/pattern");
    let mut output = draft_7;
    output["pattern"] = json!("(");
    assert!(
        Tool::for_input::<()>("t")
            .with_output_schema(output)
            .validator()
            .is_ok()
    );

    let value = json!({"pattern": "a"});
    assert!(fits(
        &validator(json!({"const": value}), json!({})).unwrap(),
        value
    ));
}
