//! The schemas with their errata, read by the `jsonschema` crate, as the judge of one connection's lines.

use std::collections::HashMap;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::support::REVISIONS;

/// For each revision, a validator of `{definition: value}`, and its definitions.
static SCHEMAS: LazyLock<HashMap<&str, (Validator, Value)>> = LazyLock::new(|| {
    let load = |revision| {
        let path = format!("{}/{revision}.schema.json", env!("OUT_DIR"));
        let mut schema: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let container = if schema.get("$defs").is_some() {
            "$defs"
        } else {
            "definitions"
        };
        let definitions = schema[container].clone();
        for name in definitions.as_object().unwrap().keys() {
            schema["properties"][name] = json!({"$ref": format!("#/{container}/{name}")});
        }
        (
            revision,
            (jsonschema::validator_for(&schema).unwrap(), definitions),
        )
    };
    REVISIONS.map(load).into()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sender {
    Client,
    Server,
}

pub struct Judge {
    revision: &'static str,
    /// The method of each open request.
    open: HashMap<(Sender, String), String>,
}

impl Judge {
    pub fn new(revision: &'static str) -> Self {
        let open = HashMap::new();
        Self { revision, open }
    }

    pub fn open_requests(&self) -> usize {
        self.open.len()
    }

    #[track_caller]
    pub fn check(&mut self, sender: Sender, message: &Value) {
        let method = message["method"].as_str();
        // The probe comes before the revision is known.
        let revision = match method {
            Some("server/discover") => crate::support::MODERN,
            _ => self.revision,
        };
        validate(revision, "JSONRPCMessage", message);
        let peer = match sender {
            Sender::Client => Sender::Server,
            Sender::Server => Sender::Client,
        };
        match (method, message.get("id")) {
            (Some(method), Some(id)) => {
                validate(revision, &format!("{sender:?}Request"), message);
                let known = self
                    .open
                    .insert((sender, id.to_string()), method.to_owned());
                assert_eq!(known, None, "the id is in use: {message}");
            }
            (Some(method), None) => {
                validate(revision, &format!("{sender:?}Notification"), message);
                if method == "notifications/cancelled" {
                    let known = self
                        .open
                        .remove(&(sender, message["params"]["requestId"].to_string()));
                    assert!(known.is_some(), "it cancels nothing: {message}");
                }
            }
            (None, id) => {
                let asked = id.and_then(|id| self.open.remove(&(peer, id.to_string())));
                let asked = asked.unwrap_or_else(|| panic!("it answers nothing: {message}"));
                if let Some(result) = message.get("result") {
                    validate(revision, &result_of(revision, &asked, result), result);
                }
            }
        }
    }
}

/// The definition that a result of `method` must meet.
fn result_of(revision: &str, method: &str, result: &Value) -> String {
    if result["resultType"] == "input_required" {
        return "InputRequiredResult".to_owned();
    }
    let definitions = SCHEMAS[revision].1.as_object().unwrap();
    let mut requests = definitions
        .iter()
        .filter(|(_, it)| it["properties"]["method"]["const"] == method);
    let own = requests
        .next()
        .map(|(name, _)| name.replace("Request", "Result"));
    own.filter(|name| definitions.contains_key(name))
        .unwrap_or_else(|| "EmptyResult".to_owned())
}

#[track_caller]
fn validate(revision: &str, definition: &str, value: &Value) {
    let (validator, definitions) = &SCHEMAS[revision];
    assert!(
        definitions.get(definition).is_some(),
        "{revision} has no {definition}"
    );
    if let Err(error) = validator.validate(&json!({definition: value})) {
        panic!("{revision} refuses this {definition}: {error}");
    }
}

#[test]
#[should_panic(expected = "2024-11-05 refuses this CallToolResult")]
fn the_judge_knows_which_result_a_method_has() {
    use crate::support::{request, response};

    let mut judge = Judge::new("2024-11-05");
    judge.check(
        Sender::Client,
        &request(1, "tools/call", json!({"name": "play"})),
    );
    let audio = json!({"type": "audio", "data": "", "mimeType": "audio/wav"});
    judge.check(Sender::Server, &response(1, json!({"content": [audio]})));
}
