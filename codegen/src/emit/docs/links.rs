//! Turns TypeDoc's `{@link}` tags into links to Rust items.

use super::markdown::{RUST_SCHEME, code_span};
use crate::model::{Definition, Kind, Revision};

pub fn expand(revision: &Revision, text: &str) -> String {
    let mut parts = text.split("{@link ");
    let mut output = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('}') {
            Some((tag, rest)) => output.extend([&link(revision, tag.trim()), rest]),
            None => output.extend(["{@link ", part]),
        }
    }
    output
}

/// The schemas lost the `|` of `{@link Target | label}`, so the target is the longest name that fits.
fn link(revision: &Revision, tag: &str) -> String {
    let fits = revision
        .definitions
        .iter()
        .filter(|(name, _)| tag.starts_with(*name));
    let Some((name, definition)) = fits.max_by_key(|(name, _)| name.len()) else {
        return code_span(tag);
    };
    let mut target = definition.rust_name.clone();
    let label = match tag[name.len()..].trim_start_matches([' ', '|']) {
        "" => code_span(&target),
        path if path.starts_with('.') => {
            let key = path[1..].split('.').next().unwrap_or_default();
            if let Some(field) = field_name(definition, |field_key, _| field_key == key) {
                target = format!("{target}::{field}");
            }
            code_span(tag)
        }
        label if label.contains([' ', '`']) => label.to_owned(),
        label => code_span(label),
    };
    format!("[{label}]({RUST_SCHEME}{target})")
}

fn field_name(definition: &Definition, wanted: impl Fn(&str, &str) -> bool) -> Option<&str> {
    let (Kind::Struct(body), None) = (&definition.kind, &definition.shared) else {
        return None;
    };
    let field = body
        .fields
        .iter()
        .find(|field| wanted(&field.key, &field.name));
    field.map(|field| &*field.name)
}

pub fn exists(revision: &Revision, target: &str) -> bool {
    let (name, field) = target
        .split_once("::")
        .map_or((target, None), |(name, field)| (name, Some(field)));
    let mut named = revision
        .definitions
        .values()
        .filter(|definition| definition.rust_name == name);
    named.any(|definition| {
        field.is_none_or(|field| field_name(definition, |_, name| name == field).is_some())
    })
}
