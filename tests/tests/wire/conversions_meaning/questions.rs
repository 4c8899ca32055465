//! Forms and sampling messages that go down in an older shape.

use super::*;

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
