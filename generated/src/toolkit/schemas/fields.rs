//! A struct's fields in the order of their declaration, which is the order that people see.

use schemars::JsonSchema;
use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};
use serde_json::{Map, Value};

pub struct Fields {
    /// The doc comment of the type.
    pub description: Option<String>,
    pub all: Vec<Field>,
    /// Whether `all` is the whole of the type, as it is not for an enum or a map.
    pub is_plain_struct: bool,
}

pub struct Field {
    pub name: String,
    pub is_required: bool,
    pub keywords: Map<String, Value>,
}

impl Fields {
    pub fn of<T: JsonSchema + DeserializeOwned>() -> Self {
        let (mut schema, description) = super::exact_input::<T>(super::settings());
        let mut declared: &[&str] = &[];
        // It always fails, having noted the names.
        T::deserialize(NoteFields(&mut declared)).ok();
        Self::new(
            std::mem::take(schema.ensure_object()),
            description,
            declared,
        )
    }

    fn new(mut root: Map<String, Value>, description: Option<String>, declared: &[&str]) -> Self {
        let properties = root.remove("properties").map_or_else(Map::new, into_object);
        let required = root.get("required").and_then(Value::as_array);
        let fields = properties.into_iter().map(|(name, schema)| Field {
            is_required: required.is_some_and(|names| names.iter().any(|other| *other == name)),
            keywords: into_object(schema),
            name,
        });
        let mut all: Vec<Field> = fields.collect();
        all.sort_by_key(|field| declared.iter().position(|name| *name == field.name));
        let is_plain_struct = root.iter().all(|(keyword, value)| match keyword.as_str() {
            "additionalProperties" | "unevaluatedProperties" => value == false,
            "allOf" | "anyOf" | "minProperties" | "not" | "oneOf" | "patternProperties" => false,
            _ => true,
        });
        Self {
            description,
            all,
            is_plain_struct,
        }
    }
}

impl Field {
    pub fn text(&self, keyword: &str) -> Option<&str> {
        self.keywords.get(keyword)?.as_str()
    }
}

fn into_object(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(members) => members,
        _ => Map::new(),
    }
}

/// schemars sorts properties by name, but serde's derive names them in order when it starts to read.
struct NoteFields<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for NoteFields<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("there is no value to read"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
