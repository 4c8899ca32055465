//! Arguments as models send them, also where serde buffers them.

mod absent;
mod properties;
mod sizes;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::net::IpAddr;

use mcp_wire::v2026_07_28::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub fn call(arguments: &Value) -> CallToolRequestParams {
    CallToolRequestParams::new(super::meta(), "t").with_arguments(arguments.clone())
}

#[derive(Debug, Deserialize)]
struct Flat<T> {
    #[serde(flatten)]
    inner: T,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "op")]
enum Tagged<T> {
    Only(T),
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Untagged<T> {
    Only(T),
}

#[derive(Clone, Copy)]
enum How {
    Strictly,
    Leniently,
}
use How::*;

fn parse<T: DeserializeOwned>(how: How, arguments: &Value) -> Result<T, DecodeError> {
    match how {
        Strictly => call(arguments).parse_arguments(),
        Leniently => call(arguments).parse_arguments_leniently(),
    }
}

/// As it is, flattened, and in a tagged enum.
fn everywhere<T: DeserializeOwned>(how: How, arguments: &Value) -> [Result<T, DecodeError>; 3] {
    let mut tagged = arguments.clone();
    tagged["op"] = json!("Only");
    [
        parse(how, arguments),
        parse(how, arguments).map(|Flat { inner }| inner),
        parse(how, &tagged).map(|Tagged::Only(inner)| inner),
    ]
}

#[track_caller]
fn reads_as<T: DeserializeOwned + Debug + PartialEq>(how: How, sent: Value, meant: Value) {
    let meant = Ok(serde_json::from_value::<T>(meant).unwrap());
    for (index, parsed) in everywhere(how, &sent).iter().enumerate() {
        assert!(
            parsed == &meant,
            "form {index}: {:.600}",
            format!("{parsed:?}")
        );
    }
}

#[track_caller]
fn reads_untagged_too_as<T: DeserializeOwned + Debug + PartialEq>(
    how: How,
    sent: Value,
    meant: Value,
) {
    let Untagged::Only(untagged) = parse::<Untagged<T>>(how, &sent).unwrap();
    assert_eq!(untagged, serde_json::from_value(meant.clone()).unwrap());
    reads_as::<T>(how, sent, meant);
}

#[track_caller]
fn is_refused<T: DeserializeOwned + Debug>(how: How, sent: Value, start: &str) {
    for outcome in everywhere::<T>(how, &sent) {
        let error = outcome.unwrap_err();
        let message = error.message().strip_prefix("/params/arguments").unwrap();
        assert!(message.starts_with(start), "{error}");
    }
}

#[derive(Debug, PartialEq, Deserialize)]
enum Mode {
    None,
    Fast,
}

fn ten() -> u32 {
    10
}

fn present<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Option<u8>>, D::Error> {
    Option::deserialize(input).map(Some)
}

#[derive(Debug, PartialEq, Deserialize)]
struct Page {
    size: u8,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Find {
    id: u8,
    #[serde(default = "ten")]
    limit: u32,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    name: String,
    #[serde(default, deserialize_with = "present")]
    owner: Option<Option<u8>>,
    #[serde(default)]
    any: Value,
    note: Option<String>,
    exact: Option<bool>,
    mode: Option<Mode>,
    host: Option<IpAddr>,
    page: Option<Page>,
    counts: Option<BTreeMap<String, u8>>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "op")]
enum Op {
    Set {
        key: String,
        value: Value,
        ttl: u32,
    },
    Add {
        key: String,
        value: u32,
        #[serde(default)]
        ttl: u32,
    },
}

#[test]
fn a_free_form_value_never_changes() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Both {
        before: Value,
        ttl: u32,
        text: String,
        after: Value,
        pair: (u32, Value),
    }
    for value in [json!("60"), json!(60.0)] {
        let with = |ttl: &Value| json!({"before": value, "ttl": ttl, "text": "60", "after": [value], "pair": [ttl, value]});
        reads_untagged_too_as::<Both>(Leniently, with(&value), with(&json!(60)));
    }
    let sent = r#"{"op":"Set","key":"k","value":"60","ttl":"60"}"#.parse::<JsonObject>();
    let call = call(&json!({})).with_arguments(sent.unwrap());
    let (key, value) = ("k".to_owned(), json!("60"));
    assert_eq!(
        call.parse_arguments_leniently(),
        Ok(Op::Set {
            key,
            value,
            ttl: 60
        })
    );
}

#[derive(Debug, PartialEq, Deserialize)]
struct Batch {
    ops: Vec<Op>,
    pairs: Vec<(u8, Value)>,
    grid: Vec<Vec<i32>>,
}

