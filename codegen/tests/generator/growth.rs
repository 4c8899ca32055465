//! What is added to the real schema reaches the output with the real tables as they are.

use std::sync::LazyLock;

use mcp_wire_codegen::Files;
use serde_json::{Value, json};

use crate::support::{
    self, object, output, real_inputs, reference, schema_2026, string, strings, with,
};

pub fn call(method: &str) -> Value {
    let method = json!({ "const": method, "type": "string" });
    object(json!({ "jsonrpc": { "const": "2.0" }, "method": method, "params": strings(["name"]) }))
}

pub fn join(definitions: &mut Value, union: &str, name: &str, schema: Value) {
    definitions[name] = schema;
    definitions[union]["anyOf"]
        .as_array_mut()
        .unwrap()
        .push(reference(name));
}

fn inputs_with(edit: impl FnOnce(&mut Value)) -> Files {
    let mut schema = schema_2026();
    edit(&mut schema["$defs"]);
    with(real_inputs(), "2026-07-28/schema.json", &schema.to_string())
}

static GROWN: LazyLock<Files> = LazyLock::new(|| {
    output(&inputs_with(|definitions| {
        definitions["Widget"] = strings(["label"]);
        definitions["Tool"]["properties"]["mainWidget"] = reference("Widget");
        let video = object(json!({ "type": { "const": "video" }, "data": string() }));
        join(definitions, "ContentBlock", "VideoContent", video);
        join(
            definitions,
            "ClientRequest",
            "SpinRequest",
            call("widgets/spin"),
        );
        definitions["SpinResult"] = strings(["resultType", "turns"]);
        join(
            definitions,
            "ServerNotification",
            "SpunNotification",
            call("notifications/spun"),
        );
    }))
});

#[track_caller]
fn assert_has(part: &str, name: &str, code: &str) {
    support::assert_has(&GROWN, &format!("v2026_07_28/{part}"), name, code);
}

#[test]
fn a_member() {
    assert_has("types", "Tool", "pub main_widget: Option<Widget>,");
    assert_has("types", "Tool", "pub fn with_main_widget(");
    assert_has("read", "Tool", r#"read::key("mainWidget")"#);
    assert_has("read", "Tool", "self.main_widget.read(object.reader)");
    assert_has("write", "Tool", "write::optional(&self.main_widget)");
}

#[test]
fn a_definition() {
    assert_has("types", "Widget", "pub fn new(label: impl Into<String>)");
    assert_has(
        "read",
        "Widget",
        "impl<'de> serde::Deserialize<'de> for Widget",
    );
    assert_has("write", "Widget", "impl serde::Serialize for Widget");
}

#[test]
fn a_variant() {
    assert_has(
        "read",
        "ContentBlock",
        r#""video" => self.read_as(Self::VideoContent("#,
    );
    assert_has(
        "conversions",
        "ContentBlock",
        "impl From<VideoContent> for ContentBlock",
    );
}

#[test]
fn a_request_finds_its_result_by_name() {
    assert_has("payloads", "SpinRequest", "type Result = SpinResult;");
    assert_has(
        "payloads",
        "SpinRequest",
        "impl ToMessage<ClientMessage> for SpinRequest",
    );
    assert_has(
        "payloads",
        "RequestFromClient",
        r#""widgets/spin" => Self::SpinRequest("#,
    );
    assert_has("types", "ResultFromServer", "SpinResult(SpinResult),");
    assert_has(
        "read",
        "SpinResult",
        r#"object.optional_constant("complete")"#,
    );
    assert!(GROWN["docs/revisions.md"].contains("| `widgets/spin` |"));
}

#[test]
fn a_notification() {
    assert_has(
        "payloads",
        "NotificationFromServer",
        r#""notifications/spun" => Self::SpunNotification("#,
    );
    assert_has(
        "payloads",
        "SpunNotification",
        "impl ToMessage<ServerMessage> for SpunNotification",
    );
}

#[test]
fn a_request_needs_a_result_and_a_method_of_its_own() {
    let unanswered = inputs_with(|definitions| {
        join(
            definitions,
            "ClientRequest",
            "SpinRequest",
            call("widgets/spin"),
        );
    });
    support::assert_refused(
        &unanswered,
        "2026-07-28/schema.json#/$defs/SpinRequest",
        "no `SpinResult`",
    );
    let taken = inputs_with(|definitions| {
        join(
            definitions,
            "ClientRequest",
            "SpinRequest",
            call("tools/call"),
        );
        definitions["SpinResult"] = strings(["turns"]);
    });
    support::assert_refused(
        &taken,
        "2026-07-28/schema.json#/$defs/ClientRequest",
        "CallToolRequest, SpinRequest",
    );
}

#[test]
fn a_further_revision_costs_a_schema_and_an_entry() {
    let inputs = real_inputs();
    let entry = "[[revision]]\nname = 'draft'\nschema = 'draft.json'\nerrata_from = '2026-07-28'\n";
    let revisions = format!("{entry}{}", inputs["revisions.toml"]);
    // One erratum no longer fits this schema, and the others do.
    let schema = schema_2026()
        .to_string()
        .replace("ListenResultMeta", "ListenResultMetaObject");
    let inputs = with(
        with(inputs, "revisions.toml", &revisions),
        "draft.json",
        &schema,
    );
    support::assert_has(
        &output(&inputs),
        "vdraft/types",
        "ElicitResultContent",
        "Number(f64)",
    );

    let misspelt = revisions.replace("'2026-07-28'", "'2026-07-82'");
    support::assert_refused(
        &with(inputs, "revisions.toml", &misspelt),
        "revisions.toml#/revision/0/errata_from",
        "no revision",
    );
}

#[test]
fn a_result_that_would_take_a_telling_member_is_named() {
    let inputs = inputs_with(|definitions| {
        join(
            definitions,
            "ClientRequest",
            "SearchToolsRequest",
            call("tools/search"),
        );
        definitions["SearchToolsResult"] = definitions["ListToolsResult"].clone();
    });
    support::assert_refused(
        &inputs,
        "2026-07-28/schema.json#/$defs/ServerResult",
        "SearchToolsResult would take `tools` away as what tells ListToolsResult",
    );
}
