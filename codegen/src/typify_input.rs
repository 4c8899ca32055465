//! Hands a flat schema to typify, less what typify would turn into types that refuse valid input.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use heck::{ToSnakeCase, ToUpperCamelCase};
use schemars::schema::{Metadata, Schema, SchemaObject};
use schemars::visit::{Visitor, visit_schema_object};
use typify::{TypeId, TypeSpace, TypeSpacePatch, TypeSpaceSettings};

use crate::Error;
use crate::config::Naming;
use crate::error::Place;
use crate::normalise::Flat;

pub struct Modelled {
    pub space: TypeSpace,
    /// Each definition's type, and its schema with everything still in it.
    pub definitions: BTreeMap<String, (TypeId, SchemaObject)>,
}

pub fn model(flat: &Flat, naming: &Naming) -> Result<Modelled, Error> {
    let mut settings = TypeSpaceSettings::default();
    let mut schemas = BTreeMap::new();
    let mut rust_names: BTreeMap<String, &Place> = BTreeMap::new();
    for (name, definition) in &flat.definitions {
        let place = &definition.place;
        // typify silently gives two definitions of one name the same type.
        if let Some(other) = rust_names.insert(name.to_upper_camel_case(), place) {
            return place.fail(format!(
                "name clash: in Rust this has the same name as {other}"
            ));
        }
        if let Some(rename) = naming.types.get(name) {
            settings.with_patch(
                name.to_upper_camel_case(),
                TypeSpacePatch::default().with_rename(rename),
            );
        }
        let schema: SchemaObject = serde_json::from_value(definition.schema.clone())
            .map_err(|cause| place.error(cause.to_string()))?;
        check_member_names(&schema, place)?;
        schemas.insert(name.clone(), schema);
    }
    let refusal = |cause: &dyn std::fmt::Display| {
        flat.place
            .error(format!("typify cannot model this: {cause}"))
    };
    // The earlier stages refuse all that typify is known to panic on. This is for the rest.
    catch_unwind(AssertUnwindSafe(|| {
        add_all(TypeSpace::new(&settings), schemas)
    }))
    .map_err(|_| refusal(&"it stopped"))?
    .map_err(|cause| refusal(&cause))
}

fn add_all(
    mut space: TypeSpace,
    schemas: BTreeMap<String, SchemaObject>,
) -> Result<Modelled, typify::Error> {
    space.add_ref_types(schemas.iter().map(|(name, schema)| {
        let mut plain = schema.clone();
        Plain.visit_schema_object(&mut plain);
        (name, Schema::Object(plain))
    }))?;
    let mut definitions = BTreeMap::new();
    for (name, schema) in schemas {
        let id = space.add_type(&Schema::new_ref(format!("#/definitions/{name}")))?;
        definitions.insert(name, (id, schema));
    }
    Ok(Modelled { space, definitions })
}

/// The part of a key that names its field: `io.modelcontextprotocol/clientInfo` is `client_info`.
pub fn field_stem(key: &str) -> String {
    let is_word = |part: &&str| part.contains(|character: char| character.is_ascii_alphanumeric());
    let last = key.rsplit('/').find(is_word).unwrap_or(key);
    last.replace(|character: char| !character.is_ascii_alphanumeric(), " ")
        .to_snake_case()
}

fn check_member_names(schema: &SchemaObject, place: &Place) -> Result<(), Error> {
    let mut stems = BTreeMap::new();
    for key in schema
        .object
        .iter()
        .flat_map(|object| object.properties.keys())
    {
        if let Some(other) = stems.insert(field_stem(key), key) {
            let place = place.join("properties").join(key);
            return place.fail(format!(
                "name clash: in Rust this has the same name as `{other}`"
            ));
        }
    }
    let mut variants = BTreeMap::new();
    for value in schema.enum_values.iter().flatten() {
        let name = value.as_str().unwrap_or_default().to_upper_camel_case();
        if name.is_empty() || !name.is_ascii() {
            return place
                .join("enum")
                .fail(format!("{value} gives no name for a variant"));
        }
        if let Some(other) = variants.insert(name, value) {
            return place.join("enum").fail(format!(
                "name clash: in Rust {value} has the same name as {other}"
            ));
        }
    }
    Ok(())
}

/// Sets constants and limits aside, and makes every member required: `lower` puts them back.
struct Plain;

impl Visitor for Plain {
    fn visit_schema_object(&mut self, schema: &mut SchemaObject) {
        (schema.metadata, schema.number, schema.string) = (None, None, None);
        if let Some(array) = &mut schema.array {
            (array.min_items, array.max_items) = (None, None);
        }
        visit_schema_object(self, schema);
        let Some(object) = &mut schema.object else {
            return;
        };
        let members = std::mem::take(&mut object.properties).into_iter();
        let fields = members.map(|(key, member)| (key, member.into_object()));
        for (key, mut field) in fields.filter(|(_, member)| member.const_value.is_none()) {
            // typify does not say which member a field came from, but it hands its description back.
            field.metadata = Some(Box::new(Metadata {
                description: Some(key.clone()),
                ..Metadata::default()
            }));
            object.properties.insert(field_stem(&key), field.into());
        }
        object.required = object.properties.keys().cloned().collect();
    }
}
