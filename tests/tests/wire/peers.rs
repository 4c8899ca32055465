//! What real peers send against the schema.

use mcp_wire::v2025_11_25 as old;
use mcp_wire::v2026_07_28::*;

use crate::support::catalogue::{Decoding, sampled};
use crate::support::{assert_same, request, response, text};

/// In each revision from `since` on, `sent` is read as `meant`.
#[track_caller]
fn result_reads_as(since: &str, method: &str, sent: &str, meant: &str) {
    for revision in sampled().filter(|revision| revision.name >= since) {
        if let Some(parse) = revision.responses.get(method) {
            let json = |result| parse(&response(result)).unwrap().json;
            assert_eq!(json(sent), json(meant), "{}", revision.name);
        }
    }
}

fn path_refused(decode: Decoding, text: &str) -> String {
    decode(text).unwrap_err().path().to_owned()
}

#[test]
fn an_empty_list_is_an_empty_object_only_where_the_schema_wants_one() {
    for empty in ["[]", "[ \n ]"] {
        result_reads_as("", "ping", empty, "{}");
        result_reads_as("", "tools/call", empty, "{}");
        let sent = format!(
            r#"{{"_meta":{empty},"content":[{{"type":"text","text":"","annotations":{empty}}}]}}"#
        );
        result_reads_as("", "tools/call", &sent, &sent.replace(empty, "{}"));
        for revision in sampled() {
            for method in ["tools/call", "prompts/get"] {
                let sent = request(method, &format!(r#""name":"a","arguments":{empty},"x":[]"#));
                let meant = request(method, r#""name":"a","arguments":{},"x":[]"#);
                assert_same(
                    &(revision.client)(&sent).unwrap().json,
                    &meant,
                    revision.name,
                );
            }
            let custom = format!(r#"{{"params":{empty},"jsonrpc":"2.0","method":"x"}}"#);
            assert_same(
                &(revision.client)(&custom).unwrap().json,
                &custom.replace(empty, "{}"),
                "",
            );
            assert!(Envelope::parse(&custom).is_ok());
        }
    }
    for revision in sampled() {
        let inside = request("tools/call", r#""name":"a","arguments":{"a":[]}"#);
        assert_same(&(revision.client)(&inside).unwrap().json, &inside, "");
        for wrong in ["[1]", "[[]]", "[{}]"] {
            let sent = request("tools/call", &format!(r#""name":"a","arguments":{wrong}"#));
            assert_eq!(path_refused(revision.client, &sent), "/params/arguments");
        }
        for broken in ["{]", "[}", "[,]", r#"{"a":1,]"#] {
            let sent = request(
                "prompts/get",
                &format!(r#""name":"a","arguments":{broken}"#),
            );
            assert_eq!(
                (revision.client)(&sent).unwrap_err().code(),
                -32700,
                "{broken}"
            );
        }
        assert_eq!(path_refused(revision.client, "[]"), "");
    }
    assert!("[]".parse::<JsonObject>().is_err());
}

#[test]
fn null_is_an_empty_list_but_a_missing_list_is_refused() {
    for (method, key) in [
        ("tools/list", "tools"),
        ("prompts/get", "messages"),
        ("resources/read", "contents"),
        ("roots/list", "roots"),
    ] {
        result_reads_as(
            "",
            method,
            &format!(r#"{{"{key}":null}}"#),
            &format!(r#"{{"{key}":[]}}"#),
        );
        for revision in sampled() {
            assert_eq!(
                path_refused(revision.responses[method], &response("{}")),
                format!("/result/{key}")
            );
        }
    }
    result_reads_as(
        "",
        "completion/complete",
        r#"{"completion":{"values":null}}"#,
        r#"{"completion":{"values":[]}}"#,
    );
}

#[test]
fn a_boolean_switches_a_capability_and_nothing_else() {
    for revision in sampled() {
        let read = |name: &str, sent| revision.types[name](sent).unwrap().json;
        assert_same(
            &read(
                "ServerCapabilities",
                r#"{"tools":true,"prompts":false,"logging":true,"resources":{"subscribe":false},"experimental":{"a":true,"b":false,"c":{"d":true}},"x":true}"#,
            ),
            r#"{"tools":{},"logging":{},"resources":{"subscribe":false},"experimental":{"a":{},"c":{"d":true}},"x":true}"#,
            revision.name,
        );
        assert_eq!(
            read("ClientCapabilities", r#"{"roots":true,"sampling":false}"#),
            r#"{"roots":{}}"#
        );
        let twice = r#"{"experimental":{"a":false,"a":true}}"#;
        assert_eq!(
            path_refused(revision.types["ClientCapabilities"], twice),
            "/experimental/a"
        );
        let elsewhere = r#"{"type":"text","text":"","annotations":true}"#;
        assert_eq!(
            path_refused(revision.types["TextContent"], elsewhere),
            "/annotations"
        );
    }
    let nested = r#"{"elicitation":{"form":false,"url":true},"extensions":{"a/b":true}}"#;
    assert_eq!(
        text(&ClientCapabilities::from_json(nested).unwrap()),
        r#"{"elicitation":{"url":{}},"extensions":{"a/b":{}}}"#
    );
    for (modes, is_declared) in [
        (r#"{"form":false,"url":false}"#, false),
        (r#"{"form":false}"#, false),
        ("{}", true),
        (r#"{"vendor":false}"#, true),
    ] {
        let declared = ClientCapabilities::from_json(&format!(r#"{{"elicitation":{modes}}}"#));
        assert_eq!(
            declared.unwrap().elicitation.is_some(),
            is_declared,
            "{modes}"
        );
    }
    let deep = r#"{"tasks":{"requests":{"tools":{"call":true}}}}"#;
    assert_eq!(
        text(&old::ServerCapabilities::from_json(deep).unwrap()),
        deep.replace("true", "{}")
    );
}

#[test]
fn an_icons_sizes_may_be_one_string() {
    for (sent, meant) in [
        ("16x16  32x32 ", vec!["16x16", "32x32"]),
        ("any", vec!["any"]),
        ("", vec![]),
    ] {
        let icon = format!(r#"{{"src":"a:b","sizes":"{sent}"}}"#);
        assert_eq!(Icon::from_json(&icon).unwrap().sizes.unwrap(), meant);
        assert_eq!(old::Icon::from_json(&icon).unwrap().sizes.unwrap(), meant);
    }
}

#[test]
fn a_form_field_without_a_string_type_is_kept_whole() {
    for revision in sampled().filter(|revision| revision.name >= "2025-06-18") {
        for field in [
            r##"{"$ref":"#/$defs/a"}"##,
            r#"{"type":["string","null"]}"#,
            r#"{"type":null}"#,
            r#"{"anyOf":[{"type":"string"}]}"#,
        ] {
            let sent = format!(
                r#"{{"method":"elicitation/create","params":{{"message":"","requestedSchema":{{"type":"object","properties":{{"a":{field}}}}}}}}}"#
            );
            let decoded = revision.types["ElicitRequest"](&sent).unwrap();
            assert_same(&decoded.json, &sent, revision.name);
            assert!(
                decoded.debug.contains("Unknown(") && !decoded.violations.is_empty(),
                "{decoded:?}"
            );
        }
    }
    assert!(ContentBlock::from_json(r#"{"text":""}"#).is_err());
}

#[test]
fn legacy_structured_content_that_is_no_object_is_kept_and_typed_on_the_way_up() {
    for value in ["[1.50]", "5", "\"a\"", "false"] {
        let sent = format!(r#"{{"content":[],"structuredContent":{value}}}"#);
        let result = old::CallToolResult::from_json(&sent).unwrap();
        assert_eq!((&result.structured_content, text(&result)), (&None, sent));
        let modern: CallToolResult = result.convert().unwrap().value;
        assert_eq!(modern.structured_content.unwrap().as_json(), value);
    }
}

#[test]
fn an_error_may_be_a_string() {
    let sent = r#"{"jsonrpc":"2.0","id":7,"error":"bad\ncursor"}"#;
    let meant = RpcError::new(-32603, "bad\ncursor");
    assert_eq!(Envelope::parse(sent).unwrap().error(), Some(&meant));
    assert_eq!(sent.parse(), Ok(ServerMessage::error(7, meant.clone())));
    assert_eq!(
        old::PingRequest::parse_response(sent)
            .unwrap()
            .into_result(),
        Err(meant)
    );
}

#[test]
fn another_spelling_is_no_alias_and_the_error_names_it() {
    let error =
        ImageContent::from_json(r#"{"type":"image","data":"","Mime_Type":"a/b"}"#).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"/mimeType: expected the member "mimeType", found none ("Mime_Type" is spelt differently)"#
    );
}

#[test]
fn a_modern_client_never_answers() {
    let long = Decoder::new().with_max_bytes(1);
    for line in [
        "Server v1 ready",
        r#"{"jsonrpc":"2.0","id":1,"resu"#,
        "{}",
        r#"{"id":1,"method":"x"}"#,
    ] {
        assert!(
            !line.parse::<ServerMessage>().unwrap_err().needs_response(),
            "{line}"
        );
        assert!(
            !CallToolRequest::parse_response(line)
                .unwrap_err()
                .needs_response(),
            "{line}"
        );
        assert!(
            !long
                .decode::<ServerMessage>(line)
                .unwrap_err()
                .needs_response()
        );
        assert!(
            line.parse::<ClientMessage>().unwrap_err().needs_response(),
            "{line}"
        );
        assert!(
            line.parse::<old::ServerMessage>()
                .unwrap_err()
                .needs_response(),
            "{line}"
        );
    }
    assert!(
        !ServerMessage::from_slice(b"\xff")
            .unwrap_err()
            .needs_response()
    );
}
