//! Whether a POST may reach a handler, and in which era.

use std::fmt;

use super::value::field_text;
use super::{
    DECODE_ERROR_STATUS, PROTOCOL_VERSION_HEADER, ParamHeaders, SESSION_ID_HEADER, check_headers,
    error_status,
};
use crate::json::{JsonValue, split};
use crate::message::{
    DecodeError, Decoder, Envelope, Era, JsonrpcErrorResponse, MessageKind, Method,
    ProtocolVersion, RequestId, RpcError, method,
};
use crate::syntax::read::excerpt;

const MAX_BATCH: usize = 100_000;
const BAD_REQUEST: u16 = 400;
const NOT_FOUND: u16 = 404;

/// An error with the status to send it under. `Display` gives the body.
///
/// Return it from the code that reads a request: through `?`, a [`DecodeError`] keeps its id and
/// its 400, which it would lose as an [`RpcError`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The HTTP status.
    pub status: u16,
    /// The body.
    pub response: Box<JsonrpcErrorResponse>,
}

impl Refusal {
    /// A refusal under a status of your choice, such as 403 for a foreign `Origin`.
    pub fn new(status: u16, error: RpcError) -> Self {
        let response = Box::new(JsonrpcErrorResponse::new(error));
        Self { status, response }
    }

    /// Sets the id of the request that is refused.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<RequestId>) -> Self {
        self.response.id = Some(id.into());
        self
    }
}

impl From<DecodeError> for Refusal {
    fn from(error: DecodeError) -> Self {
        Self {
            status: DECODE_ERROR_STATUS,
            response: Box::new(error.to_response()),
        }
    }
}

/// Under the status that [`error_status`] gives.
impl From<RpcError> for Refusal {
    fn from(error: RpcError) -> Self {
        Self::new(error_status(&error), error)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.response.fmt(formatter)
    }
}

impl std::error::Error for Refusal {}

/// A server's checks of a POST that need no state: gives the client's era, or what to answer.
///
/// `supported` lists the server's revisions. `param_headers` gives the mirrored arguments of the
/// tool with this name, and is called only for a modern `tools/call`.
///
/// A modern request that passes has a supported version, its required `_meta`, and headers that
/// mirror its body. A legacy POST belongs to the session in its `Mcp-Session-Id`, or opens one.
/// That session and the `Origin` are yours to check.
///
/// ```
/// use mcp_wire::http::{self, ParamHeaders};
/// use mcp_wire::{Era, ProtocolVersion};
///
/// let body = br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
/// let admit = |header| http::admit([header], body, ProtocolVersion::KNOWN, |_| ParamHeaders::none());
///
/// assert_eq!(admit(("Mcp-Session-Id", "7f3a")), Ok(Era::Legacy));
/// assert_eq!(admit(("MCP-Protocol-Version", "2026-07-28")).unwrap_err().status, 400);
/// ```
///
/// # Errors
///
/// | fault | status | code |
/// |---|---|---|
/// | the body is no message, a request without an id, or a batch with a modern request | 400 | -32700, -32600 |
/// | a modern request lacks its `_meta` | 400 | -32602 |
/// | a header is missing, repeated or differs from the body | 400 | -32020 |
/// | the version is not supported | 400 | -32022 |
/// | `initialize` under a modern version, with no `protocolVersion` to negotiate from | 404 | -32601 |
pub fn admit(
    headers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    body: &[u8],
    supported: &[ProtocolVersion],
    param_headers: impl FnOnce(&str) -> ParamHeaders,
) -> Result<Era, Refusal> {
    let headers: Vec<_> = headers.into_iter().collect();
    let headers: Vec<(&str, &[u8])> = (headers.iter())
        .map(|(name, value)| (name.as_ref(), value.as_ref()))
        .collect();
    let post = Post::new(&headers, supported);
    if body.trim_ascii_start().starts_with(b"[") && post.may_be_batch() {
        return admit_batch(body).map(|()| Era::Legacy);
    }
    post.admit(&Envelope::from_slice(body)?, param_headers)
}

