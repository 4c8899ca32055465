use mcp_wire::v2026_07_28::*;

use crate::support::catalogue::sampled;
use crate::support::{request, response};

fn paths(value: &impl Validate) -> Vec<String> {
    value
        .validate()
        .iter()
        .map(|violation| violation.path().to_owned())
        .collect()
}

#[test]
fn every_range_and_catch_all_is_listed_with_its_path() {
    let text = response(
        r#"{"messages":[{"role":"narrator","content":{"type":"video"}},{"role":"user","content":{"type":"text","text":"","annotations":{"priority":1.5,"audience":["user","cat"]}}}]}"#,
    );
    let expected = [
        "0/content/type",
        "0/role",
        "1/content/annotations/audience/1",
        "1/content/annotations/priority",
    ];
    for revision in sampled() {
        for decode in [revision.server, revision.responses["prompts/get"]] {
            assert_eq!(
                decode(&text).unwrap().violations,
                expected.map(|path| format!("/result/messages/{path}"))
            );
        }
    }
}

#[test]
fn a_list_past_its_size_says_so() {
    let completion = |count| CompleteResultCompletion::new(vec![String::new(); count]);
    assert_eq!(completion(100).validate(), []);
    assert_eq!(
        completion(101).validate()[0].to_string(),
        "/values: expected at most 100 items, found 101"
    );
}

#[test]
fn odd_tool_schemas_are_reported() {
    let tool = |schema: &str| Tool::new(schema.parse::<JsonValue>().unwrap(), "a");
    assert_eq!(paths(&tool("true")), ["/inputSchema"]);
    assert_eq!(paths(&tool(r#"{"type":"array"}"#)), ["/inputSchema/type"]);
    assert_eq!(
        paths(&tool(r#"{"type":"object","properties":[]}"#)),
        [""; 0]
    );
    let older = mcp_wire::v2025_11_25::Tool::from_json(
        r#"{"name":"","inputSchema":{"type":"object","properties":[]}}"#,
    )
    .unwrap();
    assert_eq!(paths(&older), ["/inputSchema/properties"]);
}

#[test]
fn a_custom_method_is_valid_as_a_message_but_not_as_an_input_request() {
    assert_eq!(
        request("com.example/x", "")
            .parse::<ClientMessage>()
            .unwrap()
            .validate(),
        []
    );
    let asks =
        InputRequiredResult::new().with_input_request("k", CustomRequest::new("com.example/x"));
    assert_eq!(paths(&asks), ["/inputRequests/k/method"]);
}

#[test]
fn what_cannot_be_written_is_reported() {
    assert_eq!(
        paths(&ModelPreferences::new().with_cost_priority(f64::NAN)),
        ["/costPriority"]
    );
}

#[test]
fn violations_come_in_the_schemas_order_and_the_last_of_a_repeated_key_counts() {
    let schema = r#"{"required":[0],"$schema":1,"properties":{"a":1},"$schema":"s"}"#;
    let tool =
        mcp_wire::v2025_11_25::Tool::from_json(&format!(r#"{{"name":"","inputSchema":{schema}}}"#));
    assert_eq!(
        paths(&tool.unwrap()),
        ["type", "properties/a", "required/0"].map(|path| format!("/inputSchema/{path}"))
    );
}
