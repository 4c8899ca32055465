//! Lowers typify's types into our model, with the schema and the tables beside them.

mod choices;
mod structs;

use heck::ToUpperCamelCase;
use schemars::schema::{Schema, SchemaObject, SingleOrVec};
use serde_json::Value;
use typify::{TypeDetails, TypeId};

use super::typify_input::{self, Modelled};
use super::{Bounds, Definition, Kind, Revision, Side, Type};
use crate::Error;
use crate::error::Place;
use crate::input::config::Config;
use crate::normalise::{Flat, nullable};

pub fn lower(flat: &Flat, config: &Config, revision: &str) -> Result<Revision, Error> {
    let modelled = typify_input::model(flat, &config.naming)?;
    let lowerer = Lowerer {
        flat,
        config,
        revision,
        modelled: &modelled,
    };
    let definitions = modelled
        .definitions
        .iter()
        .map(|(name, (id, schema))| Ok((name.clone(), lowerer.definition(name, id, schema)?)));
    Ok(Revision {
        name: revision.to_owned(),
        definitions: definitions.collect::<Result<_, Error>>()?,
        roles: flat.roles.clone(),
        meanings: Default::default(),
        names: Default::default(),
        is_default: (config.revisions.iter()).any(|entry| entry.default && entry.name == revision),
        is_later: config.is_later(revision),
        sides: flat
            .sides
            .iter()
            .map(|side| Side::of(side.sender))
            .collect(),
        helpers: Vec::new(),
        extension: None,
    })
}

struct Lowerer<'a> {
    flat: &'a Flat,
    config: &'a Config,
    revision: &'a str,
    modelled: &'a Modelled,
}

fn description(schema: &SchemaObject) -> Option<String> {
    schema.metadata.as_ref()?.description.clone()
}

fn arms(schema: &SchemaObject) -> Vec<SchemaObject> {
    let arms = schema
        .subschemas
        .iter()
        .flat_map(|subschemas| subschemas.one_of.iter().flatten());
    arms.cloned().map(Schema::into_object).collect()
}

fn lengths(min: Option<u32>, max: Option<u32>) -> Bounds {
    Bounds(min.map(f64::from), max.map(f64::from))
}

impl Lowerer<'_> {
    fn typed(&self, id: &TypeId, place: &Place) -> Result<typify::Type<'_>, Error> {
        self.modelled
            .space
            .get_type(id)
            .map_err(|cause| place.error(cause.to_string()))
    }

    fn rust_name(&self, name: &str) -> Result<String, Error> {
        let (id, _) = &self.modelled.definitions[name];
        Ok(self.typed(id, &self.flat.place)?.name())
    }

    fn definition(
        &self,
        name: &str,
        id: &TypeId,
        schema: &SchemaObject,
    ) -> Result<Definition, Error> {
        let (naming, source) = (&self.config.naming, &self.flat.definitions[name]);
        let place = &source.place;
        let typed = self.typed(id, place)?;
        let is_union = source.schema.get("oneOf").is_some() && nullable(&source.schema).is_none();
        let kind = match typed.details() {
            _ if schema.const_value.is_some() => {
                return place
                    .join("const")
                    .fail("cannot honour `const` except on a member of an object");
            }
            details if source.schema.get("properties").is_some() => {
                let body = self.structure(name, &details, schema, place)?;
                if self.config.reading.kept.has(name) {
                    Kind::Kept(body)
                } else {
                    Kind::Struct(body)
                }
            }
            TypeDetails::Enum(details) if schema.enum_values.is_some() => {
                Kind::Enum(self.enumeration(name, &details, schema, place)?)
            }
            details if is_union => Kind::Union(self.union(name, &details, schema, place)?),
            TypeDetails::Newtype(newtype) => {
                Kind::Alias(self.ty(&newtype.inner(), schema, place)?)
            }
            _ => return place.fail("cannot honour this kind of definition"),
        };
        let rust_name = typed.name();
        let topic = naming
            .topics
            .iter()
            .find(|topic| topic.words.iter().any(|word| rust_name.contains(word)));
        Ok(Definition {
            shared: naming
                .shared
                .get(name)
                .map(|shared| shared.rust_type.clone()),
            family: naming
                .families
                .name(name)
                .map_or_else(|| rust_name.clone(), |family| family.to_upper_camel_case()),
            topic: topic.map_or("common", |topic| &topic.name).to_owned(),
            rust_name,
            description: description(schema),
            published: source.published.clone(),
            place: place.clone(),
            kind,
        })
    }

    fn ty(&self, id: &TypeId, schema: &SchemaObject, place: &Place) -> Result<Type, Error> {
        let typed = self.typed(id, place)?;
        let inner = |id, schema: Option<&Schema>| {
            let schema = schema.cloned().map(Schema::into_object).unwrap_or_default();
            self.ty(&id, &schema, place).map(Box::new)
        };
        let number = schema.number.as_deref().cloned().unwrap_or_default();
        let range = Bounds(number.minimum, number.maximum);
        Ok(match (typed.details(), &schema.reference) {
            (TypeDetails::Box(id), _) => Type::Boxed(Box::new(self.ty(&id, schema, place)?)),
            (_, Some(reference)) => {
                Type::Named(reference.rsplit('/').next().unwrap_or_default().to_owned())
            }
            (TypeDetails::Builtin("bool"), _) => Type::Boolean,
            (TypeDetails::Builtin("i64"), _) => Type::Integer(range),
            (TypeDetails::Builtin("f64"), _) => Type::Number(range),
            (TypeDetails::Builtin("::serde_json::Value"), _) => Type::Json,
            (TypeDetails::String, _) => {
                let string = schema.string.as_deref().cloned().unwrap_or_default();
                Type::String(lengths(string.min_length, string.max_length))
            }
            (TypeDetails::Vec(id), _) => {
                let array = schema.array.as_deref().cloned().unwrap_or_default();
                let item = match &array.items {
                    Some(SingleOrVec::Single(item)) => Some(&**item),
                    _ => None,
                };
                Type::List(inner(id, item)?, lengths(array.min_items, array.max_items))
            }
            (TypeDetails::Map(_, id), _) => {
                let values = schema
                    .object
                    .as_ref()
                    .and_then(|object| object.additional_properties.as_deref());
                match inner(id, values)? {
                    values if self.is_any_json(&values) => Type::JsonObject,
                    values => Type::Map(values),
                }
            }
            (TypeDetails::Option(id), _) => {
                let value = arms(schema).into_iter().find(|arm| {
                    arm.instance_type != Some(schemars::schema::InstanceType::Null.into())
                });
                Type::Nullable(inner(id, value.map(Schema::Object).as_ref())?)
            }
            (TypeDetails::Unit, _) => {
                return place.fail("cannot honour `null` except beside one other type");
            }
            _ => {
                return place.fail(format!(
                    "cannot honour a value that typify models as `{}`",
                    typed.name()
                ));
            }
        })
    }

    fn is_any_json(&self, ty: &Type) -> bool {
        match ty {
            Type::Named(name) => {
                *self.flat.schema(self.flat.resolve(name)) == Value::Object(Default::default())
            }
            other => *other == Type::Json,
        }
    }
}
