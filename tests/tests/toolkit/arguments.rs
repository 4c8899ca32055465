use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

/// Sums up a text.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Summary {
    /// What to sum up.
    text: String,
    words: u32,
    formal: Option<bool>,
    #[serde(default)]
    avoid: Vec<String>,
}

fn summary() -> Summary {
    Summary {
        text: "20".into(),
        words: 20,
        formal: Some(true),
        avoid: vec!["very".into()],
    }
}

fn call() -> CallToolRequestParams {
    CallToolRequestParams::new(super::meta(), "t")
}

fn prompt() -> GetPromptRequestParams {
    GetPromptRequestParams::new(super::meta(), "p")
}

const AS_STRINGS: [(&str, &str); 4] = [
    ("text", "20"),
    ("words", "20"),
    ("formal", "true"),
    ("avoid", r#"["very"]"#),
];

#[test]
fn a_prompts_strings_parse_into_what_the_type_needs() {
    assert_eq!(
        prompt().with_arguments(AS_STRINGS).parse_arguments(),
        Ok(summary())
    );
    let wrong = prompt().with_arguments([("text", ""), ("words", "twenty")]);
    let error = wrong.parse_arguments::<Summary>().unwrap_err();
    assert_eq!(
        (error.code(), error.path()),
        (-32602, "/params/arguments/words")
    );
    assert!(error.message().contains("twenty"), "{error}");
}

#[test]
fn a_field_that_the_user_left_blank_is_absent_unless_it_is_text() {
    let blank = |words| {
        let arguments = [
            ("text", ""),
            ("words", words),
            ("formal", ""),
            ("avoid", ""),
        ];
        prompt()
            .with_arguments(arguments)
            .parse_arguments::<Summary>()
    };
    let expected = Summary {
        text: String::new(),
        words: 1,
        formal: None,
        avoid: Vec::new(),
    };
    assert_eq!(blank("1"), Ok(expected));
    assert_eq!(blank("").unwrap_err().path(), "/params/arguments/words");
}

#[test]
fn a_tools_strings_do_so_only_by_choice() {
    let call = call().with_arguments(AS_STRINGS);
    let error = call.parse_arguments::<Summary>().unwrap_err();
    assert_eq!(error.path(), "/params/arguments/words");
    assert_eq!(call.parse_arguments_leniently(), Ok(summary()));

    #[derive(Debug, PartialEq, Deserialize)]
    struct Outer {
        inner: Summary,
    }
    let inner = json!({"text": "20", "words": 20, "formal": "true", "avoid": ["very"]});
    for inner in [json!(inner.to_string()), inner] {
        let call = call.clone().with_arguments(json!({"inner": inner}));
        assert_eq!(
            call.parse_arguments_leniently(),
            Ok(Outer { inner: summary() })
        );
    }
}

#[test]
fn a_prompt_lists_a_structs_fields_in_their_order() {
    let expected = json!({
        "name": "sum_up",
        "description": "Sums up a text.",
        "arguments": [
            {"name": "text", "description": "What to sum up.", "required": true},
            {"name": "words", "required": true},
            {"name": "formal", "required": false},
            {"name": "avoid", "required": false},
        ],
    });
    assert_eq!(json!(Prompt::for_input::<Summary>("sum_up")), expected);
}

#[test]
fn arguments_come_from_the_json_macro() {
    let value = json!({"text": "20", "words": 20, "formal": true, "avoid": ["very"], "x": null});
    assert_eq!(
        json!(call().with_arguments(value.clone()))["arguments"],
        value
    );
    assert_eq!(
        prompt().with_arguments(value),
        prompt().with_arguments(AS_STRINGS)
    );
    assert_eq!(
        call()
            .with_arguments([("a", 1)])
            .with_arguments(json!(null)),
        call()
    );
}

#[test]
fn arguments_that_are_no_object_are_neither_lost_nor_hidden() {
    let odd = call().with_arguments(json!([1]));
    assert_eq!(json!(odd)["arguments"], json!([1]));
    assert_eq!(odd.validate()[0].path(), "/arguments");
    assert_eq!(
        odd.with_arguments([("a", 1)]),
        call().with_arguments([("a", 1)])
    );
    assert_eq!(
        prompt().with_arguments(json!("a")).validate()[0].path(),
        "/arguments"
    );
}

#[test]
fn the_released_ways_to_give_arguments_still_infer() {
    fn generic(arguments: impl Into<JsonObject>) -> CallToolRequestParams {
        call().with_arguments(arguments)
    }
    let map = serde_json::Map::from_iter([("a".to_owned(), json!(1))]);
    assert_eq!(generic([("a", 1)]), call().with_arguments(map));
    assert_eq!(
        prompt().with_arguments(JsonMap::new()).arguments,
        Some(JsonMap::new())
    );
    let collected = prompt().with_arguments(JsonMap::from_iter([("a", "b")]));
    assert_eq!(collected, prompt().with_arguments([("a", "b")]));
}

#[test]
fn arguments_come_from_the_standard_maps() {
    use std::collections::{BTreeMap, HashMap};

    let pair = [("a".to_owned(), "b".to_owned())];
    let (sorted, hashed) = (BTreeMap::from(pair.clone()), HashMap::from(pair.clone()));
    let expected = prompt().with_arguments(pair.clone());
    assert_eq!(prompt().with_arguments(sorted.clone()), expected);
    assert_eq!(prompt().with_arguments(hashed.clone()), expected);
    let expected = call().with_arguments(pair);
    assert_eq!(call().with_arguments(sorted), expected);
    assert_eq!(call().with_arguments(hashed), expected);
}
