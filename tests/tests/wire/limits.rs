use mcp_wire::v2026_07_28::*;

use crate::support::catalogue::REVISIONS;
use crate::support::{request, response};

fn nested(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

/// Messages whose deepest value is at level `levels`.
fn deep_messages(levels: usize) -> [String; 4] {
    [
        request(
            "tools/call",
            &format!(r#""name":"a","arguments":{{"a":{}}}"#, nested(levels - 3)),
        ),
        request(
            "tools/call",
            &format!(r#""name":"a","x":{}"#, nested(levels - 2)),
        ),
        format!(
            r#"{{"x":{},"jsonrpc":"2.0","method":"x","id":7}}"#,
            nested(levels - 1)
        ),
        response(&format!(
            r#"{{"content":[{{"x":{},"text":"","type":"text"}}]}}"#,
            nested(levels - 4)
        )),
    ]
}

#[test]
fn nesting_is_read_to_128_levels_and_refused_past_them() {
    for revision in REVISIONS.iter() {
        let read = |text: &str| if text.contains("result") { revision.server } else { revision.client }(text);
        for text in deep_messages(128) {
            assert_eq!(
                read(&text).unwrap().json.matches('[').count(),
                text.matches('[').count()
            );
        }
        for text in [deep_messages(129), deep_messages(100_000)].concat() {
            for error in [
                read(&text).unwrap_err(),
                Envelope::parse(&text).unwrap_err(),
            ] {
                assert_eq!(
                    (error.code(), error.request_id()),
                    (RpcError::INVALID_REQUEST, Some(&7.into()))
                );
                assert!(
                    error.message().contains("limit of 128 levels") && error.message().len() < 300,
                    "{error}"
                );
            }
        }
    }
}

#[test]
fn the_depth_limit_holds_through_serde() {
    let deep = nested(100_000);
    assert!(
        serde_json::from_reader::<_, JsonValue>(deep.as_bytes())
            .unwrap_err()
            .to_string()
            .contains("128 levels")
    );
    let cbor = [vec![0x81; 200], vec![0]].concat();
    assert!(
        ciborium::from_reader::<JsonValue, _>(&*cbor)
            .unwrap_err()
            .to_string()
            .contains("128 levels")
    );
}

#[test]
fn input_past_the_size_limit_is_refused_and_the_limit_can_be_changed() {
    let error = ClientMessage::from_slice(&vec![0; (128 << 20) + 1]).unwrap_err();
    assert_eq!(
        (error.code(), error.message().contains("limit of 128 MiB")),
        (RpcError::INVALID_REQUEST, true)
    );

    let text = response(r#"{"content":[]}"#);
    let (exact, short) = (
        Decoder::new().with_max_bytes(text.len()),
        Decoder::new().with_max_bytes(text.len() - 1),
    );
    assert!(
        exact.decode::<ServerMessage>(&text).is_ok()
            && short.decode::<ServerMessage>(&text).is_err()
    );
    assert!(
        CallToolRequest::parse_response_with(&exact, &text).is_ok()
            && CallToolRequest::parse_response_with(&short, &text).is_err()
    );
    assert!(
        Envelope::parse_with(&exact, &text).is_ok() && Envelope::parse_with(&short, &text).is_err()
    );
}

#[test]
fn many_unknown_members_are_all_kept() {
    let members: String = (0..100_000)
        .map(|index| format!(r#","k{index}":{index}"#))
        .collect();
    let text = format!(r#"{{"type":"text","text":""{members}}}"#);
    assert_eq!(
        crate::support::text(&ContentBlock::from_json(&text).unwrap()),
        text
    );
}
