//! What a tool returns.

use std::error::Error;

use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::private::Private;

/// Any error of a tool, for `?`. A string converts too: `Err("There is no such note".into())`.
pub type ToolError = Box<dyn Error + Send + Sync>;

/// A tool's output as structured content, and as JSON text for older clients. The tool gets `T`'s
/// schema as its output schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json<T>(pub T);

/// What a tool may return. It cannot be implemented outside this crate.
///
/// | type | the client gets |
/// |---|---|
/// | `String`, `&'static str` | that text |
/// | [`Json<T>`] | structured content |
/// | [`CallToolResult`] | that result |
/// | [`CallToolOutcome`] | a result, or questions, after which the tool is called again with the answers |
/// | [`ResultFromServer`] | the same, or an extension's result such as a task |
/// | `Result<T, E>` of any of these | for an [`RpcError`], that error. For any other error or a string, a failed result with its text and that of its sources, which the model sees |
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    note = "return text, `mcp_wire_tokio::Json(value)` for a serde type, a `CallToolResult`, or a `Result` of one of these"
)]
pub trait ToolOutput: Output {}

impl<T: Output> ToolOutput for T {}

// rustc takes the message from here for a type inside a `Result`, and else from `ToolOutput`.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    note = "return text, `mcp_wire_tokio::Json(value)` for a serde type, a `CallToolResult`, or a `Result` of one of these"
)]
pub trait Output: Sized + 'static {
    fn into_outcome(self, _: Private) -> Result<ResultFromServer, RpcError>;

    fn describe(tool: Tool, _: Private) -> Tool {
        tool
    }
}

macro_rules! outputs {
    ($($type:ty => $convert:expr,)*) => {$(
        impl Output for $type {
            fn into_outcome(self, _: Private) -> Result<ResultFromServer, RpcError> {
                Ok($convert(self).into())
            }
        }
    )*};
}

outputs! {
    String => CallToolResult::text,
    &'static str => CallToolResult::text,
    CallToolResult => std::convert::identity,
    CallToolOutcome => std::convert::identity,
    ResultFromServer => std::convert::identity,
}

impl<T: Serialize + JsonSchema + 'static> Output for Json<T> {
    fn into_outcome(self, _: Private) -> Result<ResultFromServer, RpcError> {
        Ok(CallToolResult::structured(&self.0)?.into())
    }

    fn describe(tool: Tool, _: Private) -> Tool {
        match tool.output_schema {
            Some(_) => tool,
            None => tool.with_output::<T>(),
        }
    }
}

impl<T: Output, E: Into<ToolError> + 'static> Output for Result<T, E> {
    fn into_outcome(self, _: Private) -> Result<ResultFromServer, RpcError> {
        self.map_or_else(
            |error| failure(error.into()),
            |it| it.into_outcome(Private(())),
        )
    }

    fn describe(tool: Tool, _: Private) -> Tool {
        T::describe(tool, Private(()))
    }
}

fn failure(error: ToolError) -> Result<ResultFromServer, RpcError> {
    match error.downcast::<RpcError>() {
        Ok(error) => Err(*error),
        Err(error) => Ok(CallToolResult::from_error(&*error).into()),
    }
}
