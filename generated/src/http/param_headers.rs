use std::collections::HashSet;
use std::sync::Arc;

use crate::json::{JsonValue, Node};
use crate::shape::Violation;
use crate::syntax::read::{excerpt, push_segment};

const KEYWORD: &str = "x-mcp-header";

/// Far more than HTTP servers accept. Each costs a search of the arguments.
const MAX_HEADERS: usize = 1000;

/// Keywords whose value is data, in which `x-mcp-header` is only a key.
const DATA: &[&str] = &["const", "default", "enum", "examples"];

/// Keywords whose value has schemas under names of the author's choosing.
const NAMED_SCHEMAS: &[&str] = &[
    "$defs",
    "definitions",
    "dependentSchemas",
    "patternProperties",
    "properties",
];

/// The arguments of one tool that are mirrored in `Mcp-Param-*` headers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParamHeaders(pub(super) Vec<ParamHeader>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ParamHeader {
    /// The header's name after `Mcp-Param-`.
    pub name: String,
    /// The keys that lead to the argument, shared with its siblings.
    pub keys: Vec<Arc<str>>,
}

impl ParamHeaders {
    /// For a tool without such arguments, or for any other request.
    pub const fn none() -> Self {
        Self(Vec::new())
    }

    /// Reads the `x-mcp-header` annotations of a tool's `input_schema`.
    ///
    /// # Errors
    ///
    /// If one breaks the specification's rules, or there are more than 1,000. A client must then
    /// leave the tool out.
    pub fn from_input_schema(schema: &JsonValue) -> Result<Self, Violation> {
        let mut search = Search::default();
        search.schema(&Node::new(schema.as_json()), Some(Vec::new()))?;
        Ok(Self(search.headers))
    }

    /// [`Self::from_input_schema`], with an error that names the tool.
    pub(crate) fn of_tool(name: &str, schema: &JsonValue) -> Result<Self, Violation> {
        Self::from_input_schema(schema).map_err(|fault| Violation {
            path: format!("/inputSchema{}", fault.path),
            reason: format!("{}, in the tool `{}`", fault.reason, excerpt(name, 80)),
        })
    }
}

#[derive(Default)]
struct Search {
    path: String,
    lowercase_names: HashSet<String>,
    headers: Vec<ParamHeader>,
}

impl Search {
    fn at(
        &mut self,
        key: &str,
        step: impl FnOnce(&mut Self) -> Result<(), Violation>,
    ) -> Result<(), Violation> {
        let length = self.path.len();
        push_segment(&mut self.path, key);
        step(self)?;
        self.path.truncate(length);
        Ok(())
    }

    /// `keys` leads to this schema's argument, if only `properties` led here.
    fn schema(&mut self, schema: &Node<'_>, keys: Option<Vec<Arc<str>>>) -> Result<(), Violation> {
        match schema {
            Node::Array(schemas) => (0usize..).zip(schemas).try_for_each(|(index, schema)| {
                self.at(&index.to_string(), |search| search.schema(schema, None))
            }),
            Node::Object(keywords) => {
                let mut is_annotated = false;
                keywords.iter().try_for_each(|(keyword, value)| {
                    self.at(keyword, |search| {
                        if keyword == KEYWORD && std::mem::replace(&mut is_annotated, true) {
                            return Err(search.unmet(value, "a property that has no other"));
                        }
                        search.keyword(schema, keyword, value, keys.as_deref())
                    })
                })
            }
            _ => Ok(()),
        }
    }

    fn keyword(
        &mut self,
        schema: &Node<'_>,
        keyword: &str,
        value: &Node<'_>,
        keys: Option<&[Arc<str>]>,
    ) -> Result<(), Violation> {
        match value {
            _ if keyword == KEYWORD => self.annotation(schema, value, keys),
            _ if DATA.contains(&keyword) => Ok(()),
            Node::Object(schemas) if NAMED_SCHEMAS.contains(&keyword) => {
                schemas.iter().try_for_each(|(key, schema)| {
                    let keys = keys
                        .filter(|_| keyword == "properties")
                        .map(|keys| [keys, &[Arc::from(&**key)]].concat());
                    self.at(key, |search| search.schema(schema, keys))
                })
            }
            _ => self.schema(value, None),
        }
    }

    fn annotation(
        &mut self,
        schema: &Node<'_>,
        name: &Node<'_>,
        keys: Option<&[Arc<str>]>,
    ) -> Result<(), Violation> {
        let is_token =
            |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        let text = name.as_str().unwrap_or_default();
        let expected = match keys {
            None | Some([]) => "a property that only `properties` lead to",
            _ if text.is_empty() || !text.bytes().all(is_token) => "a name that is an HTTP token",
            _ if !is_primitive(schema) => "a property whose `type` is string, integer or boolean",
            _ if !self.lowercase_names.insert(text.to_ascii_lowercase()) => {
                "a name that no other property has, in any case"
            }
            _ if self.headers.len() == MAX_HEADERS => "room within the limit of 1,000 headers",
            Some(keys) => {
                self.headers.push(ParamHeader {
                    name: text.into_owned(),
                    keys: keys.to_vec(),
                });
                return Ok(());
            }
        };
        Err(self.unmet(name, expected))
    }

    fn unmet(&self, name: &Node<'_>, expected: &str) -> Violation {
        Violation {
            path: self.path.clone(),
            reason: format!("{} needs {expected}", excerpt(&name.to_string(), 40)),
        }
    }
}

/// An optional argument may add `null`, for which no header is sent.
fn is_primitive(schema: &Node<'_>) -> bool {
    let types = match schema.get("type") {
        Some(Node::Array(types)) => types.iter().collect(),
        single => Vec::from_iter(single),
    };
    let names = types
        .into_iter()
        .map(|name| name.as_str().unwrap_or_default());
    let mut names = names.filter(|name| name != "null").peekable();
    names.peek().is_some() && names.all(|name| ["string", "integer", "boolean"].contains(&&*name))
}
