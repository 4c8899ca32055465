//! Hands numbers and strings to a visitor, as the kind of value that it asked for.

use std::borrow::Cow;

use serde::de::{Deserializer, Error, IntoDeserializer, Visitor};
use serde_json::Number;

use super::Mismatch;
use crate::json::site::boolean;
use crate::syntax::read::{Reader, whole};

/// What a type asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Want {
    Any,
    Boolean,
    Integer,
    Wide,
    /// By way of an `f64` it would be rounded twice.
    Single,
    Float,
    Other,
}

pub fn number<'de, V: Visitor<'de>>(
    digits: &str,
    want: Want,
    visitor: V,
) -> Result<V::Value, Mismatch> {
    match want == Want::Any && !is_plain(digits) {
        true => Ok(exact_number(digits)
            .ok_or_else(out_of_range)?
            .deserialize_any(visitor)?),
        false => typed_number(digits, want, visitor),
    }
}

/// serde_json can miss the nearest `f64` by a digit. With `arbitrary_precision` it keeps them all.
pub fn exact_number(digits: &str) -> Option<Number> {
    let nearest = digits.parse().ok();
    let theirs = digits.parse::<Number>().ok();
    let theirs = theirs.filter(|number| number.as_f64().is_none_or(|it| Some(it) == nearest));
    theirs.or_else(|| Number::from_f64(nearest?))
}

fn out_of_range() -> Mismatch {
    Mismatch::custom("number out of range")
}

/// Whether it is an integer of 64 bits with no other way to spell it.
fn is_plain(digits: &str) -> bool {
    digits.parse::<u64>().is_ok() || digits.parse::<i64>().is_ok_and(|number| number < 0)
}

pub fn typed_number<'de, V: Visitor<'de>>(
    digits: &str,
    want: Want,
    visitor: V,
) -> Result<V::Value, Mismatch> {
    if want == Want::Single {
        if let Some(single) = digits.parse().ok().filter(|it: &f32| it.is_finite()) {
            return visitor.visit_f32(single);
        }
    }
    let wants_integer = matches!(want, Want::Integer | Want::Wide);
    let integer = (wants_integer || is_plain(digits))
        .then(|| whole(digits))
        .flatten();
    if let Some(unsigned) = integer.and_then(|integer| integer.try_into().ok()) {
        return visitor.visit_u64(unsigned);
    }
    if let Some(signed) = integer.and_then(|integer| integer.try_into().ok()) {
        return visitor.visit_i64(signed);
    }
    match (want, integer, digits.parse(), digits.parse::<f64>()) {
        (Want::Wide, Some(signed), ..) => visitor.visit_i128(signed),
        (Want::Wide, _, Ok(unsigned), _) => visitor.visit_u128(unsigned),
        (Want::Wide, ..) if digits.parse() == Ok(i128::MIN) => visitor.visit_i128(i128::MIN),
        (.., Ok(float)) if float.is_finite() => visitor.visit_f64(float),
        _ => Err(out_of_range()),
    }
}

/// A number or a boolean that is written in a string.
pub enum Spelt<'t> {
    Boolean(bool),
    Number(&'t str),
}

impl<'t> Spelt<'t> {
    pub fn in_text(text: &'t str, want: Want) -> Option<Self> {
        match want {
            Want::Boolean => boolean(text).map(Self::Boolean),
            Want::Integer | Want::Wide | Want::Single | Want::Float => {
                Reader::run(text, |reader| reader.number(""))
                    .ok()
                    .map(Self::Number)
            }
            Want::Any | Want::Other => None,
        }
    }

    pub fn visit<'de, V: Visitor<'de>>(self, want: Want, visitor: V) -> Result<V::Value, Mismatch> {
        match self {
            Self::Boolean(value) => visitor.visit_bool(value),
            Self::Number(digits) => typed_number(digits, want, visitor),
        }
    }
}

pub fn string<'de, V: Visitor<'de>>(text: Cow<'de, str>, visitor: V) -> Result<V::Value, Mismatch> {
    match text {
        Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
        Cow::Owned(text) => visitor.visit_string(text),
    }
}

/// Implements `Deserializer`'s plain methods by a method `visit(want, visitor)`.
macro_rules! by_want {
    () => {
        by_want! {
            Any: deserialize_any();
            Boolean: deserialize_bool();
            Integer: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64();
            Integer: deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64();
            Wide: deserialize_i128() deserialize_u128();
            Single: deserialize_f32();
            Float: deserialize_f64();
            Other: deserialize_seq() deserialize_map() deserialize_tuple(usize);
            Other: deserialize_tuple_struct(&'static str, usize);
            Other: deserialize_struct(&'static str, &'static [&'static str]);
            Other: deserialize_char() deserialize_str() deserialize_string();
            Other: deserialize_bytes() deserialize_byte_buf() deserialize_identifier();
        }
    };
    ($($want:ident: $($method:ident($($argument:ty),*))*;)+) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $argument,)* visitor: V) -> Result<V::Value, Mismatch> {
            self.visit(Want::$want, visitor)
        }
    )*)+};
}

pub(super) use by_want;

/// An object's key, which stands for a number or a boolean where a map has such keys.
pub struct Key<'de>(pub Cow<'de, str>);

impl<'de> Key<'de> {
    fn visit<V: Visitor<'de>>(self, want: Want, visitor: V) -> Result<V::Value, Mismatch> {
        match Spelt::in_text(&self.0, want) {
            // `1.0` is no key of a map of integers, in which it would silently replace `1`.
            Some(spelt) if want == Want::Integer => spelt.visit(Want::Float, visitor),
            Some(Spelt::Boolean(_)) if self.0.contains(char::is_uppercase) => {
                string(self.0, visitor)
            }
            Some(spelt) => spelt.visit(want, visitor),
            None => string(self.0, visitor),
        }
    }
}

impl<'de> Deserializer<'de> for Key<'de> {
    type Error = Mismatch;

    by_want!();

    serde::forward_to_deserialize_any!(unit unit_struct ignored_any);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_enum(self.0.into_deserializer())
    }
}
