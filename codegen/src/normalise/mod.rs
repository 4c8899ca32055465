//! The second stage: the flat form that typify models well, with no `allOf` and no inline type.
//! It uses `input`.

mod extension;
mod hoist;
mod protocol;
mod roles;
mod sides;
mod simplify;

pub use extension::extend;
pub use hoist::nullable;
pub use roles::{Part, Roles};
pub use sides::{Sender, Side};

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::Error;
use crate::error::Place;
use crate::input::config::Config;
use crate::input::document::{Document, entries, list, referent, take, types};
use crate::input::files::{ERRATA, NAMING};

pub struct Flat {
    pub definitions: BTreeMap<String, FlatDefinition>,
    pub place: Place,
    pub roles: Roles,
    pub sides: Vec<Side>,
    /// The definition that answers each request.
    pub results: BTreeMap<String, String>,
}

pub struct FlatDefinition {
    pub schema: Value,
    /// The schema to show in the docs, if the file has one.
    pub published: Option<Value>,
    pub place: Place,
}

pub fn normalise(document: &Document, config: &Config, revision: &str) -> Result<Flat, Error> {
    let mut flat = Flat {
        definitions: BTreeMap::new(),
        place: document.place.clone(),
        roles: Roles::of(document, &config.naming),
        sides: Vec::new(),
        results: BTreeMap::new(),
    };
    for (name, published) in entries(&document.definitions) {
        let place = document.place_of(name);
        let mut schema = simplify::simplify(document, published, &place)?;
        if is_any_json(document, name, &schema, config, &place)? {
            schema = json!({});
        }
        let published = Some(published.clone());
        flat.definitions.insert(
            name.clone(),
            FlatDefinition {
                schema,
                published,
                place,
            },
        );
    }
    flat.check_cycles()?;
    protocol::keep_input_responses_a_union(&mut flat);
    protocol::strip_envelopes(&mut flat)?;
    hoist::hoist(&mut flat, document, config, revision)?;
    protocol::add_sides(&mut flat, &config.naming)?;
    add_aliases(&mut flat, config);
    Ok(flat)
}

/// Checks a hand-written type against its definition, and says whether that is any JSON at all.
fn is_any_json(
    document: &Document,
    name: &str,
    schema: &Value,
    config: &Config,
    place: &Place,
) -> Result<bool, Error> {
    let Some(shared) = config.naming.shared.get(name) else {
        return Ok(false);
    };
    let options = list(&schema["oneOf"]).iter().chain([schema]);
    let mut outline: Vec<&str> = entries(&schema["properties"])
        .into_iter()
        .map(|(key, _)| &**key)
        .collect();
    if outline.is_empty() {
        let resolved = options
            .map(|option| referent(option).map_or(option, |name| &document.definitions[name]));
        outline = resolved.flat_map(types).collect();
        outline.sort_unstable();
    }
    if outline != shared.outline {
        return place.fail(format!(
            "the hand-written {} is made for {:?} and this has {outline:?}. If the schema is wrong, list this revision in an erratum in schema/{ERRATA}. If not, update the type, then `shared` in schema/{NAMING}",
            shared.rust_type, shared.outline
        ));
    }
    Ok(outline == ["array", "boolean", "null", "number", "object", "string"])
}

fn add_aliases(flat: &mut Flat, config: &Config) {
    let aliases = &config.naming.aliases;
    for alias in aliases.keys() {
        let Some((owner, key)) = aliases
            .peek(alias)
            .and_then(|member| member.split_once('.'))
        else {
            continue;
        };
        let Some(mut schema) = flat.schema(owner)["properties"].get(key).cloned() else {
            continue;
        };
        take(&mut schema, "description");
        schema["description"] = format!("The type of {{@link {owner}.{key}}}.").into();
        aliases.get(alias);
        if !flat.definitions.contains_key(alias) {
            flat.add(
                alias,
                schema,
                Place::root(NAMING).join("aliases").join(alias),
            );
        }
    }
}

impl Flat {
    /// The schema of definition `name`, or `null`.
    pub fn schema(&self, name: &str) -> &Value {
        self.definitions
            .get(name)
            .map_or(&Value::Null, |definition| &definition.schema)
    }

    /// The definition that `name` stands for, through any aliases.
    pub fn resolve<'a>(&'a self, name: &'a str) -> &'a str {
        referent(self.schema(name)).map_or(name, |target| self.resolve(target))
    }

    fn place_of(&self, name: &str) -> Place {
        let defined = self.definitions.get(name);
        defined.map_or_else(
            || self.place.join(name),
            |definition| definition.place.clone(),
        )
    }

    fn add(&mut self, name: &str, schema: Value, place: Place) {
        let published = None;
        self.definitions.insert(
            name.to_owned(),
            FlatDefinition {
                schema,
                published,
                place,
            },
        );
    }

    /// A Rust alias cannot hold itself, so a cycle must pass through a struct or a union.
    fn check_cycles(&self) -> Result<(), Error> {
        for (name, definition) in &self.definitions {
            let (mut schema, mut seen) = (&definition.schema, BTreeSet::new());
            loop {
                let inner = match referent(schema) {
                    Some(target) if target == name => {
                        return definition
                            .place
                            .fail("the definition is made of nothing but itself");
                    }
                    Some(target) => seen.insert(target).then(|| self.schema(target)),
                    None => nullable(schema)
                        .or(schema.get("items"))
                        .or(schema.get("additionalProperties")),
                };
                let Some(inner) = inner else { break };
                schema = inner;
            }
        }
        Ok(())
    }
}
