//! URI templates (RFC 6570), as resource templates use them.

mod matching;
mod syntax;

use std::fmt;
use std::str::FromStr;

use serde::de::DeserializeOwned;

use crate::json::JsonMap;
use crate::message::DecodeError;
use crate::syntax::percent;
use syntax::{Expression, Part};

/// A URI template (RFC 6570) whose values are strings. A client expands it, and a server matches
/// a URI against it.
///
/// ```
/// use mcp_wire::UriTemplate;
///
/// let template: UriTemplate = "notes://{folder}/{+path}{?lang,rev}".parse()?;
/// let uri = template.expand([("folder", "my work"), ("path", "a/b.md"), ("rev", "2")]);
/// assert_eq!(uri, "notes://my%20work/a/b.md?rev=2");
///
/// let values = template.match_uri(&uri).ok_or("no match")?;
/// assert_eq!(values.get("folder").unwrap(), "my work");
/// assert_eq!(values.get("lang"), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// | expression | expands to | in a match |
/// |---|---|---|
/// | `{x}` | the value, encoded | needs a character, and stops at `/`, `?` and `#` |
/// | `{+x}` | the value, with `/` and the like kept | needs a character, and crosses `/` |
/// | `{/x}`, `{.x}`, `{#x}` | that sign and the value, or nothing | may be absent |
/// | `{/x*}` | a segment for each part of the value between `/` | may be absent, and crosses `/` |
/// | `{?a,b}`, `{&a}`, `{;a}` | `name=value` for each that has one | any order; each may be absent, and others are ignored |
///
/// Parsing refuses other modifiers, and more than 4,096 bytes or 64 variables.
#[derive(Clone, PartialEq, Eq)]
pub struct UriTemplate {
    text: String,
    parts: Vec<Part>,
}

impl UriTemplate {
    /// The template as it was written.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The names of its variables, in the order in which they stand.
    #[inline]
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let variables = self.expressions().flat_map(|found| &found.variables);
        variables.map(|variable| variable.name.as_str())
    }

    #[inline]
    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.parts.iter().filter_map(|part| match part {
            Part::Literal { .. } => None,
            Part::Expression(expression) => Some(expression),
        })
    }

    /// The URI for these names and values. A variable without a value is left out.
    pub fn expand(
        &self,
        values: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> String {
        let mut known = JsonMap::new();
        for (name, value) in values {
            known.insert(name.as_ref(), value.as_ref());
        }
        let mut uri = String::new();
        for part in &self.parts {
            match part {
                Part::Literal { encoded, .. } => uri.push_str(encoded),
                Part::Expression(expression) => expression.expand(&known, &mut uri),
            }
        }
        uri
    }

    /// The decoded values in `uri`, if it has this template's form. For one template, the time
    /// is linear in the length of `uri`.
    ///
    /// Where it can be split in several ways, an earlier variable takes as much as it can. It does
    /// not match if a variable would have two values, or one that is not UTF-8.
    ///
    /// Any value can hold `/` or `..` once decoded, so check it before you use it as a path.
    #[inline]
    pub fn match_uri(&self, uri: &str) -> Option<JsonMap<String>> {
        matching::values(self, uri)
    }

    /// [`Self::match_uri`] into a type of your own, in which `"20"` can be a number.
    ///
    /// # Errors
    ///
    /// -32602 with the variable's name, if `uri` matches and its values do not fit.
    pub fn parse_uri<T: DeserializeOwned>(&self, uri: &str) -> Result<Option<T>, DecodeError> {
        let values = self.match_uri(uri);
        values
            .map(|values| super::parse_strings(&values, ""))
            .transpose()
    }
}

impl Expression {
    #[inline]
    fn expand(&self, values: &JsonMap<String>, uri: &mut String) {
        let operator = self.operator;
        let mut lead = operator.first;
        for variable in &self.variables {
            let Some(value) = values.get(&variable.name) else {
                continue;
            };
            uri.push_str(std::mem::replace(&mut lead, operator.separator));
            if operator.is_named {
                uri.push_str(&variable.name);
                if !value.is_empty() || operator.separator != ";" {
                    uri.push('=');
                }
            }
            let kept = match (operator.keeps_reserved, variable.is_path) {
                (true, _) => percent::RESERVED,
                (_, true) => "/",
                _ => "",
            };
            percent::encode(value, kept, uri);
        }
    }
}

impl FromStr for UriTemplate {
    type Err = DecodeError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, DecodeError> {
        let parts = syntax::parse(text)?;
        let text = text.to_owned();
        Ok(Self { text, parts })
    }
}

impl fmt::Display for UriTemplate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl fmt::Debug for UriTemplate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("UriTemplate")
            .field(&self.text)
            .finish()
    }
}
