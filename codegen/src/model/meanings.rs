//! Finds what `conversions.toml` says of one revision, and checks that it fits.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{ConstantPresence, Definition, Kind, Revision, Struct, Type};
use crate::Error;
use crate::error::Place;
use crate::input::config::Config;
pub use crate::input::conversions::{Handling, Meaning};
use crate::input::files::CONVERSIONS;

/// By the Rust name of the type.
#[derive(Default)]
pub struct Meanings {
    pub objects: BTreeMap<String, Meaning>,
    pub members: BTreeMap<(String, String), Handling>,
    pub retired_codes: Vec<(i64, Option<i64>)>,
}

impl Revision {
    /// The first struct with this meaning.
    pub fn meaning(&self, meaning: &Meaning) -> Option<(&Definition, &Struct)> {
        self.definitions.values().find_map(|definition| {
            let found = self.meanings.objects.get(&definition.rust_name);
            match &definition.kind {
                Kind::Struct(body) if found == Some(meaning) => Some((definition, body)),
                _ => None,
            }
        })
    }
}

/// A stand-in's JSON, cut at its placeholders. It is left open for further members.
pub struct Template {
    pub tag: String,
    pub keys: Vec<String>,
    /// Text and the name of a member, in turn.
    pub pieces: Vec<String>,
}

impl Template {
    pub fn of(block: &Map<String, Value>) -> Self {
        let tag = block
            .get("type")
            .and_then(Value::as_str)
            .unwrap_or_default();
        let others = block.iter().filter(|(key, _)| *key != "type");
        let members = others.map(|(key, value)| format!("{}:{value},", Value::from(&**key)));
        let json = format!(
            r#"{{"type":{},{}"#,
            Value::from(tag),
            members.collect::<String>()
        );
        let (mut pieces, mut rest) = (Vec::new(), &*json);
        while let Some((text, name, after)) = placeholder(rest) {
            pieces.extend([text.to_owned(), name.to_owned()]);
            rest = after;
        }
        pieces.push(rest.to_owned());
        let names = pieces.iter().skip(1).step_by(2);
        Self {
            tag: tag.to_owned(),
            keys: block.keys().chain(names).cloned().collect(),
            pieces,
        }
    }
}

/// The first `{name}`, with what stands before and after it.
fn placeholder(json: &str) -> Option<(&str, &str, &str)> {
    json.match_indices('{').find_map(|(at, _)| {
        let (name, after) = json[at + 1..].split_once('}')?;
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
        is_name.then_some((&json[..at], name, after))
    })
}

/// `meaning` with each placeholder of its stand-ins under the name that `key_of` gives.
fn respelled(meaning: &Meaning, key_of: &dyn Fn(&str) -> String) -> Meaning {
    fn respell(value: &mut Value, key_of: &dyn Fn(&str) -> String) {
        match value {
            Value::Object(members) => members.values_mut().for_each(|it| respell(it, key_of)),
            Value::String(text) => {
                let (mut done, mut rest) = (String::new(), &**text);
                while let Some((before, name, after)) = placeholder(rest) {
                    done += &format!("{before}{{{}}}", key_of(name));
                    rest = after;
                }
                *text = done + rest;
            }
            _ => {}
        }
    }
    let mut meaning = meaning.clone();
    if let Meaning::StandIns(blocks) = &mut meaning {
        let values = blocks.iter_mut().flat_map(Map::values_mut);
        values.for_each(|value| respell(value, key_of));
    }
    meaning
}

impl Meaning {
    /// The members that the crate's code for it works with.
    pub fn needs(&self) -> Vec<&str> {
        match self {
            Self::RequestParams => vec!["_meta"],
            Self::Modes(usual) => vec![usual],
            Self::Initialize => vec!["protocolVersion", "serverInfo"],
            Self::Discover => vec!["supportedVersions", "_meta"],
            Self::Error => vec!["code"],
            Self::ErrorResponse => vec!["id"],
            Self::TitledChoice => vec!["oneOf"],
            Self::RequestMeta | Self::Capabilities | Self::StandIns(_) => Vec::new(),
        }
    }
}

