//! A call's arguments against its tool's input schema.
#![cfg(feature = "validate_tools")]

use super::*;
use crate::json::Coercion;

impl Tool {
    /// Compiles its schemas, for [`CallToolRequestParams::check_arguments`] and the results.
    ///
    /// # Errors
    ///
    /// If a schema is invalid, in an unknown dialect or past a limit, refers to another document, or
    /// has a pattern for the arguments that needs backtracking.
    pub fn validator(&self) -> Result<ToolValidator, DecodeError> {
        ToolValidator::new(self)
    }
}

impl CallToolRequestParams {
    /// Checks the arguments against the tool's input schema, its formats too. As in
    /// [`Self::parse_arguments`], missing arguments count as `{}`. A `null` counts as absent where the
    /// schema does not allow it.
    ///
    /// # Errors
    ///
    /// If they do not fit, with each member at fault. Show the model that with `CallToolResult::from_error`.
    pub fn check_arguments(&self, tool: &ToolValidator) -> Result<(), DecodeError> {
        (tool.check_arguments(self.arguments.as_ref(), Coercion::None)).map(drop)
    }

    /// [`Self::check_arguments`], but it first mends what the schema refuses in the ways of
    /// [`Self::parse_arguments_leniently`]. So `"5"` becomes `5` where that is wanted, and then meets its range.
    ///
    /// # Errors
    ///
    /// If they still do not fit. They are then left as they came.
    pub fn mend_arguments(&mut self, tool: &ToolValidator) -> Result<(), DecodeError> {
        if let Some(mended) = tool.check_arguments(self.arguments.as_ref(), Coercion::Strings)? {
            self.arguments = Some(mended);
        }
        Ok(())
    }
}
