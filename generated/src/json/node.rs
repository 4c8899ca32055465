//! A tree over compact JSON that was checked earlier, for the work that needs one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde_json::Value;

use super::parse::exact_number;
use super::split::item_end;
use crate::syntax::read::scan::byte;
use crate::syntax::read::{Decimal, unquote};

pub type Members<'a> = Vec<(Cow<'a, str>, Node<'a>)>;

#[derive(Clone)]
pub enum Node<'a> {
    Null,
    Boolean(bool),
    Number(&'a str),
    /// With its quotes and escapes.
    String(&'a str),
    Array(Vec<Node<'a>>),
    Object(Members<'a>),
}

impl<'a> Node<'a> {
    pub fn new(json: &'a str) -> Self {
        Self::take(&mut &*json)
    }

    /// It goes into a container, as to find that one's end first would scan each level once more.
    fn take(rest: &mut &'a str) -> Self {
        match byte(rest.as_bytes(), 0) {
            b'"' => Self::String(item(rest)),
            b'[' => Self::Array(children(rest, Self::take)),
            b'{' => Self::Object(children(rest, |rest| {
                let key = unquote(item(rest));
                advance(rest, ":".len());
                (key, Self::take(rest))
            })),
            _ => match item(rest) {
                "null" => Self::Null,
                "true" => Self::Boolean(true),
                "false" => Self::Boolean(false),
                number => Self::Number(number),
            },
        }
    }

    /// The last member named `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else {
            return None;
        };
        let found = members.iter().rfind(|(found, _)| found == key);
        found.map(|(_, value)| value)
    }

    pub fn as_str(&self) -> Option<Cow<'a, str>> {
        match self {
            Self::String(quoted) => Some(unquote(quoted)),
            _ => None,
        }
    }

    pub fn into_value(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Boolean(value) => value.into(),
            Self::Number(text) => exact_number(text).map_or_else(|| text.into(), Value::from),
            Self::String(quoted) => unquote(quoted).into(),
            Self::Array(elements) => elements.into_iter().map(Self::into_value).collect(),
            Self::Object(members) => members
                .into_iter()
                .map(|(key, value)| (key, value.into_value()))
                .collect(),
        }
    }
}

fn advance<'a>(rest: &mut &'a str, length: usize) -> &'a str {
    let (taken, left) = rest.split_at_checked(length).unwrap_or((rest, ""));
    *rest = left;
    taken
}

fn item<'a>(rest: &mut &'a str) -> &'a str {
    advance(rest, item_end(rest.as_bytes(), 0).unwrap_or(rest.len()))
}

fn children<'a, T>(rest: &mut &'a str, take: impl Fn(&mut &'a str) -> T) -> Vec<T> {
    let mut children = Vec::new();
    // Each round starts at the opening bracket or at a comma.
    while matches!(advance(rest, 1), "[" | "{" | ",") {
        if !rest.starts_with([']', '}']) {
            children.push(take(rest));
        }
    }
    children
}

fn by_key<'m, 'a>(members: &'m Members<'a>) -> BTreeMap<&'m str, &'m Node<'a>> {
    let mut by_key = BTreeMap::new();
    by_key.extend(members.iter().map(|(key, value)| (&**key, value)));
    by_key
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Boolean(a), Self::Boolean(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b || Decimal::new(a) == Decimal::new(b),
            (Self::String(a), Self::String(b)) => a == b || unquote(a) == unquote(b),
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => by_key(a) == by_key(b),
            _ => false,
        }
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => formatter.write_str("null"),
            Self::Boolean(value) => value.fmt(formatter),
            Self::Number(text) | Self::String(text) => formatter.write_str(text),
            Self::Array(elements) => {
                formatter.write_char('[')?;
                for (index, element) in elements.iter().enumerate() {
                    write!(formatter, "{}{element}", comma(index))?;
                }
                formatter.write_char(']')
            }
            Self::Object(members) => {
                formatter.write_char('{')?;
                for (index, (key, value)) in members.iter().enumerate() {
                    write!(formatter, "{}{}:{value}", comma(index), Value::from(&**key))?;
                }
                formatter.write_char('}')
            }
        }
    }
}
