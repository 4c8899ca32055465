//! The traits through which an extension's types, official or a user's own, become messages.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json::JsonObject;
use crate::message::payload::{object_of, parse_payload};
use crate::message::{CustomNotification, CustomRequest, DecodeError, McpRequest};

/// A request of an extension. Your own type is its `params`.
///
/// It converts into a [`CustomRequest`] and into any revision's union of requests, and
/// [`CustomRequest::parse_as`] gets it back.
///
/// ```
/// # #[cfg(feature = "2026_07_28")] {
/// use mcp_wire::v2026_07_28::*;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// struct Count { table: String }
/// #[derive(Serialize, Deserialize)]
/// struct Counted { rows: u32 }
///
/// impl McpRequest for Count {
///     const METHOD: &'static str = "com.example/count";
///     type Result = Counted;
/// }
/// impl ExtensionRequest for Count {}
/// impl ExtensionResult for Counted {}
///
/// let meta = RequestMetaObject::for_client(Implementation::from_name_and_version("demo", "1.0"));
/// let line = ClientMessage::request(1, Count { table: "a".into() }.with_meta(meta)).to_string();
///
/// let ClientMessage::Request(message) = line.parse()? else { panic!() };
/// assert_eq!(message.request.parse_as::<Count>()?.unwrap().table, "a");
/// let line = ServerMessage::response(message.id, Counted { rows: 3 }).to_string();
///
/// assert_eq!(Count::parse_response(&line)?.into_result()?.rows, 3);
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait ExtensionRequest: McpRequest + Serialize + DeserializeOwned {
    /// The `params` on the wire. A unit struct has none.
    ///
    /// # Errors
    ///
    /// As for [`JsonObject::from_serialize`]. A message made from such a value cannot be written.
    fn to_params(&self) -> serde_json::Result<Option<JsonObject>> {
        object_of(self)
    }

    /// Reads the `params`. Your type may declare `_meta`, and need not.
    ///
    /// # Errors
    ///
    /// -32602 with the member's path, if they do not fit.
    fn from_params(params: Option<&JsonObject>) -> Result<Self, DecodeError> {
        parse_payload(params, "/params")
    }

    /// The request with this `_meta`, which every request needs from 2026-07-28.
    fn with_meta(self, meta: impl Serialize) -> CustomRequest {
        CustomRequest::from(self).with_meta(meta)
    }
}

/// A notification of an extension. Your own type is its `params`.
///
/// It converts into a [`CustomNotification`] and into any revision's union of notifications, and
/// [`CustomNotification::parse_as`] gets it back.
pub trait ExtensionNotification: Serialize + DeserializeOwned {
    /// The method on the wire.
    const METHOD: &'static str;

    /// The `params` on the wire. A unit struct has none.
    ///
    /// # Errors
    ///
    /// As for [`JsonObject::from_serialize`]. A message made from such a value cannot be written.
    fn to_params(&self) -> serde_json::Result<Option<JsonObject>> {
        object_of(self)
    }

    /// Reads the `params`. Your type may declare `_meta`, and need not.
    ///
    /// # Errors
    ///
    /// -32602 with the member's path, if they do not fit.
    fn from_params(params: Option<&JsonObject>) -> Result<Self, DecodeError> {
        parse_payload(params, "/params")
    }

    /// The notification with this `_meta`, such as the id of its subscription.
    fn with_meta(self, meta: impl Serialize) -> CustomNotification {
        CustomNotification::from(self).with_meta(meta)
    }
}

/// A result of an extension. It converts into any revision's `GenericResult` and union of results.
///
/// If its JSON is no object, or holds NaN, the response cannot be written: `Serialize` fails, and
/// `Display` gives a -32603 error that says why.
pub trait ExtensionResult: Serialize {
    /// The `resultType` that it gets from 2026-07-28, unless it writes one itself.
    const RESULT_TYPE: Option<&'static str> = Some("complete");
}

/// The settings with which a peer declares an extension, under `extensions` in its capabilities.
/// A unit struct is `{}`.
pub trait ExtensionCapability: Serialize + DeserializeOwned {
    /// The extension's identifier, such as `com.example/count`.
    const ID: &'static str;
}

macro_rules! typed {
    ($custom:ident, $extension:ident) => {
        impl $custom {
            /// This as a `T`, or `None` if it has another method.
            ///
            /// # Errors
            ///
            /// -32602 with the member's path, if the params do not fit.
            pub fn parse_as<T: $extension>(&self) -> Result<Option<T>, DecodeError> {
                let is_it = self.method == T::METHOD;
                is_it
                    .then(|| T::from_params(self.params.as_ref()))
                    .transpose()
            }
        }

        impl<T: $extension> From<T> for $custom {
            fn from(value: T) -> Self {
                let mut call = Self::new(T::METHOD);
                call.params = value
                    .to_params()
                    .unwrap_or_else(|cause| Some(JsonObject::unwritable(&cause)));
                call
            }
        }
    };
}

typed!(CustomRequest, ExtensionRequest);
typed!(CustomNotification, ExtensionNotification);
