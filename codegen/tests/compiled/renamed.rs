//! Conversions follow what the made-up revisions renamed, in both directions and over several.

use mcp_wire::http::{self, ParamHeaders};
use mcp_wire::{
    ConvertTo, Converted, Converter, Convertible, Decode, Envelope, ProtocolVersion, Validate,
    family, v2025_03_26 as legacy, v2026_07_28 as old, v2027_01_01 as first, v2027_06_01 as second,
};
use serde::Serialize;
use serde_json::{Value, json};

#[track_caller]
fn convert<A, B>(source: &Value) -> (Value, Vec<String>)
where
    A: Convertible + Decode,
    B: Convertible<Family = A::Family> + Decode + Serialize + Validate,
{
    let converted: Converted<B> = A::from_json(&source.to_string())
        .unwrap()
        .convert()
        .unwrap();
    assert_eq!(converted.value.validate(), []);
    (
        serde_json::to_value(converted.value).unwrap(),
        converted.dropped,
    )
}

#[track_caller]
fn assert_alike<A, B>(a: &Value, b: &Value)
where
    A: Convertible + Decode + Serialize + Validate,
    B: Convertible<Family = A::Family> + Decode + Serialize + Validate,
{
    assert_eq!(convert::<A, B>(a), (b.clone(), Vec::new()));
    assert_eq!(convert::<B, A>(b), (a.clone(), Vec::new()));
}

fn with(mut object: Value, members: Value) -> Value {
    let members = members.as_object().unwrap().clone();
    object.as_object_mut().unwrap().extend(members);
    object
}

fn tool(members: Value) -> Value {
    with(
        json!({ "name": "a", "inputSchema": { "type": "object" } }),
        members,
    )
}

fn transcode<F: mcp_wire::MessageFamily>(
    line: &Value,
    [from, to]: [&str; 2],
    method: &str,
) -> Result<Value, mcp_wire::DecodeError> {
    let converter = Converter::with_stand_ins().answering(method);
    let converted = converter.transcode::<F>(&line.to_string(), &from.into(), &to.into())?;
    Ok(converted.value.parse().unwrap())
}

fn call(version: &str, method: &str, params: Value) -> Value {
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} });
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": with(params, json!({ "_meta": meta })) })
}

#[test]
fn a_member_is_renamed_and_then_moved() {
    let before = tool(json!({ "title": "A", "description": "B" }));
    let between = tool(json!({ "label": "A", "description": "B" }));
    let after = tool(json!({ "display": { "label": "A", "summary": "B" } }));
    assert_alike::<old::Tool, first::Tool>(&before, &between);
    assert_alike::<first::Tool, second::Tool>(&between, &after);
    assert_alike::<old::Tool, second::Tool>(&before, &after);
    assert_alike::<old::Tool, second::Tool>(&tool(json!({})), &tool(json!({})));
}

#[test]
fn a_name_that_was_freed_goes_to_another_member() {
    assert_alike::<old::PromptArgument, second::PromptArgument>(
        &json!({ "name": "a", "title": "A", "description": "B" }),
        &json!({ "name": "a", "label": "A", "title": "B" }),
    );
}

#[test]
fn a_member_moves_into_a_child_that_was_there_and_is_renamed_in_it() {
    let resource = |members| with(json!({ "name": "a", "uri": "file:///a" }), members);
    for (before, after) in [
        (
            json!({ "size": 3 }),
            json!({ "annotations": { "bytes": 3 } }),
        ),
        (
            json!({ "size": 3, "annotations": { "priority": 1, "x": 2 } }),
            json!({ "annotations": { "bytes": 3, "priority": 1, "x": 2 } }),
        ),
        (json!({ "annotations": {} }), json!({ "annotations": {} })),
    ] {
        assert_alike::<old::Resource, second::Resource>(&resource(before), &resource(after));
    }
    assert_alike::<first::Resource, second::Resource>(
        &resource(json!({ "annotations": { "size": 3 } })),
        &resource(json!({ "annotations": { "bytes": 3 } })),
    );
}

