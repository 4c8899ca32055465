//! What a legacy client said of itself, of which each of its requests gets a copy.

use crate::bridge::dialect::Dialect;
use crate::bridge::limits::internal;
use crate::bridge::requests::edit_meta;
use crate::bridge::results::write;
use crate::v2025_11_25 as old;
use crate::v2026_07_28::*;

/// The copies in flight may take this much, and [`BUDGET_FACTOR`] times what the client has sent.
const MIN_BUDGET: usize = 512 << 10;

const BUDGET_FACTOR: usize = 32;

const MAX_BUDGET: usize = 64 << 20;

/// At least what an entry of a list or map takes beside its text.
const ENTRY_BYTES: usize = 192;

#[derive(Debug)]
pub(super) struct Profile {
    pub dialect: Dialect,
    pub meta: RequestMetaObject,
    hello: Hello,
    /// About the heap that a copy of `meta` takes.
    copy_bytes: usize,
}

/// The params of `initialize`, to know a repeat of it by.
#[derive(Debug)]
pub(super) struct Hello(JsonValue);

impl Hello {
    pub fn of(params: &mut old::InitializeRequestParams) -> Result<Self, RpcError> {
        params.meta = None;
        let mut text = write(params)?;
        text.shrink_to_fit();
        Ok(Self(JsonValue::from_compact(text)))
    }
}

impl Profile {
    pub fn new(
        dialect: Dialect,
        mut params: old::InitializeRequestParams,
        decoder: &Decoder,
    ) -> Result<Self, RpcError> {
        let hello = Hello::of(&mut params)?;
        let meta = dialect.hello_up(params, decoder)?;
        let declared = &meta.client_capabilities;
        let maps = [&declared.experimental, &declared.extensions];
        let keys = maps.into_iter().flatten().flat_map(JsonMap::keys);
        let icons = meta
            .client_info
            .iter()
            .flat_map(|it| it.icons.iter().flatten());
        // A long map holds each key a second time, in its index.
        let entries = (keys.map(|key| ENTRY_BYTES + key.len()))
            .chain(icons.map(|icon| ENTRY_BYTES * (1 + icon.sizes.as_ref().map_or(0, Vec::len))));
        // A custom request holds its `_meta` as text and as a member.
        let copy_bytes = 2 * hello.0.as_json().len() + entries.sum::<usize>();
        Ok(Self {
            dialect,
            meta,
            hello,
            copy_bytes,
        })
    }

    /// The params of an `initialize` that opens a session like this, less the client's icons and such.
    pub fn brief_hello(&self) -> Option<JsonObject> {
        let Hello(hello) = &self.hello;
        let mut client = hello.get("clientInfo")?.to_object()?;
        client.retain(|key, _| matches!(key, "name" | "version"));
        let brief = JsonObject::new()
            .with("protocolVersion", self.dialect.version().as_str())
            .with("capabilities", hello.get("capabilities")?);
        Some(brief.with("clientInfo", client))
    }

    /// The lengths come first, so that a short repeat costs no walk over a long original.
    pub fn said(&self, Hello(again): &Hello) -> bool {
        let Hello(first) = &self.hello;
        first.as_json().len() == again.as_json().len() && first == again
    }

    /// Whether there is room for one more copy beside those `in_flight`, when the client has sent
    /// `received` bytes. There always is for the first.
    #[inline]
    pub fn admit_copy(&self, in_flight: usize, received: usize) -> Result<(), RpcError> {
        let earned = received.saturating_mul(BUDGET_FACTOR);
        let budget = earned.saturating_add(MIN_BUDGET).min(MAX_BUDGET);
        match in_flight.saturating_mul(self.copy_bytes) <= budget {
            true => Ok(()),
            false => Err(internal(format!(
                "Too many requests in flight for the size of this client's capabilities: each takes \
                 {} bytes, and the limit is {budget} bytes",
                self.copy_bytes
            ))),
        }
    }

    #[inline]
    pub fn fill(&self, request: &mut RequestFromClient) -> Result<(), RpcError> {
        edit_meta(request, |meta| {
            meta.protocol_version = PROTOCOL_VERSION;
            meta.client_capabilities = self.meta.client_capabilities.clone();
            meta.client_info = self.meta.client_info.clone();
            meta.log_level = self.meta.log_level.clone();
        })
    }
}
