//! A result is typed by its request or, without one, by what it shows.

use mcp_wire::v2026_07_28::*;
use serde::{Deserialize, Serialize};

use crate::support::catalogue::{revision, sampled};
use crate::support::{assert_same, response};

fn told(result: &str) -> ResultFromServer {
    let ServerMessage::Response(message) = response(result).parse().unwrap() else {
        panic!()
    };
    message.result
}

#[test]
fn the_result_type_outranks_a_telling_member_wherever_it_stands() {
    for result in [
        r#"{"content":[],"resultType":"input_required"}"#,
        r#"{"resultType":"input_required","content":[]}"#,
    ] {
        assert!(told(result).as_input_required_result().is_some());
        let outcome = CallToolRequest::parse_response(&response(result))
            .unwrap()
            .into_result()
            .unwrap();
        assert!(outcome.as_input_required_result().is_some());
    }
}

#[test]
fn two_telling_members_give_the_same_variant_in_either_order() {
    assert_eq!(
        told(r#"{"content":[],"tools":[]}"#),
        told(r#"{"tools":[],"content":[]}"#)
    );
    assert!(
        told(r#"{"tools":5,"content":[]}"#)
            .as_call_tool_result()
            .is_some()
    );
    assert!(
        told(r#"{"_meta":{"io.modelcontextprotocol/subscriptionId":1},"content":[]}"#)
            .as_call_tool_result()
            .is_some()
    );
    assert!(
        told(r#"{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}"#)
            .as_subscriptions_listen_result()
            .is_some()
    );
}

#[test]
fn whatever_does_not_fit_is_kept_whole() {
    for result in [
        "{}",
        r#"{"content":[{"type":"text","text":5}]}"#,
        r#"{"resultType":"task","content":[]}"#,
        r#"{"_meta":5,"resultType":[]}"#,
        r#"{"structuredContent":{}}"#,
    ] {
        for revision in
            sampled().filter(|revision| revision.is_modern() || !result.contains("task"))
        {
            let decoded = (revision.server)(&response(result)).unwrap();
            assert!(decoded.holds("GenericResult"), "{}", decoded.debug);
            assert_same(&decoded.json, &response(result), revision.name);
        }
    }
    assert_eq!(
        crate::support::text(&EmptyResult::new()),
        r#"{"resultType":"complete"}"#
    );
}

#[test]
fn a_malformed_result_is_an_error_with_id_and_path() {
    for revision in sampled() {
        for (result, path) in [
            (
                r#"{"content":[{"type":"text","text":""},{"data":"","type":"image"}]}"#,
                "/result/content/1/mimeType",
            ),
            ("[1]", "/result"),
            (r#"{"content":[],"content":[]}"#, "/result/content"),
        ] {
            let error = revision.responses["tools/call"](&response(result)).unwrap_err();
            assert_eq!(
                (error.code(), error.request_id(), error.path()),
                (-32603, Some(&7.into()), path)
            );
        }
    }
}

#[test]
fn a_result_type_that_the_method_does_not_allow_is_an_error() {
    let asks = response(r#"{"resultType":"input_required","requestState":"s"}"#);
    assert_eq!(
        ListToolsRequest::parse_response(&asks).unwrap_err().path(),
        "/result/resultType"
    );
    assert_eq!(
        CallToolRequest::parse_response(&response(r#"{"resultType":"later"}"#))
            .unwrap_err()
            .path(),
        "/result/resultType"
    );
    assert!(
        ReadResourceRequest::parse_response(&asks).is_ok()
            && GetPromptRequest::parse_response(&asks).is_ok()
    );
}

#[test]
fn the_peers_error_is_a_value_and_a_request_is_no_response() {
    let text = r#"{"jsonrpc":"2.0","id":7,"error":{"code":-1,"message":"no","why":1}}"#;
    let response = CallToolRequest::parse_response(text).unwrap();
    assert_eq!(
        (response.to_string(), response.request_id()),
        (text.to_owned(), Some(&7.into()))
    );
    assert_eq!(response.into_result().unwrap_err().code, -1);
    assert_eq!(
        CallToolRequest::parse_response(r#"{"jsonrpc":"2.0","id":7,"method":"x"}"#)
            .unwrap_err()
            .code(),
        -32600
    );
}

#[test]
fn a_client_that_learns_the_id_first_types_the_result_afterwards() {
    let ServerMessage::Response(message) = response(r#"{"isError":true}"#).parse().unwrap() else {
        panic!()
    };
    assert_eq!(
        CallToolRequest::parse_result(&message),
        Ok(CallToolResult::new([]).with_is_error(true).into())
    );
    assert!(
        ListToolsRequest::parse_result(&message)
            .unwrap_err()
            .message
            .starts_with("/result/tools")
    );
    assert!(CallToolResult::try_from(message.result).is_err());
}

#[test]
fn tasks_answer_the_requests_that_can_carry_one() {
    use mcp_wire::v2025_11_25 as tasks;
    let task = r#"{"createdAt":"","lastUpdatedAt":"","status":"working","taskId":"t","ttl":5}"#;
    for method in ["tools/call", "sampling/createMessage", "elicitation/create"] {
        let read = revision("2025-11-25").responses[method];
        assert!(
            read(&response(&format!(r#"{{"task":{task}}}"#)))
                .unwrap()
                .holds("CreateTaskResult")
        );
        assert_eq!(
            read(&response(r#"{"task":{}}"#)).unwrap_err().path(),
            "/result/task/createdAt"
        );
    }
    let tasks::ServerMessage::Response(message) = response(task).parse().unwrap() else {
        panic!()
    };
    assert!(
        message.result.as_generic_result().is_some(),
        "getting and cancelling answer alike"
    );
    assert_eq!(
        tasks::CancelTaskResult::try_from(message.result)
            .unwrap()
            .task_id,
        "t"
    );
}

#[test]
fn an_extension_method_gets_the_same_errors() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Count {
        rows: Vec<u8>,
    }
    struct CountRequest;
    impl McpRequest for CountRequest {
        const METHOD: &'static str = "com.example/count";
        type Result = Count;
    }
    let good = response(r#"{"rows":[1]}"#);
    assert_eq!(
        CountRequest::parse_response(&good).unwrap().to_string(),
        good
    );
    let error = CountRequest::parse_response(&response(r#"{"rows": [1, 256]}"#)).unwrap_err();
    assert_eq!(
        (error.code(), error.request_id(), error.path()),
        (-32603, Some(&7.into()), "/result/rows/1")
    );
    let error = CountRequest::parse_response(&response("[[1]]")).unwrap_err();
    assert_eq!((error.code(), error.path()), (-32603, "/result"));
}

#[test]
fn a_tool_result_keeps_its_variant_beside_a_member_that_tells_another() {
    for revision in sampled() {
        for key in ["resources", "contents", "messages", "tools", "prompts"] {
            let text = response(&format!(
                r#"{{"{key}":[],"content":[],"resultType":"complete"}}"#
            ));
            let decoded = (revision.server)(&text).unwrap();
            assert!(decoded.holds("CallToolResult"), "{}", decoded.debug);
            assert_same(&decoded.json, &text, revision.name);
        }
    }
}

#[test]
fn taking_out_a_result_that_did_not_fit_says_why() {
    let error = CallToolResult::try_from(told(r#"{"content":[{"type":"text","text":5}]}"#));
    assert_eq!(
        error.unwrap_err().message,
        "/content/0/text: expected a string, found the number 5"
    );
}

#[test]
fn a_declared_key_twice_is_refused_whichever_value_fits() {
    for revision in sampled() {
        for (result, path) in [
            (r#"{"tools":5,"tools":[]}"#, "/result/tools"),
            (r#"{"tools":[],"tools":5}"#, "/result/tools"),
            (r#"{"tools": [{}], "a": 1, "tools": []}"#, "/result/tools"),
            (
                r#"{"isError":1,"content":[],"isError":true}"#,
                "/result/isError",
            ),
        ] {
            let error = (revision.server)(&response(result)).expect_err(result);
            assert_eq!((error.request_id(), error.path()), (Some(&7.into()), path));
            assert!(error.to_string().ends_with("found it twice"), "{error}");
        }
    }
    assert!(
        told(r#"{"tools":5,"a":1,"a":2}"#)
            .as_generic_result()
            .is_some()
    );
}
