use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::{Deref, DerefMut, Index};
use std::sync::OnceLock;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::{JsonMap, JsonValue, ObjectText, split};
use crate::syntax::Extra;
use crate::syntax::read::{self, INDEXED_MEMBER, Read, Reader, Step};
use crate::syntax::write::{Sink, View, Write};

/// A JSON object with free-form members. It keeps key order and every digit.
///
/// It stays text until a map method is called (they come from [`JsonMap`]), and allocates nothing
/// when empty. Equality is by value.
///
/// ```
/// use mcp_wire::JsonObject;
///
/// let mut arguments = JsonObject::new().with("city", "Oslo");
/// arguments.insert("days", 3);
/// assert_eq!(arguments.get("days").and_then(|days| days.as_i64()), Some(3));
/// assert_eq!(arguments.to_string(), r#"{"city":"Oslo","days":3}"#);
/// ```
#[derive(Clone, Default)]
pub struct JsonObject(Option<Box<Content>>);

#[derive(Clone, Default)]
struct Content {
    /// The text as it was read, until the first edit.
    text: Option<String>,
    members: OnceLock<JsonMap<JsonValue>>,
    /// Why the value that this stands for has no JSON form.
    fault: Option<Box<str>>,
}

static EMPTY: JsonMap<JsonValue> = JsonMap::new();

impl JsonObject {
    /// An empty object.
    pub const fn new() -> Self {
        Self(None)
    }

    pub(crate) fn from_compact(compact: Cow<'_, str>) -> Self {
        Self((compact != "{}").then(|| {
            Box::new(Content {
                text: Some(compact.into()),
                ..Content::default()
            })
        }))
    }

    pub(super) fn index(compact: &str) -> JsonMap<JsonValue> {
        let members = split::members(compact);
        let values = members.map(|(key, json)| (key, JsonValue::from_compact(json)));
        values.collect()
    }

    /// Stands for a value with no JSON form where a conversion cannot fail. Writing it fails.
    pub(crate) fn unwritable(cause: &dyn fmt::Display) -> Self {
        Self(Some(Box::new(Content {
            fault: Some(cause.to_string().into()),
            ..Content::default()
        })))
    }

    #[inline]
    fn fault(&self) -> Option<&str> {
        self.0.as_ref()?.fault.as_deref()
    }

    /// The JSON form of `value`.
    ///
    /// # Errors
    ///
    /// If that is not an object, or as for [`JsonValue::from_serialize`].
    pub fn from_serialize<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<Self> {
        super::value::from_foreign(value)
    }

    /// The object with this member set.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<JsonValue>) -> Self {
        self.insert(key, value);
        self
    }

    /// Whether there are no members.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none() || (self.text().is_none() && self.deref().is_empty())
    }

    fn text(&self) -> Option<&str> {
        self.0.as_ref()?.text.as_deref()
    }

    /// Changes the members as text. An object that has no JSON form stays one.
    pub(crate) fn edit(&mut self, edit: impl FnOnce(&mut ObjectText)) {
        if self.fault().is_none() {
            let mut members = ObjectText::of(&self.to_json());
            edit(&mut members);
            *self = Self::from_compact(members.into_text().into());
        }
    }

    pub(crate) fn to_json(&self) -> Cow<'_, str> {
        if let Some(text) = self.text() {
            return Cow::Borrowed(text);
        }
        let member = |(key, value)| format!("{}:{value}", JsonValue::from(key));
        let members: Vec<String> = self.iter().map(member).collect();
        Cow::Owned(format!("{{{}}}", members.join(",")))
    }
}

impl Extra for JsonObject {
    /// The text doubles as it grows, and is indexed when its struct is written.
    #[inline]
    fn heap_for(&self, length: usize) -> usize {
        length.saturating_mul(2).saturating_add(INDEXED_MEMBER)
    }

    /// The member stays text, as most are only ever passed on.
    fn append(&mut self, quoted_key: &str, json: &str) {
        match self.0.as_deref_mut() {
            None => *self = Self::from_compact(["{", quoted_key, ":", json, "}"].concat().into()),
            Some(Content {
                text: Some(text),
                members,
                ..
            }) if members.get().is_none() => {
                text.pop();
                text.extend([",", quoted_key, ":", json, "}"]);
            }
            Some(_) => drop(self.insert(read::unquote(quoted_key), JsonValue::from_compact(json))),
        }
    }

