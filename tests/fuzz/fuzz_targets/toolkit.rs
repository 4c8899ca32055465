//! URI templates, lenient parsing and sealed state.

use std::collections::BTreeMap;
use std::path::Component;
use std::time::{Duration, UNIX_EPOCH};

use mcp_wire::v2026_07_28::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
enum Either {
    Count { count: u8 },
    Flags(Vec<bool>),
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "op")]
enum Step {
    Free { value: Value },
    Typed { value: u8, ratio: Option<f64> },
    Pair { value: (u8, Value) },
    Either { value: Either },
    Group(Box<Arguments>),
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
struct Arguments {
    #[serde(default)]
    steps: Vec<Step>,
    #[serde(default)]
    value: Value,
    #[serde(flatten)]
    counts: BTreeMap<String, u8>,
}

fn call() -> CallToolRequestParams {
    let meta = RequestMetaObject::new(ClientCapabilities::new(), PROTOCOL_VERSION);
    CallToolRequestParams::new(meta, "t")
}

/// A line each: a template, a URI, and arguments.
pub fn play(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.lines();
    let [template, uri, arguments] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let arguments: JsonObject = arguments.parse().unwrap_or_default();
    if let Ok(template) = template.parse() {
        templates(&template, uri, &arguments);
    }
    let state = leniency(&arguments);
    sealing(&arguments, state, uri);
}

fn templates(template: &UriTemplate, uri: &str, values: &JsonObject) {
    let expanded = template.try_expand(values).unwrap_or_default();
    assert!(
        expanded.bytes().all(|it| it.is_ascii_graphic()),
        "{expanded}"
    );
    for uri in [uri, &expanded] {
        drop(template.parse_uri::<Arguments>(uri));
        for (name, value) in template.match_uri(uri).unwrap_or_default() {
            assert!(template.variables().any(|it| it == name));
            let path = UriTemplate::relative_path(&value).unwrap_or_default();
            assert!(
                path.components()
                    .all(|it| matches!(it, Component::Normal(_)))
            );
        }
    }
}

fn leniency(sent: &JsonObject) -> Option<Arguments> {
    let call = call().with_arguments(sent.clone());
    let lenient = call.parse_arguments_leniently::<Arguments>();
    if let Ok(strict) = call.parse_arguments() {
        assert_eq!(lenient, Ok(strict));
    }
    let lenient = lenient.ok()?;
    assert_kept(&lenient, &sent.clone().into());
    Some(lenient)
}

/// Each free-form value is what was sent, unless that came inside a string.
fn assert_kept(parsed: &Arguments, sent: &Value) {
    let same = |parsed: &Value, sent: Option<&Value>| {
        // By value, as past the limit of tries a whole number loses its `.0`.
        assert!(
            sent.is_none_or(|sent| JsonValue::from(parsed).eq(sent)),
            "{parsed}"
        );
    };
    same(&parsed.value, sent.get("value"));
    for (index, step) in parsed.steps.iter().enumerate() {
        let sent = &sent["steps"][index];
        match step {
            Step::Free { value } => same(value, sent.get("value")),
            Step::Pair { value } => same(&value.1, sent["value"].get(1)),
            Step::Group(inner) => assert_kept(inner, sent),
            Step::Typed { .. } | Step::Either { .. } => {}
        }
    }
}

fn sealing(arguments: &JsonObject, state: Option<Arguments>, other: &str) {
    let (key, call) = (
        StateKey::new(&[7; 32]),
        call().with_arguments(arguments.clone()),
    );
    let expiry = UNIX_EPOCH + Duration::from_secs(1);
    let open = |sealed: &str| {
        let retry = call.clone().with_request_state(sealed);
        retry.open_state::<Option<Arguments>>(&key, "ada", UNIX_EPOCH)
    };
    // What came inside strings can be too deep to write.
    let Ok(sealed) = call.seal_state(&key, "ada", expiry, &state) else {
        return;
    };
    assert_eq!(open(&sealed), Ok(Some(state)));
    let (head, tail) = sealed.split_at(other.len() % sealed.len());
    assert!(open(other).is_err());
    assert!(other.is_empty() || open(&[head, other, tail].concat()).is_err());
}
