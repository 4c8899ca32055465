//! The cases where a right shape would say something else, and the stand-ins.

use mcp_wire::{ChangeKind, Conversion, ConvertTo, Converted, Converter, Decode, DecodeError};
use mcp_wire::{LegacySession, ProtocolVersion, RpcError, family};
use mcp_wire::{v2025_06_18 as v3, v2025_11_25 as v4, v2026_07_28 as v5};
use serde_json::{Value, json};

use crate::support::catalogue::revision;
use crate::support::{SESSION, assert_same, parsed, request, response, written};

const V1: &str = "2024-11-05";
const V2: &str = "2025-03-26";
const V3: &str = "2025-06-18";
const V4: &str = "2025-11-25";
const V5: &str = "2026-07-28";

type Outcome = Result<Conversion<String>, DecodeError>;

fn from_server(converter: Converter<'_>, line: &str, from: &str, to: &str) -> Outcome {
    converter.transcode::<family::ServerMessage>(line, &from.into(), &to.into())
}

fn from_client(line: &str, from: &str, to: &str) -> Outcome {
    let converter = Converter::exact().in_session(&SESSION);
    converter.transcode::<family::ClientMessage>(line, &from.into(), &to.into())
}

/// The part at `pointer`, and the losses.
fn part(outcome: Outcome, pointer: &str) -> (Value, Vec<String>) {
    let conversion = outcome.unwrap();
    let losses = conversion.losses().map(|loss| loss.path.clone()).collect();
    let part = parsed(&conversion.value).pointer(pointer).cloned();
    (part.unwrap_or_default(), losses)
}

fn result(converter: Converter<'_>, result: Value, from: &str, to: &str) -> (Value, Vec<String>) {
    part(
        from_server(converter, &response(&result.to_string()), from, to),
        "/result",
    )
}

fn exact(source: Value, from: &str, to: &str) -> (Value, Vec<String>) {
    result(Converter::exact(), source, from, to)
}

fn losses<const N: usize>(value: Value, paths: [&str; N]) -> (Value, Vec<String>) {
    (value, paths.map(str::to_owned).into())
}

fn call(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).to_string()
}

#[test]
fn an_output_schema_that_the_target_cannot_hold_is_dropped() {
    let tool = |output: Value| json!({"name": "a", "inputSchema": {"type": "object"}, "outputSchema": output});
    let bare = json!({"name": "a", "inputSchema": {"type": "object"}});
    for (from, to) in [(V5, V4), (V5, V3), (V4, V3)] {
        let odd = [
            json!({"type": "array"}),
            json!({"anyOf": []}),
            json!({"type": "object", "required": 5}),
        ];
        for schema in odd {
            let object = tool(json!({"type": "object", "$schema": "s"}));
            assert_eq!(
                exact(json!({"tools": [object, tool(schema)]}), from, to),
                losses(
                    json!({"tools": [object, bare]}),
                    ["/result/tools/1/outputSchema"]
                )
            );
        }
    }
}

#[test]
fn a_structured_value_that_the_target_cannot_hold_is_dropped_or_becomes_the_text() {
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let cases = [
        (json!([]), V4),
        (json!(null), V4),
        (json!("a\"\n"), V3),
        (json!({"n": 1}), V2),
        (json!(5), V1),
    ];
    for (value, to) in cases {
        for (content, expected) in [
            (json!([]), text(&value.to_string())),
            (text("kept"), text("kept")),
        ] {
            assert_eq!(
                exact(
                    json!({"content": content, "structuredContent": value}),
                    V5,
                    to
                ),
                losses(json!({"content": expected}), ["/result/structuredContent"])
            );
        }
    }
    let held = json!({"content": [], "structuredContent": {"n": 1}});
    assert_eq!(exact(held.clone(), V5, V3), losses(held, []));

    let block = r#"{"type":"tool_result","toolUseId":"t","content":[],"structuredContent":[1.50]}"#;
    let down: Converted<v4::ToolResultContent> = v5::ToolResultContent::from_json(block)
        .unwrap()
        .convert()
        .unwrap();
    assert_eq!(written(&down.value)["content"], text("[1.50]"));
}

