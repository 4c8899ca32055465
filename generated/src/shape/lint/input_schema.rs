//! The forms in a tool's input schema for which a model provider refuses the whole request.

use std::collections::HashSet;

use super::rules::is_made_of;
use super::{Path, Walk};
use crate::json::Cursor;
use crate::syntax::read::whole;

/// Their values are one schema or a list of them.
const WITH_SCHEMAS: [&str; 15] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];
const WITH_NAMED_SCHEMAS: [&str; 5] = [
    "$defs",
    "definitions",
    "dependentSchemas",
    "patternProperties",
    "properties",
];

/// JavaScript rounds a larger one up, past what 64 bits hold.
const MAX_BOUND: i128 = (1 << 63) - 1024;

impl Walk {
    pub(super) fn input_schema(&mut self, root: Cursor<'_>, path: &Path<'_>) {
        let properties = root.get("properties").into_iter();
        for (key, _) in properties.flat_map(Cursor::members) {
            let name = key.name();
            if !(1..=64).contains(&name.len()) || !is_made_of(&name, "_-.") {
                let all = Path::Name(path, "properties");
                let path = Path::Key(&all, &key);
                let expected = "a name of 1 to 64 of A-Z, a-z, 0-9, `_`, `-` and `.`";
                self.refused_by("Anthropic", expected, "another", &path);
            }
        }
        self.subschema(root, true, path);
    }

    fn subschema(&mut self, schema: Cursor<'_>, is_root: bool, path: &Path<'_>) {
        if matches!(schema.peek(), b't' | b'f') {
            return self.refused_by("Moonshot", "an object", schema.json(), path);
        }
        let keywords = HashSet::<_>::from_iter(schema.members().map(|(key, _)| key.name()));
        let has = |keyword: &str| keywords.contains(keyword);
        for (key, value) in schema.members() {
            let (keyword, path) = (key.name(), &Path::Key(path, &key));
            if let Some((provider, expected, found)) = refusal(&keyword, value, is_root, &has) {
                self.refused_by(provider, expected, found, path);
                // Each of its branches would be reported again.
                if only_has_constants(value) {
                    continue;
                }
            }
            // A boolean is the usual way to open or close an object.
            let is_switch = matches!(&*keyword, "additionalProperties" | "unevaluatedProperties");
            if WITH_NAMED_SCHEMAS.contains(&&*keyword) {
                for (name, inner) in value.members() {
                    self.subschema(inner, false, &Path::Key(path, &name));
                }
            } else if WITH_SCHEMAS.contains(&&*keyword) && value.peek() == b'[' {
                for (index, inner) in value.elements().enumerate() {
                    self.subschema(inner, false, &Path::Index(path, index));
                }
            } else if WITH_SCHEMAS.contains(&&*keyword) && (!is_switch || value.peek() == b'{') {
                self.subschema(value, false, path);
            }
        }
        self.required_members(schema, path);
    }

    fn required_members(&mut self, schema: Cursor<'_>, path: &Path<'_>) {
        let properties = schema.get("properties").into_iter();
        let declared = properties
            .flat_map(Cursor::members)
            .map(|(it, _)| it.name());
        let declared = HashSet::<_>::from_iter(declared);
        let required = schema.get("required").into_iter();
        for (index, name) in required.flat_map(Cursor::elements).enumerate() {
            if name.string().is_some_and(|name| !declared.contains(&name)) {
                let list = Path::Name(path, "required");
                let path = Path::Index(&list, index);
                self.refused_by("Gemini", "a name in `properties`", "another", &path);
            }
        }
    }

    fn refused_by(&mut self, provider: &str, expected: &str, found: &str, path: &Path<'_>) {
        let reason = format!("expected {expected}, found {found}, which {provider} refuses");
        self.report(path, reason);
    }
}

/// Who refuses this keyword, what they expect and what is there.
fn refusal(
    keyword: &str,
    value: Cursor<'_>,
    is_root: bool,
    has: &dyn Fn(&str) -> bool,
) -> Option<(&'static str, &'static str, &'static str)> {
    let is_list = value.peek() == b'[';
    Some(match keyword {
        "allOf" | "anyOf" | "oneOf" if is_root => {
            ("Anthropic", "one object", "branches at the root")
        }
        "enum" | "not" if is_root => ("OpenAI", "a plain object", "this keyword at the root"),
        "anyOf" | "oneOf" if only_has_constants(value) => {
            ("Gemini", "`enum`", "branches of `const`")
        }
        "const" => ("Gemini", "`enum`", "`const`"),
        "type" if is_root => return None,
        "type" if has("anyOf") => ("Moonshot", "`type` in each branch", "it beside `anyOf`"),
        "type" if is_list => ("Gemini", "one type or `anyOf`", "a list of types"),
        "type" if value.starts_with("\"array\"") && !has("items") => {
            ("Gemini", "`items` for an array", "none")
        }
        "items" if is_list => ("Moonshot", "one schema", "a list"),
        "exclusiveMaximum" | "exclusiveMinimum" | "maximum" | "minimum" if is_too_large(value) => {
            ("Anthropic", "a smaller bound", "one of 64 bits")
        }
        _ => return None,
    })
}

fn only_has_constants(branches: Cursor<'_>) -> bool {
    let lists = |it: Cursor<'_>| it.get("const").or(it.get("enum")).is_some();
    branches.elements().any(|it| it.get("const").is_some()) && branches.elements().all(lists)
}

fn is_too_large(bound: Cursor<'_>) -> bool {
    matches!(bound.peek(), b'-' | b'0'..=b'9')
        && whole(bound.json()).is_some_and(|it| !(-MAX_BOUND..=MAX_BOUND).contains(&it))
}
