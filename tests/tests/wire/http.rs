use mcp_wire::http::{self, ParamHeaders};
use mcp_wire::{Envelope, RpcError};

use crate::support::request;

fn annotated(properties: &str) -> Result<ParamHeaders, mcp_wire::Violation> {
    ParamHeaders::from_input_schema(
        &format!(r#"{{"type":"object","properties":{{{properties}}}}}"#)
            .parse()
            .unwrap(),
    )
}

fn params() -> ParamHeaders {
    annotated(r#""r":{"type":"string","x-mcp-header":"Region"},"o":{"properties":{"n":{"type":["integer","null"],"x-mcp-header":"N"}}},"b":{"type":"boolean","x-mcp-header":"B"}"#).unwrap()
}

fn call(arguments: &str) -> String {
    request(
        "tools/call",
        &format!(r#""name":"run","arguments": {{ {arguments} }}"#),
    )
}

#[test]
fn text_that_a_header_cannot_carry_goes_in_base64() {
    for (text, value) in [
        ("us west", "us west"),
        ("", ""),
        ("é", "=?base64?w6k=?="),
        (" a", "=?base64?IGE=?="),
        ("a\r\nX: 1", "=?base64?YQ0KWDogMQ==?="),
        ("=?base64??=", "=?base64?PT9iYXNlNjQ/Pz0=?="),
        ("=?BASE64?YQ==?=", "=?BASE64?YQ==?="),
    ] {
        assert_eq!(http::encode_value(text), value);
        assert_eq!(http::decode_value(value.as_bytes()).unwrap(), text);
    }
    for broken in [
        &b"=?base64?YQ?="[..],
        b"=?base64?!!!!?=",
        b"=?base64?/w==?=",
        b"a\nb",
        b"\xc3\xa9",
    ] {
        assert_eq!(http::decode_value(broken), None);
    }
}

#[test]
fn headers_mirror_the_body() {
    let body = call(r#""r":"é","o":{"n":42.0},"b":null"#);
    let headers = http::request_headers(&Envelope::parse(&body).unwrap(), &params()).unwrap();
    let expected = [
        ("MCP-Protocol-Version", "2026-07-28"),
        ("Mcp-Method", "tools/call"),
        ("Mcp-Name", "run"),
        ("Mcp-Param-Region", "=?base64?w6k=?="),
        ("Mcp-Param-N", "42"),
    ];
    assert_eq!(
        headers,
        expected.map(|(name, value)| (name.to_owned(), value.to_owned()))
    );
    for body in [
        request("a\\r\\nb", ""),
        call(r#""o":{"n":9007199254740992}"#),
        call(r#""r":"a","r":"b""#),
    ] {
        assert!(
            http::request_headers(&Envelope::parse(&body).unwrap(), &params()).is_err(),
            "{body}"
        );
    }
}

#[test]
fn a_header_that_is_missing_repeated_or_different_is_a_mismatch() {
    let body = call(r#""r":"eu","o":{"n":42}"#);
    let check = |headers: &[(&str, &str)]| {
        http::check_headers(
            &Envelope::parse(&body).unwrap(),
            &params(),
            headers.iter().copied(),
        )
    };
    let good = [
        ("mcp-protocol-version", "2026-07-28"),
        ("MCP-METHOD", "tools/call"),
        ("Mcp-Name", " =?base64?cnVu?= "),
        ("mcp-param-region", "eu"),
        ("Mcp-Param-N", "42.0"),
    ];
    assert_eq!(
        check(&[&good[..], &[("Mcp-Param-Other", "\u{7f}")]].concat()),
        Ok(())
    );
    for at in 0..good.len() {
        let (mut different, mut missing) = (good.to_vec(), good.to_vec());
        different[at].1 = "TOOLS/CALL";
        missing.remove(at);
        for headers in [different, missing, [&good[..], &good[at..=at]].concat()] {
            assert_eq!(
                check(&headers).unwrap_err().code,
                RpcError::HEADER_MISMATCH,
                "{headers:?}"
            );
        }
    }
    assert!(check(&[&good[..], &[("Mcp-Param-B", "true")]].concat()).is_err());
}

#[test]
fn an_annotation_that_breaks_the_rules_names_its_place() {
    for (properties, path) in [
        (r#""a":{"type":"string","x-mcp-header":""}"#, "a"),
        (r#""a":{"type":"string","x-mcp-header":"A\r\nB"}"#, "a"),
        (r#""a":{"type":"string","x-mcp-header":5}"#, "a"),
        (r#""a":{"type":"number","x-mcp-header":"A"}"#, "a"),
        (r#""a":{"x-mcp-header":"A"}"#, "a"),
        (
            r#""a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}"#,
            "b",
        ),
        (
            r#""a":{"items":{"type":"string","x-mcp-header":"A"}}"#,
            "a/items",
        ),
        (
            r#""a":{"anyOf":[{"properties":{"b":{"type":"string","x-mcp-header":"A"}}}]}"#,
            "a/anyOf/0/properties/b",
        ),
    ] {
        assert_eq!(
            annotated(properties).unwrap_err().path(),
            format!("/properties/{path}/x-mcp-header")
        );
    }
    assert_eq!(
        annotated(r#""x-mcp-header":{"default":{"x-mcp-header":1}}"#),
        Ok(ParamHeaders::none())
    );
}

#[test]
fn each_error_has_its_status() {
    let statuses = [
        -32700, -32600, -32601, -32602, -32603, -32020, -32021, -32022, 1,
    ]
    .map(|code| http::error_status(&RpcError::new(code, "")));
    assert_eq!(statuses, [400, 400, 404, 200, 200, 400, 400, 400, 200]);
}

#[test]
fn a_tool_may_mirror_a_thousand_arguments_and_no_more() {
    let mirroring = |count| {
        let property = |at| format!(r#""p{at}":{{"type":"string","x-mcp-header":"H{at}"}}"#);
        annotated(&(0..count).map(property).collect::<Vec<_>>().join(","))
    };
    assert!(mirroring(1000).is_ok());
    assert!(
        mirroring(1001)
            .unwrap_err()
            .to_string()
            .contains("limit of 1,000 headers")
    );
}
