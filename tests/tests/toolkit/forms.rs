use std::collections::{BTreeSet, HashMap};

use mcp_wire::v2026_07_28::*;
use mcp_wire::{v2025_06_18 as first, v2025_11_25 as old};
use mcp_wire_tests::typed_tools::{Colour, Shape, Speed, Stop};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn two() -> u8 {
    2
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct Booking {
    /// # Name
    ///
    /// As in the passport.
    #[schemars(length(min = 1, max = 4))]
    name: String,
    #[schemars(email)]
    email: Option<String>,
    #[serde(default = "two")]
    #[schemars(range(min = 1, max = 8))]
    guests: u8,
    #[serde(default)]
    breakfast: bool,
    tip: Option<f64>,
    colour: Colour,
    speed: Option<Speed>,
    #[schemars(length(max = 1))]
    colours: Option<BTreeSet<Colour>>,
    speeds: Option<Vec<Speed>>,
}

fn form() -> ElicitFormSchema {
    ElicitFormSchema::for_type::<Booking>().unwrap()
}

fn accepted(content: Value) -> ElicitResult {
    ElicitResult::accept(&content).unwrap()
}

#[test]
fn a_struct_is_a_form_with_its_fields_in_order() {
    let speeds = json!([
        {"const": "fast", "title": "Within a day."},
        {"const": "slow", "title": "Within a week."},
    ]);
    let colour = json!({"type": "string", "enum": ["red", "green"]});
    let expected = json!({
        "type": "object",
        "required": ["name", "colour"],
        "properties": {
            "name": {
                "type": "string",
                "title": "Name",
                "description": "As in the passport.",
                "minLength": 1,
                "maxLength": 4,
            },
            "email": {"type": "string", "format": "email"},
            "guests": {"type": "integer", "minimum": 1, "maximum": 8, "default": 2},
            "breakfast": {"type": "boolean", "default": false},
            "tip": {"type": "number"},
            "colour": colour,
            "speed": {"type": "string", "oneOf": speeds},
            "colours": {"type": "array", "items": colour, "maxItems": 1},
            "speeds": {"type": "array", "items": {"anyOf": speeds}},
        },
    });
    let form = form();
    assert_eq!(json!(form), expected);
    assert_eq!(
        json!(old::ElicitFormSchema::for_type::<Booking>().unwrap()),
        expected
    );
    assert_eq!(form.validate(), []);
    assert_eq!(
        Vec::from_iter(form.properties.keys()),
        [
            "name",
            "email",
            "guests",
            "breakfast",
            "tip",
            "colour",
            "speed",
            "colours",
            "speeds"
        ]
    );
    let speed = form.properties.get("speed").unwrap();
    assert!(speed.as_titled_single_select_enum_schema().is_some());
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code)]
struct One<T> {
    field: T,
}

#[test]
fn the_first_revision_with_forms_gets_its_own_spelling() {
    let form = first::ElicitFormSchema::for_type::<One<Speed>>().unwrap();
    let titles = ["Within a day.", "Within a week."];
    let expected = json!({"type": "string", "enum": ["fast", "slow"], "enumNames": titles});
    assert_eq!(json!(form)["properties"]["field"], expected);
    assert_eq!(form.validate(), []);
    let error = first::ElicitFormSchema::for_type::<One<Vec<Speed>>>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "/field: a form cannot hold a list in this revision"
    );
}

#[test]
fn what_a_form_cannot_hold_is_named() {
    #[track_caller]
    fn refused<T: JsonSchema + DeserializeOwned>(start: &str) {
        let error = ElicitFormSchema::for_type::<T>().unwrap_err();
        assert!(error.message().starts_with(start), "{error}");
        assert_eq!(RpcError::from(error).code, RpcError::INTERNAL_ERROR);
    }
    #[derive(Deserialize, JsonSchema)]
    #[expect(dead_code)]
    struct Code {
        #[schemars(pattern("^[A-Z]+$"))]
        code: String,
    }
    refused::<One<Stop>>("/field: a form cannot hold a nested struct or map");
    refused::<One<HashMap<String, u8>>>("/field: a form cannot hold a nested struct or map");
    refused::<One<Vec<String>>>("/field: a form cannot hold a list of anything but an enum");
    refused::<One<Option<Shape>>>("/field: a form cannot hold an enum with data");
    refused::<One<Value>>("/field: a form cannot hold a value that is not one of");
    refused::<Code>("/code: a form cannot hold the rule `pattern`");
    refused::<String>("a form needs a struct");
    refused::<Shape>("a form needs a struct");
    refused::<HashMap<String, u8>>("a form needs a struct");
}

#[test]
fn a_flattened_struct_and_a_bare_confirmation_are_forms() {
    #[derive(Deserialize, JsonSchema)]
    #[expect(dead_code)]
    struct Flat {
        #[serde(flatten)]
        inner: One<bool>,
    }
    assert_eq!(
        ElicitFormSchema::for_type::<Flat>(),
        ElicitFormSchema::for_type::<One<bool>>()
    );
    assert_eq!(
        ElicitFormSchema::for_type::<()>(),
        Ok(ElicitFormSchema::empty())
    );
    assert_eq!(accepted(json!({})).parse_content(), Ok(Some(())));
}