#[test]
fn a_legacy_structured_value_that_is_no_object_is_typed_on_the_way_up() {
    for (from, value) in [(V4, json!([1])), (V3, json!("a")), (V2, json!([1]))] {
        let line = response(&json!({"content": [], "structuredContent": value}).to_string());
        let message: v5::ServerMessage = ProtocolVersion::from(from).decode(&line).unwrap().value;
        let expected = v5::CallToolResult::new([]).with_structured_content(value);
        assert_eq!(message, v5::ServerMessage::response(7, expected));
    }
}

#[test]
fn a_boolean_schema_of_a_property_becomes_an_object() {
    let list = |properties: Value| {
        let schema = json!({"type": "object", "properties": properties});
        json!({"tools": [{"name": "a", "inputSchema": schema, "outputSchema": schema}]})
    };
    let source = list(json!({"a": true, "b": {"items": true}, "c": false}));
    let expected = list(json!({"a": {}, "b": {"items": true}, "c": {"not": {}}}));
    for (from, to) in [(V5, V4), (V4, V3)] {
        assert_eq!(
            exact(source.clone(), from, to),
            losses(expected.clone(), [])
        );
    }
    assert_eq!(exact(source.clone(), V4, V5).0["tools"], source["tools"]);
    assert_eq!(exact(list(json!([])), V5, V4), losses(list(json!({})), []));
}

#[test]
fn extensions_are_kept_in_every_revision() {
    let extensions = json!({"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html"]}});
    let info = json!({"name": "s", "version": "1"});
    let discovery = json!({
        "supportedVersions": [V5],
        "capabilities": {"extensions": extensions},
        "_meta": {"io.modelcontextprotocol/serverInfo": info},
    });
    for to in [V1, V2, V3, V4] {
        let hello = json!({"protocolVersion": to, "capabilities": {"extensions": extensions}, "serverInfo": info});
        assert_eq!(exact(discovery.clone(), V5, to), losses(hello.clone(), []));
        assert_eq!(
            exact(hello, to, V5).0["capabilities"]["extensions"],
            extensions
        );
    }
    let capabilities =
        v5::ClientCapabilities::from_json(&json!({"extensions": extensions}).to_string());
    let down: Converted<v3::ClientCapabilities> = capabilities.unwrap().convert().unwrap();
    assert_eq!(written(&down.value), json!({"extensions": extensions}));
}

#[test]
fn what_reading_tolerates_is_mended_in_a_vendors_member_too() {
    let hello = r#"{"protocolVersion":"2025-06-18",
        "capabilities":{"extensions":{"a/b":true,"a/c":false,"a/d":[]},"sampling":{"tools":true,"context":false}},
        "clientInfo":{"name":"c","version":"1","icons":[{"src":"s","sizes":"16x16 32x32"}]}}"#;
    let session = LegacySession::new(v3::InitializeRequestParams::from_json(hello).unwrap());
    let meta = session.unwrap().value.meta;
    assert_eq!(
        written(&meta.client_capabilities),
        json!({"extensions": {"a/b": {}, "a/d": {}}, "sampling": {"tools": {}}})
    );
    assert_eq!(
        written(&meta.client_info)["icons"][0]["sizes"],
        json!(["16x16", "32x32"])
    );
}

#[test]
fn a_retired_error_code_does_not_go_up() {
    let error = |code: i64| json!({"jsonrpc": "2.0", "id": 7, "error": {"code": code, "message": "No", "data": 1}});
    let convert =
        |code, from, to| from_server(Converter::exact(), &error(code).to_string(), from, to);
    for (code, from, to, expected) in [
        (-32002, V1, V5, -32602),
        (-32002, V4, V3, -32002),
        (-32002, V5, V5, -32002),
        (-32042, V3, V4, -32042),
        (-32602, V5, V4, -32602),
        (4001, V4, V5, 4001),
    ] {
        assert_eq!(
            part(convert(code, from, to), ""),
            losses(error(expected), [])
        );
    }
    let refusal = convert(-32042, V4, V5).unwrap_err();
    assert_eq!(
        refusal.message(),
        "/error/code: cannot be said in 2026-07-28: it has no error -32042 here"
    );

    let payload = v4::MessageFromServer::from(RpcError::new(-32002, "No"));
    let up: Converted<v5::MessageFromServer> = (&payload).convert().unwrap();
    assert_eq!(up.value, RpcError::new(-32602, "No").into());
}

