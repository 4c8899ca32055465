//! Two revisions that do not exist. The first adds and removes, and the second mostly renames.
//! `tests/compiled/renamed.toml` has their entries.

use mcp_wire_codegen::Files;
use serde_json::{Value, json};

use crate::growth::{call, join};
use crate::support::{object, read, real_inputs, reference, schema_2026, string};

pub const FIRST: &str = "2027-01-01";
pub const SECOND: &str = "2027-06-01";

/// Parts of the names of what 2026-07-28 deprecates.
const DEPRECATED: [&str; 8] = [
    "CreateMessage",
    "Logging",
    "Model",
    "Root",
    "Sampling",
    "ToolChoice",
    "ToolResultContent",
    "ToolUse",
];

fn is_deprecated(name: &str) -> bool {
    DEPRECATED.iter().any(|word| name.contains(word))
}

/// Takes out each member and variant that refers to what is gone.
fn prune(schema: &mut Value) {
    let is_gone = |schema: &Value| schema["$ref"].as_str().is_some_and(is_deprecated);
    match schema {
        Value::Array(items) => {
            items.retain(|item| !is_gone(item));
            items.iter_mut().for_each(prune);
        }
        Value::Object(members) => {
            members.retain(|_, member| !is_gone(member));
            members.values_mut().for_each(prune);
        }
        _ => {}
    }
}

fn first_schema() -> Value {
    let mut schema = schema_2026();
    let definitions = &mut schema["$defs"];
    (definitions.as_object_mut().unwrap()).retain(|name, _| !is_deprecated(name));
    prune(definitions);
    // The published files write a union of one as a copy of its variant, or as a reference.
    definitions["InputResponse"] = definitions["ElicitResult"].clone();
    definitions["InputRequest"] = reference("ElicitRequest");
    for owner in ["ClientCapabilities", "ServerCapabilities"] {
        let members = definitions[owner]["properties"].as_object_mut().unwrap();
        members.retain(|key, _| !["logging", "roots", "sampling"].contains(&key.as_str()));
    }

    let video = object(json!({ "type": { "const": "video" }, "data": string() }));
    join(definitions, "ContentBlock", "VideoContent", video);
    let mut search = call("tools/search");
    search["properties"]["params"]["properties"]["_meta"] = reference("RequestMetaObject");
    join(definitions, "ClientRequest", "SearchToolsRequest", search);
    definitions["SearchToolsResult"] = definitions["ListToolsResult"].clone();
    let mut found = call("notifications/tools/found");
    found["properties"]["params"]["properties"]["_meta"] = reference("NotificationMetaObject");
    join(
        definitions,
        "ServerNotification",
        "ToolFoundNotification",
        found,
    );
    let deferred = object(json!({ "resultType": { "const": "deferred" }, "ticket": string() }));
    join(definitions, "ServerResult", "DeferredResult", deferred);
    let outcomes = &mut definitions["CallToolResultResponse"]["properties"]["result"]["anyOf"];
    (outcomes.as_array_mut().unwrap()).push(reference("DeferredResult"));
    let outcomes = [
        reference("InputRequiredResult"),
        reference("SearchToolsResult"),
    ];
    definitions["SearchToolsResultResponse"] = object(json!({ "result": { "anyOf": outcomes } }));
    for (key, kind) in [
        ("stage", "string"),
        ("listed", "boolean"),
        ("weight", "number"),
    ] {
        definitions["Prompt"]["properties"][key] = json!({ "type": kind });
        (definitions["Prompt"]["required"].as_array_mut().unwrap()).push(key.into());
    }
    definitions["CallToolResult"]["properties"]["etag"] = string();
    take(&mut definitions["Tool"], "icons");

    rename(&mut definitions["Tool"], "title", "label");
    rename(&mut definitions["PromptArgument"], "title", "label");
    let size = take(&mut definitions["Resource"], "size");
    definitions["Annotations"]["properties"]["size"] = size;
    schema
}

