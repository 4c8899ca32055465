//! Input schemas in the forms that model providers take, and `lint()` for those that they refuse.

use std::collections::BTreeMap;

use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::typed_tools::*;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::schemas::input;

#[derive(JsonSchema)]
#[expect(dead_code)]
struct Holds<T> {
    it: T,
}

fn field<T: JsonSchema>() -> Value {
    input::<Holds<T>>()["properties"]["it"].take()
}

#[test]
fn an_enum_without_data_is_an_enum_with_its_comments_in_the_description() {
    /// How loud.
    #[derive(JsonSchema)]
    #[expect(dead_code)]
    enum Level {
        Off,
        /// Barely heard.
        ///
        /// For nights.
        Low,
        /// # Very loud
        High,
    }
    let level = json!({
        "type": "string",
        "enum": ["Off", "Low", "High"],
        "description": "How loud.\n\n- \"Low\": Barely heard.\n  \n  For nights.\n- \"High\": Very loud",
    });
    assert_eq!(field::<Level>(), level);
    assert_eq!(field::<Option<Level>>(), level);
    assert_eq!(field::<Vec<Level>>()["items"], level);
    assert_eq!(field::<Vec<Option<Level>>>()["items"]["anyOf"][0], level);

    #[derive(JsonSchema)]
    #[expect(dead_code)]
    enum Mixed {
        /// One.
        A,
        /// Two.
        B,
        C(bool),
    }
    let branches = &field::<Mixed>()["oneOf"];
    assert_eq!(branches[0]["enum"], json!(["A", "B"]));
    assert_eq!(branches[1]["required"], json!(["C"]));
}

#[test]
fn an_enum_as_the_input_is_one_object() {
    let expected = json!({
        "type": "object",
        "description": "Give the members of one of these:\n\
            - `kind`: \"dot\"\n\
            - `kind`: \"circle\", `radius`, optionally `colour`",
        "required": ["kind"],
        "properties": {
            "kind": {"type": "string", "enum": ["dot", "circle"]},
            "radius": {"type": "integer", "minimum": 0, "maximum": 65535},
            "colour": {"type": "string", "enum": ["red", "green"]},
        },
    });
    assert_eq!(input::<Shape>(), expected);
    let description = Tool::for_input::<Shape>("t").description;
    assert_eq!(description.as_deref(), Some("Draws a shape."));

    let filter = input::<Filter>();
    let value = &filter["properties"]["value"]["anyOf"];
    assert_eq!(
        [&value[0]["type"], &value[1]["type"]],
        ["string", "integer"]
    );
    let said = filter["description"].as_str().unwrap();
    assert!(
        said.contains("- `op`: \"is\", `value` (string). Equals a text."),
        "{said}"
    );
    assert_eq!(input::<Term>()["additionalProperties"], false);
}

#[test]
fn flattened_enums_join_their_struct_at_any_depth() {
    let referring = Tool::for_input_with::<Trip>("t", SchemaSettings::draft2020_12());
    for trip in [
        input::<Trip>(),
        field::<Trip>(),
        referring.input_schema.into(),
    ] {
        let sorted = |mut names: Vec<&str>| {
            names.sort_unstable();
            names.join(" ")
        };
        let members = trip["properties"].as_object().unwrap().keys();
        assert_eq!(
            sorted(members.map(String::as_str).collect()),
            "colour first id kind last legs radius speed"
        );
        let required = trip["required"].as_array().unwrap().iter();
        assert_eq!(
            sorted(required.flat_map(Value::as_str).collect()),
            "kind legs speed"
        );
        let said = trip["description"].as_str().unwrap();
        assert!(
            said.contains("- `first`, `last`") && said.contains("`radius`"),
            "{said}"
        );
        assert!(
            ["allOf", "anyOf", "oneOf"]
                .iter()
                .all(|it| trip.get(it).is_none())
        );
    }
}

#[test]
fn any_of_has_no_type_beside_it() {
    for (schema, kind) in [(field::<Way>(), "string"), (field::<Who>(), "object")] {
        assert_eq!(schema.get("type"), None);
        assert_eq!(
            [&schema["anyOf"][0]["type"], &schema["anyOf"][1]["type"]],
            [kind; 2]
        );
    }
}

#[test]
fn every_array_has_items() {
    assert_eq!(field::<(f64, f64)>()["items"], json!({"type": "number"}));
    let mixed = field::<(bool, Option<String>, bool)>();
    let kinds = json!([{"type": "boolean"}, {"type": "string"}, {"type": "null"}]);
    assert_eq!(mixed["items"], json!({"anyOf": kinds}));
    assert_eq!(
        (&mixed["prefixItems"][2], &mixed["maxItems"]),
        (&kinds[0], &json!(3))
    );
    assert_eq!(field::<[u8; 0]>()["items"], json!({}));
}

