//! Which subschemas apply which, to bound what a schema can cost.
//!
//! The validator decides whether a value fits in time that it bounds itself. But it recurses along
//! references, and it lists errors along every way through `anyOf`, which can double at each level.

use std::collections::HashMap;

use jsonschema::{Draft, ReferencingError, Registry, uri};
use serde_json::Value;

const MAX_SUBSCHEMAS: usize = 10_000;
const MAX_PATTERNS: usize = 512;
/// Of subschemas that apply each other to one value.
const MAX_CHAIN: usize = 24;
/// Of subschemas applied while errors are listed. A long path counts for more.
const MAX_STEPS: usize = 500_000;
/// Of subschemas applied one within another while errors are listed, which takes far more stack.
const MAX_DEPTH: usize = 256;

const BASE: &str = "json-schema:///";

pub struct Graph(Vec<Subschema>);

/// Each number is a place in the graph.
#[derive(Default)]
struct Subschema {
    /// They apply to the same value.
    beside: Vec<usize>,
    by_name: HashMap<String, usize>,
    /// They may apply to any member or element.
    within: Vec<usize>,
}

/// What stands for a subschema while the graph is built.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Address(*const Value),
    /// Leads to each subschema with this dynamic anchor.
    Anchor(&'a str),
}

impl Graph {
    /// The error says why the schema is refused.
    pub fn of(root: &Value) -> Result<Self, String> {
        let draft = Draft::default().detect(root);
        let registry = Registry::new().draft(draft).add(BASE, root);
        let registry = registry.and_then(|it| it.prepare()).map_err(words)?;
        let resolver = registry.resolver(uri::from_str(BASE).map_err(words)?);
        let resolver = resolver.in_subresource(draft.create_resource_ref(root));

        let mut places = HashMap::from([(Identity::Address(root), 0)]);
        let mut waiting = vec![(0, root, resolver.map_err(words)?, draft)];
        let (mut links, mut patterns) = (Vec::new(), 0);
        while let Some((from, schema, resolver, draft)) = waiting.pop() {
            patterns += super::pattern::count(schema);
            let mut inner = Vec::new();
            for (link, schema) in held_by(schema) {
                let draft = draft.detect(schema);
                let resolver = resolver.in_subresource(draft.create_resource_ref(schema));
                inner.push((link, (schema, resolver.map_err(words)?, draft)));
            }
            for keyword in ["$ref", "$dynamicRef", "$recursiveRef"] {
                if let Some(reference) = schema.get(keyword).and_then(Value::as_str) {
                    let target = resolver.lookup(reference).map_err(words)?;
                    inner.push((Link::Beside, target.into_inner()));
                }
            }
            let mut place_of = |identity| {
                let next = places.len();
                let place = *places.entry(identity).or_insert(next);
                (place, place == next)
            };
            for (link, (schema, resolver, draft)) in inner {
                let (to, is_new) = place_of(Identity::Address(schema));
                waiting.extend(is_new.then_some((to, schema, resolver, draft)));
                links.push((from, link, to));
            }
            let (anchor, reference) = dynamic_names(schema);
            links.extend(anchor.map(|it| (place_of(Identity::Anchor(it)).0, Link::Beside, from)));
            links
                .extend(reference.map(|it| (from, Link::Beside, place_of(Identity::Anchor(it)).0)));
            if places.len() > MAX_SUBSCHEMAS || patterns > MAX_PATTERNS {
                return Err(format!(
                    "it has more than {MAX_SUBSCHEMAS} subschemas or {MAX_PATTERNS} patterns"
                ));
            }
        }
        let graph = Self::linked(places.len(), links);
        match graph.has_long_chain() {
            true => Err(format!(
                "more than {MAX_CHAIN} subschemas apply each other to one value"
            )),
            false => Ok(graph),
        }
    }

