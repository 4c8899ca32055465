//! Arguments as models send them, also where serde buffers them.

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

#[test]
fn null_is_absent_for_a_field_that_cannot_hold_it_and_stays_for_one_that_can() {
    for how in [Strictly, Leniently] {
        reads_untagged_too_as::<Find>(
            how,
            json!({"id": 1, "limit": null, "tags": null, "name": null, "owner": null, "any": {"limit": null}}),
            json!({"id": 1, "owner": null, "any": {"limit": null}}),
        );
        let null = ": invalid type: null";
        is_refused::<Find>(
            how,
            json!({"id": null, "limit": null}),
            &format!("/id{null}"),
        );
        let inner = json!({"id": 1, "note": null, "page": {"size": null, "other": 1}});
        is_refused::<Find>(how, inner, &format!("/page/size{null}"));
        let element = json!({"id": 1, "note": null, "tags": [null]});
        is_refused::<Find>(how, element, &format!("/tags/0{null}"));
        let entry = json!({"id": 1, "note": null, "counts": {"a": null}});
        is_refused::<Find>(how, entry, &format!("/counts/a{null}"));
    }
}

#[test]
fn null_does_not_hide_an_unknown_member_or_a_variant() {
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Closed {
        #[serde(default)]
        limit: u8,
    }
    let closed = |arguments| parse::<Closed>(Strictly, &arguments).map(|it| it.limit);
    assert_eq!(closed(json!({"limit": null})), Ok(0));
    let error = closed(json!({"other": null})).unwrap_err();
    assert_eq!(error.path(), "/params/arguments/other");

    let variant = parse::<Result<u8, u8>>(Strictly, &json!({"Ok": null}));
    assert_eq!(variant.unwrap_err().path(), "/params/arguments/Ok");
}

#[test]
fn a_field_beside_a_flattened_map_can_be_absent() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Open {
        #[serde(default)]
        name: String,
        #[serde(flatten)]
        rest: BTreeMap<String, String>,
    }
    let open = |arguments| parse::<Open>(Strictly, &arguments);
    assert_eq!(open(json!({"name": null})), Ok(open(json!({})).unwrap()));
    assert_eq!(
        open(json!({"a": null})).unwrap_err().path(),
        "/params/arguments/a"
    );
}

