//! A damaged schema gives output or an error that points into it, and never a panic.
//!
//! `MUTATIONS=100` makes a run a hundred times as long.

use std::panic::catch_unwind;

use fastrand::Rng;
use mcp_wire_codegen::{Files, generate};
use serde_json::{Value, json};

use crate::support::{inputs_2026, inputs_from, output, read, schema_2026};

/// The pointer of every value inside `value`.
fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten();
    let members = members.map(|(key, member)| (key.replace('~', "~0").replace('/', "~1"), member));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (key, child) in members.chain(items.map(|(index, item)| (index.to_string(), item))) {
        if key != "description" {
            let pointer = format!("{at}/{key}");
            pointers(child, &pointer, found);
            found.push(pointer);
        }
    }
}

/// Changes one value, and says how. Most changes keep its kind, so as to reach the later stages.
fn mutate(schema: &mut Value, random: &mut Rng) -> String {
    let mut all = Vec::new();
    pointers(schema, "", &mut all);
    let at = random.choice(&all).unwrap();
    let old = schema.pointer(at).unwrap();
    let alike = all.iter().filter_map(|other| schema.pointer(other));
    let alike = alike.filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(old));
    let new = match (random.u8(..8), old) {
        (0, _) => random
            .choice([
                json!(null),
                json!(true),
                json!(-1),
                json!(""),
                json!([]),
                json!({}),
            ])
            .unwrap(),
        (1, Value::Object(_)) => json!({ "anyOf": [old, { "type": "null" }] }),
        (2, Value::Object(_)) => json!({ "type": "array", "items": old }),
        (3, Value::Object(members)) => {
            let gone = random.choice(members.keys());
            members
                .clone()
                .into_iter()
                .filter(|(key, _)| Some(key) != gone)
                .collect()
        }
        _ => random.choice(alike.collect::<Vec<_>>()).unwrap().clone(),
    };
    let change = format!("{at} = {new}");
    *schema.pointer_mut(at).unwrap() = new;
    change
}

fn assert_survives(schema: &Value, inputs: fn(&Value) -> Files, rounds: u64) {
    let factor = std::env::var("MUTATIONS").map_or(1, |factor| factor.parse().unwrap());
    let mut refused = 0;
    for seed in 0..rounds * factor {
        let mut schema = schema.clone();
        let change = mutate(&mut schema, &mut Rng::with_seed(seed));
        let outcome = catch_unwind(|| generate(&inputs(&schema)));
        let Err(error) = outcome.unwrap_or_else(|_| panic!("a panic after {change}")) else {
            continue;
        };
        refused += 1;
        let error = error.to_string();
        let (place, reason) = error.split_once(": ").unwrap();
        let points = match place.strip_prefix("schema/schema.json#") {
            Some(pointer) => schema.pointer(pointer).is_some() || reason.starts_with("stale"),
            None => place.contains(".toml#/"),
        };
        assert!(
            points && !reason.contains("typify"),
            "after {change}: {error}"
        );
    }
    assert!(
        0 < refused && refused < rounds * factor,
        "{refused} were refused"
    );
}

#[test]
fn the_real_schema() {
    let schema = schema_2026();
    output(&inputs_2026(&schema));
    assert_survives(&schema, inputs_2026, 16);
}

#[test]
fn small_schemas() {
    for case in ["recursion", "structs", "unions"] {
        let schema =
            serde_json::from_str(&read(format!("tests/cases/{case}/schema.json"))).unwrap();
        assert_survives(&schema, |schema| inputs_from(&schema.to_string()), 150);
    }
}
