//! Takes a user's type to our writer, and refuses what serde_json would write as something else.

use serde::ser::{self, Error as _, Serialize};
use serde_json::{Error, Result};

use super::compound::Compound;
use super::raw::{self, TEXT};
use super::writer::{Writer, require_finite};
use crate::syntax::read::Reader;
use crate::syntax::{NUMBER_MARKER, RAW_MARKER};

/// What becomes of the `.0` of a whole `f64`.
#[derive(Clone, Copy, PartialEq)]
pub enum Fractions {
    Dropped,
    Kept,
}

/// What the next string is.
#[derive(Clone, Copy)]
enum Next {
    String,
    OurJson,
    /// The text of serde_json's `RawValue` or `Number`.
    ForeignJson,
}

pub struct Serializer {
    pub writer: Writer,
    fractions: Fractions,
    next: Next,
}

impl Serializer {
    #[inline]
    pub fn new(json: String, fractions: Fractions) -> Self {
        Self {
            writer: Writer::new(json),
            fractions,
            next: Next::String,
        }
    }

    #[inline(never)]
    fn text(&mut self, text: &str) -> Result<()> {
        match std::mem::replace(&mut self.next, Next::String) {
            Next::String => self.writer.string(text),
            Next::OurJson => self.writer.json.push_str(text),
            Next::ForeignJson => self.foreign_json(text)?,
        }
        Ok(())
    }

    #[cold]
    fn foreign_json(&mut self, text: &str) -> Result<()> {
        let compact = Reader::run(text, Reader::raw);
        self.writer.json += &compact.map_err(|fault| Error::custom(fault.describe(text)))?;
        Ok(())
    }

    fn float(&mut self, number: impl Serialize + Into<f64> + Copy) -> Result<()> {
        require_finite(number.into())?;
        self.writer.number(number)?;
        if self.fractions == Fractions::Dropped && self.writer.json.ends_with(".0") {
            self.writer
                .json
                .truncate(self.writer.json.len() - ".0".len());
        }
        Ok(())
    }

    #[inline]
    fn word(&mut self, word: &str) -> Result<()> {
        self.writer.json.push_str(word);
        Ok(())
    }

    /// Opens the object that holds an enum's variant.
    fn variant(&mut self, name: &str) -> &mut Self {
        self.writer.json.push('{');
        self.writer.string(name);
        self.writer.json.push(':');
        self
    }
}

macro_rules! integers {
    ($($method:ident($integer:ty) as $wide:ty),*) => {$(
        #[inline]
        fn $method(self, integer: $integer) -> Result<()> {
            self.writer.number(<$wide>::from(integer))
        }
    )*};
}

type Name = &'static str;

impl<'w> ser::Serializer for &'w mut Serializer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'w>;
    type SerializeTuple = Compound<'w>;
    type SerializeTupleStruct = Compound<'w>;
    type SerializeTupleVariant = Compound<'w>;
    type SerializeMap = Compound<'w>;
    type SerializeStruct = Compound<'w>;
    type SerializeStructVariant = Compound<'w>;

    integers!(
        serialize_i8(i8) as i64,
        serialize_i16(i16) as i64,
        serialize_i32(i32) as i64,
        serialize_i64(i64) as i64,
        serialize_i128(i128) as i128,
        serialize_u8(u8) as u64,
        serialize_u16(u16) as u64,
        serialize_u32(u32) as u64,
        serialize_u64(u64) as u64,
        serialize_u128(u128) as u128
    );

    fn serialize_f32(self, number: f32) -> Result<()> {
        self.float(number)
    }

    fn serialize_f64(self, number: f64) -> Result<()> {
        self.float(number)
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Result<()> {
        self.word(if value { "true" } else { "false" })
    }

    fn serialize_char(self, character: char) -> Result<()> {
        self.text(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<()> {
        self.text(text)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<()> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<()> {
        self.word("null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<()> {
        self.word("null")
    }

    fn serialize_unit_struct(self, _: Name) -> Result<()> {
        self.word("null")
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<()> {
        self.text(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Result<()> {
        if name == TEXT {
            raw::ask_for_text();
            self.next = Next::OurJson;
        }
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<()> {
        value.serialize(self.variant(variant))?;
        self.word("}")
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'w>> {
        Ok(Compound::open(self, '[', "]"))
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'w>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Compound<'w>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Compound<'w>> {
        Ok(Compound::open(self.variant(variant), '[', "]}"))
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'w>> {
        Ok(Compound::open(self, '{', "}"))
    }

    #[inline]
    fn serialize_struct(self, name: Name, _: usize) -> Result<Compound<'w>> {
        if name == RAW_MARKER || name == NUMBER_MARKER {
            self.next = Next::ForeignJson;
            return Ok(Compound::bare(self));
        }
        self.serialize_map(None)
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Compound<'w>> {
        Ok(Compound::open(self.variant(variant), '{', "}}"))
    }
}
