//! A request for a form, where that is all that elicitation has.

use super::*;

impl ElicitRequest {
    /// Asks the user to fill in a form.
    pub fn form(message: impl Into<String>, schema: ElicitFormSchema) -> Self {
        Self::new(ElicitRequestParams::new(message, schema))
    }
}
