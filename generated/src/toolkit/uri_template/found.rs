//! The values of a match, from the pieces of the URI that the variables have taken.

use super::UriTemplate;
use super::syntax::{Modifier, Variable};
use crate::json::{JsonMap, JsonObject, JsonValue};
use crate::syntax::percent;

/// Each method gives `None` if the URI does not match after all.
#[derive(Default)]
pub struct Found {
    /// Each with whether it may be only the start of the value.
    texts: JsonMap<(String, bool)>,
    lists: JsonMap<Vec<String>>,
    /// The pairs that no variable names, by the exploded variable that takes them.
    maps: JsonMap<JsonMap<String>>,
}

impl Found {
    pub fn value(&mut self, variable: &Variable, encoded: &str) -> Option<()> {
        let text = percent::decode(encoded)?;
        let is_cut = variable.modifier == Modifier::Prefix(text.chars().count());
        let Some(known) = self.texts.get_mut(&variable.name) else {
            self.texts.insert(&variable.name, (text, is_cut));
            return Some(());
        };
        let mut other = (text, is_cut);
        if (other.0.len(), !other.1) > (known.0.len(), !known.1) {
            std::mem::swap(known, &mut other);
        }
        let (shorter, is_cut) = other;
        (known.0 == shorter || (is_cut && known.0.starts_with(&shorter))).then_some(())
    }

    /// `text` has `name=value` pairs, which any expression with this separator may have named.
    pub fn pairs(&mut self, template: &UriTemplate, separator: &str, text: &str) -> Option<()> {
        let expressions = template.expressions();
        let own = expressions.filter(|it| it.operator.separator == separator);
        let variables = Vec::from_iter(own.flat_map(|it| &it.variables));
        let mut others = Vec::new();
        for pair in text.split(separator).filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let mut named = variables.iter().filter(|it| it.name == name).peekable();
            if named.peek().is_none() {
                others.push((name, value));
                continue;
            }
            let decoded = percent::decode(value)?;
            let length = decoded.chars().count();
            let variable = named.find(|it| length <= it.modifier.max_chars())?;
            match (variable.modifier, self.lists.get_mut(name)) {
                (Modifier::Explode, Some(list)) => list.push(decoded),
                (Modifier::Explode, None) => drop(self.lists.insert(name, vec![decoded])),
                _ => self.value(variable, value)?,
            }
        }
        let mut exploded = variables
            .iter()
            .filter(|it| it.modifier == Modifier::Explode);
        if let Some(variable) = exploded.find(|it| self.lists.get(&it.name).is_none()) {
            let mut map = self.maps.remove(&variable.name).unwrap_or_default();
            for (key, value) in others {
                let is_new = (map.insert(percent::decode(key)?, percent::decode(value)?)).is_none();
                is_new.then_some(())?;
            }
            self.maps
                .extend((!map.is_empty()).then_some((&variable.name, map)));
        }
        Some(())
    }

    /// A list or a map is JSON text, as in a prompt's arguments.
    pub fn into_values(self) -> JsonMap<String> {
        let texts = self.texts.into_iter().map(|(name, (text, _))| (name, text));
        let maps =
            (self.maps.into_iter()).map(|(name, it)| (name, JsonObject::from_iter(it).to_string()));
        let lists =
            (self.lists.into_iter()).map(|(name, it)| (name, JsonValue::from(it).to_string()));
        maps.chain(lists).chain(texts).collect()
    }
}
