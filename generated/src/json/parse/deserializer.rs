//! serde's view of our reader.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{Deserializer, Error, Visitor};

use super::access::Items;
use super::mismatch::DISGUISED_NUMBER;
use super::scalar::{self, Key, Spelt, Want, by_want};
use super::{Mismatch, swallowed};
use crate::syntax::RAW_MARKER;
use crate::syntax::read::scan::trusted_string_end;
use crate::syntax::read::{Reader, Step, Stop, unquote};

/// The strings that have escapes, by their offsets. They are made ahead so that serde borrows every
/// string, and the address of one that it refuses tells which it is.
pub struct Unescaped(BTreeMap<usize, String>);

impl Unescaped {
    pub fn of(json: &str) -> Self {
        let (mut found, mut end) = (BTreeMap::new(), 0);
        while let Some(distance) = json.get(end..).and_then(|rest| rest.find('"')) {
            let start = end + distance;
            end = trusted_string_end(json.as_bytes(), start);
            if let Cow::Owned(text) = unquote(json.get(start..end).unwrap_or_default()) {
                found.insert(start, text);
            }
        }
        Self(found)
    }
}

pub struct Parser<'de> {
    pub reader: Reader<'de>,
    json: &'de str,
    /// Set where strings are coerced.
    unescaped: Option<&'de Unescaped>,
    /// The offsets, in order, of the nulls and numbers to hand to a buffer in a form that is taken
    /// and refused as they are, but that an error tells from them.
    disguised: &'de [usize],
}

impl<'de> Parser<'de> {
    pub fn new(json: &'de str, unescaped: Option<&'de Unescaped>, disguised: &'de [usize]) -> Self {
        let reader = Reader::new(json);
        Self {
            reader,
            json,
            unescaped,
            disguised,
        }
    }

    /// The offset of the very value or key that `mismatch` is about, if it tells.
    pub fn culprit(&self, mismatch: &Mismatch) -> Option<usize> {
        if mismatch.is_disguised {
            return self.disguised.first().copied();
        }
        let address = mismatch.address?;
        let mut unescaped = self.unescaped.into_iter().flat_map(|it| &it.0);
        if let Some((&at, _)) = unescaped.find(|(_, text)| text.as_ptr().addr() == address) {
            return Some(at);
        }
        let quote = address.checked_sub(self.json.as_ptr().addr() + 1)?;
        (self.json.as_bytes().get(quote) == Some(&b'"')).then_some(quote)
    }

    /// Takes a step of the reader, which on checked JSON stops only at the depth limit.
    #[inline]
    pub fn step<T>(
        &mut self,
        step: impl FnOnce(&mut Reader<'de>) -> Step<T>,
    ) -> Result<T, Mismatch> {
        step(&mut self.reader).map_err(|Stop| self.stopped())
    }

    #[cold]
    fn stopped(&self) -> Mismatch {
        let fault = self.reader.fault();
        Mismatch::custom(fault.describe(self.json)).at(fault.at)
    }

    fn visit<V: Visitor<'de>>(&mut self, want: Want, visitor: V) -> Result<V::Value, Mismatch> {
        match self.token(want)? {
            Token::Null => visitor.visit_unit(),
            Token::DisguisedNull => visitor.visit_none(),
            Token::Boolean(value) => visitor.visit_bool(value),
            Token::Number(digits) => scalar::number(digits, want, visitor),
            Token::DisguisedNumber => visitor.visit_f64(DISGUISED_NUMBER),
            Token::String(text) => match self.unescaped.and_then(|_| Spelt::in_text(&text, want)) {
                Some(spelt) => spelt.visit(want, visitor),
                None => scalar::string(text, visitor),
            },
            Token::Array => Items::within(self, b'[', |items| visitor.visit_seq(items)),
            Token::Object => Items::within(self, b'{', |items| visitor.visit_map(items)),
        }
    }

    /// Moves past a scalar, and stays before a bracket.
    fn token(&mut self, want: Want) -> Result<Token<'de>, Mismatch> {
        let at = self.reader.mark().at;
        let is_disguised = want == Want::Any && self.disguised.binary_search(&at).is_ok();
        Ok(match self.reader.peek() {
            b'"' => match self.unescaped.and_then(|it| it.0.get(&at)) {
                Some(text) => self
                    .step(Reader::skip)
                    .map(|_| Token::String(text.into()))?,
                None => Token::String(self.step(Reader::string)?),
            },
            b'[' => Token::Array,
            b'{' => {
                swallowed::forget_reasons();
                Token::Object
            }
            b't' | b'f' => Token::Boolean(self.step(Reader::value)?),
            _ if self.reader.null() => match is_disguised {
                true => Token::DisguisedNull,
                false => Token::Null,
            },
            _ => match self.step(|reader| reader.number("a value"))? {
                _ if is_disguised => Token::DisguisedNumber,
                digits => Token::Number(digits),
            },
        })
    }
}

enum Token<'de> {
    Null,
    DisguisedNull,
    Boolean(bool),
    Number(&'de str),
    DisguisedNumber,
    String(Cow<'de, str>),
    Array,
    Object,
}

impl<'de> Deserializer<'de> for &mut Parser<'de> {
    type Error = Mismatch;

    by_want!();

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.reader.null() {
            true => visitor.visit_none(),
            false => visitor.visit_some(self),
        }
    }

    /// Arguments and params are always an object, also for a type that takes none.
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.reader.is_at_root() && self.reader.peek() == b'{' {
            true => self.deserialize_ignored_any(visitor),
            false => self.visit(Want::Other, visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        if name != RAW_MARKER {
            return visitor.visit_newtype_struct(self);
        }
        let start = self.step(Reader::skip)?.start;
        let member = (RAW_MARKER, self.reader.since(start));
        visitor.visit_map(MapDeserializer::new(std::iter::once(member)))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.reader.peek() {
            b'"' => Key(self.step(Reader::string)?).deserialize_enum(name, variants, visitor),
            b'{' => {
                let object = self.json.get(self.reader.offset()..).unwrap_or_default();
                let outcome = Items::within(self, b'{', |items| {
                    visitor.visit_enum(MapAccessDeserializer::new(items))
                });
                outcome.map_err(|mismatch| mismatch.of_enum(object, variants))
            }
            _ => self.visit(Want::Other, visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.step(Reader::skip)?;
        visitor.visit_unit()
    }
}
