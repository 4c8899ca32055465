//! JSON-RPC messages: the part that is the same in every revision.

#[cfg(feature = "2025_03_26")]
mod batch;
mod custom;
mod diagnosis;
mod envelope;
mod error_response;
mod frame;
mod kinds;
mod reading;
mod response;
mod traits;
mod writing;

#[cfg(feature = "2025_03_26")]
pub use batch::Messages;
pub use custom::{CustomNotification, CustomRequest};
pub use envelope::Envelope;
pub use error_response::JsonrpcErrorResponse;
pub use kinds::{MessageKind, NotificationMessage, RequestMessage, ResultMessage};
pub use response::McpResponse;
pub use traits::{FromMessage, McpRequest, ToMessage};

pub(crate) use diagnosis::explain;
pub(crate) use envelope::Route;
pub(crate) use reading::read;
pub(crate) use traits::{Call, forbid_id, require_id, retype};
pub(crate) use writing::display;
