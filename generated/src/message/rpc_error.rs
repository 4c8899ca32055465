use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Era, ProtocolVersion};
use crate::json::{JsonObject, JsonValue};
use crate::shape::Violation;
use crate::syntax::read::{Layout, Members, Object, Read, Reader, Step, key};
use crate::syntax::write::{self, Sink, Write};

/// The `error` of a JSON-RPC response: `Error` in the schema.
///
/// ```
/// use mcp_wire::RpcError;
///
/// let error = RpcError::invalid_params().with_message("Unknown tool: sum");
/// assert_eq!(error.code, RpcError::INVALID_PARAMS);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RpcError {
    /// The kind of error.
    pub code: i64,
    /// More about the error, as the sender defines it. `null` is a value here.
    pub data: Option<JsonValue>,
    /// One short sentence.
    pub message: String,
    /// Members that the schema does not declare.
    pub extra: JsonObject,
}

macro_rules! codes {
    ($($(#[$docs:meta])* $name:ident = $code:literal $(, $constructor:ident($message:literal))?;)*) => {
        impl RpcError {$(
            $(#[$docs])*
            pub const $name: i64 = $code;

            $(
                #[doc = concat!("An error with the code [`Self::", stringify!($name), "`].")]
                pub fn $constructor() -> Self {
                    Self::new(Self::$name, $message)
                }
            )?
        )*}
    };
}

codes! {
    /// The input is not JSON.
    PARSE_ERROR = -32700, parse_error("Parse error");
    /// The input is not a JSON-RPC message.
    INVALID_REQUEST = -32600, invalid_request("Invalid request");
    /// The method does not exist or is not available.
    METHOD_NOT_FOUND = -32601, method_not_found("Method not found");
    /// The parameters are wrong.
    INVALID_PARAMS = -32602, invalid_params("Invalid params");
    /// The receiver failed.
    INTERNAL_ERROR = -32603, internal_error("Internal error");
    /// HTTP headers are missing or disagree with the body. From 2026-07-28.
    HEADER_MISMATCH = -32020, header_mismatch("Header mismatch");
    /// The request needs a capability that the client did not declare. From 2026-07-28.
    MISSING_REQUIRED_CLIENT_CAPABILITY = -32021;
    /// The server does not speak the requested version. From 2026-07-28.
    UNSUPPORTED_PROTOCOL_VERSION = -32022;
    /// There is no such resource. Until 2025-11-25.
    RESOURCE_NOT_FOUND = -32002;
    /// The user must visit a URL first. In 2025-11-25 only.
    URL_ELICITATION_REQUIRED = -32042;
}

impl RpcError {
    /// An error with any code.
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self {
            code,
            data: None,
            message: message.into(),
            extra: JsonObject::new(),
        }
    }

    /// The error for a resource that does not exist: -32002 for a legacy `version`, else -32602.
    pub fn resource_not_found(uri: impl Into<String>, version: &ProtocolVersion) -> Self {
        let code = version.code_for(Self::RESOURCE_NOT_FOUND);
        Self::new(code.unwrap_or(Self::INTERNAL_ERROR), "Resource not found")
            .with_data(JsonObject::new().with("uri", uri.into()))
    }

    /// An error with the code [`Self::UNSUPPORTED_PROTOCOL_VERSION`].
    pub fn unsupported_protocol_version(
        requested: &ProtocolVersion,
        supported: &[ProtocolVersion],
    ) -> Self {
        let supported: JsonValue = supported.iter().map(ProtocolVersion::as_str).collect();
        let data = JsonObject::new()
            .with("supported", supported)
            .with("requested", requested.as_str());
        Self::new(
            Self::UNSUPPORTED_PROTOCOL_VERSION,
            "Unsupported protocol version",
        )
        .with_data(data)
    }

    /// Whether only a modern server sends this code. A client that gets one corrects its request,
    /// and does not fall back to `initialize`.
    pub fn is_modern(&self) -> bool {
        let mut modern = (ProtocolVersion::KNOWN.iter()).filter(|it| it.era() == Some(Era::Modern));
        self.has_reserved_code() && modern.any(|version| version.defines_code(self.code))
    }

    /// The modern revisions keep these for the codes that they define. Before, any server could use them.
    pub(crate) fn has_reserved_code(&self) -> bool {
        (-32099..=-32020).contains(&self.code)
    }

    /// The versions that the server offers instead, if this is such an error.
    pub fn supported_versions(&self) -> Option<Vec<ProtocolVersion>> {
        let data = self.data.as_ref();
        let data = data.filter(|_| self.code == Self::UNSUPPORTED_PROTOCOL_VERSION)?;
        data.get("supported")?.parse().ok()
    }

    pub(crate) fn missing_capabilities(required: &impl Serialize) -> Self {
        let code = Self::MISSING_REQUIRED_CLIENT_CAPABILITY;
        Self::new(code, "Missing required client capability")
            .with_datum("requiredCapabilities", required)
    }

    pub(crate) fn with_datum(self, key: &str, value: &impl Serialize) -> Self {
        match JsonValue::from_serialize(value) {
            Ok(value) => self.with_data(JsonObject::new().with(key, value)),
            Err(cause) => cause.into(),
        }
    }

    /// The error of a `TryFrom` whose union holds another variant.
    pub(crate) fn wrong_variant(expected: &str, found: &str) -> Self {
        Self::internal_error().with_message(format!("expected {expected}, found {found}"))
    }

    /// Sets [`Self::message`].
    #[must_use]
    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        self.message = message.into();
        self
    }

    /// Sets [`Self::data`].
    #[must_use]
    pub fn with_data(mut self, data: impl Into<JsonValue>) -> Self {
        self.data = Some(data.into());
        self
    }

    /// Sets [`Self::extra`].
    #[must_use]
    pub fn with_extra(mut self, extra: impl Into<JsonObject>) -> Self {
        self.extra = extra.into();
        self
    }
}

impl fmt::Display for RpcError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for RpcError {}

/// An internal error, so that a handler can use `?` where it builds JSON.
impl From<serde_json::Error> for RpcError {
    fn from(cause: serde_json::Error) -> Self {
        Self::internal_error().with_message(cause.to_string())
    }
}

const LAYOUT: Layout = Layout::new(&[key("code"), key("message"), key("data")], 0b11);

impl Read for RpcError {
    fn blank() -> Self {
        Self::new(0, String::new())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        if reader.peek() == b'"' {
            *self = Self::new(Self::INTERNAL_ERROR, reader.string()?);
            return Ok(());
        }
        reader.object(&LAYOUT, self)
    }
}

impl Members<'_> for RpcError {
    fn read_member(&mut self, index: usize, object: &mut Object<'_, '_>) -> Step {
        match index {
            0 => self.code.read(object.reader),
            1 => self.message.read(object.reader),
            2 => object.nullable(&mut self.data),
            _ => object.unknown(&mut self.extra),
        }
    }
}

impl<'de> Deserialize<'de> for RpcError {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}

impl Write for RpcError {
    fn json_members(&self, sink: &mut dyn Sink) -> Step {
        let data = write::optional(&self.data);
        let values = [self.code.json_view(), self.message.json_view(), data];
        write::object(sink, &LAYOUT, &values, &self.extra)
    }
}

impl Serialize for RpcError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json_view().serialize(serializer)
    }
}

/// -32602, so that a handler can use `?` on what it was sent.
impl From<Violation> for RpcError {
    fn from(violation: Violation) -> Self {
        Self::new(Self::INVALID_PARAMS, violation.to_string())
    }
}