/// No header mirrors a request in a batch, so a modern one would run unchecked.
fn admit_batch(body: &[u8]) -> Result<(), Refusal> {
    let batch: JsonValue = Decoder::new().decode_slice(body)?;
    for (index, element) in split::elements(batch.as_json()).enumerate() {
        if index == MAX_BATCH {
            return Err(invalid("A batch cannot have more than 100,000 messages"));
        }
        if Envelope::parse(element)
            .is_ok_and(|it| it.method().is_some() && it.era() == Some(Era::Modern))
        {
            return Err(invalid("A modern request cannot be part of a batch"));
        }
    }
    Ok(())
}

/// The headers of a request to a server with the `supported` revisions.
pub(crate) struct Post<'a> {
    headers: &'a [(&'a str, &'a [u8])],
    supported: &'a [ProtocolVersion],
    /// That of its header, or what is wrong with that.
    version: Result<Option<ProtocolVersion>, &'static str>,
}

fn values<'a>(headers: &'a [(&str, &[u8])], name: &'static str) -> impl Iterator<Item = &'a [u8]> {
    let found = headers
        .iter()
        .filter(move |(found, _)| found.eq_ignore_ascii_case(name));
    found.map(|(_, value)| *value)
}

impl<'a> Post<'a> {
    pub fn new(headers: &'a [(&'a str, &'a [u8])], supported: &'a [ProtocolVersion]) -> Self {
        let mut versions = values(headers, PROTOCOL_VERSION_HEADER).map(field_text);
        let version = match (versions.next(), versions.next()) {
            (None, _) => Ok(None),
            (Some(Some(text)), None) => Ok(Some(text.into())),
            (Some(None), None) => Err("its value is malformed"),
            _ => Err("it was sent twice"),
        };
        Self {
            headers,
            supported,
            version,
        }
    }

    pub fn version(&self) -> Result<Option<ProtocolVersion>, RpcError> {
        self.version.clone().map_err(mismatched_version)
    }

    fn supported_in(&self, era: Era) -> impl Iterator<Item = &ProtocolVersion> {
        self.supported
            .iter()
            .filter(move |it| it.era() == Some(era))
    }

    fn speaks(&self, era: Era) -> bool {
        self.supported_in(era).next().is_some()
    }

    /// A revision with batches has no version header yet.
    pub fn may_be_batch(&self) -> bool {
        let mut batching = self.supported.iter().filter(|it| it.has_batches());
        self.version()
            .is_ok_and(|named| batching.any(|it| named.as_ref().is_none_or(|named| named == it)))
    }

    /// [`admit`] for a single message that has been read.
    pub fn admit(
        &self,
        envelope: &Envelope<'_>,
        param_headers: impl FnOnce(&str) -> ParamHeaders,
    ) -> Result<Era, Refusal> {
        let request_id = envelope
            .request_id()
            .filter(|_| envelope.kind() == MessageKind::Request);
        self.judge(envelope, param_headers)
            .map_err(|refusal| match request_id {
                Some(id) => refusal.with_id(id),
                None => refusal,
            })
    }

    /// For a request that belongs to a legacy session, whatever it holds.
    pub fn check_session_version(&self) -> Result<(), Refusal> {
        let is_ours =
            |it: &ProtocolVersion| it.era() == Some(Era::Legacy) && self.supported.contains(it);
        match self.version()? {
            Some(version) if !is_ours(&version) => Err(invalid(&format!(
                "A session cannot have the protocol version {}",
                excerpt(version.as_str(), 40)
            ))),
            _ => Ok(()),
        }
    }

    fn judge(
        &self,
        envelope: &Envelope<'_>,
        param_headers: impl FnOnce(&str) -> ParamHeaders,
    ) -> Result<Era, Refusal> {
        let known = facts(envelope);
        let is_request = known.is_modern_request || known.mirrors_target || known.opens_session;
        if is_request && envelope.kind() == MessageKind::Notification {
            return Err(invalid("/id: this method is a request, and needs an id"));
        }
        let version = self.version()?;
        let opens_session = known.opens_session;
        // A client that probed may keep its header. Without a version there is nothing to negotiate.
        let negotiates =
            opens_session && (envelope.protocol_version().is_some() || !self.speaks(Era::Modern));
        let in_session = values(self.headers, SESSION_ID_HEADER).next().is_some();
        let is_modern = envelope.kind() == MessageKind::Request
            && envelope.era() == Some(Era::Modern)
            || match version.as_ref().map(ProtocolVersion::era) {
                Some(Some(era)) => era == Era::Modern && !negotiates,
                // A revision that is yet to come.
                Some(None) => !opens_session && !in_session,
                None => false,
            };
        if !is_modern {
            return self.admit_legacy(envelope, version).map(|()| Era::Legacy);
        }
        let supported = Vec::from_iter(self.supported_in(Era::Modern).cloned());
        if supported.is_empty() {
            // No modern code, so that the client falls back.
            return Err(invalid("This server is a legacy one: send `initialize`"));
        }
        self.admit_modern(envelope, version, &supported, param_headers)?;
        Ok(Era::Modern)
    }

