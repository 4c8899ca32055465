//! serde's view of our reader.

use std::borrow::Cow;

use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{Deserializer, Error, Visitor};

use super::access::Items;
use super::scalar::{self, Key, Spelt, Want, by_want};
use super::{Embedded, Mends, Mismatch};
use crate::syntax::RAW_MARKER;
use crate::syntax::read::{Reader, Step, Stop, whole};

pub struct Parser<'m, 'de> {
    pub reader: Reader<'de>,
    json: &'de str,
    /// Set where strings are coerced.
    embedded: Option<&'de Embedded>,
    mends: &'m mut Mends,
}

impl<'m, 'de> Parser<'m, 'de> {
    pub fn new(json: &'de str, embedded: Option<&'de Embedded>, mends: &'m mut Mends) -> Self {
        let reader = Reader::new(json);
        Self {
            reader,
            json,
            embedded,
            mends,
        }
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
            Token::Boolean(value) => visitor.visit_bool(value),
            Token::Number(digits, want) => scalar::number(digits, want, visitor),
            Token::String(text) => scalar::string(text, visitor),
            Token::Spelt(text) => match Spelt::in_text(&text, want) {
                Some(spelt) => spelt.visit(want, visitor),
                None => scalar::string(text, visitor),
            },
            Token::Array => Items::within(self, b'[', |items| visitor.visit_seq(items)),
            Token::Object => Items::within(self, b'{', |items| visitor.visit_map(items)),
            Token::Embedded(json) => {
                // One level is enough, and it bounds the depth.
                static NONE: Embedded = Embedded::new();
                let outcome =
                    Parser::new(json, Some(&NONE), &mut Mends::default()).visit(want, visitor);
                outcome.map_err(|mismatch| mismatch.inside(json))
            }
        }
    }

    /// Moves past a scalar, and stays before a bracket.
    fn token(&mut self, want: Want) -> Result<Token<'de>, Mismatch> {
        let at = self.reader.mark().at;
        Ok(match self.reader.peek() {
            b'"' => {
                let text = self.step(Reader::string)?;
                self.string(at, text, want)
            }
            b'[' => Token::Array,
            b'{' => Token::Object,
            b't' | b'f' => Token::Boolean(self.step(Reader::value)?),
            _ if self.reader.null() => Token::Null,
            _ => {
                let digits = self.step(|reader| reader.number("a value"))?;
                let is_mended = want == Want::Any
                    && digits.contains(['.', 'e', 'E'])
                    && whole(digits).is_some()
                    && self.mends.number(at);
                Token::Number(digits, if is_mended { Want::Integer } else { want })
            }
        })
    }

    fn string(&mut self, at: usize, text: Cow<'de, str>, want: Want) -> Token<'de> {
        let Some(embedded) = self.embedded else {
            return Token::String(text);
        };
        let json = embedded
            .get(&at)
            .filter(|_| matches!(want, Want::Collection | Want::Any));
        let holds_json = json.is_some() || Spelt::in_text(&text, want).is_some();
        match json {
            _ if !holds_json || (want == Want::Any && !self.mends.string(at, &text)) => {
                Token::String(text)
            }
            Some(json) => Token::Embedded(json),
            None => Token::Spelt(text),
        }
    }
}

enum Token<'de> {
    Null,
    Boolean(bool),
    Number(&'de str, Want),
    String(Cow<'de, str>),
    /// A string that stands for a number or a boolean.
    Spelt(Cow<'de, str>),
    /// The list or object in a string.
    Embedded(&'de str),
    Array,
    Object,
}

impl<'de> Deserializer<'de> for &mut Parser<'_, 'de> {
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
            b'{' => Items::within(self, b'{', |items| {
                visitor.visit_enum(MapAccessDeserializer::new(items))
            }),
            _ => self.visit(Want::Other, visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.step(Reader::skip)?;
        visitor.visit_unit()
    }
}
