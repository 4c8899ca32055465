//! A form whose choices are of one value.
#![cfg(feature = "schemars")]

use super::*;
use crate::toolkit::schemas::form::Choices;

impl ElicitFormSchema {
    pub(super) const CHOICES: Choices = Choices::Single;
}
