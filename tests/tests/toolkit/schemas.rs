use mcp_wire::http::ParamHeaders;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::typed_tools::*;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

pub fn input<T: JsonSchema>() -> Value {
    Tool::for_input::<T>("t").input_schema.into()
}

fn output<T: JsonSchema>() -> Value {
    let tool = Tool::for_input::<()>("t").with_output::<T>();
    tool.output_schema.unwrap().into()
}

#[test]
fn no_arguments_are_an_empty_object_that_parses() {
    #[derive(JsonSchema)]
    struct Empty {}
    let empty = json!({"type": "object", "properties": {}});
    assert_eq!(input::<()>(), empty);
    assert_eq!(input::<Nothing>(), empty);
    assert_eq!(input::<Empty>(), empty);
    let tool = Tool::for_input::<Nothing>("t");
    assert_eq!(tool.description.as_deref(), Some("Takes no arguments."));

    let call = CallToolRequestParams::new(super::meta(), "t");
    for call in [call.clone(), call.with_arguments(json!({}))] {
        call.parse_arguments::<()>().unwrap();
        call.parse_arguments::<Nothing>().unwrap();
    }
}

#[test]
fn nested_types_are_inlined_with_nothing_of_rusts() {
    let tool = Tool::for_input::<Parcel>("ship");
    assert_eq!(tool.description.as_deref(), Some("Ships a parcel."));
    let expected = json!({
        "type": "object",
        "required": ["to", "stops", "grams", "size"],
        "properties": {
            "to": {
                "description": "Where it goes.",
                "type": "object",
                "required": ["region", "floor"],
                "properties": {
                    "region": {"type": "string", "x-mcp-header": "Region"},
                    "floor": {"type": "integer", "minimum": i32::MIN, "maximum": i32::MAX},
                },
            },
            "stops": {"type": "array", "items": {
                "type": "object",
                "additionalProperties": false,
                "required": ["hour", "gate"],
                "properties": {
                    "hour": {"type": "integer", "minimum": 1, "maximum": 23},
                    "gate": {"type": "string", "minLength": 1, "maxLength": 1},
                    "at": {"type": "integer"},
                },
            }},
            "grams": {"type": "integer", "minimum": 0, "maximum": u32::MAX},
            "size": {
                "type": "array",
                "prefixItems": [{"type": "number"}, {"type": "number"}],
                "items": {"type": "number"},
                "minItems": 2,
                "maxItems": 2,
            },
        },
    });
    assert_eq!(tool.input_schema, expected);
    let mirrored = ParamHeaders::from_input_schema(&tool.input_schema).unwrap();
    assert_ne!(mirrored, ParamHeaders::none());
}

#[test]
fn an_optional_input_has_its_plain_type_and_an_output_keeps_null() {
    let schema = input::<Search>();
    assert_eq!(schema["required"], json!(["query"]));
    let fields = &schema["properties"];
    assert_eq!(fields["limit"]["type"], "integer");
    assert_eq!(fields["limit"]["description"], "At most so many.");
    assert_eq!(fields["exact"], json!({"type": "boolean"}));
    assert_eq!(
        fields["colour"],
        json!({"type": "string", "enum": ["red", "green"]})
    );
    assert_eq!(fields["speed"]["type"], "string");
    assert_eq!(fields["speed"]["enum"], json!(["fast", "slow"]));
    assert_eq!(fields["key"]["anyOf"][1], json!({"type": "string"}));
    assert_eq!(fields["near"], input::<Stop>());
    assert_eq!(fields["payment"]["type"], "object");
    assert_eq!(fields["anything"], json!({}));
    // An element cannot be left out, so it needs its `null`.
    assert_eq!(
        fields["ranks"]["items"]["anyOf"][1],
        json!({"type": "null"})
    );
    assert_eq!(schema.to_string().matches("null").count(), 1);

    let fields = &output::<Search>()["properties"];
    assert_eq!(fields["limit"]["type"], json!(["integer", "null"]));
    assert_eq!(fields["colour"]["enum"], json!(["red", "green", null]));
}

#[test]
fn an_output_says_object_only_if_every_branch_is_one() {
    assert_eq!(output::<Shape>()["type"], "object");
    assert_eq!(output::<Payment>()["type"], "object");
    assert_eq!(output::<Result<u8, String>>()["type"], "object");
    assert_eq!(output::<Wrapped>()["type"], "object");
    assert_eq!(output::<Vec<Stop>>()["type"], "array");
    assert_eq!(output::<Term>().get("type"), None);
    let legacy = mcp_wire::v2025_06_18::Tool::for_input::<Term>("t").with_output::<Shape>();
    assert_eq!(legacy.validate(), []);
}

#[test]
fn only_a_recursive_type_is_referred_to() {
    let tree = input::<Tree>();
    assert_eq!(
        tree["properties"]["children"]["items"],
        json!({"$ref": "#"})
    );
    assert_eq!(tree["properties"]["graft"], json!({"$ref": "#"}));
    assert_eq!(tree.get("$defs"), None);

    let forest = input::<Forest>();
    let mut defined = Vec::from_iter(forest["$defs"].as_object().unwrap().keys());
    defined.sort();
    assert_eq!(defined, ["Term", "Tree"]);
}

