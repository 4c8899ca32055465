//! Which subschemas apply which, to bound what a schema can cost.
//!
//! The validator decides whether a value fits in time that it bounds itself. But it recurses along
//! references, and it lists errors along every way through `anyOf`, which can double at each level.

use std::collections::{HashMap, HashSet};

use jsonschema::{Draft, ReferencingError, Registry, uri};
use serde_json::Value;

use super::pattern;

const MAX_SUBSCHEMAS: usize = 10_000;
const MAX_PATTERNS: usize = 512;
/// Of all patterns for keys, whose cost cannot be counted while they are matched.
const MAX_KEY_WIDTH: usize = 512;
/// Of subschemas that apply each other to one value.
const MAX_CHAIN: usize = 24;
/// Of the errors that may be listed. One with a long path or a large value counts for more.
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
    /// How many errors of its own it can give.
    errors: usize,
    /// Whether its branches' errors each hold a copy of their value.
    is_choice: bool,
}

/// What stands for a subschema while the graph is built.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Address(*const Value),
    /// Leads to each subschema with this dynamic anchor.
    Anchor(&'a str),
}

impl Graph {
    /// Also gives the number of patterns. The error says why the schema is refused.
    pub fn of(root: &Value) -> Result<(Self, usize), String> {
        let draft = Draft::default().detect(root);
        let registry = Registry::new().draft(draft).add(BASE, root);
        let registry = registry.and_then(|it| it.prepare()).map_err(words)?;
        let resolver = registry.resolver(uri::from_str(BASE).map_err(words)?);
        let resolver = resolver.in_subresource(draft.create_resource_ref(root));

        let mut places = HashMap::from([(Identity::Address(root), 0)]);
        let mut waiting = vec![(0, root, resolver.map_err(words)?, draft)];
        let (mut links, mut nodes) = (Vec::new(), HashMap::new());
        let (mut patterns, mut key_width) = (0, 0);
        while let Some((from, schema, resolver, draft)) = waiting.pop() {
            patterns += pattern::count(schema);
            key_width = pattern::width_for_keys(schema).saturating_add(key_width);
            nodes.insert(from, Subschema::unlinked(schema));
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
        if key_width > MAX_KEY_WIDTH {
            return Err("its patterns for keys are too large".to_owned());
        }
        let nodes = (0..places.len()).map(|place| nodes.remove(&place).unwrap_or_default());
        let graph = Self::linked(Vec::from_iter(nodes), links);
        match graph.has_long_chain() {
            true => Err(format!(
                "more than {MAX_CHAIN} subschemas apply each other to one value"
            )),
            false => Ok((graph, patterns)),
        }
    }

    fn linked(mut all: Vec<Subschema>, links: Vec<(usize, Link<'_>, usize)>) -> Self {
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

    pub fn has_property(&self) -> impl Fn(&str) -> bool {
        let names = self.0.iter().flat_map(|it| it.by_name.keys());
        let names = HashSet::<_>::from_iter(names.map(String::as_str));
        move |name| names.contains(name)
    }

    /// Whether the errors of `value` can be listed, were it to fail every subschema.
    pub fn is_affordable(&self, value: &Value) -> bool {
        let mut waiting = vec![Visit {
            value,
            place: 0,
            path_bytes: 0,
            depth: 0,
            is_copied: false,
        }];
        let mut steps = 0;
        while let Some(mut visit) = waiting.pop() {
            let Some(subschema) = self.0.get(visit.place) else {
                continue;
            };
            let members = visit.value.as_object().into_iter().flatten();
            let members = members.map(|(name, it)| (name.as_str(), it));
            let children = members.chain(
                visit
                    .value
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|it| ("", it)),
            );
            let copied = if visit.is_copied {
                bulk(visit.value)
            } else {
                0
            };
            let each = 1 + (visit.path_bytes + copied) / 256;
            let fans_out = 1 + subschema.within.len();
            let here = subschema.errors + subschema.beside.len();
            steps = (here.saturating_mul(each))
                .saturating_add(
                    children
                        .clone()
                        .count()
                        .saturating_mul(fans_out * (1 + visit.path_bytes / 256)),
                )
                .saturating_add(steps);
            if steps > MAX_STEPS || visit.depth > MAX_DEPTH {
                return false;
            }
            visit.depth += 1;
            visit.is_copied |= subschema.is_choice;
            waiting.extend(
                subschema
                    .beside
                    .iter()
                    .map(|&place| Visit { place, ..visit }),
            );
            for (name, value) in children {
                let path_bytes = visit.path_bytes + name.len();
                let applied = subschema
                    .by_name
                    .get(name)
                    .into_iter()
                    .chain(&subschema.within);
                waiting.extend(applied.map(|&place| Visit {
                    value,
                    place,
                    path_bytes,
                    ..visit
                }));
            }
        }
        true
    }
}

/// A subschema applied to a value.
#[derive(Clone, Copy)]
struct Visit<'v> {
    value: &'v Value,
    place: usize,
    path_bytes: usize,
    depth: usize,
    is_copied: bool,
}

impl Subschema {
    fn unlinked(schema: &Value) -> Self {
        let errors = |(keyword, value): (&String, &Value)| match keyword.as_str() {
            "required" | "dependentRequired" | "dependencies" => bulk(value) / 32,
            // Their errors hold a part of the schema.
            "enum" => bulk(value).min(4096) / 256 + 1,
            "not" | "const" => bulk(value) / 256 + 1,
            "description" | "title" | "default" | "properties" | "items" => 0,
            _ => 1,
        };
        Self {
            errors: schema
                .as_object()
                .into_iter()
                .flatten()
                .map(errors)
                .sum::<usize>()
                .max(1),
            is_choice: schema.get("anyOf").or(schema.get("oneOf")).is_some(),
            ..Self::default()
        }
    }
}

/// About how many bytes it takes in memory.
pub fn bulk(value: &Value) -> usize {
    32 + match value {
        Value::String(text) => text.len(),
        Value::Array(elements) => elements.iter().map(bulk).sum(),
        Value::Object(members) => members.iter().map(|(key, it)| key.len() + bulk(it)).sum(),
        _ => 0,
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
