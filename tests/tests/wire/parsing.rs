//! Free-form JSON into a user's own types.

use std::collections::BTreeMap;

use mcp_wire::{DecodeError, JsonObject, JsonValue};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, DecodeError> {
    json.parse::<JsonValue>().unwrap().parse()
}

#[derive(Debug, PartialEq, Deserialize)]
struct Counted {
    n: u8,
    v: Value,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Flat<T> {
    #[serde(flatten)]
    inner: T,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Counted(Counted),
}

#[test]
fn only_the_numbers_that_the_type_needs_whole_are_mended() {
    for json in [r#"{"n":7.0,"v":[1.0,7.0]}"#, r#"{"v":[1.0,7.0],"n":7.0}"#] {
        let Untagged::Counted(untagged) = parse(json).unwrap();
        for Counted { n, v } in [
            parse(json).unwrap(),
            parse::<Flat<_>>(json).unwrap().inner,
            untagged,
        ] {
            assert_eq!((n, v.to_string()), (7, "[1.0,7.0]".to_owned()), "{json}");
        }
    }
    assert!(parse::<Flat<Counted>>(r#"{"n":7.5,"v":1.0}"#).is_err());
}

#[test]
fn serde_jsons_private_keys_never_change_what_is_parsed() {
    for key in [
        "$serde_json::private::RawValue",
        r"\u0024serde_json::private::RawValue",
        "$serde_json::private::Number",
    ] {
        let object = format!(r#"{{"{key}":"1"}}"#);
        for json in [object.clone(), format!(r#"{{"a":[{object}]}}"#)] {
            for error in [
                parse::<Value>(&json).unwrap_err(),
                parse::<Flat<Value>>(&json).unwrap_err(),
            ] {
                assert!(
                    error.path().contains("serde_json::private")
                        && error.message().contains("private to serde_json"),
                    "{error}"
                );
            }
            assert_eq!(parse::<JsonObject>(&json).unwrap().to_string(), json);
        }
    }
    let nested = (0..200).fold("1".to_owned(), |inner, _| {
        let escaped = inner.replace('\\', r"\u005c").replace('"', r"\u0022");
        format!(r#"{{"$serde_json::private::RawValue":"{escaped}"}}"#)
    });
    assert!(parse::<Value>(&nested).is_err());
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
enum Kind {
    Unit,
    Newtype(u8),
    Tuple(u8, u8),
    Struct { a: Option<char> },
}

#[derive(Debug, PartialEq, Deserialize)]
struct Borrowing(#[serde(deserialize_with = "length")] usize);

fn length<'de, D: serde::Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    <&str>::deserialize(input).map(str::len)
}

#[track_caller]
fn agrees<T: DeserializeOwned + PartialEq + std::fmt::Debug>(samples: &[&str]) {
    assert!(parse::<T>(samples[0]).is_ok(), "{}", samples[0]);
    for json in samples
        .iter()
        .chain(&["null", "true", "-1", "0.5", "\"\"", "[[]]", "1e999"])
    {
        assert_eq!(
            parse::<T>(json).ok(),
            serde_json::from_str::<T>(json).ok(),
            "{json}"
        );
    }
}

#[test]
fn every_part_of_serdes_data_model_parses_as_with_serde_json() {
    agrees::<Kind>(&[
        r#""Unit""#,
        r#"{"Unit":null}"#,
        r#"{"Newtype":1}"#,
        r#"{"Tuple":[1,2]}"#,
        r#"{"Tuple":[1,2,3]}"#,
        r#"{"Struct":{"a":"é"}}"#,
        r#"{"Struct":{}}"#,
        r#""Newtype""#,
        "{}",
        r#"{"Newtype":1,"Unit":null}"#,
    ]);
    agrees::<BTreeMap<i16, bool>>(&[
        r#"{"-1":true,"2":false}"#,
        r#"{"a":true}"#,
        r#"{"1.0":true}"#,
        r#"{"99999":true}"#,
    ]);
    agrees::<BTreeMap<bool, ()>>(&[r#"{"true":null}"#, r#"{"true":{}}"#]);
    agrees::<BTreeMap<Kind, u8>>(&[r#"{"Unit":1}"#]);
    agrees::<BTreeMap<String, u8>>(&[r#"{"1":1,"true":2}"#]);
    agrees::<u128>(&[
        &u128::MAX.to_string(),
        "340282366920938463463374607431768211456",
    ]);
    agrees::<i128>(&[&i128::MIN.to_string(), &i128::MAX.to_string()]);
    agrees::<u64>(&["18446744073709551615", "18446744073709551616"]);
    agrees::<Option<f64>>(&["3", "18446744073709551616", "-0", "2e-3"]);
    agrees::<Counted>(&[
        r#"[1,{"a":-2}]"#,
        r#"{"n":1,"n":1,"v":1}"#,
        r#"{"n":1,"v":1,"other":[{}]}"#,
    ]);
    agrees::<Borrowing>(&[r#""abc""#]);
    agrees::<Value>(&[r#"{"a":[1,-1,1.0,18446744073709551615,"\n",null]}"#]);
    let raw: Vec<Box<RawValue>> = parse(r#"[{"a":1.50}]"#).unwrap();
    assert_eq!(raw[0].get(), r#"{"a":1.50}"#);
}

#[test]
fn a_value_that_was_built_too_deep_is_an_error() {
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let error = JsonValue::from(deep).parse::<Value>().unwrap_err();
    assert!(error.message().contains("128 levels"), "{error}");
}

#[test]
fn a_wrong_value_that_serde_buffered_is_named_if_it_stands_once() {
    for (json, path) in [
        (r#"{"v":["y"],"n":"x"}"#, "/n"),
        (r#"{"v":1,"n":300}"#, "/n"),
        (r#"{"v":1,"n":0.5}"#, "/n"),
        (r#"{"v":true,"n":true}"#, ""),
    ] {
        let error = parse::<Flat<Counted>>(json).unwrap_err();
        assert_eq!(error.path(), path, "{json}");
    }
}
