//! JSON text: the scanner, the reader, the writer and their faults. Also the escapes of a URI.
//! The lowest floor. It uses nothing else in the crate and knows nothing of MCP.

mod extra;
mod layout;
pub(crate) mod percent;
mod private_keys;
pub(crate) mod read;
pub(crate) mod write;

pub(crate) use extra::Extra;
pub(crate) use layout::{Key, Layout, key};
pub(crate) use private_keys::{NUMBER_MARKER, PRIVATE_KEY, RAW_MARKER, is_private_key};
