//! The validator's errors as faults of single members, in words for a model.

use std::collections::BTreeMap;

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::{Value, json};

use crate::json::{Coercion, Edit, Mend, Site, edited};
use crate::message::{DecodeError, RpcError};
use crate::syntax::read::{excerpt, located, push_segment};

const MAX_LISTED: usize = 8;
const MAX_EXPECTED: usize = 32;

pub struct Fault {
    pub path: String,
    reason: Reason,
    pub remedy: Option<Remedy>,
}

enum Reason {
    /// It has none of these types or values. The second is what it is.
    NoneOf(Vec<String>, String),
    Other(String),
}

#[derive(PartialEq)]
pub enum Remedy {
    /// A `null` counts as absent and stays, since a handler may tell the two apart.
    Overlook,
    Drop,
    Replace(String),
}

/// Without `mending`, no fault has a remedy.
pub fn of(error: &ValidationError<'_>, mending: Option<Coercion>) -> Vec<Fault> {
    let path = error.instance_path().as_str();
    let fault = |key: Option<&str>, reason| {
        let (mut path, remedy) = (path.to_owned(), mending.and_then(|it| remedy(error, it)));
        if let Some(key) = key.filter(|_| remedy.is_none()) {
            push_segment(&mut path, key);
        }
        Fault {
            path,
            reason,
            remedy,
        }
    };
    let found = || match &**error.instance() {
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        scalar => excerpt(&scalar.to_string(), 40),
    };
    let none_of = |expected| vec![fault(None, Reason::NoneOf(expected, found()))];
    let other = |key, reason: &str| fault(key, Reason::Other(excerpt(reason, 240)));
    let value = |it: &Value| excerpt(&it.to_string(), 40);
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } if !context.is_empty() => {
            let branch =
                |errors: &Vec<_>| Vec::from_iter(errors.iter().flat_map(|it| of(it, mending)));
            of_nearest(path, Vec::from_iter(context.iter().map(branch)))
        }
        Kind::Type {
            kind: TypeKind::Single(kind),
        } => none_of(vec![kind.to_string()]),
        Kind::Type {
            kind: TypeKind::Multiple(kinds),
        } => none_of(Vec::from_iter(kinds.iter().map(|it| it.to_string()))),
        Kind::Constant { expected_value } => none_of(vec![value(expected_value)]),
        Kind::Enum { options } => {
            let options = options.as_array().into_iter().flatten();
            none_of(Vec::from_iter(options.take(MAX_EXPECTED + 1).map(value)))
        }
        Kind::Required { property } => vec![other(property.as_str(), crate::shape::MISSING)],
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            Vec::from_iter(
                unexpected
                    .iter()
                    .map(|it| other(Some(it), "expected no such member")),
            )
        }
        _ => vec![other(None, &error.masked_with(found()).to_string())],
    }
}

/// The faults of the branch that was most likely meant. Where all want another type or tag, it names them all.
fn of_nearest(path: &str, mut branches: Vec<Vec<Fault>>) -> Vec<Fault> {
    let distance = |faults: &[Fault]| {
        let lasting = || faults.iter().filter(|it| it.remedy.is_none());
        let strays = || lasting().filter(|it| matches!(it.reason, Reason::NoneOf(..)));
        let is_tag = |it: &&Fault| matches!(&it.reason, Reason::NoneOf(all, _) if all.first().is_some_and(|it| it.starts_with('"')));
        let is_other_kind = strays().any(|it| it.path == path);
        (
            is_other_kind,
            strays().filter(is_tag).count(),
            lasting().count(),
            faults.len(),
        )
    };
    let nearest = branches
        .iter()
        .enumerate()
        .min_by_key(|(_, it)| distance(it));
    let Some(index) = nearest.map(|(index, _)| index) else {
        return Vec::new();
    };
    let mut faults = branches.remove(index);
    for fault in faults.iter_mut().take(MAX_LISTED) {
        let Reason::NoneOf(expected, _) = &mut fault.reason else {
            continue;
        };
        let theirs = branches.iter().map(|branch| {
            branch.iter().find_map(|other| match &other.reason {
                Reason::NoneOf(theirs, _) if other.path == fault.path => Some(theirs),
                _ => None,
            })
        });
        for other in Option::<Vec<_>>::from_iter(theirs)
            .into_iter()
            .flatten()
            .flatten()
        {
            if expected.len() <= MAX_EXPECTED && !expected.contains(other) {
                expected.push(other.clone());
            }
        }
    }
    faults
}

/// As the parsers mend a value that its type refuses.
fn remedy(error: &ValidationError<'_>, coercion: Coercion) -> Option<Remedy> {
    let (value, kind) = (&**error.instance(), error.kind());
    let is_small = match value {
        Value::Array(elements) => elements.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => true,
    };
    let is_of_another_sort = matches!(
        kind,
        Kind::Type { .. }
            | Kind::Enum { .. }
            | Kind::Constant { .. }
            | Kind::Format { .. }
            | Kind::Required { .. }
    );
    let (_, key) = error.instance_path().as_str().rsplit_once('/')?;
    let is_field = (error.evaluation_path().as_str()).contains(&format!("/properties/{key}/"));
    let holder = (is_small && is_of_another_sort).then(|| match is_field {
        true => json!({ "": value }).to_string(),
        false => json!([value]).to_string(),
    })?;
    match Site::root(&holder).children().next()?.mend(coercion)? {
        (Mend::Drop, _) if value.is_null() => Some(Remedy::Overlook),
        (Mend::Drop, _) => Some(Remedy::Drop),
        (Mend::Unquote, edit) if matches!(kind, Kind::Type { .. }) => {
            Some(Remedy::Replace(edit.text))
        }
        _ => None,
    }
}

/// `None` if no remedy changes the text.
pub fn mend(json: &str, faults: &[Fault]) -> Option<String> {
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

/// It lists several, so that a model can mend them in one go.
pub fn error(root: &str, faults: &[Fault]) -> DecodeError {
    let path = |fault: &Fault| format!("{root}{}", fault.path);
    let (first, further) = (faults.first(), faults.iter().take(MAX_LISTED).skip(1));
    let mut lines = Vec::from_iter(first.map(Fault::words));
    lines.extend(further.map(|it| located(&path(it), &it.words())));
    let unlisted = faults.len().saturating_sub(MAX_LISTED);
    lines.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
    let path = first.map_or_else(|| root.to_owned(), path);
    DecodeError::new(RpcError::INVALID_PARAMS, path, &lines.join("; "))
}

impl Fault {
    fn words(&self) -> String {
        match &self.reason {
            Reason::NoneOf(expected, found) => {
                let (listed, rest) = expected.split_at(expected.len().min(MAX_EXPECTED));
                let more = if rest.is_empty() { "" } else { " or …" };
                format!("expected {}{more}, found {found}", listed.join(" or "))
            }
            Reason::Other(words) => words.clone(),
        }
    }
}
