//! What is kept and what is tolerated, in every revision.

use mcp_wire::v2026_07_28::*;

use crate::support::catalogue::{revision, sampled};
use crate::support::{META, assert_same, parsed, request, response};

/// Reads each `(input, output)` result in every revision, as the answer to `method`.
#[track_caller]
fn answers(method: &str, cases: &[(&str, &str)]) {
    for revision in sampled() {
        for (input, output) in cases {
            let decoded = revision.responses[method](&response(input)).unwrap();
            let mut found = parsed(&decoded.json);
            for filled in ["resultType", "ttlMs", "cacheScope"] {
                found["result"].as_object_mut().unwrap().remove(filled);
            }
            assert_same(&found.to_string(), &response(output), revision.name);
        }
    }
}

#[track_caller]
fn kept(method: &str, results: &[&str]) {
    answers(
        method,
        &results
            .iter()
            .map(|result| (*result, *result))
            .collect::<Vec<_>>(),
    );
}

#[test]
fn null_for_an_optional_member_is_absent() {
    answers(
        "tools/list",
        &[(
            r#"{"tools":[{"name":"a","description":null,"inputSchema":{}}],"nextCursor":null,"_meta":null}"#,
            r#"{"tools":[{"name":"a","inputSchema":{}}]}"#,
        )],
    );
    for revision in sampled() {
        for (input, output) in [
            (
                r#"{"jsonrpc":"2.0","id":1,"result":{},"error":null}"#,
                r#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
            ),
            (
                r#"{"jsonrpc":"2.0","id":null,"result":null,"error":{"code":1,"message":""}}"#,
                r#"{"jsonrpc":"2.0","error":{"code":1,"message":""}}"#,
            ),
            (
                r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":null}"#,
                r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#,
            ),
        ] {
            assert_eq!((revision.server)(input).unwrap().json, output);
        }
    }
}

