//! The official extensions, and a user's own. Their property tests are with the core's, in `wire`.

mod apps;
mod own;
mod skills;
mod skills_verifying;
mod tasks;
mod tasks_serving;

use mcp_wire::v2026_07_28::*;

fn meta(capabilities: ClientCapabilities) -> RequestMetaObject {
    RequestMetaObject::new(capabilities, PROTOCOL_VERSION)
}

fn response(result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":1,"result":{result}}}"#)
}

fn json(text: &str) -> JsonValue {
    text.parse().unwrap()
}

fn written(value: &impl serde::Serialize) -> JsonValue {
    JsonValue::from_serialize(value).unwrap()
}

/// The request as a server gets it.
fn received(request: impl Into<RequestFromClient>) -> RequestFromClient {
    match ClientMessage::request(1, request).to_string().parse() {
        Ok(ClientMessage::Request(message)) => message.request,
        other => panic!("{other:?}"),
    }
}
