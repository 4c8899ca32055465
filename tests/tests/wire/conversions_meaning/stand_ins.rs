//! What stand-ins replace or leave out, where an exact conversion refuses.

use super::*;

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
