use mcp_wire::v2026_07_28::*;

use crate::support::catalogue::sampled;
use crate::support::{parsed, request, response, written};

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

/// Messages whose deepest value is at level `levels`.
fn deep_messages(levels: usize) -> [String; 4] {
    [
        request(
            "tools/call",
            &format!(r#""name":"a","arguments":{{"a":{}}}"#, nested(levels - 3)),
        ),
        request(
            "tools/call",
            &format!(r#""name":"a","x":{}"#, nested(levels - 2)),
        ),
        format!(
            r#"{{"x":{},"jsonrpc":"2.0","method":"x","id":7}}"#,
            nested(levels - 1)
        ),
        response(&format!(
            r#"{{"content":[{{"x":{},"text":"","type":"text"}}]}}"#,
            nested(levels - 4)
        )),
    ]
}

#[test]
fn nesting_is_read_to_128_levels_and_refused_past_them() {
    for revision in sampled() {
        let read = |text: &str| if text.contains("result") { revision.server } else { revision.client }(text);
        for text in deep_messages(128) {
            assert_eq!(
                read(&text).unwrap().json.matches('[').count(),
                text.matches('[').count()
            );
        }
        for text in [deep_messages(129), deep_messages(100_000)].concat() {
            for error in [
                read(&text).unwrap_err(),
                Envelope::parse(&text).unwrap_err(),
            ] {
                assert_eq!(
                    (error.code(), error.request_id()),
                    (RpcError::INVALID_REQUEST, Some(&7.into()))
                );
                assert!(
                    error.message().contains("limit of 128 levels") && error.message().len() < 300,
                    "{error}"
                );
            }
        }
    }
}

#[test]
fn the_depth_limit_holds_through_serde() {
    let deep = nested(100_000);
    assert!(
        serde_json::from_reader::<_, JsonValue>(deep.as_bytes())
            .unwrap_err()
            .to_string()
            .contains("128 levels")
    );
    let cbor = [vec![0x81; 200], vec![0]].concat();
    assert!(
        ciborium::from_reader::<JsonValue, _>(&*cbor)
            .unwrap_err()
            .to_string()
            .contains("128 levels")
    );
}

#[test]
fn input_past_the_size_limit_is_refused_and_the_limit_can_be_changed() {
    let error = ClientMessage::from_slice(&vec![0; (128 << 20) + 1]).unwrap_err();
    assert_eq!(
        (error.code(), error.message().contains("limit of 128 MiB")),
        (RpcError::INVALID_REQUEST, true)
    );

    let text = response(r#"{"content":[]}"#);
    let (exact, short) = (
        Decoder::new().with_max_bytes(text.len()),
        Decoder::new().with_max_bytes(text.len() - 1),
    );
    assert!(
        exact.decode::<ServerMessage>(&text).is_ok()
            && short.decode::<ServerMessage>(&text).is_err()
    );
    assert!(
        CallToolRequest::parse_response_with(&exact, &text).is_ok()
            && CallToolRequest::parse_response_with(&short, &text).is_err()
    );
    assert!(
        Envelope::parse_with(&exact, &text).is_ok() && Envelope::parse_with(&short, &text).is_err()
    );
}

#[test]
fn many_unknown_members_are_all_kept() {
    let members: String = (0..100_000)
        .map(|index| format!(r#","k{index}":{index}"#))
        .collect();
    let text = format!(r#"{{"type":"text","text":""{members}}}"#);
    assert_eq!(
        crate::support::text(&ContentBlock::from_json(&text).unwrap()),
        text
    );
}

/// An input request under a long key, with `count` times `block` as its content.
fn under_a_long_key(block: &str, count: usize) -> InputRequiredResult {
    let (key, blocks) = ("k".repeat(50_000), vec![block; count].join(","));
    InputRequiredResult::from_json(&format!(
        r#"{{"resultType":"input_required","inputRequests":{{"{key}":{{"method":"sampling/createMessage",
        "params":{{"maxTokens":1,"messages":[{{"role":"user","content":[{blocks}]}}]}}}}}}}}"#
    ))
    .unwrap()
}

#[test]
fn listed_paths_stay_in_proportion_to_the_value() {
    assert_eq!(under_a_long_key(r#"{"type":""}"#, 10).validate().len(), 10);
    let found = under_a_long_key(r#"{"type":""}"#, 5000).validate();
    let bytes: usize = found.iter().map(|violation| violation.path().len()).sum();
    assert!(bytes < 5 << 20, "{bytes}");
    assert!(
        found
            .last()
            .unwrap()
            .to_string()
            .contains("limit of 32 times")
    );
}

#[test]
fn faults_under_another_variant_do_not_count_against_a_conversion() {
    let (key, options) = ("k".repeat(50_000), vec!["0"; 5000].join(","));
    let field = format!(r#"{{"type":"string","enum":["a"],"oneOf":[{options}]}}"#);
    let text = format!(
        r#"{{"message":"","requestedSchema":{{"type":"object","properties":{{"{key}":{field}}}}}}}"#
    );
    let params = mcp_wire::v2025_06_18::ElicitRequestParams::from_json(&text).unwrap();
    let converted: Converted<mcp_wire::v2025_11_25::ElicitRequestParams> =
        params.convert().unwrap();
    assert_eq!(written(&converted.value), parsed(&text));
}

#[test]
fn a_value_built_past_the_depth_limit_is_reported() {
    let deep = (0..20_000).fold(JsonValue::NULL, |inner, _| vec![inner].into());
    let result = CallToolResult::text("").with_structured_content(deep);
    let [violation] = &result.validate()[..] else {
        panic!()
    };
    assert!(violation.path().starts_with("/structuredContent/0/0"));
    assert!(violation.to_string().contains("limit of 128 levels"));
    let converted: Result<Converted<mcp_wire::v2025_11_25::CallToolResult>, _> = result.convert();
    assert!(
        converted
            .unwrap_err()
            .to_string()
            .contains("limit of 128 levels")
    );
}
