//! Every same-named definition across every pair of revisions, judged by the `jsonschema` crate.

use std::sync::LazyLock;

use fastrand::Rng;
use mcp_wire::{ConvertError, Converted, Decode, LegacySession, v2025_11_25};
use serde_json::{Value, json};

use crate::support::catalogue::revision;
use crate::support::draw::{draw, remove};
use crate::support::oracle::Oracle;
use crate::support::{by_value, parsed, text};

type Conversion = fn(&str) -> Result<Converted<String>, ConvertError>;

static SESSION: LazyLock<LegacySession> = LazyLock::new(|| {
    use v2025_11_25::*;
    let hello = InitializeRequestParams::new(
        ClientCapabilities::new(),
        Implementation::new("c", "1"),
        PROTOCOL_VERSION,
    );
    LegacySession::new(hello).unwrap().value
});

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

/// The members at which something can be unsayable, or that only one revision requires.
const UNSAYABLE: &[&str] = &[
    "type",
    "method",
    "mode",
    "resultType",
    "content",
    "structuredContent",
    "oneOf",
    "items",
    "action",
    "task",
    "tasks",
    "elicitationId",
    "requestId",
    "id",
    "jsonrpc",
    "error",
    "_meta",
    "io.modelcontextprotocol~1serverInfo",
];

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
    let (mut converted, mut returned, mut refused) = (0, 0, 0);
    for &(definition, from, to, convert) in CONVERSIONS {
        let &(.., back) = CONVERSIONS
            .iter()
            .find(|other| (other.0, other.1, other.2) == (definition, to, from))
            .unwrap();
        for _ in 0..12 {
            let source = draw(revision(from), definition, &mut rng).value;
            let context = format!("{definition} from {from} to {to}: {source}");
            let Converted { value, dropped } = match convert(&source.to_string()) {
                Ok(converted) => converted,
                Err(error) => {
                    let key = error.path().rsplit('/').next().unwrap();
                    let is_value = source
                        .pointer(error.path())
                        .is_some_and(|found| found.is_array() || found.is_number());
                    assert!(UNSAYABLE.contains(&key) || is_value, "{error}: {context}");
                    refused += 1;
                    continue;
                }
            };
            let mut output = parsed(&value);
            let mut kept = source.clone();
            for path in &dropped {
                assert!(
                    remove(&mut kept, path).is_some(),
                    "{path} was never there: {context}"
                );
            }
            assert!(
                is_handshake(&source) || extends(&output, &kept),
                "{output} with {dropped:?} dropped: {context}"
            );
            if dropped.is_empty() {
                let again = back(&value)
                    .unwrap_or_else(|error| panic!("{error} on the way back: {context}"));
                assert!(
                    extends(&parsed(&again.value), &source),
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
    }
    assert!(
        converted > 9 * refused && returned > converted / 2,
        "{converted} {returned} {refused}"
    );
}
