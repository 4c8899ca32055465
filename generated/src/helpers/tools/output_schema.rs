//! A tool's output schema from a Rust type.
#![cfg(feature = "schemars")]

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use super::*;
use crate::toolkit::schemas;

impl Tool {
    /// Sets the output schema to that of `T`. Before 2026-07-28 that must be an object.
    ///
    /// It is written as [`Self::for_input`] writes one, but keeps `null`, which a `None` is sent as.
    #[must_use]
    pub fn with_output<T: JsonSchema>(self) -> Self {
        self.with_output_with::<T>(schemas::settings())
    }

    /// [`Self::with_output`] with schemars settings of your own, as for [`Self::for_input_with`].
    #[must_use]
    pub fn with_output_with<T: JsonSchema>(self, settings: SchemaSettings) -> Self {
        let schema = schemas::output::<T>(settings, self.description.as_deref());
        self.with_output_schema(schema.as_value())
    }
}
