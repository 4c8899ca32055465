//! Whole messages across every pair of revisions: as lines, as typed values, and with stand-ins.

use std::collections::BTreeSet;

use fastrand::Rng;
use mcp_wire::{ChangeKind, Conversion, Converter, DecodeError, ProtocolVersion, family};
use serde_json::{Value, json};

use crate::support::catalogue::{REVISIONS, Revision, is_sampled};
use crate::support::draw::{Drawn, damage, draw, shuffled};
use crate::support::oracle::Oracle;
use crate::support::refusals::Refusal;
use crate::support::{SESSION, by_value};

/// Free-form JSON keeps half a surrogate pair, which serde_json cannot parse.
fn parsed(json: &str) -> Value {
    crate::support::parsed(&json.replace("ud800", "u0020"))
}

/// Those with a later revision come last, so that it changes no draw for the others.
fn pairs() -> Vec<(&'static Revision, &'static Revision)> {
    let all = (REVISIONS.iter()).flat_map(|from| REVISIONS.iter().map(move |to| (from, to)));
    let mut pairs = Vec::from_iter(all);
    pairs.sort_by_key(|(from, to)| !is_sampled(from.name.max(to.name)));
    pairs
}

fn version(revision: &Revision) -> ProtocolVersion {
    revision.name.into()
}

/// A payload of the union `definition` in its envelope, and where the payload stands in it.
fn message(revision: &Revision, definition: &str, rng: &mut Rng) -> (Drawn, &'static str) {
    let mut drawn = draw(revision, definition, rng);
    let id = [json!(7), json!("a\"b")][rng.usize(..2)].clone();
    if definition.ends_with("Result") {
        drawn.value = json!({"jsonrpc": "2.0", "id": id, "result": drawn.value});
        return (drawn, "/result");
    }
    let call = drawn.value.as_object_mut().unwrap();
    // A vendor's member of the envelope is rare, and takes the typed reader's way.
    call.retain(|key, _| !key.starts_with("com.") || rng.u8(..8) == 0);
    call.insert("jsonrpc".into(), "2.0".into());
    if definition.ends_with("Request") {
        call.insert("id".into(), id);
    }
    (drawn, "")
}

fn unions(revision: &Revision) -> impl Iterator<Item = (&'static str, bool)> {
    let asks = if revision.is_modern() {
        "InputRequest"
    } else {
        "ServerRequest"
    };
    let client = ["ClientRequest", "ClientNotification", "ClientResult"].map(|name| (name, true));
    let server = [asks, "ServerNotification", "ServerResult"].map(|name| (name, false));
    client.into_iter().chain(server)
}

/// Fails on a key twice in one object.
fn assert_no_repeats(json: &str) {
    fn length(value: &Value) -> usize {
        match value {
            Value::Object(members) => members.values().map(|value| 1 + length(value)).sum(),
            Value::Array(items) => items.iter().map(length).sum(),
            _ => 0,
        }
    }
    let (mut colons, mut in_string, mut bytes) = (0, false, json.bytes());
    while let Some(next) = bytes.next() {
        match next {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b':' if !in_string => colons += 1,
            _ => {}
        }
    }
    assert_eq!(colons, length(&parsed(json)), "{json}");
}

fn summary(conversion: &Conversion<String>) -> (Value, BTreeSet<(String, String)>) {
    assert!(
        !conversion.value.contains(['\r', '\n']),
        "{}",
        conversion.value
    );
    let changes = conversion.changes.iter();
    let changes = changes.map(|change| (change.path.clone(), format!("{:?}", change.kind)));
    (by_value(&parsed(&conversion.value)), changes.collect())
}

