//! One schema file, and the few ways in which every stage looks at a schema.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::{duplicates, files};
use crate::error::Place;
use crate::{Error, Files};

#[derive(Clone)]
pub struct Document {
    /// An object of schemas by name.
    pub definitions: Value,
    /// Where `definitions` stands in the file.
    pub place: Place,
    /// `$defs` or `definitions`, by the file's dialect.
    container: &'static str,
    rest: Map<String, Value>,
    /// The names of an extension's definitions among those of its base, and where they stand.
    added: Option<(BTreeSet<String>, Place)>,
}

impl Document {
    pub fn parse(inputs: &Files, file: &str) -> Result<Self, Error> {
        Self::from_text(files::text(inputs, file)?, Place::root(file))
    }

    pub fn from_text(text: &str, root: Place) -> Result<Self, Error> {
        let mut json: Value =
            serde_json::from_str(text).map_err(|cause| root.error(format!("not JSON: {cause}")))?;
        duplicates::check(text, &root)?;
        json.sort_all_objects();
        drop_zero_fractions(&mut json);
        let Value::Object(mut rest) = json else {
            return root.fail("expected a schema, which is an object");
        };
        let container = if rest.contains_key("definitions") {
            "definitions"
        } else {
            "$defs"
        };
        let Some(definitions @ Value::Object(_)) = rest.remove(container) else {
            return root.fail("expected an object `$defs` or `definitions`");
        };
        let is_annotation =
            |key: &str| ["$schema", "$id", "$comment", "title", "description"].contains(&key);
        if let Some(key) = rest.keys().find(|key| !is_annotation(key)) {
            return root
                .join(key)
                .fail(format!("cannot honour the keyword `{key}` at the root"));
        }
        Ok(Self {
            definitions,
            place: root.join(container),
            container,
            rest,
            added: None,
        })
    }

    /// This with an extension's definitions too.
    pub fn joined_by(mut self, extension: Self) -> Result<Self, Error> {
        let mut names = BTreeSet::new();
        for (name, schema) in entries(&extension.definitions) {
            if self.definitions.get(name).is_some() {
                return extension.place.join(name).fail(format!(
                    "name clash: the base has {}. Refer to that, or choose another name",
                    self.place.join(name)
                ));
            }
            self.definitions[name] = schema.clone();
            names.insert(name.clone());
        }
        self.added = Some((names, extension.place));
        Ok(self)
    }

    /// Whether an extension brought the definition `name`.
    pub fn is_added(&self, name: &str) -> bool {
        matches!(&self.added, Some((names, _)) if names.contains(name))
    }

    /// Where an extension's definitions stand, or without one, where all do.
    pub fn own_place(&self) -> &Place {
        self.added.as_ref().map_or(&self.place, |(_, place)| place)
    }

    pub fn place_of(&self, name: &str) -> Place {
        match self.is_added(name) {
            true => self.own_place().join(name),
            false => self.place.join(name),
        }
    }

    /// The `$ref` that stands for definition `name` in this file.
    pub fn reference(&self, name: &str) -> String {
        format!("#/{}/{name}", self.container)
    }

    /// A normalised schema in this file's own words, for the docs.
    pub fn respell(&self, normalised: &Value) -> Value {
        let mut spelled = normalised.clone();
        for_each_schema(&mut spelled, &mut |schema| {
            if let Some(reference) = referent(schema).map(|name| self.reference(name)) {
                schema["$ref"] = reference.into();
            }
            if let Some(options) = take(schema, "oneOf") {
                schema["anyOf"] = options;
            }
        });
        spelled
    }

    pub fn into_json(mut self) -> Value {
        self.rest
            .insert(self.container.to_owned(), self.definitions);
        self.rest.into()
    }
}

/// JSON Schema counts `100.0` as the integer 100, and some tools save it so.
fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(members) => members.values_mut().for_each(drop_zero_fractions),
        Value::Number(number) => {
            if let Some(Ok(whole)) = number.to_string().strip_suffix(".0").map(str::parse::<i64>) {
                *value = whole.into();
            }
        }
        _ => {}
    }
}

/// An object's members by key, whatever order serde_json's features give them.
pub fn entries(object: &Value) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = object.as_object().into_iter().flatten().collect();
    entries.sort_by_key(|(key, _)| *key);
    entries
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The name of the definition that `schema` refers to.
pub fn referent(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

pub fn reference_to(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// The JSON types that `type` names.
pub fn types(schema: &Value) -> Vec<&str> {
    let many = list(&schema["type"]).iter();
    many.chain([&schema["type"]])
        .filter_map(Value::as_str)
        .collect()
}

/// Calls `visit` on `schema` and every schema inside it, parents first.
pub fn for_each_schema(schema: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    visit(schema);
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        let children: Vec<&mut Value> = match (keyword.as_str(), value) {
            ("properties", Value::Object(members)) => members.values_mut().collect(),
            ("anyOf" | "oneOf" | "allOf", Value::Array(parts)) => parts.iter_mut().collect(),
            ("items" | "additionalProperties", child) => vec![child],
            _ => Vec::new(),
        };
        for child in children {
            for_each_schema(child, visit);
        }
    }
}

/// The schema without its prose, with keys in order.
pub fn without_descriptions(schema: &Value) -> Value {
    let mut bare = schema.clone();
    for_each_schema(&mut bare, &mut |schema| drop(take(schema, "description")));
    bare.sort_all_objects();
    bare
}

pub fn take(schema: &mut Value, keyword: &str) -> Option<Value> {
    schema.as_object_mut()?.remove(keyword)
}
