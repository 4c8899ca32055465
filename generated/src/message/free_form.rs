//! The ways into and out of free-form JSON that fail with a [`DecodeError`].

use std::str::FromStr;

use serde::de::{Deserialize, DeserializeOwned, Deserializer};
use serde_json::Value;

use super::{Decode, DecodeError, Decoder};
use crate::json::{JsonMap, JsonObject, JsonValue};

impl JsonValue {
    /// Parses the value into a type of your own.
    ///
    /// # Errors
    ///
    /// If it does not fit. The error's path starts at this value.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        super::parse(self.as_json(), "")
    }
}

impl JsonObject {
    /// Parses the object into a type of your own.
    ///
    /// # Errors
    ///
    /// If it does not fit. The error's path starts at this object.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        super::parse(&self.to_json(), "")
    }
}

impl FromStr for JsonObject {
    type Err = DecodeError;

    fn from_str(text: &str) -> Result<Self, DecodeError> {
        Decoder::new().decode(text)
    }
}

impl<'de> Deserialize<'de> for JsonObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}

impl TryFrom<JsonValue> for JsonObject {
    type Error = DecodeError;

    fn try_from(value: JsonValue) -> Result<Self, DecodeError> {
        Decoder::UNLIMITED.decode(value.as_json())
    }
}

impl TryFrom<Value> for JsonObject {
    type Error = DecodeError;

    fn try_from(value: Value) -> Result<Self, DecodeError> {
        JsonValue::from(value).try_into()
    }
}

/// Parses JSON text. To make a JSON string, use `From`.
impl FromStr for JsonValue {
    type Err = DecodeError;

    fn from_str(text: &str) -> Result<Self, DecodeError> {
        Decoder::new().decode(text)
    }
}

impl<'de> Deserialize<'de> for JsonValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}

impl<'de, V: Decode> Deserialize<'de> for JsonMap<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}
