//! Applies `schema/errata.toml`, failing on any edit that no longer fits.

use serde::Deserialize;
use serde_json::Value;

use super::document::{Document, for_each_schema, take};
use super::files::{ERRATA, table};
use crate::{Error, Files};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Errata {
    pub erratum: Vec<Erratum>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Erratum {
    #[serde(default)]
    pub revisions: Vec<String>,
    reason: String,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
enum Edit {
    Replace { at: String, was: Value, now: Value },
    Add { at: String, value: Value },
    Remove { at: String },
    Append { at: String, item: Value },
    Withdraw { at: String, item: Value },
    Rename { at: String, to: String },
    Inline { at: String },
    Note { at: Vec<String>, text: String },
}

/// The pointer at which an edit does not fit, and why.
struct Stale<'a>(&'a str, String);

pub fn apply(
    document: &mut Document,
    errata: &[Erratum],
    revision: &String,
    lineage: &[&String],
) -> Result<(), Error> {
    for erratum in errata {
        if !erratum.revisions.contains(revision) {
            if erratum.is_for_any(lineage) {
                erratum.apply_if_it_fits(document);
            }
            continue;
        }
        erratum.apply(document, revision, ERRATA)?;
    }
    Ok(())
}

/// Applies every erratum in an extension's own `file`, if it has one.
pub fn apply_all(document: &mut Document, inputs: &Files, file: &str) -> Result<(), Error> {
    if !inputs.contains_key(file) {
        return Ok(());
    }
    let mut errata = table::<Errata>(inputs, file)?.erratum.into_iter();
    errata.try_for_each(|erratum| erratum.apply(document, "the extension", file))
}

impl Erratum {
    pub fn is_for_any(&self, revisions: &[&String]) -> bool {
        self.revisions.iter().any(|name| revisions.contains(&name))
    }

    fn apply(&self, document: &mut Document, subject: &str, file: &str) -> Result<(), Error> {
        self.edits.iter().try_for_each(|edit| {
            edit.apply(document).map_err(|Stale(at, why)| {
                document.place.below(at).error(format!(
                    "stale erratum for {subject}: {why}. Update or delete it in schema/{file}: \"{}\"",
                    self.reason
                ))
            })
        })
    }

    pub fn apply_if_it_fits(&self, document: &mut Document) {
        let mut corrected = document.clone();
        if self
            .edits
            .iter()
            .all(|edit| edit.apply(&mut corrected).is_ok())
        {
            *document = corrected;
        }
    }
}

impl Edit {
    fn apply(&self, document: &mut Document) -> Result<(), Stale<'_>> {
        match self {
            Self::Replace { at, was, now } => {
                let value = find(document, at)?;
                if value != was {
                    return Err(Stale(at, format!("expected {was}, found {value}")));
                }
                *value = now.clone();
            }
            Self::Add { at, value } => add(document, at, value.clone())?,
            Self::Remove { at } => drop(remove(document, at)?),
            Self::Append { at, item } => match find(document, at)? {
                Value::Array(items) if !items.contains(item) => items.push(item.clone()),
                _ => return Err(Stale(at, format!("expected a list without {item}"))),
            },
            Self::Withdraw { at, item } => match find(document, at)? {
                Value::Array(items) if items.contains(item) => items.retain(|kept| kept != item),
                _ => return Err(Stale(at, format!("expected a list with {item}"))),
            },
            Self::Rename { at, to } => {
                let definition = remove(document, at)?;
                add(document, &format!("/{to}"), definition)
                    .map_err(|Stale(_, why)| Stale(at, format!("{to}: {why}")))?;
                let reference = Value::from(document.reference(to));
                for_each_use(document, at, |schema| schema["$ref"] = reference.clone());
            }
            Self::Inline { at } => {
                let mut definition = remove(document, at)?;
                let reference = document.reference(at.trim_start_matches('/'));
                let mut is_recursive = false;
                for_each_schema(&mut definition, &mut |schema| {
                    is_recursive |= schema["$ref"] == reference.as_str();
                });
                if is_recursive {
                    return Err(Stale(at, "it refers to itself".to_owned()));
                }
                for_each_use(document, at, |schema| *schema = definition.clone());
            }
            Self::Note { at, text } => {
                for at in at {
                    note(document, at, text)?;
                }
            }
        }
        Ok(())
    }
}

fn missing(at: &str) -> Stale<'_> {
    Stale(at, "there is nothing here".to_owned())
}

fn find<'d, 'a>(document: &'d mut Document, at: &'a str) -> Result<&'d mut Value, Stale<'a>> {
    document
        .definitions
        .pointer_mut(at)
        .ok_or_else(|| missing(at))
}

fn parent<'d, 'a>(
    document: &'d mut Document,
    at: &'a str,
) -> Result<(&'d mut Value, String), Stale<'a>> {
    let (parent, key) = at.rsplit_once('/').ok_or_else(|| missing(at))?;
    Ok((
        find(document, parent)?,
        key.replace("~1", "/").replace("~0", "~"),
    ))
}

fn add<'a>(document: &mut Document, at: &'a str, value: Value) -> Result<(), Stale<'a>> {
    let (parent, key) = parent(document, at)?;
    match parent
        .as_object_mut()
        .ok_or_else(|| missing(at))?
        .insert(key, value)
    {
        None => Ok(()),
        Some(_) => Err(Stale(at, "the schema has this already".to_owned())),
    }
}

fn remove<'a>(document: &mut Document, at: &'a str) -> Result<Value, Stale<'a>> {
    let (parent, key) = parent(document, at)?;
    take(parent, &key).ok_or_else(|| missing(at))
}

fn note<'a>(document: &mut Document, at: &'a str, text: &str) -> Result<(), Stale<'a>> {
    let schema = find(document, at)?
        .as_object_mut()
        .ok_or_else(|| missing(at))?;
    let description = schema
        .get("description")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let noted = format!("{description}\n\n{text}");
    schema.insert("description".to_owned(), noted.trim_start().into());
    Ok(())
}

/// Calls `edit` on each schema that refers to the definition at `at`.
fn for_each_use(document: &mut Document, at: &str, edit: impl Fn(&mut Value)) {
    let reference = document.reference(at.trim_start_matches('/'));
    for (_, definition) in document.definitions.as_object_mut().into_iter().flatten() {
        for_each_schema(definition, &mut |schema| {
            if schema["$ref"] == reference.as_str() {
                edit(schema);
            }
        });
    }
}
