//! Every same-named definition across every pair of revisions, judged by the `jsonschema` crate.

use fastrand::Rng;
use mcp_wire::{ConvertError, Converted, Decode};
use serde_json::{Value, json};

use crate::support::catalogue::{is_sampled, revision};
use crate::support::draw::{draw, remove};
use crate::support::oracle::Oracle;
use crate::support::refusals::Refusal;
use crate::support::{SESSION, by_value, parsed, text};

type Conversion = fn(&str) -> Result<Converted<String>, ConvertError>;

fn as_text(converted: Converted<impl serde::Serialize>) -> Converted<String> {
    Converted {
        value: text(&converted.value),
        dropped: converted.dropped,
    }
}

macro_rules! conversion {
    ($from:ty => $to:ty) => {
        |json| {
            SESSION
                .convert::<$from, $to>(Decode::from_json(json).unwrap())
                .map(as_text)
        }
    };
}

static CONVERSIONS: &[(&str, &str, &str, Conversion)] =
    include!(concat!(env!("OUT_DIR"), "/conversions.rs"));

/// The members that going up fills in.
const FILLED: &[&str] = &[
    "resultType",
    "ttlMs",
    "cacheScope",
    "params",
    "_meta",
    "io.modelcontextprotocol/protocolVersion",
    "io.modelcontextprotocol/clientCapabilities",
    "io.modelcontextprotocol/clientInfo",
];

/// Whether the target requires a member that the source's schema does not have.
fn never_converts(definition: &str, from: &str, to: &str) -> bool {
    match definition {
        "ElicitRequestURLParams" => from > to,
        // This base type took in the envelope in 2025-11-25.
        "PaginatedRequest" => from < "2025-11-25" && to >= "2025-11-25",
        _ => false,
    }
}

/// Says again, in the target's words, what the source says in a form that the target lacks.
fn reworded(source: &Value, output: &Value) -> Value {
    match (source, output) {
        (Value::Array(blocks), Value::Object(_)) if blocks.len() == 1 => {
            reworded(&blocks[0], output)
        }
        (Value::Array(items), _) => {
            let items = items.iter().enumerate();
            items
                .map(|(at, item)| reworded(item, &output[at]))
                .collect()
        }
        (Value::Object(members), _)
            if output.get("enumNames").is_some() && members.contains_key("oneOf") =>
        {
            let mut members = members.clone();
            let options = members.remove("oneOf").unwrap();
            for (key, part) in [("enum", "const"), ("enumNames", "title")] {
                let parts = options
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|option| option[part].clone());
                members.insert(key.to_owned(), parts.collect());
            }
            members.into()
        }
        (Value::Object(members), _) => {
            let members = members.iter();
            members
                .map(|(key, value)| (key, reworded(value, &output[key])))
                .collect()
        }
        _ => source.clone(),
    }
}

/// `source` less what was dropped. A structured value that stood alone is a text block.
fn without(source: &Value, dropped: &[String], output: &Value) -> Value {
    let mut kept = source.clone();
    for path in dropped {
        let value = remove(&mut kept, path).unwrap_or_else(|| panic!("{path} is not in {source}"));
        let content = path
            .strip_suffix("/structuredContent")
            .map(|owner| format!("{owner}/content"));
        let content = content.and_then(|content| kept.pointer_mut(&content));
        if let Some(content) = content.filter(|content| **content == json!([])) {
            *content = json!([{"type": "text", "text": value.to_string()}]);
        }
    }
    reworded(&kept, output)
}

/// Whether `bigger` is `smaller` with only filled defaults added.
fn extends(bigger: &Value, smaller: &Value) -> bool {
    match (bigger, smaller) {
        (Value::Object(bigger), Value::Object(smaller)) => {
            smaller.keys().all(|key| bigger.contains_key(key))
                && bigger.iter().all(|(key, value)| {
                    smaller
                        .get(key)
                        .map_or(FILLED.contains(&key.as_str()), |original| {
                            extends(value, original)
                        })
                })
        }
        (Value::Array(bigger), Value::Array(smaller)) => {
            bigger.len() == smaller.len() && bigger.iter().zip(smaller).all(|(a, b)| extends(a, b))
        }
        _ => by_value(bigger) == by_value(smaller),
    }
}

/// Whether the value is an `InitializeResult` or a `DiscoverResult`, whose members move.
fn is_handshake(value: &Value) -> bool {
    value.get("supportedVersions").is_some() || value.get("serverInfo").is_some()
}

#[test]
fn conversions_give_valid_values_and_list_all_that_they_lose() {
    let (mut rng, mut oracle) = (Rng::with_seed(5), Oracle::default());
    let (mut converted, mut returned, mut faults) = (0, 0, Vec::new());
    for &(definition, from, to, convert) in CONVERSIONS {
        let &(.., back) = CONVERSIONS
            .iter()
            .find(|other| (other.0, other.1, other.2) == (definition, to, from))
            .unwrap();
        // What a later revision has renamed cannot be found again, but it must be valid and come back.
        let has_same_names = is_sampled(from) && is_sampled(to);
        let (before, mut tries) = (converted, 0);
        // A type that is seldom sayable gets more draws, so that none can hide among the others.
        while tries < 12 || (converted == before && tries < 200) {
            tries += 1;
            let source = draw(revision(from), definition, &mut rng).value;
            let context = format!("{definition} from {from} to {to}: {source}");
            let Converted { value, dropped } = match convert(&source.to_string()) {
                Ok(converted) => converted,
                Err(error) => {
                    let refusal = Refusal::new(&source, error.path(), from, to);
                    if !refusal.is_documented() {
                        faults.push(format!("{error}: {context}"));
                    }
                    continue;
                }
            };
            let mut output = parsed(&value);
            let kept = without(&source, &dropped, &output);
            assert!(
                !has_same_names || is_handshake(&source) || extends(&output, &kept),
                "{output} with {dropped:?} dropped: {context}"
            );
            // The server's info moves into `_meta`, and leaves no empty one behind on the way back.
            if dropped.is_empty() && !(is_handshake(&source) && source["_meta"] == json!({})) {
                let again = back(&value)
                    .unwrap_or_else(|error| panic!("{error} on the way back: {context}"));
                assert!(
                    extends(&parsed(&again.value), &reworded(&source, &output)),
                    "came back as {}: {context}",
                    again.value
                );
                returned += 1;
            }
            if output.get("method").is_some() && !definition.starts_with("JSONRPC") {
                (output["jsonrpc"], output["id"]) = (json!("2.0"), json!(1));
            }
            // The modern schema's `ClientResult` is a bare `Result`, and ours holds the answers too.
            let is_answer = definition == "ClientResult"
                && revision(to).is_modern()
                && output.get("resultType").is_none();
            let definition = if is_answer {
                "InputResponse"
            } else {
                definition
            };
            assert_eq!(
                oracle.rejection(revision(to), definition, &output),
                None,
                "{output}: {context}"
            );
            converted += 1;
        }
        if has_same_names && (converted == before) != never_converts(definition, from, to) {
            faults.push(format!(
                "{} of {definition} converted from {from} to {to}",
                converted - before
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(returned > converted / 2, "{converted} {returned}");
}