#[test]
fn words_for_nothing_are_absent_unless_the_field_takes_them() {
    for nothing in ["", " ", "\n", "null", "NULL", "nil", "undefined", "N/A"] {
        let kept = json!({"id": 1, "name": nothing, "note": nothing, "any": nothing});
        let mut sent = kept.clone();
        for key in ["limit", "tags", "exact", "mode", "host", "page"] {
            sent[key] = json!(nothing);
        }
        assert!(parse::<Find>(Strictly, &sent).is_err());
        reads_untagged_too_as::<Find>(Leniently, sent, kept);
        is_refused::<Find>(
            Leniently,
            json!({"id": nothing}),
            "/id: invalid type: string",
        );
    }
    reads_untagged_too_as::<Find>(
        Leniently,
        json!({"id": 1, "mode": "None", "limit": "None", "exact": [], "page": {}, "any": {}}),
        json!({"id": 1, "mode": "None", "any": {}}),
    );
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
fn long_lists_are_mended_by_variant_and_position() {
    let batch = |number: fn(u32) -> Value, absent: Value| {
        let op = |n: u32| match n % 7 {
            3 => {
                json!({"op": "Set", "key": format!("k{n}"), "value": n.to_string(), "ttl": number(n)})
            }
            4 => json!({"op": "Set", "key": n.to_string(), "value": f64::from(n), "ttl": 1}),
            _ => json!({"op": "Add", "key": format!("k{n}"), "value": number(n), "ttl": absent}),
        };
        json!({
            "ops": Vec::from_iter((0..700).map(op)),
            "pairs": vec![json!([number(1), "1"]); 700],
            "grid": vec![vec![number(2); 30]; 30],
        })
    };
    let meant = batch(|n| json!(n), json!(0));
    reads_as::<Batch>(
        Leniently,
        batch(|n| json!(n.to_string()), json!("")),
        meant.clone(),
    );
    reads_as::<Batch>(Strictly, batch(|n| json!(f64::from(n)), Value::Null), meant);
}

#[test]
fn other_members_do_not_change_the_outcome() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Five {
        pad: Value,
        numbers: BTreeMap<String, u8>,
        #[serde(default)]
        spare: u8,
    }
    let numbers = |one: Value| Value::from_iter(('a'..='e').map(|key| (key, one.clone())));
    for pad in [
        json!("x".repeat(53_000)),
        json!("x".repeat(1_000_000)),
        json!(vec![json!(["1", null, 1.0, ""]); 1000]),
    ] {
        for one in [json!("1"), json!(1.0)] {
            reads_as::<Five>(
                Leniently,
                json!({"pad": pad, "numbers": numbers(one), "spare": null}),
                json!({"pad": pad, "numbers": numbers(json!(1))}),
            );
        }
    }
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
fn past_the_limit_of_tries_the_error_says_so_and_whole_numbers_still_parse() {
    type Counts = Flat<BTreeMap<String, u8>>;
    let counts =
        |length, one: Value| Value::from_iter((0..length).map(|n| (format!("k{n}"), one.clone())));
    assert!(parse::<Counts>(Leniently, &counts(512, json!("1"))).is_ok());
    let error = parse::<Counts>(Leniently, &counts(513, json!("1"))).unwrap_err();
    assert!(
        error.message().ends_with("its limit of 512 tries"),
        "{error}"
    );
    assert!(parse::<Counts>(Strictly, &counts(200, json!(1.0))).is_ok());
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
fn a_variant_in_another_case_is_no_word_for_nothing() {
    is_refused::<Find>(
        Leniently,
        json!({"id": 1, "mode": "none"}),
        "/mode: unknown variant",
    );
    reads_as::<Find>(
        Leniently,
        json!({"id": 1, "limit": "none", "exact": "True"}),
        json!({"id": 1, "exact": true}),
    );
}

#[test]
fn no_entry_of_a_map_is_left_out() {
    #[derive(Debug, Deserialize)]
    #[expect(dead_code)]
    struct Holds<T> {
        x: T,
    }
    fn keeps<K: DeserializeOwned + Debug + Ord, V: DeserializeOwned + Debug>(map: Value) {
        for how in [Strictly, Leniently] {
            for outcome in everywhere::<BTreeMap<K, V>>(how, &map) {
                assert!(outcome.is_err(), "{map}: {outcome:?}");
            }
            for outcome in everywhere::<Holds<BTreeMap<K, V>>>(how, &json!({"x": map})) {
                assert!(outcome.is_err(), "{map}: {outcome:?}");
            }
            assert!(
                parse::<Untagged<BTreeMap<K, V>>>(how, &map).is_err(),
                "{map}"
            );
        }
    }
    keeps::<String, u8>(json!({"a": "none", "b": 1}));
    keeps::<String, Page>(json!({"a": {}, "b": {"size": 1}}));
    keeps::<String, IpAddr>(json!({"a": "", "b": "::1"}));
    keeps::<String, Untagged<u8>>(json!({"a": null, "b": 1}));
    keeps::<IpAddr, u8>(json!({"::1": null, "::2": 1}));
    keeps::<u8, u8>(json!({"1": null, "2": 1}));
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
fn an_enum_by_its_key_may_come_as_text_or_beside_blank_variants() {
    type Either = Result<u8, Vec<u8>>;
    let sent = json!({"Err": null, "Ok": 1});
    assert_eq!(parse::<Either>(Strictly, &sent), Ok(Ok(1)));
    assert_eq!(parse::<Flat<Either>>(Strictly, &sent).unwrap().inner, Ok(1));
    assert_eq!(
        parse::<Either>(Leniently, &json!({"Err": "[1]", "Ok": ""})),
        Ok(Err(vec![1]))
    );
    assert!(parse::<Either>(Leniently, &json!({"Err": [], "Ok": 1})).is_err());
    reads_as::<BTreeMap<String, Either>>(
        Leniently,
        json!({"x": r#"{"Ok":1}"#}),
        json!({"x": {"Ok": 1}}),
    );
}

#[test]
fn the_entries_of_a_map_are_mended_at_once() {
    let map = |entry: Value| Value::from_iter((0..600).map(|n| (format!("k{n}"), entry.clone())));
    let lists = parse::<BTreeMap<String, Vec<u8>>>(Leniently, &map(json!("[1]")));
    assert_eq!(json!(lists.unwrap()), map(json!([1])));
    let finds = parse::<BTreeMap<String, Find>>(Strictly, &map(json!({"id": 1, "limit": null})));
    assert!(finds.unwrap().values().all(|it| it.limit == 10));
}

#[test]
fn a_list_that_is_a_tuple_is_not_mended_at_once() {
    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default)]
    struct Row(Vec<u8>, Value);
    #[derive(Debug, PartialEq, Deserialize)]
    struct Table {
        rows: Vec<Row>,
        ops: Vec<Op>,
    }
    let table = |list: Value, one: Value| {
        let ops = json!([
            ["Add", "k", one, 1],
            ["Set", "k", "60", one],
            ["Set", "k", "60", one],
            ["Set", "k", "60", 1]
        ]);
        json!({"rows": vec![json!([list, "60"]); 4], "ops": ops})
    };
    reads_as::<Table>(
        Leniently,
        table(json!("[1]"), json!("1")),
        table(json!([1]), json!(1)),
    );
}
