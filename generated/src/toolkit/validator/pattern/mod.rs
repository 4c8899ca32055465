//! `pattern` on an engine that never backtracks.
//!
//! That engine has no lookahead, but zod's and pydantic's patterns begin with some. Each of those
//! is a pattern of its own that must match, or must not.

pub mod cost;

use jsonschema::{Keyword, PatternOptions, ValidationError, ValidationOptions, Validator};
use serde_json::{Value, json};

use super::Role;
use crate::syntax::read::excerpt;

/// Of one part of a pattern, and of all in one schema.
const MAX_COMPILED_BYTES: (usize, usize) = (2 << 20, 128 << 20);

/// Under this name no dialect judges a pattern by a stricter syntax than JavaScript's own.
pub const ALIAS: &str = "pattern ";

struct Pattern {
    /// `None` for one that is not checked.
    parts: Option<Validator>,
    width: usize,
    shown: String,
}

/// For a schema with so many patterns.
pub fn options(patterns: usize) -> ValidationOptions<'static> {
    let (each, all) = MAX_COMPILED_BYTES;
    let engine = PatternOptions::regex().size_limit(each.min(all / patterns.max(1)));
    jsonschema::options().offline().with_pattern_options(engine)
}

/// Renames each `pattern` to [`ALIAS`], but in what a value is compared with.
pub fn alias(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(alias),
        Value::Object(keywords) => {
            if keywords.get("pattern").is_some_and(Value::is_string) {
                let pattern = keywords.remove("pattern");
                keywords.extend(pattern.map(|it| (ALIAS.to_owned(), it)));
            }
            let inner = keywords
                .iter_mut()
                .filter(|(name, _)| !matches!(name.as_str(), "const" | "enum"));
            inner.for_each(|(_, it)| alias(it));
        }
        _ => {}
    }
}

/// In `[\w-.]` JavaScript takes the `-` for itself, where the engine sees a broken range.
fn with_plain_dashes(pattern: &str) -> String {
    let (mut plain, mut rest) = (String::new(), pattern.chars());
    while let Some(sign) = rest.next() {
        plain.push(sign);
        if let Some(escaped) = (sign == '\\').then(|| rest.next()).flatten() {
            plain.push(escaped);
            if "dDsSwW".contains(escaped) && rest.as_str().starts_with('-') {
                plain.push('\\');
            }
        }
    }
    plain
}

/// How many are compiled for this subschema, at most.
pub fn count(schema: &Value) -> usize {
    let own = ["pattern", ALIAS]
        .into_iter()
        .filter_map(|it| schema.get(it)?.as_str());
    let parts = own.map(|it| 1 + it.matches("(?=").count() + it.matches("(?!").count());
    let of_keys = schema.get("patternProperties").and_then(Value::as_object);
    parts.sum::<usize>() + of_keys.map_or(0, |it| it.len())
}

pub fn width_for_keys(schema: &Value) -> usize {
    let patterns = schema.get("patternProperties").and_then(Value::as_object);
    let widths = patterns
        .into_iter()
        .flatten()
        .map(|(it, _)| cost::width(it));
    widths.fold(0, usize::saturating_add)
}

pub fn keyword(
    pattern: &Value,
    role: Role,
    patterns: usize,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'static>> {
    let parts = pattern.as_str().map(|it| parts(&with_plain_dashes(it)));
    let parts = parts.and_then(|it| options(patterns).build(&json!({ "allOf": it })).ok());
    let shown = excerpt(&pattern.to_string(), 120);
    if parts.is_none() && role == Role::Input {
        return Err(ValidationError::schema(format!(
            "a pattern is invalid, too large or needs backtracking: {shown}"
        )));
    }
    let width = pattern.as_str().map_or(0, cost::width);
    Ok(Box::new(Pattern {
        parts,
        width,
        shown,
    }))
}

/// The schemas that a string fits if it matches `pattern`.
fn parts(pattern: &str) -> Vec<Value> {
    let whole = || vec![json!({ "pattern": pattern })];
    let Some(mut rest) = pattern.strip_prefix('^') else {
        return whole();
    };
    // In `^(?=a)b|c`, the lookahead binds only the first alternative.
    if outside_groups(rest).any(|(_, sign)| sign == '|') {
        return whole();
    }
    let mut parts = Vec::new();
    while let Some(kind @ ("(?=" | "(?!")) = rest.get(..3) {
        let end = outside_groups(rest).next().map_or(0, |(at, _)| at);
        let (Some(inside), Some(after)) = (rest.get(3..end), rest.get(end + 1..)) else {
            return whole();
        };
        let part = json!({ "pattern": format!("^(?:{inside})") });
        parts.push(if kind == "(?=" {
            part
        } else {
            json!({ "not": part })
        });
        rest = after;
    }
    match rest.starts_with(['*', '+', '?', '{']) {
        true => whole(),
        false => [parts, vec![json!({ "pattern": format!("^{rest}") })]].concat(),
    }
}

/// The characters after which no group, class or escape is open.
fn outside_groups(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut is_in_class, mut is_escaped) = (0usize, false, false);
    pattern.char_indices().filter(move |&(_, sign)| {
        match sign {
            _ if std::mem::take(&mut is_escaped) => return false,
            '\\' => is_escaped = true,
            '[' | ']' => is_in_class = sign == '[',
            '(' if !is_in_class => depth += 1,
            ')' if !is_in_class => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_in_class && !is_escaped
    })
}

impl<'i> Keyword<'i> for Pattern {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        let reason = || format!("expected a string that matches {}", self.shown);
        (self.is_valid(value).then_some(())).ok_or_else(|| ValidationError::custom(reason()))
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        match (value.as_str(), &self.parts) {
            (Some(text), Some(parts)) if cost::spend(self.width, text) => parts.is_valid(value),
            _ => true,
        }
    }
}
