//! The pure rules of Streamable HTTP in 2026-07-28: the headers that mirror a request's body, and
//! the status of each error. It works with any HTTP library. The module `streamable` has the
//! whole transport.
//!
//! ```
//! use mcp_wire::http::{self, ParamHeaders};
//! use mcp_wire::{Envelope, RpcError};
//!
//! let body = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a\r\nb",
//!     "_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}"#;
//! let (envelope, params) = (Envelope::parse(body)?, ParamHeaders::none());
//!
//! let headers = http::request_headers(&envelope, &params)?;
//! assert_eq!(headers[2], ("Mcp-Name".into(), "=?base64?YQ0KYg==?=".into()));
//! assert_eq!(http::check_headers(&envelope, &params, headers.clone()), Ok(()));
//!
//! let error = http::check_headers(&envelope, &params, headers.into_iter().skip(1)).unwrap_err();
//! assert_eq!((error.code, http::error_status(&error)), (RpcError::HEADER_MISMATCH, 400));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// This floor uses `syntax`, `json`, `shape` and `message`.

mod admission;
#[cfg(feature = "streamable")]
pub(crate) mod challenge;
mod mirror;
mod param_headers;
mod value;

pub(crate) use admission::Post;
pub use admission::{Refusal, admit, is_modern_refusal};
pub use mirror::{check_headers, request_headers};
pub use param_headers::ParamHeaders;
pub use value::{decode_value, encode_value};

use crate::message::RpcError;

/// The header that mirrors the version in `_meta`.
pub const PROTOCOL_VERSION_HEADER: &str = "MCP-Protocol-Version";

/// The header that mirrors `method`.
pub const METHOD_HEADER: &str = "Mcp-Method";

/// The header that mirrors the name of a tool or prompt, the URI of a resource, or the id of a task.
pub const NAME_HEADER: &str = "Mcp-Name";

/// The start of each header that mirrors a tool's argument.
pub const PARAM_HEADER_PREFIX: &str = "Mcp-Param-";

/// The header that names a legacy session.
pub const SESSION_ID_HEADER: &str = "Mcp-Session-Id";

/// The status for a body that gave a [`DecodeError`](crate::DecodeError), whatever its code.
pub const DECODE_ERROR_STATUS: u16 = 400;

/// The status of the HTTP response that carries `error` to a modern client.
///
/// It is 200 for an error that a handler gives to a well-formed request, such as -32602 for an
/// unknown tool. For a malformed one, use [`DECODE_ERROR_STATUS`].
pub fn error_status(error: &RpcError) -> u16 {
    match error.code {
        RpcError::METHOD_NOT_FOUND => 404,
        RpcError::PARSE_ERROR
        | RpcError::INVALID_REQUEST
        | RpcError::HEADER_MISMATCH
        | RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY
        | RpcError::UNSUPPORTED_PROTOCOL_VERSION => 400,
        _ => 200,
    }
}
