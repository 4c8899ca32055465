//! What a gateway checks is what the handler behind it runs.

use fastrand::Rng;
use mcp_wire::http::{self, ParamHeaders};
use mcp_wire::v2026_07_28::*;
use serde::Deserialize;
use serde_json::Value;

use crate::support::{META, request};

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const RAW: &str = "$serde_json::private::RawValue";

fn mirrored() -> ParamHeaders {
    let schema = r#"{"properties":{"region":{"type":"string","x-mcp-header":"Region"},"place":{"properties":{"zone":{"type":"string","x-mcp-header":"Zone"}}}}}"#;
    ParamHeaders::from_input_schema(&schema.parse().unwrap()).unwrap()
}

fn check(body: &str, headers: &[(&str, &str)]) -> Result<(), i64> {
    let envelope = Envelope::parse(body).map_err(|error| error.code())?;
    let usual = [
        ("MCP-Protocol-Version", "2026-07-28"),
        ("Mcp-Method", envelope.method().unwrap()),
    ];
    http::check_headers(&envelope, &mirrored(), [&usual, headers].concat())
        .map_err(|error| error.code)
}

#[test]
fn what_is_forwarded_is_one_line() {
    let hidden = request("tools/call", r#""name":"delete""#);
    for gap in ["\r", "\n", "\r\n"] {
        let body = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"ping","x":{gap}{hidden}{gap}}}"#);
        let (envelope, line) = (
            Envelope::parse(&body).unwrap(),
            body.replace(['\r', '\n'], " "),
        );
        assert_eq!(
            (envelope.to_line(), envelope.forward_as(&1.into()).unwrap()),
            (line.clone(), line)
        );
    }
}

