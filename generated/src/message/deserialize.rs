//! `Deserialize` for every type: fetch the value as JSON text, then read that.

use std::fmt;

use serde::Serialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Decoder;
use crate::syntax::read::{Fault, MAX_DEPTH, Problem, Read};
use crate::syntax::{NUMBER_MARKER, RAW_MARKER};

pub fn deserialize<'de, T: Read, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let json = fetch(deserializer)?;
    let decoded = Decoder::new().decode_slice(&json);
    decoded.map_err(de::Error::custom)
}

fn fetch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let mut json = Vec::new();
    let transcoder = Transcoder {
        json: &mut json,
        depth: 0,
        asked_for_raw: true,
    };
    deserializer.deserialize_newtype_struct(RAW_MARKER, transcoder)?;
    Ok(json)
}

/// Writes whatever a self-describing format holds as JSON.
struct Transcoder<'j> {
    json: &'j mut Vec<u8>,
    depth: usize,
    asked_for_raw: bool,
}

impl Transcoder<'_> {
    fn scalar<E: de::Error>(&mut self, value: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(&mut *self.json, &value).map_err(E::custom)
    }

    fn inner(&mut self) -> Transcoder<'_> {
        Transcoder {
            json: self.json,
            depth: self.depth + 1,
            asked_for_raw: false,
        }
    }

    fn open<E: de::Error>(&mut self, bracket: u8) -> Result<(), E> {
        if self.depth == MAX_DEPTH {
            let problem = Problem::TooDeep;
            return Err(E::custom(Fault { at: 0, problem }.describe("")));
        }
        self.json.push(bracket);
        Ok(())
    }

    fn close(self, bracket: u8) {
        if self.json.last() == Some(&b',') {
            self.json.pop();
        }
        self.json.push(bracket);
    }
}

fn keeps_digits() -> bool {
    serde_json::from_str::<serde_json::Number>("0.10")
        .is_ok_and(|tenth| tenth.to_string() == "0.10")
}

impl<'de> DeserializeSeed<'de> for Transcoder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, deserializer: D) -> Result<(), D::Error> {
        self.asked_for_raw = false;
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($scalar:ty)),*) => {$(
        fn $method<E: de::Error>(mut self, value: $scalar) -> Result<(), E> {
            self.scalar(value)
        }
    )*};
}

impl<'de> Visitor<'de> for Transcoder<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value that JSON can hold")
    }

    visit_scalars!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_str(&str)
    );

    fn visit_f64<E: de::Error>(mut self, value: f64) -> Result<(), E> {
        match value.is_finite() {
            true => self.scalar(value),
            false => Err(E::invalid_value(de::Unexpected::Float(value), &self)),
        }
    }

    fn visit_unit<E: de::Error>(mut self) -> Result<(), E> {
        self.scalar(())
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut elements: A) -> Result<(), A::Error> {
        self.open(b'[')?;
        while elements.next_element_seed(self.inner())?.is_some() {
            self.json.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let mut next: Option<String> = members.next_key()?;
        match next.as_deref() {
            Some(RAW_MARKER) if self.asked_for_raw => {
                *self.json = members.next_value::<String>()?.into_bytes();
                return Ok(());
            }
            Some(NUMBER_MARKER) if keeps_digits() => {
                let number = members
                    .next_value::<String>()?
                    .parse::<serde_json::Number>();
                return self.scalar(number.map_err(de::Error::custom)?);
            }
            _ => self.open(b'{')?,
        }
        while let Some(key) = next {
            self.scalar(key)?;
            self.json.push(b':');
            members.next_value_seed(self.inner())?;
            self.json.push(b',');
            next = members.next_key()?;
        }
        self.close(b'}');
        Ok(())
    }
}
