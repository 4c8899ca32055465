//! The items that the crate's root and every revision's module share.

pub use crate::conversion::{ConvertError, ConvertTo, Converted};
pub use crate::decode_error::DecodeError;
pub use crate::decoder::{Decode, Decoder};
pub use crate::id::{ProgressToken, RequestId};
pub use crate::json::{JsonMap, JsonObject, JsonValue};
pub use crate::message::{
    CustomNotification, CustomRequest, Envelope, FromMessage, JsonrpcErrorResponse, McpRequest,
    McpResponse, MessageKind, NotificationMessage, RequestMessage, ResultMessage, ToMessage,
};
pub use crate::revisions::ProtocolVersion;
pub use crate::rpc_error::RpcError;
pub use crate::shape::{Validate, Violation};
pub use crate::version::Era;