/// Checks that the line converts as its decoded message does, and gives the outcome.
fn both_ways(
    converter: Converter<'_>,
    line: &str,
    (from, to): (&Revision, &Revision),
    is_client: bool,
) -> Result<Conversion<String>, DecodeError> {
    let (source, target) = (version(from), version(to));
    let (direct, encode) = match is_client {
        true => (
            converter.transcode::<family::ClientMessage>(line, &source, &target),
            from.encode_client,
        ),
        false => (
            converter.transcode::<family::ServerMessage>(line, &source, &target),
            from.encode_server,
        ),
    };
    let context = format!("from {source} to {target}: {line}");
    match (&direct, encode(line, converter, &target)) {
        (Ok(direct), Ok(Ok(typed))) => {
            assert_eq!(summary(direct), summary(&typed), "{context}");
            let read = if is_client { to.client } else { to.server };
            assert!(read(&direct.value).is_ok(), "{} {context}", direct.value);
        }
        (Err(direct), Ok(Err(typed))) => {
            assert_eq!(direct.message(), typed.to_string(), "{context}")
        }
        (Err(direct), Err(typed)) => assert_eq!(*direct, typed, "{context}"),
        (direct, typed) => panic!("{direct:?} but {typed:?} {context}"),
    }
    direct
}

#[test]
fn a_line_converts_as_its_message_does_and_each_refusal_is_documented() {
    let mut rng = Rng::with_seed(11);
    for (from, to) in pairs() {
        for (definition, is_client) in unions(from) {
            for _ in 0..40 {
                let source = message(from, definition, &mut rng).0.value;
                let line = shuffled(&source, &mut rng)
                    .replace(" \n", if rng.u8(..4) == 0 { "\r\n" } else { "" });
                for converter in [Converter::exact(), Converter::with_stand_ins()] {
                    let converter = converter.in_session(&SESSION);
                    if let Err(error) = both_ways(converter, &line, (from, to), is_client) {
                        let refusal = Refusal::new(&source, error.path(), from.name, to.name);
                        assert!(refusal.is_documented(), "{error}: {line}");
                    }
                }
            }
        }
    }
}

/// Where each key of compact JSON starts, if it has no escapes.
fn keys(line: &str) -> Vec<(usize, &str)> {
    let ends = line.match_indices("\":").map(|(end, _)| end);
    let found = ends.filter_map(|end| Some((line[..end].rfind('"')?, end)));
    let found = found.filter(|&(start, _)| line[..start].ends_with(['{', ',']));
    found
        .map(|(start, end)| (start + 1, &line[start + 1..end]))
        .filter(|(_, key)| !key.is_empty())
        .collect()
}

/// Repeats or escapes a key, or breaks the text. Says whether free-form JSON may now have a key twice.
fn garble(line: &str, rng: &mut Rng) -> (String, bool) {
    let (at, key) = rng.choice(keys(line)).unwrap();
    let escaped = format!("\\u{:04x}{}", key.as_bytes()[0], &key[1..]);
    let value = rng
        .choice([
            "null",
            "[]",
            "{}",
            "true",
            "false",
            "\"\\ud800\"",
            "7.0",
            "-1",
            "1e30",
        ])
        .unwrap();
    let (head, tail) = line.split_at(at);
    match rng.u8(..6) {
        0 => (format!("{head}{escaped}{}", &tail[key.len()..]), false),
        1 => (format!("{head}{key}\":{value},\"{tail}"), true),
        2 => (format!("{head}{escaped}\":{value},\"{tail}"), true),
        3 => (format!("{head}{key}\":{value},\"x{tail}"), false),
        4 => (
            format!(
                "{head}{}\":{value},\"{tail}",
                rng.choice(DECLARED_SOMEWHERE).unwrap()
            ),
            true,
        ),
        _ => (
            format!(
                "{}{}{}",
                &head[..at - 2],
                rng.choice(["", ",", "}", "[", " "]).unwrap(),
                &line[at - 1..]
            ),
            true,
        ),
    }
}

const DECLARED_SOMEWHERE: [&str; 16] = [
    "_meta",
    "annotations",
    "cacheScope",
    "content",
    "error",
    "extensions",
    "icons",
    "id",
    "lastModified",
    "outputSchema",
    "params",
    "resultType",
    "structuredContent",
    "title",
    "tools",
    "ttlMs",
];

