//! Mends by the schema what the parsers mend by the type.

use std::collections::BTreeMap;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::{Value, json};

use super::faults::Fault;
use crate::json::{Coercion, Edit, Mend, Site, edited};
use crate::syntax::read::push_segment;

#[derive(PartialEq)]
pub enum Remedy {
    /// A `null` counts as absent and stays, since a handler may tell the two apart.
    Overlook,
    Drop,
    Replace(String),
}

impl Remedy {
    pub fn of(error: &ValidationError<'_>, coercion: Coercion) -> Option<Self> {
        let value = &**error.instance();
        let is_of_another_sort = match error.kind() {
            Kind::Enum { options } => !is_misspelt(value, options),
            Kind::Type { .. } | Kind::Constant { .. } | Kind::Format { .. } => true,
            Kind::Required { .. } | Kind::MinItems { .. } => true,
            _ => false,
        };
        let is_leaf = match value {
            Value::Array(elements) => elements.is_empty(),
            Value::Object(members) => members.is_empty(),
            _ => true,
        };
        let holder = (is_leaf && is_of_another_sort).then(|| match is_of_a_property(error) {
            true => json!({ "": value }).to_string(),
            false => json!([value]).to_string(),
        })?;
        let is_listed = |options: &Value, json: &str| {
            let mut options = options.as_array().into_iter().flatten();
            json.parse()
                .is_ok_and(|held: Value| options.any(|it| *it == held))
        };
        match (
            Site::root(&holder).children().next()?.mend(coercion)?,
            error.kind(),
        ) {
            ((Mend::Drop, _), _) if value.is_null() => Some(Self::Overlook),
            ((Mend::Drop, _), _) => Some(Self::Drop),
            ((Mend::Unquote, edit), Kind::Enum { options }) if !is_listed(options, &edit.text) => {
                None
            }
            ((Mend::Unquote, edit), Kind::Type { .. } | Kind::Enum { .. }) => {
                Some(Self::Replace(edit.text))
            }
            _ => None,
        }
    }
}

/// `"None"` is no word for "nothing" where `"none"` can be chosen.
fn is_misspelt(value: &Value, options: &Value) -> bool {
    let mut options = options
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    (value.as_str()).is_some_and(|text| options.any(|it| it.eq_ignore_ascii_case(text)))
}

/// Only a property can be absent, and not an entry of a map.
fn is_of_a_property(error: &ValidationError<'_>) -> bool {
    const INTO_A_VALUE: [&str; 5] = [
        "additionalProperties",
        "items",
        "patternProperties",
        "properties",
        "unevaluatedProperties",
    ];
    let Some((_, key)) = error.instance_path().as_str().rsplit_once('/') else {
        return false;
    };
    let route = (error.evaluation_path().as_str()).rsplit_once(&format!("/properties/{key}/"));
    route.is_some_and(|(_, rest)| !rest.split('/').any(|it| INTO_A_VALUE.contains(&it)))
}

/// `None` if no remedy changes the text.
pub fn apply(json: &str, faults: &[Fault]) -> Option<String> {
    fn walk(
        site: Site<'_>,
        path: &mut String,
        remedies: &BTreeMap<&str, &Remedy>,
        edits: &mut Vec<Edit>,
    ) {
        match remedies.get(path.as_str()) {
            Some(Remedy::Replace(json)) => return edits.push(site.replace(json)),
            Some(_) => return edits.push(site.remove()),
            None => {}
        }
        let inside = format!("{path}/");
        let next = remedies.range(inside.as_str()..).next();
        if next.is_some_and(|(it, _)| it.starts_with(&inside)) {
            let length = path.len();
            for (index, child) in site.children().enumerate() {
                push_segment(
                    path,
                    &child.name().unwrap_or_else(|| index.to_string().into()),
                );
                walk(child, path, remedies, edits);
                path.truncate(length);
            }
        }
    }
    let remedies = faults
        .iter()
        .filter_map(|it| Some((&*it.path, it.remedy.as_ref()?)));
    let remedies = BTreeMap::from_iter(remedies.filter(|(_, it)| **it != Remedy::Overlook));
    let mut edits = Vec::new();
    walk(Site::root(json), &mut String::new(), &remedies, &mut edits);
    (!edits.is_empty()).then(|| edited(json, &edits))
}