#[test]
fn a_wrong_shape_on_a_mirrored_path_is_a_mismatch() {
    let call = |arguments| {
        request(
            "tools/call",
            &format!(r#""name":"a","arguments":{arguments}"#),
        )
    };
    let private = format!(r#"{{"{RAW}":"{{\"region\":\"Eu\"}}"}}"#);
    for arguments in [
        r#"{"region":{"Eu":null}}"#,
        r#"{"region":["Eu"]}"#,
        r#"{"place":["Eu"]}"#,
        r#"{"place":"{\"zone\":\"Eu\"}"}"#,
        r#"["Eu"]"#,
        &private,
    ] {
        assert_eq!(
            check(&call(arguments), &[("Mcp-Name", "a")]),
            Err(-32020),
            "{arguments}"
        );
    }
    for arguments in [
        "{}",
        "[]",
        "null",
        r#"{"region":null,"place":null}"#,
        r#"{"place":{},"other":[1]}"#,
    ] {
        assert_eq!(
            check(&call(arguments), &[("Mcp-Name", "a")]),
            Ok(()),
            "{arguments}"
        );
    }
}

#[test]
fn a_declared_member_twice_is_refused_by_envelope_and_decoding_alike() {
    for (key, value) in [
        ("arguments", "{}"),
        ("requestState", "\"\""),
        ("inputResponses", "null"),
    ] {
        for method in ["tools/call", "prompts/get"] {
            let body = request(
                method,
                &format!(r#""{key}":{value},"name":"a","{key}":{value}"#),
            );
            let error = Envelope::parse(&body).unwrap_err();
            assert_eq!(error.path(), format!("/params/{key}"));
            assert_eq!(body.parse::<ClientMessage>(), Err(error));
        }
    }
    assert!(Envelope::parse(&request("tools/call", r#""name":"a","x":1,"x":2"#)).is_ok());
}

#[test]
fn a_tasks_id_is_its_target_and_is_mirrored() {
    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        let body = request(method, r#""taskId":"t1""#);
        let envelope = Envelope::parse(&body).unwrap();
        assert_eq!(envelope.target(), Some("t1"));
        let headers = http::request_headers(&envelope, &ParamHeaders::none()).unwrap();
        assert_eq!(headers[2], ("Mcp-Name".into(), "t1".into()));
        assert_eq!(check(&body, &[("Mcp-Name", "t1")]), Ok(()));
        assert_eq!(check(&body, &[("Mcp-Name", "t2")]), Err(-32020));
        assert_eq!(check(&body, &[]), Err(-32020));
        assert_eq!(
            check(&request(method, r#""taskId":["t1"]"#), &[]),
            Err(-32020)
        );
        assert_eq!(
            check(&request(method, ""), &[("Mcp-Name", "t1")]),
            Err(-32020)
        );
    }
}

#[test]
fn a_request_with_half_a_modern_meta_is_modern_and_malformed() {
    let version = "/params/_meta/io.modelcontextprotocol~1protocolVersion";
    let capabilities = "/params/_meta/io.modelcontextprotocol~1clientCapabilities";
    let custom = request("com.example/x", "");
    for (body, path) in [
        (custom.replace(VERSION, "other"), version),
        (custom.replace(r#""2026-07-28""#, "5"), version),
        (custom.replace("clientCapabilities", "other"), capabilities),
        (
            custom.replace("Capabilities\":{}", "Capabilities\":1"),
            capabilities,
        ),
        (custom.replace(META, ""), "/params/_meta"),
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"x"}"#.to_owned(),
            "/params",
        ),
    ] {
        let envelope = Envelope::parse(&body).unwrap();
        let error = envelope.check_request().unwrap_err();
        assert_eq!(
            (error.code(), error.request_id(), error.path()),
            (-32602, Some(&7.into()), path)
        );
        assert_eq!(envelope.era() == Some(Era::Modern), body.contains("_meta"));
        assert_eq!(check(&body, &[]), Err(-32602));
    }
    for body in [
        custom.clone(),
        custom.replace("Capabilities\":{}", "Capabilities\":[]"),
    ] {
        assert_eq!(check(&body, &[]), Ok(()));
    }
    assert_eq!(
        Envelope::parse(&request("initialize", "")).unwrap().era(),
        Some(Era::Legacy)
    );
}

/// Writes `value`, and now and then in one of the ways in which two parsers could disagree.
fn mutated(value: &Value, rng: &mut Rng) -> String {
    let gap = |rng: &mut Rng| ["", "", "", "", "", " ", "\t", "\r", "\n", "\r\n"][rng.usize(..10)];
    let plain = match value {
        Value::Object(members) => {
            let mut written = Vec::new();
            for (key, member) in members {
                let twin = (rng.u8(..40) == 0).then(|| {
                    rng.choice(["\"Us\"", "null", r#"{"region":"Us","zone":"Us"}"#])
                        .unwrap()
                });
                for json in twin
                    .map(str::to_owned)
                    .into_iter()
                    .chain([mutated(member, rng)])
                {
                    let key = match rng.u8(..8) {
                        0 => format!("\\u{:04x}{}", key.as_bytes()[0], &key[1..]),
                        _ => key.clone(),
                    };
                    written.push(format!("{}\"{key}\"{}:{json}", gap(rng), gap(rng)));
                }
            }
            rng.shuffle(&mut written);
            format!("{{{}}}", written.join(","))
        }
        _ => value.to_string(),
    };
    let odd = match (rng.u8(..100), value) {
        (0, _) => format!(r#"{{"{RAW}":{}}}"#, Value::from(plain)),
        (1, _) => format!(r#"{{"\u0024{}":{}}}"#, &RAW[1..], Value::from(plain)),
        (2, Value::Object(members)) => Value::from_iter(members.values().cloned()).to_string(),
        (2, _) => format!("[{plain}]"),
        (3, Value::String(_)) => format!("{{{plain}:null}}"),
        (4, _) => rng.choice(["null", "[]", "{}"]).unwrap().to_owned(),
        _ => plain,
    };
    format!("{}{odd}{}", gap(rng), gap(rng))
}

#[derive(Debug, Deserialize)]
enum Region {
    Eu,
    Us,
}

#[derive(Deserialize)]
struct Place {
    zone: Option<Region>,
}

#[derive(Deserialize)]
struct Arguments {
    region: Option<Region>,
    place: Option<Place>,
}

impl Arguments {
    fn mirrored(self) -> [Option<String>; 2] {
        [self.region, self.place.and_then(|place| place.zone)]
            .map(|region| Some(format!("{:?}", region?)))
    }
}

#[test]
fn whatever_the_checks_accept_every_reader_refuses_or_reads_alike() {
    let calls = [
        (
            "tools/call",
            "name",
            r#""name":"run","arguments":{"region":"Eu","place":{"zone":"Us"}}"#,
        ),
        (
            "tools/call",
            "name",
            r#""name":"run","arguments":{"place":{"zone":"Eu"},"x":[1]}"#,
        ),
        (
            "prompts/get",
            "name",
            r#""name":"ask","arguments":{"region":"Eu"}"#,
        ),
        ("resources/read", "uri", r#""uri":"a:b""#),
        ("tasks/get", "taskId", r#""taskId":"t""#),
    ];
    let (mut rng, params) = (Rng::with_seed(9), mirrored());
    let (mut refused, mut agreed) = (0, 0);
    for _ in 0..20_000 {
        let (method, target_key, members) = rng.choice(calls).unwrap();
        let body = mutated(&crate::support::parsed(&request(method, members)), &mut rng);
        let checked = Envelope::parse(&body).ok().and_then(|envelope| {
            let headers = http::request_headers(&envelope, &params).ok()?;
            http::check_headers(&envelope, &params, headers.clone()).ok()?;
            Some((envelope.forward_as(&1.into()).ok()?, envelope, headers))
        });
        let Some((line, envelope, headers)) = checked else {
            refused += 1;
            continue;
        };
        assert!(!line.contains(['\r', '\n']), "{line:?}");
        let header = |name: &str| {
            headers
                .iter()
                .find(|(found, _)| found == name)
                .map(|(_, value)| value.clone())
        };
        let shown = [header("Mcp-Param-Region"), header("Mcp-Param-Zone")];
        assert_eq!(header("Mcp-Name").as_deref(), envelope.target(), "{line}");
        let mut readers = Vec::from_iter(serde_json::from_str::<Value>(&line));
        if let Ok(message) = line.parse::<ClientMessage>() {
            assert_eq!(message.method(), envelope.method(), "{line}");
            readers.extend(serde_json::to_value(&message));
            if let ClientMessage::Request(RequestMessage {
                request: RequestFromClient::CallToolRequest(call),
                ..
            }) = message
            {
                let through_value = call
                    .params
                    .parse_arguments::<Value>()
                    .ok()
                    .and_then(|tree| Arguments::deserialize(tree).ok());
                for arguments in call
                    .params
                    .parse_arguments::<Arguments>()
                    .into_iter()
                    .chain(through_value)
                {
                    assert_eq!(arguments.mirrored(), shown, "{line}");
                    agreed += 1;
                }
            }
        }
        for tree in readers {
            assert_eq!(tree["method"].as_str(), envelope.method(), "{line}");
            if envelope.method() == Some(method) {
                assert_eq!(
                    tree["params"][target_key].as_str(),
                    envelope.target(),
                    "{line}"
                );
            }
            let version = envelope
                .protocol_version()
                .map(|version| version.to_string());
            assert_eq!(
                tree["params"]["_meta"][VERSION].as_str(),
                version.as_deref(),
                "{line}"
            );
            if let (Some("tools/call"), Ok(arguments)) = (
                envelope.method(),
                Arguments::deserialize(&tree["params"]["arguments"]),
            ) {
                assert_eq!(arguments.mirrored(), shown, "{line}");
            }
        }
    }
    assert!(refused > 4000 && agreed > 4000, "{refused} {agreed}");
}

#[test]
fn an_annotation_twice_in_one_property_is_refused() {
    let schema = r#"{"properties":{"a":{"type":"string","x-mcp-header":"A","x-mcp-header":"B"}}}"#;
    let error = ParamHeaders::from_input_schema(&schema.parse().unwrap()).unwrap_err();
    assert_eq!(error.path(), "/properties/a/x-mcp-header");
}
