//! What MCP builds on JSON-RPC alike in every revision: capabilities, extensions, pages and rounds.
//! It uses `message` and the floors below that.

pub(crate) mod capabilities;
mod extension;
mod paged;
mod rounds;

pub use extension::{
    ExtensionCapability, ExtensionNotification, ExtensionRequest, ExtensionResult,
};
pub use paged::Paged;

pub(crate) use paged::Listing;
pub(crate) use rounds::Subject;
