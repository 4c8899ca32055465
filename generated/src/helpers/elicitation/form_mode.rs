//! A request for a form, where elicitation has modes.

use super::*;

impl ElicitRequest {
    /// Asks the user to fill in a form.
    pub fn form(message: impl Into<String>, schema: ElicitFormSchema) -> Self {
        Self::new(ElicitRequestFormParams::new(message, schema))
    }
}
