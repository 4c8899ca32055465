//! JSON-RPC, as it is in every revision: ids, errors, versions, the envelope and the decoder.
//! It uses `syntax`, `json` and `shape`.

mod broken;
mod custom;
mod decode_error;
mod decoder;
mod deserialize;
mod diagnosis;
mod envelope;
mod error_response;
mod frame;
mod free_form;
mod id;
mod kinds;
mod method;
mod one_kind;
mod parse;
pub(crate) mod payload;
mod reading;
mod response;
mod route;
mod rpc_error;
mod rules;
mod shapes;
mod traits;
mod version;
mod writing;

// Generated. prettyplease's output is not stable under rustfmt.
#[rustfmt::skip]
#[path = "../revisions/meta_keys.rs"]
pub(crate) mod meta_keys;
#[rustfmt::skip]
#[path = "../revisions/methods.rs"]
mod methods;
#[rustfmt::skip]
#[path = "../revisions/versions.rs"]
mod versions;

with_several_revisions! {
    pub(crate) use response::read_response;
}

with_batches! {
    mod batch;
    pub use batch::Messages;
    pub(crate) use batch::split_batch;
}

pub use custom::{CustomNotification, CustomRequest};
pub use decode_error::DecodeError;
pub use decoder::{Decode, Decoder};
pub use envelope::Envelope;
pub use error_response::JsonrpcErrorResponse;
pub use id::{ProgressToken, RequestId};
pub use kinds::{MessageKind, NotificationMessage, RequestMessage, ResultMessage};
pub use response::McpResponse;
pub use rpc_error::RpcError;
pub use traits::{FromMessage, McpRequest, ToMessage};
pub use version::Era;
pub use versions::ProtocolVersion;

pub(crate) use broken::{BrokenMessage, END_BYTES, Role};
pub(crate) use decoder::decode_part;
pub(crate) use deserialize::deserialize;
pub(crate) use method::{Keys, Method, MethodOption, Respelling};
pub(crate) use methods::method;
pub(crate) use parse::{parse, parse_leniently, parse_object, parse_typed};
pub(crate) use reading::{KindMut, Message, read, read_request};
pub(crate) use traits::{Call, forbid_id, require_id, retype};
pub(crate) use writing::display;
