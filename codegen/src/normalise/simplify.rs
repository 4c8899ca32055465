//! Gives each meaning one spelling: merges `allOf`, and makes every choice one flat `oneOf`.

use heck::ToSnakeCase;
use serde_json::{Value, json};

use crate::Error;
use crate::error::Place;
use crate::input::document::{Document, entries, list, reference_to, referent, take, types};
use crate::input::keywords::{ANNOTATIONS, SPREAD};

/// Far deeper than any real schema, and shallow enough for syn on a small stack.
const MAX_DEPTH: usize = 16;

pub fn simplify(document: &Document, schema: &Value, place: &Place) -> Result<Value, Error> {
    Simplifier { document, depth: 0 }.schema(schema, place)
}

#[derive(Clone, Copy)]
struct Simplifier<'d> {
    document: &'d Document,
    depth: usize,
}

impl Simplifier<'_> {
    fn schema(mut self, source: &Value, place: &Place) -> Result<Value, Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return place.fail(format!(
                "the schema holds itself, or nests past {MAX_DEPTH} levels"
            ));
        }
        let options = ["anyOf", "oneOf"]
            .into_iter()
            .find(|keyword| source.get(keyword).is_some());
        let mut schema = match (referent(source), options, types(source).as_slice()) {
            (Some(name), ..) => reference_to(name),
            (_, Some(keyword), _) => self.choice(list(&source[keyword]), &place.join(keyword))?,
            (.., [_, _, ..]) => {
                let with_type = |name: &str| {
                    let mut option = if name == "null" {
                        json!({})
                    } else {
                        source.clone()
                    };
                    option["type"] = name.into();
                    option
                };
                self.choice(
                    &types(source).into_iter().map(with_type).collect::<Vec<_>>(),
                    place,
                )?
            }
            _ if source.get("allOf").is_some() => {
                self.all_of(list(&source["allOf"]), &place.join("allOf"))?
            }
            _ => self.plain(source, place)?,
        };
        for keyword in ["description", "title"] {
            if let Some(text) = source.get(keyword) {
                schema[keyword] = text.clone();
            }
        }
        Ok(schema)
    }

    fn plain(self, source: &Value, place: &Place) -> Result<Value, Error> {
        let mut schema = json!({});
        for (keyword, value) in entries(source) {
            let place = place.join(keyword);
            schema[keyword] = match keyword.as_str() {
                "type" => types(source).concat().into(),
                "items" | "additionalProperties" => self.schema(value, &place)?,
                "properties" => {
                    let members = entries(value).into_iter();
                    let members = members
                        .map(|(key, member)| Ok((key, self.schema(member, &place.join(key))?)));
                    members.collect::<Result<_, Error>>()?
                }
                _ if ANNOTATIONS.contains(&keyword.as_str()) => continue,
                _ => value.clone(),
            };
        }
        if source.get("enum").is_some() {
            schema["type"] = "string".into();
        }
        if schema["type"] == "array" && schema.get("items").is_none() {
            schema["items"] = json!({});
        }
        if schema["type"] == "object" {
            complete_object(&mut schema, place)?;
        }
        Ok(schema)
    }

    fn choice(self, options: &[Value], place: &Place) -> Result<Value, Error> {
        let mut flat = Vec::new();
        for (index, option) in options.iter().enumerate() {
            let mut option = self.schema(option, &place.join(index))?;
            match take(&mut option, "oneOf") {
                Some(inner) => flat.extend_from_slice(list(&inner)),
                None => flat.push(option),
            }
        }
        let texts: Option<Vec<&str>> = flat.iter().map(|option| option["const"].as_str()).collect();
        Ok(match texts {
            Some(texts) => json!({ "type": "string", "enum": texts }),
            None => json!({ "oneOf": flat }),
        })
    }

    fn all_of(self, parts: &[Value], place: &Place) -> Result<Value, Error> {
        if let [only] = parts {
            return self.schema(only, &place.join(0));
        }
        let mut merged = json!({ "type": "object" });
        for (index, part) in parts.iter().enumerate() {
            let place = place.join(index);
            let written = self.schema(part, &place)?;
            let mut part = self.resolve(written.clone())?;
            if part.get("oneOf").is_some() {
                part = spread(written);
            }
            if part["type"] != "object" || is_map(&part) {
                return place
                    .fail("cannot honour `allOf` of anything but objects with `properties`");
            }
            take(&mut part, "description");
            take(&mut part, "additionalProperties");
            self.narrow_to_constants(&mut merged, &part)?;
            merge(&mut merged, &part, &place)?;
            let members = entries(&merged["properties"]).into_iter();
            if members.filter(|(key, _)| key.starts_with(SPREAD)).count() > 1 {
                return place.fail("cannot honour `allOf` over more than one union");
            }
        }
        complete_object(&mut merged, place)?;
        Ok(merged)
    }

    /// `schema`, or else the definition that it stands for.
    fn resolve(self, mut schema: Value) -> Result<Value, Error> {
        for _ in 0..MAX_DEPTH {
            let Some(name) = referent(&schema) else { break };
            let (definition, place) = (
                &self.document.definitions[name],
                self.document.place_of(name),
            );
            schema = self.schema(definition, &place)?;
        }
        Ok(schema)
    }

    /// Where `part` picks one of a member's listed strings, only that one is left.
    fn narrow_to_constants(self, merged: &mut Value, part: &Value) -> Result<(), Error> {
        for (key, member) in entries(&part["properties"]) {
            let Some(constant) = member.get("const") else {
                continue;
            };
            let wider = self.resolve(merged["properties"][key].clone())?;
            if list(&wider["enum"]).contains(constant) {
                merged["properties"][key] = member.clone();
            }
        }
        Ok(())
    }
}

