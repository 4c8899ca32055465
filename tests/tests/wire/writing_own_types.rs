//! The promises of writing hold for a result of a user's own type.

use std::collections::BTreeMap;

use mcp_wire::{JsonObject, JsonValue, McpResponse};
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::support::{parsed, response, text};

#[derive(Serialize)]
struct Holder<T> {
    v: T,
}

#[track_caller]
fn written_as(result: impl Serialize, json: &str) {
    let message = McpResponse::new(7, Ok(result));
    assert_eq!(
        (message.to_string(), text(&message)),
        (response(json), response(json))
    );
}

#[track_caller]
fn refused(result: impl Serialize, reason: &str) {
    let message = McpResponse::new(7, Ok(result));
    let error = json!({"jsonrpc": "2.0", "id": 7, "error": {"code": -32603, "message": reason}});
    assert_eq!(parsed(&message.to_string()), error);
    assert_eq!(
        serde_json::to_string(&message).unwrap_err().to_string(),
        reason
    );
    assert!(serde_json::to_value(&message).is_err());
}

#[test]
fn what_is_no_result_is_an_error() {
    refused(
        Holder { v: [1.0, f64::NAN] },
        "/result/v/1: JSON has no way to say NaN",
    );
    refused(
        Holder { v: f32::INFINITY },
        "/result/v: JSON has no way to say inf",
    );
    refused([1], "/result: expected an object, found an array");
    refused((), "/result: expected an object, found null");
    refused(
        JsonValue::from("a"),
        r#"/result: expected an object, found the string "a""#,
    );
    refused(
        BTreeMap::from([((1, 2), 3)]),
        "/result: key must be a string",
    );
}

#[test]
fn a_result_is_one_line_and_whole_numbers_have_no_fraction() {
    let raw = RawValue::from_string("{\r\n \"a b\": [1.50,\n2]\n}".to_owned()).unwrap();
    written_as(&raw, r#"{"a b":[1.50,2]}"#);
    written_as(Holder { v: &raw }, r#"{"v":{"a b":[1.50,2]}}"#);
    written_as(
        Holder {
            v: (3.0, 0.1f32, -2f32),
        },
        r#"{"v":[3,0.1,-2]}"#,
    );
    assert_eq!(JsonValue::from_serialize(&3.0).unwrap().as_json(), "3.0");
}

#[derive(Serialize)]
enum Kind {
    Unit,
    Newtype(u8),
    Tuple(i128, char),
    Struct { a: Option<()> },
    Empty {},
}

#[derive(Serialize)]
struct Flat<T> {
    at: u8,
    #[serde(flatten)]
    inner: T,
}

#[derive(Serialize)]
#[serde(tag = "kind")]
enum Tagged {
    Free(JsonObject),
}

#[test]
fn every_part_of_serdes_data_model_is_written_as_by_serde_json() {
    let every_character: String = ('\0'..='\u{100}').chain(['😀']).collect();
    let all = Holder {
        v: (
            [
                Kind::Unit,
                Kind::Newtype(1),
                Kind::Tuple(i128::MIN, '"'),
                Kind::Struct { a: None },
                Kind::Empty {},
            ],
            BTreeMap::from([(-1, "a,"), (2, "")]),
            BTreeMap::from([(true, u128::MAX)]),
            [[0u8; 0]; 2],
            std::ffi::CString::from(c"ab"),
            json!({"a": [0.25, 1e300, -1, {}]}),
            every_character.repeat(3),
        ),
    };
    written_as(&all, &text(&all));
}

#[test]
fn free_form_json_keeps_its_digits_inside_a_users_wrappers() {
    let exact = r#""a":[19.990,1E400]}"#;
    let object: JsonObject = format!("{{{exact}").parse().unwrap();
    written_as(
        Flat {
            at: 1,
            inner: &object,
        },
        &format!(r#"{{"at":1,{exact}"#),
    );
    written_as(
        Flat {
            at: 1,
            inner: JsonValue::from(object.clone()),
        },
        &format!(r#"{{"at":1,{exact}"#),
    );
    written_as(Tagged::Free(object), &format!(r#"{{"kind":"Free",{exact}"#));
}
