//! The resources and the resource template.

use mcp_wire::v2026_07_28::*;

use crate::changes::Change;
use crate::media::{JSON_TYPE, PNG, PNG_TYPE, TEXT_TYPE};
use crate::{Shared, skills};

pub const WATCHED_URI: &str = "test://watched-resource";
const TEXT_URI: &str = "test://static-text";
const BINARY_URI: &str = "test://static-binary";
const TEMPLATE_START: &str = "test://template/";
const TEMPLATE_END: &str = "/data";

pub fn list() -> ListResourcesResult {
    let resources = [
        ("text", TEXT_URI, TEXT_TYPE, "A fixed sentence."),
        ("binary", BINARY_URI, PNG_TYPE, "A fixed picture."),
        ("watched", WATCHED_URI, TEXT_TYPE, "Counts its changes."),
    ];
    let resources = resources.map(|(name, uri, mime_type, description)| {
        Resource::new(name, uri)
            .with_mime_type(mime_type)
            .with_description(description)
    });
    ListResourcesResult::new(Vec::from_iter(
        resources.into_iter().chain(skills::resources()),
    ))
}

pub fn list_templates() -> ListResourceTemplatesResult {
    let template = ResourceTemplate::new("record", format!("{TEMPLATE_START}{{id}}{TEMPLATE_END}"))
        .with_mime_type(JSON_TYPE)
        .with_description("A record that holds its own id.");
    ListResourceTemplatesResult::new([template])
}

pub fn read(
    shared: &Shared,
    params: &ReadResourceRequestParams,
) -> Result<ReadResourceResult, RpcError> {
    let uri = params.uri.as_str();
    let text =
        |text: String, mime_type| ReadResourceContent::text(uri, text).with_mime_type(mime_type);
    let record_id = uri
        .strip_prefix(TEMPLATE_START)
        .and_then(|rest| rest.strip_suffix(TEMPLATE_END));
    let content = match (uri, record_id) {
        (TEXT_URI, _) => text("This sentence never changes.".into(), TEXT_TYPE),
        (BINARY_URI, _) => ReadResourceContent::blob(uri, PNG).with_mime_type(PNG_TYPE),
        (WATCHED_URI, _) => {
            let count = shared.changes.count(Change::WatchedResource);
            text(format!("Changed {count} times."), TEXT_TYPE)
        }
        (_, Some(id)) => text(JsonObject::new().with("id", id).to_string(), JSON_TYPE),
        _ => skills::read(uri)
            .ok_or_else(|| RpcError::resource_not_found(uri, &params.meta.protocol_version))?,
    };
    Ok(ReadResourceResult::new([content]))
}