#[test]
fn what_has_no_place_is_listed_by_its_path_in_the_source() {
    let display = json!({ "label": "A", "summary": "B", "colour": "red", "x": 1 });
    let (converted, mut dropped) =
        convert::<second::Tool, legacy::Tool>(&tool(json!({ "display": display })));
    dropped.sort();
    assert_eq!(converted, tool(json!({ "description": "B" })));
    assert_eq!(dropped, ["/display/colour", "/display/label", "/display/x"]);

    let empty = tool(json!({ "display": {} }));
    assert_eq!(
        convert::<second::Tool, old::Tool>(&empty),
        (tool(json!({})), vec!["/display".to_owned()])
    );

    let icons = tool(json!({ "icons": [{ "src": "https://example.com/a.png" }] }));
    assert_eq!(
        convert::<old::Tool, first::Tool>(&icons),
        (tool(json!({})), vec!["/icons".to_owned()])
    );
}

#[test]
fn a_vendors_member_gives_way_to_one_that_takes_its_name() {
    let both = tool(json!({ "title": "A", "label": 7 }));
    assert_eq!(
        convert::<old::Tool, first::Tool>(&both),
        (tool(json!({ "label": "A" })), vec!["/label".to_owned()])
    );
    let alone = tool(json!({ "label": "A" }));
    assert_eq!(
        convert::<old::Tool, first::Tool>(&alone),
        (tool(json!({})), vec!["/label".to_owned()])
    );
    let in_the_way = tool(json!({ "title": "A", "display": 7 }));
    assert_eq!(
        convert::<old::Tool, second::Tool>(&in_the_way),
        (
            tool(json!({ "display": { "label": "A" } })),
            vec!["/display".to_owned()]
        )
    );
}

#[test]
fn constants_and_values_are_renamed() {
    let image = |tag| json!({ "type": tag, "data": "AA==", "mimeType": "image/png" });
    assert_alike::<old::ContentBlock, second::ContentBlock>(&image("image"), &image("picture"));
    assert_alike::<legacy::ContentBlock, second::ContentBlock>(&image("image"), &image("picture"));
    let action = |action| json!({ "action": action });
    assert_alike::<old::ElicitResult, second::ElicitResult>(&action("accept"), &action("agree"));
    assert_alike::<old::ElicitResult, second::ElicitResult>(&action("cancel"), &action("cancel"));
    // Only a constant is: the same text elsewhere stays.
    let text = json!({ "type": "text", "text": "image" });
    assert_alike::<old::ContentBlock, second::ContentBlock>(&text, &text);
}

#[test]
fn a_method_is_renamed_and_its_request_names_the_targets_version() {
    let before = call("2026-07-28", "tools/list", json!({}));
    let after = call("2027-06-01", "tools/index", json!({}));
    assert_alike::<old::ClientMessage, second::ClientMessage>(&before, &after);
    let bare =
        |message: &Value| json!({ "method": message["method"], "params": message["params"] });
    assert_alike::<old::RequestFromClient, second::RequestFromClient>(
        &bare(&before),
        &bare(&after),
    );
    let converted = transcode::<family::ClientMessage>(&after, ["2027-06-01", "2025-03-26"], "");
    assert_eq!(converted.unwrap()["method"], "tools/list");

    let page = |key: &str| json!({ "jsonrpc": "2.0", "id": 1, "result": { "resultType": "complete", "ttlMs": 0, "cacheScope": "private", "tools": [], key: "2" } });
    for method in ["tools/list", "tools/index"] {
        let up = transcode::<family::ServerMessage>(
            &page("nextCursor"),
            ["2026-07-28", "2027-06-01"],
            method,
        );
        let down =
            transcode::<family::ServerMessage>(&page("next"), ["2027-06-01", "2026-07-28"], method);
        assert_eq!(
            (up.unwrap(), down.unwrap()),
            (page("next"), page("nextCursor"))
        );
    }
}

