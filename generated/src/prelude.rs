//! The items that the crate's root and every revision's module share.

pub use crate::convert::{ConvertError, ConvertTo, Converted};
pub use crate::json::{JsonMap, JsonObject, JsonValue};
pub use crate::message::{
    CustomNotification, CustomRequest, Decode, DecodeError, Decoder, Envelope, Era, FromMessage,
    JsonrpcErrorResponse, McpRequest, McpResponse, MessageKind, NotificationMessage, ProgressToken,
    ProtocolVersion, RequestId, RequestMessage, ResultMessage, RpcError, ToMessage,
};
pub use crate::protocol::{
    ExtensionCapability, ExtensionNotification, ExtensionRequest, ExtensionResult, Paged,
};
pub use crate::shape::{Validate, Violation};
#[cfg(feature = "seal")]
pub use crate::toolkit::StateKey;
#[cfg(feature = "validate_tools")]
pub use crate::toolkit::ToolValidator;
pub use crate::toolkit::{IntoArguments, UriTemplate};
