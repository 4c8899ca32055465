//! Checks against reference material that is not part of this repository: the specification's own
//! schemas and examples, and recorded traffic. `MCP_WIRE_SHARED` names its folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::catalogue::{Decoded, revision};
use crate::support::{assert_same, parsed};

fn shared() -> PathBuf {
    let folder = std::env::var_os("MCP_WIRE_SHARED");
    folder.expect("MCP_WIRE_SHARED names the folder").into()
}

#[test]
#[ignore = "reads the folder that MCP_WIRE_SHARED names"]
fn official_examples_decode_as_their_type_and_come_back_equal() {
    let shared = shared();
    let mut count = 0;
    for folder in fs::read_dir(shared.join("spec/2026-07-28/examples")).unwrap() {
        let folder = folder.unwrap();
        let definition = folder.file_name().into_string().unwrap();
        for file in fs::read_dir(folder.path()).unwrap() {
            let path = file.unwrap().path();
            let text = fs::read_to_string(&path).unwrap();
            let decoded = revision("2026-07-28").types[&*definition](&text)
                .unwrap_or_else(|error| panic!("{path:?}: {error}"));
            let mut expected = parsed(&text);
            if definition == "ReadResourceResultResponse"
                && expected["result"].get("ttlMs").is_none()
            {
                (
                    expected["result"]["ttlMs"],
                    expected["result"]["cacheScope"],
                ) = (json!(0), json!("private"));
            }
            assert_same(
                &decoded.json,
                &expected.to_string(),
                &path.to_string_lossy(),
            );
            assert_eq!(decoded.violations, [""; 0], "{path:?}");
            count += 1;
        }
    }
    assert!(count >= 129, "only {count} examples");
}

fn check_reading(case: &Value, outcome: Result<Decoded, mcp_wire::DecodeError>) {
    let context = case.to_string();
    let Some(decoded) = outcome.as_ref().ok().filter(|_| case["expect"] == "same") else {
        let error = outcome.expect_err(&context);
        assert_eq!(case["expect"], "error", "{error}: {context}");
        let found =
            json!({"code": error.code(), "request_id": error.request_id(), "path": error.path()});
        for key in ["code", "request_id", "path"] {
            assert_eq!(
                case.get(key).unwrap_or(&found[key]),
                &found[key],
                "{context}"
            );
        }
        return;
    };
    assert_same(
        &decoded.json,
        case.get("output")
            .unwrap_or(&case["text"])
            .as_str()
            .unwrap(),
        &context,
    );
    if let Some(name) = case["type"].as_str() {
        assert!(decoded.holds(name), "{}: {context}", decoded.debug);
    }
    let strings = |key: &str| {
        case[key]
            .as_array()
            .into_iter()
            .flatten()
            .map(|text| text.as_str().unwrap())
    };
    assert!(
        strings("contains").all(|text| decoded.json.contains(text)),
        "{context}"
    );
    let places: Vec<_> = strings("order")
        .map(|key| decoded.json.find(&format!("\"{key}\"")).unwrap())
        .collect();
    assert!(places.is_sorted(), "{context}");
}

#[test]
#[ignore = "reads the folder that MCP_WIRE_SHARED names"]
fn every_case_of_the_corpus_reads_as_labelled() {
    let shared = shared();
    for file in ["traffic.jsonl", "wild.jsonl", "edges.jsonl", "peers.jsonl"] {
        let lines = fs::read_to_string(shared.join("corpus").join(file)).unwrap();
        assert!(!lines.is_empty(), "{file}");
        for case in lines.lines().map(parsed) {
            let (revision, text) = (
                revision(case["revision"].as_str().unwrap()),
                case["text"].as_str().unwrap(),
            );
            if case["only_by_request"] != true {
                check_reading(
                    &case,
                    if case["from"] == "client" {
                        revision.client
                    } else {
                        revision.server
                    }(text),
                );
            }
            if let Some(method) = case["answers"].as_str() {
                check_reading(&case, revision.responses[method](text));
            }
        }
    }
}

/// The pointers at which two schemas differ, prose aside.
fn differences(ours: &Value, theirs: &Value, pointer: &str, found: &mut BTreeSet<String>) {
    match (ours, theirs) {
        (Value::Object(a), Value::Object(b)) => {
            for key in a.keys().chain(b.keys()) {
                if key != "description" || pointer.ends_with("/properties") {
                    differences(&ours[key], &theirs[key], &format!("{pointer}/{key}"), found);
                }
            }
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            for (index, (a, b)) in a.iter().zip(b).enumerate() {
                differences(a, b, &format!("{pointer}/{index}"), found);
            }
        }
        _ if ours != theirs => drop(found.insert(pointer.to_owned())),
        _ => {}
    }
}

#[test]
#[ignore = "reads the folder that MCP_WIRE_SHARED names"]
fn our_schemas_are_the_specifications_apart_from_the_errata() {
    let shared = shared();
    let fractions = "/ElicitResult/properties/content/additionalProperties/anyOf/1/type";
    for (name, errata) in [
        ("2024-11-05", vec![]),
        ("2025-03-26", vec![]),
        (
            "2025-06-18",
            vec!["/ElicitResult/properties/content/additionalProperties/type"],
        ),
        (
            "2025-11-25",
            vec!["/ClientResult/anyOf", fractions, "/ServerResult/anyOf"],
        ),
        ("2026-07-28", vec![fractions, "/JSONValue/anyOf/2/type"]),
    ] {
        let official =
            parsed(&fs::read_to_string(shared.join(format!("spec/{name}/schema.json"))).unwrap());
        let mut found = BTreeSet::new();
        differences(
            revision(name).definitions(),
            &official[revision(name).container()],
            "",
            &mut found,
        );
        assert_eq!(Vec::from_iter(found), errata, "{name}");
    }
}