    fn write(&self, sink: &mut dyn Sink, taken: &dyn Fn(&str) -> bool) -> Step {
        if self.0.is_none() {
            return Ok(());
        }
        if let Some(fault) = self.fault() {
            return Err(sink.refuse(fault));
        }
        let mut free = self.iter().filter(|(key, _)| !taken(key));
        free.try_for_each(|(key, value)| sink.member(key, value.json_view()))
    }
}

impl Deref for JsonObject {
    type Target = JsonMap<JsonValue>;

    fn deref(&self) -> &Self::Target {
        match &self.0 {
            Some(content) => content
                .members
                .get_or_init(|| Self::index(self.text().unwrap_or_default())),
            None => &EMPTY,
        }
    }
}

impl DerefMut for JsonObject {
    fn deref_mut(&mut self) -> &mut Self::Target {
        let content = self.0.get_or_insert_default();
        let text = content.text.take();
        content
            .members
            .get_or_init(|| Self::index(text.as_deref().unwrap_or_default()));
        match content.members.get_mut() {
            Some(members) => members,
            None => unreachable!("the members were set just above"),
        }
    }
}

/// Gives `null` for a member that is absent, as `serde_json::Value` does.
impl Index<&str> for JsonObject {
    type Output = JsonValue;

    fn index(&self, key: &str) -> &JsonValue {
        static ABSENT: JsonValue = JsonValue::NULL;
        self.get(key).unwrap_or(&ABSENT)
    }
}

impl fmt::Display for JsonObject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.to_json())
    }
}

impl fmt::Debug for JsonObject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl PartialEq for JsonObject {
    fn eq(&self, other: &Self) -> bool {
        (self.text().is_some() && self.text() == other.text()) || **self == **other
    }
}

impl Eq for JsonObject {}

impl Read for JsonObject {
    #[inline]
    fn blank() -> Self {
        Self::new()
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        if reader.peek() != b'{' {
            // On its own this is a free-form value, in which `[]` stays a list.
            return match reader.is_at_root() {
                true => reader.expected("an object"),
                false => reader.members(|_, _| Ok(())),
            };
        }
        reader.take_heap(size_of::<Content>())?;
        *self = Self::from_compact(reader.raw()?);
        Ok(())
    }
}

impl Write for JsonObject {
    fn json_view(&self) -> View<'_> {
        match (self.fault(), self.text()) {
            (Some(fault), _) => View::Unwritable(fault),
            (None, Some(text)) => View::JsonObject(text),
            (None, None) => self.deref().json_view(),
        }
    }
}

impl Serialize for JsonObject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json_view().serialize(serializer)
    }
}

impl From<JsonMap<JsonValue>> for JsonObject {
    fn from(members: JsonMap<JsonValue>) -> Self {
        Self((!members.is_empty()).then(|| {
            Box::new(Content {
                members: members.into(),
                ..Content::default()
            })
        }))
    }
}

impl From<Map<String, Value>> for JsonObject {
    fn from(members: Map<String, Value>) -> Self {
        members.into_iter().collect()
    }
}

impl From<JsonObject> for Map<String, Value> {
    fn from(object: JsonObject) -> Self {
        let members = object.into_iter();
        members.map(|(key, value)| (key, value.into())).collect()
    }
}

impl From<JsonObject> for Value {
    fn from(object: JsonObject) -> Self {
        Self::Object(object.into())
    }
}

impl<K: Into<String>, V: Into<JsonValue>> FromIterator<(K, V)> for JsonObject {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        JsonMap::from_iter(members).into()
    }
}

impl<K: Into<String>, V: Into<JsonValue>> From<BTreeMap<K, V>> for JsonObject {
    fn from(members: BTreeMap<K, V>) -> Self {
        members.into_iter().collect()
    }
}

impl<K: Into<String>, V: Into<JsonValue>, S> From<HashMap<K, V, S>> for JsonObject {
    fn from(members: HashMap<K, V, S>) -> Self {
        members.into_iter().collect()
    }
}

impl<K: Into<String>, V: Into<JsonValue>, const N: usize> From<[(K, V); N]> for JsonObject {
    fn from(members: [(K, V); N]) -> Self {
        members.into_iter().collect()
    }
}

impl IntoIterator for JsonObject {
    type Item = (String, JsonValue);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(mut self) -> Self::IntoIter {
        std::mem::take(&mut *self).into_iter()
    }
}

impl<'a> IntoIterator for &'a JsonObject {
    type Item = (&'a str, &'a JsonValue);
    type IntoIter = <&'a JsonMap<JsonValue> as IntoIterator>::IntoIter;

    fn into_iter(self) -> Self::IntoIter {
        self.deref().into_iter()
    }
}
