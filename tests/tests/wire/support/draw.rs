//! Draws values from a schema, knowing nothing of the crate.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::catalogue::Revision;

const STRINGS: &[&str] = &[
    "",
    "a",
    "7",
    "two words",
    "line\nbreak",
    "\"quoted\\\"",
    "é∑😀",
    "\u{1}/~",
    "a long string that runs well past the first thirty-two bytes",
];

pub struct Drawn {
    pub value: Value,
    /// The definitions that were picked from unions.
    pub variants: Vec<String>,
    pub sites: Vec<Site>,
}

/// A place where the schema asks for something.
pub struct Site {
    pub pointer: String,
    pub schema: Value,
    pub required: bool,
}

struct Drawer<'a> {
    revision: &'a Revision,
    rng: &'a mut Rng,
    variants: Vec<String>,
    sites: Vec<Site>,
}

pub fn draw(revision: &Revision, definition: &str, rng: &mut Rng) -> Drawn {
    let mut drawer = Drawer {
        revision,
        rng,
        variants: Vec::new(),
        sites: Vec::new(),
    };
    let value = drawer.value(&revision.definitions()[definition], definition, "");
    Drawn {
        value,
        variants: drawer.variants,
        sites: drawer.sites,
    }
}

fn referent(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Drawer<'_> {
    fn pick<'v>(&mut self, options: &'v [Value]) -> &'v Value {
        &options[self.rng.usize(..options.len())]
    }

    fn resolve(&self, schema: &Value) -> Value {
        referent(schema).map_or_else(
            || schema.clone(),
            |name| self.resolve(&self.revision.definitions()[name]),
        )
    }

    /// The plain objects that `schema` is all of, with one variant for a union among them.
    fn parts(&mut self, schema: &Value) -> Vec<Value> {
        let schema = self.resolve(schema);
        if let Some(options) = schema["anyOf"].as_array() {
            let option = self.pick(options);
            self.variants.extend(referent(option).map(str::to_owned));
            return self.parts(option);
        }
        match schema["allOf"].as_array() {
            Some(parts) => parts.iter().flat_map(|part| self.parts(part)).collect(),
            None => vec![schema],
        }
    }

    fn string(&mut self) -> Value {
        STRINGS[self.rng.usize(..STRINGS.len())].into()
    }

    fn free(&mut self, depth: usize) -> Value {
        match self.rng.u8(..if depth == 0 { 5 } else { 7 }) {
            0 => Value::Null,
            1 => self.rng.bool().into(),
            2 => self.rng.i64(..).into(),
            3 => (f64::from(self.rng.i16(..)) / 8.0).into(),
            4 => self.string(),
            5 => (0..self.rng.u8(..3))
                .map(|_| self.free(depth - 1))
                .collect(),
            _ => (0..self.rng.u8(..3))
                .map(|index| (format!("k{index}"), self.free(depth - 1)))
                .collect(),
        }
    }

    fn site(&mut self, schema: &Value, owner: &str, pointer: String, required: bool) -> Value {
        let value = self.value(schema, owner, &pointer);
        if referent(schema) != Some("JSONValue") {
            self.sites.push(Site {
                pointer,
                schema: self.resolve(schema),
                required,
            });
        }
        value
    }

    fn value(&mut self, schema: &Value, owner: &str, pointer: &str) -> Value {
        match referent(schema) {
            _ if owner == "JSONValue" => return self.free(2),
            Some(name) => return self.value(&self.revision.definitions()[name], name, pointer),
            None => {}
        }
        if let Some(constant) = schema.get("const") {
            return constant.clone();
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.pick(values).clone();
        }
        if let Some(options) = schema["anyOf"].as_array() {
            let option = self.pick(options);
            let mut value = self.value(option, owner, pointer);
            // Without its names a legacy titled enum is an untitled one.
            if referent(option) == Some("LegacyTitledEnumSchema")
                && value.get("enumNames").is_none()
            {
                value["enumNames"] = json!([]);
            }
            self.variants.extend(referent(option).map(str::to_owned));
            return value;
        }
        if schema["allOf"].is_array() {
            let (mut properties, mut required) = (Map::new(), Vec::new());
            for part in self.parts(schema) {
                properties.extend(part["properties"].as_object().cloned().unwrap_or_default());
                required.extend_from_slice(list(&part["required"]));
            }
            return self.object(
                &json!({"properties": properties, "required": required}),
                owner,
                pointer,
            );
        }
        let kind = schema["type"]
            .as_array()
            .map_or(&schema["type"], |kinds| self.pick(kinds));
        let (min, max) = (schema["minimum"].as_i64(), schema["maximum"].as_i64());
        match kind.as_str() {
            None => self.free(2),
            Some("null") => Value::Null,
            Some("boolean") => self.rng.bool().into(),
            Some("string") => self.string(),
            Some("integer") => {
                (self.rng.i64(min.unwrap_or(i64::MIN)..) >> self.rng.u8(..63)).into()
            }
            Some("number") => (self
                .rng
                .i64(min.unwrap_or(-900) * 16..=max.unwrap_or(900) * 16)
                as f64
                / 16.0)
                .into(),
            Some("array") => (0..self.rng.u8(..3))
                .map(|index| {
                    self.site(&schema["items"], owner, format!("{pointer}/{index}"), false)
                })
                .collect(),
            Some(_) => self.object(schema, owner, pointer),
        }
    }

    fn object(&mut self, schema: &Value, owner: &str, pointer: &str) -> Value {
        let mut members = Map::new();
        let below = |key: &str| format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        for (key, member) in schema["properties"].as_object().into_iter().flatten() {
            let required = list(&schema["required"]).contains(&json!(key));
            if required || self.rng.bool() {
                let mut value = self.site(member, owner, below(key), required);
                // The schema leaves this open, and the specification fixes it.
                if key == "resultType" && member.get("const").is_none() {
                    value = if owner == "InputRequiredResult" {
                        "input_required"
                    } else {
                        "complete"
                    }
                    .into();
                }
                members.insert(key.clone(), value);
            }
        }
        let is_closed = self.revision.is_modern()
            && owner == "CreateMessageResult"
            && schema["properties"].get("model").is_some();
        for index in 0..if is_closed { 0 } else { self.rng.u8(..3) } {
            let key = format!("com.example/x\"{index}");
            let value = match schema.get("additionalProperties").filter(|values| {
                values
                    .as_object()
                    .is_some_and(|keywords| !keywords.is_empty())
            }) {
                Some(values) => self.site(values, owner, below(&key), false),
                None => self.free(2),
            };
            members.insert(key, value);
        }
        members.into()
    }
}

