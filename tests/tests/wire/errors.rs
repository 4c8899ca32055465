//! What is refused, and what the error says, in every revision.

use mcp_wire::v2026_07_28::*;

use crate::support::catalogue::sampled;
use crate::support::{META, request};

#[track_caller]
fn refused(text: &str, code: i64, id: Option<i32>, path: &str) {
    for revision in sampled() {
        let error = (revision.client)(text).expect_err(text);
        let found = (error.code(), error.request_id().cloned(), error.path());
        assert_eq!(
            found,
            (code, id.map(RequestId::from), path),
            "{} {text}: {error}",
            revision.name
        );
    }
}

#[test]
fn broken_json_is_a_parse_error_even_behind_another_fault() {
    let good = request("tools/call", r#""name":"é""#);
    for end in (0..good.len()).filter(|&end| good.is_char_boundary(end)) {
        refused(&good[..end], -32700, None, "");
    }
    for members in [
        r#""name":5,"x":01"#,
        r#""name":"a","#,
        r#""x":[1,]"#,
        r#""x":"\q""#,
        r#""x":"\u12""#,
        "\"x\":\"\t\"",
        r#""x":nul"#,
        r#""x":1."#,
        r#""x":NaN"#,
        r#""x":[1}"#,
        "5:1",
    ] {
        refused(&request("tools/call", members), -32700, None, "");
    }
    for tail in ["x", "{}", "\0", "\u{feff}"] {
        refused(&format!("{good}{tail}"), -32700, None, "");
    }
    let error = ClientMessage::from_slice(b"{\"a\":\"\xff\"}").unwrap_err();
    assert_eq!(
        (error.code(), error.message().contains("not UTF-8")),
        (-32700, true)
    );
}

#[test]
fn a_broken_envelope_is_an_invalid_request_and_keeps_a_usable_id() {
    for (text, id, path) in [
        ("5", None, ""),
        ("null", None, ""),
        (r#"[{"jsonrpc":"2.0","id":1,"method":"x"}]"#, None, ""),
        (r#"{"method":"x","id":1}"#, Some(1), "/jsonrpc"),
        (
            r#"{"jsonrpc":2.0,"method":"x","id":1}"#,
            Some(1),
            "/jsonrpc",
        ),
        (r#"{"jsonrpc":"2.0","method":5,"id":1}"#, Some(1), "/method"),
        (r#"{"jsonrpc":"2.0","id":1}"#, Some(1), ""),
        (r#"{"jsonrpc":"2.0","method":"x","id":null}"#, None, "/id"),
        (r#"{"jsonrpc":"2.0","method":"x","id":1.5}"#, None, "/id"),
        (
            r#"{"jsonrpc":"2.0","method":"x","id":18446744073709551616}"#,
            None,
            "/id",
        ),
        (
            r#"{"jsonrpc":"2.0","method":"x","id":1,"id":2}"#,
            None,
            "/id",
        ),
        (
            r#"{"jsonrpc":"2.0","method":"x","m\u0065thod":"y","id":1}"#,
            Some(1),
            "/method",
        ),
        (r#"{"jsonrpc":"2.0","result":{}}"#, None, "/id"),
        (
            r#"{"jsonrpc":"2.0","id":1,"result":{},"error":{"code":1,"message":""}}"#,
            Some(1),
            "",
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"result":{},"method":"x"}"#,
            Some(1),
            "",
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"error":{"code":"1","message":""}}"#,
            Some(1),
            "/error/code",
        ),
        (
            r#"{"method":"tools/call","params":{"name":5},"id":1}"#,
            Some(1),
            "/jsonrpc",
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"notifications/cancelled","params":{"requestId":1}}"#,
            Some(1),
            "/id",
        ),
        (
            &request("tools/list", "").replace(r#""id":7,"#, ""),
            None,
            "/id",
        ),
    ] {
        refused(text, -32600, id, path);
    }
}

#[test]
fn a_null_in_place_of_the_method_or_outcome_is_named() {
    for (key, expected) in [
        ("method", "a string"),
        ("result", "an object"),
        ("error", "an object"),
    ] {
        let text = format!(r#"{{"jsonrpc":"2.0","{key}" : null,"id":1}}"#);
        refused(&text, -32600, Some(1), &format!("/{key}"));
        assert_eq!(
            text.parse::<ServerMessage>().unwrap_err().message(),
            format!("/{key}: expected {expected}, found null")
        );
    }
}

#[test]
fn broken_json_is_quoted_as_it_stands() {
    let error = "{\"a\":\"\tb\"}".parse::<ClientMessage>().unwrap_err();
    assert!(error.message().ends_with(r#"found `\tb"}`"#), "{error}");
}

#[test]
fn bad_params_name_their_member_whatever_the_order() {
    for (members, path) in [
        ("", "/params/name"),
        (r#""name":null"#, "/params/name"),
        (r#""name":"a","name":"b""#, "/params/name"),
        (r#""name":"a","arguments":"{}""#, "/params/arguments"),
    ] {
        refused(&request("tools/call", members), -32602, Some(7), path);
    }
    refused(
        &request("prompts/get", r#""name":"a","arguments":{"a/b~":1}"#),
        -32602,
        Some(7),
        "/params/arguments/a~1b~0",
    );
    refused(
        &request("prompts/get", r#""name":"a","arguments":{"a":"","a":""}"#),
        -32602,
        Some(7),
        "/params/arguments/a",
    );
    refused(
        &request(
            "completion/complete",
            r#""argument":{"name":"","value":""},"ref":{"name":1,"type":"ref/prompt"}"#,
        ),
        -32602,
        Some(7),
        "/params/ref/name",
    );
    refused(
        &request(
            "completion/complete",
            r#""argument":{"name":"","value":""},"ref":{"type":"x","type":"ref/prompt"}"#,
        ),
        -32602,
        Some(7),
        "/params/ref/type",
    );
    refused(
        &format!(
            r#"{{"params":{{"uri":[],{META}}},"method":"resources/read","jsonrpc":"2.0","id":7}}"#
        ),
        -32602,
        Some(7),
        "/params/uri",
    );
    refused(
        r#"{"jsonrpc":"2.0","id":7,"method":"tools/call"}"#,
        -32602,
        Some(7),
        "/params",
    );
    refused(
        r#"{"jsonrpc":"2.0","id":7,"method":"x","params":[1]}"#,
        -32602,
        Some(7),
        "/params",
    );
}

#[test]
fn the_error_is_a_response_that_can_be_sent_as_it_is() {
    let error = request("tools/call", r#""name":[]"#)
        .parse::<ClientMessage>()
        .unwrap_err();
    assert!(error.needs_response());
    assert_eq!(
        error.to_response().to_string(),
        r#"{"jsonrpc":"2.0","id":7,"error":{"code":-32602,"message":"/params/name: expected a string, found an array"}}"#
    );
    assert_eq!(RpcError::from(error).code, -32602);
}

#[test]
fn notifications_and_responses_are_not_answered() {
    for (text, needs_response) in [
        (
            r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{}}"#,
            false,
        ),
        (r#"{"jsonrpc":"2.0","method":"tools/list"}"#, false),
        (r#"{"jsonrpc":"2.0","id":1,"result":5}"#, false),
        (r#"{"id":1,"error":5}"#, false),
        (r#"{"jsonrpc":"2.0","method":1}"#, true),
        ("{", true),
    ] {
        assert_eq!(
            text.parse::<ClientMessage>().unwrap_err().needs_response(),
            needs_response,
            "{text}"
        );
    }
}

#[test]
fn the_message_quotes_only_a_short_piece_on_one_line() {
    let long = "é\\n".repeat(100_000);
    for members in [
        format!(r#""name":"a","arguments":"{long}""#),
        format!(r#""name":"a","arguments":{{"{long}":1}}"#),
        format!("\n{long}"),
    ] {
        let message = request("prompts/get", &members)
            .parse::<ClientMessage>()
            .unwrap_err()
            .to_string();
        assert!(
            message.chars().count() < 400 && !message.contains('\n'),
            "{message}"
        );
    }
}
