//! Builds inputs, and finds one definition's items in the output.

use std::fs;
use std::path::Path;

use mcp_wire_codegen::{Files, generate};
use quote::ToTokens;
use serde_json::{Map, Value, json};

pub const SCHEMA: &str = "schema.json";

pub fn read(path: impl AsRef<Path>) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}

/// One revision, called `1`, with this schema and empty tables.
pub fn inputs_from(schema: &str) -> Files {
    let revisions = r#"revision = [{ name = "1", schema = "schema.json" }]"#;
    let tables = ["errata.toml", "helpers.toml", "naming.toml", "reading.toml"];
    let files = [(SCHEMA, schema), ("revisions.toml", revisions)];
    let files = files.into_iter().chain(tables.map(|table| (table, "")));
    files
        .map(|(path, text)| (path.to_owned(), text.to_owned()))
        .collect()
}

pub fn inputs(definitions: &Value) -> Files {
    inputs_from(&json!({ "$defs": definitions }).to_string())
}

pub fn with(mut inputs: Files, file: &str, text: &str) -> Files {
    inputs.insert(file.to_owned(), text.to_owned());
    inputs
}

/// The files below `folder`, which is relative to this package, by their path from it.
pub fn files_in(folder: &str) -> Files {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let entries = walkdir::WalkDir::new(&folder)
        .into_iter()
        .map(Result::unwrap);
    let files = entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| {
            let below = entry.path().strip_prefix(&folder).unwrap();
            (
                below.to_str().unwrap().replace('\\', "/"),
                read(entry.path()),
            )
        });
    files.collect()
}

/// The project's own inputs, less the extensions, each of which takes as long as a revision.
pub fn real_inputs() -> Files {
    let inputs = with(files_in("../schema"), "extensions.toml", "");
    let mut methods: toml::Table = inputs["methods.toml"].parse().unwrap();
    methods.retain(|_, entry| entry.get("extension").is_none());
    with(inputs, "methods.toml", &methods.to_string())
}

pub fn schema_2026() -> Value {
    serde_json::from_str(&read("../schema/2026-07-28/schema.json")).unwrap()
}

/// A form of 2026-07-28 on its own, with the fewest entries that it needs. Most of the real
/// entries would be stale without the other revisions, which take five times as long.
pub fn inputs_2026(schema: &Value) -> Files {
    let errata = r#"
        [[erratum]]
        revisions = ["1"]
        reason = "JSONValue is any JSON."
        edits = [
            { op = "remove", at = "/JSONValue" },
            { op = "add", at = "/JSONValue", value = true },
        ]"#;
    let naming = r#"types = { Error = "RpcError", Result = "GenericResult" }
        [roles]
        generic_result = "Result"
        request_base = "Request"
        notification_base = "Notification"
        input_requests = "InputRequest"
        client_requests = "ClientRequest"
        client_notifications = "ClientNotification"
        client_results = "ClientResult"
        server_requests = "ServerRequest"
        server_notifications = "ServerNotification"
        server_results = "ServerResult"
        [shared]
        Error = { type = "RpcError", outline = ["code", "data", "message"] }
        JSONObject = { type = "JsonObject", outline = ["object"] }
        JSONRPCErrorResponse = { type = "JsonrpcErrorResponse", outline = ["error", "id", "jsonrpc"] }
        JSONValue = { type = "JsonValue", outline = [] }
        ProgressToken = { type = "ProgressToken", outline = ["integer", "string"] }
        RequestId = { type = "RequestId", outline = ["integer", "string"] }"#;
    let reading = r#"lenient = ["Result"]
        constants = { "InputRequiredResult.resultType" = "input_required" }
        implied = { "*.resultType" = "complete" }
        tells = { "*.LegacyTitledEnumSchema" = ["enumNames"] }"#;
    let inputs = with(inputs_from(&schema.to_string()), "errata.toml", errata);
    with(with(inputs, "naming.toml", naming), "reading.toml", reading)
}

pub fn string() -> Value {
    json!({ "type": "string" })
}

pub fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

/// An object that requires all of these members.
pub fn object(members: Value) -> Value {
    let keys: Vec<&String> = members.as_object().unwrap().keys().collect();
    json!({ "type": "object", "required": keys, "properties": members })
}

/// An object that requires a string for each key.
pub fn strings<K: ToString>(keys: impl IntoIterator<Item = K>) -> Value {
    let members: Map<_, _> = keys
        .into_iter()
        .map(|key| (key.to_string(), string()))
        .collect();
    object(members.into())
}

#[track_caller]
pub fn output(inputs: &Files) -> Files {
    generate(inputs).unwrap_or_else(|error| panic!("{error}"))
}

/// Asserts that the error is at `place`, a file and a pointer, and that its reason has `words`.
#[track_caller]
pub fn assert_refused(inputs: &Files, place: &str, words: &str) {
    let Err(error) = generate(inputs) else {
        panic!("accepted, though {place} should be refused with {words:?}");
    };
    let error = error.to_string();
    let reason = error.strip_prefix(&format!("schema/{place}: "));
    assert!(
        reason.is_some_and(|reason| reason.contains(words)),
        "expected {words:?} at {place}, got: {error}"
    );
}

/// The type `name` and the impls for it, from the files of any revision whose path has `part`.
#[track_caller]
pub fn items(output: &Files, part: &str, name: &str) -> String {
    let files = output.iter().filter(|(path, _)| path.contains(part));
    let found: Vec<&str> = files
        .flat_map(|(_, text)| text.trim_end().split("\n\n"))
        .filter(|item| item.contains(name) && subject(item).as_deref() == Some(name))
        .collect();
    assert!(!found.is_empty(), "{name} has no items in {part}");
    found.join("\n\n") + "\n"
}

fn subject(item: &str) -> Option<String> {
    Some(match syn::parse_str(item).ok()? {
        syn::Item::Struct(item) => item.ident.to_string(),
        syn::Item::Enum(item) => item.ident.to_string(),
        syn::Item::Type(item) => item.ident.to_string(),
        syn::Item::Impl(item) => item.self_ty.to_token_stream().to_string(),
        _ => return None,
    })
}

/// Asserts that the items of `name` in `part` have `code`, however it is laid out.
#[track_caller]
pub fn assert_has(output: &Files, part: &str, name: &str, code: &str) {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let items = items(output, part, name);
    assert!(
        squeeze(&items).contains(&squeeze(code)),
        "{name} lacks `{code}` in {part}:\n{items}"
    );
}