/// A damaged message of the union `definition`, and whether it may have a key twice.
fn faulty(revision: &Revision, definition: &str, rng: &mut Rng) -> (String, bool) {
    let (mut drawn, payload) = message(revision, definition, rng);
    let site = rng.choice(&drawn.sites).filter(|_| rng.bool());
    let payload = drawn.value.pointer_mut(payload).unwrap();
    match site.filter(|site| payload.pointer(&site.pointer).is_some()) {
        Some(site) => {
            damage(payload, site, rng);
            (drawn.value.to_string(), false)
        }
        None => garble(&drawn.value.to_string(), rng),
    }
}

#[test]
fn a_faulty_line_is_mended_or_refused_as_the_typed_reader_does() {
    let (mut rng, mut converted, mut refused) = (Rng::with_seed(12), 0, 0);
    for (from, to) in pairs() {
        // What only the target defines is free-form JSON to the source, which finds no fault in it.
        for author in [from, to] {
            for (definition, is_client) in unions(author) {
                for _ in 0..80 {
                    let (line, may_repeat) = faulty(author, definition, &mut rng);
                    let converter =
                        [Converter::exact(), Converter::with_stand_ins()][rng.usize(..2)];
                    match both_ways(converter.in_session(&SESSION), &line, (from, to), is_client) {
                        Ok(conversion) if !may_repeat => assert_no_repeats(&conversion.value),
                        Ok(_) => converted += 1,
                        Err(_) => refused += 1,
                    }
                }
            }
        }
    }
    assert!(converted > 1000 && refused > 1000, "{converted} {refused}");
}

/// Gives some objects a vendor's member that another revision declares, most likely with another type.
fn add_clashes(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| add_clashes(item, rng)),
        Value::Object(members) => {
            members
                .values_mut()
                .for_each(|member| add_clashes(member, rng));
            if rng.u8(..6) == 0 {
                let odd = [
                    json!(5),
                    json!("a"),
                    json!([1]),
                    json!({"a": true}),
                    json!(true),
                    json!(null),
                ];
                let keys = DECLARED_SOMEWHERE
                    .iter()
                    .chain(&["properties", "required", "$schema"]);
                let key = rng.choice(keys.collect::<Vec<_>>()).unwrap();
                members.entry(*key).or_insert(rng.choice(odd).unwrap());
            }
        }
        _ => {}
    }
}

#[test]
fn with_stand_ins_no_valid_list_result_or_prompt_is_refused_and_the_target_accepts_it() {
    let answers = [
        ("tools/list", "ListToolsResult"),
        ("tools/call", "CallToolResult"),
        ("resources/list", "ListResourcesResult"),
        ("resources/templates/list", "ListResourceTemplatesResult"),
        ("resources/read", "ReadResourceResult"),
        ("prompts/list", "ListPromptsResult"),
        ("prompts/get", "GetPromptResult"),
    ];
    let (mut rng, mut oracle, mut kinds) = (Rng::with_seed(13), Oracle::default(), BTreeSet::new());
    for (from, to) in pairs() {
        for (method, definition) in answers {
            for _ in 0..40 {
                let mut result = draw(from, definition, &mut rng).value;
                let mut odd = result.clone();
                add_clashes(&mut odd, &mut rng);
                if oracle.rejection(from, definition, &odd).is_none() {
                    result = odd;
                }
                let line = json!({"jsonrpc": "2.0", "id": 7, "result": result}).to_string();
                let context = format!("from {} to {}: {line}", from.name, to.name);
                let conversion = Converter::with_stand_ins()
                    .answering(method)
                    .transcode::<family::ServerMessage>(&line, &version(from), &version(to))
                    .unwrap_or_else(|error| panic!("{error} {context}"));
                let output = &parsed(&conversion.value)["result"];
                assert_eq!(
                    oracle.rejection(to, definition, output),
                    None,
                    "{output} {context}"
                );
                for change in conversion.losses() {
                    assert!(
                        parsed(&line).pointer(&change.path).is_some(),
                        "{change} {context}"
                    );
                    kinds.insert(change.kind == ChangeKind::Replaced);
                }
            }
        }
    }
    assert_eq!(kinds.len(), 2);
}
