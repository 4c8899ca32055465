//! Lenient parsing gives what was meant, and changes neither a free-form value nor what strict parsing takes.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call;

#[derive(Debug, PartialEq, Deserialize)]
struct Fields {
    any: Value,
    count: u32,
    text: String,
    #[serde(default)]
    flag: bool,
    ratio: Option<f64>,
    pair: (u8, Value),
    rest: BTreeMap<String, Value>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Either {
    Count { count: u32, any: Value },
    List(Vec<bool>),
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "op")]
enum Node {
    Typed { value: u32 },
    Free { value: Value },
    Fields(Fields),
    Either { value: Either },
    Group { nodes: Vec<Node> },
}

#[derive(Debug, PartialEq, Deserialize)]
struct Root {
    nodes: Vec<Node>,
    #[serde(flatten)]
    fields: Fields,
}

/// Draws one value twice from one seed: as it is meant, and as a model may send it.
struct Sender {
    rng: Rng,
    /// Of 8.
    slips: u8,
    is_exact: bool,
}

impl Sender {
    fn slip(&mut self, meant: Value, slips: &[Value]) -> Value {
        let (does, slip) = (self.rng.u8(..8) < self.slips, self.rng.choice(slips));
        match does && !self.is_exact {
            true => slip.unwrap().clone(),
            false => meant,
        }
    }

    fn quoted(&mut self, meant: Value) -> Value {
        let text = json!(meant.to_string());
        self.slip(meant, &[text])
    }

    fn count(&mut self) -> Value {
        let n = self.rng.u8(..2);
        self.slip(json!(n), &[json!(n.to_string()), json!(f64::from(n))])
    }

    /// Each looks like something that is mended elsewhere.
    fn text(&mut self) -> Value {
        json!(
            self.rng
                .choice(["0", "1", "true", "", "None", "[true]", r#"{"a":1}"#])
        )
    }

    fn any(&mut self) -> Value {
        let text = self.text();
        let kinds = json!([text, text, null, 1.0, 0.0, [], {}, [text, null], {"count": text, "flag": null}]);
        self.rng.choice(kinds.as_array().unwrap()).unwrap().clone()
    }

    fn fields(&mut self) -> Value {
        let pair = json!([self.count(), self.any()]);
        json!({
            "any": self.any(),
            "count": self.count(),
            "text": self.text(),
            "flag": self.slip(json!(false), &[json!("false"), json!(null), json!("")]),
            "ratio": self.slip(json!(null), &[json!("None"), json!("")]),
            "pair": self.quoted(pair),
            "rest": {"count": self.any(), "flag": self.any()},
        })
    }

    fn nodes(&mut self, most: usize) -> Value {
        let nodes = Value::from_iter((0..self.rng.usize(..=most)).map(|_| self.node(most / 3)));
        self.quoted(nodes)
    }

    fn node(&mut self, most: usize) -> Value {
        let (op, mut node) = match self.rng.u8(..10) {
            0..3 => ("Typed", json!({"value": self.count()})),
            3..6 => ("Free", json!({"value": self.any()})),
            6 => ("Fields", self.fields()),
            7 => (
                "Either",
                json!({"value": {"count": self.count(), "any": self.any()}}),
            ),
            _ => ("Group", json!({"nodes": self.nodes(most)})),
        };
        node["op"] = json!(op);
        node
    }
}

fn drawn(seed: u64, is_exact: bool) -> Value {
    let (rng, slips) = (Rng::with_seed(seed), (seed % 9) as u8);
    let mut sender = Sender {
        rng,
        slips,
        is_exact,
    };
    let mut root = sender.fields();
    root["nodes"] = sender.nodes(12);
    root
}

#[test]
fn lenient_parsing_changes_only_what_the_type_refuses() {
    let (mut mended, mut taken) = (0, 0);
    for seed in 0..400 {
        let (meant, sent) = (drawn(seed, true), drawn(seed, false));
        let meant = Ok(serde_json::from_value::<Root>(meant).unwrap());
        assert_eq!(call(&sent).parse_arguments_leniently(), meant, "{sent}");
        match call(&sent).parse_arguments::<Root>() {
            Ok(strict) => {
                assert_eq!(Ok(strict), meant, "{sent}");
                taken += 1;
            }
            Err(_) => mended += 1,
        }
    }
    assert!(taken > 40 && mended > 200, "{taken} and {mended}");
}
