use mcp_wire::v2026_07_28::*;

use crate::support::{request, text};

fn progress(progress: f64) -> ServerMessage {
    ServerMessage::notification(ProgressNotification::new(ProgressNotificationParams::new(
        progress, "t",
    )))
}

#[test]
fn whole_numbers_have_no_fraction_and_every_number_reads_back() {
    for number in [
        0.0,
        -0.0,
        3.0,
        -1e15,
        9999999999999998.0,
        1e16,
        1e300,
        0.1,
        0.21291890726713458,
        f64::MIN_POSITIVE,
    ] {
        let line = progress(number).to_string();
        assert!(!line.contains(".0,"), "{line}");
        assert_eq!(line.parse(), Ok(progress(number)));
    }
}

#[test]
fn nan_and_infinity_are_errors_and_never_null() {
    for number in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert!(serde_json::to_string(&progress(number)).is_err());
        assert!(serde_json::to_value(Annotations::new().with_priority(number)).is_err());
        assert!(serde_json::to_string(&ElicitResultContent::Number(number)).is_err());
        assert!(JsonValue::try_from(number).is_err());
        assert!(JsonValue::from_serialize(&(None::<u8>, [number])).is_err());
        assert!(CallToolResult::structured(&[number as f32]).is_err());
    }
}

#[test]
fn display_turns_a_message_without_json_into_an_error_response() {
    let block = TextContent::new("").with_annotations(Annotations::new().with_priority(f64::NAN));
    let line = ServerMessage::response(4, CallToolResult::new([block.into()])).to_string();
    assert_eq!(
        line,
        r#"{"jsonrpc":"2.0","id":4,"error":{"code":-32603,"message":"/result/content/0/annotations/priority: JSON has no way to say NaN"}}"#
    );
    assert_eq!(
        progress(f64::NAN)
            .to_string()
            .parse::<ServerMessage>()
            .unwrap()
            .request_id(),
        None
    );
}

#[test]
fn extra_never_writes_a_key_a_second_time() {
    let block = TextContent::new("a").with_extra([("text", "b"), ("type", "image"), ("x", "y")]);
    assert_eq!(text(&block), r#"{"type":"text","text":"a","x":"y"}"#);
    assert_eq!(
        text(&TextContent::from_json(r#"{"type":"text","x":1,"text":"","x":2}"#).unwrap()),
        r#"{"type":"text","text":"","x":2}"#
    );
    let message = ResultMessage::<JsonObject>::new(1, JsonObject::new()).with_extra([
        ("id", 2),
        ("error", 3),
        ("x", 4),
    ]);
    assert_eq!(
        message.to_string(),
        r#"{"jsonrpc":"2.0","id":1,"result":{},"x":4}"#
    );
}

#[test]
fn the_envelope_owns_the_id_of_a_request_that_was_read_on_its_own() {
    let original = request("tools/list", "").replacen('{', r#"{"hop":1,"#, 1);
    let alone = ListToolsRequest::from_json(&original).unwrap();
    assert_eq!(
        alone.extra().keys().collect::<Vec<_>>(),
        ["hop", "jsonrpc", "id"]
    );
    let line = ClientMessage::request("new", alone).to_string();
    crate::support::assert_same(&line, &original.replace(":7", r#":"new""#), "");
    assert_eq!(line.matches("\"id\"").count(), 1);
}

#[test]
fn pretty_input_comes_out_on_one_line_with_its_strings_untouched() {
    let pretty = request(
        "tools/call",
        "\"name\" : \"a\",\r\n\t\"arguments\": {\n \"b\": [ 1.50 ,\n{ \"c d\": \" x \\\" y \" } ]\n}",
    );
    let line = pretty.parse::<ClientMessage>().unwrap().to_string();
    assert!(
        line.ends_with(r#""name":"a","arguments":{"b":[1.50,{"c d":" x \" y "}]}}}"#),
        "{line}"
    );
}

#[test]
fn a_string_of_any_length_is_escaped_wherever_it_needs_it() {
    for length in (0..200).chain([255, 256, 257, 1000]) {
        for odd in [
            "", "\"", "\\", "\n", "\0", "\u{1f}", " ", "!", "\u{7f}", "é",
        ] {
            for original in [
                "a".repeat(length) + odd,
                "a".repeat(length) + odd + &"b".repeat(300),
            ] {
                let line = text(&TextContent::new(&original));
                assert_eq!(
                    line,
                    format!(r#"{{"type":"text","text":{}}}"#, text(&original))
                );
                assert_eq!(TextContent::from_json(&line).unwrap().text, original);
            }
        }
    }
}

#[test]
fn a_users_formatter_sees_every_string() {
    struct Shouting;
    impl serde_json::ser::Formatter for Shouting {
        fn write_string_fragment<W: ?Sized + std::io::Write>(
            &mut self,
            writer: &mut W,
            fragment: &str,
        ) -> std::io::Result<()> {
            writer.write_all(fragment.to_uppercase().as_bytes())
        }
    }
    let block = TextContent::new("a".repeat(1000)).with_extra([("k", vec!["v"])]);
    let mut output = Vec::new();
    serde::Serialize::serialize(
        &block,
        &mut serde_json::Serializer::with_formatter(&mut output, Shouting),
    )
    .unwrap();
    assert_eq!(
        String::from_utf8(output).unwrap(),
        text(&block).to_uppercase()
    );
}

#[test]
fn whole_numbers_of_every_length_read_exactly() {
    for digits in 1..=18 {
        let size: i64 = "9".repeat(digits).parse().unwrap();
        let resource = Resource::from_json(&format!(r#"{{"name":"","uri":"","size":{size}}}"#));
        assert_eq!(resource.unwrap().size, Some(size));
    }
    for bad in ["00", "01", "1 2", "1x", ""] {
        let error = Resource::from_json(&format!(r#"{{"name":"","uri":"","size":{bad}}}"#));
        assert_eq!(error.unwrap_err().code(), RpcError::PARSE_ERROR, "{bad}");
    }
}
