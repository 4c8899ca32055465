//! What fits a type's input schema parses, and what the type serialises fits its output schema.
//! Where variants share one object, what fits parses or is refused with the names of members.
#![cfg(feature = "oracle")]

use fastrand::Rng;
use mcp_wire::v2026_07_28::*;
use mcp_wire_tests::typed_tools::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

const ROUNDS: usize = 1500;

/// On both sides of each integer type's ends, up to 64 bits, where the schemas state none.
const EDGES: [i64; 20] = [
    i64::MIN,
    -(1 << 31) - 1,
    -(1 << 31),
    -129,
    -128,
    -1,
    0,
    1,
    23,
    24,
    127,
    128,
    255,
    256,
    65_535,
    65_536,
    1 << 31,
    (1 << 32) - 1,
    1 << 32,
    i64::MAX,
];

/// Draws values that follow a schema mostly, and so lie on both sides of it.
struct Drawer<'a> {
    root: &'a Value,
    rng: Rng,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Drawer<'_> {
    fn stray(&mut self) -> Value {
        let edge = self.rng.choice(EDGES).unwrap();
        let odd = json!([null, true, "", "red", "é", 0.5, 7.0, edge, [], [edge], {}, {"x": edge}]);
        self.rng.choice(list(&odd)).unwrap().clone()
    }

    fn value(&mut self, schema: &Value, depth: u8) -> Value {
        if self.rng.u8(..40) == 0 || depth > 12 {
            return self.stray();
        }
        if let Some(target) = schema["$ref"].as_str() {
            return self.value(self.root.pointer(&target[1..]).unwrap(), depth + 1);
        }
        let branches = [list(&schema["oneOf"]), list(&schema["anyOf"])].concat();
        if let Some(branch) = self.rng.choice(&branches) {
            return self.value(branch, depth);
        }
        if let Some(listed) = schema
            .get("const")
            .or(self.rng.choice(list(&schema["enum"])))
        {
            return listed.clone();
        }
        let kind = self
            .rng
            .choice(list(&schema["type"]))
            .unwrap_or(&schema["type"]);
        match kind.as_str().unwrap_or_default() {
            "object" => self.object(schema, depth + 1),
            "array" => self.array(schema, depth + 1),
            "integer" => self.integer(schema),
            "number" => json!(self.rng.f64() * 1e6),
            "string" => json!(self.rng.alphanumeric()),
            "boolean" => json!(self.rng.bool()),
            "null" => Value::Null,
            _ => self.stray(),
        }
    }

    fn integer(&mut self, schema: &Value) -> Value {
        let least = schema["minimum"].as_i64().unwrap_or(i64::MIN);
        let most = schema["maximum"].as_i64().unwrap_or(i64::MAX);
        let edge = self.rng.choice(EDGES).unwrap();
        json!(if self.rng.u8(..8) == 0 {
            edge
        } else {
            edge.clamp(least, most)
        })
    }

    fn array(&mut self, schema: &Value, depth: u8) -> Value {
        let further = match schema.get("items") {
            Some(items) if depth < 6 && schema.get("prefixItems").is_none() => {
                vec![items; self.rng.usize(..3)]
            }
            _ => Vec::new(),
        };
        let items = list(&schema["prefixItems"]).iter().chain(further);
        items.map(|item| self.value(item, depth)).collect()
    }

    fn object(&mut self, schema: &Value, depth: u8) -> Value {
        let mut members = Map::new();
        for (key, member) in schema["properties"].as_object().into_iter().flatten() {
            let is_required = list(&schema["required"]).contains(&json!(key));
            if self.rng.u8(..50) < if is_required { 49 } else { 20 } {
                members.insert(key.clone(), self.value(member, depth));
            }
        }
        if self.rng.u8(..5) == 0 {
            members.insert(
                "other".into(),
                self.value(&schema["additionalProperties"], depth),
            );
        }
        members.into()
    }
}

#[track_caller]
fn holds_for<T: JsonSchema + Serialize + DeserializeOwned>() {
    assert_eq!(refusals_of::<T>(), []);
}

