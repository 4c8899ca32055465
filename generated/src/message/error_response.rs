use serde::{Deserialize, Deserializer};

use super::{RequestId, RpcError};
use crate::json::JsonObject;
use crate::syntax::read::{Layout, Read, Reader, Step};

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

const LAYOUT: Layout = Layout {
    keys: &["jsonrpc", "error", "id"],
    required: 0b11,
};

impl Read for JsonrpcErrorResponse {
    fn blank() -> Self {
        Self::new(RpcError::blank())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        let mut object = reader.object(&LAYOUT)?;
        while let Some(key) = object.next_key()? {
            match key {
                "jsonrpc" => object.constant(0, "2.0"),
                "error" => object.member(1, &mut self.error),
                "id" => object.member(2, &mut self.id),
                _ => object.unknown(&mut self.extra),
            }?;
        }
        object.finish()
    }
}

impl<'de> Deserialize<'de> for JsonrpcErrorResponse {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::deserialize(deserializer)
    }
}