#[test]
fn an_error_without_an_id_has_a_null_one_before_2025_11_25() {
    let bare = r#"{"jsonrpc":"2.0","error":{"code":-32700,"message":"No"}}"#;
    let null = r#"{"jsonrpc":"2.0","error":{"code":-32700,"message":"No"},"id":null}"#;
    for from in [V1, V3, V4, V5] {
        for (to, expected) in [(V1, null), (V3, null), (V4, bare), (V5, bare)] {
            for line in [bare, null] {
                assert_eq!(
                    from_server(Converter::exact(), line, from, to)
                        .unwrap()
                        .value,
                    expected
                );
                let encoded = (revision(from).encode_server)(line, Converter::exact(), &to.into());
                assert_eq!(encoded.unwrap().unwrap().value, expected);
            }
        }
    }
}

#[test]
fn a_titled_choice_goes_down_as_enum_with_names() {
    let options =
        json!([{"const": "s", "title": "Small", "x": 1}, {"const": "l", "title": "\"L\""}]);
    let field = json!({"type": "string", "title": "Size", "oneOf": options, "default": "s"});
    let form = json!({"message": "", "requestedSchema": {"type": "object", "properties": {"size": field}}});
    let at = "/params/requestedSchema/properties/size";
    assert_eq!(
        part(
            from_server(
                Converter::exact(),
                &call("elicitation/create", form),
                V5,
                V3
            ),
            at
        ),
        losses(
            json!({"type": "string", "title": "Size", "enum": ["s", "l"], "enumNames": ["Small", "\"L\""]}),
            [&format!("{at}/oneOf/0/x"), &format!("{at}/default")]
        )
    );
}

fn sampling(content: Value) -> Value {
    json!({"maxTokens": 9, "messages": [{"role": "user", "content": content}]})
}

#[test]
fn a_list_of_one_block_goes_down_as_that_block() {
    let block = json!({"type": "text", "text": "hi"});
    let convert = |content| {
        from_server(
            Converter::exact(),
            &call("sampling/createMessage", sampling(content)),
            V4,
            V2,
        )
    };
    let with_meta = json!([{"type": "text", "text": "hi", "_meta": {}}]);
    assert_eq!(
        part(convert(with_meta), "/params"),
        losses(
            sampling(block.clone()),
            ["/params/messages/0/content/0/_meta"]
        )
    );
    for content in [json!([]), json!([block, block])] {
        assert_eq!(
            convert(content).unwrap_err().path(),
            "/params/messages/0/content"
        );
    }
}

#[test]
fn a_capability_left_with_no_mode_is_dropped_whole() {
    let convert = |elicitation: Value| {
        let client = json!({"name": "c", "version": "1"});
        let hello = json!({"protocolVersion": V4, "clientInfo": client, "capabilities": {"elicitation": elicitation}});
        part(
            from_client(&call("initialize", hello), V4, V3),
            "/params/capabilities",
        )
    };
    let form = json!({"elicitation": {}});
    assert_eq!(
        convert(json!({"url": {}})),
        losses(json!({}), ["/params/capabilities/elicitation"])
    );
    assert_eq!(
        convert(json!({"url": {}, "form": {}})),
        losses(form.clone(), ["/params/capabilities/elicitation/url"])
    );
    assert_eq!(convert(json!({"form": {}})), losses(form.clone(), []));
    assert_eq!(convert(json!({})), losses(form, []));
}