#[test]
fn a_legacy_session_fills_a_request_in_the_targets_words() {
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": { "elicitation": {} }, "clientInfo": { "name": "a", "version": "1" } });
    let hello = mcp_wire::v2025_06_18::InitializeRequestParams::from_json(&hello.to_string());
    let session = mcp_wire::LegacySession::new(hello.unwrap()).unwrap().value;
    let request: second::ListToolsRequest = session
        .convert(legacy::ListToolsRequest::new())
        .unwrap()
        .value;
    assert_eq!(
        json!(request.params.meta.client_capabilities),
        json!({ "asking": {} })
    );
}

#[test]
fn a_renamed_member_keeps_its_entries_in_the_tables() {
    let declared = |key: &str| json!({ key: { "com.example/a": {} } });
    assert_alike::<legacy::ClientCapabilities, second::ClientCapabilities>(
        &declared("extensions"),
        &declared("addons"),
    );

    // `content` has a default, and its items are left out or get a stand-in one by one.
    assert_eq!(second::CallToolResult::from_json("{}").unwrap().blocks, []);
    let link = json!({ "type": "resource_link", "caption": "a", "uri": "file:///a" });
    let result =
        json!({ "resultType": "complete", "blocks": [{ "type": "video", "data": "" }, link] });
    let line = json!({ "jsonrpc": "2.0", "id": 1, "result": result });
    let converted =
        transcode::<family::ServerMessage>(&line, ["2027-06-01", "2025-03-26"], "tools/call");
    let content = json!({ "content": [{ "type": "text", "text": "a: file:///a" }] });
    assert_eq!(converted.unwrap()["result"], content);
}

#[test]
fn a_new_required_member_is_filled_with_its_preset() {
    let filled = json!({ "name": "a", "stage": "draft", "listed": true, "weight": 0.5 });
    assert_eq!(
        convert::<old::Prompt, first::Prompt>(&json!({ "name": "a" })).0,
        filled
    );
    let own = json!({ "name": "a", "stage": "final", "listed": false, "weight": 1.5 });
    assert_alike::<first::Prompt, second::Prompt>(&own, &own);
}

#[test]
fn a_new_kind_of_result_never_becomes_a_finished_one() {
    let line = r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"deferred","ticket":"t"}}"#;
    for converter in [
        Converter::with_stand_ins(),
        Converter::exact().answering("tools/call"),
    ] {
        for to in [old::PROTOCOL_VERSION, legacy::PROTOCOL_VERSION] {
            let converted =
                converter.transcode::<family::ServerMessage>(line, &first::PROTOCOL_VERSION, &to);
            assert_eq!(converted.unwrap_err().path(), "/result/resultType", "{to}");
        }
    }
}

#[test]
fn a_line_with_a_renamed_member_is_refused_as_decoding_would() {
    let line = call(
        "2027-06-01",
        "tools/call",
        json!({ "tool": "a", "input": { "arguments": 1 } }),
    );
    let error =
        transcode::<family::ClientMessage>(&line, ["2027-06-01", "2026-07-28"], "").unwrap_err();
    assert_eq!(
        (error.code(), error.path()),
        (-32602, "/params/input/arguments")
    );
    let twice = line
        .to_string()
        .replace(r#""arguments":1"#, r#""arguments":{},"arguments":{}"#);
    let decoded = ProtocolVersion::V2027_06_01.decode::<old::ClientMessage>(&twice);
    assert_eq!(decoded.unwrap_err().path(), "/params/input/arguments");
}

#[test]
fn the_headers_mirror_the_target_and_the_arguments_under_their_new_names() {
    let schema = json!({ "type": "object", "properties": { "region": { "type": "string", "x-mcp-header": "Region" } } });
    let params = ParamHeaders::from_input_schema(&schema.into()).unwrap();
    let members = json!({
        "name": "old", "arguments": { "region": "west" },
        "tool": "new", "input": { "arguments": { "region": "east" } },
    });
    for (version, expected) in [
        ("2026-07-28", ["old", "west"]),
        ("2027-06-01", ["new", "east"]),
    ] {
        let line = call(version, "tools/call", members.clone()).to_string();
        let headers = http::request_headers(&Envelope::parse(&line).unwrap(), &params).unwrap();
        assert_eq!([&headers[2].1, &headers[3].1], expected);
    }
}
