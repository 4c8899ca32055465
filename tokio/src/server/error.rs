use std::fmt;

/// A tool, a handler or a revision that cannot be served. Its message names that, and the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegistrationError(String);

impl RegistrationError {
    pub(super) fn of_tool(name: &str, reason: impl fmt::Display) -> Self {
        Self(format!("the tool {name:?} cannot be served: {reason}"))
    }

    pub(super) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for RegistrationError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for RegistrationError {}
