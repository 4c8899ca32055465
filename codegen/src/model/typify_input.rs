//! Hands a flat schema to typify, less what typify would turn into types that refuse valid input.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use heck::{ToSnakeCase, ToUpperCamelCase};
use schemars::schema::{Metadata, Schema, SchemaObject};
use schemars::visit::{Visitor, visit_schema_object};
use serde_json::Value;
use typify::{TypeId, TypeSpace, TypeSpacePatch, TypeSpaceSettings};

use crate::Error;
use crate::error::Place;
use crate::input::config::Naming;
use crate::input::files::NAMING;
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
        check_member_names(
            &Stems {
                naming,
                owner: name,
            },
            &schema,
            place,
        )?;
        schemas.insert(name.clone(), schema);
    }
    let refusal = |cause: &dyn std::fmt::Display| {
        flat.place
            .error(format!("typify cannot model this: {cause}"))
    };
    // The earlier stages refuse all that typify is known to panic on. This is for the rest.
    catch_unwind(AssertUnwindSafe(|| {
        add_all(TypeSpace::new(&settings), schemas, naming)
    }))
    .map_err(|_| refusal(&"it stopped"))?
    .map_err(|cause| refusal(&cause))
}

fn add_all(
    mut space: TypeSpace,
    schemas: BTreeMap<String, SchemaObject>,
    naming: &Naming,
) -> Result<Modelled, typify::Error> {
    space.add_ref_types(schemas.iter().map(|(name, schema)| {
        let mut plain = schema.clone();
        Plain(Stems {
            naming,
            owner: name,
        })
        .visit_schema_object(&mut plain);
        (name, Schema::Object(plain))
    }))?;
    let mut definitions = BTreeMap::new();
    for (name, schema) in schemas {
        let id = space.add_type(&Schema::new_ref(format!("#/definitions/{name}")))?;
        definitions.insert(name, (id, schema));
    }
    Ok(Modelled { space, definitions })
}

/// The words from which typify makes the Rust names of one definition's members or values.
pub struct Stems<'a> {
    pub naming: &'a Naming,
    pub owner: &'a str,
}

impl Stems<'_> {
    /// Only the last part of a key counts: `io.modelcontextprotocol/clientInfo` is `client_info`.
    pub fn field(&self, key: &str) -> String {
        let last = key.rsplit('/').find(|part| !words(part).is_empty());
        self.listed(key)
            .unwrap_or_else(|| words(last.unwrap_or(key)))
    }

    fn variant(&self, value: &Value) -> String {
        let text = value.as_str().unwrap_or_default();
        let stem = self.listed(text).unwrap_or_else(|| words(text));
        // typify would add the `x` itself, and panic if that made two names equal.
        match stem.starts_with(|first: char| first.is_ascii_digit()) {
            true => format!("x{stem}"),
            false => stem,
        }
    }

    fn listed(&self, key: &str) -> Option<String> {
        let name = self.naming.members.get(&format!("{}.{key}", self.owner));
        name.map(|name| words(name))
    }
}

fn words(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii_alphanumeric(), " ")
        .to_snake_case()
}

fn check_member_names(
    stems: &Stems<'_>,
    schema: &SchemaObject,
    place: &Place,
) -> Result<(), Error> {
    let keys = schema
        .object
        .iter()
        .flat_map(|object| object.properties.keys());
    let fields = keys.map(|key| {
        (
            stems.field(key),
            Value::from(&**key),
            place.join("properties").join(key),
        )
    });
    let values = schema.enum_values.iter().flatten().enumerate();
    let variants = values.map(|(index, value)| {
        let name = stems.variant(value).to_upper_camel_case();
        (name, value.clone(), place.join("enum").join(index))
    });
    let mut taken = BTreeMap::new();
    for (name, text, place) in fields.chain(variants) {
        let problem = match taken.insert(name.clone(), text.clone()) {
            _ if name.is_empty() => format!("{text} has no ASCII letter or digit for a Rust name"),
            Some(other) if other == text => return place.fail(format!("{text} is listed twice")),
            Some(other) => format!("name clash: in Rust {text} has the same name as {other}"),
            None => continue,
        };
        return place.fail(format!(
            "{problem}. Name it under `members` in schema/{NAMING}"
        ));
    }
    Ok(())
}

/// Sets constants and limits aside, and makes every member required: `lower` puts them back.
struct Plain<'a>(Stems<'a>);

impl Visitor for Plain<'_> {
    fn visit_schema_object(&mut self, schema: &mut SchemaObject) {
        (schema.metadata, schema.number, schema.string) = (None, None, None);
        if let Some(array) = &mut schema.array {
            (array.min_items, array.max_items) = (None, None);
        }
        for value in schema.enum_values.iter_mut().flatten() {
            *value = self.0.variant(value).into();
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
            object.properties.insert(self.0.field(&key), field.into());
        }
        object.required = object.properties.keys().cloned().collect();
    }
}
