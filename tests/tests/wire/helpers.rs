use std::time::Duration;

use mcp_wire::v2026_07_28::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::written;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    item: String,
    count: Option<u8>,
}

fn order() -> Order {
    Order {
        item: "tea".into(),
        count: None,
    }
}

fn call() -> CallToolRequestParams {
    CallToolRequestParams::new(
        RequestMetaObject::for_client(Implementation::new("c", "1")),
        "buy",
    )
}

macro_rules! in_every_revision {
    ($($revision:ident),*) => {$(
        #[test]
        fn $revision() {
            use mcp_wire::$revision::*;
            let content = |result: CallToolResult| written(&result)["content"][0].clone();
            assert_eq!(content(CallToolResult::image("AA==", "image/png")), json!({"type": "image", "data": "AA==", "mimeType": "image/png"}));
            let file = ReadResourceContent::text("a:b", "body").with_mime_type("text/plain");
            assert_eq!((file.uri(), file.as_text()), ("a:b", Some("body")));
            assert_eq!(content(CallToolResult::resource(file))["resource"], json!({"uri": "a:b", "text": "body", "mimeType": "text/plain"}));
            assert_eq!(written(&ReadResourceContent::blob("a:b", "AA==")), json!({"uri": "a:b", "blob": "AA=="}));
            assert_eq!(PromptMessage::assistant(ContentBlock::text("a")).role, Role::Assistant);
            assert_eq!(SamplingMessage::user(TextContent::new("a")).content.as_text(), Some("a"));
            assert!(LoggingLevel::Debug < LoggingLevel::Notice && LoggingLevel::Critical < LoggingLevel::Alert);

            let failure = CallToolResult::from_error(&"x".parse::<u8>().unwrap_err());
            assert_eq!((failure.is_error, failure.as_text()), (Some(true), Some("invalid digit found in string")));

            let text = crate::support::request("tools/call", r#""name":"a","arguments":{"item":"tea","count":-1}"#);
            let params = CallToolRequest::from_json(&text).unwrap().params;
            assert_eq!(params.parse_arguments::<Order>().unwrap_err().path(), "/params/arguments/count");
            assert_eq!(params.try_with_arguments(&order()).unwrap().parse_arguments(), Ok(order()));
            let text = crate::support::request("prompts/get", r#""name":"a""#);
            let params = GetPromptRequest::from_json(&text).unwrap().params;
            assert_eq!(params.parse_arguments::<Order>().unwrap_err().path(), "/params/arguments/item");
            assert_eq!(params.with_arguments([("item", "tea")]).parse_arguments(), Ok(order()));

            let list = RequestFromClient::from_json(&crate::support::request("tools/list", "")).unwrap();
            assert_eq!(ServerCapabilities::new().check_request(&list).unwrap_err().code, -32601);
            assert_eq!(ServerCapabilities::new().with_tools(ListChangedCapability::new()).check_request(&list), Ok(()));
        }
    )*};
}

in_every_revision!(
    v2024_11_05,
    v2025_03_26,
    v2025_06_18,
    v2025_11_25,
    v2026_07_28
);

#[test]
fn a_failure_tells_its_sources() {
    #[derive(Debug)]
    struct Failed(RpcError);
    impl std::fmt::Display for Failed {
        fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("cannot buy")
        }
    }
    impl std::error::Error for Failed {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&self.0)
        }
    }
    assert_eq!(
        CallToolResult::from_error(&Failed(RpcError::new(1, "closed"))).as_text(),
        Some("cannot buy: closed (1)")
    );
}

