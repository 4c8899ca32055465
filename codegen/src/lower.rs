//! Lowers typify's types into our model, with the schema and the tables beside them.

use heck::ToUpperCamelCase;
use schemars::schema::{Schema, SchemaObject, SingleOrVec};
use serde_json::Value;
use typify::{TypeDetails, TypeEnum, TypeEnumVariant, TypeId};

use crate::Error;
use crate::config::{Config, NAMING, READING};
use crate::error::Place;
use crate::model::{
    Bounds, Constant, ConstantPresence, Definition, Enum, Field, Helper, Kind, Literal, Presence,
    Revision, Role, Rule, Side, Struct, Type, Union, Variant,
};
use crate::normalise::{Flat, nullable};
use crate::typify_input::{self, Modelled, Stems};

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
        sides: flat
            .sides
            .iter()
            .map(|side| Side::of(side.sender))
            .collect(),
        helpers: lowerer.helpers(),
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

    fn structure(
        &self,
        name: &str,
        details: &TypeDetails<'_>,
        schema: &SchemaObject,
        place: &Place,
    ) -> Result<Struct, Error> {
        let reading = &self.config.reading;
        let stems = Stems {
            naming: &self.config.naming,
            owner: name,
        };
        let object = schema.object.as_deref().cloned().unwrap_or_default();
        // With only constants, typify sees no members and models a map.
        let properties: Vec<_> = match details {
            TypeDetails::Struct(details) => details.properties_info().collect(),
            _ => Vec::new(),
        };
        let mut body = Struct {
            constants: Vec::new(),
            fields: Vec::new(),
            keeps_unknown: !reading.closed.has(&format!("{}/{name}", self.revision)),
            lenient: reading.lenient.has(name),
            result: self.flat.results.get(name).cloned(),
        };
        for (key, member) in &object.properties {
            let (member, place) = (
                member.clone().into_object(),
                place.join("properties").join(key),
            );
            let (entry, required) = (format!("{name}.{key}"), object.required.contains(key));
            if let Some((value, presence)) = self.constant(&entry, &member, required, body.lenient)
            {
                let omit_flag = format!("omit_{}", stems.field(key));
                body.constants.push(Constant {
                    key: key.clone(),
                    value,
                    presence,
                    omit_flag,
                });
                continue;
            }
            let Some(property) = properties
                .iter()
                .find(|property| property.description == Some(key))
            else {
                return place.fail("typify gave this member no field");
            };
            let ty = self.refine(&entry, self.ty(&property.type_id, &member, &place)?);
            body.fields.push(Field {
                key: key.clone(),
                name: property.name.to_owned(),
                presence: self.presence(&entry, required, body.lenient),
                description: description(&member),
                ty,
            });
        }
        if body.constants.len() + body.fields.len() > 64 {
            return place
                .join("properties")
                .fail("cannot honour more than 64 members");
        }
        if body.lenient && !body.fields.iter().all(Field::is_option) {
            return Place::root(READING)
                .join("lenient")
                .fail(format!("{name} has a preset member"));
        }
        body.constants.sort_by(|a, b| a.key.cmp(&b.key));
        body.fields.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(body)
    }

    fn constant(
        &self,
        entry: &str,
        member: &SchemaObject,
        required: bool,
        lenient: bool,
    ) -> Option<(Literal, ConstantPresence)> {
        let reading = &self.config.reading;
        let presence = if required {
            ConstantPresence::Required
        } else {
            ConstantPresence::Optional
        };
        let fixed = |text: &String, presence| (Literal::Text(text.clone()), presence);
        match &member.const_value {
            Some(Value::String(text)) if reading.implied.get(entry) == Some(text) => {
                Some(fixed(text, ConstantPresence::Implied))
            }
            Some(Value::String(text)) => Some(fixed(text, presence)),
            Some(code) => Some((Literal::Code(code.as_i64()?), presence)),
            None if lenient || !required => None,
            None => reading
                .constants
                .get(entry)
                .map(|text| fixed(text, presence))
                .or_else(|| {
                    reading
                        .implied
                        .get(entry)
                        .map(|text| fixed(text, ConstantPresence::Implied))
                }),
        }
    }

    fn presence(&self, entry: &str, required: bool, lenient: bool) -> Presence {
        let reading = &self.config.reading;
        if !required {
            Presence::Optional
        } else if lenient {
            reading
                .implied
                .get(entry)
                .cloned()
                .map_or(Presence::Optional, Presence::Implied)
        } else if let Some(value) = reading.presets.get(entry) {
            Presence::Preset(value.clone())
        } else {
            reading
                .defaults
                .get(entry)
                .cloned()
                .map_or(Presence::Required, Presence::Defaulted)
        }
    }

    fn refine(&self, entry: &str, ty: Type) -> Type {
        let reading = &self.config.reading;
        match ty {
            Type::List(item, bounds) if matches!(*item, Type::String(_)) => {
                Type::List(Box::new(self.refine(entry, *item)), bounds)
            }
            Type::String(_) if reading.versions.has(entry) => Type::Version,
            Type::Integer(bounds) if reading.at_least_zero.has(entry) => Type::Count(bounds),
            other => other,
        }
    }

    fn enumeration(
        &self,
        name: &str,
        details: &TypeEnum<'_>,
        schema: &SchemaObject,
        place: &Place,
    ) -> Result<Enum, Error> {
        let texts = schema
            .enum_values
            .iter()
            .flatten()
            .filter_map(Value::as_str);
        let pairs = details.variants().zip(texts);
        let mut values: Vec<_> = pairs
            .map(|((variant, _), text)| (variant.to_owned(), text.to_owned()))
            .collect();
        let order = self.config.naming.orders.get(name);
        if let Some(order) = order {
            if let Some((_, text)) = values.iter().find(|(_, text)| !order.contains(text)) {
                return place.join("enum").fail(format!(
                    "{text:?} has no place in its order. Add it under `orders` in schema/{NAMING}"
                ));
            }
            values.sort_by_key(|(_, text)| order.iter().position(|listed| listed == text));
        }
        Ok(Enum {
            values,
            ordered: order.is_some(),
        })
    }

    fn union(
        &self,
        name: &str,
        details: &TypeDetails<'_>,
        schema: &SchemaObject,
        place: &Place,
    ) -> Result<Union, Error> {
        let ids: Vec<TypeId> = match details {
            TypeDetails::Newtype(only) => vec![only.inner()],
            TypeDetails::Enum(details) => {
                let tuples = details.variants().map(|(_, variant)| match variant {
                    TypeEnumVariant::Tuple(ids) => ids,
                    _ => Vec::new(),
                });
                tuples.flatten().collect()
            }
            _ => Vec::new(),
        };
        let arms = arms(schema);
        if ids.len() != arms.len() {
            return place.fail("a union with no rule: `null` may only stand beside one other type");
        }
        let variants = ids.iter().zip(&arms).map(|(id, arm)| {
            let ty = self.ty(id, arm, place)?;
            let variant = self.variant_name(&ty)?;
            let listed = self
                .config
                .naming
                .variants
                .name(&format!("{name}.{variant}"));
            Ok(Variant {
                name: listed.unwrap_or(variant),
                ty,
            })
        });
        Ok(Union {
            variants: variants.collect::<Result<_, Error>>()?,
            role: Role::Plain,
            rule: Rule::default(),
            blank: 0,
        })
    }

    fn variant_name(&self, ty: &Type) -> Result<String, Error> {
        Ok(match ty {
            Type::Named(name) => self.rust_name(name)?,
            Type::Boolean => "Boolean".to_owned(),
            Type::Integer(_) | Type::Count(_) => "Integer".to_owned(),
            Type::Number(_) => "Number".to_owned(),
            Type::String(_) | Type::Version => "String".to_owned(),
            Type::Json => "JsonValue".to_owned(),
            Type::JsonObject => "JsonObject".to_owned(),
            Type::List(item, _) => self.variant_name(item)? + "Array",
            Type::Map(item) => self.variant_name(item)? + "Map",
            Type::Nullable(inner) | Type::Boxed(inner) => self.variant_name(inner)?,
        })
    }

    /// The helper files whose needs this revision meets.
    fn helpers(&self) -> Vec<Helper> {
        let has = |need: &String| match need.split_once('.') {
            Some((name, key)) => self.flat.schema(name)["properties"].get(key).is_some(),
            None => self.flat.definitions.contains_key(need),
        };
        let helpers = &self.config.helpers;
        let fits = |file: &&str| {
            helpers
                .peek(file)
                .is_some_and(|helper| helper.needs.iter().all(has))
        };
        let mounted = helpers.keys().filter(fits).filter_map(|file| {
            let each = helpers.get(file)?.each.clone();
            Some(Helper {
                file: file.to_owned(),
                each,
            })
        });
        mounted.collect()
    }
}