#[test]
fn any_value_is_an_object_everywhere() {
    assert_eq!(field::<Value>(), json!({}));
    assert_eq!(field::<Vec<Value>>()["items"], json!({}));
    assert_eq!(field::<(Value,)>()["prefixItems"], json!([{}]));
    assert_eq!(
        field::<BTreeMap<String, Value>>()["additionalProperties"],
        json!({})
    );
    assert_eq!(input::<JsonObject>().to_string().matches("true").count(), 0);
}

#[test]
fn a_list_of_types_becomes_branches_with_their_own_rules() {
    let items = |mut schema: Value| schema["items"].take();
    let none = json!({"type": "null"});
    assert_eq!(
        items(field::<Vec<Option<Colour>>>()),
        json!({"anyOf": [field::<Colour>(), none]})
    );
    assert_eq!(
        items(field::<Vec<Option<Stop>>>()),
        json!({"anyOf": [field::<Stop>(), none]})
    );
}

#[test]
fn no_type_gives_a_form_that_lint_reports() {
    #[derive(JsonSchema)]
    enum Never {}
    macro_rules! check {
        ($($type:ty),*) => {$(
            for settings in [SchemaSettings::draft2020_12(), SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true)] {
                let alone = Tool::for_input_with::<$type>("t", settings.clone());
                let held = Tool::for_input_with::<Holds<Vec<Option<$type>>>>("t", settings);
                assert_eq!([alone.lint(), held.lint()].concat(), [], stringify!($type));
            }
        )*};
    }
    check!(
        Nothing, Parcel, Shape, Speed, Key, Payment, Search, Stock, Tree, Term, Forest
    );
    check!(Wrapped, Who, Trip, Way, Filter, Value, Never, i64, Result<u8, Speed>);
}

fn slips(schema: Value) -> Vec<String> {
    let tools = ListToolsResult::new([Tool::from_name_and_input_schema("t", &schema)]);
    let path = |it: &Violation| it.path().replace("/tools/0/inputSchema", "");
    tools.lint().iter().map(path).collect()
}

#[test]
fn lint_names_each_refused_form_at_any_depth() {
    let string = json!({"type": "string"});
    for (schema, path) in [
        (
            json!({"oneOf": [{"const": "a"}, {"enum": ["b"]}]}),
            "/oneOf",
        ),
        (json!({"const": "a"}), "/const"),
        (json!({"type": "string", "anyOf": [string]}), "/type"),
        (json!({"type": ["string", "null"]}), "/type"),
        (json!({"type": "array", "prefixItems": [string]}), "/type"),
        (json!({"type": "array", "items": [string]}), "/items"),
        (json!({"type": "array", "items": true}), "/items"),
        (json!(true), ""),
        (json!({"required": ["a"]}), "/required/0"),
        (json!({"maximum": u64::MAX}), "/maximum"),
    ] {
        let nested = json!({"type": "object", "$defs": {"a": {"anyOf": [{"additionalProperties": {"properties": {"b": schema}}}]}}});
        let expected = format!("/$defs/a/anyOf/0/additionalProperties/properties/b{path}");
        assert_eq!(slips(nested), [expected]);
    }
    for keyword in ["allOf", "anyOf", "oneOf", "enum"] {
        assert_eq!(
            slips(json!({"type": "object", keyword: [{}]})),
            [format!("/{keyword}")]
        );
    }
    let odd_name = json!({"type": "object", "properties": {"ids[]": string}});
    assert_eq!(slips(odd_name), ["/properties/ids[]"]);

    let old = mcp_wire::v2024_11_05::Tool::from_json(
        r#"{"name":"t","inputSchema":{"type":"object","not":{}}}"#,
    );
    assert_eq!(
        old.unwrap().lint()[0].to_string(),
        "/inputSchema/not: expected a plain object, found this keyword at the root, which OpenAI refuses"
    );
}

#[test]
fn lint_takes_no_name_or_value_for_a_keyword() {
    let sound = json!({
        "type": "object",
        "additionalProperties": true,
        "properties": {
            "const": {"type": "boolean", "default": true},
            "oneOf": {"type": "object", "additionalProperties": false, "examples": [{"const": 1}]},
            "items": {"oneOf": [{"type": "string"}, {"type": "integer", "maximum": 9007199254740991_u64}]},
        },
    });
    assert_eq!(slips(sound), [""; 0]);
}

#[test]
fn a_variant_that_takes_any_member_widens_those_of_the_others() {
    #[derive(JsonSchema)]
    #[serde(untagged)]
    #[expect(dead_code)]
    enum Open {
        Flag { on: bool },
        Texts(BTreeMap<String, String>),
    }
    let open = input::<Open>();
    assert_eq!(
        open["properties"]["on"],
        json!({"anyOf": [{"type": "boolean"}, {"type": "string"}]})
    );
    assert!(
        open["description"]
            .as_str()
            .unwrap()
            .ends_with("- `on` (boolean)\n- members of any name")
    );
}
