//! Lowers a string enum or a union, and names its variants.

use schemars::schema::SchemaObject;
use serde_json::Value;
use typify::{TypeDetails, TypeEnum, TypeEnumVariant, TypeId};

use super::{Lowerer, arms};
use crate::Error;
use crate::error::Place;
use crate::input::files::NAMING;
use crate::model::{Enum, Role, Rule, Type, Union, Variant};

impl Lowerer<'_> {
    pub(super) fn enumeration(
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

    pub(super) fn union(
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
            keeps_untagged: false,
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
}
