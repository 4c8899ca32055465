//! Tools' schemas and structured results that a revision cannot hold as they are.

use super::*;

#[test]
fn an_output_schema_that_the_target_cannot_hold_is_dropped() {
    let tool = |output: Value| json!({"name": "a", "inputSchema": {"type": "object"}, "outputSchema": output});
    let bare = json!({"name": "a", "inputSchema": {"type": "object"}});
    for (from, to) in [(V5, V4), (V5, V3), (V4, V3)] {
        let odd = [
            json!({"type": "array"}),
            json!({"anyOf": []}),
            json!({"type": "object", "required": 5}),
        ];
        for schema in odd {
            let object = tool(json!({"type": "object", "$schema": "s"}));
            assert_eq!(
                exact(json!({"tools": [object, tool(schema)]}), from, to),
                losses(
                    json!({"tools": [object, bare]}),
                    ["/result/tools/1/outputSchema"]
                )
            );
        }
    }
}

#[test]
fn a_structured_value_that_the_target_cannot_hold_is_dropped_or_becomes_the_text() {
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let cases = [
        (json!([]), V4),
        (json!(null), V4),
        (json!("a\"\n"), V3),
        (json!({"n": 1}), V2),
        (json!(5), V1),
    ];
    for (value, to) in cases {
        for (content, expected) in [
            (json!([]), text(&value.to_string())),
            (text("kept"), text("kept")),
        ] {
            assert_eq!(
                exact(
                    json!({"content": content, "structuredContent": value}),
                    V5,
                    to
                ),
                losses(json!({"content": expected}), ["/result/structuredContent"])
            );
        }
    }
    let held = json!({"content": [], "structuredContent": {"n": 1}});
    assert_eq!(exact(held.clone(), V5, V3), losses(held, []));

    let block = r#"{"type":"tool_result","toolUseId":"t","content":[],"structuredContent":[1.50]}"#;
    let down: Converted<v4::ToolResultContent> = v5::ToolResultContent::from_json(block)
        .unwrap()
        .convert()
        .unwrap();
    assert_eq!(written(&down.value)["content"], text("[1.50]"));
}

#[test]
fn a_legacy_structured_value_that_is_no_object_is_typed_on_the_way_up() {
    for (from, value) in [(V4, json!([1])), (V3, json!("a")), (V2, json!([1]))] {
        let line = response(&json!({"content": [], "structuredContent": value}).to_string());
        let message: v5::ServerMessage = ProtocolVersion::from(from).decode(&line).unwrap().value;
        let expected = v5::CallToolResult::new([]).with_structured_content(value);
        assert_eq!(message, v5::ServerMessage::response(7, expected));
    }
}

#[test]
fn a_boolean_schema_of_a_property_becomes_an_object() {
    let list = |properties: Value| {
        let schema = json!({"type": "object", "properties": properties});
        json!({"tools": [{"name": "a", "inputSchema": schema, "outputSchema": schema}]})
    };
    let source = list(json!({"a": true, "b": {"items": true}, "c": false}));
    let expected = list(json!({"a": {}, "b": {"items": true}, "c": {"not": {}}}));
    for (from, to) in [(V5, V4), (V4, V3)] {
        assert_eq!(
            exact(source.clone(), from, to),
            losses(expected.clone(), [])
        );
    }
    assert_eq!(exact(source.clone(), V4, V5).0["tools"], source["tools"]);
    assert_eq!(exact(list(json!([])), V5, V4), losses(list(json!({})), []));
}
