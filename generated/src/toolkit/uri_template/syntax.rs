//! A template's text as literals and expressions.

use crate::message::{DecodeError, RpcError};
use crate::syntax::percent;
use crate::syntax::read::excerpt;

/// A match costs the URI's length times the template's, and a client's templates are a peer's.
const MAX_BYTES: usize = 4096;
const MAX_VARIABLES: usize = 64;

#[derive(Clone, PartialEq, Eq)]
pub enum Part {
    Literal { written: String, encoded: String },
    Expression(Expression),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Expression {
    pub operator: Operator,
    pub variables: Vec<Variable>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub modifier: Modifier,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modifier {
    None,
    /// `:3`
    Prefix(usize),
    /// `*`
    Explode,
}

impl Modifier {
    #[inline]
    pub fn max_chars(self) -> usize {
        match self {
            Self::Prefix(length) => length,
            Self::None | Self::Explode => usize::MAX,
        }
    }
}

/// A column of the table in RFC 6570's appendix A.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operator {
    pub first: &'static str,
    pub separator: &'static str,
    pub is_named: bool,
    pub keeps_reserved: bool,
}

impl Operator {
    /// The operator that `inside` starts with, and what follows it.
    #[inline]
    fn split(inside: &str) -> (Self, &str) {
        let mut rest = inside.chars();
        let sign = rest.next();
        let (first, separator, names) = match sign {
            Some('+') => ("", ",", rest.as_str()),
            Some('#') => ("#", ",", rest.as_str()),
            Some('.') => (".", ".", rest.as_str()),
            Some('/') => ("/", "/", rest.as_str()),
            Some(';') => (";", ";", rest.as_str()),
            Some('?') => ("?", "&", rest.as_str()),
            Some('&') => ("&", "&", rest.as_str()),
            _ => ("", ",", inside),
        };
        let operator = Self {
            first,
            separator,
            is_named: matches!(sign, Some(';' | '?' | '&')),
            keeps_reserved: matches!(sign, Some('+' | '#')),
        };
        (operator, names)
    }
}

#[inline]
fn refuse<T>(expected: &str, found: &str) -> Result<T, DecodeError> {
    let reason = format!(
        "a URI template needs {expected}, found `{}`",
        excerpt(found, 40)
    );
    // Templates are a server's, so the fault is never in a request.
    Err(DecodeError::new(
        RpcError::INTERNAL_ERROR,
        String::new(),
        &reason,
    ))
}

#[inline]
pub fn parse(text: &str) -> Result<Vec<Part>, DecodeError> {
    if text.len() > MAX_BYTES {
        return refuse("to be within the limit of 4,096 bytes", text);
    }
    let (mut parts, mut variables, mut rest) = (Vec::new(), 0, text);
    while !rest.is_empty() {
        let (literal, from_brace) = rest.split_at(rest.find(['{', '}']).unwrap_or(rest.len()));
        if !literal.is_empty() {
            let (written, mut encoded) = (literal.to_owned(), String::new());
            percent::encode(literal, percent::RESERVED, &mut encoded);
            parts.push(Part::Literal { written, encoded });
            rest = from_brace;
            continue;
        }
        let Some((inside, after)) = rest.strip_prefix('{').and_then(|open| open.split_once('}'))
        else {
            return refuse("its braces in pairs", rest);
        };
        let expression = expression(inside)?;
        variables += expression.variables.len();
        parts.push(Part::Expression(expression));
        rest = after;
    }
    match variables > MAX_VARIABLES {
        true => refuse("to be within the limit of 64 variables", text),
        false => Ok(parts),
    }
}

#[inline]
fn expression(inside: &str) -> Result<Expression, DecodeError> {
    let (operator, names) = Operator::split(inside);
    let mut variables = Vec::new();
    for written in names.split(',') {
        let (name, modifier) = match (written.split_once(':'), written.strip_suffix('*')) {
            (Some((name, digits)), _) => (name, prefix(digits)),
            (None, Some(name)) => (name, Some(Modifier::Explode)),
            (None, None) => (written, Some(Modifier::None)),
        };
        if !name.split('.').all(is_word) {
            let expected = "names of letters, digits, `_` and escapes, with single dots between";
            return refuse(expected, &format!("{{{inside}}}"));
        }
        let Some(modifier) = modifier else {
            return refuse("a length of 1 to 9999 after `:`", &format!("{{{inside}}}"));
        };
        let name = name.to_owned();
        variables.push(Variable { name, modifier });
    }
    Ok(Expression {
        operator,
        variables,
    })
}

fn prefix(digits: &str) -> Option<Modifier> {
    let length = digits.parse().ok().filter(|length| *length < 10_000);
    let is_plain = digits.starts_with(|first| matches!(first, '1'..='9'));
    length.filter(|_| is_plain).map(Modifier::Prefix)
}

fn is_word(word: &str) -> bool {
    let is_allowed = |(at, byte): (usize, u8)| match byte {
        b'%' => percent::escape_at(word.as_bytes(), at).is_some(),
        // RFC 6570 has no `-` in a name, but servers write it and the SDKs take it.
        _ => byte.is_ascii_alphanumeric() || b"_-".contains(&byte),
    };
    !word.is_empty() && word.bytes().enumerate().all(is_allowed)
}
