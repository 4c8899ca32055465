//! The error that asks for visits to URLs.

use super::*;

impl RpcError {
    /// An error with the code [`Self::URL_ELICITATION_REQUIRED`].
    pub fn url_elicitation_required(elicitations: &[ElicitRequestUrlParams]) -> Self {
        Self::new(Self::URL_ELICITATION_REQUIRED, "URL elicitation required")
            .with_datum("elicitations", &elicitations)
    }
}