#[test]
fn json_in_a_string_is_mended_like_any_other() {
    let op = json!({"op": "Add", "key": "7", "value": "7", "ttl": null});
    let sent = json!({
        "ops": format!("{:#}", json!([op, op.to_string()])),
        "pairs": r#"[["1", "[1]"]]"#,
        "grid": ["[]"],
    });
    let op = json!({"op": "Add", "key": "7", "value": 7});
    let meant = json!({"ops": [op, op], "pairs": [[1, "[1]"]], "grid": [[]]});
    reads_as::<Batch>(Leniently, sent, meant);
    let wrong = json!({"ops": [], "pairs": [], "grid": r#"[[1, "x"]]"#});
    is_refused::<Batch>(Leniently, wrong, "/grid/0/1: invalid type: string");
}

#[test]
fn an_error_names_the_members_where_no_variant_fits() {
    #[derive(Debug, Deserialize)]
    #[serde(untagged)]
    #[expect(dead_code)]
    enum Who {
        Id { id: u8 },
        Name { first: String, last: String },
    }
    let reason = |error: DecodeError| error.message().split_once(": ").unwrap().1.to_owned();
    assert_eq!(
        reason(parse::<Who>(Strictly, &json!({"first": "Ada"})).unwrap_err()),
        "data did not match any variant of untagged enum Who: missing field `id`; or missing field `last`"
    );
    type Either = Result<u8, u8>;
    for (sent, found) in [
        (json!({}), "none"),
        (json!({"Err": 1, "Ok": 1}), "`Err`, `Ok`"),
    ] {
        let expected = format!("expected exactly one of `Ok`, `Err`, found {found}");
        assert_eq!(
            reason(parse::<Either>(Strictly, &sent).unwrap_err()),
            expected
        );
    }
    let when = json!({"id": 1, "name": "friday", "host": "friday"});
    is_refused::<Find>(Strictly, when, "/host: invalid IP address");
    is_refused::<Find>(
        Leniently,
        json!({"id": 1, "tags": "5"}),
        "/tags: invalid type: string",
    );
    let flattened = parse::<Flat<Either>>(Strictly, &json!({"ok": 1})).unwrap_err();
    assert!(flattened.message().ends_with(": found `ok`"), "{flattened}");
}

#[test]
fn every_float_comes_back_exact() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Measure {
        typed: f64,
        any: Value,
    }
    let mut rng = fastrand::Rng::with_seed(22);
    let drawn = (0..1000).flat_map(|_| [rng.f64() * 1000.0, f64::from_bits(rng.u64(..))]);
    for number in drawn
        .chain([997.6101618231469, f64::MAX])
        .filter(|it| it.is_finite())
    {
        let sent = json!({"typed": number, "any": number});
        assert_eq!(Value::from(JsonValue::from(&sent)), sent);
        reads_untagged_too_as::<Measure>(Strictly, sent.clone(), sent);
    }
    // By way of an `f64`, this one would be rounded twice.
    let single = JsonValue::from_serialize(&7.038531e-26_f32).unwrap();
    assert_eq!(single.parse(), Ok(7.038531e-26_f32));
}

#[test]
fn an_untagged_enum_takes_the_variant_that_was_meant() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(untagged)]
    enum Place {
        Full {
            zip: String,
            x: u8,
            y: u8,
            z: u8,
            more: Value,
        },
        Part {
            x: u8,
        },
    }
    let more = json!({"a": null, "b": null, "c": "1", "d": 1.0, "e": ""});
    let sent = json!({"zip": "12345", "x": "1", "y": "2", "z": "3", "more": more});
    let meant = json!({"zip": "12345", "x": 1, "y": 2, "z": 3, "more": more});
    reads_as::<Place>(Leniently, sent, meant);

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Closed {
        #[serde(default)]
        limit: u8,
    }
    reads_untagged_too_as::<Closed>(Strictly, json!({"limit": null}), json!({}));
}

#[test]
fn a_string_that_a_later_variant_takes_stays_one() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(untagged)]
    enum Scalar {
        Number(i64),
        Text(String),
    }
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(untagged)]
    enum Test {
        All { all: Vec<Test> },
        Is { is: (), value: Scalar },
        Over { over: (), value: u8, or: Scalar },
    }
    let with = |age: Value| json!({"all": [{"is": null, "value": "12345"}, {"over": null, "value": age, "or": "7"}]});
    reads_as::<Test>(Leniently, with(json!("18")), with(json!(18)));
}