fn check_object(
    revision: &Revision,
    body: &Struct,
    meaning: &Meaning,
    place: &Place,
) -> Result<(), Error> {
    if let Some(key) = meaning.needs().into_iter().find(|key| !body.declares(key)) {
        return place.fail(format!(
            "stale entry: in {} the type has no `{key}`",
            revision.name
        ));
    }
    let Meaning::StandIns(blocks) = meaning else {
        return Ok(());
    };
    let is_text = |name: &&String| {
        let field = body.field(name).filter(|field| field.is_argument());
        field.is_some_and(|field| matches!(revision.resolve(&field.ty), Type::String(_)))
    };
    for template in blocks.iter().map(Template::of) {
        if template.tag.is_empty() {
            return place.fail("a stand-in needs a `type`");
        }
        let mut names = template.pieces.iter().skip(1).step_by(2);
        if let Some(name) = names.find(|name| !is_text(name)) {
            return place.fail(format!(
                "stale entry: in {} `{name}` is no required string",
                revision.name
            ));
        }
    }
    Ok(())
}

fn fits(revision: &Revision, body: &Struct, key: &str, handling: Handling, content: &str) -> bool {
    let ty = |key| body.field(key).map(|field| revision.resolve(&field.ty));
    match handling {
        Handling::Items | Handling::Words => matches!(ty(key), Some(Type::List(..))),
        Handling::Subschemas => matches!(ty(key), Some(Type::Map(_))),
        Handling::Fields => matches!(ty(key), Some(Type::Map(_))) && body.declares("required"),
        Handling::Structured => matches!(ty(content), Some(Type::List(..))),
        _ => true,
    }
}

pub fn find(revision: &Revision, config: &Config) -> Result<Meanings, Error> {
    let (table, root) = (&config.conversions, Place::root(CONVERSIONS));
    let mut meanings = Meanings::default();
    for (name, definition) in &revision.definitions {
        let (Kind::Struct(body) | Kind::Kept(body)) = &definition.kind else {
            continue;
        };
        let key_of = |key: &str| table.renamed.key_in(name, key, |key| body.declares(key));
        if let Some(meaning) = table.objects.get(name) {
            let meaning = respelled(meaning, &key_of);
            check_object(revision, body, &meaning, &root.join("objects").join(name))?;
            meanings
                .objects
                .insert(definition.rust_name.clone(), meaning);
        }
        let constants = body.constants.iter().map(|constant| &constant.key);
        for key in constants.chain(body.fields.iter().map(|field| &field.key)) {
            let entry = format!("{name}.{key}");
            let Some(&handling) = table.members.get(&entry) else {
                continue;
            };
            // To leave out a constant would say the value that is implied in its place.
            let is_fixed = body
                .constant(key)
                .is_some_and(|it| it.presence == ConstantPresence::Required);
            let is_implied = is_fixed && config.reading.implied.get(&entry).is_some();
            let handling = if is_implied {
                Handling::Essential
            } else {
                handling
            };
            if !fits(revision, body, key, handling, &key_of("content")) {
                let reason = format!(
                    "stale entry: it does not fit the member's type in {}",
                    revision.name
                );
                return root.join("members").join(entry).fail(reason);
            }
            meanings
                .members
                .insert((definition.rust_name.clone(), key.clone()), handling);
        }
    }
    for (index, retired) in table.retired_codes.iter().enumerate() {
        if !config
            .revisions
            .iter()
            .any(|entry| entry.name == retired.since)
        {
            let reason = format!("stale entry: there is no revision {}", retired.since);
            return root.join("retired_codes").join(index).fail(reason);
        }
        if retired.since <= revision.name {
            meanings.retired_codes.push((retired.code, retired.now));
        }
    }
    Ok(meanings)
}
