//! JSON text: the scanner, the reader, the writer and their faults.
//! The lowest floor. It uses nothing else in the crate and knows nothing of MCP.

mod extra;
pub(crate) mod read;
pub(crate) mod write;

pub(crate) use extra::Extra;
