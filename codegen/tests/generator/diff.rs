//! The report on what differs between two schemas.

use mcp_wire_codegen::{Files, Schema, diff};
use serde_json::{Value, json};

use crate::made_up::{self, SECOND};
use crate::support::{inputs, object, real_inputs, reference, schema_2026, string};

fn between(inputs: &Files, a: &str, b: &str) -> String {
    diff(inputs, Schema::Revision(a), Schema::Revision(b)).unwrap()
}

fn with_file(inputs: &Files, revision: &str, schema: &Value) -> String {
    let (path, text) = ("next.json", &schema.to_string());
    diff(
        inputs,
        Schema::Revision(revision),
        Schema::File { path, text },
    )
    .unwrap()
}

/// Each of `rows` gives the cells of one row, with `…` for any text.
#[track_caller]
fn assert_rows(report: &str, rows: &[&str]) {
    for row in rows {
        let is_it = |line: &str| {
            let mut parts = row.split('…');
            let start = line
                .strip_prefix("| ")
                .and_then(|it| it.strip_prefix(parts.next()?));
            let end = start
                .and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
            end.is_some_and(|end| end.trim() == "|")
        };
        assert!(
            report.replace('`', "").lines().any(is_it),
            "no {row:?} in:\n{report}"
        );
    }
}

/// The rows follow the changelog of 2026-07-28.
#[test]
fn the_last_revision() {
    let report = between(&real_inputs(), "2025-11-25", "2026-07-28");
    assert_rows(
        &report,
        &[
            "initialize | removed: a client's request | refuse |",
            "server/discover | added: a client's request |  | refuse",
            "subscriptions/listen | added: a client's request |  | refuse",
            "resources/subscribe | removed: a client's request | refuse |",
            "ping | removed: a client or server's request | refuse |",
            "tasks/result | removed: …| refuse |",
            "roots/list | was a server's request, is a server's request inside a result | keep | keep",
            "io.modelcontextprotocol/protocolVersion | RequestMetaObject | added: required ProtocolVersion | fill from the session | drop as routine",
            "requestState | …| added: optional String |  | refuse",
            r#"resultType | CallToolResult, …| added: required "complete" | fill with "complete" | drop as routine"#,
            "ttlMs | …ListToolsResult…| fill with 0 | drop as routine",
            "extensions | ClientCapabilities, ServerCapabilities | added: …|  | keep as an unknown member",
            "structuredContent | …| was optional JsonObject, is optional JsonValue | keep | keep what fits, else drop",
            "elicitationId | ElicitRequestUrlParams | removed: required String | drop as routine | refuse if it is missing",
            "InputRequiredResult | CallToolOutcome, ResultFromServer | added |  | refuse",
            "ToolExecution | removed: a struct | drop |",
            "InitializeResult | renamed to DiscoverResult | rename | rename",
            "-32002 | retired | rename to -32602 |",
            "-32020 | new in the schema | keep | keep",
        ],
    );
    assert!(
        !report.contains("API") && !report.contains("`TextContent`"),
        "{report}"
    );
}

/// `tests/compiled/renamed.rs` shows that the crate does as these rows say.
#[test]
fn the_made_up_revisions() {
    let report = between(&made_up::inputs(), "2026-07-28", SECOND);
    assert_rows(
        &report,
        &[
            "tools/list | renamed to tools/index | rename | rename",
            "tools/search | added: a client's request |  | refuse (the bridge passes it as a custom one)",
            "completion/complete | removed: a client's request | refuse |",
            "isError | CallToolResult | renamed to failed | rename | rename",
            "nextCursor | ListPromptsResult, ListToolsResult | renamed to next | rename | rename",
            "title | Tool | moved to display/label | rename | rename",
            "size | Resource | moved to annotations/bytes | rename | rename",
            "display | Tool | added: optional ToolDisplay | fill with what has moved | drop what has not moved",
            "etag | CallToolResult | added: optional String |  | drop",
            "icons | Tool | removed: optional Vec<Icon> | drop |",
            r#"type | ImageContent | was required "image", is required "picture" | rename | rename"#,
            r#""accept" | ElicitResultAction | renamed to "agree" | rename | rename"#,
            "VideoContent | ContentBlock | added |  | refuse",
            "DeferredResult | CallToolOutcome, ResultFromServer | added |  | refuse (the bridge passes it as it is)",
            r#"stage | Prompt | added: required String | fill with "draft" | drop"#,
        ],
    );
    assert!(!report.contains("| `failed` |"), "{report}");
    assert!(
        report.contains("`tools/result`, for lack of `CallToolResult(content)`"),
        "{report}"
    );
}

#[test]
fn a_released_file_differs_from_its_revision_in_nothing() {
    let report = with_file(&real_inputs(), "2026-07-28", &schema_2026());
    assert!(
        report.ends_with("They differ in no method, type or member.\n"),
        "{report}"
    );
}

#[test]
fn a_changed_file_has_its_breaks_marked() {
    let item = json!({ "same": string(), "gone": string(), "limited": string(), "retyped": string(), "freed": string() });
    let mut definitions =
        json!({ "Item": object(item), "Unused": object(json!({ "a": string() })) });
    let released = inputs(&definitions);
    definitions.as_object_mut().unwrap().remove("Unused");
    definitions["Fresh"] = object(json!({ "a": string() }));
    definitions["Item"] = json!({
        "description": "Other words.",
        "type": "object",
        "required": ["same", "limited", "retyped"],
        "properties": {
            "same": string(),
            "limited": { "type": "string", "maxLength": 3 },
            "retyped": { "type": "integer" },
            "freed": string(),
            "a|b": reference("Fresh"),
        },
    });
    let report = with_file(&released, "1", &json!({ "$defs": definitions }));
    assert_rows(
        &report,
        &[
            r"a\|b | Item | added: optional Fresh |  | drop | **breaks**",
            "gone | Item | removed: required String | drop | refuse if it is missing | **breaks**",
            "freed | Item | was required String, is optional String | keep | refuse if it is missing | **breaks**",
            "limited | Item | was required String, is required String up to 3 | keep what fits, else refuse | keep |",
            "retyped | Item | was required String, is required i64 | refuse | refuse | **breaks**",
            "Fresh | added: a struct |  | drop |",
            "Unused | removed: a struct | not converted |  | **breaks**",
        ],
    );
    assert!(
        report.contains("released `1`: 5.") && !report.contains("`same`"),
        "{report}"
    );
}