#[test]
fn arguments_lose_the_variants_that_are_no_objects_but_only_at_the_root() {
    let term = input::<Term>();
    assert_eq!(term["type"], "object");
    assert_eq!(term["properties"].as_object().unwrap().len(), 2);
    assert_eq!(term["properties"]["Next"], json!({"$ref": "#/$defs/Term"}));
    assert_eq!(term["$defs"]["Term"]["oneOf"][0]["enum"], json!(["Zero"]));
    assert_eq!(input::<Option<Stop>>(), input::<Stop>());
    assert_eq!(input::<Option<Shape>>()["type"], "object");
}

#[test]
fn a_type_that_is_never_an_object_does_not_spoil_the_list() {
    for schema in [
        input::<String>(),
        input::<Vec<Stop>>(),
        input::<Speed>(),
        input::<Key>(),
    ] {
        assert_eq!(
            [
                "type",
                "properties",
                "additionalProperties",
                "minProperties"
            ]
            .map(|it| &schema[it]),
            [&json!("object"), &json!({}), &json!(false), &json!(1)]
        );
        assert!(
            schema["$comment"]
                .as_str()
                .unwrap()
                .starts_with("No call fits")
        );
    }
}

#[test]
fn what_the_author_wrote_stays_and_stands_once() {
    /// # Host lookup
    ///
    /// Finds a host.
    #[derive(JsonSchema)]
    #[expect(dead_code)]
    struct Lookup {
        title: std::net::Ipv4Addr,
        format: std::net::IpAddr,
        #[schemars(extend("default" = {"format": "uint32"}))]
        description: Value,
    }
    let tool = Tool::for_input::<Lookup>("t").with_output::<Lookup>();
    assert_eq!(
        serde_json::to_string(&tool)
            .unwrap()
            .matches("Finds a host.")
            .count(),
        1
    );
    let schema = Value::from(tool.input_schema);
    assert_eq!(schema["title"], "Host lookup");
    let expected = json!({
        "title": {"type": "string", "format": "ipv4"},
        "format": {"type": "string"},
        "description": {"default": {"format": "uint32"}},
    });
    assert_eq!(schema["properties"], expected);
    assert_eq!(output::<Wrapped>()["description"], "A newtype.");
}

#[test]
fn a_map_beside_a_flattened_enum_is_tidied_too() {
    #[derive(JsonSchema)]
    #[expect(dead_code)]
    struct Both {
        #[serde(flatten)]
        shape: Shape,
        #[serde(flatten)]
        rest: std::collections::HashMap<String, u64>,
    }
    let expected = json!({"type": "integer", "minimum": 0});
    assert_eq!(input::<Both>()["additionalProperties"], expected);
}

#[test]
fn a_users_settings_decide_dialect_and_inlining_and_have_the_last_word() {
    let close =
        |schema: &mut Schema| drop(schema.insert("additionalProperties".into(), false.into()));
    let settings = SchemaSettings::draft07().with_transform(close);
    let tool =
        Tool::for_input_with::<Parcel>("t", settings.clone()).with_output_with::<Wrapped>(settings);
    let schema = Value::from(tool.input_schema);
    assert_eq!(schema["$schema"], "http://json-schema.org/draft-07/schema#");
    assert_eq!(
        schema["properties"]["stops"]["items"]["$ref"],
        "#/definitions/Stop"
    );
    assert_eq!(
        schema["definitions"]["Stop"]["properties"]["at"],
        json!({"type": "integer"})
    );
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(
        tool.output_schema.unwrap().get("type").unwrap(),
        json!("object")
    );
}

#[test]
fn a_list_output_is_read_however_a_revision_carried_it() {
    use mcp_wire::v2025_11_25 as old;

    let modern = CallToolResult::structured(&[1, 2]).unwrap();
    let down: old::CallToolResult = modern.clone().convert().unwrap().value;
    let up: CallToolResult = down.convert().unwrap().value;
    assert_eq!(up.parse_structured_content::<Vec<u8>>(), Ok(None));
    assert_eq!(up.parse_output(), Ok(vec![1, 2]));
    assert_eq!(modern.parse_output(), Ok(vec![1, 2]));

    let lax =
        old::CallToolResult::from_json(r#"{"content":[],"structuredContent":[1,2]}"#).unwrap();
    assert_eq!(lax.parse_structured_content(), Ok(Some(vec![1, 2])));

    for (result, start) in [
        (CallToolResult::text("[1, true]"), "/content/0/text/1: "),
        (CallToolResult::text("two"), "/content/0/text: not JSON"),
        (CallToolResult::error("[]"), "/isError: the tool failed: []"),
        (
            CallToolResult::new([]),
            "/content: expected structured content or text",
        ),
    ] {
        let error = result.parse_output::<Vec<u8>>().unwrap_err();
        assert!(error.message().starts_with(start), "{error}");
    }
}