#[test]
fn structured_content_is_typed_both_ways() {
    let result = CallToolResult::structured(&order()).unwrap();
    assert_eq!(
        (result.parse_structured_content(), result.as_text()),
        (Ok(Some(order())), Some(r#"{"item":"tea","count":null}"#))
    );
    assert_eq!(
        result
            .parse_structured_content::<Vec<u8>>()
            .unwrap_err()
            .path(),
        "/structuredContent"
    );
    assert_eq!(
        CallToolResult::audio("", "").parse_structured_content::<Order>(),
        Ok(None)
    );
    assert!(
        CallToolResult::structured(&[1]).is_ok()
            && mcp_wire::v2025_06_18::CallToolResult::structured(&[1]).is_err()
    );
}

#[test]
fn a_forms_answer_is_typed_both_ways() {
    let answer = ElicitResult::accept(&order()).unwrap();
    assert_eq!(
        written(&answer),
        json!({"action": "accept", "content": {"item": "tea"}})
    );
    assert_eq!(
        (
            answer.parse_content(),
            ElicitResult::decline().parse_content::<Order>()
        ),
        (Ok(Some(order())), Ok(None))
    );
    assert_eq!(
        answer
            .with_content([("item", 2)])
            .parse_content::<Order>()
            .unwrap_err()
            .path(),
        "/content/item"
    );
    assert!(
        ElicitResult::accept(&json!({"nested": {}}))
            .unwrap_err()
            .to_string()
            .starts_with("/nested")
    );
}

#[test]
fn a_retry_carries_this_rounds_responses_and_state_only() {
    let form = ElicitFormSchema::empty().with_required_field("item", StringSchema::new());
    assert_eq!(
        written(&form),
        json!({"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]})
    );
    let asks = InputRequiredResult::new()
        .with_input_request("what", ElicitRequest::form("?", form))
        .with_request_state("s1");
    let answers: InputResponses = asks
        .requests()
        .map(|(key, _)| (key, ElicitResult::cancel()))
        .collect();
    let retry = call().retry(&asks, answers);
    assert_eq!(
        (retry.request_state.as_deref(), retry.input_response("what")),
        (Some("s1"), Ok(Some(ElicitResult::cancel())))
    );
    assert_eq!(retry.input_response::<ElicitResult>("other"), Ok(None));
    let error = retry.input_response::<ListRootsResult>("what").unwrap_err();
    assert_eq!(
        (
            error.code,
            error.message.starts_with("/params/inputResponses/what: ")
        ),
        (-32602, true)
    );
    assert_eq!(
        retry.retry(&InputRequiredResult::new(), InputResponses::new()),
        call()
    );
}

#[test]
fn request_meta_holds_trace_context_and_the_log_level() {
    let meta = call()
        .meta
        .with_traceparent("00-a-b-01")
        .with_baggage("k=v");
    assert_eq!(
        (meta.traceparent().as_deref(), meta.tracestate()),
        (Some("00-a-b-01"), None)
    );
    assert_eq!(written(&meta)["baggage"], "k=v");
    assert!(!meta.wants_log(&LoggingLevel::Emergency));
    let meta = meta.with_log_level(LoggingLevel::Warning);
    assert!(meta.wants_log(&LoggingLevel::Warning) && !meta.wants_log(&LoggingLevel::Notice));
}

#[test]
fn cache_hints_are_durations() {
    let result = ListToolsResult::new([]).with_ttl(Duration::from_micros(2_500_900));
    assert_eq!(
        (result.ttl_ms, result.ttl()),
        (2500, Duration::from_millis(2500))
    );
    assert_eq!(
        ReadResourceResult::new([]).with_ttl(Duration::MAX).ttl_ms,
        u64::MAX
    );
}

#[test]
fn a_missing_client_capability_gives_the_specifications_error() {
    let form = || InputRequest::from(ElicitRequest::form("?", ElicitFormSchema::empty()));
    let url = || {
        InputRequest::from(ElicitRequest::new(ElicitRequestUrlParams::new(
            "?",
            "https://example.com",
        )))
    };
    let tools = || {
        InputRequest::from(CreateMessageRequest::new(
            CreateMessageRequestParams::new(1, []).with_tools([]),
        ))
    };
    for (declared, request, missing) in [
        ("{}", form(), Some(json!({"elicitation": {}}))),
        (r#"{"elicitation":{}}"#, form(), None),
        (
            r#"{"elicitation":{}}"#,
            url(),
            Some(json!({"elicitation": {"url": {}}})),
        ),
        (
            r#"{"elicitation":{"url":{}}}"#,
            form(),
            Some(json!({"elicitation": {"form": {}}})),
        ),
        (r#"{"elicitation":{"url":{}}}"#, url(), None),
        (
            r#"{"sampling":{}}"#,
            tools(),
            Some(json!({"sampling": {"tools": {}}})),
        ),
        (r#"{"sampling":{"tools":{}}}"#, tools(), None),
    ] {
        let error = ClientCapabilities::from_json(declared)
            .unwrap()
            .check_request(&request)
            .err();
        let found = error.map(|error| {
            (
                error.code,
                written(&error.data)["requiredCapabilities"].clone(),
            )
        });
        assert_eq!(
            found,
            missing.map(|missing| (-32021, missing)),
            "{declared}"
        );
    }
    let asks = InputRequiredResult::new()
        .with_input_request("a", url())
        .with_input_request("b", ListRootsRequest::new())
        .with_input_request("c", form());
    let error = ClientCapabilities::new()
        .check_input_required(&asks)
        .unwrap_err();
    assert_eq!(
        written(&error.data)["requiredCapabilities"],
        json!({"elicitation": {"url": {}, "form": {}}, "roots": {}})
    );
}

#[test]
fn legacy_capabilities_give_legacy_errors_and_ask_only_for_what_exists() {
    use mcp_wire::{v2024_11_05 as oldest, v2025_11_25 as old};
    let forms = old::ClientCapabilities::new().with_elicitation(old::ClientElicitation::new());
    assert_eq!(
        forms
            .check_request(&old::ListRootsRequest::new().into())
            .unwrap_err()
            .code,
        -32601
    );
    let url = old::ElicitRequest::new(old::ElicitRequestUrlParams::new(
        "e",
        "?",
        "https://example.com",
    ));
    assert_eq!(forms.check_request(&url.into()).unwrap_err().code, -32602);

    let complete = r#"{"method":"completion/complete","params":{"argument":{"name":"","value":""},"ref":{"type":"ref/prompt","name":""}}}"#;
    assert_eq!(
        oldest::ServerCapabilities::new().check_request(&Decode::from_json(complete).unwrap()),
        Ok(())
    );
    assert!(
        old::ServerCapabilities::new()
            .check_request(&Decode::from_json(complete).unwrap())
            .is_err()
    );
    let reads = old::ServerCapabilities::new()
        .with_resources(old::ServerCapabilitiesResources::new().with_subscribe(false));
    assert!(
        reads
            .check_request(
                &old::SubscribeRequest::new(old::SubscribeRequestParams::new("a:b")).into()
            )
            .is_err()
    );
}
