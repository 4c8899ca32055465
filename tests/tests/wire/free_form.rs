use mcp_wire::{JsonMap, JsonObject, JsonValue};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::text;

fn value(json: &str) -> JsonValue {
    json.parse().unwrap()
}

const EXACT: &str =
    r#"{"z":340282366920938463463374607431768211456,"a":[19.990,1E400,-0.0],"s":"\ud800\u0041"}"#;

#[test]
fn order_and_digits_survive_reading_and_editing() {
    let mut object: JsonObject = EXACT.parse().unwrap();
    assert_eq!(
        (text(&object), text(&value(EXACT))),
        (EXACT.to_owned(), EXACT.to_owned())
    );
    assert_eq!(object.keys().collect::<Vec<_>>(), ["z", "a", "s"]);
    object.insert("new", true);
    assert_eq!(object.remove("new"), Some(true.into()));
    assert_eq!(
        (text(&object), object.to_string()),
        (EXACT.to_owned(), EXACT.to_owned())
    );
}

#[test]
fn equality_is_by_value() {
    assert_eq!(
        value(r#"{"a":1.0,"b":["\u0041",0]}"#),
        value(r#"{"b":["A",-0e5],"a":10e-1}"#)
    );
    assert_eq!(value(r#"{"a":[1]}"#), json!({"a": [1.0]}));
    for (a, b) in [
        ("9007199254740993", "9007199254740992"),
        ("[1,2]", "[2,1]"),
        ("1", "\"1\""),
        ("{}", "[]"),
        (r#"{"a":null}"#, "{}"),
        ("1", "-1"),
    ] {
        assert_ne!(value(a), value(b));
    }
    assert_eq!(
        r#"{"a":1,"b":2}"#.parse::<JsonObject>().unwrap(),
        JsonObject::from([("b", 2), ("a", 1)])
    );
    let mut emptied = JsonObject::from([("a", 1)]);
    emptied.clear();
    assert!(emptied.is_empty() && emptied == JsonObject::new());
}

#[test]
fn accessors_read_only_their_own_kind() {
    let array = value(r#"[true,7.0,"a\n",null,{"k":[],"k":{"x":",:]}"}},-1,0.5,[]]"#)
        .to_array()
        .unwrap();
    assert_eq!(
        (
            array[0].as_bool(),
            array[1].as_i64(),
            array[2].as_str().as_deref()
        ),
        (Some(true), Some(7), Some("a\n"))
    );
    assert!(array[3].is_null());
    assert_eq!(
        array[4].get("k").unwrap().get("x").unwrap(),
        JsonValue::from(",:]}")
    );
    assert_eq!(
        (array[5].as_u64(), array[6].as_i64(), array[6].as_f64()),
        (None, None, Some(0.5))
    );
    assert_eq!(array[7].to_array(), Some(vec![]));
    assert!(
        array[2].as_f64().is_none()
            && array[1].as_str().is_none()
            && array[7].to_object().is_none()
    );
}

#[test]
fn a_large_map_keeps_its_order_through_edits() {
    let mut map: JsonMap<usize> = (0..100usize)
        .map(|index| (format!("k{index}"), index))
        .collect();
    assert_eq!(
        (map.insert("k50", 0usize), map.remove("k3")),
        (Some(50), Some(3))
    );
    map.retain(|_, value| *value % 2 == 0);
    *map.get_mut("k98").unwrap() += 1;
    assert_eq!(
        (
            map.len(),
            map.get("k98"),
            map.get("k97"),
            map.keys().nth(25)
        ),
        (50, Some(&99), None, Some("k50"))
    );
}

#[test]
fn it_converts_to_and_from_serde_json() {
    let tree = json!({"a": [1, -2, 0.5, null, "é\n"], "b": {}});
    assert_eq!(Value::from(JsonValue::from(tree.clone())), tree);
    assert_eq!(
        Value::from(JsonObject::try_from(tree.clone()).unwrap()),
        tree
    );
    assert_eq!(
        JsonObject::from_serialize(&tree)
            .unwrap()
            .parse::<Value>()
            .unwrap(),
        tree
    );
    assert_eq!(
        JsonObject::try_from(json!([])).unwrap_err().message(),
        "expected an object, found an array"
    );
}

#[test]
fn parsing_into_a_users_type_names_the_member() {
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Trip {
        city: String,
        #[serde(default)]
        stops: Vec<Trip>,
    }
    for (json, path) in [
        (r#"{"city":5}"#, "/city"),
        (r#"{"city":[1]}"#, "/city"),
        (r#"{}"#, "/city"),
        (
            r#"{"city":"é","stops":[{"city":""},{"stops":[]}]}"#,
            "/stops/1/city",
        ),
        (r#"{"city":"","stops":["x"]}"#, "/stops/0"),
        (r#"{"city":"","when":{"a":1}}"#, "/when"),
    ] {
        assert_eq!(
            value(json).parse::<Trip>().unwrap_err().path(),
            path,
            "{json}"
        );
    }
    let trip: Trip = value(r#"{"city":"a\ud83d"}"#).parse().unwrap();
    assert_eq!((trip.city.as_str(), trip.stops.len()), ("a\u{fffd}", 0));
    let long = JsonValue::from("x".repeat(9000))
        .parse::<u8>()
        .unwrap_err()
        .to_string();
    assert!(long.len() < 200 && long.ends_with("expected u8"), "{long}");
}

#[test]
fn a_whole_number_parses_as_an_integer_however_it_is_spelled() {
    let parse = |text: &str| {
        text.parse::<JsonValue>()
            .unwrap()
            .parse::<(u8, i64, String, f64)>()
    };
    assert_eq!(
        parse(r#"[7.0, -1e3, "\"2.0", 0.5]"#),
        Ok((7, -1000, "\"2.0".to_owned(), 0.5))
    );
    assert_eq!(parse(r#"[7.0, 1.5, "", 0]"#).unwrap_err().path(), "/1");
    assert_eq!(parse(r#"[1e3, 1, "", 0]"#).unwrap_err().path(), "/0");
}

#[test]
fn members_are_still_found_as_others_are_removed() {
    let mut object: JsonObject = (0..40).map(|at| (at.to_string(), at)).collect();
    for at in (0..40).filter(|at| at % 4 != 3) {
        assert_eq!(object.remove(&at.to_string()), Some(at.into()));
    }
    object.extend((40..60).map(|at| (at.to_string(), at)));
    for at in 0..60 {
        let expected = (at % 4 == 3 || at >= 40).then_some(at);
        assert_eq!(object[&at.to_string()].as_i64(), expected);
    }
    object.values_mut().for_each(|value| *value = true.into());
    assert_eq!(object["3"].as_bool(), Some(true));
}
