use mcp_wire::{ConvertError, ConvertTo, Converted, Decode, LegacySession};
use mcp_wire::{
    v2024_11_05 as v1, v2025_03_26 as v2, v2025_06_18 as v3, v2025_11_25 as v4, v2026_07_28 as v5,
};
use serde_json::json;

use crate::support::{request, written};

fn convert<A: Decode + ConvertTo<B>, B>(json: &str) -> Result<Converted<B>, ConvertError> {
    A::from_json(json).unwrap().convert()
}

fn unsayable<A: Decode + ConvertTo<B>, B: std::fmt::Debug>(json: &str) -> String {
    convert::<A, B>(json).unwrap_err().path().to_owned()
}

#[test]
fn going_down_drops_and_lists_and_vendor_members_survive() {
    let list = r#"{"ttlMs":5,"tools":[{"name":"a","title":"A","inputSchema":{"type":"object","n":1.50},"x":1}],"_meta":{"k":1}}"#;
    let Converted { value, mut dropped } =
        convert::<v5::ListToolsResult, v1::ListToolsResult>(list).unwrap();
    dropped.sort();
    assert_eq!(
        dropped,
        ["/cacheScope", "/resultType", "/tools/0/title", "/ttlMs"]
    );
    assert_eq!(
        crate::support::text(&value),
        r#"{"tools":[{"inputSchema":{"type":"object","n":1.50},"name":"a","x":1}],"_meta":{"k":1}}"#
    );
}

