//! What a conversion gives. These are there in every build.

use std::fmt;

use crate::message::{DecodeError, RpcError};
use crate::shape::Violation;
use crate::syntax::read::located;

/// Converts to the type of the same name in another enabled revision.
///
/// Going down drops and lists what the target does not define; going up fills the specification's
/// defaults. Vendor members survive, as typed fields where the target declares them. A reference
/// converts too, so nothing needs a clone.
///
/// ```
/// # #[cfg(all(feature = "2026_07_28", feature = "2025_06_18"))] {
/// use mcp_wire::{ConvertTo, Converted, v2025_06_18 as old, v2026_07_28 as new};
///
/// let converted: Converted<old::CallToolResult> = new::CallToolResult::text("4").convert()?;
/// assert_eq!(converted.value, old::CallToolResult::text("4"));
/// assert_eq!(converted.dropped, ["/resultType"]);
/// # }
/// # Ok::<(), mcp_wire::ConvertError>(())
/// ```
pub trait ConvertTo<T> {
    /// Converts the value.
    ///
    /// # Errors
    ///
    /// If something in it cannot be said in the target's revision.
    fn convert(self) -> Result<Converted<T>, ConvertError>;
}

/// A converted value, and what it lost on the way.
#[derive(Clone, Debug, PartialEq)]
pub struct Converted<T> {
    /// The value in the target's revision.
    pub value: T,
    /// A JSON Pointer into the source for each member that the target does not define or cannot hold.
    pub dropped: Vec<String>,
}

/// Something that cannot be said in the target's revision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConvertError {
    path: String,
    reason: String,
    code: i64,
}

impl ConvertError {
    pub(crate) fn new(path: String, reason: String) -> Self {
        let code = RpcError::INTERNAL_ERROR;
        Self { path, reason, code }
    }

    /// What a client's request cannot say is for the client to mend.
    pub(crate) fn in_request(self) -> Self {
        let code = match self.path.as_str() {
            "/method" => RpcError::METHOD_NOT_FOUND,
            _ => RpcError::INVALID_PARAMS,
        };
        Self { code, ..self }
    }

    pub(crate) fn in_response(self) -> Self {
        let code = RpcError::INTERNAL_ERROR;
        Self { code, ..self }
    }

    pub(crate) fn of_violation(violation: Violation) -> Self {
        Self::new(violation.path, violation.reason)
    }

    pub(crate) fn of_refusal(refusal: DecodeError) -> Self {
        let (path, message) = (refusal.path(), refusal.message());
        let reason = message.strip_prefix(&located(path, "")).unwrap_or(message);
        Self::new(path.to_owned(), reason.to_owned())
    }

    pub(crate) fn into_decode_error(self) -> DecodeError {
        DecodeError::new(self.code, self.path, &self.reason)
    }

    /// A JSON Pointer to the member, from the value that was converted.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The JSON-RPC error code to answer with.
    ///
    /// It is -32603, except that a request in a `LegacySession` gives -32601 for a method that the
    /// target lacks and -32602 for params.
    pub fn code(&self) -> i64 {
        self.code
    }
}

impl fmt::Display for ConvertError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&located(&self.path, &self.reason))
    }
}

impl std::error::Error for ConvertError {}

/// So that a handler can use `?`.
impl From<ConvertError> for RpcError {
    fn from(error: ConvertError) -> Self {
        Self::new(error.code, error.to_string())
    }
}
