//! A tool's schemas from Rust types.

use schemars::generate::SchemaSettings;
use schemars::transform::ReplaceBoolSchemas;
use schemars::{JsonSchema, Schema};

use crate::json::JsonValue;

fn root<T: JsonSchema>(settings: SchemaSettings) -> Schema {
    // Revisions before 2026-07-28 need each property's schema to be an object.
    let mut objects_only = ReplaceBoolSchemas::default();
    objects_only.skip_additional_properties = true;
    let generator = settings.with_transform(objects_only).into_generator();
    generator.into_root_schema_for::<T>()
}

pub fn input<T: JsonSchema>() -> JsonValue {
    let mut schema = root::<T>(SchemaSettings::draft2020_12().for_deserialize());
    // Arguments are always an object, which the schema of an enum says only in its branches.
    schema
        .ensure_object()
        .entry("type")
        .or_insert_with(|| "object".into());
    schema.as_value().into()
}

pub fn output<T: JsonSchema>() -> JsonValue {
    root::<T>(SchemaSettings::draft2020_12().for_serialize())
        .as_value()
        .into()
}
