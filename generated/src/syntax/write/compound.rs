//! An array or an object that our serializer has open.

use serde::ser::{self, Error as _, Serialize};
use serde_json::{Error, Result};

use super::serializer::Serializer;

pub struct Compound<'w> {
    serializer: &'w mut Serializer,
    /// Empty for one of serde_json's markers, whose one field stands for the whole value.
    closing: &'static str,
}

impl<'w> Compound<'w> {
    #[inline]
    pub fn open(serializer: &'w mut Serializer, bracket: char, closing: &'static str) -> Self {
        serializer.writer.json.push(bracket);
        Self {
            serializer,
            closing,
        }
    }

    pub fn bare(serializer: &'w mut Serializer) -> Self {
        let closing = "";
        Self {
            serializer,
            closing,
        }
    }

    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(&mut *self.serializer)?;
        self.serializer.writer.json.push(',');
        Ok(())
    }

    #[inline]
    fn key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let start = self.serializer.writer.json.len();
        key.serialize(&mut *self.serializer)?;
        end_key(&mut self.serializer.writer.json, start)
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<()> {
        if !self.closing.is_empty() {
            self.key(key)?;
        }
        self.item(value)
    }

    fn close(self) -> Result<()> {
        self.serializer.writer.close(self.closing);
        Ok(())
    }
}

/// As in serde_json, a number or a boolean can be a key too.
fn end_key(json: &mut String, start: usize) -> Result<()> {
    match json.as_bytes().get(start) {
        Some(b'"') => {}
        Some(b'-' | b'0'..=b'9' | b't' | b'f') => {
            json.insert(start, '"');
            json.push('"');
        }
        _ => {
            json.truncate(start);
            return Err(Error::custom("key must be a string"));
        }
    }
    json.push(':');
    Ok(())
}

macro_rules! compound {
    ($($kind:ident: $($method:ident($($key:ident)?) => $step:ident),+;)*) => {$(
        impl ser::$kind for Compound<'_> {
            type Ok = ();
            type Error = Error;

            $(
                #[inline]
                fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<()> {
                    self.$step($($key,)? value)
                }
            )+

            #[inline]
            fn end(self) -> Result<()> {
                self.close()
            }
        }
    )*};
}

compound! {
    SerializeSeq: serialize_element() => item;
    SerializeTuple: serialize_element() => item;
    SerializeTupleStruct: serialize_field() => item;
    SerializeTupleVariant: serialize_field() => item;
    SerializeMap: serialize_key() => key, serialize_value() => item;
    SerializeStruct: serialize_field(key) => field;
    SerializeStructVariant: serialize_field(key) => field;
}