    fn linked(length: usize, links: Vec<(usize, Link<'_>, usize)>) -> Self {
        let mut all = Vec::from_iter((0..length).map(|_| Subschema::default()));
        for (from, link, to) in links {
            match (all.get_mut(from), link) {
                (Some(from), Link::Beside) => from.beside.push(to),
                (Some(from), Link::Named(name)) => drop(from.by_name.insert(name.to_owned(), to)),
                (Some(from), Link::Within) => from.within.push(to),
                (None, _) | (_, Link::Defined) => {}
            }
        }
        Self(all)
    }

    /// A cycle is one too.
    fn has_long_chain(&self) -> bool {
        let mut begins_one = vec![true; self.0.len()];
        for _ in 0..MAX_CHAIN {
            let leads_on = |it: &Subschema| {
                it.beside
                    .iter()
                    .any(|&to| begins_one.get(to) == Some(&true))
            };
            begins_one = Vec::from_iter(self.0.iter().map(leads_on));
        }
        begins_one.contains(&true)
    }

    /// Whether the errors of `value` can be listed, were it to fail every subschema.
    pub fn is_affordable(&self, value: &Value) -> bool {
        let (mut waiting, mut steps) = (vec![(0, value, 0, 0)], 0);
        while let Some((place, value, path_bytes, depth)) = waiting.pop() {
            let Some(subschema) = self.0.get(place) else {
                continue;
            };
            let before = waiting.len();
            waiting.extend(
                subschema
                    .beside
                    .iter()
                    .map(|&to| (to, value, path_bytes, depth + 1)),
            );
            let members = value.as_object().into_iter().flatten();
            let members = members.map(|(name, it)| (name.as_str(), it));
            let elements = value.as_array().into_iter().flatten().map(|it| ("", it));
            let mut looked_at = 0;
            for (name, inner) in members.chain(elements) {
                let applied = subschema
                    .by_name
                    .get(name)
                    .into_iter()
                    .chain(&subschema.within);
                waiting.extend(applied.map(|&to| (to, inner, path_bytes + name.len(), depth + 1)));
                looked_at += 1;
                if steps + waiting.len() - before > MAX_STEPS {
                    return false;
                }
            }
            // An error may hold a copy of its value.
            let copied = value.as_str().map_or(0, str::len) / 1024;
            steps += (looked_at + waiting.len() - before) * (1 + path_bytes / 256) + copied;
            if steps > MAX_STEPS || depth > MAX_DEPTH {
                return false;
            }
        }
        true
    }
}

fn words(error: ReferencingError) -> String {
    match error {
        ReferencingError::Unretrievable { uri, .. } => {
            format!("it refers to another document, and none is fetched: {uri}")
        }
        other => other.to_string(),
    }
}

#[derive(Clone, Copy)]
enum Link<'a> {
    Beside,
    Named(&'a str),
    Within,
    /// Only a reference applies it.
    Defined,
}

fn held_by(schema: &Value) -> Vec<(Link<'_>, &Value)> {
    let mut held = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let named = value.as_object().into_iter().flatten();
        let listed = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        match keyword.as_str() {
            "properties" => held.extend(named.map(|(name, it)| (Link::Named(name), it))),
            "patternProperties" => held.extend(named.map(|(_, it)| (Link::Within, it))),
            "dependencies" | "dependentSchemas" => {
                held.extend(named.map(|(_, it)| (Link::Beside, it)))
            }
            "$defs" | "definitions" => held.extend(named.map(|(_, it)| (Link::Defined, it))),
            "allOf" | "anyOf" | "else" | "if" | "not" | "oneOf" | "then" => {
                held.extend(listed.iter().map(|it| (Link::Beside, it)));
            }
            "additionalItems"
            | "additionalProperties"
            | "contains"
            | "items"
            | "prefixItems"
            | "propertyNames"
            | "unevaluatedItems"
            | "unevaluatedProperties" => {
                held.extend(listed.iter().map(|it| (Link::Within, it)));
            }
            _ => {}
        }
    }
    held
}

/// The dynamic anchor that `schema` has, and the one that it refers to. 2019-09's has no name.
fn dynamic_names(schema: &Value) -> (Option<&str>, Option<&str>) {
    let text = |keyword| schema.get(keyword).and_then(Value::as_str);
    let reference = text("$dynamicRef").or(text("$recursiveRef"));
    (
        text("$dynamicAnchor").or(schema.get("$recursiveAnchor").map(|_| "")),
        reference.and_then(|it| Some(it.split_once('#')?.1)),
    )
}
