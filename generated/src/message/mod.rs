//! JSON-RPC, as it is in every revision: ids, errors, versions, the envelope and the decoder.
//! It uses `syntax`, `json` and `shape`.

#[cfg(feature = "2025_03_26")]
mod batch;
mod broken;
pub(crate) mod capabilities;
mod custom;
mod decode_error;
mod decoder;
mod deserialize;
mod diagnosis;
mod envelope;
mod error_response;
mod extension;
mod frame;
mod free_form;
mod id;
mod kinds;
mod method;
mod one_kind;
mod paged;
#[rustfmt::skip]
#[path = "../revision_methods.rs"]
mod methods;
mod parse;
pub(crate) mod payload;
mod reading;
mod response;
mod route;
mod rpc_error;
mod rules;
mod shapes;
mod version;
// prettyplease's output is not stable under rustfmt.
#[rustfmt::skip]
#[path = "../revisions.rs"]
mod revisions;
mod traits;
mod writing;

#[cfg(feature = "2025_03_26")]
pub use batch::Messages;
pub use custom::{CustomNotification, CustomRequest};
pub use decode_error::DecodeError;
pub use decoder::{Decode, Decoder};
pub use envelope::Envelope;
pub use error_response::JsonrpcErrorResponse;
pub use extension::{
    ExtensionCapability, ExtensionNotification, ExtensionRequest, ExtensionResult,
};
pub use id::{ProgressToken, RequestId};
pub use kinds::{MessageKind, NotificationMessage, RequestMessage, ResultMessage};
pub use paged::Paged;
pub use response::McpResponse;
pub use revisions::ProtocolVersion;
pub use rpc_error::RpcError;
pub use traits::{FromMessage, McpRequest, ToMessage};
pub use version::Era;

#[cfg(feature = "2025_03_26")]
pub(crate) use batch::split_batch;
pub(crate) use broken::{BrokenMessage, Role};
pub(crate) use deserialize::deserialize;
pub(crate) use method::{Method, MethodOption};
pub(crate) use methods::method;
pub(crate) use paged::Listing;
pub(crate) use parse::{parse, parse_object, parse_typed, parse_with};
pub(crate) use reading::{read, read_request};
pub(crate) use route::VERSION_IN_META;
pub(crate) use traits::{Call, forbid_id, require_id, retype};
pub(crate) use writing::{display, own_result};
