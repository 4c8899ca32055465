//! The same results in other people's builds: through serde, in wrappers, and in another format.

use mcp_wire::v2026_07_28::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::support::{assert_same, parsed, response, text};

fn line() -> String {
    response(
        r#"{"content":[{"annotations":{"priority":0.25},"data":"AA==","mimeType":"a/b","x":[1,-2,0.5,null,{"é":"\n"}],"type":"audio"}],"structuredContent":{"n":18446744073709551615},"resultType":"complete","_meta":{"k":{}}}"#,
    )
}

fn message() -> ServerMessage {
    line().parse().unwrap()
}

#[test]
fn every_serde_json_entry_point_agrees() {
    assert_eq!(
        serde_json::from_str::<ServerMessage>(&line()).unwrap(),
        message()
    );
    assert_eq!(
        serde_json::from_reader::<_, ServerMessage>(line().as_bytes()).unwrap(),
        message()
    );
    assert_eq!(
        serde_json::from_value::<ServerMessage>(parsed(&line())).unwrap(),
        message()
    );
    assert_eq!(
        ServerMessage::deserialize(&parsed(&line())).unwrap(),
        message()
    );
    assert_eq!(serde_json::to_value(message()).unwrap(), parsed(&line()));
    let pretty = serde_json::to_string_pretty(&message()).unwrap();
    assert!(pretty.contains("\"n\": 18446744073709551615\n"), "{pretty}");
    assert_eq!(pretty.parse(), Ok(message()));
}

#[test]
fn digits_survive_serde_and_errors_keep_their_path() {
    let exact = r#"{"d":19.990,"n":340282366920938463463374607431768211456}"#;
    let read: JsonObject = serde_json::from_reader(exact.as_bytes()).unwrap();
    assert_eq!(text(&read), exact);
    assert_eq!(
        serde_json::to_string_pretty(&read)
            .unwrap()
            .replace([' ', '\n'], ""),
        exact
    );
    let error =
        serde_json::from_str::<CallToolResult>(r#"{"content":[{"type":"text"}]}"#).unwrap_err();
    assert!(
        error.to_string().starts_with("/content/0/text: "),
        "{error}"
    );
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Either {
    Number(u8),
    Message(Box<ServerMessage>),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Logged<T> {
    at: u8,
    #[serde(flatten)]
    inner: T,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Free(JsonObject),
}

#[test]
fn a_users_untagged_flatten_and_tagged_wrappers_work() {
    let either: Either = serde_json::from_str(&line()).unwrap();
    assert_eq!(either, Either::Message(message().into()));
    assert_same(&text(&either), &line(), "untagged");

    let flat = line().replacen('{', r#"{"at":1,"#, 1);
    let logged: Logged<ServerMessage> = serde_json::from_str(&flat).unwrap();
    assert_eq!(
        logged,
        Logged {
            at: 1,
            inner: message()
        }
    );
    assert_same(&text(&logged), &flat, "a flattened message");
    assert_same(
        &text(&serde_json::from_str::<Logged<JsonObject>>(&flat).unwrap()),
        &flat,
        "a flattened object",
    );
    assert_same(
        &text(&serde_json::from_str::<Logged<JsonValue>>(&flat).unwrap()),
        &flat,
        "a flattened value",
    );

    let tagged = r#"{"kind":"Free","a":[0.5]}"#;
    assert_eq!(
        text(&serde_json::from_str::<Tagged>(tagged).unwrap()),
        tagged
    );
}

#[test]
fn cbor_gets_plain_values_and_gives_them_back() {
    let mut cbor = Vec::new();
    ciborium::into_writer(&message(), &mut cbor).unwrap();
    assert!(!String::from_utf8_lossy(&cbor).contains("serde_json"));
    assert_eq!(
        ciborium::from_reader::<ServerMessage, _>(&*cbor).unwrap(),
        message()
    );
    assert_eq!(
        ciborium::from_reader::<Value, _>(&*cbor).unwrap(),
        parsed(&line())
    );
}

#[test]
fn free_form_json_keeps_its_spelling_in_a_flattened_value() {
    #[derive(Serialize)]
    struct Wrapper {
        #[serde(flatten)]
        inner: CallToolResult,
    }
    let free = r#""structuredContent":{"\u0061":"\ud800","b":1.50}"#;
    let inner = CallToolResult::from_json(&format!("{{{free}}}")).unwrap();
    let line = McpResponse::new(1, Ok(Wrapper { inner })).to_string();
    assert!(line.contains(free), "{line}");
}

#[test]
fn a_format_is_told_the_length_of_a_map() {
    for (params, end) in [
        (JsonObject::new(), &b"\xa0\xff"[..]),
        ([("a", 1)].into(), b"\xa1\x61a\x01\xff"),
    ] {
        let mut cbor = Vec::new();
        ciborium::into_writer(&CustomRequest::new("m").with_params(params), &mut cbor).unwrap();
        assert!(cbor.ends_with(end), "{cbor:x?}");
    }
}

#[test]
fn what_json_cannot_hold_is_refused_from_cbor() {
    for value in [
        ciborium::Value::Float(f64::NAN),
        ciborium::Value::Bytes(vec![1]),
        ciborium::Value::Map(vec![(1.into(), 1.into())]),
    ] {
        let mut cbor = Vec::new();
        ciborium::into_writer(&value, &mut cbor).unwrap();
        assert!(
            ciborium::from_reader::<JsonValue, _>(&*cbor).is_err(),
            "{value:?}"
        );
    }
}

#[test]
fn serde_jsons_markers_are_ordinary_keys_in_a_message() {
    for key in [
        "$serde_json::private::RawValue",
        "$serde_json::private::Number",
    ] {
        let object = format!(r#"{{"{key}":"1"}}"#);
        assert_eq!(
            text(&serde_json::from_str::<JsonObject>(&object).unwrap()),
            object
        );
        assert_eq!(text(&object.parse::<JsonValue>().unwrap()), object);
    }
}

#[test]
fn each_kind_of_message_reads_on_its_own_and_refuses_the_others() {
    let request = crate::support::request("tools/list", "");
    let notification = r#"{"jsonrpc":"2.0","method":"x","hop":1}"#;
    let error = r#"{"jsonrpc":"2.0","id":7,"error":{"code":1,"message":""}}"#;
    for (line, kind) in [(&*request, 0), (notification, 1), (&line(), 2), (error, 3)] {
        let outcomes = [
            serde_json::from_str::<ClientJsonrpcRequest>(line).map(|read| text(&read)),
            serde_json::from_str::<ClientJsonrpcNotification>(line).map(|read| text(&read)),
            serde_json::from_str::<ServerJsonrpcResponse>(line).map(|read| text(&read)),
        ];
        for (reader, outcome) in outcomes.into_iter().enumerate() {
            assert_eq!(
                outcome.ok().map(|json| parsed(&json)),
                (reader == kind).then(|| parsed(line)),
                "{line}"
            );
        }
    }
    let bare = r#"{"jsonrpc":"2.0","id":7,"method":"tools/call"}"#;
    assert_eq!(
        ClientJsonrpcRequest::from_json(bare).unwrap_err().path(),
        "/params"
    );
}