/// JSON text with the keys of every object in a random order, and sometimes with white space.
pub fn shuffled(value: &Value, rng: &mut Rng) -> String {
    let gap = if rng.u8(..8) == 0 { " \n" } else { "" };
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| shuffled(item, rng)).collect();
            format!("[{gap}{}]", items.join(&format!("{gap},")))
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members
                .iter()
                .map(|(key, value)| format!("{}{gap}:{gap}{}", json!(key), shuffled(value, rng)))
                .collect();
            rng.shuffle(&mut members);
            format!("{{{}{gap}}}", members.join(&format!(",{gap}")))
        }
        scalar => scalar.to_string(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Missing,
    Null,
    WrongType,
    OutOfRange,
    UnknownString,
}

/// Takes the member or element at `pointer` out of `value`.
pub fn remove(value: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, key) = pointer.rsplit_once('/')?;
    value
        .pointer_mut(parent)?
        .as_object_mut()?
        .remove(&key.replace("~1", "/").replace("~0", "~"))
}

/// Damages `value` at `site`. The outcome may still be valid: that is for the oracle to say.
pub fn damage(value: &mut Value, site: &Site, rng: &mut Rng) -> Fault {
    let place = value.pointer_mut(&site.pointer).unwrap();
    let schema = &site.schema;
    let (fault, replacement) = match rng.u8(..5) {
        0 | 1 if site.required => {
            remove(value, &site.pointer);
            return Fault::Missing;
        }
        2 => (Fault::Null, Value::Null),
        3 if schema.get("minimum").is_some() => (Fault::OutOfRange, json!(-5)),
        3 if schema.get("maxItems").is_some() => (Fault::OutOfRange, json!(vec!["a"; 101])),
        3 if schema.get("enum").is_some() || schema["const"].is_string() => {
            (Fault::UnknownString, json!("unheard-of"))
        }
        _ => {
            let others = [
                json!(true),
                json!(2.5),
                json!("text"),
                json!([[]]),
                json!({"k": 1}),
            ];
            let others = others
                .into_iter()
                .filter(|other| std::mem::discriminant(other) != std::mem::discriminant(place));
            (
                Fault::WrongType,
                rng.choice(others.collect::<Vec<_>>()).unwrap(),
            )
        }
    };
    *place = replacement;
    fault
}
