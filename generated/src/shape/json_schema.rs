//! `schemars::JsonSchema` from the tables.

use serde_json::value::Serializer;
use serde_json::{Map, Value, json};

use super::{Bounds, Object, Presence, Shape, Union};
use crate::json::JsonMap;
use crate::syntax::write::Write;

macro_rules! implement {
    ($($name:ty),* $(,)?) => {$(
        impl ::schemars::JsonSchema for $name {
            #[inline]
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            #[inline]
            fn schema_id() -> ::std::borrow::Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($name)).into()
            }

            #[inline]
            fn json_schema(_: &mut ::schemars::SchemaGenerator) -> ::schemars::Schema {
                $crate::shape::json_schema::of(<Self as $crate::shape::Shaped>::SHAPE)
            }
        }
    )*};
}

pub(crate) use implement;

/// A schema that stands alone: what it holds is inlined.
pub fn of(shape: &'static Shape) -> schemars::Schema {
    let schema = Builder::default().schema(shape);
    schema.try_into().unwrap_or_default()
}

#[derive(Default)]
struct Builder {
    /// The shapes being built. One that holds itself is left open at the second level.
    ancestors: Vec<&'static Shape>,
}

fn bounded(mut schema: Value, Bounds(min, max): Bounds, keywords: [&str; 2]) -> Value {
    for (keyword, limit) in keywords.into_iter().zip([min, max]) {
        let limit = limit.and_then(|limit| limit.json_view().serialize(Serializer).ok());
        if let (Some(schema), Some(limit)) = (schema.as_object_mut(), limit) {
            schema.insert(keyword.to_owned(), limit);
        }
    }
    schema
}

impl Builder {
    fn schema(&mut self, shape: &'static Shape) -> Value {
        if self
            .ancestors
            .iter()
            .any(|&outer| std::ptr::eq(outer, shape))
        {
            return json!({});
        }
        self.ancestors.push(shape);
        let range = ["minimum", "maximum"];
        let schema = match shape {
            Shape::Any => json!({}),
            Shape::Boolean => json!({"type": "boolean"}),
            Shape::Integer(bounds) => bounded(json!({"type": "integer"}), *bounds, range),
            Shape::Number(bounds) => bounded(json!({"type": "number"}), *bounds, range),
            Shape::String(bounds) => bounded(
                json!({"type": "string"}),
                *bounds,
                ["minLength", "maxLength"],
            ),
            Shape::Listed(values) => json!({"type": "string", "enum": values}),
            Shape::Text(text) => json!({"type": "string", "const": text}),
            Shape::Code(code) => json!({"type": "integer", "const": code}),
            Shape::Array(item, bounds) => {
                let array = json!({"type": "array", "items": self.schema(item)});
                bounded(array, *bounds, ["minItems", "maxItems"])
            }
            Shape::Map(item) => {
                json!({"type": "object", "additionalProperties": self.schema(item)})
            }
            Shape::Nullable(inner) => json!({"anyOf": [self.schema(inner), {"type": "null"}]}),
            Shape::Kept(inner) => self.schema(inner),
            Shape::Object(object) => self.object(object),
            Shape::Union(union) => self.union(union),
        };
        self.ancestors.pop();
        schema
    }

    fn object(&mut self, object: &Object) -> Value {
        let members = object.members.iter();
        let required = members
            .clone()
            .filter(|member| member.presence != Presence::Optional);
        let required: Vec<&str> = required.map(|member| member.key).collect();
        let properties: Map<String, Value> = members
            .map(|member| (member.key.to_owned(), self.schema(member.shape)))
            .collect();
        json!({"type": "object", "properties": properties, "required": required})
    }

    fn union(&mut self, union: &Union) -> Value {
        let mut options: Vec<Value> = union
            .arms
            .iter()
            .map(|arm| self.schema(arm.shape))
            .collect();
        if let (true, Some((tag, _))) = (union.open, union.tag) {
            let known: Vec<_> = union.arms.iter().flat_map(|arm| arm.tags).collect();
            let unknown = json!({"type": "string", "not": {"enum": known}});
            options
                .push(json!({"type": "object", "properties": {tag: unknown}, "required": [tag]}));
        }
        json!({"anyOf": options})
    }
}

impl<V: schemars::JsonSchema> schemars::JsonSchema for JsonMap<V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("JsonMap_of_{}", V::schema_name()).into()
    }

    fn schema_id() -> std::borrow::Cow<'static, str> {
        format!("mcp_wire::JsonMap<{}>", V::schema_id()).into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "object",
            "additionalProperties": generator.subschema_for::<V>(),
        })
    }
}
