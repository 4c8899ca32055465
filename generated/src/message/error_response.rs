use serde::{Deserialize, Deserializer};

use super::{RequestId, RpcError};
use crate::json::JsonObject;
use crate::syntax::read::{Layout, Members, Object, Read, Reader, Step, key};

/// A whole response that reports an error. `Display` gives its one line of JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonrpcErrorResponse {
    /// What went wrong.
    pub error: RpcError,
    /// The id of the request, unless it could not be read.
    pub id: Option<RequestId>,
    /// Members of the envelope that JSON-RPC does not declare.
    pub extra: JsonObject,
}

impl JsonrpcErrorResponse {
    /// A response without an id.
    pub fn new(error: impl Into<RpcError>) -> Self {
        Self {
            error: error.into(),
            id: None,
            extra: JsonObject::new(),
        }
    }

    /// Sets [`Self::id`].
    #[must_use]
    pub fn with_id(mut self, id: impl Into<RequestId>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Sets [`Self::extra`].
    #[must_use]
    pub fn with_extra(mut self, extra: impl Into<JsonObject>) -> Self {
        self.extra = extra.into();
        self
    }
}

const LAYOUT: Layout = Layout::new(&[key("jsonrpc"), key("error"), key("id")], 0b11);

impl Read for JsonrpcErrorResponse {
    fn blank() -> Self {
        Self::new(RpcError::blank())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        reader.object(&LAYOUT, self)
    }
}

impl Members<'_> for JsonrpcErrorResponse {
    fn read_member(&mut self, index: usize, object: &mut Object<'_, '_>) -> Step {
        match index {
            0 => object.constant("2.0"),
            1 => self.error.read(object.reader),
            2 => self.id.read(object.reader),
            _ => object.unknown(&mut self.extra),
        }
    }
}

impl<'de> Deserialize<'de> for JsonrpcErrorResponse {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}
