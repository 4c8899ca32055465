//! Lowers a struct: its constants, and each field with how it is read.

use schemars::schema::SchemaObject;
use serde_json::Value;
use typify::TypeDetails;

use super::{Lowerer, description};
use crate::Error;
use crate::error::Place;
use crate::input::files::{NAMING, READING};
use crate::model::typify_input::Stems;
use crate::model::{Constant, ConstantPresence, Field, Literal, Presence, Struct, Type};

impl Lowerer<'_> {
    pub(super) fn structure(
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
            leading: Vec::new(),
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
            // Where `null` is a value, as in a task's `ttlMs`, nothing stands in for a missing one.
            let presence = match self.presence(&entry, required, body.lenient) {
                Presence::Preset(_) if matches!(ty, Type::Nullable(_)) => Presence::Required,
                presence => presence,
            };
            body.fields.push(Field {
                key: key.clone(),
                name: property.name.to_owned(),
                presence,
                description: description(&member),
                tolerance: None,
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
        body.keeps_unknown &= body.flattened().is_none();
        body.constants.sort_by(|a, b| a.key.cmp(&b.key));
        body.fields.sort_by(|a, b| a.name.cmp(&b.name));
        body.leading = self.leading(name, &body)?;
        Ok(body)
    }

    fn leading(&self, name: &str, body: &Struct) -> Result<Vec<String>, Error> {
        let (table, renamed) = (
            &self.config.naming.constructors,
            &self.config.conversions.renamed,
        );
        let Some(keys) = table.peek(name) else {
            return Ok(Vec::new());
        };
        let keys = keys
            .iter()
            .map(|key| renamed.key_in(name, key, |key| body.declares(key)));
        let keys = Vec::from_iter(keys);
        let arguments = body.fields.iter().filter(|field| field.is_argument());
        let named = arguments.filter(|field| keys.contains(&field.key));
        match keys.len() > 1 && named.count() == keys.len() {
            true => Ok(table.get(name).map(|_| keys).unwrap_or_default()),
            // The entry must stay for the revisions before.
            false if self.config.is_later(self.revision) => Ok(Vec::new()),
            false => Place::root(NAMING)
                .join("constructors")
                .join(name)
                .fail(format!(
                    "expected two or more of the members that {} requires of it, each once",
                    self.revision
                )),
        }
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
}
