//! A tool's input schema from a Rust type.
#![cfg(feature = "schemars")]

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use super::*;
use crate::toolkit::schemas;

impl Tool {
    /// A tool whose arguments are a `T`, with its doc comment as the description.
    ///
    /// The schema is an object, also for `()` or a unit struct. It inlines every type that does not
    /// recurse, has only standard formats, and gives an optional member its plain type, without
    /// `null`. A `T` that no object can be, such as a `Vec`, gets a schema that nothing fits.
    ///
    /// It keeps to the forms that model providers take. So an enum as `T`, or a flattened one, is one
    /// object with all its variants' members, and only the description says which go together.
    pub fn for_input<T: JsonSchema>(name: impl Into<String>) -> Self {
        Self::for_input_with::<T>(name, schemas::settings())
    }

    /// [`Self::for_input`] with schemars settings of your own. They decide the dialect, `$schema`
    /// and inlining, and their transforms run last.
    pub fn for_input_with<T: JsonSchema>(
        name: impl Into<String>,
        settings: SchemaSettings,
    ) -> Self {
        let (schema, description) = schemas::input::<T>(settings);
        let mut tool = Self::from_name_and_input_schema(name, schema.as_value());
        tool.description = description;
        tool
    }
}
