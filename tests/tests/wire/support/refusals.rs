//! The table "What cannot be said" of `docs/revisions.md`, each row as a test of one refusal.

use serde_json::{Value, json};

use super::catalogue::revision;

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
    ("a method that the target lacks", |found| {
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
    ("a content block of a type that the target lacks", |found| {
        let since = [
            ("audio", "2025-03-26"),
            ("resource_link", "2025-06-18"),
            ("tool_use", "2025-11-25"),
            ("tool_result", "2025-11-25"),
        ];
        (since.iter()).any(|(tag, since)| found.is("type", tag) && found.to < *since)
    }),
    (
        "several blocks, or none, where the target takes one",
        |found| {
            let length = found.value.and_then(Value::as_array).map(Vec::len);
            found.key == "content"
                && length.is_some_and(|length| length != 1)
                && found.to < "2025-11-25"
        },
    ),
    ("a multiple choice, or its answer", |found| {
        let is_field = found.owner["type"] == "array" && ["type", "items"].contains(&&*found.key);
        let is_answer =
            found.owner_path.ends_with("/content") && found.value.is_some_and(Value::is_array);
        (is_field || is_answer) && found.to == "2025-06-18"
    }),
    ("a URL elicitation", |found| {
        let lacks_id =
            found.key == "elicitationId" && found.value.is_none() && found.from >= "2026";
        lacks_id || (found.is("mode", "url") && found.to == "2025-06-18")
    }),
    ("a result of a kind that the target lacks", |found| {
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
    ("`inputResponses` or `requestState`", |found| {
        ["inputResponses", "requestState"].contains(&&*found.key)
            && found.value.is_some()
            && found.to < "2026"
    }),
    ("sampling's `tools` or `toolChoice`", |found| {
        let is_sampling = found.owner.get("maxTokens").is_some() && found.value.is_some();
        ["tools", "toolChoice"].contains(&&*found.key) && is_sampling && found.to < "2025-11-25"
    }),
    (
        "no value for a member that only the target requires",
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
    ("a batch", |found| {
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

    /// The row that allows it.
    pub fn row(&self) -> Option<&'static str> {
        let row = ROWS.iter().find(|(_, allows)| allows(self));
        row.map(|(start, _)| *start)
    }
}

#[test]
fn every_row_is_documented() {
    let page = include_str!("../../../../docs/revisions.md");
    for (start, _) in ROWS {
        assert!(page.contains(&format!("\n| {start}")), "{start}");
    }
}