pub fn second_schema() -> Value {
    let mut schema = first_schema();
    let definitions = &mut schema["$defs"];
    for (owner, old, new) in [
        ("Annotations", "size", "bytes"),
        ("CallToolRequestParams", "name", "tool"),
        ("CallToolResult", "content", "blocks"),
        ("CallToolResult", "isError", "failed"),
        ("CancelledNotificationParams", "requestId", "call"),
        ("ClientCapabilities", "elicitation", "asking"),
        ("ClientCapabilities", "extensions", "addons"),
        ("DiscoverResult", "capabilities", "offers"),
        ("ElicitRequestFormParams", "message", "prompt"),
        ("ListPromptsResult", "nextCursor", "next"),
        ("ListToolsResult", "nextCursor", "next"),
        ("PromptArgument", "description", "title"),
        ("ResourceLink", "name", "caption"),
        ("SubscriptionFilter", "toolsListChanged", "tools"),
    ] {
        rename(&mut definitions[owner], old, new);
    }
    let tool = &mut definitions["Tool"];
    let display = json!({ "label": take(tool, "label"), "summary": take(tool, "description"), "colour": string() });
    tool["properties"]["display"] = json!({ "type": "object", "properties": display });
    let params = &mut definitions["CallToolRequestParams"];
    let input = json!({ "arguments": take(params, "arguments") });
    params["properties"]["input"] = json!({ "type": "object", "properties": input });
    let update = &mut definitions["ResourceUpdatedNotificationParams"];
    rename(update, "uri", "resource");
    update["properties"]["resource"] = object(json!({ "uri": string() }));

    let requests = definitions["ClientRequest"]["anyOf"]
        .as_array_mut()
        .unwrap();
    requests.retain(|request| *request != reference("CompleteRequest"));
    let respelled = [
        ("tools/list", "tools/index"),
        (
            "notifications/tools/list_changed",
            "notifications/tools/changed",
        ),
        ("image", "picture"),
        ("accept", "agree"),
    ];
    let text = respelled
        .iter()
        .fold(schema.to_string(), |text, (old, new)| {
            text.replace(&format!("{old:?}"), &format!("{new:?}"))
        });
    text.parse().unwrap()
}

fn take(owner: &mut Value, key: &str) -> Value {
    owner["properties"]
        .as_object_mut()
        .unwrap()
        .remove(key)
        .unwrap()
}

fn rename(owner: &mut Value, old: &str, new: &str) {
    owner["properties"][new] = take(owner, old);
    let required = owner.get_mut("required").and_then(Value::as_array_mut);
    for key in required.into_iter().flatten().filter(|key| *key == old) {
        *key = new.into();
    }
}

pub fn edit(files: &mut Files, path: &str, edit: impl FnOnce(&str) -> String) {
    let text = files.get_mut(path).unwrap();
    *text = edit(text);
}

/// The project's inputs, after the steps of "Adding a revision" for each.
pub fn inputs() -> Files {
    let mut inputs = real_inputs();
    for (name, before, schema) in [
        (FIRST, "2026-07-28", first_schema()),
        (SECOND, FIRST, second_schema()),
    ] {
        let file = format!("{name}/schema.json");
        let entry =
            format!("[[revision]]\nname = '{name}'\nschema = '{file}'\nerrata_from = '{before}'\n");
        inputs.insert(file, schema.to_string());
        edit(&mut inputs, "revisions.toml", |text| entry + text);
    }
    let renamed = read("tests/compiled/renamed.toml");
    edit(&mut inputs, "conversions.toml", |text| {
        text.to_owned() + &renamed
    });
    let presets =
        "[presets]\n'Prompt.stage' = 'draft'\n'Prompt.listed' = true\n'Prompt.weight' = 0.5\n";
    edit(&mut inputs, "reading.toml", |text| {
        text.replace("[presets]\n", presets)
    });
    // Regeneration asks for this, as the new result has the same members.
    let tells = "[tells]\n'ResultFromServer.ListToolsResult' = ['tools']\n";
    edit(&mut inputs, "reading.toml", |text| {
        text.replace("[tells]\n", tells)
    });
    inputs
}
