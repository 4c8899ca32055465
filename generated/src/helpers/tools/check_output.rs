//! A result against its tool's output schema.
#![cfg(feature = "validate_tools")]

use super::*;

impl CallToolResult {
    /// Checks the structured content against the tool's output schema, but not its formats. A failed
    /// result passes, as does any of a tool without that schema.
    ///
    /// # Errors
    ///
    /// If it is missing or does not fit. The error's path starts at this result.
    pub fn check_output(&self, tool: &ToolValidator) -> Result<(), DecodeError> {
        match self.is_error {
            Some(true) => Ok(()),
            _ => tool.check_output(self.structured_json().as_deref()),
        }
    }
}