    fn admit_legacy(
        &self,
        envelope: &Envelope<'_>,
        version: Option<ProtocolVersion>,
    ) -> Result<(), Refusal> {
        if !self.speaks(Era::Legacy) {
            let error = match envelope.protocol_version().or(version) {
                Some(asked) => RpcError::unsupported_protocol_version(&asked, self.supported),
                None => mismatched_version("it is missing"),
            };
            let ours: Vec<_> = self.supported.iter().map(ProtocolVersion::as_str).collect();
            let mut message = format!(
                "{}; this server speaks only {}",
                error.message,
                ours.join(", ")
            );
            if facts(envelope).opens_session {
                message += ", without `initialize`";
            }
            return Err(error.with_message(message).into());
        }
        // `initialize` negotiates in its body.
        match facts(envelope).opens_session {
            true => Ok(()),
            false => self.check_session_version(),
        }
    }

    fn admit_modern(
        &self,
        envelope: &Envelope<'_>,
        version: Option<ProtocolVersion>,
        supported: &[ProtocolVersion],
        param_headers: impl FnOnce(&str) -> ParamHeaders,
    ) -> Result<(), Refusal> {
        match envelope.kind() {
            MessageKind::Request if facts(envelope).opens_session => {
                return Err(RpcError::method_not_found().into());
            }
            MessageKind::Request => {}
            MessageKind::Notification => return admit_notification(envelope, version, supported),
            _ => return Err(invalid("A modern client sends no responses")),
        }
        let tool = envelope
            .target()
            .filter(|_| facts(envelope).mirrors_arguments);
        let params = tool.map(param_headers).unwrap_or_default();
        let mirrored = check_headers(envelope, &params, self.headers.iter().copied());
        mirrored.map_err(|error| Refusal::new(BAD_REQUEST, error))?;
        // Before the `_meta`, which another version may shape differently.
        if let Some(version) = envelope.protocol_version().or(version) {
            version.check_supported(supported)?;
        }
        if envelope.era() != Some(Era::Modern) {
            let message = "/params/_meta: the protocol version and client capabilities are missing";
            return Err(Refusal::new(
                BAD_REQUEST,
                RpcError::invalid_params().with_message(message),
            ));
        }
        Ok(envelope.check_request()?)
    }
}

/// It needs no version in its `_meta`, but one that it has must be that of the header.
fn admit_notification(
    envelope: &Envelope<'_>,
    header: Option<ProtocolVersion>,
    supported: &[ProtocolVersion],
) -> Result<(), Refusal> {
    let header = header.ok_or_else(|| mismatched_version("it is missing"))?;
    if envelope.protocol_version().is_some_and(|it| it != header) {
        return Err(mismatched_version("it differs from the body").into());
    }
    Ok(header.check_supported(supported)?)
}

fn facts(envelope: &Envelope<'_>) -> &'static Method {
    method(envelope.method().unwrap_or_default())
}

fn mismatched_version(reason: &str) -> RpcError {
    let message = format!("Header mismatch: {PROTOCOL_VERSION_HEADER}: {reason}");
    RpcError::header_mismatch().with_message(message)
}

fn invalid(message: &str) -> Refusal {
    RpcError::invalid_request().with_message(message).into()
}

/// A client's test of a failed POST: whether a modern server refused it. If so, correct the request
/// and do not fall back to `initialize`.
///
/// That is a body with an error that [only modern servers send](RpcError::is_modern), or with
/// -32601 under 404.
pub fn is_modern_refusal(status: u16, body: &[u8]) -> bool {
    let envelope = Envelope::from_slice(body);
    let error = envelope.as_ref().ok().and_then(Envelope::error);
    error.is_some_and(|error| {
        error.is_modern() || (status, error.code) == (NOT_FOUND, RpcError::METHOD_NOT_FOUND)
    })
}
