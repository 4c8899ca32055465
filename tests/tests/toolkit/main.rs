//! What saves a server or a host from writing glue.

mod arguments;
mod constructors;
mod forms;
mod lists;
mod media;
mod mending;
mod providers;
mod schema_properties;
mod schemas;
mod sealed_state;
mod uri_templates;
// The validator turns on `float_roundtrip`, as the oracle does.
#[cfg(feature = "oracle")]
mod validation;

use mcp_wire::v2026_07_28::{ClientCapabilities, PROTOCOL_VERSION, RequestMetaObject};

fn meta() -> RequestMetaObject {
    RequestMetaObject::new(ClientCapabilities::new(), PROTOCOL_VERSION)
}
