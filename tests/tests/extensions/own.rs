//! A private extension, made of a user's serde types.

use std::collections::BTreeMap;

use mcp_wire::v2025_11_25 as old;
use mcp_wire::v2026_07_28::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Count {
    table: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Counted {
    rows: f64,
}

impl McpRequest for Count {
    const METHOD: &'static str = "com.example/count";
    type Result = Counted;
}
impl ExtensionRequest for Count {}
impl ExtensionResult for Counted {}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Flushed;

impl ExtensionNotification for Flushed {
    const METHOD: &'static str = "notifications/com.example/flushed";
}
impl ExtensionResult for Flushed {}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Traced {
    #[serde(rename = "_meta")]
    meta: BTreeMap<String, u32>,
}

impl ExtensionNotification for Traced {
    const METHOD: &'static str = "notifications/com.example/traced";
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Counting {
    limit: u32,
}

impl ExtensionCapability for Counting {
    const ID: &'static str = "com.example/count";
}

fn meta() -> RequestMetaObject {
    RequestMetaObject::for_client(Implementation::new("demo", "1"))
}

fn count() -> Count {
    Count { table: "a".into() }
}

fn custom(params: &str) -> CustomRequest {
    CustomRequest::new(Count::METHOD).with_params(params.parse::<JsonObject>().unwrap())
}

#[test]
fn a_request_is_sent_matched_and_answered() {
    let line = ClientMessage::request(1, count().with_meta(meta())).to_string();
    let Ok(ClientMessage::Request(message)) = line.parse() else {
        panic!("{line}")
    };
    assert_eq!(message.request.parse_as(), Ok(Some(count())));
    let call = CustomRequest::try_from(message.request).unwrap();
    assert_eq!(call.parse_meta(), Ok(meta()));

    let line = ServerMessage::response(1, Counted { rows: 2.5 }).to_string();
    let expected = r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","rows":2.5}}"#;
    assert_eq!(line, expected);
    let result = Count::parse_response(&line).unwrap().into_result();
    assert_eq!(result, Ok(Counted { rows: 2.5 }));
}

#[test]
fn a_legacy_revision_gets_no_modern_members() {
    assert_eq!(
        old::ClientMessage::request(1, count()).to_string(),
        r#"{"jsonrpc":"2.0","id":1,"method":"com.example/count","params":{"table":"a"}}"#
    );
    assert_eq!(
        old::ServerMessage::response(1, Counted { rows: 2.5 }).to_string(),
        r#"{"jsonrpc":"2.0","id":1,"result":{"rows":2.5}}"#
    );
}

#[test]
fn another_method_is_no_match_and_no_error() {
    assert_eq!(CustomRequest::new("other").parse_as::<Count>(), Ok(None));
    let core = RequestFromClient::from(ListToolsRequest::new(PaginatedRequestParams::new(meta())));
    assert_eq!(core.parse_as::<Count>(), Ok(None));
}

#[test]
fn errors_name_the_member() {
    for (params, path) in [
        (r#"{"_meta":{},"table":5}"#, "/params/table"),
        (r#"{"_meta":{}}"#, "/params/table"),
        (r#"{"_meta":{},"table":"a","tabel":1}"#, "/params/tabel"),
        (r#"{"table":"a","_meta":5}"#, "/params/_meta"),
    ] {
        let error = custom(params).parse_as::<Count>().unwrap_err();
        assert_eq!((error.code(), error.path()), (-32602, path), "{params}");
    }
    for (result, path) in [
        (r#"{"resultType":"complete","rows":"x"}"#, "/result/rows"),
        (r#"{"resultType":"task","rows":1}"#, "/result/resultType"),
    ] {
        let line = format!(r#"{{"jsonrpc":"2.0","id":1,"result":{result}}}"#);
        let error = Count::parse_response(&line).unwrap_err();
        assert_eq!((error.code(), error.path()), (-32603, path), "{result}");
    }
}

#[test]
fn meta_is_read_with_its_path() {
    let error = custom("{}").parse_meta::<RequestMetaObject>().unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"/params/_meta: expected the member "_meta", found none"#
    );
    assert_eq!(custom("{}").parse_meta::<Option<JsonObject>>(), Ok(None));
    let faulty = custom(r#"{"_meta":{"io.modelcontextprotocol/protocolVersion":7}}"#);
    assert_eq!(
        faulty
            .parse_meta::<RequestMetaObject>()
            .unwrap_err()
            .to_string(),
        "/params/_meta/io.modelcontextprotocol~1protocolVersion: expected a string, found the number 7"
    );
}

#[test]
fn a_type_may_hold_its_own_meta() {
    let traced = Traced {
        meta: [("hop".to_owned(), 1)].into(),
    };
    let call = traced.with_meta(JsonObject::new().with("span", 2));
    let both = call.parse_as::<Traced>().unwrap().unwrap().meta;
    assert_eq!(both, [("hop".into(), 1), ("span".into(), 2)].into());
    let faulty = call.with_meta(JsonObject::new().with("span", "x"));
    let error = faulty.parse_as::<Traced>().unwrap_err();
    assert_eq!(error.path(), "/params/_meta/span");
}

#[test]
fn a_unit_struct_has_no_members() {
    assert_eq!(
        ServerMessage::notification(Flushed).to_string(),
        r#"{"jsonrpc":"2.0","method":"notifications/com.example/flushed"}"#
    );
    assert_eq!(
        ServerMessage::response(1, Flushed).to_string(),
        r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete"}}"#
    );
}

#[test]
fn a_result_with_no_json_form_is_an_internal_error_for_its_request() {
    #[derive(Serialize)]
    struct Rows(Vec<u32>);
    impl ExtensionResult for Rows {}

    for (message, words) in [
        (
            ServerMessage::response(7, Counted { rows: f64::NAN }),
            "NaN",
        ),
        (
            ServerMessage::response(7, Rows(vec![1])),
            "expected an object",
        ),
    ] {
        assert!(serde_json::to_string(&message).is_err());
        let Ok(ServerMessage::Error(response)) = message.to_string().parse() else {
            panic!("{message}")
        };
        assert_eq!((response.id, response.error.code), (Some(7.into()), -32603));
        assert!(response.error.message.contains(words), "{message}");
    }
}

#[test]
fn a_capability_is_declared_read_and_checked() {
    let declared = ClientCapabilities::new().with_extension(Counting { limit: 9 });
    assert_eq!(
        serde_json::to_string(&declared).unwrap(),
        r#"{"extensions":{"com.example/count":{"limit":9}}}"#
    );
    assert_eq!(declared.extension(), Ok(Some(Counting { limit: 9 })));
    assert_eq!(declared.check_extension::<Counting>(), Ok(()));

    let error = ClientCapabilities::new()
        .check_extension::<Counting>()
        .unwrap_err();
    assert_eq!(
        (error.code, error.data.unwrap().as_json()),
        (
            -32021,
            r#"{"requiredCapabilities":{"extensions":{"com.example/count":{}}}}"#
        )
    );
    let error = ServerCapabilities::new()
        .check_extension::<Counting>()
        .unwrap_err();
    assert_eq!(error.code, -32601);

    let odd = ServerCapabilities::from_json(r#"{"extensions":{"com.example/count":{}}}"#).unwrap();
    assert!(odd.has_extension::<Counting>());
    let error = odd.extension::<Counting>().unwrap_err();
    assert_eq!(error.path(), "/extensions/com.example~1count/limit");
}

#[test]
fn a_result_that_is_not_yet_the_answer_is_no_empty_success() {
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Loose {
        rows: Option<u32>,
        request_state: Option<String>,
    }
    struct Peek;
    impl McpRequest for Peek {
        const METHOD: &'static str = "com.example/peek";
        type Result = Loose;
    }

    let read = |result: &str| Peek::parse_response(&crate::response(result));
    for result in [
        r#"{"resultType":"input_required","inputRequests":{}}"#,
        r#"{"resultType":"task","taskId":"t"}"#,
    ] {
        let error = read(result).unwrap_err();
        assert_eq!((error.code(), error.path()), (-32603, "/result/resultType"));
    }
    assert!(read(r#"{"resultType":"complete"}"#).is_ok());
    // A type that takes part of it was written for it.
    assert!(read(r#"{"resultType":"input_required","requestState":"s"}"#).is_ok());
}