#[test]
fn going_up_fills_defaults_and_types_vendor_members() {
    let list = r#"{"tools":[{"name":"a","title":"A","icons":null,"inputSchema":{}}]}"#;
    let Converted { value, dropped } =
        convert::<v1::ListToolsResult, v5::ListToolsResult>(list).unwrap();
    assert_eq!(
        (value.tools[0].title.as_deref(), value.tools[0].extra.len()),
        (Some("A"), 0)
    );
    assert_eq!(
        (value.ttl_ms, value.cache_scope, dropped),
        (
            0,
            v5::CacheScope::Private,
            vec!["/tools/0/icons".to_owned()]
        )
    );
    assert_eq!(
        unsayable::<v1::Tool, v5::Tool>(r#"{"name":"a","title":5}"#),
        "/title"
    );
}

#[test]
fn a_catch_all_stays_one_or_becomes_typed() {
    let blocks = r#"{"content":[{"type":"audio","data":"","mimeType":""},{"type":"video"}]}"#;
    let content = convert::<v1::CallToolResult, v2::CallToolResult>(blocks)
        .unwrap()
        .value
        .content;
    assert!(matches!(
        content[..],
        [
            v2::ContentBlock::AudioContent(_),
            v2::ContentBlock::Unknown(_)
        ]
    ));
}

#[test]
fn what_cannot_be_said_is_an_error_that_names_the_path() {
    let audio =
        v5::CallToolResult::new([v5::ContentBlock::text(""), v5::ContentBlock::audio("", "")]);
    let error = ConvertTo::<v1::CallToolResult>::convert(audio).unwrap_err();
    assert_eq!(
        error.to_string(),
        "/content/1/type: cannot be said in 2024-11-05: it has no AudioContent here"
    );
    let asks = r#"{"resultType":"input_required","requestState":"s"}"#;
    assert_eq!(
        unsayable::<v5::CallToolOutcome, v4::CallToolOutcome>(asks),
        "/resultType"
    );
    assert_eq!(
        unsayable::<v5::CallToolOutcome, v1::CallToolResult>(asks),
        "/resultType"
    );
    assert_eq!(
        unsayable::<v5::ResultFromServer, v3::ResultFromServer>(asks),
        "/resultType"
    );
    assert_eq!(
        unsayable::<v5::GenericResult, v3::GenericResult>(r#"{"resultType":"task"}"#),
        "/resultType"
    );
    assert_eq!(
        unsayable::<v5::ElicitRequestParams, v3::ElicitRequestParams>(
            r#"{"mode":"url","message":"","url":""}"#
        ),
        "/mode"
    );
    assert_eq!(
        unsayable::<v5::PrimitiveSchemaDefinition, v3::PrimitiveSchemaDefinition>(
            r#"{"type":"array","items":{"anyOf":[]}}"#
        ),
        "/type"
    );
    assert_eq!(
        unsayable::<v4::ClientMessage, v5::ClientMessage>(
            r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#
        ),
        "/method"
    );
}

#[test]
fn the_struct_without_extra_lists_the_vendor_members_that_it_drops() {
    let answer = r#"{"role":"user","model":"m","content":{"type":"text","text":""},"x":1}"#;
    assert_eq!(
        convert::<v4::CreateMessageResult, v5::CreateMessageResult>(answer)
            .unwrap()
            .dropped,
        ["/x"]
    );
}

#[test]
fn a_modern_request_goes_down_without_its_session_members() {
    let text = request("tools/call", r#""name":"a""#)
        .replace(r#""_meta":{"#, r#""_meta":{"progressToken":1,"#);
    let Converted { value, dropped } =
        convert::<v5::ClientMessage, v1::ClientMessage>(&text).unwrap();
    assert_eq!(
        written(&value),
        json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "a", "_meta": {"progressToken": 1}}})
    );
    assert_eq!(dropped.len(), 2);
}

#[test]
fn a_legacy_request_goes_up_with_the_context_of_its_initialize() {
    let hello = r#"{"protocolVersion":"2025-11-25","capabilities":{"sampling":{},"tasks":{}},"clientInfo":{"name":"c","version":"1"}}"#;
    let Converted {
        value: mut session,
        dropped,
    } = LegacySession::new(v4::InitializeRequestParams::from_json(hello).unwrap()).unwrap();
    assert_eq!(dropped, ["/capabilities/tasks"]);
    session.meta.log_level = Some(v5::LoggingLevel::Error);

    let request: v5::RequestFromClient = session
        .convert(v4::RequestFromClient::from(v4::ListToolsRequest::new()))
        .unwrap()
        .value;
    assert_eq!(
        v5::ListToolsRequest::try_from(request).unwrap().params.meta,
        session.meta
    );
    assert_eq!(
        written(&session.meta),
        json!({
            "io.modelcontextprotocol/protocolVersion": "2025-11-25",
            "io.modelcontextprotocol/clientCapabilities": {"sampling": {}},
            "io.modelcontextprotocol/clientInfo": {"name": "c", "version": "1"},
            "io.modelcontextprotocol/logLevel": "error",
        })
    );

    let call = v4::CallToolRequestParams::new("a")
        .with_meta(v4::RequestMetaObject::new().with_progress_token(3));
    let up: v5::CallToolRequestParams = session.convert(call.clone()).unwrap().value;
    assert_eq!(up.meta, session.meta.clone().with_progress_token(3));
    assert!(
        ConvertTo::<v5::CallToolRequestParams>::convert(call)
            .unwrap_err()
            .to_string()
            .contains("LegacySession")
    );
}

#[test]
fn initialize_and_discover_results_convert_to_each_other() {
    let hello = r#"{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"},"instructions":"i"}"#;
    let discovery = convert::<v3::InitializeResult, v5::DiscoverResult>(hello)
        .unwrap()
        .value;
    assert_eq!(discovery.supported_versions, [v2::PROTOCOL_VERSION]);
    assert_eq!(
        discovery.meta.clone().unwrap().server_info,
        Some(v5::Implementation::new("s", "1"))
    );
    let back: v3::InitializeResult = discovery.clone().convert().unwrap().value;
    assert_eq!(Ok(back), v3::InitializeResult::from_json(hello));

    let mut modern = discovery;
    modern.supported_versions = vec![v5::PROTOCOL_VERSION];
    modern.meta = Some(
        v5::ResultMetaObject::new()
            .with_server_info(v5::Implementation::new("s", "1").with_title("S")),
    );
    let down: Converted<v1::InitializeResult> = modern.clone().convert().unwrap();
    assert_eq!(down.value.protocol_version, v1::PROTOCOL_VERSION);
    assert_eq!(
        down.dropped[..2],
        [
            "/supportedVersions",
            "/_meta/io.modelcontextprotocol~1serverInfo/title"
        ]
    );
    modern.meta = None;
    assert_eq!(
        ConvertTo::<v1::InitializeResult>::convert(modern)
            .unwrap_err()
            .path(),
        "/_meta/io.modelcontextprotocol~1serverInfo"
    );
}

#[test]
fn an_input_request_becomes_a_server_request_and_its_answer_comes_back() {
    let form = v5::ElicitFormSchema::empty().with_field("ok", v5::BooleanSchema::new());
    let asked: v3::ServerRequest = v5::InputRequest::from(v5::ElicitRequest::form("Sure?", form))
        .convert()
        .unwrap()
        .value;
    assert_eq!(
        v3::ElicitRequest::try_from(asked).unwrap().params.message,
        "Sure?"
    );
    let answer: v5::InputResponse = v3::ResultFromClient::from(v3::ElicitResult::decline())
        .convert()
        .unwrap()
        .value;
    assert_eq!(answer, v5::ElicitResult::decline().into());
    assert!(
        ConvertTo::<v5::InputResponse>::convert(v3::ResultFromClient::from(v3::EmptyResult::new()))
            .is_err()
    );
}

#[test]
fn a_version_known_only_at_run_time_encodes_as_its_revision() {
    use v5::{CallToolResult, ProtocolVersion, ServerMessage};
    let audio = ServerMessage::response(1, CallToolResult::audio("AA==", "audio/wav"));
    let typed: Converted<v3::ServerMessage> = audio.clone().convert().unwrap();
    let encoded = v3::PROTOCOL_VERSION.encode(&audio).unwrap();
    assert_eq!(
        (encoded.value, encoded.dropped),
        (typed.value.to_string(), typed.dropped)
    );
    assert_eq!(
        v5::PROTOCOL_VERSION.encode(&audio).unwrap().value,
        audio.to_string()
    );
    assert_eq!(
        v1::PROTOCOL_VERSION.encode(&audio).unwrap_err().path(),
        "/result/content/0/type"
    );
    let unknown = ProtocolVersion::from("2031-01-01")
        .encode(&audio)
        .unwrap_err();
    assert_eq!(
        unknown.to_string(),
        "the revision 2031-01-01 is not enabled"
    );
}

#[test]
fn a_legacy_request_that_cannot_go_up_is_the_clients_fault() {
    let client = v4::Implementation::new("c", "1");
    let hello = v4::InitializeRequestParams::new(
        v4::ClientCapabilities::new(),
        client,
        v4::PROTOCOL_VERSION,
    );
    let session = LegacySession::new(hello).unwrap().value;
    for (request, code) in [
        (
            r#"{"method":"logging/setLevel","params":{"level":"info"}}"#,
            -32601,
        ),
        (
            r#"{"method":"tools/call","params":{"name":"a","requestState":5}}"#,
            -32602,
        ),
    ] {
        let request = v4::RequestFromClient::from_json(request).unwrap();
        let error = session
            .convert::<_, v5::RequestFromClient>(request)
            .unwrap_err();
        assert_eq!(v5::RpcError::from(error).code, code);
    }
}

#[test]
fn a_result_in_a_message_never_turns_generic_to_get_through() {
    let audio = v5::ServerMessage::response(1, v5::CallToolResult::audio("", ""));
    assert_eq!(
        v1::PROTOCOL_VERSION.encode(&audio).unwrap_err().path(),
        "/result/content/0/type"
    );
    assert_eq!(
        unsayable::<v4::ResultFromClient, v3::ResultFromClient>(
            r#"{"action":"accept","content":{"a":["x"]}}"#
        ),
        "/content/a"
    );
    assert_eq!(
        unsayable::<v1::ResultFromServer, v5::ResultFromServer>(
            r#"{"tools":[{"name":"a","title":5}]}"#
        ),
        "/tools/0/title"
    );
    let generic = convert::<v4::ResultFromServer, v3::ResultFromServer>(r#"{"tools":5}"#).unwrap();
    assert_eq!(written(&generic.value), json!({"tools": 5}));
}

#[test]
fn a_payload_converts_as_its_variant_does() {
    let payload = v5::MessageFromServer::from(v5::CallToolResult::text("a"));
    let converted: Converted<v1::MessageFromServer> = payload.convert().unwrap();
    assert_eq!(converted.value, v1::CallToolResult::text("a").into());
    assert_eq!(converted.dropped, ["/resultType"]);

    let ping = v1::MessageFromClient::from(v1::PingRequest::new());
    let converted: Converted<v4::MessageFromClient> = ping.clone().convert().unwrap();
    assert_eq!(converted.value, v4::PingRequest::new().into());
    assert!(ConvertTo::<v5::MessageFromClient>::convert(ping).is_err());
}

#[test]
fn meta_survives_going_up_to_a_type_that_does_not_declare_it() {
    let answer = r#"{"action":"cancel","_meta":{"v":1}}"#;
    let up = convert::<v4::ElicitResult, v5::ElicitResult>(answer).unwrap();
    assert_eq!(up.dropped, [""; 0]);
    let down: Converted<v4::ElicitResult> = up.value.convert().unwrap();
    assert_eq!(down.value, v4::ElicitResult::from_json(answer).unwrap());
}

#[test]
fn a_session_lists_what_it_does_not_hold() {
    let hello = r#"{"capabilities":{},"clientInfo":{"name":"a","version":"1"},"protocolVersion":"2025-11-25","a/b":1}"#;
    let session = LegacySession::new(v4::InitializeRequestParams::from_json(hello).unwrap());
    assert_eq!(session.unwrap().dropped, ["/a~1b"]);
}
