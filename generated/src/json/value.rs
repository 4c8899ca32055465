use std::borrow::Cow;
use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::serialize::Serializable;
use super::{JsonObject, Node, split};
use crate::syntax::read::{self, Read, Reader, Step};
use crate::syntax::write::{self, View, Write};

/// Any JSON value, held as compact text. It keeps key order and every digit, and builds no tree.
///
/// Equality is by value: key order and the spelling of numbers and strings do not count.
///
/// ```
/// use mcp_wire::JsonValue;
///
/// let value: JsonValue = r#"{ "price": 19.990, "tags": ["a"] }"#.parse()?;
/// assert_eq!(value.as_json(), r#"{"price":19.990,"tags":["a"]}"#);
/// assert_eq!(value.get("price").and_then(|price| price.as_f64()), Some(19.99));
/// # Ok::<(), mcp_wire::DecodeError>(())
/// ```
#[derive(Clone)]
pub struct JsonValue(Cow<'static, str>);

impl JsonValue {
    /// JSON's `null`.
    pub const NULL: Self = Self::from_static("null");

    pub(crate) const fn from_static(compact: &'static str) -> Self {
        Self(Cow::Borrowed(compact))
    }

    pub(crate) fn from_compact(compact: impl Into<String>) -> Self {
        Self(Cow::Owned(compact.into()))
    }

    /// The JSON form of `value`.
    ///
    /// # Errors
    ///
    /// If it has none: it holds NaN or an infinity, a map whose keys are not strings, or nests
    /// past 128 levels.
    pub fn from_serialize<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<Self> {
        from_foreign(value)
    }

    /// The value as one line of compact JSON.
    pub fn as_json(&self) -> &str {
        &self.0
    }

    /// Matches [`JsonObject`]'s, for members that are one or the other by revision.
    pub(crate) fn to_json(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.0)
    }

    /// Whether this is `null`.
    pub fn is_null(&self) -> bool {
        self.0 == "null"
    }

    /// The boolean, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        self.0.parse().ok()
    }

    fn digits(&self) -> Option<&str> {
        let is_number = self.0.starts_with(|first| matches!(first, '-' | '0'..='9'));
        is_number.then_some(&self.0)
    }

    /// The number, if it is whole and fits.
    pub fn as_i64(&self) -> Option<i64> {
        read::whole(self.digits()?)?.try_into().ok()
    }

    /// The number, if it is whole and fits.
    pub fn as_u64(&self) -> Option<u64> {
        read::whole(self.digits()?)?.try_into().ok()
    }

    /// The nearest `f64`, if this is a number within its range.
    pub fn as_f64(&self) -> Option<f64> {
        let nearest: f64 = self.digits()?.parse().ok()?;
        nearest.is_finite().then_some(nearest)
    }

    /// The string, if this is one. It is borrowed unless it has escapes.
    pub fn as_str(&self) -> Option<Cow<'_, str>> {
        self.0.starts_with('"').then(|| read::unquote(&self.0))
    }

    /// A copy of the elements, if this is an array.
    pub fn to_array(&self) -> Option<Vec<Self>> {
        let elements = || split::elements(&self.0).map(Self::from_compact).collect();
        self.0.starts_with('[').then(elements)
    }

    /// A copy of the members, if this is an object.
    ///
    /// The copy is indexed once, in linear time, and then finds each member in constant time.
    pub fn to_object(&self) -> Option<JsonObject> {
        let is_object = self.0.starts_with('{');
        is_object.then(|| JsonObject::from_compact(Cow::Borrowed(&self.0)))
    }

    /// A copy of the member `key`, if this is an object that has it.
    ///
    /// Each call scans the whole text. To look up many keys, call [`Self::to_object`] once.
    pub fn get(&self, key: &str) -> Option<Self> {
        let members = self.0.starts_with('{').then(|| split::members(&self.0))?;
        let (_, json) = members.filter(|(found, _)| found == key).last()?;
        Some(Self::from_compact(json))
    }
}

/// Reads what a type that is not ours writes, since that may be too deep or of another kind.
pub(super) fn from_foreign<T: Read>(value: &(impl Serialize + ?Sized)) -> serde_json::Result<T> {
    let json = write::foreign_to_json(value)?;
    Reader::run(&json, Reader::value).map_err(|fault| {
        let path = read::pointer_at(&json, fault.at);
        serde::ser::Error::custom(read::located(&path, &fault.describe(&json)))
    })
}

impl Default for JsonValue {
    fn default() -> Self {
        Self::NULL
    }
}

impl fmt::Display for JsonValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl fmt::Debug for JsonValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl PartialEq for JsonValue {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || Node::new(&self.0) == Node::new(&other.0)
    }
}

impl Eq for JsonValue {}

impl PartialEq<Value> for JsonValue {
    fn eq(&self, other: &Value) -> bool {
        Node::new(&self.0) == Node::new(&other.to_string())
    }
}

impl Read for JsonValue {
    fn blank() -> Self {
        Self::NULL
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        *self = Self::from_compact(reader.raw()?);
        Ok(())
    }
}

impl Write for JsonValue {
    #[inline]
    fn json_view(&self) -> View<'_> {
        View::Json(&self.0)
    }
}

impl Serialize for JsonValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json_view().serialize(serializer)
    }
}

impl From<&Value> for JsonValue {
    fn from(value: &Value) -> Self {
        Self::from_compact(value.to_string())
    }
}

/// Numbers get serde_json's precision. One beyond its range becomes a string of its digits.
impl From<&JsonValue> for Value {
    fn from(value: &JsonValue) -> Self {
        Node::new(&value.0).into_value()
    }
}

/// Numbers get serde_json's precision. One beyond its range becomes a string of its digits.
impl From<JsonValue> for Value {
    fn from(value: JsonValue) -> Self {
        Self::from(&value)
    }
}

impl From<JsonObject> for JsonValue {
    fn from(object: JsonObject) -> Self {
        Self::from_compact(object.to_json())
    }
}

impl<T: Into<JsonValue>> From<Vec<T>> for JsonValue {
    fn from(elements: Vec<T>) -> Self {
        elements.into_iter().collect()
    }
}

/// Collects into an array.
impl<T: Into<JsonValue>> FromIterator<T> for JsonValue {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        let texts: Vec<_> = elements
            .into_iter()
            .map(|element| element.into().0)
            .collect();
        Self::from_compact(format!("[{}]", texts.join(",")))
    }
}

/// Fails on NaN and the infinities.
impl TryFrom<f64> for JsonValue {
    type Error = serde_json::Error;

    fn try_from(number: f64) -> serde_json::Result<Self> {
        Self::from_serialize(&Serializable(number.json_view()))
    }
}

macro_rules! from_through_value {
    ($($source:ty),*) => {$(
        impl From<$source> for JsonValue {
            fn from(value: $source) -> Self {
                Self::from(&Value::from(value))
            }
        }
    )*};
}

from_through_value!(Value, bool, i32, i64, u32, u64, usize, &str, String);