#[track_caller]
fn holds_but_for_variants<T: JsonSchema + Serialize + DeserializeOwned>() {
    let refusals = refusals_of::<T>();
    assert!(!refusals.is_empty());
    for (arguments, error) in refusals {
        let is_named = error.message().contains('`') || error.path().ends_with("/value");
        assert!(is_named, "{arguments}: {error}");
    }
}

/// The arguments that fit and do not parse.
#[track_caller]
fn refusals_of<T: JsonSchema + Serialize + DeserializeOwned>() -> Vec<(Value, DecodeError)> {
    let tool = Tool::for_input::<T>("t").with_output::<T>();
    let (input, output) = (tool.input_schema.into(), tool.output_schema.unwrap().into());
    let [takes, gives] = [&input, &output].map(|schema| jsonschema::validator_for(schema).unwrap());
    let mut drawer = Drawer {
        root: &input,
        rng: Rng::with_seed(14),
    };
    let (mut fitting, mut parsing, mut refusals) = (0, 0, Vec::new());
    for _ in 0..ROUNDS {
        let arguments = drawer.value(&input, 0);
        let call = CallToolRequestParams::new(super::meta(), "t").with_arguments(arguments.clone());
        let parsed = call.parse_arguments::<T>();
        if !takes.is_valid(&arguments) {
            continue;
        }
        fitting += 1;
        let Ok(value) = parsed.map_err(|error| refusals.push((arguments, error))) else {
            continue;
        };
        parsing += 1;
        let written = CallToolResult::structured(&value)
            .unwrap()
            .structured_content;
        let written = Value::from(written.unwrap());
        if let Err(error) = gives.validate(&written) {
            panic!("{written} does not fit the output schema: {error}");
        }
    }
    assert!(
        (ROUNDS / 4..ROUNDS).contains(&fitting) && parsing > 10,
        "{fitting} values fit, and {parsing} parse"
    );
    refusals
}

#[test]
fn without_arguments() {
    holds_for::<()>();
    holds_for::<Nothing>();
}

#[test]
fn of_structs() {
    holds_for::<Parcel>();
    holds_for::<Wrapped>();
    holds_for::<Option<Stop>>();
}

#[test]
fn of_enums() {
    holds_for::<std::collections::HashMap<String, Shape>>();
    holds_for::<std::collections::HashMap<String, Payment>>();
}

#[test]
fn of_variants_in_one_object() {
    holds_but_for_variants::<Shape>();
    holds_but_for_variants::<Payment>();
    holds_but_for_variants::<Who>();
    holds_but_for_variants::<Term>();
    holds_but_for_variants::<Trip>();
    holds_but_for_variants::<Filter>();
}

#[test]
fn every_variant_fits_the_one_object() {
    fn holds<T: JsonSchema + DeserializeOwned>() {
        // The output schema keeps the branches.
        let tool = Tool::for_input::<T>("t").with_output::<T>();
        let (input, exact) = (tool.input_schema.into(), tool.output_schema.unwrap().into());
        let [takes, is_exact] = [&input, &exact].map(|it| jsonschema::validator_for(it).unwrap());
        let (root, rng) = (&exact, Rng::with_seed(22));
        let mut drawer = Drawer { root, rng };
        let drawn = (0..ROUNDS).map(|_| drawer.value(&exact, 0));
        // An input has no `null` for what it can leave out.
        let drawn = drawn.filter(|it| it.is_object() && !it.to_string().contains(":null"));
        let fitting = Vec::from_iter(drawn.filter(|it| is_exact.is_valid(it)));
        assert!(fitting.len() > ROUNDS / 10);
        assert_eq!(fitting.iter().find(|it| !takes.is_valid(it)), None);
    }
    holds::<Shape>();
    holds::<Payment>();
    holds::<Who>();
    holds::<Term>();
    holds::<Filter>();
}

#[test]
fn of_options() {
    holds_for::<Search>();
}

#[test]
fn of_maps() {
    holds_for::<Stock>();
    holds_for::<std::collections::HashMap<String, Vec<Speed>>>();
}

#[test]
fn of_recursive_types() {
    holds_for::<Tree>();
    holds_for::<Forest>();
}
