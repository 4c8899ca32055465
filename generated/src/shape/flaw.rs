//! How one value breaks its shape, leaving aside what it holds.

use super::{Bounds, Shape, Union};
use crate::json::Cursor;
use crate::syntax::read::scan::same_bytes;
use crate::syntax::read::{Decimal, excerpt, unquote, whole};

#[derive(Clone, Copy)]
pub enum Flaw {
    Kind,
    Unlisted,
    /// The limit, then the measure.
    Below(f64, f64),
    Above(f64, f64),
}

pub const MISSING: &str = "expected this member, found none";

impl Bounds {
    #[inline]
    pub fn flaw(self, measure: impl FnOnce() -> f64) -> Option<Flaw> {
        if self.0.is_none() && self.1.is_none() {
            return None;
        }
        let measure = measure();
        let below = self.0.filter(|&min| measure < min);
        let above = self.1.filter(|&max| measure > max);
        (below.map(|min| Flaw::Below(min, measure))).or(above.map(|max| Flaw::Above(max, measure)))
    }
}

/// Whether checked JSON is the string `text`.
#[inline]
pub fn is_text(json: &str, text: &str) -> bool {
    let has_escape = |inner: &[u8]| inner.iter().fold(false, |met, &next| met | (next == b'\\'));
    match json.as_bytes() {
        [b'"', inner @ .., _] if same_bytes(inner, text.as_bytes()) => !has_escape(inner),
        // An escape is longer than what it stands for.
        [b'"', inner @ .., _] => {
            inner.len() > text.len() && has_escape(inner) && unquote(json) == text
        }
        _ => false,
    }
}

/// Whether a checked number is an integer that is too short to pass 64 bits.
#[inline]
pub fn is_short_integer(number: &str) -> bool {
    number.len() <= 18
        && number
            .bytes()
            .all(|next| matches!(next, b'0'..=b'9' | b'-'))
}

impl Shape {
    /// Whether a value that starts with `first` is of the right kind.
    #[inline]
    pub fn admits(&self, first: u8) -> bool {
        match self {
            Self::Any => true,
            Self::Boolean => matches!(first, b't' | b'f'),
            Self::Integer(_) | Self::Number(_) | Self::Code(_) => {
                matches!(first, b'-' | b'0'..=b'9')
            }
            Self::String(_) | Self::Listed(_) | Self::Text(_) => first == b'"',
            Self::Array(..) => first == b'[',
            Self::Map(_) | Self::Object(_) => first == b'{',
            Self::Nullable(_) | Self::Kept(_) | Self::Union(_) => self.holds_one_that_admits(first),
        }
    }

    #[inline(never)]
    fn holds_one_that_admits(&self, first: u8) -> bool {
        match self {
            Self::Nullable(inner) => first == b'n' || inner.admits(first),
            Self::Kept(inner) => inner.admits(first),
            Self::Union(union) => union.arms.iter().any(|arm| arm.shape.admits(first)),
            _ => false,
        }
    }

    /// The flaw of checked `json`. Of an array or an object only the kind is judged.
    pub fn flaw(&self, json: &str) -> Option<Flaw> {
        let number = || json.parse().unwrap_or_default();
        match self {
            _ if !self.admits(json.bytes().next()?) => Some(Flaw::Kind),
            Self::Integer(_) if !is_short_integer(json) && !Decimal::new(json).is_whole() => {
                Some(Flaw::Kind)
            }
            Self::Integer(bounds) | Self::Number(bounds) => bounds.flaw(number),
            Self::String(bounds) => bounds.flaw(|| unquote(json).chars().count() as f64),
            Self::Listed(values) => {
                (!values.iter().any(|text| is_text(json, text))).then_some(Flaw::Unlisted)
            }
            Self::Text(text) => (!is_text(json, text)).then_some(Flaw::Kind),
            Self::Code(code) => (whole(json) != Some((*code).into())).then_some(Flaw::Kind),
            _ => None,
        }
    }

    fn expectation(&self) -> String {
        match self {
            Self::Any => "any value".to_owned(),
            Self::Boolean => "a boolean".to_owned(),
            Self::Integer(_) => "an integer".to_owned(),
            Self::Number(_) => "a number".to_owned(),
            Self::String(_) | Self::Listed(_) => "a string".to_owned(),
            Self::Text(text) => format!("{text:?}"),
            Self::Code(code) => code.to_string(),
            Self::Array(..) => "an array".to_owned(),
            Self::Map(_) | Self::Object(_) => "an object".to_owned(),
            Self::Nullable(inner) | Self::Kept(inner) => inner.expectation(),
            Self::Union(union) => {
                let arms = union.arms.iter();
                let mut kinds: Vec<_> = arms.map(|arm| arm.shape.expectation()).collect();
                kinds.dedup();
                kinds.join(" or ")
            }
        }
    }
}

impl Flaw {
    /// Whether reading keeps such a value all the same.
    pub fn is_tolerated(self) -> bool {
        !matches!(self, Self::Kind)
    }

    pub fn describe(self, shape: &Shape, json: &str) -> String {
        let unit = match shape {
            Shape::String(_) => " characters",
            Shape::Array(..) => " items",
            _ => "",
        };
        match (self, shape) {
            (Self::Below(min, found), _) => format!("expected at least {min}{unit}, found {found}"),
            (Self::Above(max, found), _) => format!("expected at most {max}{unit}, found {found}"),
            (Self::Unlisted, Shape::Listed(values)) => {
                format!("expected one of {values:?}, found {}", found(json))
            }
            _ => format!("expected {}, found {}", shape.expectation(), found(json)),
        }
    }
}

impl Union {
    /// For a value that no arm takes: its tag's key, if that is to blame.
    pub fn wrong_tag(&self, value: Cursor<'_>) -> Option<&'static str> {
        let (key, _) = self.tag?;
        self.candidates(value).next().is_none().then_some(key)
    }

    /// Why no arm takes `value`.
    pub fn describe_stray(&self, value: Cursor<'_>) -> String {
        let Some(key) = self.wrong_tag(value) else {
            return "expected a member that tells the variant, found none".to_owned();
        };
        let mut tags: Vec<_> = self.arms.iter().flat_map(|arm| arm.tags).collect();
        tags.dedup();
        let tag = value.get(key).map(|tag| found(tag.json()));
        let tag = tag.as_deref().unwrap_or("none");
        format!("expected one of {tags:?}, found {tag}")
    }
}

fn found(json: &str) -> String {
    match json.bytes().next() {
        Some(b'[') => "an array".to_owned(),
        Some(b'{') => "an object".to_owned(),
        _ => excerpt(json, 40),
    }
}
