//! Values into a URI, by RFC 6570's appendix A.

use std::borrow::Cow;

use super::syntax::{Expression, Modifier, Operator, Part, Variable};
use crate::json::{JsonMap, Site};
use crate::syntax::percent;

pub enum Value {
    Text(String),
    List(Vec<String>),
    Map(Vec<(String, String)>),
}

impl Value {
    /// `None` for what counts as undefined. The error says what was expected instead.
    pub fn from_json(site: Site<'_>) -> Result<Option<Self>, &'static str> {
        let text = |site: Site<'_>| match site.value.peek() {
            b'[' | b'{' => Err("no list or map inside another"),
            _ => {
                Ok((site.value.string()).map_or_else(|| site.value.json().into(), Cow::into_owned))
            }
        };
        let mut items = site
            .children()
            .filter(|it| it.value.peek() != b'n')
            .peekable();
        Ok(Some(match site.value.peek() {
            b'n' | b'[' | b'{' if items.peek().is_none() => return Ok(None),
            b'[' => Self::List(items.map(text).collect::<Result<_, _>>()?),
            b'{' => {
                let pair = |it: Site<'_>| Ok((it.name().unwrap_or_default().into(), text(it)?));
                Self::Map(items.map(pair).collect::<Result<_, &str>>()?)
            }
            _ => Self::Text(text(site)?),
        }))
    }
}

#[inline]
pub fn uri(parts: &[Part], values: &JsonMap<Value>) -> String {
    let mut uri = String::new();
    for part in parts {
        match part {
            Part::Literal { encoded, .. } => uri.push_str(encoded),
            Part::Expression(Expression {
                operator,
                variables,
            }) => {
                let mut lead = operator.first;
                for variable in variables {
                    if let Some(value) = values.get(&variable.name) {
                        uri.push_str(std::mem::replace(&mut lead, operator.separator));
                        uri.push_str(&operator.expand(variable, value));
                    }
                }
            }
        }
    }
    uri
}

impl Operator {
    fn expand(self, variable: &Variable, value: &Value) -> String {
        let is_exploded = variable.modifier == Modifier::Explode;
        let kept = match value {
            _ if self.keeps_reserved => percent::RESERVED,
            Value::Text(_) if is_exploded && self.first == "/" => "/",
            _ => "",
        };
        let encode = |text: &str| {
            let mut encoded = String::new();
            percent::encode(text, kept, &mut encoded);
            encoded
        };
        let pair = |name: &str, value: String| match value.is_empty() && self.separator == ";" {
            true => name.to_owned(),
            false => format!("{name}={value}"),
        };
        let named = |value: String| match self.is_named {
            true => pair(&variable.name, value),
            false => value,
        };
        let items = match value {
            Value::Text(text) => vec![encode(self.prefix(text, variable.modifier))],
            Value::List(items) => Vec::from_iter(items.iter().map(|it| encode(it))),
            Value::Map(pairs) if is_exploded => {
                let pairs = pairs.iter().map(|(key, it)| pair(&encode(key), encode(it)));
                return Vec::from_iter(pairs).join(self.separator);
            }
            Value::Map(pairs) => {
                Vec::from_iter(pairs.iter().flat_map(|(key, it)| [encode(key), encode(it)]))
            }
        };
        match is_exploded {
            true => Vec::from_iter(items.into_iter().map(named)).join(self.separator),
            false => named(items.join(",")),
        }
    }

    /// Where escapes are kept, one counts as a character.
    fn prefix(self, text: &str, modifier: Modifier) -> &str {
        let Modifier::Prefix(length) = modifier else {
            return text;
        };
        let starts = text.char_indices().map(|(at, _)| at);
        let mut starts =
            starts.filter(|&at| !self.keeps_reserved || percent::is_boundary(text, at));
        starts
            .nth(length)
            .and_then(|end| text.get(..end))
            .unwrap_or(text)
    }
}
