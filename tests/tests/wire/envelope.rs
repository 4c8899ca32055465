use mcp_wire::v2026_07_28::*;

use crate::support::{request, response};

#[test]
fn it_reads_the_route_of_either_era() {
    let modern = request("tools/call", r#""uri":"decoy","name":"a\u0064d""#);
    let hello = r#"{"params":{"protocolVersion":"2025-06-18"},"method":"initialize","id":"h","jsonrpc":"2.0"}"#;
    let (legacy, now) = (Some(Era::Legacy), Some(Era::Modern));
    for (text, kind, target, version, era) in [
        (
            &*modern,
            MessageKind::Request,
            Some("add"),
            Some("2026-07-28"),
            now,
        ),
        (
            hello,
            MessageKind::Request,
            None,
            Some("2025-06-18"),
            legacy,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"name":"decoy","uri":"a:b"}}"#,
            MessageKind::Request,
            Some("a:b"),
            None,
            legacy,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":5}}"#,
            MessageKind::Request,
            None,
            None,
            legacy,
        ),
        (
            r#"{"jsonrpc":"2.0","id":1,"method":"server/discover"}"#,
            MessageKind::Request,
            None,
            None,
            now,
        ),
        (
            r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
            MessageKind::Notification,
            None,
            None,
            legacy,
        ),
        (
            r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{}}"#,
            MessageKind::Notification,
            None,
            None,
            None,
        ),
        (
            &response(r#"{"resultType":"complete"}"#),
            MessageKind::Response,
            None,
            None,
            now,
        ),
        (
            &response(r#"{"protocolVersion":"2024-11-05"}"#),
            MessageKind::Response,
            None,
            Some("2024-11-05"),
            legacy,
        ),
        (
            r#"{"jsonrpc":"2.0","error":{"code":1,"message":""}}"#,
            MessageKind::Error,
            None,
            None,
            None,
        ),
    ] {
        let envelope = Envelope::parse(text).unwrap();
        let found = (
            envelope.kind(),
            envelope.target(),
            envelope.protocol_version(),
            envelope.era(),
        );
        assert_eq!(
            found,
            (kind, target, version.map(Into::into), era),
            "{text}"
        );
    }
    let envelope = Envelope::from_slice(hello.as_bytes()).unwrap();
    assert_eq!(
        (envelope.request_id(), envelope.method()),
        (Some(&"h".into()), Some("initialize"))
    );
    assert_eq!(
        envelope.payload(),
        Some(r#"{"protocolVersion":"2025-06-18"}"#)
    );
}

#[test]
fn it_goes_on_to_any_typed_form() {
    let text = response(r#"{"tools":[]}"#);
    let envelope = Envelope::parse(&text).unwrap();
    assert_eq!(
        envelope.decode(),
        Ok(McpResponse::new(7, Ok(ListToolsResult::new([]))))
    );
    assert_eq!(
        envelope
            .decode::<mcp_wire::v2024_11_05::ServerMessage>()
            .unwrap()
            .to_string(),
        text
    );
    assert_eq!(
        envelope
            .decode::<McpResponse<ListPromptsResult>>()
            .unwrap_err()
            .path(),
        "/result/prompts"
    );
}

#[test]
fn forwarding_changes_the_id_and_no_other_byte() {
    let forward = |text: &str| Envelope::parse(text).unwrap().forward_as(&"a\"b".into());
    let spaced = r#"{ "result": {"id": 1, "n": 1.50, "s": "\u0041"}, "id" : 1 , "jsonrpc":"2.0"}"#;
    assert_eq!(
        forward(&format!("\u{feff} {spaced}\r\n")).unwrap(),
        spaced.replace(": 1 ,", r#": "a\"b" ,"#)
    );
    let error = r#""jsonrpc":"2.0","error":{"code":1,"message":""}}"#;
    for start in ["{", r#"{"id":null,"#] {
        assert_eq!(
            forward(&format!("{start}{error}")).unwrap(),
            format!(r#"{{"id":"a\"b",{error}"#)
        );
    }
    assert!(forward(r#"{"jsonrpc":"2.0","method":"x"}"#).is_err());
}

#[test]
fn what_a_router_and_a_server_could_read_differently_is_refused() {
    for (members, path) in [
        (r#""name":"read","n\u0061me":"delete""#, "/params/name"),
        (r#""_meta":{}"#, "/params/_meta"),
    ] {
        let error = Envelope::parse(&request("tools/call", members)).unwrap_err();
        assert_eq!(
            (error.code(), error.request_id(), error.path()),
            (-32602, Some(&7.into()), path)
        );
    }
    assert_eq!(
        Envelope::parse(&request("x", r#""a":[1,]"#))
            .unwrap_err()
            .code(),
        -32700
    );
    assert_eq!(
        Envelope::parse(r#"{"id":7,"method":"x"}"#)
            .unwrap_err()
            .code(),
        -32600
    );
}
