//! Schemas from Rust types: schemars writes them, and this makes them what clients accept.

mod choices;
mod fields;
pub(crate) mod form;
mod one_object;
mod portable;
mod tidy;

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

pub(crate) use fields::Fields;

/// Clients differ in which references they follow, and 2020-12 is what no `$schema` means.
pub fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    })
}

/// The schema of a tool's arguments, and apart from it their description.
pub fn input<T: JsonSchema>(mut settings: SchemaSettings) -> (Schema, Option<String>) {
    let transforms = std::mem::take(&mut settings.transforms);
    let (mut schema, description) = exact_input::<T>(settings);
    portable::rewrite(&mut schema);
    for mut transform in transforms {
        transform.transform(&mut schema);
    }
    (schema, description)
}

/// With each enum's branches, which a form needs to tell what it can hold.
fn exact_input<T: JsonSchema>(settings: SchemaSettings) -> (Schema, Option<String>) {
    let settings = settings.for_deserialize();
    let mut schema = tidied::<T>(settings.clone());
    if schema.get("type").is_none_or(|kind| kind != "object") {
        // A recursive type must not refer to a root that is about to lose branches.
        schema = tidied::<Apart<T>>(settings);
        keep_objects(&mut schema);
    }
    let root = schema.ensure_object();
    root.entry("properties").or_insert(Map::new().into());
    let description = take_description(&mut schema);
    (schema, description)
}

/// The schema of a tool's structured content, which does not repeat the tool's `description`.
pub fn output<T: JsonSchema>(settings: SchemaSettings, description: Option<&str>) -> Schema {
    let mut settings = settings.for_serialize();
    let transforms = std::mem::take(&mut settings.transforms);
    let mut schema = tidied::<T>(settings);
    if schema.get("description").and_then(Value::as_str) == description {
        schema.remove("description");
    }
    for mut transform in transforms {
        transform.transform(&mut schema);
    }
    schema
}

fn tidied<T: JsonSchema>(settings: SchemaSettings) -> Schema {
    let is_input = settings.contract.is_deserialize();
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    if schema.get("title").and_then(Value::as_str) == Some(&T::schema_name()) {
        schema.remove("title");
    }
    tidy::all(&mut schema, is_input);
    schema
}

fn take_description(schema: &mut Schema) -> Option<String> {
    Some(schema.remove("description")?.as_str()?.to_owned())
}

/// `T` under another identity, so that where it recurs it gets a definition of its own.
struct Apart<T>(PhantomData<T>);

impl<T: JsonSchema> JsonSchema for Apart<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("mcp_wire::Apart<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        match generator.settings().inline_subschemas {
            // This way the generator knows that it is within `T`, and inlines it only once.
            true => generator.subschema_for::<T>(),
            false => T::json_schema(generator),
        }
    }
}

/// Arguments are always an object, and one tool that says otherwise costs a client the whole list.
fn keep_objects(schema: &mut Schema) {
    if schema.get("type").is_some_and(|kind| kind == "null") {
        schema.insert("type".to_owned(), "object".into());
    }
    if schema.get("not").is_some_and(|it| *it == json!({}))
        || !narrow_to_object(schema.ensure_object())
    {
        let description = schema.remove("description");
        *schema = json_schema!({
            "$comment": "No call fits: arguments are an object, and this tool's Rust type is not.",
            // OpenAI refuses `not` at the root.
            "additionalProperties": false,
            "minProperties": 1,
        });
        let root = schema.ensure_object();
        root.extend(description.map(|text| ("description".to_owned(), text)));
    }
    schema.insert("type".to_owned(), "object".into());
}

/// Takes out the branches that are no objects, and tells whether any object still fits.
fn narrow_to_object(schema: &mut Map<String, Value>) -> bool {
    match schema.get_mut("type") {
        None => {}
        Some(Value::Array(kinds)) if !kinds.contains(&"object".into()) => return false,
        Some(Value::String(kind)) if kind != "object" => return false,
        Some(kind) => *kind = "object".into(),
    }
    tidy::BRANCHES.iter().all(|&keyword| {
        let Some(Value::Array(branches)) = schema.get_mut(keyword) else {
            return true;
        };
        branches.retain_mut(|branch| branch.as_object_mut().is_none_or(narrow_to_object));
        !branches.is_empty()
    })
}