#[test]
fn a_request_that_would_be_another_one_is_refused_in_both_modes() {
    for converter in [Converter::exact(), Converter::with_stand_ins()] {
        for (method, target) in [
            ("tools/call", "name"),
            ("prompts/get", "name"),
            ("resources/read", "uri"),
        ] {
            for (key, value) in [
                ("inputResponses", r#"{"q":{"action":"decline"}}"#),
                ("requestState", r#""s""#),
            ] {
                let line = request(method, &format!(r#""{target}":"a","{key}":{value}"#));
                let error =
                    converter.transcode::<family::ClientMessage>(&line, &V5.into(), &V4.into());
                let error = error.unwrap_err();
                assert_eq!(
                    (error.path(), error.code()),
                    (&*format!("/params/{key}"), -32602)
                );
            }
        }
        for (key, value) in [("tools", json!([])), ("toolChoice", json!({}))] {
            let mut params = sampling(json!({"type": "text", "text": ""}));
            params[key] = value;
            let line = call("sampling/createMessage", params);
            assert_eq!(
                from_server(converter, &line, V5, V3).unwrap_err().path(),
                format!("/params/{key}")
            );
            assert!(from_server(converter, &line, V5, V4).is_ok());
        }
    }
}

#[test]
fn a_custom_request_gains_and_loses_the_modern_keys() {
    let modern =
        request("com.example/run", r#""n":1"#).replace(r#""_meta":{"#, r#""_meta":{"a/k":1,"#);
    let legacy = json!({"n": 1, "_meta": {"a/k": 1}});
    assert_eq!(
        part(from_client(&modern, V5, V2), "/params"),
        losses(legacy.clone(), [])
    );

    let mut meta = written(&SESSION.meta);
    let bare = r#"{"jsonrpc":"2.0","id":7,"method":"com.example/run"}"#;
    assert_eq!(
        part(from_client(bare, V2, V5), "/params").0,
        json!({"_meta": meta})
    );
    let typed: Converted<v5::RequestFromClient> = SESSION
        .convert(v4::RequestFromClient::from(v4::CustomRequest::new("a")))
        .unwrap();
    assert_eq!(written(&typed.value)["params"]["_meta"], meta);
    meta["a/k"] = json!(1);
    let line = call("com.example/run", legacy);
    assert_eq!(
        part(from_client(&line, V2, V5), "/params").0,
        json!({"n": 1, "_meta": meta})
    );

    let retry = request("com.example/run", r#""requestState":"s""#);
    let refusal = from_client(&retry, V5, V4).unwrap_err();
    assert_eq!(refusal.path(), "/params/requestState");

    // Neither a server's request nor a notification has them.
    let notification = bare.replace(r#""id":7,"#, "");
    assert_eq!(
        from_client(&notification, V2, V5).unwrap().value,
        notification
    );
    assert_eq!(
        from_server(Converter::exact(), bare, V2, V5).unwrap().value,
        bare
    );
    assert_eq!(from_client(bare, V2, V4).unwrap().value, bare);
}

#[test]
fn routine_drops_are_told_from_losses() {
    let line = response(
        r#"{"resultType":"complete","ttlMs":5,"cacheScope":"public","tools":[{"name":"a","inputSchema":{},"icons":[]}],
        "_meta":{"io.modelcontextprotocol/serverInfo":{"name":"s","version":"1"}}}"#,
    );
    let conversion = from_server(Converter::exact(), &line, V5, V3).unwrap();
    let routine = conversion
        .changes
        .iter()
        .filter(|change| change.kind == ChangeKind::Routine);
    assert_eq!(routine.count(), 4);
    let losses: Vec<String> = conversion.losses().map(ToString::to_string).collect();
    assert_eq!(losses, ["/result/tools/0/icons: dropped"]);

    let logged = request("tools/list", "").replace(
        r#""_meta":{"#,
        r#""_meta":{"io.modelcontextprotocol/logLevel":"info","#,
    );
    assert_eq!(
        part(from_client(&logged, V5, V4), "").1,
        ["/params/_meta/io.modelcontextprotocol~1logLevel"]
    );
}

#[test]
fn a_link_and_audio_get_stand_ins() {
    let annotations = json!({"audience": ["user"]});
    let link = json!({"type": "resource_link", "name": "a \"b\"", "uri": "file:///a", "size": 5, "annotations": annotations});
    let audio = json!({"type": "audio", "data": "AA==", "mimeType": "audio/wav"});
    let line = response(&json!({"content": [link, audio]}).to_string());
    let conversion = from_server(Converter::with_stand_ins(), &line, V5, V1).unwrap();
    let resource = json!({"uri": "urn:mcp-wire:audio", "mimeType": "audio/wav", "blob": "AA=="});
    assert_eq!(
        parsed(&conversion.value)["result"]["content"],
        json!([
            {"type": "text", "text": "a \"b\": file:///a", "annotations": annotations},
            {"type": "resource", "resource": resource},
        ])
    );
    let losses: Vec<_> = conversion
        .losses()
        .map(|loss| (&*loss.path, loss.kind))
        .collect();
    let expected = [
        ("/result/content/0", ChangeKind::Replaced),
        ("/result/content/0/size", ChangeKind::Dropped),
        ("/result/content/1", ChangeKind::Replaced),
    ];
    assert_eq!(losses, expected);
    assert_eq!(
        from_server(Converter::exact(), &line, V5, V1)
            .unwrap_err()
            .path(),
        "/result/content/0/type"
    );

    // Sampling takes no embedded resource.
    let asks = call("sampling/createMessage", sampling(audio));
    assert_eq!(
        part(
            from_server(Converter::with_stand_ins(), &asks, V4, V1),
            "/params"
        )
        .0,
        sampling(json!({"type": "text", "text": "[Audio of type audio/wav was left out.]"}))
    );
}

#[test]
fn with_stand_ins_one_item_or_member_does_not_cost_the_message() {
    let tool = |properties: Value| json!({"name": "a", "inputSchema": {"type": "object", "properties": properties}});
    let list = json!({"tools": [tool(json!({"a": 5})), tool(json!({}))]});
    assert_eq!(
        result(Converter::with_stand_ins(), list.clone(), V5, V4),
        losses(json!({"tools": [tool(json!({}))]}), ["/result/tools/0"])
    );
    let error = from_server(Converter::exact(), &response(&list.to_string()), V5, V4).unwrap_err();
    assert_eq!(error.path(), "/result/tools/0/inputSchema/properties/a");

    let (up, lost) = result(
        Converter::with_stand_ins(),
        json!({"prompts": [{"name": "a", "title": 5}], "ttlMs": "x"}),
        V1,
        V5,
    );
    assert_eq!(
        (&up["prompts"], &up["ttlMs"]),
        (&json!([{"name": "a"}]), &json!(0))
    );
    assert_eq!(lost, ["/result/prompts/0/title", "/result/ttlMs"]);
}

#[test]
fn with_stand_ins_only_an_optional_field_is_left_out_of_a_form() {
    let form = |fields: Value, required: &str| json!({"message": "", "requestedSchema": {"type": "object", "properties": fields, "required": [required]}});
    let name = json!({"type": "string"});
    let fields =
        json!({"name": name, "tags": {"type": "array", "items": {"type": "string", "enum": []}}});
    let convert = |converter, required| {
        from_server(
            converter,
            &call("elicitation/create", form(fields.clone(), required)),
            V5,
            V3,
        )
    };
    assert_eq!(
        part(convert(Converter::with_stand_ins(), "name"), "/params"),
        losses(
            form(json!({"name": name}), "name"),
            ["/params/requestedSchema/properties/tags"]
        )
    );
    for refusal in [
        convert(Converter::with_stand_ins(), "tags"),
        convert(Converter::exact(), "name"),
    ] {
        assert_eq!(
            refusal.unwrap_err().path(),
            "/params/requestedSchema/properties/tags/type"
        );
    }
}

#[test]
#[ignore = "reads the folder that MCP_WIRE_SHARED names"]
fn the_shared_conversions_pass() {
    let folder = std::env::var("MCP_WIRE_SHARED").expect("MCP_WIRE_SHARED");
    let cases = std::fs::read_to_string(format!("{folder}/corpus/conversions.jsonl")).unwrap();
    assert_ne!(cases.lines().count(), 0);
    for case in cases.lines().map(parsed) {
        let field = |key: &str| case[key].as_str().unwrap();
        let (id, line, from, to) = (field("id"), field("text"), field("revision"), field("to"));
        let (encode, direct) = match field("from") {
            "client" => (revision(from).encode_client, from_client(line, from, to)),
            _ => (
                revision(from).encode_server,
                from_server(Converter::exact(), line, from, to),
            ),
        };
        let typed = encode(line, Converter::exact(), &to.into()).unwrap();
        let typed = typed.map_err(|error| error.path().to_owned());
        for outcome in [typed, direct.map_err(|error| error.path().to_owned())] {
            match outcome {
                Err(path) => assert!(
                    field("expect") == "error" && path.starts_with(field("path")),
                    "{id}: {path}"
                ),
                Ok(conversion) => {
                    assert_eq!(field("expect"), "same", "{id}");
                    assert_same(&conversion.value, field("output"), id);
                    for path in case["dropped"].as_array().into_iter().flatten() {
                        assert!(
                            conversion.changes.iter().any(|change| change.path == *path),
                            "{id}: {path}"
                        );
                    }
                }
            }
        }
    }
}