/// An object whose one member stands for the members of `union`, and has its last word as a name.
fn spread(mut union: Value) -> Value {
    let words = referent(&union).unwrap_or("variant").to_snake_case();
    let key = format!("{SPREAD}{}", words.rsplit('_').next().unwrap_or(&words));
    union["description"] =
        "On the wire its members stand beside the others. It keeps the unknown ones.".into();
    json!({ "type": "object", "required": [key], "properties": { key: union } })
}

fn is_map(object: &Value) -> bool {
    let values = object.get("additionalProperties");
    values.is_some_and(|values| *values != json!({}))
}

/// Leaves an object with either `properties` or `additionalProperties`.
fn complete_object(schema: &mut Value, place: &Place) -> Result<(), Error> {
    let required = list(&schema["required"]).to_vec();
    let is_map = is_map(schema);
    if is_map && !required.is_empty() {
        return place
            .join("required")
            .fail("cannot honour `required` beside typed `additionalProperties`");
    }
    for key in required.iter().filter_map(Value::as_str) {
        if schema["properties"].get(key).is_none() {
            return place
                .join("required")
                .fail(format!("`{key}` is required but not among `properties`"));
        }
    }
    if !entries(&schema["properties"]).is_empty() {
        take(schema, "additionalProperties");
        return Ok(());
    }
    take(schema, "properties");
    take(schema, "required");
    if !is_map {
        schema["additionalProperties"] = json!({});
    }
    Ok(())
}

/// Narrows `into` by `from`.
fn merge(into: &mut Value, from: &Value, place: &Place) -> Result<(), Error> {
    for (keyword, value) in entries(from) {
        match (keyword.as_str(), into.get_mut(keyword)) {
            (_, None) | ("description" | "title", _) => into[keyword] = value.clone(),
            ("properties", Some(members)) => {
                for (key, member) in entries(value) {
                    merge(&mut members[key], member, &place.join(keyword).join(key))?;
                    if members[key].is_null() {
                        members[key] = json!({});
                    }
                    // A free-form object has been narrowed to a struct.
                    if members[key].get("properties").is_some() && !is_map(&members[key]) {
                        take(&mut members[key], "additionalProperties");
                    }
                }
            }
            ("required", Some(Value::Array(keys))) => {
                keys.extend_from_slice(list(value));
                keys.sort_by_key(Value::to_string);
                keys.dedup();
            }
            (_, Some(present)) if present == value => {}
            _ => {
                return place
                    .join(keyword)
                    .fail("cannot honour `allOf` whose parts disagree here");
            }
        }
    }
    let forms = ["$ref", "oneOf", "type"].into_iter();
    match forms.filter(|form| into.get(form).is_some()).count() {
        0 | 1 => Ok(()),
        _ => place.fail("cannot honour `allOf` that narrows a `$ref` or a union"),
    }
}
