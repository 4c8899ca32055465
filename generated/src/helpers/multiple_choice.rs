//! A form whose choices can be of several values.
#![cfg(feature = "schemars")]

use super::*;
use crate::toolkit::schemas::form::Choices;

impl ElicitFormSchema {
    pub(super) const CHOICES: Choices = Choices::SingleOrMultiple;
}
