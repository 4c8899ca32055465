//! URI templates (RFC 6570), as resource templates use them.

mod expansion;
mod found;
mod matching;
mod path;
mod syntax;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json::{JsonMap, JsonObject, Site};
use crate::message::{DecodeError, RpcError};
use crate::syntax::read::{excerpt, push_segment};
use expansion::Value;
use syntax::{Expression, Modifier, Part};

/// A URI template, with all of RFC 6570. A client expands it, and a server matches a URI against it.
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
/// | `{x*}` | a list's items between commas | needs a character, and crosses `/`, as servers mean it |
/// | `{/x*}` | a segment for each item, or for each part of a string between `/` | may be absent, and crosses `/` |
/// | `{x:3}` | the first 3 characters | takes 3 at most |
/// | `{?a,b}`, `{&a}`, `{;a}` | `name=value` for each that has one | any order; each may be absent, and others are ignored |
/// | `{?x*}`, `{&x*}`, `{;x*}` | a pair for each item of a list or a map | JSON text: the list of each `x=`, or else the map of the pairs that no variable names |
///
/// Any other list or map matches as one string, with its separators. Beyond the RFC, a name may
/// have a `-`, and `{/x*}` keeps the slashes of a string. Parsing refuses more than 4,096 bytes or 64 variables.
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

    /// The URI for these names and strings. A variable without a value is left out.
    pub fn expand(
        &self,
        values: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> String {
        let mut known = JsonMap::new();
        for (name, value) in values {
            known.insert(name.as_ref(), Value::Text(value.as_ref().to_owned()));
        }
        expansion::uri(&self.parts, &known)
    }

    /// [`Self::expand`] from a struct, a map or `json!({…})`, whose values may also be numbers,
    /// lists and maps. `None` and an empty list or map are left out.
    ///
    /// ```
    /// let template: mcp_wire::UriTemplate = "notes:{/path*}{?tag*,limit}".parse()?;
    /// let values = serde_json::json!({"path": ["a", "b"], "tag": ["x", "y"], "limit": 5});
    /// assert_eq!(template.try_expand(&values)?, "notes:/a/b?tag=x&tag=y&limit=5");
    /// # Ok::<(), mcp_wire::DecodeError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `values` is no JSON object, nests a list or a map in another, or has one for `{x:3}`.
    pub fn try_expand(&self, values: &impl Serialize) -> Result<String, DecodeError> {
        let values = JsonObject::from_serialize(values);
        self.expand_object(&values.map_err(|error| refusal(String::new(), &error.to_string()))?)
    }

    fn expand_object(&self, values: &JsonObject) -> Result<String, DecodeError> {
        let mut known = JsonMap::new();
        for variable in self.expressions().flat_map(|it| &it.variables) {
            let json = values.get(&variable.name).map_or("null", |it| it.as_json());
            let expected = match (Value::from_json(Site::root(json)), variable.modifier) {
                (Ok(Some(Value::List(_) | Value::Map(_))), Modifier::Prefix(_)) => {
                    "a string, as the template takes a prefix of it"
                }
                (Err(expected), _) => expected,
                (Ok(value), _) => {
                    known.extend(value.map(|value| (&variable.name, value)));
                    continue;
                }
            };
            let mut path = String::new();
            push_segment(&mut path, &variable.name);
            return Err(refusal(path, &format!("expected {expected}")));
        }
        Ok(expansion::uri(&self.parts, &known))
    }

    /// The decoded values in `uri`, if it has this template's form. For one template, the time
    /// is linear in the length of `uri`.
    ///
    /// Where it can be split in several ways, an earlier variable takes as much as it can. It does
    /// not match if a variable would have two values, or one that is not UTF-8.
    ///
    /// Any value can hold `/` or `..` once decoded, so make a path of it only with [`Self::relative_path`].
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

    /// Makes a path of a matched value. Joined to a folder, it stays in that folder, unless a symbolic link
    /// there leads out.
    ///
    /// ```
    /// use mcp_wire::UriTemplate;
    ///
    /// let template: UriTemplate = "notes://{name}".parse()?;
    /// let values = template.match_uri("notes://..%2F..%2Fsecret").ok_or("no match")?;
    /// assert!(UriTemplate::relative_path(values.get("name").unwrap()).is_err());
    /// assert_eq!(UriTemplate::relative_path("a/./b.md")?, std::path::Path::new("a/b.md"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// -32602 if it is empty or absolute, or has `..`, a backslash, a drive such as `C:` or a control
    /// character. On Windows also for any other `:`, and for a device such as `NUL`.
    pub fn relative_path(value: &str) -> Result<PathBuf, DecodeError> {
        path::relative(value).map_err(|found| {
            let value = excerpt(value, 64);
            let reason = format!("expected a relative path, found {found} in \"{value}\"");
            refusal(String::new(), &reason)
        })
    }
}

fn refusal(path: String, reason: &str) -> DecodeError {
    DecodeError::new(RpcError::INVALID_PARAMS, path, reason)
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
