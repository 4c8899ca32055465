//! Requests and notifications whose method the revision does not define.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Decode, DecodeError, payload};
use crate::json::JsonObject;
use crate::syntax::read::{Layout, Members, Object, Read, Reader, Step, key};
use crate::syntax::write::{self, Sink, Write};

const LAYOUT: Layout = Layout::new(&[key("method"), key("params")], 0b1);

macro_rules! custom {
    ($(#[$docs:meta])* $name:ident) => {
        $(#[$docs])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name {
            /// The method.
            pub method: String,
            /// Its params.
            pub params: Option<JsonObject>,
            pub(crate) extra: JsonObject,
        }

        impl $name {
            /// A call of `method` without params.
            pub fn new(method: impl Into<String>) -> Self {
                Self {
                    method: method.into(),
                    params: None,
                    extra: JsonObject::new(),
                }
            }

            /// Sets [`Self::params`].
            #[must_use]
            pub fn with_params(mut self, params: impl Into<JsonObject>) -> Self {
                self.params = Some(params.into());
                self
            }

            /// The method.
            pub fn method(&self) -> &String {
                &self.method
            }

            /// Parses the params into a type of your own. No params count as `{}`.
            ///
            /// # Errors
            ///
            /// -32602 with the member's path, if they do not fit.
            pub fn parse_params<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
                super::parse_object(self.params.as_ref(), "/params")
            }

            /// Adds the members of `meta`, such as a `RequestMetaObject`, to `_meta` in the params.
            #[must_use]
            pub fn with_meta(mut self, meta: impl Serialize) -> Self {
                payload::add_meta(self.params.get_or_insert_default(), &meta);
                self
            }

            /// Reads `_meta` as one of this crate's types, such as a `RequestMetaObject`. Ask for
            /// an `Option` where it may be absent.
            ///
            /// # Errors
            ///
            /// -32602 with the member's path, if it is missing or does not fit.
            pub fn parse_meta<T: Decode>(&self) -> Result<T, DecodeError> {
                payload::decode_member(self.params.as_ref(), "/params", "_meta")
            }
        }

        impl Read for $name {
            fn blank() -> Self {
                Self::new(String::new())
            }

            fn read(&mut self, reader: &mut Reader<'_>) -> Step {
                reader.object(&LAYOUT, self)
            }
        }

        impl Members<'_> for $name {
            fn read_member(&mut self, index: usize, object: &mut Object<'_, '_>) -> Step {
                match index {
                    0 => self.method.read(object.reader),
                    1 => self.params.read(object.reader),
                    _ => object.unknown(&mut self.extra),
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                super::deserialize(deserializer)
            }
        }

        impl Write for $name {
            fn json_members(&self, sink: &mut dyn Sink) -> Step {
                let values = [self.method.json_view(), write::optional(&self.params)];
                write::object(sink, &LAYOUT, &values, &self.extra)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.json_view().serialize(serializer)
            }
        }
    };
}

custom! {
    /// A request whose method the revision does not define for its sender.
    ///
    /// To give it a type, implement [`ExtensionRequest`](crate::ExtensionRequest).
    CustomRequest
}

custom! {
    /// A notification whose method the revision does not define for its sender.
    ///
    /// To give it a type, implement [`ExtensionNotification`](crate::ExtensionNotification).
    CustomNotification
}
