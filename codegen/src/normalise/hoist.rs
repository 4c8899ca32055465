//! Gives each inline struct, enum and union a name and a definition. Equal ones share it.

use heck::ToUpperCamelCase;
use serde_json::Value;

use super::Flat;
use crate::Error;
use crate::error::Place;
use crate::input::config::Config;
use crate::input::document::{Document, entries, list, reference_to, take, without_descriptions};
use crate::input::files::NAMING;

pub fn hoist(
    flat: &mut Flat,
    document: &Document,
    config: &Config,
    revision: &str,
) -> Result<(), Error> {
    let mut names: Vec<String> = flat.definitions.keys().cloned().collect();
    // The base's shapes keep the names that they have without an extension.
    names.sort_by_key(|name| document.is_added(name));
    let is_list = |name: &&String| flat.schema(name)["type"] == "array" && !document.is_added(name);
    let lists = names.iter().filter(is_list);
    let lists = lists
        .map(|name| (without_descriptions(flat.schema(name)), name.clone()))
        .collect();
    let mut hoister = Hoister {
        flat,
        document,
        config,
        revision,
        hoisted: Vec::new(),
        lists,
    };
    names.iter().try_for_each(|name| hoister.definition(name))
}

struct Hoister<'a> {
    flat: &'a mut Flat,
    document: &'a Document,
    config: &'a Config,
    revision: &'a str,
    /// The shapes that were given a name, without their prose.
    hoisted: Vec<(Value, String)>,
    /// The definitions that are lists, since a union spells those out again.
    lists: Vec<(Value, String)>,
}

/// The member of a definition in which an inline shape stands.
#[derive(Clone, Copy)]
struct Site<'a> {
    owner: &'a str,
    key: &'a str,
}

pub fn nullable(schema: &Value) -> Option<&Value> {
    match list(&schema["oneOf"]) {
        [value, null] | [null, value] if null["type"] == "null" && value["type"] != "null" => {
            Some(value)
        }
        _ => None,
    }
}

fn needs_name(schema: &Value) -> bool {
    let is_union = schema.get("oneOf").is_some() && nullable(schema).is_none();
    is_union || schema.get("properties").is_some() || schema.get("enum").is_some()
}

impl Hoister<'_> {
    fn definition(&mut self, owner: &str) -> Result<(), Error> {
        let mut schema = self.flat.schema(owner).clone();
        let place = self.flat.place_of(owner);
        let keys: Vec<String> = entries(&schema["properties"])
            .into_iter()
            .map(|(key, _)| key.clone())
            .collect();
        for key in &keys {
            let place = place.join("properties").join(key);
            if schema["properties"][key].get("const").is_none() {
                // A renamed member's type keeps its name, and so its entries and its family.
                let (renamed, member) = (
                    &self.config.conversions.renamed,
                    &mut schema["properties"][key],
                );
                let key = renamed.first_key(self.revision, owner, key);
                self.inline(member, Site { owner, key }, &place)?;
            }
        }
        self.children(&mut schema, Site { owner, key: "Item" }, &place)?;
        if let Some(definition) = self.flat.definitions.get_mut(owner) {
            definition.schema = schema;
        }
        Ok(())
    }

    fn children(&mut self, schema: &mut Value, site: Site<'_>, place: &Place) -> Result<(), Error> {
        for keyword in ["items", "additionalProperties"] {
            if let Some(child) = schema.get_mut(keyword) {
                self.inline(child, site, &place.join(keyword))?;
            }
        }
        let arms = schema.get_mut("oneOf").and_then(Value::as_array_mut);
        for (index, arm) in arms.into_iter().flatten().enumerate() {
            let bare = without_descriptions(arm);
            if let Some((_, name)) = self.lists.iter().find(|(shape, _)| *shape == bare) {
                *arm = reference_to(name);
                continue;
            }
            // Inline structs in one union are told apart by their constant, or by their place.
            let members = entries(&arm["properties"]);
            let label = members
                .iter()
                .find_map(|(_, member)| member["const"].as_str());
            let key = match (needs_name(arm), label) {
                (true, Some(label)) => label.to_owned(),
                (true, None) if index > 0 => format!("{}{}", site.key, index + 1),
                _ => site.key.to_owned(),
            };
            self.inline(
                arm,
                Site { key: &key, ..site },
                &place.join("anyOf").join(index),
            )?;
        }
        Ok(())
    }

    fn inline(&mut self, schema: &mut Value, site: Site<'_>, place: &Place) -> Result<(), Error> {
        if schema.get("const").is_some() {
            return place
                .join("const")
                .fail("cannot honour `const` except on a member of an object");
        }
        if !needs_name(schema) {
            return self.children(schema, site, place);
        }
        let name = self.name(schema, site, place)?;
        let description = take(schema, "description");
        *schema = reference_to(&name);
        if let Some(description) = description {
            schema["description"] = description;
        }
        Ok(())
    }

    fn name(&mut self, schema: &Value, site: Site<'_>, place: &Place) -> Result<String, Error> {
        let bare = without_descriptions(schema);
        let listed = self
            .config
            .naming
            .inline
            .name(&format!("{}.{}", site.owner, site.key));
        // Other revisions define a method's params by name, and conversions go by name.
        let is_params = site.key == "params";
        let equal = self
            .hoisted
            .iter()
            .find(|(shape, name)| *shape == bare && (!is_params || Some(name) == listed.as_ref()));
        if let Some((_, name)) = equal.cloned() {
            self.add_descriptions(&name, schema);
            return Ok(name);
        }
        let titled = || {
            schema["title"]
                .as_str()
                .map(camel_case)
                .filter(|title| title.starts_with(char::is_alphabetic))
        };
        let is_free = |name: &String| self.hoisted.iter().all(|(_, taken)| taken != name);
        let last_part = site.key.rsplit('/').next().unwrap_or_default();
        let name = listed.or_else(titled).filter(is_free);
        let name = name.unwrap_or_else(|| format!("{}{}", site.owner, camel_case(last_part)));
        if let Some(taken) = self.flat.definitions.get(&name) {
            return place.fail(format!(
                "name clash: this shape would be `{name}`, like {}. Name it under `inline` in schema/{NAMING}",
                taken.place
            ));
        }
        self.hoisted.push((bare, name.clone()));
        self.flat.add(&name, schema.clone(), place.clone());
        if let Some(definition) = self.flat.definitions.get_mut(&name) {
            definition.published = Some(self.document.respell(schema));
        }
        self.definition(&name)?;
        Ok(name)
    }

    /// A shape that serves several members says what each of them says.
    fn add_descriptions(&mut self, name: &str, other: &Value) {
        let Some(definition) = self.flat.definitions.get_mut(name) else {
            return;
        };
        let add = |schema: &mut Value, other: &Value| {
            let known = schema["description"].as_str().unwrap_or_default();
            if let Some(more) = other["description"]
                .as_str()
                .filter(|more| !known.contains(more))
            {
                schema["description"] = format!("{known}\n\n{more}").trim_start().into();
            }
        };
        add(&mut definition.schema, other);
        for (key, member) in entries(&other["properties"]) {
            add(&mut definition.schema["properties"][key], member);
        }
    }
}

fn camel_case(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii_alphanumeric(), " ")
        .to_upper_camel_case()
}
