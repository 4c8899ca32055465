//! Many values to mend, and much beside them.

use super::*;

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

#[test]
fn a_tag_by_its_index_parts_the_items_too() {
    let ops = |one: Value| {
        let add = json!({"op": 1, "key": "k", "value": one});
        json!({"ops": [add, add, add, {"op": 0, "key": "k", "value": "1", "ttl": 1}]})
    };
    let meant = parse::<BTreeMap<String, Vec<Op>>>(Strictly, &ops(json!(1)));
    assert_eq!(parse(Leniently, &ops(json!("1"))), Ok(meant.unwrap()));
}