#[test]
fn an_answer_is_checked_against_every_rule() {
    let form = form();
    let with = |key: &str, value: Value| {
        let mut content = json!({"name": "Zoë", "colour": "red"});
        content[key] = value;
        form.check_answer(&accepted(content))
            .map_err(|error| error.to_string())
    };
    for (key, value) in [
        ("name", json!("éééé")),
        ("guests", json!(8.0)),
        ("tip", json!(3)),
        ("speed", json!("slow")),
        ("speeds", json!(["slow", "fast"])),
        ("colours", json!([])),
        ("unasked", json!(1)),
    ] {
        assert_eq!(with(key, value), Ok(()));
    }
    for (key, value, expected) in [
        ("name", json!(null), "an answer to this field, found none"),
        ("name", json!(5), "a string, found 5"),
        ("name", json!(""), r#"at least 1 characters, found """#),
        (
            "name",
            json!("abcde"),
            r#"at most 4 characters, found "abcde""#,
        ),
        ("email", json!("zoe"), r#"an email address, found "zoe""#),
        ("guests", json!(0), "at least 1, found 0"),
        ("guests", json!(9), "at most 8, found 9"),
        ("guests", json!(1.5), "an integer, found 1.5"),
        ("guests", json!("2"), r#"an integer, found "2""#),
        ("tip", json!(true), "a number, found true"),
        ("breakfast", json!("yes"), r#"a boolean, found "yes""#),
        (
            "colour",
            json!("blue"),
            r#"one of ["red","green"], found "blue""#,
        ),
        (
            "speed",
            json!("Within a day."),
            r#"one of ["fast","slow"], found "Within a day.""#,
        ),
        ("colours", json!("red"), r#"a list, found "red""#),
        (
            "colours",
            json!(["red", "green"]),
            r#"at most 1 items, found ["red","green"]"#,
        ),
        (
            "speeds",
            json!(["slow", "x"]),
            r#"items among ["fast","slow"], found ["slow","x"]"#,
        ),
    ] {
        assert_eq!(
            with(key, value),
            Err(format!("/content/{key}: expected {expected}"))
        );
    }
    assert_eq!(form.check_answer(&ElicitResult::decline()), Ok(()));
    let without_content = form.check_answer(&ElicitResult::new("accept")).unwrap_err();
    assert_eq!(
        (without_content.code(), without_content.path()),
        (-32602, "/content/name")
    );
}

#[test]
fn the_four_formats() {
    let cases: [(&str, &[&str], &[&str]); 4] = [
        (
            "date",
            &["2024-02-29", "2000-02-29"],
            &[
                "2100-02-29",
                "2026-04-31",
                "2026-7-28",
                "2026-00-01",
                "+026-01-01",
            ],
        ),
        (
            "date-time",
            &["2026-07-28T09:30:00Z", "2026-07-28t23:59:60.25-02:30"],
            &[
                "2026-07-28",
                "2026-07-28T09:30:00",
                "2026-07-28T24:00:00Z",
                "2026-07-28T09:30:00.Z",
            ],
        ),
        (
            "email",
            &["a.b+c@example.com"],
            &["@example.com", "a@", "a@b@c", "a b@c.d", "a@b..c"],
        ),
        (
            "uri",
            &["https://example.com/?a#b", "urn:x"],
            &["example.com", "/a:b", "http://a b"],
        ),
    ];
    for (format, good, bad) in cases {
        let form =
            ElicitFormSchema::empty().with_field("f", StringSchema::new().with_format(format));
        let fits = |text: &&str| form.check_answer(&accepted(json!({"f": text}))).is_ok();
        assert_eq!(good.iter().find(|text| !fits(text)), None);
        assert_eq!(bad.iter().find(|text| fits(text)), None);
    }
}

#[test]
fn defaults_fill_only_what_an_accepted_answer_left_out() {
    let colours = UntitledMultiSelectEnumSchemaItems::from_enum(["a", "b"]);
    let form = form()
        .with_field("note", StringSchema::new().with_default("none"))
        .with_field("share", NumberSchema::new("number").with_default(0.5))
        .with_field(
            "tags",
            UntitledMultiSelectEnumSchema::new(colours).with_default_from(["b"]),
        );
    let mut answer = accepted(json!({"breakfast": true}));
    form.fill_defaults(&mut answer);
    let expected =
        json!({"breakfast": true, "guests": 2, "note": "none", "share": 0.5, "tags": ["b"]});
    assert_eq!(json!(answer)["content"], expected);

    let mut declined = ElicitResult::decline();
    form.fill_defaults(&mut declined);
    assert_eq!(declined, ElicitResult::decline());
}

#[test]
fn a_url_elicitation_is_one_call() {
    let mut params = json!({"mode": "url", "message": "Sign in", "url": "https://a.example"});
    let request = ElicitRequest::from_message_and_url("Sign in", "https://a.example");
    assert_eq!(json!(request)["params"], params);
    params["elicitationId"] = json!("e");
    let request = old::ElicitRequest::from_elicitation_id_message_and_url(
        "e",
        "Sign in",
        "https://a.example",
    );
    assert_eq!(json!(request)["params"], params);
}
