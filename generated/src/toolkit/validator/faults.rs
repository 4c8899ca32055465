//! The validator's errors as faults of single members, in words for a model.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use super::remedy::Remedy;
use crate::json::Coercion;
use crate::message::{DecodeError, RpcError};
use crate::syntax::read::{excerpt, located, push_segment};

/// Of the formats whose name does not tell a model what it has left out.
const SAMPLES: [(&str, &str); 4] = [
    ("date", "2026-01-31"),
    ("date-time", "2026-01-31T09:00:00Z"),
    ("duration", "PT1H30M"),
    ("time", "09:00:00Z"),
];

const MAX_LISTED: usize = 8;
const MAX_EXPECTED: usize = 32;

pub struct Fault {
    pub path: String,
    reason: Reason,
    pub remedy: Option<Remedy>,
}

#[derive(PartialEq)]
enum Reason {
    Missing,
    Unexpected,
    /// It has none of these types or values. The second is what it is.
    NoneOf(Vec<String>, String),
    Other(String),
}

/// Without `mending`, no fault has a remedy.
pub fn of(error: &ValidationError<'_>, mending: Option<Coercion>) -> Vec<Fault> {
    let path = error.instance_path().as_str();
    let fault = |key: Option<&str>, reason| {
        let (mut path, remedy) = (
            path.to_owned(),
            mending.and_then(|it| Remedy::of(error, it)),
        );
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
    let other = |reason: String| vec![fault(None, Reason::Other(excerpt(&reason, 240)))];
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
        Kind::Required { property } => vec![fault(property.as_str(), Reason::Missing)],
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            Vec::from_iter(
                unexpected
                    .iter()
                    .map(|it| fault(Some(it), Reason::Unexpected)),
            )
        }
        Kind::Format { format } => {
            let sample = SAMPLES.iter().find(|(name, _)| name == format);
            let sample = sample
                .map(|(_, it)| format!(", as in \"{it}\""))
                .unwrap_or_default();
            other(format!(
                "expected the format {format}{sample}, found {}",
                found()
            ))
        }
        _ => other(error.masked_with(found()).to_string()),
    }
}

/// The faults of the branch that was most likely meant.
fn of_nearest(path: &str, mut branches: Vec<Vec<Fault>>) -> Vec<Fault> {
    let nearest = (branches.iter().enumerate()).min_by_key(|(_, it)| {
        (
            distance(path, it),
            it.iter().filter(|it| it.remedy.is_none()).count(),
            it.len(),
        )
    });
    let Some(mut faults) = nearest
        .map(|(index, _)| index)
        .map(|it| branches.remove(it))
    else {
        return Vec::new();
    };
    let own = distance(path, &faults);
    (faults.iter_mut().take(MAX_LISTED)).for_each(|it| it.widen(&branches));
    if own.tags > 0 {
        // The members of a variant that was not meant are no fault.
        faults.retain(|it| matches!(it.reason, Reason::NoneOf(..)) && it.remedy.is_none());
        return faults;
    }
    // Where nothing tells the variant, the first one's members are only one choice.
    let equals = branches.iter().filter(|it| distance(path, it) == own);
    let mut choices = std::iter::once(&faults).chain(equals).map(|branch| {
        let missing = branch.iter().find(|it| it.reason == Reason::Missing)?;
        Some(format!("`{}`", excerpt(missing.name_in(path)?, 40)))
    });
    let choices = Option::<Vec<_>>::from_iter(choices.by_ref().take(MAX_EXPECTED));
    if let Some(mut choices) = choices {
        choices.dedup();
        if choices.len() > 1 {
            let reason = Reason::Other(format!("expected the member {}", choices.join(" or ")));
            return vec![Fault {
                path: path.to_owned(),
                reason,
                remedy: None,
            }];
        }
    }
    faults
}

/// How far a value is from a branch.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    is_of_another_type: bool,
    /// Those that are wrong.
    tags: usize,
    /// Those that are missing or unknown.
    members: usize,
}

fn distance(path: &str, faults: &[Fault]) -> Distance {
    let own = || (faults.iter()).filter(|it| it.remedy.is_none() && it.name_in(path).is_some());
    let is_tag = |it: &&Fault| match &it.reason {
        Reason::NoneOf(all, _) => matches!(&all[..], [only] if only.starts_with('"')),
        _ => false,
    };
    let is_stray = |it: &&Fault| matches!(it.reason, Reason::Missing | Reason::Unexpected);
    let is_other = |it: &Fault| it.path == path && matches!(it.reason, Reason::NoneOf(..));
    Distance {
        is_of_another_type: faults.iter().any(is_other),
        tags: own().filter(is_tag).count(),
        members: own().filter(is_stray).count(),
    }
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
    /// Its name, if it is about a member of the object at `path`.
    fn name_in(&self, path: &str) -> Option<&str> {
        let name = self.path.strip_prefix(path)?.strip_prefix('/')?;
        (!name.contains('/')).then_some(name)
    }

    /// Adds the types or tags that the other branches want here, if they all want some.
    fn widen(&mut self, branches: &[Vec<Self>]) {
        let Reason::NoneOf(expected, _) = &mut self.reason else {
            return;
        };
        let theirs = branches.iter().map(|branch| {
            branch.iter().find_map(|other| match &other.reason {
                Reason::NoneOf(theirs, _) if other.path == self.path => Some(theirs),
                _ => None,
            })
        });
        let theirs = Option::<Vec<_>>::from_iter(theirs).unwrap_or_default();
        for other in theirs.into_iter().flatten() {
            if expected.len() <= MAX_EXPECTED && !expected.contains(other) {
                expected.push(other.clone());
            }
        }
    }

    pub fn is_missing(&self) -> bool {
        self.reason == Reason::Missing
    }

    pub fn repeats(&self, other: &Self) -> bool {
        (&self.path, &self.reason) == (&other.path, &other.reason)
    }

    fn words(&self) -> String {
        match &self.reason {
            Reason::NoneOf(expected, found) => {
                let (listed, rest) = expected.split_at(expected.len().min(MAX_EXPECTED));
                let more = if rest.is_empty() { "" } else { " or …" };
                format!("expected {}{more}, found {found}", listed.join(" or "))
            }
            Reason::Missing => "a required member is missing".to_owned(),
            Reason::Unexpected => "there is no such member".to_owned(),
            Reason::Other(words) => words.clone(),
        }
    }
}
