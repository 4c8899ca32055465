//! Each of the caller's notes as a resource.

use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::Context;
use serde::Deserialize;

use crate::Notes;

#[derive(Deserialize)]
struct Place {
    title: String,
}

pub fn handle(
    request: &RequestFromClient,
    context: &Context<Notes>,
) -> Result<ResultFromServer, RpcError> {
    let (notes, user) = (context.state(), context.caller());
    Ok(match request {
        RequestFromClient::ListResourceTemplatesRequest(_) => {
            let template =
                ResourceTemplate::from_uri_template_and_name(notes.uris.as_str(), "note");
            ListResourceTemplatesResult::new([template]).into()
        }
        RequestFromClient::ListResourcesRequest(_) => {
            let resource = |title: &String| Resource::from_uri_and_name(notes.uri(title), title);
            ListResourcesResult::new(notes.of(user, |it| Vec::from_iter(it.keys().map(resource))))
                .into()
        }
        RequestFromClient::ReadResourceRequest(read) => {
            let uri = &read.params.uri;
            let place = notes.uris.parse_uri::<Place>(uri)?;
            let text = place.and_then(|place| notes.of(user, |it| it.get(&place.title).cloned()));
            let text = text.ok_or_else(|| RpcError::resource_not_found(uri, &PROTOCOL_VERSION))?;
            ReadResourceResult::new([ReadResourceContent::text(uri, text)]).into()
        }
        _ => return Err(RpcError::method_not_found()),
    })
}
