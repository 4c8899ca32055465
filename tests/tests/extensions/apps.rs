use std::fmt::Debug;

use mcp_wire::ext::apps::*;
use mcp_wire::v2026_07_28::*;

use crate::{json, response, written};

const URI: &str = "ui://clock/view.html";

fn view() -> View {
    let csp = McpUiResourceCsp::new().with_connect_domains_from(["https://example.com"]);
    let policy = McpUiResourceMeta::new().with_csp(csp);
    View::new(URI, "<p>Zoë</p>").unwrap().with_policy(policy)
}

/// A tool with this `_meta`, as a client reads it from a list.
fn listed(meta: &str) -> Tool {
    let tool = format!(r#"{{"name":"a","inputSchema":{{"type":"object"}},"_meta":{meta}}}"#);
    let line = response(&format!(r#"{{"tools":[{tool}]}}"#));
    let mut list = ListToolsRequest::parse_response(&line)
        .unwrap()
        .into_result()
        .unwrap();
    assert_eq!(written(&list.tools[0]), json(&tool));
    list.tools.remove(0)
}

#[test]
fn a_view_is_attached_beside_what_the_tool_has() {
    let tool = listed(r#"{"a":1,"ui":{"visibility":["app"]}}"#).with_view(&view());
    let expected = format!(r#"{{"a":1,"ui":{{"visibility":["app"],"resourceUri":"{URI}"}}}}"#);
    assert_eq!(written(&tool.meta), json(&expected));
    assert_eq!(tool.view_uri().as_deref(), Some(URI));
    assert_eq!(
        tool.ui().unwrap().unwrap().resource_uri.as_deref(),
        Some(URI)
    );
    assert!(View::new("https://example.com", "").is_err());
}

#[test]
fn a_malformed_entry_does_not_spoil_its_tool() {
    let uri = Some(URI);
    for (ui, view_uri, for_model, fault) in [
        ("null", None, true, None),
        ("7", None, true, Some("/_meta/ui")),
        (
            r#"{"resourceUri":7}"#,
            None,
            true,
            Some("/_meta/ui/resourceUri"),
        ),
        (r#"{"resourceUri":"https://example.com"}"#, None, true, None),
        (r#"{"resourceUri":"URI","csp":{}}"#, uri, true, None),
        (
            r#"{"resourceUri":"URI","visibility":["app","later"]}"#,
            uri,
            false,
            None,
        ),
        (r#"{"resourceUri":"URI","visibility":[]}"#, uri, false, None),
        (
            r#"{"resourceUri":"URI","visibility":"app"}"#,
            uri,
            false,
            Some("/_meta/ui/visibility"),
        ),
        (
            r#"{"resourceUri":"URI","visibility":[1,"model"]}"#,
            uri,
            true,
            Some("/_meta/ui/visibility/0"),
        ),
    ] {
        let tool = listed(&format!(r#"{{"ui":{}}}"#, ui.replace("URI", URI)));
        assert_eq!(tool.view_uri().as_deref(), view_uri, "{ui}");
        assert_eq!(
            tool.is_visible_to(&McpUiToolVisibility::Model),
            for_model,
            "{ui}"
        );
        assert_eq!(
            tool.ui().err().as_ref().map(DecodeError::path),
            fault,
            "{ui}"
        );
    }
    let older = listed(&format!(r#"{{"ui/resourceUri":"{URI}"}}"#));
    assert_eq!(older.view_uri().as_deref(), uri);

    let tool = listed(r#"{"ui":{"entrypoints":[7,{"type":"global"},{}]}}"#);
    assert_eq!(tool.entrypoints(), []);
    assert_eq!(
        tool.with_view(&view()).entrypoints(),
        [McpUiGlobalEntrypoint::new().into()]
    );
}

#[test]
fn a_view_is_a_resource_with_its_policy() {
    let members = format!(
        r#""uri":"{URI}","mimeType":"text/html;profile=mcp-app","_meta":{{"ui":{{"csp":{{"connectDomains":["https://example.com"]}}}}}}"#
    );
    let resource = view().to_resource("clock");
    assert_eq!(
        written(&resource),
        json(&format!(r#"{{"name":"clock",{members}}}"#))
    );
    assert_eq!(resource.ui(), Ok(view().policy));
    let text = format!(r#"{{"text":"<p>Zoë</p>",{members}}}"#);
    assert_eq!(written(&view().to_result().contents[0]), json(&text));

    let read = |content: &str| {
        let result = format!(r#"{{"contents":[{{"uri":"file:///a","text":""}},{content}]}}"#);
        View::from_result(&ReadResourceResult::from_json(&result).unwrap())
    };
    let blob = format!(r#"{{"blob":"PHA+Wm/DqzwvcD4=",{members}}}"#);
    for content in [
        &text,
        &blob,
        &text.replace(
            ";profile=mcp-app",
            r#"; charset=utf-8; Profile=\"mcp-app\""#,
        ),
    ] {
        assert_eq!(read(content), Ok(view()), "{content}");
    }
    for (content, path) in [
        (text.replace(";profile=mcp-app", ""), "/contents"),
        (blob.replace("PHA+", "////"), "/contents/1/blob"),
        (
            text.replace(r#"["https://example.com"]"#, "7"),
            "/contents/1/_meta/ui/csp/connectDomains",
        ),
    ] {
        let error = read(&content).unwrap_err();
        assert_eq!((error.code(), error.path()), (-32603, path));
    }
}

#[test]
fn a_client_shows_views_if_it_declares_their_type() {
    let declared = r#"{"extensions":{"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}}}"#;
    assert_eq!(
        written(&ClientCapabilities::new().with_views()),
        json(declared)
    );
    let shows = |text: &str| ClientCapabilities::from_json(text).unwrap().shows_views();
    assert!(shows(declared));
    for text in [
        "{}",
        &declared.replace(";profile=mcp-app", ""),
        &declared.replace("mimeTypes", "types"),
    ] {
        assert!(!shows(text), "{text}");
    }
}

#[test]
fn a_view_and_its_host_send_no_modern_members() {
    let params = McpUiToolResultNotificationParams::from(CallToolResult::text("a"));
    assert_eq!(
        CallToolResult::from(params.clone()),
        CallToolResult::text("a")
    );
    assert_eq!(
        ServerMessage::notification(McpUiToolResultNotification::new(params)).to_string(),
        r#"{"jsonrpc":"2.0","method":"ui/notifications/tool-result","params":{"content":[{"type":"text","text":"a"}]}}"#
    );
    assert_eq!(
        ClientMessage::response(1, McpUiResourceTeardownResult::new()).to_string(),
        response("{}")
    );
    let open = McpUiOpenLinkRequest::new(McpUiOpenLinkRequestParams::new("https://example.com"));
    assert_eq!(
        ClientMessage::request(1, open).to_string(),
        r#"{"jsonrpc":"2.0","id":1,"method":"ui/open-link","params":{"url":"https://example.com"}}"#
    );
}

/// `text` comes back equal, and every member of it has a field.
#[track_caller]
fn typed<T: Decode + Validate + Debug>(text: &str) -> T {
    let value = T::from_json(text).unwrap();
    assert_eq!(written(&value), json(text));
    assert_eq!(value.validate(), []);
    assert!(!format!("{value:?}").contains("extra: {\""), "{value:?}");
    value
}

#[test]
fn a_hosts_context_is_what_the_typescript_types_say() {
    let context: McpUiHostContext = typed(
        r#"{"theme":"dark","styles":{"variables":{"--font-sans":"serif"}},"viewState":null,
        "containerDimensions":{"width":400,"maxHeight":600.5},
        "toolInfo":{"id":7,"tool":{"name":"a","inputSchema":{"type":"object"}}}}"#,
    );
    let (size, info) = (
        context.container_dimensions.unwrap(),
        context.tool_info.unwrap(),
    );
    assert_eq!((size.width, size.max_height), (Some(400.0), Some(600.5)));
    assert_eq!((info.id, &*info.tool.name), (Some(RequestId::from(7)), "a"));
    assert_eq!(context.view_state, Some(None));
}

/// The generator changes much of the schema on its way in, so this asks the published one.
#[cfg(feature = "oracle")]
#[test]
fn the_published_schema_accepts_what_the_types_write() {
    use serde_json::Value;

    let published: Value = include_str!("../../../schema/ext/apps/schema.json")
        .parse()
        .unwrap();
    assert_eq!(published["$defs"].as_object().unwrap().len(), 44);
    macro_rules! check {
        ($($name:ident $text:expr;)*) => {$(
            let value = Value::from(written(&typed::<$name>($text)));
            let validator = jsonschema::validator_for(&published["$defs"][stringify!($name)]).unwrap();
            assert_eq!(validator.validate(&value).map_err(|error| error.to_string()), Ok(()));
        )*};
    }
    let (link, peer) = (
        r#"{"type":"resource_link","name":"a","uri":"file:///a"}"#,
        r#"{"name":"a","version":"1"}"#,
    );
    let call =
        |method: &str, params: &str| format!(r#"{{"method":"ui/{method}","params":{{{params}}}}}"#);
    check! {
        McpUiInitializeRequest &call("initialize", &format!(
            r#""appInfo":{peer},"protocolVersion":"{VIEW_PROTOCOL_VERSION}","appCapabilities":{{"tools":{{"listChanged":true}}}}"#
        ));
        McpUiInitializeResult &format!(
            r#"{{"hostInfo":{peer},"protocolVersion":"a","hostContext":{{"platform":"web"}},
            "hostCapabilities":{{"openLinks":{{}},"message":{{"text":{{}}}},"sandbox":{{"permissions":{{"camera":{{}}}}}}}}}}"#
        );
        McpUiMessageRequest &call("message", &format!(r#""role":"user","content":[{link}]"#));
        McpUiDownloadFileRequest &call("download-file", &format!(r#""contents":[{link}]"#));
        McpUiUpdateModelContextRequest &call("update-model-context", r#""structuredContent":{"a":1}"#);
        McpUiSetViewStateRequest &call("set-view-state", r#""state":null"#);
        McpUiRequestDisplayModeRequest &call("request-display-mode", r#""mode":"pip""#);
        McpUiResourceTeardownRequest &call("resource-teardown", "");
        McpUiInitializedNotification r#"{"method":"ui/notifications/initialized"}"#;
        McpUiSizeChangedNotification &call("notifications/size-changed", r#""width":1.5"#);
        McpUiToolResultNotification &call("notifications/tool-result", r#""content":[],"structuredContent":[1]"#);
        McpUiHostContextChangedNotification &call("notifications/host-context-changed", r#""displayMode":"inline""#);
        McpUiToolMeta r#"{"resourceUri":"ui://a","visibility":["app"],"entrypoints":[{"type":"thread"}]}"#;
        McpUiResourceMeta r#"{"csp":{"frameDomains":["a"]},"prefersBorder":true,"preferredDisplayMode":"pip"}"#;
    }
}

#[test]
fn a_message_may_be_one_block() {
    let block = r#"{"type":"text","text":"Hi"}"#;
    let read = |content: &str| {
        let params = format!(r#"{{"role":"user","content":{content}}}"#);
        let request =
            CustomRequest::new("ui/message").with_params(params.parse::<JsonObject>().unwrap());
        request.parse_as::<McpUiMessageRequest>()
    };
    let single = read(block).unwrap().unwrap();
    assert_eq!(single.params.content, [ContentBlock::text("Hi")]);
    assert_eq!(Ok(Some(single)), read(&format!("[{block}]")));
    assert_eq!(
        read(r#"{"type":"text"}"#).unwrap_err().path(),
        "/params/content/text"
    );
    assert_eq!(read(r#""Hi""#).unwrap_err().path(), "/params/content");
}
