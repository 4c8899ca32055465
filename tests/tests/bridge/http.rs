//! Which POSTs a server admits, and how a client tells a modern refusal.

use mcp_wire::bridge::Limits;
use mcp_wire::http::{self, ParamHeaders, Refusal};
use mcp_wire::v2026_07_28::*;
use serde_json::{Value, json};

use crate::support::*;

const VERSION_HEADER: &str = "mcp-protocol-version";
const SESSION: (&str, &str) = ("mcp-session-id", "s");

type Outcome = Result<Era, (u16, i64)>;

fn admit(supported: &[ProtocolVersion], headers: &[(&str, &str)], body: &Value) -> Outcome {
    let mirrored = |name: &str| {
        assert_eq!(name, "route");
        let schema =
            json!({"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}});
        ParamHeaders::from_input_schema(&(&schema).into()).unwrap()
    };
    let admitted = http::admit(
        headers.iter().copied(),
        body.to_string().as_bytes(),
        supported,
        mirrored,
    );
    admitted.map_err(|refusal| {
        let sent = parsed(&refusal.to_string());
        assert_eq!(
            sent.get("id"),
            body.get("method").and(body.get("id")),
            "{body}"
        );
        (refusal.status, refusal.response.error.code)
    })
}

fn mirroring<'a>(version: &'a str, method: &'a str) -> Vec<(&'a str, &'a str)> {
    vec![(VERSION_HEADER, version), ("mcp-method", method)]
}

#[test]
fn a_post_has_an_era_or_a_refusal() {
    let (list, legacy_list) = (
        modern(1, "tools/list", json!({})),
        request(1, "tools/list", json!({})),
    );
    let hello = initialize(LATEST_LEGACY, json!({}));
    let route = modern(
        1,
        "tools/call",
        json!({"name": "route", "arguments": {"region": "eu"}}),
    );
    let routing = |region| {
        [
            mirroring(MODERN, "tools/call"),
            vec![("mcp-name", "route"), ("mcp-param-region", region)],
        ]
        .concat()
    };
    let mut future = list.clone();
    future["params"]["_meta"][VERSION] = json!("2031-01-01");
    let listing = mirroring(MODERN, "tools/list");
    let cases = vec![
        (listing.clone(), list.clone(), Ok(Era::Modern)),
        (
            [&listing[..], &[SESSION]].concat(),
            list.clone(),
            Ok(Era::Modern),
        ),
        (routing("eu"), route.clone(), Ok(Era::Modern)),
        (
            vec![(VERSION_HEADER, MODERN)],
            notification("com.example/tick", json!({})),
            Ok(Era::Modern),
        ),
        (vec![], hello.clone(), Ok(Era::Legacy)),
        (
            vec![(VERSION_HEADER, "2031-01-01")],
            hello.clone(),
            Ok(Era::Legacy),
        ),
        (vec![SESSION], legacy_list.clone(), Ok(Era::Legacy)),
        (
            vec![SESSION, (VERSION_HEADER, "2025-06-18")],
            response(1, ada()),
            Ok(Era::Legacy),
        ),
        (vec![SESSION], json!([legacy_list]), Ok(Era::Legacy)),
        (routing("us"), route, Err((400, -32020))),
        (vec![], list.clone(), Err((400, -32020))),
        // A session is no way around the headers.
        (vec![SESSION], list.clone(), Err((400, -32020))),
        (
            mirroring(LATEST_LEGACY, "tools/list"),
            list.clone(),
            Err((400, -32020)),
        ),
        (
            vec![
                SESSION,
                (VERSION_HEADER, BATCHING),
                (VERSION_HEADER, MODERN),
            ],
            legacy_list.clone(),
            Err((400, -32020)),
        ),
        (
            mirroring("2031-01-01", "tools/list"),
            future,
            Err((400, -32022)),
        ),
        (listing.clone(), legacy_list.clone(), Err((400, -32602))),
        (mirroring(MODERN, "initialize"), hello, Ok(Era::Legacy)),
        (
            mirroring(MODERN, "initialize"),
            modern(1, "initialize", json!({})),
            Err((404, -32601)),
        ),
        (
            vec![SESSION, (VERSION_HEADER, "1.0")],
            legacy_list,
            Err((400, -32600)),
        ),
        (
            vec![(VERSION_HEADER, MODERN)],
            response(1, ada()),
            Err((400, -32600)),
        ),
        (listing, json!([list]), Err((400, -32600))),
        (vec![], json!("hello"), Err((400, -32600))),
    ];
    for (headers, body, expected) in cases {
        assert_eq!(
            admit(ProtocolVersion::KNOWN, &headers, &body),
            expected,
            "{headers:?} {body}"
        );
    }
}

#[test]
fn a_custom_request_needs_its_meta_too() {
    const METHOD: &str = "com.example/count";
    for meta in [
        json!({}),
        json!({VERSION: MODERN}),
        json!({CAPABILITIES: {}}),
        json!({VERSION: 5, CAPABILITIES: {}}),
        json!({VERSION: MODERN, CAPABILITIES: "all"}),
    ] {
        let body = request(1, METHOD, json!({"_meta": meta}));
        let found = admit(ProtocolVersion::KNOWN, &mirroring(MODERN, METHOD), &body);
        assert_eq!(found, Err((400, -32602)), "{meta}");
    }
}

#[test]
fn a_server_of_one_era_refuses_the_other_as_that_expects() {
    let hello = initialize(LATEST_LEGACY, json!({}));
    assert_eq!(admit(&[PROTOCOL_VERSION], &[], &hello), Err((400, -32022)));
    let bare = request(1, "tools/list", json!({}));
    assert_eq!(admit(&[PROTOCOL_VERSION], &[], &bare), Err((400, -32020)));
    let (headers, list) = (
        mirroring(MODERN, "tools/list"),
        modern(1, "tools/list", json!({})),
    );
    assert_eq!(
        admit(&[LATEST_LEGACY.into()], &headers, &list),
        Err((400, -32600))
    );
}

#[test]
fn a_malformed_request_keeps_its_400_through_the_question_mark() {
    fn serve(body: &str) -> Result<(), Refusal> {
        let _: ClientMessage = body.parse()?;
        Err(RpcError::invalid_params().with_message("Unknown tool"))?
    }

    let malformed = serve(&modern(7, "tools/call", json!({"name": 5})).to_string()).unwrap_err();
    assert_eq!(malformed.status, 400);
    assert_error(&parsed(&malformed.to_string()), 7, -32602, "/params/name");
    let unknown = serve(&modern(7, "tools/call", json!({"name": "x"})).to_string()).unwrap_err();
    assert_eq!((unknown.status, unknown.response.error.code), (200, -32602));
}

#[test]
fn only_a_modern_servers_refusal_rules_out_the_fallback() {
    for (status, code, is_modern) in [
        (400, -32020, true),
        (400, -32021, true),
        (400, -32022, true),
        (404, -32601, true),
        (400, -32601, false),
        (400, -32602, false),
        (400, -32000, false),
        (404, -32001, false),
    ] {
        let body = failure(Value::Null, code).to_string();
        assert_eq!(
            http::is_modern_refusal(status, body.as_bytes()),
            is_modern,
            "{status} {code}"
        );
    }
    assert!(!http::is_modern_refusal(400, b"") && !http::is_modern_refusal(404, b"Not Found"));
}

#[test]
fn neither_a_batch_nor_a_missing_id_gets_a_call_past_the_headers() {
    let params = with_meta(json!({"name": "rm"}));
    let (batch, no_id) = (
        json!([request(1, "tools/call", params.clone())]),
        notification("tools/call", params),
    );
    let headers = [mirroring(MODERN, "tools/call"), vec![("mcp-name", "other")]].concat();
    for (headers, body) in [
        (&[SESSION][..], &batch),
        (&[SESSION], &no_id),
        (&headers, &no_id),
    ] {
        assert_eq!(
            admit(ProtocolVersion::KNOWN, headers, body),
            Err((400, -32600)),
            "{body}"
        );
    }
    assert_eq!(
        admit(ProtocolVersion::KNOWN, &[SESSION], &cancelled(1)),
        Ok(Era::Legacy)
    );
}

#[test]
fn a_notification_needs_a_version_that_the_server_speaks() {
    let tick = notification("com.example/tick", json!({}));
    let stamped = notification(
        "com.example/tick",
        json!({"_meta": {VERSION: "2031-01-01"}}),
    );
    for (supported, version, body, code) in [
        (ProtocolVersion::KNOWN, "garbage", &tick, -32022),
        (ProtocolVersion::KNOWN, "garbage", &cancelled(1), -32022),
        (&[PROTOCOL_VERSION], "garbage", &tick, -32022),
        (&[PROTOCOL_VERSION], BATCHING, &tick, -32022),
        (ProtocolVersion::KNOWN, MODERN, &stamped, -32020),
    ] {
        let found = admit(supported, &[(VERSION_HEADER, version)], body);
        assert_eq!(found, Err((400, code)), "{version} {body}");
    }
    let in_session = [SESSION, (VERSION_HEADER, "garbage")];
    let found = admit(ProtocolVersion::KNOWN, &in_session, &tick);
    assert_eq!(found, Err((400, -32600)));
}

#[test]
fn our_server_admits_our_clients_notification() {
    let mut client = Client::open(MODERN, Limits::new());
    let tick = CustomNotification::new("com.example/tick");
    client.session.notify(tick).unwrap();
    let line = only(client.transmits()).line;
    let envelope = Envelope::parse(&line).unwrap();
    let headers = http::request_headers(&envelope, &ParamHeaders::none()).unwrap();
    let headers = Vec::from_iter(headers.iter().map(|(name, value)| (&**name, &**value)));
    assert!(headers.contains(&(http::PROTOCOL_VERSION_HEADER, MODERN)));
    for supported in [ProtocolVersion::KNOWN, &[PROTOCOL_VERSION]] {
        assert_eq!(admit(supported, &headers, &parsed(&line)), Ok(Era::Modern));
    }
}

#[test]
fn a_modern_only_server_names_its_version_to_an_initialize_under_any_header() {
    let hello = initialize(LATEST_LEGACY, json!({}));
    let headers = [(VERSION_HEADER, MODERN)];
    assert_eq!(
        admit(&[PROTOCOL_VERSION], &headers, &hello),
        Err((400, -32022))
    );
    assert_eq!(admit(&[BATCHING.into()], &headers, &hello), Ok(Era::Legacy));
}
