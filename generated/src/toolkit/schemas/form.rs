//! An elicitation form from a struct's fields. A form has only a small part of JSON Schema.

use serde_json::{Map, Value, json};

use super::fields::{Field, Fields};
use crate::message::{Decode, DecodeError, Decoder, RpcError};
use crate::shape::{Shape, Shaped};
use crate::syntax::read::push_segment;

type Keywords = Map<String, Value>;

/// How a revision's forms offer a choice.
#[derive(Clone, Copy, PartialEq)]
enum Choices {
    /// Of one value, with the titles in `enumNames`.
    Single,
    /// Of one value or several, each option with its title.
    SingleOrMultiple,
}

impl Choices {
    /// A field of the type `array` is a multiple choice.
    fn of(form: &Shape) -> Self {
        let fields = form.as_object().and_then(|it| it.member("properties"));
        match fields.map(|fields| fields.shape) {
            Some(Shape::Map(Shape::Union(kinds))) if kinds.arm_tagged("array").is_some() => {
                Self::SingleOrMultiple
            }
            _ => Self::Single,
        }
    }
}

const LABELS: [&str; 3] = ["default", "description", "title"];
const FORMATS: [&str; 4] = ["date", "date-time", "email", "uri"];

/// Leaving one of these out would let through an answer that the type's author refuses.
const UNSAYABLE: [&str; 7] = [
    "allOf",
    "contains",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "multipleOf",
    "not",
    "pattern",
];

pub fn build<F: Decode + Shaped>(fields: &Fields) -> Result<F, DecodeError> {
    let json = json(fields, Choices::of(F::SHAPE))?;
    Decoder::UNLIMITED.decode(&json).map_err(|error| {
        refusal(
            String::new(),
            &format!("a form cannot hold this type: {error}"),
        )
    })
}

/// The fault is the server's own, and not in what it was sent.
fn refusal(path: String, reason: &str) -> DecodeError {
    DecodeError::new(RpcError::INTERNAL_ERROR, path, reason)
}

/// Text, as a `Value` would sort the fields.
fn json(fields: &Fields, choices: Choices) -> Result<String, DecodeError> {
    if !fields.is_plain_struct {
        let reason = "a form needs a struct with named fields, and no flattened map or enum";
        return Err(refusal(String::new(), reason));
    }
    let mut members = Vec::new();
    for field in &fields.all {
        let schema = primitive(field, choices).map_err(|what| {
            let mut path = String::new();
            push_segment(&mut path, &field.name);
            refusal(path, &format!("a form cannot hold {what}"))
        })?;
        members.push(format!("{}:{schema}", json!(field.name)));
    }
    let required = fields.all.iter().filter(|field| field.is_required);
    let required: Vec<&str> = required.map(|field| field.name.as_str()).collect();
    let required = match required.is_empty() {
        true => String::new(),
        false => format!(r#","required":{}"#, json!(required)),
    };
    let members = members.join(",");
    Ok(format!(
        r#"{{"type":"object","properties":{{{members}}}{required}}}"#
    ))
}

/// The field's schema in a form, or what it is that a form cannot hold.
fn primitive(field: &Field, choices: Choices) -> Result<Value, String> {
    let source = &field.keywords;
    if let Some(keyword) = UNSAYABLE.iter().find(|&&name| source.contains_key(name)) {
        return Err(format!("the rule `{keyword}`"));
    }
    let kind = field.text("type").unwrap_or_default();
    let (mut schema, limits): (Value, &[&str]) = match (kind, options(source)) {
        (_, Some(options)) => (single(&options, choices), &[]),
        ("string", _) => {
            let format = field.text("format").filter(|name| FORMATS.contains(name));
            let mut schema = Keywords::from_iter([("type".to_owned(), kind.into())]);
            schema.extend(format.map(|name| ("format".to_owned(), name.into())));
            (schema.into(), &["minLength", "maxLength"])
        }
        _ if ["const", "enum"]
            .iter()
            .any(|&name| source.contains_key(name)) =>
        {
            return Err("a choice of anything but strings".into());
        }
        ("integer" | "number", _) => (json!({ "type": kind }), &["minimum", "maximum"]),
        ("boolean", _) => (json!({ "type": kind }), &[]),
        ("array", _) => (multiple(source, choices)?, &["minItems", "maxItems"]),
        _ if super::tidy::BRANCHES
            .iter()
            .any(|&name| source.contains_key(name)) =>
        {
            return Err("an enum with data in its variants".into());
        }
        ("object", _) => return Err("a nested struct or map; flatten the struct".into()),
        _ => return Err("a value that is not one of string, number, boolean and choice".into()),
    };
    if let Some(keywords) = schema.as_object_mut() {
        let kept = LABELS.iter().chain(limits);
        keywords
            .extend(kept.filter_map(|&name| Some((name.to_owned(), source.get(name)?.clone()))));
    }
    Ok(schema)
}

struct Choice<'a> {
    value: &'a str,
    title: Option<&'a str>,
}

/// The options, if the schema allows only listed strings. A variant's doc comment is its title.
fn options(schema: &Keywords) -> Option<Vec<Choice<'_>>> {
    let text = |keyword| schema.get(keyword).and_then(Value::as_str);
    let list = |keyword| schema.get(keyword).and_then(Value::as_array);
    if let Some(value) = text("const") {
        let summary = || text("description")?.split("\n\n").next();
        let title = text("title").or_else(summary);
        return Some(vec![Choice { value, title }]);
    }
    if let Some(values) = list("enum") {
        let untitled = |value| Choice { value, title: None };
        return values
            .iter()
            .map(|value| value.as_str().map(untitled))
            .collect();
    }
    let mut all = Vec::new();
    for branch in list("oneOf").or_else(|| list("anyOf"))? {
        all.extend(options(branch.as_object()?)?);
    }
    Some(all)
}

fn values(options: &[Choice<'_>]) -> Value {
    options.iter().map(|option| option.value).collect()
}

/// One line for each option, if any has a title.
fn titles(options: &[Choice<'_>]) -> Option<Vec<String>> {
    let titles = options
        .iter()
        .map(|option| option.title.unwrap_or(option.value));
    let any = options.iter().any(|option| option.title.is_some());
    any.then(|| titles.map(|title| title.replace('\n', " ")).collect())
}

fn titled(options: &[Choice<'_>], titles: Vec<String>) -> Value {
    let pairs = options.iter().zip(titles);
    pairs
        .map(|(option, title)| json!({ "const": option.value, "title": title }))
        .collect()
}

fn single(options: &[Choice<'_>], choices: Choices) -> Value {
    match (titles(options), choices) {
        (None, _) => json!({ "type": "string", "enum": values(options) }),
        (Some(titles), Choices::Single) => {
            json!({ "type": "string", "enum": values(options), "enumNames": titles })
        }
        (Some(titles), _) => json!({ "type": "string", "oneOf": titled(options, titles) }),
    }
}

fn multiple(list: &Keywords, choices: Choices) -> Result<Value, &'static str> {
    if choices == Choices::Single {
        return Err("a list in this revision");
    }
    let items = list.get("items").and_then(Value::as_object);
    let options = items.and_then(options);
    let options = options.ok_or("a list of anything but an enum without data")?;
    let items = match titles(&options) {
        None => json!({ "type": "string", "enum": values(&options) }),
        Some(titles) => json!({ "anyOf": titled(&options, titles) }),
    };
    Ok(json!({ "type": "array", "items": items }))
}
