//! The table "What cannot be said" of `docs/revisions.md`, each row as a test of one refusal.

use serde_json::{Value, json};

use super::catalogue::{is_sampled, revision};

/// A conversion of `source` that failed at some path.
pub struct Refusal<'a> {
    key: String,
    value: Option<&'a Value>,
    owner: &'a Value,
    owner_path: &'a str,
    from: &'a str,
    to: &'a str,
}

type Row = (&'static str, fn(&Refusal<'_>) -> bool);

/// How each row starts, and whether a refusal is of that kind.
pub const ROWS: &[Row] = &[
    ("The target lacks the method", |found| {
        let lacks = |method: &Value| {
            let mut definitions = revision(found.to)
                .definitions()
                .as_object()
                .unwrap()
                .values();
            !definitions.any(|definition| definition["properties"]["method"]["const"] == *method)
        };
        // A modern client reports no progress, and a modern server does not ping.
        let is_for_servers = found.is("method", "notifications/progress") && found.to >= "2026";
        found.key == "method" && (found.value.is_some_and(lacks) || is_for_servers)
    }),
    ("The target lacks the type of a content block", |found| {
        let since = [
            ("audio", "2025-03-26"),
            ("resource_link", "2025-06-18"),
            ("tool_use", "2025-11-25"),
            ("tool_result", "2025-11-25"),
        ];
        (since.iter()).any(|(tag, since)| found.is("type", tag) && found.to < *since)
    }),
    ("A message has several blocks or none", |found| {
        let length = found.value.and_then(Value::as_array).map(Vec::len);
        found.key == "content"
            && length.is_some_and(|length| length != 1)
            && found.to < "2025-11-25"
    }),
    ("A form has a multiple choice", |found| {
        let is_field = found.owner["type"] == "array" && ["type", "items"].contains(&&*found.key);
        let is_answer =
            found.owner_path.ends_with("/content") && found.value.is_some_and(Value::is_array);
        (is_field || is_answer) && found.to == "2025-06-18"
    }),
    ("An elicitation asks the user to visit a URL", |found| {
        let lacks_id =
            found.key == "elicitationId" && found.value.is_none() && found.from >= "2026";
        lacks_id || (found.is("mode", "url") && found.to == "2025-06-18")
    }),
    ("The target lacks this kind of result", |found| {
        let is_of_tasks = ["task", "tasks"].contains(&&*found.key) && found.from == "2025-11-25";
        let ends_subscription = found.key == "_meta"
            && found.owner["_meta"]
                .get("io.modelcontextprotocol/subscriptionId")
                .is_some();
        let is_form = found.key == "action" && found.to < "2025-06-18";
        let needs_input = found.is("resultType", "input_required");
        let is_error = found.key == "error" && found.to < "2025-11-25";
        is_of_tasks
            || is_form
            || is_error
            || (found.to < "2026" && (ends_subscription || needs_input))
    }),
    ("A request is a retry", |found| {
        ["inputResponses", "requestState"].contains(&&*found.key)
            && found.value.is_some()
            && found.to < "2026"
    }),
    ("A sampling request has `tools` or `toolChoice`", |found| {
        let is_sampling = found.owner.get("maxTokens").is_some() && found.value.is_some();
        ["tools", "toolChoice"].contains(&&*found.key) && is_sampling && found.to < "2025-11-25"
    }),
    (
        "The target requires a member that the source lacks",
        |found| {
            let requires = match &*found.key {
                "jsonrpc" => found.owner.get("method").is_some() && found.from < "2025-11-25",
                "requestId" => found.from == "2025-11-25",
                "id" => found.owner.get("error").is_some() && found.to < "2025-11-25",
                "io.modelcontextprotocol/serverInfo" => found.to < "2026",
                _ => false,
            };
            requires && found.value.is_none()
        },
    ),
    ("The input is a batch", |found| {
        found.key.is_empty()
            && found.value.is_some_and(Value::is_array)
            && found.from == "2025-03-26"
    }),
];

impl<'a> Refusal<'a> {
    pub fn new(source: &'a Value, path: &'a str, from: &'a str, to: &'a str) -> Self {
        let (owner_path, key) = path.rsplit_once('/').unwrap_or_default();
        Self {
            key: key.replace("~1", "/").replace("~0", "~"),
            value: source.pointer(path),
            owner: source.pointer(owner_path).unwrap_or(&Value::Null),
            owner_path,
            from,
            to,
        }
    }

    fn is(&self, key: &str, value: &str) -> bool {
        self.key == key && self.value == Some(&json!(value))
    }

    /// Whether a row allows it. For a later revision, `cargo xtask diff` lists what is refused.
    pub fn is_documented(&self) -> bool {
        let is_covered = is_sampled(self.from) && is_sampled(self.to);
        !is_covered || ROWS.iter().any(|(_, allows)| allows(self))
    }
}

#[test]
fn every_row_is_documented() {
    let page = include_str!("../../../../docs/revisions.md");
    for (start, _) in ROWS {
        assert!(page.contains(&format!("\n| {start}")), "{start}");
    }
}