#[test]
fn null_is_a_value_where_the_member_is_free_form_or_nullable() {
    let result = CallToolResult::from_json(r#"{"content":[],"structuredContent":null}"#).unwrap();
    assert_eq!(result.structured_content, Some(JsonValue::NULL));
    assert_eq!(
        RpcError::from_json(r#"{"code":1,"message":"","data":null}"#)
            .unwrap()
            .data,
        Some(JsonValue::NULL)
    );
    let task = r#"{"createdAt":"","lastUpdatedAt":"","status":"working","taskId":"t","ttl":null}"#;
    assert_eq!(
        revision("2025-11-25").types["Task"](task).unwrap().json,
        task
    );
}

#[test]
fn missing_result_type_and_cache_hints_take_their_defaults() {
    for hints in [
        "",
        r#","ttlMs":-3"#,
        r#","ttlMs":-0.5,"cacheScope":null,"resultType":null"#,
    ] {
        let result = ListPromptsResult::from_json(&format!(r#"{{"prompts":[]{hints}}}"#)).unwrap();
        assert_eq!(result, ListPromptsResult::new([]));
        assert_eq!(
            crate::support::text(&result),
            r#"{"resultType":"complete","prompts":[],"cacheScope":"private","ttlMs":0}"#
        );
    }
}

#[test]
fn missing_content_and_input_schema_take_their_defaults() {
    answers(
        "tools/call",
        &[
            (r#"{"isError":true}"#, r#"{"isError":true,"content":[]}"#),
            (r#"{"content":null}"#, r#"{"content":[]}"#),
        ],
    );
    let filled = r#"{"tools":[{"name":"a","inputSchema":{"type":"object"}}]}"#;
    answers(
        "tools/list",
        &[
            (r#"{"tools":[{"name":"a"}]}"#, filled),
            (r#"{"tools":[{"name":"a","inputSchema":null}]}"#, filled),
        ],
    );
}

#[test]
fn odd_tool_schemas_are_kept() {
    for schema in [
        "{}",
        "true",
        "[]",
        r#"{"properties":[]}"#,
        r#"{"type":"object","properties":{"a":true}}"#,
    ] {
        kept(
            "tools/list",
            &[&format!(
                r#"{{"tools":[{{"name":"a","inputSchema":{schema}}}]}}"#
            )],
        );
    }
}

#[test]
fn unknown_strings_and_content_types_are_kept_in_a_catch_all() {
    let unknown = r#"{"messages":[{"role":"narrator","content":{"frames":3,"type":"video"}}]}"#;
    kept("prompts/get", &[unknown]);
    let message = &GetPromptResult::from_json(unknown).unwrap().messages[0];
    assert_eq!(message.role, Role::Unknown("narrator".into()));
    assert!(matches!(&message.content, ContentBlock::Unknown(block) if block.len() == 2));
}

#[test]
fn values_out_of_range_and_relative_uris_are_kept() {
    kept(
        "resources/list",
        &[r#"{"resources":[{"name":"","uri":"../a","size":-1,"annotations":{"priority":12.5}}]}"#],
    );
}

#[test]
fn integers_may_be_spelled_as_any_whole_number() {
    for (spelling, size) in [
        ("7.0", 7),
        ("0.7e1", 7),
        ("700E-2", 7),
        ("-0", 0),
        ("9007199254740993.000", 9007199254740993),
    ] {
        let resource =
            Resource::from_json(&format!(r#"{{"name":"","uri":"","size":{spelling}}}"#)).unwrap();
        assert_eq!(resource.size, Some(size));
    }
    for spelling in [
        "7.5",
        "7.0000000000000000001",
        "1e19",
        "1e999999999999999999999999999999999999999999",
    ] {
        assert_eq!(
            Resource::from_json(&format!(r#"{{"name":"","uri":"","size":{spelling}}}"#))
                .unwrap_err()
                .path(),
            "/size"
        );
    }
}

#[test]
fn ids_are_exact_to_64_bits_and_strings_stay_strings() {
    for (id, written) in [
        ("18446744073709551615", None),
        ("-9223372036854775808", None),
        (r#""7""#, None),
        ("7.0", Some("7")),
    ] {
        let message = |id| format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"x"}}"#);
        for revision in sampled() {
            assert_eq!(
                (revision.client)(&message(id)).unwrap().json,
                message(written.unwrap_or(id))
            );
        }
    }
    assert_ne!(RequestId::from("7"), RequestId::from(7));
    assert_eq!(RequestId::LargeInteger(7), RequestId::Integer(7));
}

#[test]
fn a_byte_order_mark_and_line_ends_are_skipped() {
    let clean = request("tools/list", "");
    let saved = format!("\u{feff}{clean}\r\n");
    assert_eq!(saved.parse::<ClientMessage>(), clean.parse());
    assert_eq!(
        ClientMessage::from_slice(saved.as_bytes())
            .unwrap()
            .method(),
        Some("tools/list")
    );
}

#[test]
fn escapes_are_read_in_keys_and_strings_and_half_a_pair_is_replaced() {
    let block = TextContent::from_json(r#"{"t\u0079pe":"te\u0078t","text":"\ud83d\ude00|\ud83d|\ude00|\ud83d\u0041|\b\f\n\r\t\"\\\/","a\"b":1}"#).unwrap();
    assert_eq!(
        block.text,
        "😀|\u{fffd}|\u{fffd}|\u{fffd}A|\u{8}\u{c}\n\r\t\"\\/"
    );
    assert_eq!(block.extra.keys().collect::<Vec<_>>(), ["a\"b"]);
}

#[test]
fn a_special_character_is_found_at_any_place_in_a_string() {
    for length in 0..200 {
        let padding = "é".repeat(length / 2) + &"x".repeat(length % 2);
        for (escape, character) in [("\\n", "\n"), ("\\\"", "\""), ("", "")] {
            let json = format!(r#"{{"text":"{padding}{escape}{padding}","type":"text"}}"#);
            assert_eq!(
                ContentBlock::from_json(&json).unwrap().as_text().unwrap(),
                format!("{padding}{character}{padding}")
            );
        }
        assert_eq!(
            JsonValue::from_json(&format!("\"{padding}\u{1f}{padding}\""))
                .unwrap_err()
                .code(),
            RpcError::PARSE_ERROR
        );
    }
}

#[test]
fn a_sibling_variants_member_does_not_change_the_variant() {
    let read = |json| ReadResourceContent::from_json(json).unwrap();
    assert!(
        read(r#"{"text":5,"uri":"","blob":""}"#)
            .as_blob_resource_contents()
            .is_some()
    );
    assert!(
        read(r#"{"text":null,"uri":"","blob":""}"#)
            .as_blob_resource_contents()
            .is_some()
    );
    assert_eq!(
        read(r#"{"blob":"","uri":"","text":"t"}"#),
        read(r#"{"text":"t","uri":"","blob":""}"#)
    );
    let audio =
        ContentBlock::from_json(r#"{"text":[],"data":"","mimeType":"","type":"audio"}"#).unwrap();
    assert!(audio.as_audio_content().unwrap().extra.contains_key("text"));
    let titled =
        PrimitiveSchemaDefinition::from_json(r#"{"enum":["a"],"type":"string","enumNames":["A"]}"#)
            .unwrap();
    assert!(titled.as_legacy_titled_enum_schema().is_some());
}

#[test]
fn params_may_come_before_the_method() {
    let text = format!(
        r#"{{"params":{{"name":"a",{META}}},"id":7,"method":"tools/call","jsonrpc":"2.0"}}"#
    );
    for revision in sampled() {
        assert!((revision.client)(&text).unwrap().holds("CallToolRequest"));
    }
}

#[test]
fn an_unknown_method_is_custom_and_keeps_everything() {
    let text = r#"{"jsonrpc":"2.0","id":1,"method":"com.example/x","params":{"n":1.10},"hop":2}"#;
    let ClientMessage::Request(message) = text.parse().unwrap() else {
        panic!()
    };
    assert_eq!(message.to_string(), text);
    let custom = CustomRequest::try_from(message.request).unwrap();
    assert_eq!(
        custom
            .parse_params::<std::collections::HashMap<String, bool>>()
            .unwrap_err()
            .path(),
        "/params/n"
    );
    assert!(
        (revision("2026-07-28").client)(r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#)
            .unwrap()
            .holds("CustomRequest")
    );
}

#[test]
fn a_forms_fields_keep_their_order_and_an_absent_mode_stays_absent() {
    let form = r#"{"message":"m","requestedSchema":{"type":"object","properties":{"z":{"type":"boolean"},"a":{"type":"boolean"}}}}"#;
    for text in [form.to_owned(), form.replacen('{', r#"{"mode":"form","#, 1)] {
        assert_eq!(
            crate::support::text(&ElicitRequestParams::from_json(&text).unwrap()),
            text
        );
    }
}

#[test]
fn a_forms_answer_keeps_fractions_and_large_integers() {
    let answer =
        r#"{"action":"accept","content":{"kg":2.5,"n":9007199254740993,"ok":true,"s":"7"}}"#;
    for name in ["2025-06-18", "2025-11-25", "2026-07-28"] {
        assert_eq!(
            revision(name).types["ElicitResult"](answer).unwrap().json,
            answer
        );
    }
}

#[test]
fn ids_are_ordered_by_value() {
    let ids = [RequestId::from(-1), 2.into(), u64::MAX.into(), "1".into()];
    assert!(ids.is_sorted_by(|a, b| a < b));
}
