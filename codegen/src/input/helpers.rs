//! The entries of `helpers.toml`, which explains them.

use std::fmt;

use serde::Deserialize;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HelperEntry {
    pub needs: Vec<Need>,
    pub uses: Vec<String>,
    pub only: Option<String>,
    pub converts: bool,
    pub each: Vec<Part>,
    pub rounds: bool,
    pub sets: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub enum Need {
    Type(String),
    Part(String, Part),
    /// The arguments of a struct's `new`, or a union's variants.
    Outline(String, Vec<String>),
}

/// A member, a variant or an enum's value.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct Part {
    pub name: String,
    pub is_optional: bool,
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self {
            name: text.trim_end_matches('?').to_owned(),
            is_optional: text.ends_with('?'),
        }
    }
}

impl From<String> for Need {
    fn from(text: String) -> Self {
        if let Some((name, list)) = text.strip_suffix(')').and_then(|it| it.split_once('(')) {
            let parts = list.split(',').map(str::trim).filter(|it| !it.is_empty());
            return Self::Outline(name.to_owned(), parts.map(str::to_owned).collect());
        }
        match text.split_once('.') {
            Some((name, part)) => Self::Part(name.to_owned(), part.to_owned().into()),
            None => Self::Type(text),
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(name) => formatter.write_str(name),
            Self::Part(owner, Part { name, is_optional }) => {
                write!(
                    formatter,
                    "{owner}.{name}{}",
                    if *is_optional { "?" } else { "" }
                )
            }
            Self::Outline(name, parts) => write!(formatter, "{name}({})", parts.join(", ")),
        }
    }
}
